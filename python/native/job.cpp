#include "job.h"

#include "base/caught.h"
#include "cli/command_line.h"
#include "formats/stored_types.h"
#include "interpreter.h"
#include "jobs/flow_job.h"
#include "stores/remote/remote_reader.h"

namespace millrace::python {
namespace {

struct LiveJobs {
  /// It is never destroyed, since Python may drop a job at any point of its exit.
  static LiveJobs& of_process() {
    static auto* const live = new LiveJobs();
    return *live;
  }

  /// Never held during a wait, since a job's thread may need the GIL of one who asks for it.
  std::mutex mutex;
  std::map<std::shared_ptr<Cancellation>, std::shared_future<void>> ends;
};

}  // namespace

Table Table::of(const Columns& columns, const std::vector<Batch>& batches) {
  arrow::FieldVector fields;
  for (const Column& column : columns) {
    if (!column.hidden) fields.push_back(arrow::field(column.name, column.type));
  }
  Table table{arrow::schema(fields)};
  for (const Batch& batch : batches) {
    Batch shown{.rows = batch.rows};
    for (std::size_t position = 0; position < columns.size(); ++position) {
      if (!columns[position].hidden) shown.columns.push_back(batch.columns[position]);
    }
    table.batches.push_back(records_of(table.schema, std::move(shown)));
  }
  return table;
}

RecordsPtr records_of(const SchemaPtr& schema, Batch batch) {
  Batch typed = widened(std::move(batch), schema->fields());
  return arrow::RecordBatch::Make(schema, typed.rows, std::move(typed.columns));
}

std::string Job::Messages::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(text_, {});
}

std::streamsize Job::Messages::xsputn(const char* text, std::streamsize size) {
  const std::scoped_lock lock(mutex_);
  text_.append(text, size);
  return size;
}

Job::Job(std::vector<std::string> arguments, JobSettings settings, Hooks hooks)
    : cancellation_(settings.resources.cancellation),
      ended_(std::async(std::launch::async, &Job::run, this, std::move(arguments), std::move(settings),
                        std::move(hooks))) {
  LiveJobs& live = LiveJobs::of_process();
  const std::scoped_lock lock(live.mutex);
  live.ends.emplace(cancellation_, ended_);
}

Job::~Job() {
  cancel();
  without_gil([this] { ended_.wait(); });
  LiveJobs& live = LiveJobs::of_process();
  const std::scoped_lock lock(live.mutex);
  live.ends.erase(cancellation_);
}

void Job::stop_all() {
  LiveJobs& live = LiveJobs::of_process();
  std::unique_lock lock(live.mutex);
  const auto ends = live.ends;
  lock.unlock();
  for (const auto& [cancellation, end] : ends) cancellation->request();
  for (const auto& [cancellation, end] : ends) end.wait();
  finish_remote_reads();
}

void Job::run(std::vector<std::string> arguments, JobSettings settings, const Hooks& hooks) {
  std::ostream text(&messages_);
  Console console(text, text, false);
  console.json = true;
  console.take_json = [this](const Json& report) { outcome_.report = report; };
  console.take_error = [this](const Diagnostic& error) { outcome_.errors.push_back(error); };
  console.take_preview = [this](const Preview& preview) {
    outcome_.tables[""] = Table::of(preview.columns, preview.batches);
  };
  try {
    if (hooks.before) hooks.before(settings, outcome_);
    outcome_.status = run_command_line(std::move(arguments), std::move(settings), console);
  } catch (...) {
    outcome_.errors.push_back(caught_diagnostic());
  }
  if (hooks.after) hooks.after();
}

}  // namespace millrace::python
