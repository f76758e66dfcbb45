#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/chrono.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "base/version.h"
#include "flow_ends.h"
#include "reading.h"
#include "spark_task.h"

namespace millrace::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

constexpr const char* stream_capsule_name = "arrow_array_stream";

/// `Shared` is a structure of Arrow's C interface, which whoever takes it marks as released.
template <class Shared>
nb::capsule empty_capsule(const char* name) {
  return nb::capsule(new Shared{}, name, [](void* pointer) noexcept {
    const std::unique_ptr<Shared> shared(static_cast<Shared*>(pointer));
    if (shared->release != nullptr) shared->release(shared.get());
  });
}

nb::capsule capsule_of(const arrow::Schema& schema) {
  nb::capsule capsule = empty_capsule<ArrowSchema>("arrow_schema");
  check(arrow::ExportSchema(schema, static_cast<ArrowSchema*>(capsule.data())));
  return capsule;
}

nb::capsule capsule_of(std::shared_ptr<arrow::RecordBatchReader> reader) {
  nb::capsule capsule = empty_capsule<ArrowArrayStream>(stream_capsule_name);
  check(arrow::ExportRecordBatchReader(std::move(reader), static_cast<ArrowArrayStream*>(capsule.data())));
  return capsule;
}

std::shared_ptr<arrow::RecordBatchReader> open_stream(nb::handle rows) {
  const nb::gil_scoped_acquire held;
  try {
    const nb::object capsule = rows.attr("__arrow_c_stream__")();
    void* stream = PyCapsule_GetPointer(capsule.ptr(), stream_capsule_name);
    if (stream == nullptr) throw nb::python_error();
    return checked(arrow::ImportRecordBatchReader(static_cast<ArrowArrayStream*>(stream)));
  } catch (const nb::python_error& error) {
    throw Error("bad-source", "the rows could not be read: {}", nb::repr(error.value()).c_str());
  }
}

/// Paths and messages need not be UTF-8, so text crosses as bytes.
std::string text_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
nb::bytes bytes_from(const std::string& text) { return nb::bytes(text.data(), text.size()); }

std::vector<std::string> texts_of(const std::vector<nb::bytes>& list) {
  std::vector<std::string> texts;
  for (const nb::bytes& bytes : list) texts.push_back(text_of(bytes));
  return texts;
}

nb::bytes outcome_json(const Outcome& outcome) {
  Json json{{"status", outcome.status}, {"report", outcome.report}, {"errors", Json::array()}};
  for (const Diagnostic& error : outcome.errors) json["errors"].emplace_back(error.to_json())["text"] = error.to_text();
  return bytes_from(json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

/// What every job starts from, before its options are read.
JobSettings job_settings() { return {Resources::of_this_machine()}; }

/// The job keeps `sources` alive, and nothing else has it.
void start_job(Job* job, const std::vector<nb::bytes>& arguments, const nb::bytes& factory, const std::string& flow,
               const nb::dict& sources, const std::vector<std::string>& sinks) {
  FlowEnds ends{.factory = text_of(factory), .flow = flow, .sinks = sinks};
  for (const auto& [name, rows] : sources)
    ends.sources[nb::cast<std::string>(name)] = [rows = rows] { return open_stream(rows); };
  const auto before = [ends](JobSettings& settings, Outcome& outcome) { attach(ends, settings, outcome); };
  new (job) Job(texts_of(arguments), job_settings(), {before});
}

void define_table(nb::module_& module) {
  nb::class_<Table>(module, "Table", "Rows in memory, which any library that knows Arrow takes with no copy.")
      .def_prop_ro("columns", [](const Table& table) { return table.schema->field_names(); })
      .def("__len__",
           [](const Table& table) {
             std::int64_t rows = 0;
             for (const RecordsPtr& records : table.batches) rows += records->num_rows();
             return rows;
           })
      .def("__repr__",
           [](nb::handle table) {
             return nb::str("<millrace.Table of {} rows: {}>").format(nb::len(table), table.attr("columns"));
           })
      .def("__arrow_c_schema__", [](const Table& table) { return capsule_of(*table.schema); })
      .def(
          "__arrow_c_stream__",
          [](const Table& table, nb::handle /*requested_schema*/) {
            return capsule_of(checked(arrow::RecordBatchReader::Make(table.batches, table.schema)));
          },
          "requested_schema"_a = nb::none());
}

void define_job(nb::module_& module) {
  nb::class_<Job>(module, "Job")
      .def("__init__", start_job, "arguments"_a, "factory"_a, "flow"_a, "sources"_a, "sinks"_a, nb::keep_alive<1, 5>())
      .def("wait", &Job::wait, WithoutGil())
      .def("cancel", &Job::cancel)
      .def("take_messages", [](Job& job) { return bytes_from(job.take_messages()); })
      .def("outcome", [](const Job& job) { return outcome_json(job.outcome()); })
      .def("tables", [](const Job& job) { return job.outcome().tables; });
  module.def("stop_all_jobs", &Job::stop_all, WithoutGil());
}

void define_reading(nb::module_& module) {
  const auto start = [](const std::vector<nb::bytes>& arguments) {
    return std::make_shared<Reading>(texts_of(arguments), job_settings());
  };
  nb::class_<Reading>(module, "Reading")
      .def_static("start", start)
      .def_prop_ro("job", &Reading::job)
      .def("wait_for_schema", &Reading::wait_for_schema, WithoutGil())
      .def("wait_for_batch", &Reading::wait_for_batch, WithoutGil())
      .def("heading",
           [](const Reading& reading) {
             const SchemaPtr schema = reading.schema();
             return schema ? std::optional(Table{schema}) : std::nullopt;
           })
      .def("has_schema",
           [](const Reading& reading, const Table& table) { return reading.schema()->Equals(table.schema); })
      .def("take_batch",
           [](Reading& reading) -> std::optional<Table> {
             const RecordsPtr records = reading.take_batch();
             if (!records) return std::nullopt;
             return Table{records->schema(), arrow::RecordBatchVector(1, records)};
           })
      .def("claim", &Reading::claim)
      .def("stream", [](Reading& reading) { return capsule_of(reading.reader()); });
}

}  // namespace
}  // namespace millrace::python

NB_MODULE(_native, module) {
  nanobind::set_leak_warnings(false);
  module.attr("version") = millrace::version;
  millrace::python::define_table(module);
  millrace::python::define_job(module);
  millrace::python::define_reading(module);
  millrace::python::define_spark_task(module);
}
