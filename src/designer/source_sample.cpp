#include "designer/source_sample.h"

#include <algorithm>
#include <list>
#include <mutex>
#include <numeric>

#include "designer/document_excerpt.h"
#include "engine/handing_writer.h"
#include "engine/morsels.h"
#include "engine/run.h"
#include "engine/tables/redshift_staging.h"
#include "factory/connections.h"
#include "factory/web/web_service.h"
#include "transforms/registry.h"
#include "transforms/source_files.h"
#include "transforms/stream_dataset.h"
#include "transforms/table_settings.h"
#include "types/concatenate.h"
#include "types/take.h"
#include "types/type_names.h"

namespace millrace::designer {
namespace {

constexpr std::int64_t sample_rows = 10'000;
constexpr std::int64_t sample_bytes = std::int64_t{4} << 20;
/// These are a batch of their own, since a preview seldom needs more.
constexpr std::int64_t leading_rows = 1024;
/// Columns and types may come of all that these files hold.
constexpr std::size_t surveyed_files = 1000;
constexpr std::int64_t surveyed_bytes = std::int64_t{128} << 20;
constexpr std::size_t kept_samples = 32;

/// Gives whether any were left out.
bool keep_first_files(SourceFiles& files) {
  std::size_t count = 0;
  for (std::int64_t bytes = 0; count < std::min(files.size(), surveyed_files) && bytes < surveyed_bytes; ++count)
    bytes += files[count].input.stored.size;
  const bool has_more = count < files.size();
  files.resize(count);
  return has_more;
}

bool end_at_large_document(Source& source, const Resources& resources) {
  for (std::size_t index = 0; index < source.files.size(); ++index) {
    if (!replace_with_excerpt(source.files[index], source.format, resources)) continue;
    source.files.resize(index + 1);
    source.format.xml.validation = XmlValidation::none;
    return true;
  }
  return false;
}

/// Nobody has asked for a run, and a procedure or a script could change the database.
void refuse_effects(Binding& source, const Resources& resources) {
  const Arguments& arguments = source.arguments;
  const std::string query = arguments.text("format") == "table" ? "" : arguments.text("query");
  if (arguments.text("procedureName").empty() && query.empty()) return;
  const Dataset dataset = stream_dataset(source);
  if (!is_in_database(dataset)) return;
  if (arguments.text("procedureName").empty() &&
      !open_for_rows(database_of_stream(source, dataset), resources)->describe(query).empty())
    return;
  throw Error("not-previewed", "a preview runs neither a procedure nor any SQL but one SELECT")
      .note("they could change the database")
      .hint("run the flow, or use `millrace preview`");
}

void take_rows(const Plan& plan, const Resources& resources, SourceSample& sample) {
  std::vector<Batch> batches;
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  bool is_full = false;
  const auto keep = [&](const Batch& batch) {
    const std::int64_t room = bytes < sample_bytes ? sample_rows - rows : 0;
    const std::int64_t count = std::min({batch.rows, room, rows_in(sample_bytes, batch)});
    is_full = is_full || count < batch.rows;
    if (count == 0) return;
    // A copy, since a slice would hold on to a whole row group.
    std::vector<std::int32_t> first(count);
    std::iota(first.begin(), first.end(), 0);
    batches.push_back(count < batch.rows ? take(batch, first) : batch);
    rows = is_full ? sample_rows : rows + count;
    bytes += bytes_of(batches.back());
  };
  const RunHooks hooks{.open_sink = [&](const Sink& /*sink*/) { return handing_writer(keep); },
                       .on_progress = [&](double /*done*/) { return !is_full; }};
  for (const auto& [column, loss] : run_plan(plan, hooks, resources).losses) {
    sample.warnings.push_back(Error("lost-values", "{} values of `{}` are not {}, and became null; the first is `{}`",
                                    loss.lost, column, type_name(*loss.type), loss.first_lost)
                                  .as_warning());
  }
  if (!batches.empty()) {
    const Batch all = concatenate(batches);
    sample.rows.batches = {slice(all, 0, std::min(all.rows, leading_rows))};
    if (all.rows > leading_rows) sample.rows.batches.push_back(slice(all, leading_rows, all.rows - leading_rows));
  }
  sample.is_partial = sample.is_partial || is_full;
}

SourceSample read_sample(const Binding& source, const Resources& resources) {
  const FlowEnvironment& outer = source.environment;
  SourceSample sample;
  const Rehearsal narrowing{.narrow_files = [&](SourceFiles& files) { sample.is_partial = keep_first_files(files); }};
  FlowEnvironment environment{.factory = outer.factory,
                              .definition = outer.definition,
                              .connections = outer.connections,
                              .given = outer.given,
                              .resources = resources,
                              .context = outer.context,
                              .dataset_parameters = outer.dataset_parameters,
                              .surveyed = {source.name()},
                              .is_preview = true,
                              .checkpoint_key = outer.checkpoint_key,
                              .rehearsal = &narrowing};
  BoundFlow flow;
  Binding binding{source.statement, {}, source.arguments, environment, flow};
  refuse_effects(binding, resources);
  find_transformation(source.statement.operation).bind(binding);
  const Stream& stream = flow.streams.at(source.name());
  sample.rows = {.columns = stream.columns, .are_output = true};
  for (Column& column : sample.rows.columns) column.streams.clear();
  sample.warnings = flow.warnings;
  if (end_at_large_document(flow.graph.source(0), resources)) sample.is_partial = true;
  take_rows(flow.graph.plan_for(stream.node, source.name(), resources), resources, sample);
  return sample;
}

SourceSample sample_or_failure(const Binding& source, const Resources& resources) try {
  return read_sample(source, resources);
} catch (const Error& error) {
  resources.cancellation->check();
  return {.failure = source.environment.connections.secrets().redact(error.diagnostic())};
}

std::string state_of_file(const StoredFile& file) {
  return fmt::format("{} {} {} {}\n", file.path, file.size, file.modified.time_since_epoch().count(), file.version);
}

/// What can be learnt cheaply of whether the rows have changed.
std::string state_of_store(Binding& source, const Dataset& dataset) {
  const Connections& connections = source.environment.connections;
  if (is_rest_dataset(dataset, connections) || is_http_dataset(dataset, connections)) return "";
  std::string state;
  if (is_in_database(dataset)) {
    const std::string address = state = database_of_stream(source, dataset).url;
    for (const std::string& path : {address, address + ".wal"}) {
      std::error_code absent;
      if (std::filesystem::is_regular_file(path, absent)) state += state_of_file(find_file(path));
    }
    return state;
  }
  BoundFlow unused;
  Binding listing{source.statement, {}, source.arguments, source.environment, unused};
  const FileSettings settings(listing);
  Source listed{.format = settings.input_format()};
  bind_source_files(listing, settings, listed);
  state = std::to_string(listed.files.size());
  keep_first_files(listed.files);
  for (const SourceFile& file : listed.files) state += state_of_file(file.input.stored);
  return state;
}

/// All that a sample depends on.
std::string state_of_source(Binding& source) {
  const Dataset dataset = stream_dataset(source);
  const ServiceBinding service = source.environment.connections.binding_of(dataset.linked_service.name);
  Json state = Json::array({source.statement.operation.span.text(), dataset.type, dataset.type_properties,
                            dataset.linked_service.parameters, service.service->properties, service.address});
  for (const Option& option : find_transformation(source.statement.operation).options)
    state.push_back(source.arguments.value(option.name));
  return state.dump() + state_of_store(source, dataset);
}

struct KeptSample {
  std::string flow;
  std::string source;
  std::string state;
  std::shared_ptr<Cancellation> cancellation = std::make_shared<Cancellation>();
  std::timed_mutex reading;
  std::shared_ptr<const SourceSample> sample;
};

/// The last used comes first.
class SampleShelf {
 public:
  static SampleShelf& of_process() {
    static SampleShelf shelf;
    return shelf;
  }

