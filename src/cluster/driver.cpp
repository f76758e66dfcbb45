#include "cluster/driver.h"

#include <atomic>

#include "cluster/blocks.h"
#include "cluster/source_shares.h"
#include "cluster/task_files.h"
#include "cluster/task_steps.h"
#include "cluster/task_terms.h"
#include "functions/repeatable_noise.h"
#include "stores/remote/mount_records.h"
#include "stores/remote/mounts.h"

namespace millrace {
namespace {

/// Those of the stores that the feeds' tasks touch, and no others.
Json secrets_of(const std::vector<Feed>& feeds) {
  std::map<std::string, Json> records;
  const auto add = [&](const std::string& path) {
    if (!is_remote_path(path)) return;
    Json record = mount_record(path);
    records.emplace(record.at("address").get<std::string>(), std::move(record));
  };
  for (const Feed& feed : feeds) {
    add(feed.outlet.prefix);
    for (const Segment& segment : feed.stream.segments) {
      for (const BlockFile& file : segment.origin->block_files) add(file.path);
      for (const SourceFiles& share : segment.origin->shares) {
        for (const SourceFile& file : share) add(file.input.stored.path);
      }
    }
  }
  return records;
}

TaskPart part_of(const Segment& segment, std::size_t task, int number) {
  const Origin& origin = *segment.origin;
  TaskPart part{.number = number};
  if (origin.source) part.files = files_for_task(origin.shares[task]);
  if (!origin.block_files.empty()) part.block_file = origin.block_files[task].to_json();
  for (const Link& link : segment.links) {
    const std::int64_t counted = link.first_rows.empty() ? 0 : link.first_rows[task];
    part.places[link.node] = {link.numbers_places ? std::int64_t{number} << place_bits : counted,
                              fmt::format("{}.{}", link.instance, task)};
  }
  return part;
}

void for_each_origin(const std::vector<Feed>& feeds, const JobResult& result,
                     const std::function<bool(Origin&, std::span<const TaskReport>)>& visit) {
  std::span rest = result.reports;
  for (const Feed& feed : feeds) {
    for (const Segment& segment : feed.stream.segments) {
      const std::span own = rest.first(segment.origin->tasks);
      rest = rest.subspan(own.size());
      if (!visit(*segment.origin, own)) return;
    }
  }
}

}  // namespace

std::int64_t JobResult::bytes() const {
  std::int64_t total = 0;
  for (const TaskReport& report : reports) total += report.bytes;
  return total;
}

Driver::Driver(Cluster& cluster, const Resources& resources)
    : cluster_(cluster), resources_(resources), seed_(16, '\0') {
  fill_randomly(seed_.data(), seed_.size());
}

Driver::~Driver() {
  if (!held_.empty()) cluster_.release(held_);
}

int Driver::tasks_for(std::int64_t bytes) {
  constexpr std::int64_t fewest_morsels_in_task = 4;
  if (slots_ == 0) slots_ = std::max(1, cluster_.slots(*resources_.cancellation));
  const std::int64_t rounds = 1 + (bytes / (task_bytes() * slots_));
  return static_cast<int>(
      std::clamp<std::int64_t>(bytes / (fewest_morsels_in_task * resources_.morsel_bytes), 1, rounds * slots_));
}

bool Driver::is_one_small_task(const SpreadStream& stream) const {
  return stream.tasks() == 1 && stream.bytes() <= task_bytes();
}

JobResult Driver::attempt(const std::string& title, const std::vector<Feed>& feeds, int partitions) {
  ClusterJob job{.title = title, .secrets = packed(secrets_of(feeds)), .partitions = partitions};
  if (partitions > 0) job.shuffle = held_.emplace_back(new_cluster_number());
  int tasks = 0;
  for (const Feed& feed : feeds) {
    for (const Segment& segment : feed.stream.segments) {
      const Origin& origin = *segment.origin;
      const TaskWork work{.plan = segment.plan_to(feed.sink).to_json(),
                          .outlet = feed.outlet,
                          .partitions = partitions,
                          .memory_bytes = cluster_.task_memory_bytes,
                          .morsel_bytes = resources_.morsel_bytes,
                          .seed = seed_,
                          .notes_left_out = origin.source && origin.source->layout.left_out};
      TaskSet& set = job.sets.emplace_back(TaskSet{packed(work), {}, segment.shuffles, segment.broadcasts});
      for (std::size_t task = 0; task < origin.tasks; ++task)
        set.parts.push_back(packed(part_of(segment, task, tasks++)));
    }
  }
  JobResult result{.shuffle = job.shuffle, .partitions = partitions};
  std::vector<std::string> blocks = cluster_.run(job, *resources_.cancellation);
  std::ranges::sort(blocks, {}, BlockLabel::of);
  for (std::string& block : blocks) {
    BlockLabel::of(block).channel == BlockLabel::reports
        ? result.reports.push_back(TaskReport::from_json(value_in(block)))
        : result.blocks.push_back(std::move(block));
  }
  if (std::ssize(result.reports) != tasks)
    throw Error("spark", "{} tasks were started, but {} reported", tasks, result.reports.size());
  return result;
}

JobResult Driver::run(const std::string& title, const std::vector<Feed>& feeds, int partitions) {
  while (true) {
    JobResult result = attempt(title, feeds, partitions);
    if (!check(feeds, result)) continue;
    record(feeds, result);
    return result;
  }
}

bool Driver::check(const std::vector<Feed>& feeds, const JobResult& result) {
  using End = TaskReport::End;
  bool is_sound = true;
  for_each_origin(feeds, result, [&](Origin& origin, std::span<const TaskReport> reports) {
    const auto failed = std::ranges::find_if(reports, [](const TaskReport& report) { return report.end != End::done; });
    if (failed == reports.end()) return true;
    if (failed->end == End::drift) throw DriftFound{};
    if (failed->end == End::too_much) throw TooMuchToCollect{};
    if (failed->end == End::error) throw Error(failed->error);
    cut_again(*this, origin, failed - reports.begin());
    return is_sound = false;
  });
  return is_sound;
}

void Driver::record(const std::vector<Feed>& feeds, const JobResult& result) {
  if (!feeds.front().outlet.runs_steps()) return;
  for_each_origin(feeds, result, [&](Origin& origin, std::span<const TaskReport> reports) {
    if (!origin.source || std::exchange(origin.is_counted, true)) return true;
    std::int64_t records = 0;
    ConversionTally tally;
    for (const TaskReport& report : reports) {
      records += report.records;
      for (const auto& [path, conversions] : report.tally) tally[path].add(conversions);
      for (const std::string& path : report.left_out) origin.source->layout.left_out->add(path);
    }
    counts.add_source(origin.source->name, records, tally);
    return true;
  });
  // A step may run in several jobs. Each takes time, and the last gives its rows.
  std::map<std::string, std::int64_t> rows;
  for (const TaskReport& report : result.reports) {
    for (const auto& [name, figures] : report.steps) {
      if (name.empty()) continue;
      counts.steps[name].seconds += figures.seconds;
      counts.steps[name].spilled_bytes += figures.spilled_bytes;
      if (std::ranges::count(counts.sources, name, &RowCount::name) == 0)
        counts.steps[name].rows = rows[name] += figures.rows;
    }
    for (const std::string& trace : report.traces) {
      if (std::ranges::count(traces, trace) == 0) traces.push_back(trace);
    }
  }
}

SpreadStream Driver::stream_of(Source source) {
  const auto origin = std::make_shared<Origin>(Origin{.source = std::move(source)});
  share_out(*this, *origin);
  return {{{origin}}};
}

SpreadStream Driver::stream_of(const JobResult& shuffled, int channel) {
  const Origin origin{
      .tasks = static_cast<std::size_t>(shuffled.partitions), .bytes = shuffled.bytes(), .channel = channel};
  return {{{.origin = std::make_shared<Origin>(origin), .shuffles = {shuffled.shuffle}}}};
}

int Driver::broadcast(const std::vector<std::string>& blocks) {
  cluster_.broadcast(held_.emplace_back(new_cluster_number()), blocks, *resources_.cancellation);
  return held_.back();
}

}  // namespace millrace
