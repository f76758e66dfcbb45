#include <numeric>

#include "cluster/exchanges.h"
#include "cluster/spread_steps.h"
#include "cluster/task_steps.h"
#include "plan/described_step.h"
#include "transforms/joining.h"

namespace millrace {
namespace {

/// Nothing if the right is too large for every task to have a copy.
std::optional<SpreadStream> broadcast_join(Driver& driver, Link link, const SpreadStream& left,
                                           const SpreadStream& right, const Join& join) {
  // With no keys, the other way is one task for all.
  const std::int64_t most_morsels = join.keys.empty() ? 256 : 32;
  link.right_channel = Driver::new_number();
  try {
    const JobResult collected = collect(driver, link.name + ": collect the right", right, *link.right_channel,
                                        most_morsels * driver.resources().morsel_bytes);
    const int number = driver.broadcast(collected.blocks);
    SpreadStream joined = left.then(link);
    for (Segment& segment : joined.segments) segment.broadcasts.push_back(number);
    return joined;
  } catch (const TooMuchToCollect&) {
    return std::nullopt;
  }
}

/// Each side gains a last column, for its rows' places.
Join with_place_columns(Join join) {
  const auto left_width = static_cast<int>(join.left.given.size());
  for (std::vector<TypePtr>* types : {&join.left.given, &join.left.read}) types->push_back(arrow::int64());
  const TypePtr right_place = join.keeps_right ? arrow::int64() : arrow::null();
  for (std::vector<TypePtr>* types : {&join.right.given, &join.right.read}) types->push_back(right_place);
  if (join.condition)
    join.condition =
        join.condition->moved([&](int position) { return position < left_width ? position : position + 1; });
  return join;
}

/// Makes the output of that join the original's, and then the place of the left, or else of the right.
StepPtr with_one_place(const Join& join) {
  const auto left_place = static_cast<int>(join.left.given.size());
  const auto right_place = left_place + 1 + static_cast<int>(join.right.given.size());
  std::vector<int> positions(right_place + 2);
  std::iota(positions.begin(), positions.end(), 0);
  std::erase_if(positions, [&](int position) { return position == left_place || position == right_place; });
  positions.push_back(left_place);
  return pick_columns(std::move(positions), join.keeps_right ? right_place : -1);
}

SpreadStream shuffled_join(Driver& driver, const std::string& name, const SpreadStream& left, const SpreadStream& right,
                           const Join& join) {
  const Outlet left_outlet = hash_outlet(join.left_keys());
  const Outlet right_outlet = hash_outlet(join.right_keys());
  std::vector<TypePtr> right_types = join.right.read;
  right_types.push_back(arrow::null());
  const SpreadStream right_rows = join.keeps_right ? with_places(right) : only_read(right, right_types);
  // The left's tasks come first, and so do their places.
  const JobResult shuffled =
      driver.run(name + ": shuffle", {{with_places(left), left_outlet}, {right_rows, right_outlet}},
                 partitions_for(driver, left.bytes() + right.bytes(), left_outlet.keys));
  Link link = helper_link(join_step(with_place_columns(join)));
  link.name = name;
  link.right_channel = right_outlet.channel;
  const SpreadStream joined =
      Driver::stream_of(shuffled, left_outlet.channel).then(link).then(helper_link(with_one_place(join)));

  std::vector<TypePtr> types = join.left.given;
  types.insert(types.end(), join.right.given.begin(), join.right.given.end());
  types.push_back(arrow::boolean());
  return restore_order(driver, name, joined, join.keeps_right ? shuffled.reports.size() : left.tasks(),
                       std::move(types));
}

}  // namespace

SpreadStream spread_join(Driver& driver, const Link& link, const SpreadStream& left, const SpreadStream& right) {
  const Join& join = *terms_of<Join>(link.step);
  const SpreadStream right_read = only_read(right, join.right.read);
  // Only a task that has met all of the left knows which of the right matched nothing.
  if (!join.keeps_right || left.tasks() == 1) {
    if (auto joined = broadcast_join(driver, link, left, right_read, join)) return std::move(*joined);
  }
  return shuffled_join(driver, link.name, only_read(left, join.left.read), right_read, join);
}

}  // namespace millrace
