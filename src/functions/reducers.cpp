#include "functions/reducers.h"

#include <numeric>
#include <optional>

#include "functions/library/lists.h"
#include "types/key_table.h"
#include "types/number_types.h"

namespace millrace {
namespace {

template <class State>
using States = std::vector<std::optional<State>>;

template <class State, class Merge>
void add(std::optional<State>& earlier, const State& later, const Merge& merge) {
  earlier = earlier ? merge(*earlier, later) : later;
}

/// A queue of two stacks, so that each row is merged twice at most, however long the stretches are.
template <class State, class Load, class Merge>
States<State> fold_stretches(std::span<const Stretch> stretches, const arrow::Array& column, const Load& load,
                             const Merge& merge) {
  const ValidityReader valid(column);
  States<State> results;
  results.reserve(stretches.size());
  States<State> up_to_middle;  // Its last is of the earliest row.
  std::optional<State> from_middle;
  std::int64_t middle = 0;
  std::int64_t end = 0;
  for (const Stretch& stretch : stretches) {
    if (stretch.begin >= end) {
      middle = end = stretch.begin;
      from_middle.reset();
    }
    for (; end < stretch.end; ++end) {
      if (valid[end]) add(from_middle, load(end), merge);
    }
    if (stretch.begin > middle) {
      middle = end;
      from_middle.reset();
      up_to_middle.assign(1, std::nullopt);
      for (std::int64_t row = end - 1; row >= stretch.begin; --row) {
        std::optional<State> state = valid[row] ? std::optional(load(row)) : std::nullopt;
        if (const auto& later = up_to_middle.back()) add(state, *later, merge);
        up_to_middle.push_back(state);
      }
    }
    auto& result = results.emplace_back(stretch.begin < middle ? up_to_middle[middle - stretch.begin] : std::nullopt);
    if (from_middle) add(result, *from_middle, merge);
  }
  return results;
}

template <class Load, class Merge, class State = std::invoke_result_t<Load, std::int64_t>>
States<State> fold(RowSets sets, const arrow::Array& column, const Load& load, const Merge& merge) {
  if (const auto* stretches = std::get_if<std::span<const Stretch>>(&sets))
    return fold_stretches<State>(*stretches, column, load, merge);
  const Groups& groups = *std::get<const Groups*>(sets);
  const ValidityReader valid(column);
  States<State> results(groups.count);
  for (std::int64_t row = 0; const std::int32_t group : groups.of_row) {
    if (valid[row]) add(results[group], load(row), merge);
    ++row;
  }
  return results;
}

/// Adds up states of a fixed size. With no `type`, they are kept as bytes.
template <class Load, class State = std::invoke_result_t<Load, std::int64_t>>
ArrayPtr total(RowSets sets, const arrow::Array& column, const Load& load, const TypePtr& type = nullptr) {
  const States<State> states = fold(sets, column, load, std::plus());
  Validity validity(std::ssize(states));
  validity.keep_where([&](std::int64_t row) { return states[row].has_value(); });
  RawBuffer<State> values;
  State* out = values.make_room(std::ssize(states));
  for (const auto& state : states) *out++ = state.value_or(State{});
  values.set_end(out);
  return validity.finish(type ? type : arrow::fixed_size_binary(sizeof(State)), {values.finish()});
}

template <class State>
ArrayPtr total_of_states(RowSets sets, const arrow::Array& states) {
  return total(sets, states, [read = Reader<State>(states)](std::int64_t row) { return read.at(row); }, states.type());
}

/// A sum of decimals that counts how often it has wrapped, so that an overflow shows in whatever order they are added.
struct DecimalSum {
  Int128 low;
  Int128 wraps;

