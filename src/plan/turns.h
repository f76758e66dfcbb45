#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "base/resources.h"
#include "formats/table_writer.h"

namespace millrace {

/// What one morsel does in input order. Until the morsel's turn comes that is held, and it may be dropped.
class Turns {
 public:
  Turns(bool in_turn, const Resources& resources);

  /// `action` keeps `bytes` alive while it waits. Throws `Overflow` if too much is waiting.
  void then(std::function<void()> action, std::int64_t bytes = 0);
  /// Prepares the batch now, and appends it in turn.
  void write(TableWriter& writer, const Batch& batch);

  /// Runs in input order.
  FollowUp flush();

 private:
  bool in_turn_;
  bool flushing_ = false;
  std::int64_t room_;
  bool holds_rows_ = false;
  std::vector<std::function<void()>> held_;
  std::vector<FollowUp> follow_ups_;
};

/// One follow-up that runs them all.
FollowUp all_of(std::vector<FollowUp> follow_ups);

}  // namespace millrace
