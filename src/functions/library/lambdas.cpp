#include <numeric>

#include "base/diagnostic.h"
#include "functions/binder.h"
#include "functions/frame.h"
#include "functions/gather.h"
#include "functions/library/library.h"
#include "functions/library/lists.h"
#include "functions/type_rules.h"
#include "types/type_names.h"

// A lambda runs once per batch, over a frame that has a row for each item.
namespace millrace {
namespace {

using RowList = std::vector<std::int32_t>;

/// A lambda must not run on items that lie outside the rows or under a null, unless it is cheap and they are few.
ArrayPtr lists_of(Frame& frame, const Term& call) {
  ArrayPtr lists = frame.column(*call.arguments[0]);
  const Reader<ItemRange> ranges(*lists);
  const bool is_sliced = ranges[0].begin > 0 || ranges[frame.rows() - 1].end < items_of(*lists)->length();
  const bool is_cheap = std::all_of(call.arguments.begin() + 1, call.arguments.end(), std::mem_fn(&Term::is_cheap));
  return is_cheap && !is_sliced ? lists : compact_lists(lists);
}

/// The arrays or maps of a call's first argument, and the row that owns each item.
struct Items {
  Items(Frame& frame, const Term& call)
      : lists(lists_of(frame, call)), values(items_of(*lists)), ranges(*lists), validity(frame.rows()) {
    validity.add_nulls_of(*lists);
    owners.resize(values->length());
    const auto looks_outside = [&](const Term* lambda) {
      const ExpressionNode& node = *lambda->node;
      return node.reads_columns || node.varies || (node.free_variables & ~variable_pair(call.node->position)) != 0;
    };
    if (std::none_of(call.arguments.begin() + 1, call.arguments.end(), looks_outside)) return;  // Any row will do.
    for (std::int32_t row = 0; row < frame.rows(); ++row)
      std::fill_n(owners.begin() + ranges[row].begin, ranges[row].size(), row);
  }

  /// Binds `#item` and `#index`, or `#key` and `#value`.
  Frame frame_in(Frame& outer, const Term& call) const {
    Frame frame(outer, owners);
    if (lists->type_id() == arrow::Type::MAP) {
      frame.bind(call, field_of(*values, 0), field_of(*values, 1));
    } else {
      const auto uses_index = [&](const Term* lambda) {
        return ((lambda->node->free_variables >> call.node->position) & 2) != 0;
      };
      frame.bind(call, values, std::ranges::any_of(call.arguments, uses_index) ? indexes() : nullptr);
    }
    return frame;
  }

  ArrayPtr indexes() const {
    FixedWriter writer(values->length(), sizeof(std::int32_t));
    auto* out = writer.values<std::int32_t>();
    for (std::int64_t row = 0; row < lists->length(); ++row)
      std::iota(out + ranges[row].begin, out + ranges[row].end, 1);
    Validity all(values->length());
    return writer.finish(arrow::int32(), all);
  }

  /// Picks the items for which a condition is true, and no more than `most` in a row.
  ListPicker where(const ArrayPtr& truths, std::int32_t most = INT32_MAX) const {
    const Reader<bool> is_true(*truths);
    const ValidityReader is_known(*truths);
    ListPicker picker;
    for (std::int64_t row = 0; row < lists->length(); ++row, picker.end_row()) {
      for (std::int32_t item = ranges[row].begin, left = most; item < ranges[row].end && left > 0; ++item) {
        if (!is_known[item] || !is_true[item]) continue;
        picker.pick(item);
        --left;
      }
    }
    return picker;
  }

