#pragma once

#include <chrono>
#include <future>
#include <map>
#include <mutex>
#include <ostream>
#include <string>
#include <vector>

#include "cli/console.h"
#include "table.h"

namespace millrace::python {

using Seconds = std::chrono::duration<double>;

struct Outcome {
  int status = 1;
  /// What `--json` prints.
  Json report;
  std::vector<Diagnostic> errors;
  /// By sink. A preview's has no name.
  std::map<std::string, Table> tables;
};

/// One command line, run on a thread of its own so that Python's can see signals. Destroying it cancels it.
class Job {
 public:
  /// Both run on the job's thread, and may be empty.
  struct Hooks {
    std::function<void(JobSettings& settings, Outcome& outcome)> before;
    std::function<void()> after;
  };

  Job(std::vector<std::string> arguments, JobSettings settings, Hooks hooks);
  ~Job();

  /// Whether it has ended.
  bool wait(Seconds most) const { return ended_.wait_for(most) == std::future_status::ready; }
  void cancel() const { cancellation_->request(); }
  /// What the program would have written to standard error since the last call.
  std::string take_messages() { return messages_.take(); }
  /// Waits for the end.
  const Outcome& outcome() const { return ended_.wait(), outcome_; }

  /// No job may be at work while the process exits.
  static void stop_all();

 private:
  class Messages : public std::streambuf {
   public:
    std::string take();

   private:
    std::streamsize xsputn(const char* text, std::streamsize size) override;

    std::mutex mutex_;
    std::string text_;
  };

  void run(std::vector<std::string> arguments, JobSettings settings, const Hooks& hooks);

  std::shared_ptr<Cancellation> cancellation_;
  Messages messages_;
  Outcome outcome_;
  std::shared_future<void> ended_;
};

}  // namespace millrace::python