  DecimalSum operator+(const DecimalSum& other) const {
    DecimalSum sum{0, wraps + other.wraps};
    if (__builtin_add_overflow(low, other.low, &sum.low)) sum.wraps += low < 0 ? -1 : 1;
    return sum;
  }
};

/// Merged by the pairwise formulas of Chan and Pébay, which lose no digits to a large mean.
struct Moments {
  double count;
  double mean;
  double second;
  double third;
  double fourth;

  Moments operator+(const Moments& other) const {
    const double left = count;
    const double right = other.count;
    const double gap = other.mean - mean;
    const double step = gap / (left + right);
    const double spread = gap * step * left * right;
    return {left + right, mean + (step * right), second + other.second + spread,
            third + other.third + (spread * step * (left - right)) +
                (3 * step * ((left * other.second) - (right * second))),
            fourth + other.fourth + (spread * step * step * ((left * left) - (left * right) + (right * right))) +
                (6 * step * step * ((left * left * other.second) + (right * right * second))) +
                (4 * step * ((left * other.third) - (right * third)))};
  }
};

struct Comoments {
  double count;
  double x_mean;
  double y_mean;
  double products;

  Comoments operator+(const Comoments& other) const {
    const double share = other.count / (count + other.count);
    const double x_gap = other.x_mean - x_mean;
    const double y_gap = other.y_mean - y_mean;
    return {count + other.count, x_mean + (x_gap * share), y_mean + (y_gap * share),
            products + other.products + (x_gap * y_gap * count * share)};
  }
};

/// The value of one row of each set.
template <class Choose>
ArrayPtr chosen(RowSets sets, const ArrayPtr& column, const Choose& choose) {
  const auto rows = fold(sets, *column, [](std::int64_t row) { return static_cast<std::int32_t>(row); }, choose);
  std::vector<std::int32_t> taken(rows.size());
  std::ranges::transform(rows, taken.begin(), [](const auto& row) { return row.value_or(-1); });
  return take(column, taken);
}

ArrayPtr collected(RowSets sets, const arrow::Array& lists) {
  const Reader<ItemRange> items(lists);
  const ValidityReader valid(lists);
  ListPicker picker;
  const auto pick = [&](std::int64_t row) {
    if (valid[row]) picker.pick(items.at(row));
  };
  std::int64_t count = 0;
  if (const auto* stretches = std::get_if<std::span<const Stretch>>(&sets)) {
    for (; count < std::ssize(*stretches); ++count, picker.end_row()) {
      for (std::int64_t row = (*stretches)[count].begin; row < (*stretches)[count].end; ++row) pick(row);
    }
  } else {
    const Groups& groups = *std::get<const Groups*>(sets);
    for (const GroupRows rows(groups); count < groups.count; ++count, picker.end_row())
      std::ranges::for_each(rows[static_cast<std::int32_t>(count)], pick);
  }
  Validity validity(count);
  return picker.finish(validity, lists.type(), items_of(lists));
}

ArrayPtr heaviest(const ArrayPtr& lists) {
  const ArrayPtr items = items_of(*lists);
  const Keys weights({{field_of(*items, 1)}, items->length()}, SortKeys{{0, true}});
  const ArrayPtr counts = field_of(*items, 2);
  const Reader<ItemRange> ranges(*lists);
  return pick_lists({lists, lists->type()}, items, [&](ListPicker& picker, std::int64_t row) {
    std::vector<std::int32_t> order(ranges.at(row).size());
    std::iota(order.begin(), order.end(), ranges.at(row).begin);
    std::ranges::stable_sort(order, {}, [&](std::int32_t item) { return weights[item]; });
    if (!order.empty())
      order.resize(std::clamp<std::int64_t>(Reader<std::int64_t>(*counts).at(order[0]), 0, std::ssize(order)));
    for (const std::int32_t item : order) picker.pick(item);
    return true;
  });
}

template <class State>
ArrayPtr struct_of(const ArrayPtr& states, const TypePtr& type, std::initializer_list<double State::*> members) {
  const Inputs inputs(states, arrow::float64());
  std::vector<ArrayPtr> fields;
  for (const auto member : members)
    fields.push_back(map_slots(inputs, [member](State state) { return state.*member; }));
  return Validity(inputs).finish(type, {}, fields);
}

}  // namespace

ArrayPtr reduce_values(Reducer reducer, const ArrayPtr& values, RowSets sets) {
  const arrow::Array& column = *values;
  if (reducer == Reducer::count)
    return total(sets, column, [](std::int64_t) { return std::int64_t{1}; }, arrow::int64());
  if (reducer == Reducer::sum && is_decimal(*column.type()))
    return total(sets, column,
                 [read = Reader<Int128>(column)](std::int64_t row) { return DecimalSum{read.at(row), 0}; });
  if (reducer == Reducer::moments)
    return total(sets, column, [read = Reader<double>(column)](std::int64_t row) { return Moments{1, read.at(row)}; });
  if (reducer != Reducer::comoments) return merge_states(reducer, values, sets);
  const auto& pairs = static_cast<const arrow::StructArray&>(column);
  return total(sets, column,
               [x = Reader<double>(*pairs.field(0)), y = Reader<double>(*pairs.field(1))](std::int64_t row) {
                 return Comoments{1, x.at(row), y.at(row)};
               });
}

ArrayPtr merge_states(Reducer reducer, const ArrayPtr& states, RowSets sets) {
  using Row = std::int32_t;
  switch (reducer) {
    case Reducer::count:
    case Reducer::sum:
      // Unsigned, so that longs wrap as Java's do.
      if (states->type_id() == arrow::Type::INT64) return total_of_states<std::uint64_t>(sets, *states);
      if (states->type_id() == arrow::Type::DOUBLE) return total_of_states<double>(sets, *states);
      return total_of_states<DecimalSum>(sets, *states);
    case Reducer::moments:
      return total_of_states<Moments>(sets, *states);
    case Reducer::comoments:
      return total_of_states<Comoments>(sets, *states);
    case Reducer::min:
    case Reducer::max: {
      const Keys keys({{states}, states->length()}, SortKeys{{0, reducer == Reducer::max}});
      return chosen(sets, states,
                    [&](Row earlier, Row later) { return keys[later] < keys[earlier] ? later : earlier; });
    }
    case Reducer::first:
    case Reducer::last:
      return chosen(sets, states, [&](Row earlier, Row later) { return reducer == Reducer::last ? later : earlier; });
    case Reducer::top:
      return heaviest(collected(sets, *states));
    case Reducer::collect:
      break;
  }
  return collected(sets, *states);
}

TypePtr result_type(Reducer reducer, const TypePtr& value_type) {
  if (reducer == Reducer::count) return arrow::int64();
  if (reducer == Reducer::moments || reducer == Reducer::comoments) {
    return arrow::struct_(arrow::FieldVector(reducer == Reducer::moments ? 4 : 2, arrow::field("", arrow::float64())));
  }
  if (reducer != Reducer::sum || !is_decimal(*value_type)) return value_type;
  const auto [precision, scale] = DecimalShape::of(*value_type);
  return arrow::decimal128(std::min(precision + 10, max_decimal_precision), scale);
}

ArrayPtr results_of(Reducer reducer, const ArrayPtr& states, const TypePtr& value_type) {
  const TypePtr type = result_type(reducer, value_type);
  if (reducer == Reducer::moments)
    return struct_of(states, type, {&Moments::count, &Moments::second, &Moments::third, &Moments::fourth});
  if (reducer == Reducer::comoments) return struct_of(states, type, {&Comoments::count, &Comoments::products});
  if (reducer != Reducer::sum || !is_decimal(*type)) return states;
  return map_rows(Inputs(states, type), [shape = DecimalShape::of(*type)](DecimalSum sum) {
    return sum.wraps == 0 ? shape.fit(sum.low, shape.scale) : std::nullopt;
  });
}

}  // namespace millrace
