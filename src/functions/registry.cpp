#include "functions/registry.h"

#include <unordered_map>

#include "base/text.h"
#include "functions/library/library.h"

namespace millrace {

const std::vector<FunctionGroup>& function_groups() {
  using Seen = FunctionGroup::Seen;
  static const std::vector<FunctionGroup> groups{
      {"Logic and null", logic_functions()},
      {"Comparison", comparison_functions()},
      {"Arithmetic", arithmetic_functions()},
      {"Mathematics", mathematics_functions()},
      {"Conversion", conversion_functions()},
      {"Text", text_functions()},
      {"Searching text", text_search_functions()},
      {"Patterns", pattern_functions()},
      {"Similarity", similarity_functions()},
      {"Escapes", escape_functions()},
      {"Bytes", byte_functions()},
      {"Hashes", hash_functions()},
      {"Dates and times", date_functions()},
      {"Arrays, maps and structs", collection_functions()},
      {"Lambdas", lambda_functions()},
      {"Columns and row markers", column_functions()},
      {"Generated values", generator_functions()},
      {"Aggregates", aggregate_functions(), Seen::group},
      {"Window functions", window_functions(), Seen::window},
      {"Cached lookups", cached_lookup_functions()},
  };
  return groups;
}

const std::vector<const Function*>& overloads_of(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string, std::vector<const Function*>> index;
    for (const FunctionGroup& group : function_groups()) {
      for (const Function& function : group.functions) index[ascii_lower(function.name())].push_back(&function);
    }
    return index;
  }();
  static const std::vector<const Function*> unknown;
  const auto found = by_name.find(ascii_lower(name));
  return found == by_name.end() ? unknown : found->second;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  for (const FunctionGroup& group : function_groups()) {
    for (const Function& function : group.functions) {
      const std::string_view name = function.name();
      if (!name.starts_with('{') && overloads_of(name).front() == &function) names.emplace_back(name);
    }
  }
  return names;
}

}  // namespace millrace
