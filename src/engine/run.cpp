#include "engine/run.h"

#include <algorithm>

#include "engine/file_sink.h"
#include "engine/row_store.h"
#include "types/take.h"

namespace millrace {
namespace {

std::int64_t count_records(const Batch& batch, const Source& source) {
  const ColumnPath& path = source.records;
  if (path.size() <= (source.layout.wraps_document ? 1 : 0)) return batch.rows;
  const arrow::ArrayData* data = batch.columns[path[0]]->data().get();
  for (const int field : std::span(path).subspan(1)) {
    while (data->type->id() == arrow::Type::LIST) data = data->child_data[0].get();
    data = data->child_data[field].get();
  }
  return data->type->id() == arrow::Type::LIST ? data->child_data[0]->length : data->length;
}

/// What outlasts a stage.
struct RunState {
  const Resources& resources;
  std::vector<std::unique_ptr<TableWriter>> sinks;
  std::vector<std::unique_ptr<Gathering>> gatherings;
  std::map<std::size_t, std::int64_t> rows_through;  ///< For the steps that count rows.
  RunCounts counts;

  TableWriter& writer(const Branch& end) const {
    return end.sink ? *sinks[*end.sink] : gatherings[end.blocking_step]->input(end.port);
  }
};

struct StageState {
  const Stage& stage;
  std::int64_t rows_read = 0;
  std::int64_t records_read = 0;
  ConversionTally tally;

  bool reached_limit() const { return stage.source && stage.source->limit && rows_read >= *stage.source->limit; }
};

/// Takes one morsel through a stage, and holds what comes out until its turn.
class StageConsumer : public ScanConsumer {
 public:
  StageConsumer(RunState& run, StageState& stage, bool in_turn) : run_(run), stage_(stage), in_turn_(in_turn) {}

  void consume(std::size_t file, Batch batch) override {
    if (const auto& source = stage_.stage.source) {
      if (source->limit) apply_limit(batch, *source->limit);
      if (source->counts_rows) records_ += source->limit ? batch.rows : count_records(batch, *source);
      batch = conform(std::move(batch), *source, source->files[file], tally_);
    }
    pass(stage_.stage.branches, batch);
  }

  FollowUp flush() override {
    in_turn_ = true;
    flushing_ = true;
    for (Held& held : std::exchange(held_, {})) {
      held.prepared ? append(*held.branch, std::move(held.prepared), held.batch.rows) : pass(*held.branch, held.batch);
    }
    stage_.records_read += records_;
    for (const auto& [path, conversions] : tally_) stage_.tally[path].add(conversions);
    return all_of(std::move(follow_ups_));
  }

 private:
  struct Held {
    const Branch* branch;
    Batch batch;
    std::unique_ptr<TableWriter::Prepared> prepared;
  };

  /// A source with a limit is read in turn.
  void apply_limit(Batch& batch, std::int64_t limit) {
    batch = slice(batch, 0, std::min(batch.rows, limit - stage_.rows_read));
    stage_.rows_read += batch.rows;
  }

  void pass(const std::vector<Branch>& branches, const Batch& batch) {
    if (batch.rows == 0) return;
    for (const Branch& branch : branches) pass(branch, batch);
  }

  void pass(const Branch& branch, const Batch& batch) {
    run_.resources.cancellation->check();
    if (!branch.step) {
      auto prepared = run_.writer(branch).prepare(batch);
      const std::int64_t bytes = prepared->bytes;
      in_turn_ ? append(branch, std::move(prepared), batch.rows)
               : hold({&branch, {.rows = batch.rows}, std::move(prepared)}, bytes);
      return;
    }
    const auto& step = static_cast<const RowStep&>(*branch.step);
    std::int64_t first_row = 0;
    if (step.counts_rows()) {
      if (!in_turn_) return hold({&branch, batch}, bytes_of(batch));
      std::int64_t& counted = run_.rows_through[branch.node];
      first_row = std::exchange(counted, counted + step.count(batch));
    }
    step.apply(batch, first_row, [&](const Batch& result) { pass(branch.next, result); });
  }

  void hold(Held held, std::int64_t bytes) {
    const Resources& resources = run_.resources;
    const std::int64_t share = std::min(48 * resources.morsel_bytes, resources.memory_bytes / 8 / resources.threads);
    held_bytes_ += bytes;
    if (held_bytes_ > share && !held_.empty()) throw Overflow{};
    held_.push_back(std::move(held));
  }

