#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/layout.h"
#include "types/text_builder.h"

namespace millrace {

/// Collects one field's values from documents, as text. Rows that get no value are filled with null when a later
/// row comes, so an absent field costs nothing.
class FieldBuilder {
 public:
  explicit FieldBuilder(const Field& field, std::string path = "");

  const Field& field() const { return *field_; }
  const std::string& path() const { return path_; }
  std::vector<FieldBuilder>& children() { return children_; }
  /// `field` is one of this builder's own fields.
  FieldBuilder& child(const Field& field) { return children_[&field - field_->fields.data()]; }

  /// As `Layout::find`, but quick among thousands of fields.
  const Field* find(const Layout& layout, const DocumentName& name);

  /// Makes the list at `level` present in `row`.
  void open_list(int level, std::int32_t row) {
    List& list = lists_[level];
    if (list.starts.size() > row) return;
    if (list.starts.size() < row) list.pad(row);
    list.starts.push_back(list.items);
  }
  /// Returns the row that the new item has one level down. It is null unless it is given a value.
  std::int32_t add_item(int level, std::int32_t row) {
    open_list(level, row);
    return lists_[level].items++;
  }

  /// Makes a lone value of `row` an item of each list from `level` down.
  std::int32_t add_lone_item(int level, std::int32_t row) {
    for (; level < list_count_; ++level) row = add_item(level, row);
    return row;
  }

  /// Starts the value of `row`, which is a row below the lists. A leaf's value then goes to `text`.
  void begin_value(std::int32_t row) {
    if (values_ != row) [[unlikely]] {
      skip_to(row);
    }
    ++values_;
  }
  /// The row of this struct's fields.
  std::int32_t current_row() const { return values_ - 1; }
  TextBuilder& text() { return text_; }

  /// Of a map: returns the row in which the entry's value goes.
  std::int32_t add_entry(std::string_view key);

  [[noreturn]] void fail_as_repeated() const;

  /// Makes room as the last piece on this thread needed, for one of `bytes`. Most pieces are like the one before, and a
  /// column that grows is copied.
  void expect_piece(std::int64_t bytes);

  ArrayPtr finish(std::int32_t rows);
  /// Of the struct that stands for a row.
  Batch finish_rows();

 private:
  struct List {
    RawBuffer<std::int32_t> starts;
    std::int32_t items = 0;
    NullRows nulls;

    void pad(std::int32_t rows);
    ArrayPtr finish(const TypePtr& type, std::int32_t rows, const ArrayPtr& values);
  };

  void for_each_leaf(const std::function<void(TextBuilder&)>& visit);
  void skip_to(std::int32_t row);
  ArrayPtr finish_values(std::int32_t rows);

  std::int32_t values_ = 0;
  int list_count_;
  TextBuilder text_;  ///< A leaf's values, or a map's keys.
  std::vector<List> lists_;
  NullRows nulls_;
  std::vector<std::int32_t> entry_starts_;
  std::vector<FieldBuilder> children_;
  std::unordered_map<std::string, const Field*> by_identity_;
  const Field* field_;
  std::string path_;
  std::int64_t piece_bytes_ = 0;
};

}  // namespace millrace
