#include "engine/batch_bytes.h"
#include "engine/grouping/grouping.h"
#include "engine/morsels.h"
#include "engine/sorter/sorter.h"
#include "types/key_table.h"
#include "types/row_loop.h"

namespace millrace {
namespace {

/// An Arrow column holds 2 GB of text at most.
constexpr std::int64_t most_table_bytes = std::int64_t{3} << 29;

/// Each morsel is reduced by itself. Only the numbering of its groups waits for its turn, and that gives the groups
/// their order at no cost.
class HashedGroups : public Gathering, public TableWriter {
 public:
  HashedGroups(Grouping grouping, const Resources& resources)
      : grouping_(std::move(grouping)),
        keys_(first_columns(grouping_.keys)),
        resources_(resources),
        room_(std::min(resources.memory_bytes / 6, most_table_bytes)),
        open_(grouping_, resources) {}

  TableWriter& input(std::size_t /*port*/) override { return *this; }

  std::unique_ptr<Prepared> prepare(const Batch& batch) const override {
    auto reduced = std::make_unique<Reduced>(HashedKeys(Keys(batch, keys_)));
    KeyTable table(batch.rows);
    const Groups groups{table.add(reduced->keys), table.size()};
    reduced->bytes = reduced->keys.bytes();
    reduced->keys.keep_only(groups.first_rows());
    reduced->states = grouping_.states_of(batch, groups);
    reduced->bytes += bytes_of(reduced->states);
    return reduced;
  }

  FollowUp append(std::unique_ptr<Prepared> prepared) override {
    auto& reduced = static_cast<Reduced&>(*prepared);
    const std::vector<std::int32_t> groups = table_.add(reduced.keys);
    open_.add(std::move(reduced.states), groups, table_.size());
    if (bytes() > room_) {
      open_.merge();
      if (2 * bytes() > room_) spill();
    }
    return {};
  }

  void finish() override {}

  std::unique_ptr<FileReader> output() override {
    if (by_key_) return merge_spilled();
    table_ = KeyTable();
    if (grouping_.keys > 0 || grouping_.gives_states || open_.count() > 0)
      return sliced_morsels(open_.close(), resources_,
                            [this](Batch states) { return grouping_.results(std::move(states)); });
    Batch of_no_rows{.rows = 1};
    for (std::size_t value = 0; value < grouping_.reducers.size(); ++value)
      of_no_rows.columns.push_back(null_column(result_type(grouping_.reducers[value], grouping_.types[value]), 1));
    return sliced_morsels({of_no_rows}, resources_);
  }

 private:
  struct Reduced : Prepared {
    explicit Reduced(HashedKeys keys) : keys(std::move(keys)) {}
    HashedKeys keys;
    Batch states;
  };

  std::int64_t bytes() const { return table_.bytes() + open_.bytes(); }

  void spill() {
    table_ = KeyTable();
    const std::vector<Batch> states = open_.close();
    if (states.empty()) return;
    if (!by_key_) {
      const SortOrder order{.types = types_of(states[0]), .keys = keys_, .numbers_rows = true, .whole_groups = true};
      by_key_ = start_sorter(order, share_of(resources_, 2));
      const auto place = static_cast<int>(order.types.size());
      by_first_row_ =
          start_sorter({types_of(grouping_.results(slice(states[0], 0, 1))), {{place}}}, share_of(resources_, 2));
    }
    drain(sliced_morsels(states, resources_), resources_, by_key_->input(0));
  }

  std::unique_ptr<FileReader> merge_spilled() {
    spill();
    drain(by_key_->output(), resources_, [&](const Batch& states, Turns& turns) {
      const Groups groups = Groups::of_neighbours(Keys(states, keys_));
      turns.write(by_first_row_->input(0), grouping_.results(grouping_.merged(states, groups)));
    });
    by_key_.reset();
    return by_first_row_->output();
  }

  Grouping grouping_;
  SortKeys keys_;
  Resources resources_;
  std::int64_t room_;
  KeyTable table_;
  OpenGroups open_;
  std::unique_ptr<Gathering> by_key_;
  std::unique_ptr<Gathering> by_first_row_;
};

}  // namespace

std::unique_ptr<Gathering> start_hashed_groups(Grouping grouping, const Resources& resources) {
  return std::make_unique<HashedGroups>(std::move(grouping), resources);
}

}  // namespace millrace