  void append(const Branch& end, std::unique_ptr<TableWriter::Prepared> prepared, std::int64_t rows) {
    if (end.sink) run_.counts.sinks[*end.sink].rows += rows;
    FollowUp follow_up = run_.writer(end).append(std::move(prepared));
    if (!follow_up) return;
    flushing_ ? follow_ups_.push_back(std::move(follow_up)) : follow_up();
  }

  RunState& run_;
  StageState& stage_;
  bool in_turn_;
  bool flushing_ = false;
  std::vector<Held> held_;
  std::int64_t held_bytes_ = 0;
  std::vector<FollowUp> follow_ups_;
  std::int64_t records_ = 0;
  ConversionTally tally_;
};

FileScan scan_of(const Source& source, const Resources& resources) {
  FileScan scan = scan_of(source.files);
  scan.open = [&](std::size_t file) {
    return open_reader(source.format, source.files[file], source.layout, resources);
  };
  scan.serial = source.limit.has_value();
  return scan;
}

void record_source(const StageState& stage, RunCounts& counts) {
  const std::string& name = stage.stage.source->name;
  refuse_wrong_formats(stage.tally);
  const auto earlier_scan = std::ranges::find(counts.sources, name, &RowCount::name);
  (earlier_scan == counts.sources.end() ? counts.sources.emplace_back(name) : *earlier_scan).rows += stage.records_read;
  for (const auto& [path, conversions] : stage.tally) {
    const std::string column = name + "." + path;
    const bool counted = std::ranges::any_of(counts.losses, [&](const auto& loss) { return loss.first == column; });
    if (conversions.lost > 0 && !counted) counts.losses.emplace_back(column, conversions);
  }
}

}  // namespace

RunCounts run_plan(const Plan& plan, const RunHooks& hooks, const Resources& resources) {
  RunState run{resources};
  for (const Sink& sink : plan.sinks) {
    run.sinks.push_back(hooks.open_sink(sink));
    run.counts.sinks.push_back({sink.name});
  }
  Resources share = resources;
  share.memory_bytes /= std::max<std::int64_t>(1, std::ssize(plan.blocking_steps));
  for (const Plan::Blocking& blocking : plan.blocking_steps) {
    run.gatherings.push_back(static_cast<const BlockingStep&>(*blocking.step).start(share));
  }
  bool goes_on = true;
  for (std::size_t index = 0; index < plan.stages.size() && goes_on; ++index) {
    StageState state{plan.stages[index]};
    const Stage& stage = state.stage;
    FileScan scan;
    if (stage.source) {
      scan = scan_of(*stage.source, resources);
    } else {
      Gathering& gathering = *run.gatherings[stage.blocking_step];
      for (std::size_t port = 0; port < plan.blocking_steps[stage.blocking_step].ports; ++port)
        gathering.input(port).finish();
      scan.sizes.push_back(std::int64_t{1} << 40);  // Not a small file.
      scan.open = [&](std::size_t /*file*/) { return gathering.output(); };
    }
    scan.make_consumer = [&](bool in_turn) { return std::make_unique<StageConsumer>(run, state, in_turn); };
    scan.on_progress = [&](double done) {
      goes_on = !hooks.on_progress ||
                hooks.on_progress((static_cast<double>(index) + done) / static_cast<double>(plan.stages.size()));
      return goes_on && !state.reached_limit();
    };
    scan.run(resources);
    stage.source ? record_source(state, run.counts) : run.gatherings[stage.blocking_step].reset();
  }
  for (const auto& sink : run.sinks) sink->finish();
  return std::move(run.counts);
}

void drop_bad_files(Plan& plan, const ScanWatcher& watcher, const Resources& resources) {
  /// Converts values too, since a pinned type can refuse one.
  struct Trial : ScanConsumer {
    explicit Trial(const Source& source) : source(source) {}
    void consume(std::size_t file, Batch batch) override {
      conform(std::move(batch), source, source.files[file], tally);
    }
    FollowUp flush() override { return {}; }
    const Source& source;
    ConversionTally tally;
  };
  for (Stage& stage : plan.stages) {
    if (!stage.source) continue;
    Source& source = *stage.source;
    FileScan scan = scan_of(source, resources);
    scan.make_consumer = [&](bool /*in_turn*/) { return std::make_unique<Trial>(source); };
    scan_and_drop_bad_files(std::move(scan), source.files, watcher, resources);
    for (Stage& other : plan.stages) {
      if (other.source && other.source->name == source.name) other.source->files = source.files;
    }
  }
}

}  // namespace millrace
