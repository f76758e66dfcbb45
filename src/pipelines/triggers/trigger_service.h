#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "pipelines/triggers/trigger.h"

namespace millrace {

/// Reads the factory as it is now.
using WorkspaceSource = std::function<std::shared_ptr<const Workspace>()>;

/// The triggers that a server has started. None is started until it is asked for. Threads may share it.
class TriggerService {
 public:
  TriggerService(Runner& runner, WorkspaceSource open_workspace);
  /// Waits for the windows that are running.
  ~TriggerService();
  TriggerService(const TriggerService&) = delete;
  TriggerService& operator=(const TriggerService&) = delete;

  /// Says what is due, then starts. Gives the number of windows that are due.
  std::int64_t start(const std::string& name);
  /// The runs that it has started go on.
  void stop(const std::string& name);
  bool is_started(const std::string& name);

  /// Offers an Event Grid event to the started custom event triggers. Gives how many took it.
  int publish(const Json& event);

  /// These take a trigger run of a tumbling window trigger.
  void rerun(const std::string& name, const std::string& trigger_run_id);
  void cancel(const std::string& name, const std::string& trigger_run_id);

 private:
  struct Started {
    Trigger trigger;
    std::shared_ptr<Stop> stop;
  };

  std::int64_t start_windows(const Started& started);
  void start_schedule(const Started& started);
  void start_storage_watch(const Started& started);
  /// A failure is reported, and stops the trigger.
  void in_background(const Started& started, std::function<void(const Stop&)> work);
  void fire(const Trigger& trigger, const Occasion& occasion);
  /// As it is now defined. A file that is being edited must not cost an event.
  Trigger current(const Trigger& started) const;
  void say(const std::string& text) const { runner_.settings().job.on_note(text); }

  Runner& runner_;
  WorkspaceSource open_workspace_;
  Stop stop_;
  std::mutex mutex_;
  /// By name in lower case.
  std::map<std::string, Started> started_;
  TaskGroup tasks_;
};

}  // namespace millrace
