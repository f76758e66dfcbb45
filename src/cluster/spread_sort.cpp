#include "cluster/exchanges.h"
#include "cluster/spread_steps.h"
#include "cluster/task_steps.h"
#include "plan/described_step.h"
#include "transforms/sort.h"

namespace millrace {
namespace {

using Measure = Window::Measure;

/// A failure is left for the real pass to meet, in its proper order.
std::vector<RangeBound> sampled_bounds(Driver& driver, const std::string& name, const SpreadStream& input,
                                       const SortKeys& keys) {
  const std::size_t keys_per_task = std::max<std::size_t>(64, 4096 / input.tasks());
  const Outlet outlet{.kind = Outlet::Kind::sample, .keys = keys, .detail = keys_per_task};
  std::vector<std::pair<RangeBound, double>> weighted;
  std::int64_t bytes = 0;
  int task = 0;
  for (const TaskReport& report : driver.attempt(name + ": sample the keys", {{input, outlet}}).reports) {
    const KeySample sample = report.end == TaskReport::End::done ? report.result.get<KeySample>() : KeySample();
    bytes += sample.bytes;
    for (const std::string& key : sample.keys)
      weighted.push_back({{key, task}, static_cast<double>(sample.bytes) / static_cast<double>(sample.keys.size())});
    ++task;
  }
  std::ranges::sort(weighted);
  const double share = static_cast<double>(bytes) / driver.tasks_for(bytes);
  std::vector<RangeBound> bounds;
  double before = 0;
  for (const auto& [bound, weight] : weighted) {
    const bool is_due = before >= share * static_cast<double>(bounds.size() + 1);
    if (is_due && (bounds.empty() || bounds.back() < bound)) bounds.push_back(bound);
    before += weight;
  }
  return bounds;
}

/// Such a measure, over a whole stream, is its value within a task plus what the earlier tasks hold.
bool counts_from_start(const Measure& measure) {
  using At = WindowFrame::At;
  const WindowFrame::Edge to = measure.frame.to;
  const bool ends_near =
      to.at == At::peers_start || to.at == At::peers_end || (to.at == At::row && to.offset >= 0 && to.offset <= 1);
  return measure.kind == Measure::Kind::unread || measure.kind == Measure::Kind::dense_rank ||
         (measure.kind == Measure::Kind::row_count && measure.frame.from.at == At::partition_start && ends_near);
}

bool is_ranking(const Window& window) {
  return window.partition.empty() && std::ranges::all_of(window.measures, counts_from_start);
}

SpreadStream with_global_ranks(Driver& driver, const Link& link, const SpreadStream& input, const Window& window) {
  const SpreadStream ranked_apart = input.then(link);
  SpreadStream ranked = ranked_apart;
  for (auto from_end = static_cast<int>(window.measures.size()); const Measure& measure : window.measures) {
    if (measure.kind != Measure::Kind::unread) {
      const bool is_dense = measure.kind == Measure::Kind::dense_rank;
      const Outlet outlet = is_dense ? Outlet{.kind = Outlet::Kind::last_value, .detail = from_end} : Outlet();
      std::int64_t total = 0;
      ranked = ranked.then(helper_link(shift_column(from_end)),
                           counts_before(driver, link.name, is_dense ? ranked_apart : input, outlet, total));
    }
    --from_end;
  }
  return ranked;
}

}  // namespace

SpreadStream spread_sort(Driver& driver, const Link& link, const SpreadStream& input, const Window* window) {
  if (driver.is_one_small_task(input)) return input.then(link);
  SortOrder order = *terms_of<SortOrder>(link.step);
  SpreadStream rows = only_read(input, order.types, order.keys);
  Outlet outlet{.kind = Outlet::Kind::by_range,
                .channel = new_cluster_number(),
                .keys = order.keys,
                .keeps_keys_whole = order.distinct || window != nullptr};
  if (window != nullptr && !is_ranking(*window)) outlet.keys.resize(window->partition.size());
  if (!outlet.keys.empty()) outlet.bounds = sampled_bounds(driver, link.name, rows, outlet.keys);
  Link sort = link;
  if (std::exchange(order.numbers_rows, false)) {
    rows = with_places(rows);
    order.types.push_back(arrow::int64());
    sort.step = sort_step(order);
  }
  const int partitions = static_cast<int>(outlet.bounds.size()) + 1;
  return Driver::stream_of(driver.run(link.name + ": shuffle", {{rows, outlet}}, partitions), outlet.channel)
      .then(sort);
}

SpreadStream spread_window(Driver& driver, const Link& link, const SpreadStream& input, bool follows_its_sort) {
  const Window& window = *terms_of<Window>(link.step);
  if (input.tasks() == 1) return input.then(link);

  const SortKeys keys = is_ranking(window) ? window.order : ascending(window.partition);
  const SpreadStream rows = follows_its_sort ? input : whole_neighbours(driver, link.name, input, keys);
  return is_ranking(window) ? with_global_ranks(driver, link, rows, window) : rows.then(link);
}

SpreadStream spread_order_check(Driver& driver, const Link& link, const SpreadStream& input) {
  if (input.tasks() == 1) return input.then(link);
  const Outlet outlet = hash_outlet({});
  const SpreadStream keys = only_read(input, {}, ascending(terms_of<OrderPromise>(link.step)->keys));
  const JobResult gathered = driver.run(link.name + ": gather the keys", {{keys, outlet}}, 1);
  driver.run(link.name + ": check the order",
             {{Driver::stream_of(gathered, outlet.channel).then(helper_link(link.step))}});
  return input;
}

std::vector<std::int64_t> counts_before(Driver& driver, const std::string& name, const SpreadStream& input,
                                        Outlet outlet, std::int64_t& total) {
  std::vector<std::int64_t> before;
  for (const TaskReport& report : driver.run(name + ": count", {{input, std::move(outlet)}}).reports)
    before.push_back(std::exchange(total, total + report.result.get<std::int64_t>()));
  return before;
}

}  // namespace millrace
