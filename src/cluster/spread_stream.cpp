#include "cluster/spread_stream.h"

#include "cluster/task_files.h"
#include "cluster/task_steps.h"

namespace millrace {
namespace {

class TaskPlanner {
 public:
  explicit TaskPlanner(const Segment& segment) : segment_(segment) {}

  Plan plan_to(Sink sink) {
    plan_.sinks.push_back(std::move(sink));
    for (std::size_t index = 0; index < segment_.links.size(); ++index) {
      const Link& link = segment_.links[index];
      if (dynamic_cast<const BlockingStep*>(link.step.get()) == nullptr) continue;
      blocking_[index] = add_blocking(link.name, link.step, link.right_channel ? 2 : 1);
      if (link.right_channel)
        add_received(link.right_channel, {{.name = link.name, .blocking_step = blocking_[index]}});
    }
    if (const std::optional<Source>& source = segment_.origin->source) {
      Source& own = plan_.stages.emplace_back(Stage{.branches = branches_from(0)}).source.emplace(*source);
      own.files.clear();
      own.format = format_for_task(std::move(own.format));
    } else {
      add_received(segment_.origin->channel, branches_from(0));
    }
    for (const auto& [index, step] : blocking_)
      plan_.stages.push_back({.blocking_step = step, .branches = branches_from(index + 1)});
    return std::move(plan_);
  }

 private:
  std::size_t add_blocking(const std::string& name, StepPtr step, std::size_t ports) {
    plan_.blocking_steps.push_back({name, std::move(step), ports});
    return plan_.blocking_steps.size() - 1;
  }

  void add_received(std::optional<int> channel, std::vector<Branch> branches) {
    plan_.stages.push_back(
        {.blocking_step = add_blocking("", received_rows(channel), 0), .branches = std::move(branches)});
  }

  std::vector<Branch> branches_from(std::size_t index) const {
    if (index == segment_.links.size()) return {{.name = plan_.sinks[0].name, .sink = 0}};
    const Link& link = segment_.links[index];
    if (!blocking_.contains(index)) return {{link.name, link.step, link.node, branches_from(index + 1)}};
    Branch end{.name = link.name, .blocking_step = blocking_.at(index), .port = link.right_channel ? 1U : 0U};
    if (static_cast<const BlockingStep&>(*link.step).streams()) end.next = branches_from(index + 1);
    return {std::move(end)};
  }

  const Segment& segment_;
  std::map<std::size_t, std::size_t> blocking_;  ///< For each link that blocks, its place among the plan's.
  Plan plan_;
};

}  // namespace

int new_cluster_number() {
  // A plan's own nodes are numbered from 0.
  static std::atomic<int> next = 1 << 24;
  return next++;
}

Plan Segment::plan_to(Sink sink) const { return TaskPlanner(*this).plan_to(std::move(sink)); }

std::size_t SpreadStream::tasks() const {
  std::size_t count = 0;
  for (const Segment& segment : segments) count += segment.origin->tasks;
  return count;
}

std::int64_t SpreadStream::bytes() const {
  std::int64_t total = 0;
  for (const Segment& segment : segments) total += segment.origin->bytes;
  return total;
}

SpreadStream SpreadStream::then(const Link& link, std::span<const std::int64_t> first_rows) const {
  SpreadStream longer = *this;
  for (Segment& segment : longer.segments) {
    const std::span own_rows = first_rows.first(std::min(segment.origin->tasks, first_rows.size()));
    first_rows = first_rows.subspan(own_rows.size());
    Link& own = segment.links.emplace_back(link);
    own.first_rows.assign(own_rows.begin(), own_rows.end());
    own.instance = new_cluster_number();
  }
  return longer;
}

void SpreadStream::append(const SpreadStream& later) {
  segments.insert(segments.end(), later.segments.begin(), later.segments.end());
}

}  // namespace millrace