  ArrayPtr lists;
  ArrayPtr values;
  Reader<ItemRange> ranges;
  Validity validity;
  RowList owners;
};

ArrayPtr evaluate_map(Frame& frame, const Term& call) {
  const Items items(frame, call);
  ArrayPtr mapped = items.frame_in(frame, call).column(*call.arguments[1]);
  const TypePtr& type = call.node->type;
  if (type->id() == arrow::Type::MAP) {
    mapped = Validity(mapped->length()).finish(type->field(0)->type(), {}, {field_of(*items.values, 0), mapped});
  }
  return with_items(*items.lists, mapped, type);
}

/// With a second lambda, the items that are kept go through it.
template <std::int32_t most>
ArrayPtr evaluate_filter(Frame& frame, const Term& call) {
  Items items(frame, call);
  Frame each = items.frame_in(frame, call);
  ListPicker picker = items.where(each.value(*call.arguments[1]), most);
  if (call.arguments.size() == 2) return picker.finish(items.validity, call.node->type, items.values);
  return picker.finish_with(items.validity, call.node->type, Frame(each, picker.picked()).column(*call.arguments[2]));
}

ArrayPtr evaluate_contains(Frame& frame, const Term& call) {
  const Items items(frame, call);
  const Bits holds =
      Bits::equal_to(true, *items.frame_in(frame, call).value(*call.arguments[1]), items.values->length());
  return map_slots({items.lists, arrow::boolean()},
                   [&](ItemRange range) { return holds.any_in(range.begin, range.end); });
}

ArrayPtr evaluate_reduce(Frame& frame, const Term& call) {
  Items items(frame, call);
  RowList rows(frame.rows());
  std::iota(rows.begin(), rows.end(), 0);
  RowList unfinished = rows;
  ArrayPtr totals = frame.column(*call.arguments[1]);
  Gather finished(frame.rows());
  // Each round takes the next item of every row that has one left.
  for (std::int32_t round = 0; !unfinished.empty(); ++round) {
    RowList owners;
    RowList next_items;
    RowList continuing;
    RowList ended;
    RowList ending;
    for (std::int32_t place = 0; place < std::ssize(unfinished); ++place) {
      const ItemRange range = items.ranges[unfinished[place]];
      const bool continues = round < range.size();
      (continues ? owners : ended).push_back(unfinished[place]);
      (continues ? continuing : ending).push_back(place);
      if (continues) next_items.push_back(range.begin + round);
    }
    if (!ended.empty()) finished.add_chosen(take(totals, ending), ended);
    Frame each(frame, owners);
    each.bind(call, take(totals, continuing), take(items.values, next_items));
    totals = each.column(*call.arguments[2]);
    unfinished = std::move(owners);
  }
  Frame last(frame, rows);
  last.bind(call, finished.finish(call.arguments[1]->node->type));
  RowList results = rows;
  for (std::int32_t& row : results) row = items.validity[row] ? row : -1;
  return take(last.column(*call.arguments[3]), results);
}

/// A merge sort of all the arrays at once: each round asks the comparator one question for every merge under way.
/// It is stable, and ends whatever the comparator answers.
class Sorter {
 public:
  Sorter(Frame& frame, const Term& call)
      : frame_(frame), call_(call), items_(frame, call), order_(items_.owners.size()) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  ArrayPtr sort() {
    for (std::int32_t width = 1; start_merges(width); width *= 2) {
      merged_ = order_;
      while (!merges_.empty()) advance_merges();
      order_.swap(merged_);
    }
    return with_items(*items_.lists, take(items_.values, order_), call_.node->type);
  }

 private:
  struct Merge {
    ItemRange left;
    ItemRange right;

    std::int32_t next_place() const { return right.begin - left.size(); }
  };

  bool start_merges(std::int32_t width) {
    for (std::int64_t row = 0; row < frame_.rows(); ++row) {
      const ItemRange range = items_.ranges[row];
      for (std::int32_t first = range.begin; width < range.end - first; first += 2 * width) {
        merges_.push_back({{first, first + width}, {first + width, std::min(first + (2 * width), range.end)}});
      }
    }
    return !merges_.empty();
  }

  void advance_merges() {
    RowList owners;
    RowList earlier;
    RowList later;
    for (const Merge& merge : merges_) {
      owners.push_back(items_.owners[merge.left.begin]);
      earlier.push_back(order_[merge.left.begin]);
      later.push_back(order_[merge.right.begin]);
    }
    Frame pairs(frame_, owners);
    pairs.bind(call_, take(items_.values, later), take(items_.values, earlier));
    const ArrayPtr answers = pairs.value(*call_.arguments[1]);
    const Reader<double> signs(*answers);
    const ValidityReader is_known(*answers);
    for (std::int64_t index = 0; index < std::ssize(merges_); ++index) {
      Merge& merge = merges_[index];
      move_one(merge, is_known[index] && signs[index] < 0 ? merge.right : merge.left);
      while (merge.right.size() == 0 && merge.left.size() > 0) move_one(merge, merge.left);
    }
    // What is left of a right side is already in its place.
    std::erase_if(merges_, [](const Merge& merge) { return merge.left.size() == 0; });
  }

