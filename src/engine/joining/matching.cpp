#include "engine/joining/matching.h"

#include <numeric>
#include "engine/morsels.h"
#include "types/concatenate.h"
#include "types/row_loop.h"

namespace millrace {
namespace {

Groups number_keys(const Join& join, const std::vector<Batch>& blocks, KeyTable& table) {
  Groups groups;
  table = KeyTable(
      std::transform_reduce(blocks.begin(), blocks.end(), std::int64_t{0}, std::plus(), std::mem_fn(&Batch::rows)));
  for (const Batch& block : blocks) {
    const std::vector<std::int32_t> numbers = table.add(HashedKeys(Keys(block, join.right_keys())));
    groups.of_row.insert(groups.of_row.end(), numbers.begin(), numbers.end());
  }
  groups.count = table.size();
  return groups;
}

bool is_whole_of(const Batch& batch, Rows rows) {
  const auto is_gap = [](std::int32_t row, std::int32_t next) { return next != row + 1; };
  return std::ssize(rows) == batch.rows && rows[0] == 0 && std::ranges::adjacent_find(rows, is_gap) == rows.end();
}

/// Adds the columns of one side to `output`. They are null if the side has no rows.
void add_side(const std::vector<TypePtr>& types, const Batch& side, Rows rows, Batch& output) {
  const bool is_whole = is_whole_of(side, rows);
  for (std::size_t column = 0; column < types.size(); ++column) {
    if (side.rows == 0 || types[column]->id() == arrow::Type::NA) {
      output.columns.push_back(null_column(types[column], output.rows));
    } else {
      output.columns.push_back(is_whole ? side.columns[column] : take(side.columns[column], rows));
    }
  }
}

ArrayPtr flags_where(std::int64_t rows, const auto& test) {
  FixedWriter flags(rows, sizeof(bool));
  for (std::int64_t row = 0; row < rows; ++row) flags.values<bool>()[row] = test(row);
  Validity never_null(rows);
  return flags.finish(arrow::boolean(), never_null);
}

}  // namespace

JoinTable::JoinTable(const Join& join, std::vector<Batch> blocks) : rows_of_key(number_keys(join, blocks, keys)) {
  if (!blocks.empty()) rows = concatenate(std::exchange(blocks, {}));
}

Matcher::Matcher(const Join& join, const Batch& left, std::int64_t batch_bytes)
    : join_(join), left_(left), batch_bytes_(batch_bytes), keys_(Keys(left, join.left_keys())), is_open_(left.rows, 1) {
  for (const JoinKey& key : join.keys) {
    const arrow::Array& column = *left.columns[key.left];
    if (key.matches_null || column.null_count() == 0) continue;
    const ValidityReader valid(column);
    for (std::int64_t row = 0; row < left.rows; ++row) is_open_[row] &= static_cast<std::uint8_t>(valid[row]);
  }
  if (!join.condition) return;
  condition_.emplace(std::vector{*join.condition});
  for (const ColumnPath& path : join.condition->paths_read()) tested_columns_.push_back(path[0]);
}

std::vector<std::string_view> Matcher::open_keys() const {
  std::vector<std::string_view> keys;
  for (std::int32_t row = 0; row < keys_.size(); ++row) {
    if (is_open_[row] != 0) keys.push_back(keys_[row]);
  }
  return keys;
}

void Matcher::match(const JoinTable& table, const PairHandler& handle) {
  const std::vector<std::int32_t> keys = table.keys.find(keys_);
  if (!join_.first_match_only || !condition_) {
    try_candidates(table, keys, {0, join_.first_match_only ? std::size_t{1} : SIZE_MAX}, handle);
    return;
  }
  // A match is often among the first few candidates, so they are tried in ever larger rounds.
  std::vector<std::int32_t> found(keys.size(), -1);
  const auto note = [&](Rows left, Rows right) {
    handle({}, {});
    for (std::size_t pair = 0; pair < left.size(); ++pair) found[left[pair]] = right[pair];
  };
  for (Candidates round{0, 2}; try_candidates(table, keys, round, note);) round = {round.end, 4 * round.end};
  std::vector<std::int32_t> left = Groups::one_each(left_.rows).of_row;
  std::erase_if(left, [&](std::int32_t row) { return found[row] < 0; });
  std::erase(found, -1);
  for (std::size_t first = 0, most = most_pairs(table); first < left.size(); first += most) {
    const std::size_t count = std::min(most, left.size() - first);
    handle(Rows(left).subspan(first, count), Rows(found).subspan(first, count));
  }
}

std::size_t Matcher::most_pairs(const JoinTable& table) const {
  return std::min(rows_in(batch_bytes_, left_), rows_in(batch_bytes_, table.rows));
}

bool Matcher::try_candidates(const JoinTable& table, Rows keys, Candidates tried, const PairHandler& handle) {
  const std::size_t most = most_pairs(table);
  std::vector<std::int32_t> left;
  std::vector<std::int32_t> right;
  left.reserve(std::min(most, keys.size()));
  right.reserve(left.capacity());
  const auto flush = [&] {
    keep_matches(table, left, right);
    handle(left, right);
    left.clear();
    right.clear();
  };
  // Keys are numbered as they come, so if none repeats, a key's number is its row.
  const bool is_unique = table.keys.size() == table.rows.rows;
  bool has_more = false;
  for (std::int32_t row = 0; row < std::ssize(keys); ++row) {
    if (keys[row] == KeyTable::absent || is_open_[row] == 0) continue;
    const Rows candidates = is_unique ? keys.subspan(row, 1) : table.rows_of_key[keys[row]];
    has_more |= candidates.size() > tried.end;
    for (std::size_t index = tried.begin; index < std::min(tried.end, candidates.size()); ++index) {
      if (left.size() == most) flush();
      left.push_back(row);
      right.push_back(candidates[index]);
    }
  }
  if (!left.empty()) flush();
  return has_more;
}

void Matcher::keep_matches(const JoinTable& table, std::vector<std::int32_t>& left, std::vector<std::int32_t>& right) {
  if (!condition_ && !join_.first_match_only) return;
  ArrayPtr verdicts;
  if (condition_) {
    const auto width = std::ssize(join_.left.given);
    Batch pairs{std::vector<ArrayPtr>(width + join_.right.given.size()), std::ssize(left)};
    for (const int column : tested_columns_) {
      pairs.columns[column] =
          column < width ? take(left_.columns[column], left) : take(table.rows.columns[column - width], right);
    }
    verdicts = condition_->evaluate(pairs)[0];
  }
  const auto* holds = static_cast<const arrow::BooleanArray*>(verdicts.get());
  std::size_t kept = 0;
  for (std::int64_t pair = 0; pair < std::ssize(left); ++pair) {
    if ((holds != nullptr && !(holds->Value(pair) && holds->IsValid(pair))) || is_open_[left[pair]] == 0) continue;
    if (join_.first_match_only) is_open_[left[pair]] = 0;
    left[kept] = left[pair];
    right[kept++] = right[pair];
  }
  left.resize(kept);
  right.resize(kept);
}

void JoinedRows::add(const Batch& right, Rows left_rows, Rows right_rows) {
  if (!join_.keeps_left) return emit(right, left_rows, right_rows);
  std::vector<std::int32_t> all_left;
  std::vector<std::int32_t> all_right;
  for (std::size_t pair = 0; pair < left_rows.size(); ++pair) {
    for (; next_left_ < left_rows[pair]; ++next_left_) {
      all_left.push_back(next_left_);
      all_right.push_back(-1);
    }
    next_left_ = left_rows[pair] + 1;
    all_left.push_back(left_rows[pair]);
    all_right.push_back(right_rows[pair]);
  }
  emit(right, all_left, all_right);
}

void JoinedRows::finish() {
  if (!join_.keeps_left) return;
  const std::vector<std::int32_t> none(left_.rows - next_left_, -1);
  emit({}, Rows(Groups::one_each(left_.rows).of_row).subspan(next_left_), none);
}

void JoinedRows::emit(const Batch& right, Rows left_rows, Rows right_rows) const {
  if (left_rows.empty()) return;
  Batch output{.rows = std::ssize(left_rows)};
  add_side(join_.left.given, left_, left_rows, output);
  add_side(join_.right.given, right, right_rows, output);
  output.columns.push_back(flags_where(output.rows, [&](std::int64_t row) { return right_rows[row] >= 0; }));
  for (const ArrayPtr& carried : std::span(left_.columns).subspan(join_.left.given.size()))
    output.columns.push_back(take(carried, left_rows));
  emit_(std::move(output));
}

Batch unmatched_right(const Join& join, const Batch& right, Rows rows) {
  Batch output{.rows = std::ssize(rows)};
  add_side(join.left.given, {}, rows, output);
  add_side(join.right.given, right, rows, output);
  output.columns.push_back(flags_where(output.rows, [](std::int64_t /*row*/) { return false; }));
  return output;
}

}  // namespace millrace
