#include <arrow/array/concatenate.h>

#include "base/diagnostic.h"
#include "functions/binder.h"
#include "functions/frame.h"
#include "functions/gather.h"
#include "functions/library/library.h"
#include "functions/library/lists.h"
#include "functions/library/ordering.h"
#include "functions/type_rules.h"
#include "types/type_names.h"

namespace millrace {
namespace {

using Id = arrow::Type;

ArrayPtr make_struct(const Inputs& inputs) {
  std::vector<ArrayPtr> fields;
  for (const ArrayPtr& column : inputs.columns()) fields.push_back(broadcast(column, inputs.rows()));
  return Validity(inputs.rows()).finish(inputs.result_type(), {}, fields);
}

ArrayPtr make_array(const Inputs& inputs) {
  const auto width = static_cast<std::int32_t>(inputs.size());
  check_item_count(inputs.rows() * width);
  Gather items(inputs.rows() * width);
  for (const ArrayPtr& column : inputs.columns()) items.add_source(column);
  RawBuffer<std::int32_t> offsets;
  offsets.make_room(inputs.rows() + 1);
  offsets.push_back(0);
  for (std::int32_t row = 0, item = 0; row < inputs.rows(); ++row) {
    for (std::int32_t source = 0; source < width; ++source) items.set(item++, source, row);
    offsets.push_back(item);
  }
  return Validity(inputs.rows())
      .finish(inputs.result_type(), {offsets.finish()}, {items.finish(item_type(*inputs.result_type()))});
}

ArrayPtr make_map(const Inputs& inputs) {
  const ArrayPtr keys = items_of(*inputs[0]);
  const Reader<ItemRange> key_ranges(*inputs[0]);
  const Reader<ItemRange> value_ranges(*inputs[1]);
  const std::vector<std::int32_t> identities = identify(keys);
  std::vector<std::int64_t> entry_of(identities.size() + 1, -1);
  std::vector<std::int32_t> value_rows;
  Validity validity(inputs);
  ListPicker picker;
  for (std::int64_t row = 0; row < inputs.rows(); ++row, picker.end_row()) {
    const ItemRange range = key_ranges[row];
    if (range.size() != value_ranges[row].size()) validity.set_null(row);
    const std::int64_t first_entry = std::ssize(value_rows);
    for (std::int32_t key = range.begin; validity[row] && key < range.end; ++key) {
      if (keys->IsNull(key)) throw Error("null-key", "a key of a map is null").hint("give it a value with iifNull");
      std::int64_t& entry = entry_of[identities[key]];
      if (entry < first_entry) {
        entry = std::ssize(value_rows);
        value_rows.emplace_back();
        picker.pick(key);
      }
      value_rows[entry] = value_ranges[row].begin + key - range.begin;
    }
  }
  const ArrayPtr entries = Validity(std::ssize(value_rows))
                               .finish(inputs.result_type()->field(0)->type(), {},
                                       {take(keys, picker.picked()), take(items_of(*inputs[1]), value_rows)});
  return picker.finish_with(validity, inputs.result_type(), entries);
}

Expression bind_map(Call& call) {
  if (arrow::is_nested(key_type(*call.type)->id()))
    throw Error("wrong-type", "{} cannot be the key of a map", type_name(*key_type(*call.type)));
  return call.build(call.type);
}

Expression bind_associate(Call& call) {
  if (call.arguments.size() % 2 != 0) throw Error("wrong-type", "the last key has no value");
  std::array<std::vector<Expression>, 2> sides;
  for (std::size_t index = 0; index < call.arguments.size(); ++index) sides.at(index % 2).push_back(call[index]);
  unify(sides[0], "the keys of a map");
  unify(sides[1], "the values of a map");
  return call.apply("keyValues", {call.apply("array", sides[0]), call.apply("array", sides[1])});
}

/// `found` holds, for each row, an item's number or a negative one.
ArrayPtr take_found(const ArrayPtr& items, const ArrayPtr& found) {
  std::vector<std::int32_t> rows(found->length());
  const Reader<std::int32_t> numbers(*found);
  const ValidityReader valid(*found);
  for (std::int64_t row = 0; row < found->length(); ++row) rows[row] = valid[row] ? numbers.at(row) : -1;
  return take(items, rows);
}

ArrayPtr item_at(const Inputs& inputs) {
  const ArrayPtr found =
      map_slots({inputs.columns(), inputs.rows(), arrow::int32()}, [](ItemRange items, std::int64_t index) {
        return index >= 1 && index <= items.size() ? items.begin + static_cast<std::int32_t>(index) - 1 : -1;
      });
  return take_found(items_of(*inputs[0]), found);
}

/// For each row, `give` of the number of the first of `items` in its range that equals the second input, or of -1.
template <class Give>
ArrayPtr search(const Inputs& inputs, const ArrayPtr& items, const TypePtr& type, Give give) {
  const Inputs candidates(comparable(items), type);
  const ValidityReader valid(*items);
  const bool has_nulls = items->null_count() > 0;
  return visit_comparable(*candidates[0]->type(), [&]<class Value>(Value) {
    const Reader<Value> values(*candidates[0]);
    return map_slots({{inputs[0], comparable(inputs[1])}, inputs.rows(), type}, [&](ItemRange range, Value wanted) {
      std::int32_t found = -1;
      for (std::int32_t item = range.end - 1; item >= range.begin; --item) {
        found = same(values.at(item), wanted) && (!has_nulls || valid[item]) ? item : found;
      }
      return give(found);
    });
  });
}

ArrayPtr value_at(const Inputs& inputs) {
  const ArrayPtr entries = items_of(*inputs[0]);
  return take_found(field_of(*entries, 1),
                    search(inputs, field_of(*entries, 0), arrow::int32(), [](std::int32_t found) { return found; }));
}

ArrayPtr holds_item(const Inputs& inputs) {
  return search(inputs, items_of(*inputs[0]), arrow::boolean(), [](std::int32_t found) { return found >= 0; });
}

ArrayPtr slice(const Inputs& inputs) {
  const Reader<ItemRange> ranges(*inputs[0]);
  const Reader<std::int64_t> starts(*inputs[1]);
  const Reader<std::int64_t> counts(*inputs[2]);
  return pick_lists(inputs, items_of(*inputs[0]), [&](ListPicker& picker, std::int64_t row) {
    const ItemRange range = ranges[row];
    const std::int64_t skipped =
        starts[row] < 0 ? range.size() + starts[row] : std::max<std::int64_t>(starts[row] - 1, 0);
    if (skipped < 0 || skipped >= range.size()) return true;
    const auto begin = static_cast<std::int32_t>(range.begin + skipped);
    picker.pick(
        {begin, begin + static_cast<std::int32_t>(std::clamp<std::int64_t>(counts[row], 0, range.end - begin))});
    return true;
  });
}

ArrayPtr flatten_once(const Inputs& inputs) {
  const ArrayPtr inner = items_of(*inputs[0]);
  const Reader<ItemRange> outer_ranges(*inputs[0]);
  const Reader<ItemRange> inner_ranges(*inner);
  return pick_lists(inputs, items_of(*inner), [&](ListPicker& picker, std::int64_t row) {
    const ItemRange lists = outer_ranges[row];
    for (std::int32_t list = lists.begin; list < lists.end; ++list) {
      if (inner->IsNull(list)) return false;
    }
    if (lists.size() > 0) picker.pick({inner_ranges.at(lists.begin).begin, inner_ranges.at(lists.end - 1).end});
    return true;
  });
}

Expression bind_flatten(Call& call) {
  bool recursive = false;
  if (call.arguments.size() > 1 && call.arguments.back().type()->id() == Id::BOOL &&
      is_constant(call.arguments.back())) {
    recursive = !is_null_constant(call.arguments.back()) && value_of<bool>(call.arguments.back());
    call.arguments.pop_back();
  }
  std::optional<Expression> joined;
  for (Expression array : call.arguments) {
    if (array.type()->id() != Id::LIST && array.type()->id() != Id::NA)
      throw Error("wrong-type", "`flatten` takes arrays, not {}", type_name(*array.type()));
    for (bool more = array.type()->id() == Id::LIST; more && item_type(*array.type())->id() == Id::LIST;
         more = recursive) {
      array = call.apply("{flatten}", {array});
    }
    joined = joined ? call.apply("add", {*joined, array}) : array;
  }
  return joined.value_or(null_constant());
}

enum class Kept : std::uint8_t { all, shared, unshared };

/// The distinct items of the first array, as they are or are not in the second.
template <Kept kept>
ArrayPtr distinct_items(const Inputs& inputs) {
  const ArrayPtr items = items_of(*inputs[0]);
  const ArrayPtr& others = inputs[inputs.size() - 1];
  const std::vector<std::int32_t> identities =
      identify(kept == Kept::all ? items : checked(arrow::Concatenate({items, items_of(*others)})));
  std::vector<std::int64_t> picked_in_row(identities.size() + 1, -1);
  std::vector<std::int64_t> other_in_row = picked_in_row;
  const Reader<ItemRange> ranges(*inputs[0]);
  const Reader<ItemRange> other_ranges(*others);
  return pick_lists(inputs, items, [&](ListPicker& picker, std::int64_t row) {
    for (std::int32_t item = other_ranges[row].begin; kept != Kept::all && item < other_ranges[row].end; ++item) {
      other_in_row[identities[items->length() + item]] = row;
    }
    for (std::int32_t item = ranges[row].begin; item < ranges[row].end; ++item) {
      const bool is_wanted = (other_in_row[identities[item]] == row) == (kept == Kept::shared);
      if (is_wanted && std::exchange(picked_in_row[identities[item]], row) != row) picker.pick(item);
    }
    return true;
  });
}

template <int side>
ArrayPtr side_of_map(const Inputs& inputs) {
  return with_items(*inputs[0], field_of(*items_of(*inputs[0]), side), inputs.result_type());
}

constexpr auto count_items = per_slot([](ItemRange items) { return items.size(); });

constexpr auto functions = std::to_array<Function>({
    {.signature = "{struct}(fields?: any...) -> any",
     .loop = make_struct,
     .traits = Function::sees_nulls | Function::unpadded},
    {.signature = "{flatten}(arrays: T[][]) -> T[]", .loop = flatten_once},
    {.signature = "array(items?: T...) -> T[]",
     .doc = "The literal `[a, b]`. With no items, an empty array of strings.",
     .examples = {{{"array(1, null, 2.5)", "[1.0,null,2.5]"}, {"array()", "[]"}}},
     .loop = make_array,
     .bind = [](Call& call) { return call.build(call.arguments.empty() ? arrow::list(arrow::utf8()) : call.type); },
     .traits = Function::sees_nulls},
    {.signature = "associate(keysAndValues?: any...) -> any",
     .doc = "The literal `[key -> value]`, from keys and values in turn.",
     .examples = {{{"associate('a', 1, 'b', 2)", R"({"a":1,"b":2})"}}},
     .bind = bind_associate},
    {.signature = "keyValues(keys: K[], values: V[]) -> [K,V]",
     .doc = "A map from two arrays; null if their sizes differ. A repeated key has its last value, and a null key is "
            "an error.",
     .examples = {{{"keyValues(['a', 'b', 'a'], [1, 2, 3])", R"({"a":3,"b":2})", Basis::ours}}},
     .loop = make_map,
     .bind = bind_map},
    {.signature = "at(items: T[], index: long) -> T",
     .doc = "The operator `items[index]`, which counts from 1. Null out of range.",
     .examples = {{{"at(['a', 'b'], 1)", R"("a")"}, {"at(['a', 'b'], 0)", "null"}}},
     .loop = item_at},
    {.signature = "at(map: [K,V], key: K) -> V",
     .doc = "The operator `map[key]`. Null for a missing key.",
     .examples = {{{"at(['a' -> 1, 'b' -> 2], 'b')", "2"}}},
     .loop = value_at},
    {.signature = "size(items: any[]) -> integer",
     .doc = "The number of items.",
     .examples = {{{"size([1, 2, 3])", "3"}}},
     .loop = count_items,
     .traits = Function::cheap},
    {.signature = "size(map: [K,V]) -> integer",
     .doc = "The number of entries.",
     .examples = {{{"size(['a' -> 1])", "1"}}},
     .loop = count_items,
     .traits = Function::cheap},
    {.signature = "keys(map: [K,V]) -> K[]",
     .doc = "The keys, in the order of the entries.",
     .examples = {{{"keys(['a' -> 1, 'b' -> 2])", R"(["a","b"])", Basis::ours}}},
     .loop = side_of_map<0>},
    {.signature = "values(map: [K,V]) -> V[]",
     .doc = "The values, in the order of the entries.",
     .examples = {{{"values(['a' -> 1, 'b' -> 2])", "[1,2]", Basis::ours}}},
     .loop = side_of_map<1>},
    {.signature = "in(items: T[], value: T) -> boolean",
     .doc = "Whether the array, which comes first, holds the value.",
     .examples = {{{"in([10, 20], 20L)", "true"}, {"in(['a', null], '')", "false", Basis::ours}}},
     .loop = holds_item},
    {.signature = "slice(items: T[], from: long, count: long = 2147483647) -> T[]",
     .doc = "The items from a position, which counts from 1, or from the end if it is negative.",
     .examples = {{{"slice([10, 20, 30], 2)", "[20,30]"},
                   {"slice([10, 20, 30], -2, 1)", "[20]", Basis::spark},
                   {"slice([10], 8)", "[]"}}},
     .loop = slice},
    {.signature = "flatten(arrays: any...) -> any[]",
     .doc = "Joins arrays and removes one level of nesting, or every level if the last argument is `true`.",
     .examples = {{{"flatten([[1, 2], [3]])", "[1,2,3]"}, {"flatten([[[1], [2]]], true)", "[1,2]"}}},
     .bind = bind_flatten},
    {.signature = "distinct(items: T[]) -> T[]",
     .doc = "Without repeats, in the order of first occurrence.",
     .examples = {{{"distinct([3, 1, 3, null, null])", "[3,1,null]"}}},
     .loop = distinct_items<Kept::all>},
    {.signature = "union(a: T[], b: T[]) -> T[]",
     .doc = "The distinct items of both.",
     .examples = {{{"union([1, 2], [2, 3])", "[1,2,3]"}}},
     .bind = [](Call& call) { return call.apply("distinct", {call.apply("add", call.arguments)}); }},
    {.signature = "intersect(a: T[], b: T[]) -> T[]",
     .doc = "The distinct items of `a` that are in `b`.",
     .examples = {{{"intersect([1, 2, 2], [2, 3])", "[2]"}}},
     .loop = distinct_items<Kept::shared>},
    {.signature = "except(a: T[], b: T[]) -> T[]",
     .doc = "The distinct items of `a` that are not in `b`.",
     .examples = {{{"except(['a', 'b', 'a'], ['b'])", R"(["a"])"}}},
     .loop = distinct_items<Kept::unshared>},
});

}  // namespace

Functions collection_functions() { return functions; }

}  // namespace millrace
