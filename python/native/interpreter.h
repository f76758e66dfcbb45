#pragma once

#include <nanobind/nanobind.h>

namespace millrace::python {

/// For waits that a library may start on any thread, with the GIL or without it.
template <class Wait>
auto without_gil(const Wait& wait) {
  if (PyThreadState_GetUnchecked() == nullptr) return wait();
  const nanobind::gil_scoped_release released;
  return wait();
}

/// Runs Python's signal handlers from inside another library's call, which cannot pass on what they raise. Python
/// raises it once that call has returned.
inline bool is_interrupted() {
  if (PyGILState_GetThisThreadState() == nullptr) return false;
  const nanobind::gil_scoped_acquire held;
  if (PyErr_CheckSignals() == 0) return false;
  const auto raise = [](void* exception) { return PyErr_SetRaisedException(static_cast<PyObject*>(exception)), -1; };
  Py_AddPendingCall(raise, PyErr_GetRaisedException());
  return true;
}

}  // namespace millrace::python
