#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "base/json.h"

namespace millrace {

using SettingNames = std::initializer_list<std::string_view>;

/// Warns of each property of `settings` that is neither `known` nor `refused`. Fails on a refused one that is set.
void check_settings(const Json& settings, std::string_view owner, SettingNames known, SettingNames refused,
                    std::vector<Diagnostic>& warnings);

/// The one of `choices` that a property names, in any case; the first if it is absent.
std::string_view choice_property(const Json& object, std::string_view name, SettingNames choices);

}  // namespace millrace
