#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "jobs/copy/row_source.h"
#include "jobs/copy/translator.h"

namespace millrace {

/// The rows of a Copy or a Lookup, on their way from the files to whatever takes them.
class CopyPlan {
 public:
  /// Told of each incompatible row, in order. Without it, such a row is an error.
  using SkipHandler = std::function<void(const std::string& file, std::string_view reason, std::string_view row)>;

  CopyPlan(RowSource rows, const Translator& translator, const JobSettings& settings);

  /// The sink's columns. A writer gets one more: each row's file number.
  const std::vector<Field>& columns() const { return columns_; }
  /// The positions of the columns that held text before they were spelt.
  const std::vector<int>& text_columns() const { return text_columns_; }

  /// Returns the number of rows that `writer` got. With a collection, it warns of the fields that no column takes.
  std::int64_t run(TableWriter& writer, const SkipHandler& on_skip, std::vector<Diagnostic>& warnings);

 private:
  const JobSettings& settings_;
  Plan plan_;
  std::vector<Field> columns_;
  std::vector<int> text_columns_;
  std::map<std::int32_t, std::string> file_names_;
  bool has_collection_;
};

}  // namespace millrace
