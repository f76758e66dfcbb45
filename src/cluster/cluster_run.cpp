#include "cluster/cluster_run.h"

#include <numeric>

#include "cluster/driver_rows.h"
#include "cluster/spread_steps.h"
#include "cluster/task_files.h"
#include "engine/file_sink.h"
#include "engine/grouping/grouping.h"
#include "engine/handing_writer.h"
#include "engine/joining/join.h"
#include "engine/sorter/sorter.h"
#include "formats/file_parts.h"
#include "plan/described_step.h"
#include "stores/folder.h"

namespace millrace {
namespace {

/// Where a sink's files go, unless it has none or writes to a device.
std::optional<std::string> output_folder_of(const Sink& sink) {
  if (sink.destination || sink.file_names.empty()) return std::nullopt;
  const std::string path = full_path(sink, join_path(sink.folder, sink.file_names[0]));
  if (path == "-" || path.starts_with("/dev/")) return std::nullopt;
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "" : path.substr(0, std::max<std::size_t>(slash, 1));
}

/// Dealing rows in turn or in equal stretches takes their count.
bool is_written_in_parts(const Sink& sink) {
  return !sink.destination && can_join_parts(sink.format) && sink.split != Sink::Split::round_robin &&
         sink.split != Sink::Split::in_order;
}

/// It has effects outside, so it must run once, where its connection is bound.
bool stays_on_driver(const RowStep& step) { return step.to_json().at("step") == "call"; }

/// Follows the plan's stages, keeping for each sink and port the stream that would have reached it.
class ClusterRun {
 public:
  ClusterRun(const Plan& plan, Cluster& cluster, const RunHooks& hooks, Staging* staging, const Resources& resources)
      : plan_(plan),
        hooks_(hooks),
        staging_(staging),
        files_(resources),
        driver_(cluster, resources),
        sink_inputs_(plan.sinks.size()) {}

  RunCounts run() {
    std::vector<std::unique_ptr<TableWriter>> writers;
    for (const Sink& sink : plan_.sinks)
      writers.push_back(staging_ != nullptr && is_written_in_parts(sink) ? nullptr : hooks_.open_sink(sink));
    for (const Stage& stage : plan_.stages) {
      show_progress();
      follow(stage.branches, stage.source ? stream_of(*stage.source) : output_of(stage));
    }
    std::vector<RowCount> written;
    for (std::size_t index = 0; const Sink& sink : plan_.sinks) {
      show_progress();
      const SpreadStream& stream = sink_inputs_[index];
      TableWriter* const writer = writers[index++].get();
      written.push_back({sink.name, writer == nullptr ? write_in_parts(sink, stream)
                                                      : gather_rows(driver_, files_, sink.name, stream, *writer,
                                                                    output_folder_of(sink))});
    }
    for (const auto& writer : writers) {
      if (writer) writer->finish();
    }
    for (const std::string& trace : driver_.traces) hooks_.on_trace(trace);
    return counts_with(std::move(written));
  }

 private:
  void show_progress() {
    const auto steps = static_cast<double>(plan_.stages.size() + plan_.sinks.size());
    if (hooks_.on_progress) hooks_.on_progress(steps_done_++ / steps);
  }

  /// Sources are listed as the plan has them, in whatever order their jobs ran.
  RunCounts counts_with(std::vector<RowCount> sinks) {
    RunCounts counts = std::move(driver_.counts);
    const auto first_stage = [&](std::string_view start) {
      return std::ranges::find_if(plan_.stages, [&](const Stage& stage) {
        return stage.source && start.substr(0, start.find('.')) == stage.source->name;
      });
    };
    std::ranges::stable_sort(counts.sources, {}, [&](const RowCount& source) { return first_stage(source.name); });
    std::ranges::stable_sort(counts.losses, {}, [&](const auto& loss) { return first_stage(loss.first); });
    for (const auto& [name, rows] : sinks) counts.steps[name].rows = rows;
    counts.sinks = std::move(sinks);
    return counts;
  }

  SpreadStream stream_of(const Source& source) {
    if (!source.origin && std::ranges::all_of(source.files, can_be_shared)) return driver_.stream_of(source);
    return scatter_rows(driver_, files_, [&](const BatchHandler& handle) {
      const Plan reading{.stages = {{.source = source, .branches = {{.sink = 0}}}}, .sinks = {Sink()}};
      const RunHooks hooks{
          .open_sink = [&](const Sink& /*sink*/) { return handing_writer(handle); },
          .on_source = [&](std::int64_t records,
                           const ConversionTally& tally) { driver_.counts.add_source(source.name, records, tally); }};
      run_plan(reading, hooks, driver_.resources());
    });
  }

