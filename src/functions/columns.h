#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "types/batch.h"

namespace millrace {

/// What the binder knows of one column of a stream.
struct Column {
  std::string name;
  TypePtr type;
  /// The streams that may qualify it, as in `orders@id`: where it got this name, and each one since.
  std::vector<std::string> streams;
  /// The step that made it or last changed it.
  std::string origin;
  /// In the data but not declared, so only patterns and `byName` and its kin reach it.
  bool drifted = false;
  /// Carried with the rows for `isError` and its kin. No name, pattern or position reaches it, and no sink writes it.
  bool hidden = false;
  /// Where among `streams` the step is that last selected, grouped, united or derived it. The designer qualifies it by
  /// that.
  std::size_t home = 0;

  std::string_view home_stream() const { return home < streams.size() ? std::string_view(streams[home]) : ""; }

  /// Whether `stream@` may qualify it. An empty name qualifies every column, and a split's name all its outputs'.
  bool is_in(std::string_view stream) const {
    return stream.empty() || std::ranges::any_of(streams, [&](std::string_view known) {
             return equal_ignoring_case(known, stream) || equal_ignoring_case(known.substr(0, known.find('@')), stream);
           });
  }
};

using Columns = std::vector<Column>;

/// A hidden integer column of `RowMarker` values. A row is unmarked where it is null or absent. A step with two
/// inputs has the first one's hidden columns before the second's.
constexpr std::string_view row_marker_column = "row marker";
enum class RowMarker : std::uint8_t { insert, update, upsert, remove, ignore };

/// A hidden boolean column: whether the latest lookup found a match for the row.
constexpr std::string_view matched_column = "matched";

/// A hidden `[string,string]` column: the id and description of each assertion that the row has failed.
constexpr std::string_view failed_assertions_column = "failed assertions";

}  // namespace millrace
