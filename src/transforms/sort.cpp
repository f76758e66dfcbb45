#include "transforms/sort.h"

#include <charconv>
#include <filesystem>

#include "base/text.h"
#include "types/row_bytes.h"

#include "functions/binder.h"
#include "plan/described_step.h"
#include "transforms/derive.h"
#include "transforms/registry.h"
#include "transforms/transaction.h"
#include "types/type_names.h"

namespace millrace {

namespace {

class SortStep : public DescribedStep<SortOrder> {
 public:
  SortStep(SortOrder order, std::int64_t cache_bytes, std::string work_directory)
      : order_(std::move(order)), cache_bytes_(cache_bytes), work_directory_(std::move(work_directory)) {}

  const SortOrder& terms() const override { return order_; }
  std::unique_ptr<Gathering> start(const Resources& resources) const override {
    Resources own = resources;
    if (cache_bytes_ > 0) own.memory_bytes = std::min(own.memory_bytes, cache_bytes_ * 3 / 2);
    if (!work_directory_.empty()) own.work_directory = work_directory_;
    return start_sorter(order_, own);
  }

  Usage usage(std::size_t /*port*/, const Usage& wanted) const override {
    Usage usage = wanted;
    if (order_.numbers_rows) usage.parts.erase(static_cast<int>(order_.types.size()));
    for (const SortKey& key : order_.keys) usage.parts[key.column] = Usage::everything();
    return usage;
  }

  StepPtr narrowed(const Usage& wanted) const override {
    SortOrder order = order_;
    order.types = wanted_types(order.types, wanted);
    return std::make_shared<SortStep>(std::move(order), cache_bytes_, work_directory_);
  }

  SortKeys order_after(const SortKeys& /*order*/) const override {
    return keys_while(order_.keys, [&](int column) { return column < std::ssize(order_.types); });
  }

  Json to_json() const override {
    return {{"step", "sort"},
            {"types", types_to_json(order_.types)},
            {"keys", order_.keys},
            {"distinct", order_.distinct},
            {"numbers_rows", order_.numbers_rows},
            {"is_traced", order_.is_traced},
            {"cache_bytes", cache_bytes_},
            {"work_directory", work_directory_}};
  }

