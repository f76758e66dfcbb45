#include "transforms/joining.h"

#include "base/text.h"
#include "functions/binder.h"
#include "plan/described_step.h"
#include "transforms/derive.h"
#include "transforms/sorted_input.h"
#include "transforms/transaction.h"
#include "types/row_bytes.h"

namespace millrace {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JoinKey, left, right, matches_null)

namespace {

class JoinStep : public DescribedStep<Join> {
 public:
  explicit JoinStep(Join join) : join_(std::move(join)) {}

  const Join& terms() const override { return join_; }
  std::unique_ptr<Gathering> start(const Resources& resources) const override { return start_join(join_, resources); }
  bool streams() const override { return true; }
  SortKeys order_after(const SortKeys& order) const override { return join_.keeps_right ? SortKeys() : order; }

  Usage usage(std::size_t port, const Usage& wanted) const override {
    const Usage read = read_for(wanted);
    const int first = port == 0 ? left_width() : 0;
    Usage usage;
    for (int column = 0; column < std::ssize((port == 0 ? join_.right : join_.left).read); ++column) {
      if (const Usage* part = read.part(first + column)) usage.parts[column] = *part;
    }
    return usage;
  }

  StepPtr narrowed(const Usage& wanted) const override {
    Join join = join_;
    const Usage read = read_for(wanted);
    join.left = {wanted_types(join.left.given, wanted), wanted_types(join.left.read, read)};
    join.right = {wanted_types(join.right.given, wanted, left_width()),
                  wanted_types(join.right.read, read, left_width())};
    return std::make_shared<JoinStep>(std::move(join));
  }

  Json to_json() const override {
    const auto side = [](const Join::Side& types) {
      return Json{{"given", types_to_json(types.given)}, {"read", types_to_json(types.read)}};
    };
    return {{"step", "join"},
            {"left", side(join_.left)},
            {"right", side(join_.right)},
            {"keys", join_.keys},
            {"condition", join_.condition ? join_.condition->to_json() : Json()},
            {"keeps_left", join_.keeps_left},
            {"keeps_right", join_.keeps_right},
            {"first_match_only", join_.first_match_only},
            {"left_is_ordered", join_.left_is_ordered}};
  }

 private:
  int left_width() const { return static_cast<int>(join_.left.given.size()); }

  Usage read_for(Usage wanted) const {
    for (const JoinKey& key : join_.keys)
      wanted.parts[key.left] = wanted.parts[left_width() + key.right] = Usage::everything();
    if (join_.condition) add_usage(*join_.condition, wanted);
    return wanted;
  }

  Join join_;
};

struct EqualValues {
  Expression left;
  Expression right;
  bool matches_null;
};

/// Two timestamps of one type are compared in full, rather than in the microseconds that expressions have.
std::vector<Expression> in_own_precision(const std::vector<Expression>& pair) {
  std::vector<Expression> stored;
  for (const Expression& value : pair) {
    const ExpressionNode& node = value.node();
    if (node.function == nullptr || node.function->name() != "{convert}" || node.type->id() != arrow::Type::TIMESTAMP)
      return pair;
    stored.push_back(node.arguments[0]);
  }
  return stored[0].type()->id() == arrow::Type::TIMESTAMP && stored[0].type()->Equals(stored[1].type()) ? stored : pair;
}

/// A condition, as the equalities between the two sides and the rest.
struct Conjuncts {
  std::vector<EqualValues> keys;
  std::vector<Expression> rest;