  void move_one(const Merge& merge, ItemRange& side) {
    merged_[merge.next_place()] = order_[side.begin];
    ++side.begin;
  }

  Frame& frame_;
  const Term& call_;
  Items items_;
  RowList order_;
  RowList merged_;
  std::vector<Merge> merges_;
};

Expression lambda(const Call& call, std::size_t index, std::vector<Binder::Variable> variables) {
  return call.binder.bind_lambda(call.written->children[index], std::move(variables));
}

Expression item_lambda(const Call& call, std::size_t index) {
  const arrow::DataType& type = *call[0].type();
  if (type.id() == arrow::Type::MAP) return lambda(call, index, {{"key", key_type(type)}, {"value", item_type(type)}});
  return lambda(call, index, {{"item", item_type(type)}, {"index", arrow::int32()}});
}

Expression condition(const Call& call) {
  const Expression test = item_lambda(call, 1);
  if (!widens_to(test.type(), arrow::boolean())) {
    throw Error("wrong-type", "expected a condition on #item, but this is {}", type_name(*test.type()))
        .at(call.written->children[1].span);
  }
  return converted(test, arrow::boolean());
}

Expression with_lambdas(const Call& call, const std::vector<Expression>& lambdas, const TypePtr& type) {
  std::vector<Expression> arguments = call.arguments;
  arguments.insert(arguments.end(), lambdas.begin(), lambdas.end());
  return make_call(call.function, std::move(arguments), type, call.binder.next_variable());
}

Expression bind_map(Call& call) {
  const Expression body = item_lambda(call, 1);
  return with_lambdas(call, {body}, arrow::list(body.type()));
}

Expression bind_filter(Call& call) { return with_lambdas(call, {condition(call)}, call[0].type()); }

Expression bind_reduce(Call& call) {
  const auto step_for = [&](const TypePtr& total) {
    return lambda(call, 2, {{"acc", total}, {"item", item_type(*call[0].type())}});
  };
  TypePtr type = computing_type(call[1].type());
  std::vector<Expression> values{call[1], step_for(type)};
  // A total that starts as `0` becomes a double if the items are doubles.
  if (const TypePtr widened = unify(values, "the start and the step of `reduce`"); !widened->Equals(*type)) {
    type = widened;
    if (is_decimal(*type)) type = arrow::decimal128(max_decimal_precision, DecimalShape::of(*type).scale);
    values = {converted(call[1], type), converted(step_for(type), type)};
  }
  call.arguments[1] = values[0];
  const Expression finish = lambda(call, 3, {{"result", type}});
  return with_lambdas(call, {values[1], finish}, finish.type());
}

Expression bind_sort(Call& call) {
  const TypePtr& item = item_type(*call.type);
  const Expression comparator = lambda(call, 1, {{"item1", item}, {"item2", item}});
  if (!widens_to(comparator.type(), arrow::float64())) {
    throw Error("wrong-type", "the comparator must give a number, not {}", type_name(*comparator.type()))
        .at(call.written->children[1].span)
        .hint("write compare(#item1, #item2)");
  }
  return with_lambdas(call, {converted(comparator, arrow::float64())}, call.type);
}

ArrayPtr make_nulls(const Inputs& inputs) {
  const Reader<std::int32_t> counts(*inputs[0]);
  Validity validity(inputs);
  ListPicker picker;
  for (std::int64_t row = 0; row < inputs.rows(); ++row, picker.end_row()) {
    if (!validity[row]) continue;
    check_item_count(counts[row]);
    picker.pick({0, counts[row]});
  }
  return picker.finish_with(validity, inputs.result_type(), null_column(arrow::null(), std::ssize(picker.picked())));
}

constexpr auto functions = std::to_array<Function>({
    {.signature = "map(items: T[], each: lambda) -> any[]",
     .doc = "The value of `each` for every `#item`.",
     .examples = {{{"map([1, 2], #item * 10)", "[10,20]"},
                   {"map([1, 2], map([10, 20], #item + #item_1))", "[[11,21],[12,22]]"}}},
     .lazy = evaluate_map,
     .bind = bind_map},
    {.signature = "mapIndex(items: T[], each: lambda) -> any[]",
     .doc = "As `map`; `#index` counts from 1.",
     .examples = {{{"mapIndex(['a', 'b'], #item + toString(#index))", R"(["a1","b2"])"}}},
     .lazy = evaluate_map,
     .bind = bind_map},
    {.signature = "mapIf(items: T[], condition: lambda, each: lambda) -> any[]",
     .doc = "As `mapIndex`, for the items that meet the condition.",
     .examples = {{{"mapIf([10, 20, 30], #item > 10, #item + #index)", "[22,33]"}}},
     .lazy = evaluate_filter<INT32_MAX>,
     .bind =
         [](Call& call) {
           const Expression body = item_lambda(call, 2);
           return with_lambdas(call, {condition(call), body}, arrow::list(body.type()));
         }},
    {.signature = "{nulls}(count: integer) -> null[]", .loop = make_nulls},
    {.signature = "mapLoop(count: integer, each: lambda) -> any[]",
     .doc = "The value of `each` for `#index` from 1 to `count`.",
     .examples = {{{"mapLoop(3, #index * #index)", "[1,4,9]"}}},
     .lazy = evaluate_map,
     .bind =
         [](Call& call) {
           call.arguments = {call.apply("{nulls}", call.arguments)};
           const Expression body = lambda(call, 1, {{"", arrow::null()}, {"index", arrow::int32()}});
           return with_lambdas(call, {body}, arrow::list(body.type()));
         }},
    {.signature = "filter(items: T[], condition: lambda) -> T[]",
     .doc = "The items that meet a condition on `#item`.",
     .examples = {{{"filter([1, null, 3], #item > 2)", "[3]"}}},
     .lazy = evaluate_filter<INT32_MAX>,
     .bind = bind_filter},
    {.signature = "find(items: T[], condition: lambda) -> T",
     .doc = "The first item that meets the condition, or null.",
     .examples = {{{"find([10, 20, 30], #item > 10)", "20"}}},
     .lazy = evaluate_filter<1>,
     .bind = [](Call& call) { return call.apply("at", {bind_filter(call), long_constant(1)}); }},
    {.signature = "contains(items: T[], condition: lambda) -> boolean",
     .doc = "Whether any item meets the condition. To look for a value, use `in`.",
     .examples = {{{"contains(['a', null], isNull(#item))", "true"}}},
     .lazy = evaluate_contains,
     .bind = [](Call& call) { return with_lambdas(call, {condition(call)}, call.type); }},
    {.signature = "reduce(items: T[], start: any, step: lambda, finish: lambda) -> any",
     .doc = "Folds from the left. `step` sees the total so far as `#acc`, and `#item`; `finish` sees `#result`.",
     .examples = {{{"reduce([1.5, 2], 0, #acc + #item, #result * 2)", "7.0"}}},
     .lazy = evaluate_reduce,
     .bind = bind_reduce},
    {.signature = "sort(items: T[], comparator: lambda) -> T[]",
     .doc = "Sorts, with `#item1` before `#item2` where the comparator is negative. Ties keep their order.",
     .examples = {{{"sort(['bb', 'c', 'aa', 'dddd', 'e'], length(#item1) - length(#item2))",
                    R"(["c","e","bb","aa","dddd"])"}}},
     .lazy = [](Frame& frame, const Term& call) { return Sorter(frame, call).sort(); },
     .bind = bind_sort},
    {.signature = "mapAssociation(map: [K,V], each: lambda) -> any[]",
     .doc = "An array of the value of `each` for every `#key` and `#value`.",
     .examples = {{{"mapAssociation(['a' -> 'x', 'b' -> 'y'], #key + #value)", R"(["ax","by"])"}}},
     .lazy = evaluate_map,
     .bind = bind_map},
    {.signature = "reassociate(map: [K,V], each: lambda) -> [K,any]",
     .doc = "The same keys, with values from `each`, which sees `#key` and `#value`.",
     .examples = {{{"reassociate(['a' -> 1], #value + 0.5)", R"({"a":1.5})"}}},
     .lazy = evaluate_map,
     .bind =
         [](Call& call) {
           const Expression body = item_lambda(call, 1);
           return with_lambdas(call, {body}, arrow::map(key_type(*call[0].type()), body.type()));
         }},
});

}  // namespace

Functions lambda_functions() { return functions; }

}  // namespace millrace