 private:
  SortOrder order_;
  std::int64_t cache_bytes_;
  std::string work_directory_;
};

bool is_sorted_by(const Binding& binding, const Stream& stream, const SortKeys& keys) {
  return std::ranges::mismatch(keys, binding.flow.graph.order_of(stream.node)).in1 == keys.end();
}

void add_listed_keys(const Binding& binding, std::vector<SortValue>& keys) {
  const Stream& input = binding.inputs[0];
  const Span span = binding.arguments.span("by");
  for (const auto& [name, descending] : parse_sort_list(binding.arguments.text("by"))) {
    const auto position = find_column(input.columns, name);
    if (!position) throw unknown_column(input, name).at(span);
    keys.push_back({input.column(*position), descending, binding.arguments.flag("nullsLow") != descending});
  }
}

std::vector<SortValue> keys_of(Binding& binding, const Scope& scope) {
  const Arguments& arguments = binding.arguments;
  std::vector<SortValue> keys;
  const auto nulls_low = arguments.given("nullsLow") ? std::optional(arguments.flag("nullsLow")) : std::nullopt;
  for (const script::Node* node : arguments.others()) keys.push_back(bind_sort_clause(*node, scope, nulls_low));
  binding.saw_drift = binding.saw_drift || arguments.given("by") || arguments.flag("distinct");
  if (arguments.given("by")) add_listed_keys(binding, keys);
  const Stream& input = binding.inputs[0];
  for (std::size_t position = 0; arguments.flag("distinct") && position < input.columns.size(); ++position) {
    if (!input.columns[position].hidden) keys.push_back({input.column(position), false, arguments.flag("nullsLow")});
  }
  if (keys.empty())
    throw Error("bad-argument", "`sort` needs a key").hint("give it `asc(...)`, `desc(...)`, `by` or `distinct: true`");
  return keys;
}

std::int64_t cache_bytes(Binding& binding) {
  const Json& given = binding.arguments.value("cacheSize");
  const std::string text = ascii_lower(given.is_string() ? given.get<std::string>() : given.dump());
  if (text == "auto") return 0;
  static const std::map<std::string_view, int> shifts{{"", 0}, {"kb", 10}, {"mb", 20}, {"gb", 30}};
  std::int64_t count = 0;
  const char* unit = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
  const auto shift = shifts.find(trim_xml_space(unit));
  if (count <= 0 || shift == shifts.end() || count > (std::int64_t{1} << (60 - shift->second))) {
    throw Error("bad-option", "`cacheSize` is 'auto', or a size such as '64MB'")
        .at(binding.arguments.span("cacheSize"));
  }
  return count << shift->second;
}

void bind(Binding& binding) {
  const Arguments& arguments = binding.arguments;
  const Stream& input = binding.inputs[0];
  if (input.columns.empty()) {
    if (!arguments.flag("optional"))
      throw Error("no-columns", "`{}` gets no columns, and is not optional", binding.name());
    return binding.output(input);
  }
  const std::string directory = arguments.text("workDirectory");
  if (!directory.empty() && !std::filesystem::is_directory(directory)) {
    throw Error("bad-option", "the work directory `{}` does not exist", directory).at(arguments.span("workDirectory"));
  }
  const Scope scope = binding.scope(input);
  SortOrder order{.types = input.types(),
                  .distinct = arguments.flag("distinct"),
                  .is_traced = ascii_lower(arguments.text("traceLevel")).starts_with("verbose")};
  std::vector<SortValue> keys = keys_of(binding, scope);
  const std::string sorted_within = arguments.text("scope");
  if (sorted_within != "all" && sorted_within != "transaction") {
    throw Error("bad-option", "`scope` is 'all' or 'transaction'").at(arguments.span("scope"));
  }
  const auto transaction = find_column(input.columns, std::string(transaction_column), true);
  if (transaction && sorted_within == "transaction")
    keys.insert(keys.begin(), {input.column(*transaction), false, false});
  if (arguments.flag("caseInsensitive")) ignore_case(keys, scope);
  Stream sorted = input;
  order.keys = sort_keys_at_hand(binding, sorted, keys);
  const StepPtr step = std::make_shared<SortStep>(order, cache_bytes(binding), directory);
  if (order.distinct || !is_sorted_by(binding, sorted, order.keys)) sorted = binding.then(sorted, step);
  sorted.columns = input.columns;
  sorted.is_sorted = true;
  if (transaction && sorted_within == "all") sorted = without_columns(binding, sorted, *transaction, 1);
  binding.output(std::move(sorted));
}

}  // namespace

std::vector<ListedKey> parse_sort_list(const std::string& list) {
  std::vector<ListedKey> keys;
  for (const std::string& entry : split_text(list, ',')) {
    std::string_view name = trim_xml_space(entry);
    const std::string direction = ascii_lower(name.substr(std::min(name.rfind(' '), name.size())));
    if (direction == " asc" || direction == " desc") name = trim_xml_space(name.substr(0, name.rfind(' ')));
    if (name.starts_with('{') && name.ends_with('}')) name = name.substr(1, name.size() - 2);
    if (name.empty()) throw Error("bad-option", "`{}` is no list of columns, such as 'age desc, name'", list);
    keys.push_back({std::string(name), direction == " desc"});
  }
  return keys;
}

SortValue bind_sort_clause(const script::Node& node, const Scope& scope, std::optional<bool> nulls_low) {
  if (!is_sort_clause(node) || node.children.empty() || node.children.size() > 2)
    throw Error("bad-argument", "`asc(value, nullsFirst)` or `desc(value, nullsFirst)` was expected").at(node.span);
  const Expression value = bind_expression(node.children[0], scope);
  if (!row_bytes::can_be_key(*value.type()))
    throw Error("wrong-type", "{} has no order", type_name(*value.type())).at(node.span);
  const bool descending = node.text == "desc";
  return {value, descending,
          node.children.size() == 2 ? constant_value(node.children[1], scope) == true : nulls_low != descending};
}

void ignore_case(std::vector<SortValue>& values, const Scope& scope) {
  for (SortValue& key : values) {
    if (key.value.type()->id() == arrow::Type::STRING) key.value = Binder(scope).apply("lower", {key.value});
  }
}

SortKeys sort_keys_at_hand(Binding& binding, Stream& stream, const std::vector<SortValue>& values) {
  std::vector<Expression> expressions;
  for (const SortValue& key : values) expressions.push_back(key.value);
  SortKeys keys;
  for (const int column : keys_at_hand(binding, stream, expressions))
    keys.push_back({column, values[keys.size()].descending, values[keys.size()].nulls_first});
  return keys;
}

Stream sorted_by(Binding& binding, const Stream& input, const SortKeys& keys) {
  return is_sorted_by(binding, input, keys) ? input : binding.then(input, sort_step({input.types(), keys}));
}

void to_json(Json& json, const SortKey& key) {
  json = {{"column", key.column}, {"descending", key.descending}, {"nulls_first", key.nulls_first}};
}

void from_json(const Json& json, SortKey& key) {
  key = {json.at("column"), json.at("descending"), json.at("nulls_first")};
}

StepPtr sort_step(SortOrder order) { return std::make_shared<SortStep>(std::move(order), 0, ""); }

StepPtr load_sort_step(const Json& json) {
  const SortOrder order{.types = types_from_json(json.at("types")),
                        .keys = json.at("keys"),
                        .distinct = json.at("distinct"),
                        .numbers_rows = json.at("numbers_rows"),
                        .is_traced = json.at("is_traced")};
  return std::make_shared<SortStep>(order, json.at("cache_bytes"), json.at("work_directory"));
}

Transformation sort_transformation() {
  using enum Option::Kind;
  return {
      .name = "sort",
      .doc =
          "A stable sort of any size. `asc(value, nullsFirst)` and `desc(value, nullsFirst)` give the keys. Strings go "
          "by "
          "code point, NaN is above every number, and arrays and structures go item by item. The options marked "
          "\"Informatica\" are its Sorter's properties, which Data Factory does not have.",
      .example = "users sort(desc(age, false), asc(name, true)) ~> sorted",
      .options = {{"caseInsensitive", boolean,
                   "Compares strings in lower case. Informatica's Case Sensitive, inverted.", false},
                  {"by", text, "Informatica: the sort conditions, as in `'age desc, name'`. It may be a parameter."},
                  {"nullsLow", boolean, "Informatica: Null Treated Low, for the keys that do not say.", false},
                  {"distinct", boolean,
                   "Informatica: sorts by all other columns too, and keeps the first of equal rows.", false},
                  {"cacheSize", any, "Informatica: the most memory for rows, as in `'64MB'`. No result depends on it.",
                   "auto"},
                  {"workDirectory", text,
                   "Informatica: where rows spill, in a file with no name. By default `TMPDIR`."},
                  {"scope", text,
                   "Informatica: `transaction` sorts each transaction by itself; `all` drops their boundaries.", "all"},
                  {"optional", boolean, "Informatica: false makes an input with no columns an error.", true},
                  {"traceLevel", text,
                   "Informatica: `verboseInitialization` or `verboseData` reports how many rows were sorted, and "
                   "where. No level logs rows.",
                   "normal"},
                  {"partitionLevel", hint}},
      .bind = bind};
}

}  // namespace millrace
