#pragma once

#include <map>
#include <string>
#include <vector>

#include "pipelines/runner.h"

namespace millrace {

/// What a resumed run can take over from the one before it.
class EarlierRun {
 public:
  struct Attempt {
    std::int64_t number = 0;
    std::string id;
    std::string path;
    std::string name;
    std::string type;
    std::string status;
    Json input;
    Json output;
    Json error;
    bool is_withheld = false;
    bool must_run_again = false;
  };

  /// Nothing to take over.
  EarlierRun() = default;
  EarlierRun(History& history, const Recovery& recovery, const Resource& pipeline);

  /// The last attempt at the activity there; null if it was not reached.
  const Attempt* find(const std::string& path) const;
  /// Whether it succeeded, so that running it again, for a secret, is no reason to run what follows it.
  bool succeeded(const std::string& path) const;
  /// The activity's success and all that happened inside it, in order. Empty if it has to run.
  std::vector<const Attempt*> success_at(const std::string& path) const;

 private:
  std::map<std::string, Attempt> attempts_;
};

}  // namespace millrace
