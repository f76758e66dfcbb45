#include "functions/branches.h"

#include "functions/gather.h"
#include "functions/vector_loops.h"

namespace millrace {

Branches::Part Branches::compute(const Term& term, const Bits& rows) {
  if (term.is_cheap || frame_.has_value(term) || rows.count() == frame_.rows())
    return {frame_.value(term), true, {}, {0, false}};
  std::vector<std::int32_t> chosen = rows.members();
  ArrayPtr values = Frame(frame_, chosen).value(term);
  const bool is_constant = values->length() == 1;
  return {std::move(values), is_constant, std::move(chosen), {0, false}};
}

std::int64_t Branches::rows_in(const Part& part) const { return part.is_whole ? frame_.rows() : part.values->length(); }

Bits Branches::marked(const Part& part, const Bits& rows, Bits marks) {
  if (!part.is_whole) return rows.members_marked(marks);
  marks &= rows;
  return marks;
}

void Branches::add(const Term& value, const Bits& rows) {
  Part part = compute(value, rows);
  part.taken = marked(part, rows, Bits::valid(*part.values, rows_in(part)));
  open_ -= part.taken;
  if (part.values->null_count() < part.values->length()) parts_.push_back(std::move(part));
}

void Branches::when(const Term& condition, const Term& value) {
  const Part truth = compute(condition, open_);
  const Bits rows = marked(truth, open_, Bits::equal_to(true, *truth.values, rows_in(truth)));
  if (rows.count() > 0) add(value, rows);
  open_ -= rows;
}

void Branches::when_not_null(const Term& value) { add(value, open_); }

ArrayPtr Branches::otherwise(const Term& value, const TypePtr& type) {
  if (!done()) when_not_null(value);
  if (parts_.empty()) return null_column(type, 1);
  const bool blends = type->byte_width() == 4 || type->byte_width() == 8;
  return blends && std::ranges::all_of(parts_, &Part::is_whole) ? blend_parts(type) : gather_parts(type);
}

Bits Branches::rows_with_values() const {
  Bits rows(frame_.rows(), false);
  for (const Part& part : parts_) rows |= part.taken;
  return rows;
}

ArrayPtr Branches::blend_parts(const TypePtr& type) {
  const std::int64_t rows = frame_.rows();
  const std::int64_t width = type->byte_width();
  const arrow::Array& first = *parts_.front().values;
  // The first part, if it is a column, need not be copied before the second goes over it.
  const bool starts_from_first = first.length() == rows && parts_.size() > 1;
  RawBuffer<char> values;
  char* const out = values.make_room(rows * width);
  values.advance(rows * width);
  if (!starts_from_first) std::fill(out, values.end(), 0);
  const char* earlier = starts_from_first ? first.data()->GetValues<char>(1, first.offset() * width) : out;
  for (const Part& part : std::span(parts_).subspan(starts_from_first ? 1 : 0)) {
    blend(part.taken, *part.values, {std::exchange(earlier, out), static_cast<std::size_t>(rows * width)}, out);
  }
  return arrow::MakeArray(arrow::ArrayData::Make(type, rows, {rows_with_values().finish(), values.finish()}));
}

ArrayPtr Branches::gather_parts(const TypePtr& type) {
  Gather result(frame_.rows());
  const bool fills_first = parts_.front().is_whole;
  result.fill(fills_first ? parts_.front().values : null_column(type, 1));
  // A part may have been computed for rows that a later one takes, so the later ones go over it.
  for (const Part& part : std::span(parts_).subspan(fills_first ? 1 : 0)) {
    part.is_whole ? result.add_whole(part.values, part.taken) : result.add_chosen(part.values, part.chosen);
  }
  result.set_valid(rows_with_values());
  return result.finish(type);
}

}  // namespace millrace
