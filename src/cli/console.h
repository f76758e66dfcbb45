#pragma once

#include <chrono>
#include <functional>
#include <iosfwd>
#include <memory>
#include <mutex>
#include <set>
#include <string_view>
#include <vector>

#include "factory/secrets.h"
#include "jobs/job.h"

namespace millrace {

struct Preview;

/// Results go to one stream; progress and messages to the other. Threads may share it.
class Console {
 public:
  Console(std::ostream& results, std::ostream& messages, bool is_terminal);

  bool json = false;
  /// Standard output carries the data itself, so a report must not go there.
  bool results_are_taken = false;

  /// A caller in the same process may take these as values. What it takes is not written.
  std::function<void(const Json& value)> take_json;
  std::function<void(const Diagnostic& error)> take_error;
  std::function<void(const Preview& preview)> take_preview;

  /// Keeps these out of messages and errors from now on.
  void hide(std::shared_ptr<const Secrets> secrets) { secrets_ = std::move(secrets); }

  void result(std::string_view text);
  void result_json(const Json& value);
  void message(std::string_view text);
  /// As a message. A warning that has been given before is left out.
  void diagnostic(const Diagnostic& diagnostic);
  /// What ends the command.
  void error(const Diagnostic& diagnostic);
  /// Draws a bar, on a terminal and once the work has proved long.
  void progress(std::string_view phase, double done);

  /// Warnings, the files left out, the values that became null, then rows in, rows out and time.
  /// `more` is added to the JSON.
  void report(const std::vector<JobReport>& reports, const Json& more = Json::object());
  /// Only the files left out and the values that became null.
  void losses(const JobReport& report);

 private:
  using Clock = std::chrono::steady_clock;

  void clear_bar();

  std::recursive_mutex mutex_;
  std::shared_ptr<const Secrets> secrets_ = std::make_shared<Secrets>();
  std::set<std::string> warnings_given_;
  std::ostream& results_;
  std::ostream& messages_;
  bool is_terminal_;
  bool has_bar_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_bar_;
};

}  // namespace millrace
