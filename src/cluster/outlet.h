#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/json.h"
#include "transforms/sort.h"

namespace millrace {

/// The first key of a partition. With a task's number too, the rows of one key can be cut into several.
struct RangeBound {
  std::string key;
  int task = 0;

  auto operator<=>(const RangeBound&) const = default;
};

/// What a task does with the rows at the end of its plan.
struct Outlet {
  enum class Kind : std::uint8_t {
    // These send rows to the partitions of a shuffle. The result is their types.
    by_hash,   ///< Of `keys`.
    by_range,  ///< Of `keys`, between `bounds`.
    by_run,    ///< To the task's own, but for those with the key of its entry of `bounds`, which go to that task's.
    by_place,  ///< To the task whose place the last column holds.

    collect,     ///< Sends rows to the driver, up to `most_bytes`.
    sample,      ///< The result is a `KeySample`.
    end_keys,    ///< The result is the first row's key and the last's.
    count,       ///< The result is the sum of what the row step `detail` counts, or else of the rows.
    last_value,  ///< The result is the last row's long, in the column `detail` from the end.
    file_parts,  ///< Writes parts of the sink's files. The result is a list of their paths and parts.
    block_file,  ///< The result is a `BlockFile` of the rows.

    // These read the task's files, and run no steps.
    cuts,
    shape,
    types,
  };

  Kind kind = Kind::count;
  int channel = 0;
  SortKeys keys;
  std::vector<RangeBound> bounds;
  /// Equal keys go to one partition.
  bool keeps_keys_whole = true;
  std::int64_t most_bytes = 0;
  /// What the names of the files that it writes start with.
  std::string prefix;
  Json detail;

  bool shuffles() const { return kind <= Kind::by_place; }
  bool runs_steps() const { return kind < Kind::cuts; }
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RangeBound, key, task)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outlet, kind, channel, keys, bounds, keeps_keys_whole, most_bytes, prefix, detail)

/// Keys at even steps through some rows.
struct KeySample {
  std::vector<std::string> keys;
  std::int64_t bytes = 0;  ///< Of the rows that they stand for.
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KeySample, keys, bytes)

}  // namespace millrace
