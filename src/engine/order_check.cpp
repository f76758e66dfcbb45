#include "engine/order_check.h"

#include <array>

#include "base/text.h"
#include "engine/morsels.h"
#include "types/concatenate.h"
#include "types/key_table.h"
#include "types/value_text.h"

namespace millrace {
namespace {

/// How the first key that differs changes from one row to the next. Each move is beside its opposite.
enum Move : std::uint8_t { up, down, from_null, to_null };

struct Change {
  std::int32_t row;
  std::size_t key;
  Move move;
};

/// The first change of each kind, in row order.
std::vector<Change> first_changes(const Batch& keys) {
  std::vector<Keys> columns;
  for (const ArrayPtr& column : keys.columns) columns.emplace_back(column);
  std::vector<std::array<bool, 4>> is_seen(columns.size());
  std::vector<Change> changes;
  for (std::int32_t row = 1; row < keys.rows; ++row) {
    for (std::size_t key = 0; key < columns.size(); ++key) {
      const int order = columns[key][row].compare(columns[key][row - 1]);
      if (order == 0) continue;
      const arrow::Array& column = *keys.columns[key];
      const Move by_value = order > 0 ? up : down;
      const Move move = column.IsNull(row) ? to_null : column.IsNull(row - 1) ? from_null : by_value;
      if (!std::exchange(is_seen[key][move], true)) changes.push_back({row, key, move});
      break;
    }
  }
  return changes;
}

std::string key_text(const Batch& keys, std::int64_t row) {
  std::vector<std::string> parts;
  for (const ArrayPtr& column : keys.columns) {
    const ArrayPtr text = column_to_text(column->Slice(row, 1));
    parts.push_back(text->IsNull(0) ? "null" : abbreviated(static_cast<const arrow::StringArray&>(*text).GetView(0)));
  }
  return fmt::format("({})", fmt::join(parts, ", "));
}

class OrderCheck : public Gathering {
 public:
  OrderCheck(OrderPromise promise, const Resources& resources)
      : promise_(std::move(promise)), is_seen_(promise_.keys.size()), room_(resources.memory_bytes / 4) {}

  void pass(const Batch& batch, Turns& turns, const BatchHandler& emit) override {
    Batch keys{.rows = batch.rows};
    for (const int column : promise_.keys) keys.columns.push_back(batch.columns[column]);
    const auto check = [this, keys, changes = first_changes(keys)] {
      if (rows_ > 0) {
        const Batch across = concatenate(std::array{last_, slice(keys, 0, 1)});
        check_rows(across, first_changes(across), rows_ - 1);
      }
      check_rows(keys, changes, rows_);
      last_ = slice(keys, keys.rows - 1, 1);
      rows_ += keys.rows;
    };
    turns.then(check);
    emit(batch);
  }

  std::unique_ptr<FileReader> output() override { return no_morsels(); }

 private:
  void check_rows(const Batch& keys, const std::vector<Change>& changes, std::int64_t rows_before) {
    if (promise_.only_grouped) return check_groups(keys, rows_before);
    for (const auto [row, key, move] : changes) {
      is_seen_[key][move] = true;
      if (is_seen_[key][move ^ 1]) refuse(keys, row, rows_before, "is not sorted by");
    }
  }

  /// A key that the next row differs from has ended. No result rests on this check, so it forgets rather than spill.
  void check_groups(const Batch& keys, std::int64_t rows_before) {
    if (ended_.bytes() > room_) ended_ = KeyTable();
    HashedKeys runs(Keys(keys, first_columns(static_cast<int>(keys.columns.size()))));
    const std::vector<std::int32_t> first_rows = Groups::of_neighbours(runs).first_rows();
    runs.keep_only(first_rows);
    const std::vector<std::int32_t> numbers = ended_.add(runs);
    for (std::size_t run = 1; run < numbers.size(); ++run) {
      if (numbers[run] < numbers[run - 1]) refuse(keys, first_rows[run], rows_before, "is not grouped by");
    }
  }

  [[noreturn]] void refuse(const Batch& keys, std::int64_t row, std::int64_t rows_before,
                           std::string_view fault) const {
    throw Error("not-sorted", "`{}` {} the keys of `{}`: its row {} has {} after {}", promise_.stream, fault,
                promise_.step, rows_before + row + 1, key_text(keys, row), key_text(keys, row - 1))
        .hint("remove `sortedInput: true`, which nothing needs, or sort the rows first");
  }

  OrderPromise promise_;
  std::vector<std::array<bool, 4>> is_seen_;
  std::int64_t room_;
  KeyTable ended_;
  Batch last_;
  std::int64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<Gathering> start_order_check(OrderPromise promise, const Resources& resources) {
  return std::make_unique<OrderCheck>(std::move(promise), resources);
}

}  // namespace millrace
