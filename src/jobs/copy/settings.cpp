#include "jobs/copy/settings.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "factory/json_access.h"

namespace millrace {
namespace {

const std::string_view* find_name(SettingNames names, std::string_view name) {
  const auto* found = std::ranges::find_if(names, [&](std::string_view one) { return equal_ignoring_case(one, name); });
  return found == names.end() ? nullptr : found;
}

}  // namespace

void check_settings(const Json& settings, std::string_view owner, SettingNames known, SettingNames refused,
                    std::vector<Diagnostic>& warnings) {
  if (!settings.is_object()) return;
  for (const auto& [name, value] : settings.get_ref<const Json::object_t&>()) {
    if (name == "type" || find_name(known, name) != nullptr || value.empty()) continue;
    if (find_name(refused, name) == nullptr) {
      const std::vector<std::string> names(known.begin(), known.end());
      warnings.push_back(
          Error("unknown-option", "`{}` has no option `{}`", owner, name).suggest(name, names).as_warning());
    } else if (value != false && !text_property(settings, name).empty()) {
      throw Error("unsupported", "the option `{}` of `{}` is not supported", name, owner);
    }
  }
}

std::string_view choice_property(const Json& object, std::string_view name, SettingNames choices) {
  const std::string text = text_property(object, name);
  if (text.empty()) return *choices.begin();
  if (const std::string_view* found = find_name(choices, text)) return *found;
  throw Error("bad-option", "`{}` cannot be `{}`", name, abbreviated(text))
      .note("it takes {}", fmt::join(choices.begin(), choices.end(), ", "));
}

}  // namespace millrace
