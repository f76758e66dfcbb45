#include "engine/run.h"

#include <algorithm>
#include <set>
#include <span>

#include "engine/row_store.h"
#include "engine/step_meters.h"
#include "types/take.h"

namespace millrace {
namespace {

/// For the program itself, and the morsels in flight.
constexpr std::int64_t reserved_bytes = std::int64_t{64} << 20;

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
  const Plan& plan;
  const Resources& resources;
  StepMeters meters{plan};
  std::vector<std::unique_ptr<TableWriter>> sinks;
  std::vector<std::unique_ptr<Gathering>> gatherings;
  std::set<std::size_t> gathered;                    ///< The blocking steps whose gathered inputs have finished.
  std::map<std::size_t, std::int64_t> rows_through;  ///< For the steps that count rows.
  RunCounts counts;

  const BlockingStep* blocking_step(std::size_t index) const {
    return static_cast<const BlockingStep*>(plan.blocking_steps[index].step.get());
  }

  void finish_gathering(std::size_t index) {
    if (!gathered.insert(index).second) return;
    const bool streams = blocking_step(index) != nullptr && blocking_step(index)->streams();
    const Charging charging(meters.of(plan.blocking_steps[index].name));
    for (std::size_t port = 0; port + (streams ? 1 : 0) < plan.blocking_steps[index].ports; ++port)
      gatherings[index]->input(port).finish();
  }
};

void for_each_blocking_step(const std::vector<Branch>& branches, const std::function<void(const Branch&)>& visit) {
  for (const Branch& branch : branches) {
    if (!branch.step && !branch.sink) visit(branch);
    for_each_blocking_step(branch.next, visit);
  }
}

/// For each blocking step, the most that hold rows at any one time while it does.
std::vector<std::int64_t> memory_sharers(const Plan& plan) {
  std::vector<std::int64_t> sharers(plan.blocking_steps.size(), 1);
  std::set<std::size_t> live;
  for (const Stage& stage : plan.stages) {
    for_each_blocking_step(stage.branches, [&](const Branch& end) { live.insert(end.blocking_step); });
    for (const std::size_t index : live) sharers[index] = std::max(sharers[index], std::ssize(live));
    if (!stage.source) live.erase(stage.blocking_step);
  }
  return sharers;
}

struct StageState {
  const Stage& stage;
  const std::string& name;  ///< Of the source or blocking step.
  std::int64_t rows_read = 0;
  std::int64_t records_read = 0;
  ConversionTally tally;

  bool reached_limit() const { return stage.source && stage.source->limit && rows_read >= *stage.source->limit; }
};

/// Takes one morsel through a stage, and holds what comes out until its turn.
class StageConsumer : public ScanConsumer {
 public:
  StageConsumer(RunState& run, StageState& stage, bool in_turn)
      : run_(run), stage_(stage), turns_(in_turn, run.resources) {}

  void consume(std::size_t file, Batch batch) override {
    if (const auto& source = stage_.stage.source) {
      if (source->limit) apply_limit(batch, *source->limit);
      if (source->counts_rows) records_ += source->limit ? batch.rows : count_records(batch, *source);
      batch = conform(std::move(batch), *source, source->files[file], tally_);
    }
    pass(stage_.stage.source ? "" : stage_.name, stage_.stage.branches, std::move(batch));
  }

  FollowUp flush() override {
    FollowUp follow_up = turns_.flush();
    stage_.records_read += records_;
    for (const auto& [meter, rows] : given_) meter->rows += rows;
    for (const auto& [path, conversions] : tally_) stage_.tally[path].add(conversions);
    return follow_up;
  }

 private:
  /// A source with a limit is read in turn.
  void apply_limit(Batch& batch, std::int64_t limit) {
    batch = slice(batch, 0, std::min(batch.rows, limit - stage_.rows_read));
    stage_.rows_read += batch.rows;
  }

  /// One step of a flow may be several of the plan, so only the rows that leave its name count as given.
  void pass(std::string_view giver, const std::vector<Branch>& branches, Batch batch) {
    if (batch.rows == 0 || branches.empty()) return;
    if (!giver.empty() && std::ranges::any_of(branches, [&](const Branch& branch) { return branch.name != giver; }))
      given_[&run_.meters.of(giver)] += batch.rows;
    for (const Branch& branch : std::span(branches).first(branches.size() - 1)) pass(branch, batch);
    // A copy kept here would hold every column that a long chain of steps replaces.
    pass(branches.back(), std::move(batch));
  }

  void pass(const Branch& branch, Batch batch) {
    run_.resources.cancellation->check();
    const BatchHandler emit = [this, &branch](Batch result) { pass(branch.name, branch.next, std::move(result)); };
    StepMeter& meter = run_.meters.of(branch.name);
    const Charging charging(meter);
    if (branch.step) {
      apply(static_cast<const RowStep&>(*branch.step), branch.node, std::move(batch), emit, meter);
    } else if (branch.sink) {
      turns_.write(*run_.sinks[*branch.sink], batch);
      turns_.then([&count = run_.counts.sinks[*branch.sink], rows = batch.rows] { count.rows += rows; });
    } else if (Gathering& gathering = *run_.gatherings[branch.blocking_step]; branch.next.empty()) {
      turns_.write(gathering.input(branch.port), batch);
    } else {
      gathering.pass(batch, turns_, emit);
    }
  }

