#pragma once

#include <map>
#include <string>
#include <vector>

#include "pipelines/activity_result.h"
#include "pipelines/runner.h"

namespace millrace {

/// What a resumed run can take over from the one before it.
class EarlierRun {
 public:
  struct Attempt : ActivityResult {
    std::int64_t number = 0;
    std::string path;
    Json input;
    /// It succeeded, but is to run again all the same.
    bool is_repeated = false;
    /// The history holds no secret, so one that a variable or an expression needs must be fetched anew.
    bool lacks_secret = false;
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
  void repeat_with_holders(const std::string& path);

  std::map<std::string, Attempt> attempts_;
};

}  // namespace millrace
