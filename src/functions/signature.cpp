#include "functions/signature.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "functions/type_rules.h"
#include "script/parser.h"
#include "types/number_types.h"
#include "types/type_names.h"

namespace millrace {
namespace {

using script::Kind;
using Id = arrow::Type;

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + separator.size()));
  return taken;
}

Signature::Parameter parse_parameter(std::string_view text) {
  Signature::Parameter parameter{.name = std::string(take_until(text, ": "))};
  parameter.is_optional = std::erase(parameter.name, '?') > 0;
  parameter.is_setting = take_prefix(text, "const ");
  parameter.is_fixed = take_prefix(text, "fixed ");
  parameter.repeats = text.ends_with("...");
  parameter.type = script::parse_type({.text = std::string(take_until(text, parameter.repeats ? "..." : " = "))});
  if (!text.empty()) parameter.default_value = script::parse_expression({.text = std::string(text)});
  return parameter;
}

const script::Node& any_number() {
  static const script::Node node{.kind = Kind::scalar_type, .text = "N"};
  return node;
}

/// Finds what the letters of a signature stand for in one call.
class TypeVariables {
 public:
  explicit TypeVariables(bool narrowing) : narrowing_(narrowing) {}

  bool admit(const script::Node& wanted, const TypePtr& given) {
    if (given->id() == Id::NA || wanted.text == "any") return true;
    if (wanted.kind == Kind::array_type) return given->id() == Id::LIST && admit(wanted.children[0], item_type(*given));
    if (wanted.kind == Kind::map_type) {
      return given->id() == Id::MAP && admit(wanted.children[0], key_type(*given)) &&
             admit(wanted.children[1], item_type(*given));
    }
    const TypePtr type = computing_type(given);
    if (wanted.text == "number") return admit(any_number(), given);
    if (wanted.text.size() > 1) {
      const TypePtr target = scalar_type_named(wanted.text);
      return widens_to(type, target) || (narrowing_ && is_number(*type) && is_number(*target));
    }
    if ((wanted.text == "N" && !is_number(*type)) || (wanted.text == "I" && !is_integral(*type))) return false;
    if (wanted.text == "D" && !is_datetime(*type)) return false;
    TypePtr& known = known_[wanted.text];
    known = known ? common_type(known, type) : type;
    return known != nullptr;
  }

  /// Nothing for `any`, and for a decimal whose digits the function works out.
  TypePtr resolve(const script::Node& wanted) {
    if (wanted.kind == Kind::scalar_type) {
      if (wanted.text.size() > 1) return scalar_type_named(wanted.text);
      if (const TypePtr& known = known_[wanted.text]) return known;
      if (wanted.text == "D") return timestamp_type();
      if (wanted.text == "K") return arrow::utf8();
      return wanted.text == "N" || wanted.text == "I" ? arrow::int32() : arrow::null();
    }
    const TypePtr item = resolve(wanted.children.back());
    if (!item) return nullptr;
    return wanted.kind == Kind::array_type ? arrow::list(item) : arrow::map(resolve(wanted.children[0]), item);
  }

 private:
  bool narrowing_;
  std::map<std::string, TypePtr> known_;
};

}  // namespace

const Signature& Signature::of(const Function& function) {
  static std::mutex mutex;
  static std::map<const Function*, Signature> parsed;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = parsed.try_emplace(&function);
  if (is_new) {
    std::string_view text = function.signature.substr(function.name().size() + 1);
    for (std::string_view list = take_until(text, ") -> "); !list.empty();) {
      entry->second.parameters.push_back(parse_parameter(take_until(list, ", ")));
    }
    entry->second.result = script::parse_type({.text = std::string(text)});
  }
  return entry->second;
}

std::string Signature::shown(const Function& function) {
  std::string text(function.signature);
  for (const std::string_view word : {"const ", "fixed "}) {
    for (std::size_t at = 0; (at = text.find(word)) != std::string::npos;) text.erase(at, word.size());
  }
  return text;
}

bool Signature::takes(std::size_t count) const {
  const auto required = std::ranges::count_if(
      parameters, [](const Parameter& parameter) { return !parameter.is_optional && !parameter.default_value; });
  return std::cmp_greater_equal(count, required) && (count <= parameters.size() || is_variadic());
}

std::optional<Signature::Match> Signature::match(const std::vector<Expression>& arguments, bool narrowing) const {
  TypeVariables variables(narrowing);
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (!variables.admit(parameter(index).type, arguments[index].type())) return std::nullopt;
  }
  Match match{.result = variables.resolve(result.text == "number" ? any_number() : result)};
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const TypePtr type = variables.resolve(parameter(index).type);
    match.arguments.push_back(type ? type : arguments[index].type());
  }
  return match;
}

}  // namespace millrace
