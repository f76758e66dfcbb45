#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "engine/joining/join.h"
#include "functions/evaluator.h"
#include "types/key_table.h"

namespace millrace {

/// Some rows of the right, by key.
struct JoinTable {
  JoinTable(const Join& join, std::vector<Batch> blocks);

  KeyTable keys;
  GroupRows rows_of_key;
  Batch rows;
};

/// Finds the matches of one batch of the left.
class Matcher {
 public:
  /// Gets pairs of rows in the order of the left, and then of the right. It is called often, if only with none.
  using PairHandler = std::function<void(Rows left, Rows right)>;

  Matcher(const Join& join, const Batch& left, std::int64_t batch_bytes);

  /// The keys of the rows that can still match.
  std::vector<std::string_view> open_keys() const;
  bool is_done() const { return std::ranges::count(is_open_, 1) == 0; }
  void match(const JoinTable& table, const PairHandler& handle);

 private:
  /// Places among the rows of the right that have a row's key.
  struct Candidates {
    std::size_t begin;
    std::size_t end;
  };

  std::size_t most_pairs(const JoinTable& table) const;
  /// Returns whether some open row had later candidates.
  bool try_candidates(const JoinTable& table, Rows keys, Candidates tried, const PairHandler& handle);
  void keep_matches(const JoinTable& table, std::vector<std::int32_t>& left, std::vector<std::int32_t>& right);

  const Join& join_;
  const Batch& left_;
  std::int64_t batch_bytes_;
  HashedKeys keys_;
  std::vector<std::uint8_t> is_open_;
  std::optional<Evaluator> condition_;
  std::vector<int> tested_columns_;
};

/// Makes the output of one batch of the left from its pairs. Columns past the left's own are carried to the end.
class JoinedRows {
 public:
  JoinedRows(const Join& join, const Batch& left, const BatchHandler& emit) : join_(join), left_(left), emit_(emit) {}

  void add(const Batch& right, Rows left_rows, Rows right_rows);
  /// Gives the rows after the last match, if the join keeps them.
  void finish();

 private:
  void emit(const Batch& right, Rows left_rows, Rows right_rows) const;

  const Join& join_;
  const Batch& left_;
  const BatchHandler& emit_;
  std::int32_t next_left_ = 0;
};

/// The output for rows of the right that matched nothing.
Batch unmatched_right(const Join& join, const Batch& right, Rows rows);

}  // namespace millrace
