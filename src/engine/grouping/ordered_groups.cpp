#include "engine/grouping/grouping.h"
#include "engine/morsels.h"

namespace millrace {
namespace {

/// Only the first and last groups of a batch can go on in another. Those between leave at once, on any thread.
class OrderedGroups : public Gathering {
 public:
  OrderedGroups(Grouping grouping, const Resources& resources)
      : grouping_(std::move(grouping)), resources_(resources), open_(grouping_, resources) {}

  void pass(const Batch& batch, Turns& turns, const BatchHandler& emit) override {
    const Keys keys(batch, first_columns(grouping_.keys));
    const Batch states = grouping_.states_of(batch, Groups::of_neighbours(keys));
    const auto extend_with = [&](std::int32_t group, std::string_view key) {
      const Batch edge = take(states, std::array{group});
      turns.then([this, edge, key = std::string(key), emit] { extend(edge, key, emit); }, bytes_of(edge));
    };
    extend_with(0, keys[0]);
    if (states.rows == 1) return;
    turns.then([this, emit] { close(emit); });
    emit(grouping_.results(slice(states, 1, states.rows - 2)));
    extend_with(static_cast<std::int32_t>(states.rows - 1), keys[batch.rows - 1]);
  }

  std::unique_ptr<FileReader> output() override {
    return sliced_morsels(open_.close(), resources_,
                          [this](Batch states) { return grouping_.results(std::move(states)); });
  }

 private:
  void extend(const Batch& state, const std::string& key, const BatchHandler& emit) {
    if (std::exchange(open_key_, key) != key) close(emit);
    open_.add(state, std::array{0}, 1);
  }

  void close(const BatchHandler& emit) {
    for (Batch& state : open_.close()) emit(grouping_.results(std::move(state)));
  }

  Grouping grouping_;
  Resources resources_;
  OpenGroups open_;
  std::string open_key_;
};

}  // namespace

std::unique_ptr<Gathering> start_ordered_groups(Grouping grouping, const Resources& resources) {
  return std::make_unique<OrderedGroups>(std::move(grouping), resources);
}

}  // namespace millrace
