#pragma once

#include <string>
#include <vector>

#include "jobs/convert/schema.h"

namespace millrace {

/// A field of the input, under the name that columns and flags know it by.
struct Place {
  ColumnPath path;
  std::string name;
  bool is_outside = false;  ///< Of the records.
  bool is_text = false;     ///< It has the name of its element.
  bool json_literal = false;
  std::size_t first_seen = 0;
};

/// Names every field of a schema, the parts of a Parquet column included, with no two values alike.
class Places {
 public:
  explicit Places(const TableSchema& schema);

  const Place& at(const ColumnPath& path) const { return places_[positions_.at(path)]; }
  /// The outermost place of this name. Fails, for `flag`, with the nearest name.
  const Place& named(const std::string& name, std::string_view flag) const;

  /// The values and lists at or below `base`, in first-seen order. `types` tells which lists have been unrolled.
  std::vector<const Place*> columns(const std::vector<TypePtr>& types, const ColumnPath& base) const;

 private:
  void add(const Field& field, const ColumnPath& path, const std::string& outer_name);
  void lengthen_clashes();

  const TableSchema& schema_;
  std::vector<Place> places_;
  std::vector<bool> holds_value_;
  std::map<ColumnPath, std::size_t> positions_;
};

}  // namespace millrace