  std::shared_ptr<KeptSample> place_for(const std::string& flow, const std::string& source, const std::string& state) {
    const std::scoped_lock lock(mutex_);
    drop_if([&](const KeptSample& kept) { return kept.flow == flow && kept.source == source && kept.state != state; });
    const auto found =
        std::ranges::find_if(kept_, [&](const auto& kept) { return kept->flow == flow && kept->source == source; });
    if (found != kept_.end()) {
      kept_.splice(kept_.begin(), kept_, found);
    } else {
      kept_.push_front(std::make_shared<KeptSample>(flow, source, state));
      // A flow may have more sources than that, and needs them all at each edit.
      while (kept_.size() > kept_samples && kept_.back()->flow != flow) kept_.pop_back();
    }
    return kept_.front();
  }

  void drop(const std::string& flow) {
    const std::scoped_lock lock(mutex_);
    drop_if([&](const KeptSample& kept) { return kept.flow == flow; });
  }

 private:
  void drop_if(const std::function<bool(const KeptSample&)>& is_stale) {
    for (const auto& kept : kept_) {
      if (is_stale(*kept)) kept->cancellation->request();
    }
    kept_.remove_if([](const auto& kept) { return kept->cancellation->requested(); });
  }

  std::mutex mutex_;
  std::list<std::shared_ptr<KeptSample>> kept_;
};

std::string key_of_flow(const Factory& factory, const std::string& flow) { return factory.folder() / flow; }

}  // namespace

std::shared_ptr<const SourceSample> sample_source(Binding& source, Resources resources) {
  const FlowEnvironment& environment = source.environment;
  const std::string state = state_of_source(source);
  environment.resources.cancellation->check();
  const std::shared_ptr<KeptSample> kept = SampleShelf::of_process().place_for(
      key_of_flow(environment.factory, environment.definition.name), source.name(), state);
  std::unique_lock reading(kept->reading, std::defer_lock);
  while (!reading.try_lock_for(std::chrono::milliseconds(20))) environment.resources.cancellation->check();
  if (!kept->sample) {
    resources.cancellation = kept->cancellation;
    kept->sample = std::make_shared<SourceSample>(sample_or_failure(source, resources));
  }
  return kept->sample;
}

void drop_samples(const Factory& factory, const std::string& flow) {
  SampleShelf::of_process().drop(key_of_flow(factory, flow));
}

}  // namespace millrace::designer
