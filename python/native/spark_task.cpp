#include "spark_task.h"

#include "cluster/task_run.h"

namespace millrace::python {
namespace {

namespace nb = nanobind;

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

}  // namespace

void define_spark_task(nb::module_& module) {
  nb::class_<TaskRun>(module, "TaskRun")
      .def("__init__",
           [](TaskRun* task, const nb::bytes& secrets, const nb::bytes& work, const nb::bytes& part) {
             new (task) TaskRun(view_of(secrets), view_of(work), view_of(part));
           })
      .def("receive", [](TaskRun& task, const nb::bytes& block) { task.receive(view_of(block)); })
      .def("run", &TaskRun::run, nb::call_guard<nb::gil_scoped_release>())
      .def("next_block", [](TaskRun& task) -> nb::object {
        const auto sent = task.next_block();
        if (!sent) return nb::none();
        return nb::make_tuple(sent->first, nb::bytes(sent->second.data(), sent->second.size()));
      });
}

}  // namespace millrace::python