  void apply(const RowStep& step, std::size_t node, Batch batch, const BatchHandler& emit, StepMeter& meter) {
    if (!step.counts_rows()) return step.apply(std::move(batch), 0, emit);
    const auto count_and_apply = [this, &step, &meter, node, batch, emit] {
      const Charging charging(meter);
      std::int64_t& counted = run_.rows_through[node];
      step.apply(batch, std::exchange(counted, counted + step.count(batch)), emit);
    };
    turns_.then(count_and_apply, bytes_of(batch));
  }

  RunState& run_;
  StageState& stage_;
  Turns turns_;
  std::int64_t records_ = 0;
  ConversionTally tally_;
  /// A morsel may be read twice, so these reach the meters only in turn.
  std::map<StepMeter*, std::int64_t> given_;
};

FileScan scan_of(const Source& source, const Resources& resources) {
  FileScan scan = scan_of(source.files);
  scan.open = [&](std::size_t file) {
    return source.origin ? source.origin->open(source.layout, resources)
                         : open_reader(source.format, source.files[file], source.layout, resources);
  };
  // Its size is unknown, so it is never taken for a small file.
  if (source.origin) scan.sizes = {std::int64_t{1} << 40};
  scan.serial = source.limit.has_value();
  return scan;
}

}  // namespace

void RunCounts::add_source(const std::string& name, std::int64_t records, const ConversionTally& tally) {
  refuse_wrong_formats(tally);
  const auto earlier_scan = std::ranges::find(sources, name, &RowCount::name);
  RowCount& source = earlier_scan == sources.end() ? sources.emplace_back(name) : *earlier_scan;
  steps[name].rows = source.rows += records;
  for (const auto& [path, conversions] : tally) {
    const std::string column = name + "." + path;
    const bool counted = std::ranges::any_of(losses, [&](const auto& loss) { return loss.first == column; });
    if (conversions.lost > 0 && !counted) losses.emplace_back(column, conversions);
  }
}

void RunCounts::add_missing(const RunCounts& other) {
  const auto add = [](auto& own, const auto& others, auto name) {
    for (const auto& entry : others) {
      if (std::ranges::count(own, entry.*name, name) == 0) own.push_back(entry);
    }
  };
  add(sources, other.sources, &RowCount::name);
  add(sinks, other.sinks, &RowCount::name);
  add(losses, other.losses, &std::pair<std::string, Conversions>::first);
  steps.insert(other.steps.begin(), other.steps.end());
}

RunCounts run_plan(const Plan& plan, const RunHooks& hooks, const Resources& resources) {
  RunState run{plan, resources};
  for (const Sink& sink : plan.sinks) {
    run.sinks.push_back(metered(hooks.open_sink(sink), run.meters.of(sink.name)));
    run.counts.sinks.push_back({sink.name});
  }
  Resources held = resources;
  held.memory_bytes -= std::min(resources.memory_bytes / 2, reserved_bytes);
  for (const std::int64_t sharers : memory_sharers(plan)) {
    const BlockingStep* step = run.blocking_step(run.gatherings.size());
    Resources share = share_of(held, sharers);
    share.on_spill = [&, &meter = run.meters.of(plan.blocking_steps[run.gatherings.size()].name)](std::int64_t bytes) {
      meter.spilled_bytes += bytes;
      if (resources.on_spill) resources.on_spill(bytes);
    };
    run.gatherings.push_back(step == nullptr ? start_waiting(1, share) : step->start(share));
  }
  bool goes_on = true;
  for (std::size_t index = 0; index < plan.stages.size() && goes_on; ++index) {
    const auto start = std::chrono::steady_clock::now();
    const double charged_before = run.meters.seconds();
    const Stage& stage = plan.stages[index];
    StageState state{stage, stage.source ? stage.source->name : plan.blocking_steps[stage.blocking_step].name};
    if (!stage.source) run.finish_gathering(stage.blocking_step);
    for_each_blocking_step(stage.branches, [&](const Branch& end) {
      if (!end.next.empty()) run.finish_gathering(end.blocking_step);
    });
    FileScan scan = stage.source ? scan_of(*stage.source, resources)
                                 : scan_of([&] { return run.gatherings[stage.blocking_step]->output(); });
    scan.make_consumer = [&](bool in_turn) { return std::make_unique<StageConsumer>(run, state, in_turn); };
    scan.on_progress = [&](double done) {
      goes_on = !hooks.on_progress ||
                hooks.on_progress((static_cast<double>(index) + done) / static_cast<double>(plan.stages.size()));
      return goes_on && !state.reached_limit();
    };
    scan.run(resources);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    run.counts.steps[state.name].seconds +=
        std::max(0.0, taken.count() - ((run.meters.seconds() - charged_before) / resources.threads));
    if (stage.source && hooks.on_source) {
      hooks.on_source(state.records_read, state.tally);
    } else if (stage.source) {
      run.counts.add_source(state.name, state.records_read, state.tally);
    } else if (std::string trace = std::exchange(run.gatherings[stage.blocking_step], nullptr)->trace();
               !trace.empty()) {
      hooks.on_trace(fmt::format("{}: {}", state.name, trace));
    }
  }
  for (const auto& sink : run.sinks) sink->finish();
  run.meters.add_to(run.counts.steps);
  for (const auto& [name, rows] : run.counts.sinks) run.counts.steps[name].rows = rows;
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
    if (!stage.source || stage.source->origin) continue;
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
