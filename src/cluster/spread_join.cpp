#include <numeric>

#include "cluster/exchanges.h"
#include "cluster/spread_steps.h"
#include "cluster/task_steps.h"
#include "plan/described_step.h"
#include "transforms/joining.h"
#include "transforms/project.h"
#include "transforms/row_number.h"

namespace millrace {
namespace {

/// Nothing if the right is too large for every task to have a copy.
std::optional<SpreadStream> broadcast_join(Driver& driver, Link link, const SpreadStream& left,
                                           const SpreadStream& right, const Join& join) {
  // With no keys, the other way is one task for all.
  const std::int64_t most_morsels = join.keys.empty() ? 256 : 32;
  link.right_channel = new_cluster_number();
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

/// Where the output of that join has things.
struct PlacedColumns {
  explicit PlacedColumns(const Join& original)
      : left_place(static_cast<int>(original.left.given.size())),
        right_place(left_place + 1 + static_cast<int>(original.right.given.size())) {}

  std::vector<int> originals() const {
    std::vector<int> positions(right_place + 2);
    std::iota(positions.begin(), positions.end(), 0);
    std::erase_if(positions, [&](int position) { return position == left_place || position == right_place; });
    return positions;
  }

  int left_place;
  int right_place;
};

Link join_link(const std::string& name, Join join, int right_channel) {
  Link link = helper_link(join_step(std::move(join)));
  link.name = name;
  link.right_channel = right_channel;
  return link;
}

/// Sends both sides to the tasks of their keys, and joins them there, with places.
SpreadStream join_by_hash(Driver& driver, const std::string& name, const SpreadStream& left, const SpreadStream& right,
                          const Join& join) {
  const Outlet left_outlet = hash_outlet(join.left_keys());
  const Outlet right_outlet = hash_outlet(join.right_keys());
  std::vector<TypePtr> right_types = join.right.read;
  right_types.push_back(arrow::null());
  // The left's tasks come first, and so do their places.
  const std::vector<Feed> sides{{with_places(only_read(left, join.left.read)), left_outlet},
                                {join.keeps_right ? with_places(right) : only_read(right, right_types), right_outlet}};
  const int partitions = partitions_for(driver, left.bytes() + right.bytes(), left_outlet.keys);
  return Driver::stream_of(driver.run(name + ": shuffle", sides, partitions), left_outlet.channel)
      .then(join_link(name, with_place_columns(join), right_outlet.channel));
}

/// Whole rows go to the tasks of their keys, and come back in order.
SpreadStream join_moving_rows(Driver& driver, const std::string& name, const SpreadStream& left,
                              const SpreadStream& right, const Join& join) {
  const PlacedColumns columns(join);
  std::vector<int> positions = columns.originals();
  positions.push_back(columns.left_place);
  const SpreadStream joined =
      join_by_hash(driver, name, left, right, join)
          .then(helper_link(pick_columns(positions, join.keeps_right ? columns.right_place : -1)));
  std::vector<TypePtr> types = join.left.given;
  types.insert(types.end(), join.right.given.begin(), join.right.given.end());
  types.push_back(arrow::boolean());
  return restore_order(driver, name, joined, left.tasks() + (join.keeps_right ? right.tasks() : 0), std::move(types));
}

/// Only what the match depends on leaves the left's tasks. They get the matching rows of the right back, by place, and
/// join those to their own rows, which they make again.
SpreadStream join_moving_keys(Driver& driver, const Link& link, const SpreadStream& left, const SpreadStream& right,
                              const Join& join) {
  const PlacedColumns columns(join);
  Join matching = join;
  matching.keeps_left = false;
  matching.left = {wanted_types(join.left.given, {}),
                   wanted_types(join.left.read, static_cast<const BlockingStep&>(*link.step).usage(1, {}))};
  std::vector<int> positions(join.right.given.size());
  std::iota(positions.begin(), positions.end(), columns.left_place + 1);
  positions.push_back(columns.left_place);
  const SpreadStream matches =
      join_by_hash(driver, link.name, left, right, matching).then(helper_link(pick_columns(positions)));
  const Outlet outlet{.kind = Outlet::Kind::by_place, .channel = new_cluster_number()};
  const JobResult returned =
      driver.run(link.name + ": return the matches", {{matches, outlet}}, static_cast<int>(left.tasks()));

  Join by_place = with_place_columns({.left = {join.left.given, join.left.given},
                                      .right = {join.right.given, join.right.given},
                                      .keys = {{columns.left_place, static_cast<int>(join.right.given.size())}},
                                      .keeps_left = join.keeps_left,
                                      .left_is_ordered = true});
  by_place.right.read.back() = arrow::int64();
  std::vector<std::int64_t> first_places;
  while (first_places.size() < left.tasks()) first_places.push_back(std::ssize(first_places) << place_bits);
  SpreadStream joined = only_read(left, join.left.given)
                            .then(helper_link(row_number_step(0, 0, 1)), first_places)
                            .then(join_link(link.name, std::move(by_place), outlet.channel))
                            .then(helper_link(pick_columns(columns.originals())));
  joined.segments.front().shuffles.push_back(returned.shuffle);
  return joined;
}

}  // namespace

SpreadStream spread_join(Driver& driver, const Link& link, const SpreadStream& left, const SpreadStream& right) {
  const Join& join = *terms_of<Join>(link.step);
  const SpreadStream right_read = only_read(right, join.right.read);
  // Only a task that has met all of the left knows which of the right matched nothing.
  if (!join.keeps_right || left.tasks() == 1) {
    if (auto joined = broadcast_join(driver, link, left, right_read, join)) return std::move(*joined);
  }
  // Matches can come back only to one set of tasks, and only for rows of the left.
  return left.segments.size() == 1 && !join.keeps_right ? join_moving_keys(driver, link, left, right_read, join)
                                                        : join_moving_rows(driver, link.name, left, right_read, join);
}

}  // namespace millrace
