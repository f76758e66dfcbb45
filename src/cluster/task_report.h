#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "engine/run.h"

namespace millrace {

/// What a task tells the driver. A fault in the data is reported rather than thrown, since trying again cannot mend it.
struct TaskReport {
  enum class End : std::uint8_t { done, error, drift, wrong_part, too_much };

  End end = End::done;
  Diagnostic error;

  /// Of its part of a source.
  std::int64_t records = 0;
  ConversionTally tally;
  std::set<std::string> left_out;

  std::map<std::string, StepFigures> steps;
  std::vector<std::string> traces;

  /// What reached its outlet, and what the outlet made of that.
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  Json result;

  /// Of the exception that is being handled.
  static TaskReport of_failure();

  /// Whether the fault lay in the machine or the network.
  bool may_pass() const;

  Json to_json() const;
  static TaskReport from_json(const Json& json);
};

/// Thrown by an outlet that was given more than it may send to the driver.
struct TooMuchToCollect {};

}  // namespace millrace
