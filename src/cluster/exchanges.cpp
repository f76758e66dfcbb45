#include "cluster/exchanges.h"

#include "cluster/task_steps.h"
#include "transforms/project.h"
#include "transforms/row_number.h"
#include "transforms/sort.h"

namespace millrace {

Link helper_link(StepPtr step) {
  return {.step = std::move(step), .node = static_cast<std::size_t>(new_cluster_number())};
}

SpreadStream with_places(const SpreadStream& stream) {
  Link link = helper_link(row_number_step(0, 0, 1));
  link.numbers_places = true;
  return stream.then(link);
}

SpreadStream only_read(const SpreadStream& stream, const std::vector<TypePtr>& types, const SortKeys& keys) {
  std::vector<int> positions;
  for (const TypePtr& type : types)
    positions.push_back(type->id() == arrow::Type::NA ? -1 : static_cast<int>(positions.size()));
  for (const SortKey& key : keys) {
    if (key.column >= std::ssize(positions)) positions.resize(key.column + 1, -1);
    positions[key.column] = key.column;
  }
  return stream.then(helper_link(pick_columns(std::move(positions))));
}

Outlet hash_outlet(SortKeys keys) {
  return {.kind = Outlet::Kind::by_hash, .channel = new_cluster_number(), .keys = std::move(keys)};
}

int partitions_for(Driver& driver, std::int64_t bytes, const SortKeys& keys) {
  return keys.empty() ? 1 : driver.tasks_for(bytes);
}

SpreadStream restore_order(Driver& driver, const std::string& name, const SpreadStream& stream, std::size_t tasks,
                           std::vector<TypePtr> types) {
  const Outlet outlet{.kind = Outlet::Kind::by_place, .channel = new_cluster_number()};
  const JobResult result = driver.run(name + ": restore the order", {{stream, outlet}}, static_cast<int>(tasks));
  SpreadStream returned = Driver::stream_of(result, outlet.channel);
  const auto sender = std::ranges::find_if(result.reports, [](const TaskReport& report) { return report.rows > 0; });
  if (sender == result.reports.end()) return returned;
  if (types.empty()) {
    types = types_from_json(sender->result);
    types.pop_back();
  }
  const auto place = static_cast<int>(types.size());
  return returned.then({.name = name, .step = sort_step({std::move(types), {{place}}})});
}

SpreadStream whole_neighbours(Driver& driver, const std::string& name, const SpreadStream& stream,
                              const SortKeys& keys) {
  Outlet outlet{.kind = Outlet::Kind::by_run, .channel = new_cluster_number(), .keys = keys};
  const Outlet ends{.kind = Outlet::Kind::end_keys, .keys = keys};
  std::optional<RangeBound> open_run;
  for (const TaskReport& report : driver.run(name + ": find the ends", {{stream, ends}}).reports) {
    const auto task = static_cast<int>(outlet.bounds.size());
    RangeBound& first = outlet.bounds.emplace_back(RangeBound{.task = task});
    if (report.rows == 0) continue;
    first.key = report.result.at(0);
    if (open_run && open_run->key == first.key) first = *open_run;
    open_run = report.result.at(1) == first.key ? first : RangeBound{report.result.at(1), task};
  }
  const auto partitions = static_cast<int>(outlet.bounds.size());
  return Driver::stream_of(driver.run(name + ": shuffle", {{stream, outlet}}, partitions), outlet.channel);
}

JobResult collect(Driver& driver, const std::string& title, const SpreadStream& stream, int channel,
                  std::int64_t most_bytes) {
  // Tasks cannot ask each other, so each may send twice its share.
  const std::int64_t share = std::min(most_bytes, 2 * most_bytes / static_cast<std::int64_t>(stream.tasks()));
  return driver.run(title, {{stream, {.kind = Outlet::Kind::collect, .channel = channel, .most_bytes = share}}});
}

}  // namespace millrace
