#include "cluster/task_run.h"

#include "cluster/block_file.h"
#include "cluster/outlet_writers.h"
#include "cluster/surveys.h"
#include "cluster/task_files.h"
#include "cluster/task_steps.h"
#include "cluster/task_terms.h"
#include "engine/morsels.h"
#include "stores/remote/mount_records.h"

namespace millrace {
namespace {

TaskWork work_in(std::string_view bytes) {
  const Json json = unpacked(bytes);
  if (json.at("protocol") == task_protocol) return json;
  throw Error("other-version", "the executor and the driver have different versions of millrace");
}

Resources resources_for(const TaskWork& work) {
  Resources resources = Resources::of_this_machine();
  resources.threads = 1;
  resources.memory_bytes = work.memory_bytes;
  resources.morsel_bytes = work.morsel_bytes;
  return resources;
}

/// The share of its files' bytes that a task reads.
double share_read(const SourceFiles& files) {
  double whole = 1;
  double own = 1;
  for (const SourceFile& file : files) {
    const std::int64_t size = file.input.stored.size;
    whole += static_cast<double>(size);
    own += static_cast<double>(file.part ? std::min(file.part->end, size) - file.part->begin : size);
  }
  return own / whole;
}

}  // namespace

struct TaskRun::State {
  TaskWork work;
  TaskPart part;
  Resources resources = resources_for(work);
  BlockSpool received{resources.work_directory};
  BlockSpool sent{resources.work_directory};
  std::size_t handed_out = 0;
  TaskReport report;

  std::unique_ptr<FileReader> read_received(std::optional<int> channel) const {
    if (!channel) return BlockFile::from_json(part.block_file).open();
    const std::vector<BlockSpool::Entry> entries = received.entries_of(*channel);
    return numbered_morsels(entries.size(), [this, entries](std::size_t number, const BatchHandler& emit) {
      emit(rows_in_block(received.read(entries[number])));
    });
  }

  void place_steps(std::vector<Branch>& branches, std::map<std::size_t, StepPtr>& placed) const {
    for (Branch& branch : branches) {
      place_steps(branch.next, placed);
      if (!branch.step) continue;
      StepPtr& step = placed[branch.node];
      const StepPlace& place = part.places.at(branch.node);
      if (!step) step = placed_step(branch.step, place.first_row, work.seed + place.identity);
      branch.step = step;
    }
  }

  /// A task that is run again, after its output was lost, may fail where it had not. Its rows must not just be missing.
  void pass_on_failures() const {
    const std::vector<BlockSpool::Entry> failures = received.entries_of(BlockLabel::failures);
    if (failures.empty()) return;
    const TaskReport failed = TaskReport::from_json(value_in(received.read(failures.front())));
    if (failed.end == TaskReport::End::error) throw Error(failed.error);
    throw Error("source-changed", "the input changed while it was read").hint("run again");
  }

  void run_steps(const Plan& plan, const Source* source) {
    constexpr std::int64_t sampled_morsels = 4;
    const OutletContext context{work.outlet, part.number, work.partitions, resources, sent, report};
    // The start of each task's files is enough to choose ranges by.
    const bool may_stop = work.outlet.kind == Outlet::Kind::sample && source != nullptr && plan.stages.size() == 1;
    std::optional<double> stopped_at;
    const RunHooks hooks{
        .open_sink = [&](const Sink& sink) { return open_outlet(context, sink); },
        .on_progress =
            [&](double done) {
              if (may_stop && done > 0 && report.bytes >= sampled_morsels * resources.morsel_bytes) stopped_at = done;
              return !stopped_at;
            },
        .on_trace = [&](const std::string& text) { report.traces.push_back(text); },
        .on_source =
            [&](std::int64_t records, const ConversionTally& tally) {
              report.records = records;
              report.tally = tally;
            },
    };
    RunCounts counts = run_plan(plan, hooks, resources);
    report.rows = counts.sinks[0].rows;
    report.steps = std::move(counts.steps);
    if (stopped_at) {
      const double scale = std::max(1.0, share_read(source->files) / *stopped_at);
      report.result["bytes"] = static_cast<std::int64_t>(static_cast<double>(report.bytes) * scale);
    }
  }

  void run() {
    pass_on_failures();
    const ReceivedRows rows = [this](std::optional<int> channel) { return read_received(channel); };
    Plan plan = Plan::from_json(work.plan, [&](const Json& step) { return load_task_step(step, rows); });
    Source* source = nullptr;
    std::map<std::size_t, StepPtr> placed;
    for (Stage& stage : plan.stages) {
      place_steps(stage.branches, placed);
      if (stage.source) source = &*stage.source;
    }
    if (source == nullptr) return run_steps(plan, nullptr);
    source->files = files_of_task(part.files);
    if (work.notes_left_out) source->layout.left_out = std::make_shared<LeftOutPaths>();
    check_reachable(source->files);
    if (work.outlet.runs_steps()) {
      run_steps(plan, source);
    } else {
      report.result = survey_for_driver(work.outlet, *source, resources);
    }
    if (work.notes_left_out) report.left_out = source->layout.left_out->paths();
  }
};

TaskRun::TaskRun(std::string_view secrets, std::string_view work, std::string_view part)
    : state_(std::make_unique<State>(work_in(work), unpacked(part).get<TaskPart>())) {
  for (const Json& record : unpacked(secrets)) mount_again(record);
}

TaskRun::~TaskRun() = default;

void TaskRun::receive(std::string_view block) { state_->received.add(block); }

void TaskRun::run() {
  State& state = *state_;
  const int task = state.part.number;
  try {
    state.run();
  } catch (...) {
    state.report = TaskReport::of_failure();
    if (state.report.may_pass()) throw std::runtime_error(state.report.error.to_text());
    state.sent.clear();
    for (int partition = 0; partition < state.work.partitions; ++partition)
      state.sent.add(block_of({BlockLabel::failures, task}, state.report.to_json()), partition);
  }
  state.sent.add(block_of({BlockLabel::reports, task}, state.report.to_json()), to_driver);
}

std::optional<std::pair<int, std::string>> TaskRun::next_block() {
  const std::vector<BlockSpool::Entry>& entries = state_->sent.entries();
  if (state_->handed_out == entries.size()) return std::nullopt;
  const BlockSpool::Entry& entry = entries[state_->handed_out++];
  return std::pair(entry.partition, state_->sent.read(entry));
}

}  // namespace millrace
