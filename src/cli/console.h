#pragma once

#include <chrono>
#include <iosfwd>
#include <string_view>
#include <vector>

#include "jobs/job.h"

namespace millrace {

/// Results go to one stream; progress and messages to the other.
class Console {
 public:
  Console(std::ostream& results, std::ostream& messages, bool is_terminal);

  bool json = false;
  /// Standard output carries the data itself, so a report must not go there.
  bool results_are_taken = false;

  void result(std::string_view text);
  void result_json(const Json& value);
  void message(std::string_view text);
  void error(const Diagnostic& diagnostic);
  /// Draws a bar, on a terminal and once the work has proved long.
  void progress(std::string_view phase, double done);

  /// Warnings, the files left out, the values that became null, then rows in, rows out and time.
  void report(const std::vector<JobReport>& reports);

 private:
  using Clock = std::chrono::steady_clock;

  void clear_bar();

  std::ostream& results_;
  std::ostream& messages_;
  bool is_terminal_;
  bool has_bar_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_bar_;
};

}  // namespace millrace
