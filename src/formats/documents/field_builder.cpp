#include "formats/documents/field_builder.h"

#include "base/diagnostic.h"
#include "types/json_text.h"
#include "types/take.h"

namespace millrace {
namespace {

/// Arrays hold text and unread parts here, so their types follow from the values rather than from the layout.
std::shared_ptr<arrow::Field> field_for(const std::string& name, const Field& field, const arrow::Array& values) {
  const bool literal = field.json_literal && values.type_id() == arrow::Type::STRING;
  return literal ? json_literal_field(name) : arrow::field(name, values.type());
}

/// Each leaf's rows and bytes, for each byte of the piece that they came from.
thread_local std::vector<std::pair<double, double>> last_proportions;
thread_local std::int64_t last_piece_bytes = 0;

}  // namespace

FieldBuilder::FieldBuilder(const Field& field, std::string path)
    : list_count_(field.lists), lists_(field.lists), field_(&field), path_(std::move(path)) {
  children_.reserve(field.fields.size());
  for (const Field& child : field.fields) {
    children_.emplace_back(child, child.name.empty() ? path_ : path_ + "/" + child.name);
  }
}

const Field* FieldBuilder::find(const Layout& layout, const DocumentName& name) {
  constexpr std::size_t most_to_search = 64;
  if (children_.size() > most_to_search && by_identity_.empty()) {
    for (const Field& field : field_->fields) {
      const bool is_attribute = field.role == Field::Role::attribute;
      if (!is_attribute && field.role != Field::Role::child) continue;
      by_identity_.emplace(DocumentName{field.uri, field.key, "", is_attribute}.identity(), &field);
    }
  }
  const auto known = by_identity_.empty() ? by_identity_.end() : by_identity_.find(name.identity());
  return known == by_identity_.end() ? layout.find(*field_, name) : known->second;
}

void FieldBuilder::List::pad(std::int32_t rows) {
  if (starts.size() == rows) return;
  nulls.add(starts.size(), rows - starts.size());
  starts.append_copies(items, rows - starts.size());
}

ArrayPtr FieldBuilder::List::finish(const TypePtr& type, std::int32_t rows, const ArrayPtr& values) {
  pad(rows);
  starts.push_back(items);
  const std::int64_t null_count = nulls.count();
  return std::make_shared<arrow::ListArray>(type, rows, starts.finish(), values, nulls.finish(rows), null_count);
}

void FieldBuilder::skip_to(std::int32_t row) {
  if (row < values_) fail_as_repeated();
  if (field_->is_leaf()) {
    text_.append_nulls(row - values_);
  } else {
    nulls_.add(values_, row - values_);
  }
  values_ = row;
}

void FieldBuilder::fail_as_repeated() const {
  throw Error("repeated-value", "`{}` has several values, but is declared as one", path_)
      .hint("declare it as an array in the projection; with --schema, pin the schema again");
}

std::int32_t FieldBuilder::add_entry(std::string_view key) {
  const auto entry = static_cast<std::int32_t>(text_.rows());
  entry_starts_.resize(values_, entry);
  text_.append(key);
  return entry;
}

ArrayPtr FieldBuilder::finish_values(std::int32_t rows) {
  if (values_ < rows) skip_to(rows);
  if (field_->is_leaf()) return text_.finish();
  const std::int64_t null_count = nulls_.count();
  if (field_->is_map) {
    const auto entries = static_cast<std::int32_t>(text_.rows());
    entry_starts_.resize(rows + 1, entries);
    const ArrayPtr items = children_[0].finish(entries);
    return std::make_shared<arrow::MapArray>(arrow::map(arrow::utf8(), items->type()), rows,
                                             arrow::Buffer::FromVector(std::move(entry_starts_)), text_.finish(), items,
                                             nulls_.finish(rows), null_count);
  }
  arrow::ArrayVector columns;
  arrow::FieldVector fields;
  for (FieldBuilder& child : children_) {
    columns.push_back(child.finish(rows));
    fields.push_back(field_for(child.field().name, child.field(), *columns.back()));
  }
  return std::make_shared<arrow::StructArray>(arrow::struct_(fields), rows, columns, nulls_.finish(rows), null_count);
}

ArrayPtr FieldBuilder::finish(std::int32_t rows) {
  if (!field_->needed) return unread_column(rows);
  ArrayPtr values = finish_values(lists_.empty() ? rows : lists_.back().items);
  for (std::size_t level = lists_.size(); level-- > 0;) {
    const TypePtr type = arrow::list(field_for("item", *field_, *values));
    values = lists_[level].finish(type, level == 0 ? rows : lists_[level - 1].items, values);
  }
  return values;
}

void FieldBuilder::for_each_leaf(const std::function<void(TextBuilder&)>& visit) {
  if (field_->is_leaf()) visit(text_);
  for (FieldBuilder& child : children_) child.for_each_leaf(visit);
}

void FieldBuilder::expect_piece(std::int64_t bytes) {
  piece_bytes_ = bytes;
  if (bytes > 4 * last_piece_bytes) return;
  const double room = 1.125 * static_cast<double>(bytes);
  auto last = last_proportions.begin();
  for_each_leaf([&](TextBuilder& leaf) {
    if (last == last_proportions.end()) return;
    if (const auto [rows, text] = *last++; rows > 0)
      leaf.reserve(static_cast<std::int64_t>(rows * room), static_cast<std::int64_t>(text * room));
  });
}

Batch FieldBuilder::finish_rows() {
  last_proportions.clear();
  last_piece_bytes = piece_bytes_;
  const auto share = [&](std::int64_t count) {
    return std::min(1.0, static_cast<double>(count) / static_cast<double>(piece_bytes_ + 1));
  };
  for_each_leaf(
      [&](TextBuilder& leaf) { last_proportions.emplace_back(share(leaf.rows()), share(leaf.bytes().size())); });
  Batch batch{.rows = values_};
  for (FieldBuilder& child : children_) batch.columns.push_back(child.finish(values_));
  return batch;
}

}  // namespace millrace