  /// A step that streams gives all its rows in its own later stage here, so what follows its port is not followed.
  void follow(const std::vector<Branch>& branches, const SpreadStream& stream) {
    for (const Branch& branch : branches) {
      if (branch.step) {
        follow(branch.next, through(branch, stream));
      } else {
        (branch.sink ? sink_inputs_[*branch.sink] : port_inputs_[{branch.blocking_step, branch.port}]).append(stream);
      }
    }
  }

  SpreadStream through(const Branch& branch, const SpreadStream& stream) {
    const auto& step = static_cast<const RowStep&>(*branch.step);
    const Link link{branch.name, branch.step, branch.node};
    if (!step.counts_rows()) return stream.then(link);
    std::int64_t& counted = rows_through_[branch.node];
    if (!stays_on_driver(step))
      return stream.then(link, counts_before(driver_, link.name, stream, {.detail = step.to_json()}, counted));
    return scatter_rows(driver_, files_, [&](const BatchHandler& handle) {
      const auto writer = handing_writer(
          [&](const Batch& batch) { step.apply(batch, std::exchange(counted, counted + step.count(batch)), handle); });
      gather_rows(driver_, files_, link.name, stream, *writer);
    });
  }

  /// The window that takes all that a stage gives, and nothing else, if there is one.
  const Window* window_after(const Stage& stage) {
    const Branch& only = stage.branches.front();
    if (stage.branches.size() > 1 || only.step || only.sink) return nullptr;
    const auto* window = terms_of<Window>(plan_.blocking_steps[only.blocking_step].step);
    const SortKeys& keys = terms_of<SortOrder>(plan_.blocking_steps[stage.blocking_step].step)->keys;
    if (window == nullptr) return nullptr;
    SortKeys its_own = ascending(window->partition);
    its_own.insert(its_own.end(), window->order.begin(), window->order.end());
    if (keys != its_own) return nullptr;
    sorted_windows_.insert(only.blocking_step);
    return window;
  }

  SpreadStream output_of(const Stage& stage) {
    const std::size_t index = stage.blocking_step;
    const auto& [name, step, ports] = plan_.blocking_steps[index];
    const Link link{name, step};
    SpreadStream input = port_inputs_[{index, 0}];
    if (terms_of<SortOrder>(step) != nullptr) return spread_sort(driver_, link, input, window_after(stage));
    if (terms_of<Window>(step) != nullptr) return spread_window(driver_, link, input, sorted_windows_.contains(index));
    if (terms_of<Grouping>(step) != nullptr) return spread_group(driver_, link, input);
    if (terms_of<Join>(step) != nullptr) return spread_join(driver_, link, port_inputs_[{index, 1}], input);
    if (terms_of<OrderPromise>(step) != nullptr) return spread_order_check(driver_, link, input);
    if (step && !static_cast<const BlockingStep&>(*step).only_concatenates())
      throw std::logic_error("a step cannot be shared out: " + name);
    for (std::size_t port = 1; port < ports; ++port) input.append(port_inputs_[{index, port}]);
    return input;
  }

  std::int64_t write_in_parts(const Sink& sink, const SpreadStream& stream) {
    stage_folders(sink, *staging_);
    const Outlet outlet{.kind = Outlet::Kind::file_parts, .prefix = files_.new_prefix(output_folder_of(sink))};
    std::int64_t rows = 0;
    std::map<std::string, std::vector<StoredFile>> parts;
    for (const TaskReport& report : driver_.run(sink.name + ": write", {{stream, outlet, sink}}).reports) {
      rows += report.rows;
      for (const Json& part : report.result) parts[part.at(0)].push_back(find_work_file(part.at(1)));
    }
    for (const auto& [path, its_parts] : parts)
      join_parts(sink.format, schema_of(sink), its_parts, staging_->create(full_path(sink, path)), driver_.resources());
    return rows;
  }

  const Plan& plan_;
  const RunHooks& hooks_;
  Staging* staging_;
  WorkFiles files_;
  Driver driver_;
  std::vector<SpreadStream> sink_inputs_;
  std::map<std::pair<std::size_t, std::size_t>, SpreadStream> port_inputs_;
  std::map<std::size_t, std::int64_t> rows_through_;  ///< For the steps that count rows.
  std::set<std::size_t> sorted_windows_;
  int steps_done_ = 0;
};

}  // namespace

RunCounts run_on_cluster(const Plan& plan, Cluster& cluster, const RunHooks& hooks, Staging* staging,
                         const Resources& resources) {
  return ClusterRun(plan, cluster, hooks, staging, resources).run();
}

bool is_worth_a_cluster(const Plan& plan, const Resources& resources) {
  std::int64_t bytes = 0;
  for (const Stage& stage : plan.stages) {
    if (!stage.source || stage.source->origin) continue;
    const std::vector<std::int64_t> sizes = scan_of(stage.source->files).sizes;
    bytes = std::reduce(sizes.begin(), sizes.end(), bytes);
  }
  return bytes > Driver::most_morsels_in_task * resources.morsel_bytes;
}

}  // namespace millrace
