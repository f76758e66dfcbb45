#pragma once

#include <string>
#include <string_view>

#include "factory/json_access.h"
#include "pipelines/activity.h"

/// One of an activity's `typeProperties`, read as leniently as any definition.
namespace millrace {

/// What outputs give as their `effectiveIntegrationRuntime`.
constexpr std::string_view integration_runtime = "millrace";

inline Json setting_object(ActivityRun& run, std::string_view name) { return {{name, run.setting(name)}}; }

inline std::string text_setting(ActivityRun& run, std::string_view name) {
  return text_property(setting_object(run, name), name);
}
inline bool flag_setting(ActivityRun& run, std::string_view name, bool fallback) {
  return flag_property(setting_object(run, name), name, fallback);
}
inline std::int64_t integer_setting(ActivityRun& run, std::string_view name, std::int64_t fallback) {
  return integer_property(setting_object(run, name), name, fallback);
}

}  // namespace millrace