  void add(const Expression& condition, int left_width) {
    const ExpressionNode& node = condition.node();
    const std::string_view function = node.function == nullptr ? "" : node.function->name();
    if (function == "and") {
      for (const Expression& part : node.arguments) add(part, left_width);
      return;
    }
    if (is_constant(condition) && !is_null_constant(condition) && value_of<bool>(condition)) return;
    const auto reads_only = [&](const Expression& value, bool left) {
      const std::vector<ColumnPath> paths = value.paths_read();
      return !paths.empty() && value.is_deterministic() && row_bytes::can_be_key(*value.type()) &&
             std::ranges::all_of(paths, [&](const ColumnPath& path) { return (path[0] < left_width) == left; });
    };
    for (std::size_t left = 0; left < 2 && (function == "equals" || function == "{same}"); ++left) {
      if (!reads_only(node.arguments[left], true) || !reads_only(node.arguments[1 - left], false)) continue;
      const std::vector<Expression> pair = in_own_precision(node.arguments);
      const Expression right = pair[1 - left].moved([&](int position) { return position - left_width; });
      keys.push_back({pair[left], right, function != "equals"});
      return;
    }
    rest.push_back(condition);
  }
};

/// How firmly a qualifier belongs to a column of `side`.
int claim_of(const Stream& side, const Column& column, const std::string& qualifier) {
  const auto found = std::ranges::find(column.streams, qualifier);
  if (found == column.streams.end()) return 0;
  if (qualifier == side.name) return 3;
  return std::cmp_greater_equal(found - column.streams.begin(), column.home) ? 2 : 1;
}

/// Where both sides come of one stream, its name qualifies only the twin that has kept it.
void add_columns_of(const Stream& side, const Stream& other, Columns& columns) {
  for (Column column : side.columns) {
    for (const Column& twin : other.columns) {
      if (twin.name != column.name) continue;
      const Column before = column;
      const auto is_lost = [&](const std::string& name) {
        return claim_of(side, before, name) < claim_of(other, twin, name);
      };
      column.home -=
          std::ranges::count_if(std::span(column.streams).first(std::min(column.home, column.streams.size())), is_lost);
      std::erase_if(column.streams, is_lost);
    }
    columns.push_back(std::move(column));
  }
}

/// Both sides may have a column under one qualified name. In a comparison, the first operand then means the left's and
/// the second the right's, as the designer lays them out. `columns` gain a qualifier for each that is so chosen.
void choose_sides(script::Node& node, std::optional<bool> is_left, int left_width, Columns& columns) {
  const bool compares = node.children.size() == 2 &&
                        (node.is_call("equals") || node.is_call("notEquals") ||
                         (node.kind == script::Kind::binary && node.text.find_first_of("=<>") != std::string::npos));
  if (node.kind != script::Kind::column) {
    for (script::Node& child : node.children)
      choose_sides(child, compares ? &child == node.children.data() : is_left, left_width, columns);
    return;
  }
  if (!is_left || node.children.size() != 1) return;
  std::vector<int> found;
  for (int position = 0; position < std::ssize(columns); ++position) {
    if (columns[position].name == node.text && columns[position].is_in(node.children[0].text))
      found.push_back(position);
  }
  if (found.size() != 2 || found[0] >= left_width || found[1] < left_width) return;
  const int chosen = *is_left ? found[0] : found[1];
  columns[chosen].streams.push_back(node.children[0].text = fmt::format("column {}", chosen));
}

}  // namespace

JoinInputs::JoinInputs(Binding& binding, Stream left, Stream right)
    : binding_(binding), left_(std::move(left)), right_(std::move(right)), both_(left_) {
  for (const std::string_view name : {transaction_column, matched_column}) {
    if (const auto position = find_column(right_.columns, std::string(name), true))
      right_ = without_columns(binding, right_, *position, 1);
  }
  both_.name = binding.name();
  both_.columns.clear();
  add_columns_of(left_, right_, both_.columns);
  add_columns_of(right_, left_, both_.columns);
  both_.may_drift.insert(right_.may_drift.begin(), right_.may_drift.end());
}

const script::Node& JoinInputs::written_condition(std::vector<const script::Node*>* rest) const {
  const auto& others = binding_.arguments.others();
  if (others.empty() || (rest == nullptr && others.size() > 1)) {
    throw Error("bad-argument", "`{}` takes one condition", binding_.statement.operation.text)
        .hint("join several with `&&`; `true()` pairs all rows");
  }
  if (rest != nullptr) rest->assign(others.begin() + 1, others.end());
  return *others[0];
}

Expression JoinInputs::bind_condition(const script::Node& condition) {
  try {
    return bind_expression_as(condition, binding_.scope(both_), arrow::boolean());
  } catch (const Error& error) {
    if (error.diagnostic().code != "ambiguous-column") throw;
  }
  Stream both = both_;
  script::Node chosen = condition;
  choose_sides(chosen, std::nullopt, left_width(), both.columns);
  return bind_expression_as(chosen, binding_.scope(both), arrow::boolean());
}

