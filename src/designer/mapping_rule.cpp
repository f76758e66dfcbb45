#include "designer/mapping_rule.h"

#include <span>

#include "factory/json_access.h"
#include "script/parser.h"
#include "transforms/patterns.h"

namespace millrace::designer {

using script::Kind;
using script::Node;

std::optional<MappingRule> MappingRule::of(const Node& entry) {
  if (!ColumnPattern::is_pattern(entry) || entry.children.empty()) return std::nullopt;
  MappingRule rule{.is_deep = entry.text == "every", .condition = ""};
  std::span<const Node> parts = entry.children;
  if (parts.front().kind == Kind::column || parts.front().kind == Kind::field) {
    rule.level = parts.front().span.text();
    parts = parts.subspan(1);
  }
  if (!parts.empty() && parts.back().kind == Kind::assignment && parts.back().children[1].span.text() == "$$") {
    rule.name = parts.back().children[0].span.text();
    parts = parts.first(parts.size() - 1);
  }
  if (parts.size() != 1 || parts[0].children.empty()) return std::nullopt;
  std::span<const Node> conditions = parts[0].children;
  if (parts[0].is_call("patternMatch") && conditions[0].kind == Kind::string) {
    const std::string_view quoted = conditions[0].span.text();
    rule.regex = quoted.substr(1, quoted.size() - 2);
    conditions = conditions.subspan(1);
  } else if (!parts[0].is_call("match")) {
    return std::nullopt;
  }
  if (conditions.size() > 1) return std::nullopt;
  if (!conditions.empty()) rule.condition = conditions[0].span.text();
  return rule;
}

void MappingRule::update(const Json& changes) {
  is_deep = flag_property(changes, "isDeep", is_deep);
  if (changes.contains("regex")) regex = text_property(changes, "regex");
  if (regex.find('`') != std::string::npos)
    throw Error("bad-pattern", "a pattern cannot hold a backtick").hint("write it as \\x60");
  for (const auto& [key, part] : {std::pair("level", &level), {"condition", &condition}, {"name", &name}}) {
    if (!changes.contains(key)) continue;
    const std::string typed = text_property(changes, key);
    const bool is_blank = typed.find_first_not_of(" \t\r\n") == std::string::npos;
    *part = is_blank ? "" : script::parse_expression({key, typed}).span.text();
  }
}

Json MappingRule::to_json() const {
  return {{"isDeep", is_deep}, {"level", level}, {"regex", regex}, {"condition", condition}, {"name", name}};
}

std::string MappingRule::text() const {
  const bool has_condition = !condition.empty() && condition != "true()";
  const std::string match = regex.empty()
                                ? fmt::format("match({})", has_condition ? condition : "true()")
                                : fmt::format("patternMatch(`{}`{})", regex, has_condition ? "," + condition : "");
  return fmt::format("{}({}{}{})", is_deep ? "every" : "each", level.empty() ? "" : level + ",", match,
                     name.empty() ? "" : ", " + name + " = $$");
}

}  // namespace millrace::designer
