#include "plan/turns.h"

#include "formats/file_scan.h"

namespace millrace {

Turns::Turns(bool in_turn, const Resources& resources)
    : in_turn_(in_turn), room_(std::min(48 * resources.morsel_bytes, resources.memory_bytes / 8 / resources.threads)) {}

void Turns::then(std::function<void()> action, std::int64_t bytes) {
  if (in_turn_) return action();
  room_ -= bytes;
  if (bytes > 0 && std::exchange(holds_rows_, true) && room_ < 0) throw Overflow{};
  held_.push_back(std::move(action));
}

void Turns::write(TableWriter& writer, const Batch& batch) {
  const auto prepared = std::make_shared<std::unique_ptr<TableWriter::Prepared>>(writer.prepare(batch));
  const auto append = [this, &writer, prepared] {
    if (FollowUp follow_up = writer.append(std::move(*prepared)))
      flushing_ ? follow_ups_.push_back(std::move(follow_up)) : follow_up();
  };
  then(append, (*prepared)->bytes);
}

FollowUp Turns::flush() {
  in_turn_ = flushing_ = true;
  for (const auto& action : std::exchange(held_, {})) action();
  return all_of(std::move(follow_ups_));
}

FollowUp all_of(std::vector<FollowUp> follow_ups) {
  std::erase(follow_ups, nullptr);
  if (follow_ups.empty()) return {};
  return [follow_ups = std::move(follow_ups)] {
    for (const FollowUp& follow_up : follow_ups) follow_up();
  };
}

}  // namespace millrace