Stream JoinInputs::join(const Request& request) {
  Conjuncts conjuncts;
  conjuncts.add(request.condition, left_width());
  if (request.promise == Promise::none) {
    const SortKeys& order = binding_.flow.graph.order_of(left_.node);
    std::ranges::stable_sort(conjuncts.keys, {}, [&](const EqualValues& key) {
      return std::ranges::find(order, key.left.as_path().value_or(ColumnPath{-1})[0], &SortKey::column);
    });
  }
  std::vector<Expression> left_values;
  std::vector<Expression> right_values;
  for (const EqualValues& key : conjuncts.keys) {
    left_values.push_back(key.left);
    right_values.push_back(key.right);
  }
  Stream left = left_;
  Stream right = right_;
  const std::vector<int> left_keys = keys_at_hand(binding_, left, left_values);
  const std::vector<int> right_keys = keys_at_hand(binding_, right, right_values);
  if (request.promise == Promise::both_sorted) left = with_order_check(binding_, left, left_keys);
  if (request.promise != Promise::none)
    right = with_order_check(binding_, right, right_keys, request.promise == Promise::right_grouped);
  if (request.arrange_right) right = request.arrange_right(right);

  Join join{.left = {left.types(), left.types()},
            .right = {right.types(), right.types()},
            .keeps_left = request.keeps_left,
            .keeps_right = request.keeps_right,
            .first_match_only = request.first_match_only,
            .left_is_ordered =
                request.promise == Promise::both_sorted || binding_.flow.graph.has_neighbours_by(left.node, left_keys)};
  for (std::size_t key = 0; key < left_keys.size(); ++key)
    join.keys.push_back({left_keys[key], right_keys[key], conjuncts.keys[key].matches_null});
  const int left_scratch = static_cast<int>(left.columns.size()) - left_width();
  const auto joined_position = [&](int position) {
    return position < left_width() ? position : position + left_scratch;
  };
  const Scope scope = binding_.scope(both_);
  for (const Expression& part : conjuncts.rest)
    join.condition = join.condition ? Binder(scope).apply("and", {*join.condition, part}) : part;
  if (join.condition) join.condition = join.condition->moved(joined_position);

  std::vector<TypePtr> types = join.left.given;
  types.insert(types.end(), join.right.given.begin(), join.right.given.end());
  types.push_back(arrow::boolean());
  std::vector<Projected> outputs;
  for (std::size_t position = 0; position < both_.columns.size(); ++position)
    outputs.push_back({both_.column(position).moved(joined_position)});
  outputs.push_back({Expression::column(static_cast<int>(types.size()) - 1, arrow::boolean())});

  Stream result = both_;
  result.node = binding_.flow.graph.add(binding_.name(), {right.node, left.node}, std::make_shared<JoinStep>(join));
  result = binding_.then(result, project_step(std::move(types), std::move(outputs)));
  result.columns.push_back({.name = "is match", .type = arrow::boolean(), .hidden = true});
  return result;
}

Stream JoinInputs::marked(const Expression& condition, bool keeps_unmatched) {
  const Stream joined = join({.condition = condition, .keeps_left = keeps_unmatched, .first_match_only = true});
  Stream result = left_;
  result.node = without_columns(binding_, joined, left_width(), right_.columns.size()).node;
  result.columns.push_back(joined.columns.back());
  return result;
}

OptionList join_hints() { return options_of_kind(Option::Kind::hint, {"broadcast"}); }

StepPtr join_step(Join join) { return std::make_shared<JoinStep>(std::move(join)); }

StepPtr load_join_step(const Json& json) {
  const auto side = [&](const char* name) {
    return Join::Side{types_from_json(json.at(name).at("given")), types_from_json(json.at(name).at("read"))};
  };
  const Json& condition = json.at("condition");
  return std::make_shared<JoinStep>(
      Join{side("left"), side("right"), json.at("keys"),
           condition.is_null() ? std::nullopt : std::optional(Expression::from_json(condition)), json.at("keeps_left"),
           json.at("keeps_right"), json.at("first_match_only"), json.at("left_is_ordered")});
}

}  // namespace millrace
