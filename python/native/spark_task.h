#pragma once

#include <nanobind/nanobind.h>

namespace millrace::python {

/// What Spark's executors call.
void define_spark_task(nanobind::module_& module);

}  // namespace millrace::python
