#pragma once

#include <string_view>

/// The states of runs, activities and windows, spelt as Data Factory and the history spell them.
namespace millrace::run_status {

constexpr std::string_view queued = "Queued";
constexpr std::string_view waiting = "Waiting";
constexpr std::string_view running = "Running";
constexpr std::string_view in_progress = "InProgress";
constexpr std::string_view succeeded = "Succeeded";
constexpr std::string_view failed = "Failed";
constexpr std::string_view timed_out = "TimedOut";
constexpr std::string_view skipped = "Skipped";
constexpr std::string_view inactive = "Inactive";
constexpr std::string_view canceling = "Canceling";
constexpr std::string_view cancelled = "Cancelled";

}  // namespace millrace::run_status
