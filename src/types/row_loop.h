#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "types/batch.h"
#include "types/raw_buffer.h"

namespace millrace {

/// The columns that a loop reads and the type that it makes. A column of one row stands for that value on every row.
/// Text can be read `text_padding` bytes past the end of any value, unless `pads` is false.
class Inputs {
 public:
  static constexpr std::int64_t text_padding = 32;

  Inputs(std::vector<ArrayPtr> columns, std::int64_t rows, TypePtr result_type, bool pads = true);
  Inputs(const ArrayPtr& column, TypePtr result_type);

  const ArrayPtr& operator[](std::size_t index) const { return columns_[index]; }
  const std::vector<ArrayPtr>& columns() const { return columns_; }
  std::size_t size() const { return columns_.size(); }
  std::int64_t rows() const { return rows_; }
  const TypePtr& result_type() const { return result_type_; }
  bool is_constant(std::size_t index) const { return columns_[index]->length() == 1; }

 private:
  std::vector<ArrayPtr> columns_;
  std::int64_t rows_;
  TypePtr result_type_;
};

/// Turns a row into a place in a column that may be constant, without a branch.
inline std::int64_t row_mask(const arrow::Array& column) { return column.length() == 1 ? 0 : -1; }

inline bool bit_at(const std::uint8_t* bits, std::int64_t index) {
  return ((bits[index >> 3] >> (index & 7)) & 1) != 0;
}

/// Reads a column's values, whether or not they are null.
template <class Value>
class Reader {
 public:
  explicit Reader(const arrow::Array& column)
      : bytes_(column.data()->GetValues<char>(1, column.offset() * width)), mask_(row_mask(column)) {}
  Value operator[](std::int64_t row) const { return at(row & mask_); }
  /// For a column that is known not to be constant.
  Value at(std::int64_t row) const {
    Value value;
    std::memcpy(&value, bytes_ + (row * width), width);  // Arrow does not promise to align decimals.
    return value;
  }

 private:
  static constexpr std::int64_t width = sizeof(Value);
  const char* bytes_;
  std::int64_t mask_;
};

template <>
class Reader<bool> {
 public:
  explicit Reader(const arrow::Array& column)
      : bits_(column.data()->GetValues<std::uint8_t>(1, 0)), offset_(column.offset()), mask_(row_mask(column)) {}
  bool operator[](std::int64_t row) const { return at(row & mask_); }
  bool at(std::int64_t row) const { return bit_at(bits_, offset_ + row); }

 private:
  const std::uint8_t* bits_;
  std::int64_t offset_;
  std::int64_t mask_;
};

/// Where the items of one list or map are in the column's values.
struct ItemRange {
  std::int32_t begin;
  std::int32_t end;

  std::int32_t size() const { return end - begin; }
};

template <>
class Reader<ItemRange> {
 public:
  explicit Reader(const arrow::Array& column)
      : offsets_(column.data()->GetValues<std::int32_t>(1)), mask_(row_mask(column)) {}
  ItemRange operator[](std::int64_t row) const { return at(row & mask_); }
  ItemRange at(std::int64_t row) const { return {offsets_[row], offsets_[row + 1]}; }

 private:
  const std::int32_t* offsets_;
  std::int64_t mask_;
};

template <>
class Reader<std::string_view> {
 public:
  explicit Reader(const arrow::Array& column) : ranges_(column), bytes_(column.data()->GetValues<char>(2, 0)) {}
  std::string_view operator[](std::int64_t row) const { return view(ranges_[row]); }
  std::string_view at(std::int64_t row) const { return view(ranges_.at(row)); }

 private:
  std::string_view view(ItemRange range) const {
    return {bytes_ + range.begin, static_cast<std::size_t>(range.size())};
  }

  Reader<ItemRange> ranges_;
  const char* bytes_;
};

using TextReader = Reader<std::string_view>;

/// Whether a column's rows have a value.
class ValidityReader {
 public:
  explicit ValidityReader(const arrow::Array& column);
  bool operator[](std::int64_t row) const { return bit_at(bits_, offset_ + (row & mask_)); }

 private:
  const std::uint8_t* bits_;
  std::int64_t offset_ = 0;
  std::int64_t mask_ = 0;
};

/// The bytes of a text column from its first value to its last.
std::string_view all_text(const arrow::Array& column);

/// Which rows of a result have a value.
class Validity {
 public:
  explicit Validity(std::int64_t rows);
  /// A row is null where any input is.
  explicit Validity(const Inputs& inputs);
  Validity(const Validity&) = delete;
  Validity& operator=(const Validity&) = delete;
  ~Validity();

  bool operator[](std::int64_t row) const { return bit_at(bits_.data(), row); }
  void set_null(std::int64_t row) { bits_[row >> 3] &= static_cast<std::uint8_t>(~(1U << (row & 7))); }
  /// Makes the other rows null, with no branch per row.
  template <class Test>
  void keep_where(Test test) {
    for (std::int64_t first = 0; first < rows_; first += 8) {
      unsigned byte = 0;
      for (std::int64_t row = first; row < std::min(first + 8, rows_); ++row)
        byte |= static_cast<unsigned>(test(row)) << (row & 7);
      bits_[first >> 3] &= static_cast<std::uint8_t>(byte);
    }
  }
  void add_nulls_of(const arrow::Array& column);
  std::int64_t rows() const { return rows_; }
  const std::uint8_t* bits() const { return bits_.data(); }

  /// A column with these nulls, of the buffers that follow Arrow's validity bitmap.
  ArrayPtr finish(const TypePtr& type, arrow::BufferVector buffers, const std::vector<ArrayPtr>& children = {});

 private:
  RawBuffer<std::uint8_t> bits_;
  std::int64_t rows_;
};

/// A column of fixed-width values being filled in. Booleans are written as bytes.
class FixedWriter {
 public:
  FixedWriter(std::int64_t rows, std::int64_t width);
  ~FixedWriter();
  template <class Value>
  Value* values() {
    return reinterpret_cast<Value*>(bytes_.data());
  }
  ArrayPtr finish(const TypePtr& type, Validity& validity);

 private:
  RawBuffer<char> bytes_;
};

/// The bytes of a text column being written. A loop body appends one value.
class TextWriter {
 public:
  /// Starts with room for as much text as the inputs hold.
  explicit TextWriter(const Inputs& inputs);
  ~TextWriter();

  RawBuffer<char>& bytes() { return bytes_; }
  void append(char byte) { bytes_.push_back(byte); }
  void append(std::string_view text) { bytes_.append(text.data(), std::ssize(text)); }
  /// Faster, for part of an input.
  void append_padded(std::string_view text) {
    char* out = bytes_.make_room(std::ssize(text));
    copy_padded(out, text.data(), text.size());
    bytes_.set_end(out + text.size());
  }
  void end_row(std::int64_t row) {
    if (bytes_.size() > INT32_MAX) [[unlikely]]
      refuse_size();
    offsets_[row + 1] = static_cast<std::int32_t>(bytes_.size());
  }
  ArrayPtr finish(const TypePtr& type, Validity& validity);

  [[noreturn]] static void refuse_size();

 private:
  RawBuffer<char> bytes_;
  RawBuffer<std::int32_t> offsets_;
};

/// Copies part of an input into a `RawBuffer`, and returns its end.
inline char* write_padded(char* out, std::string_view text) {
  copy_padded(out, text.data(), text.size());
  return out + text.size();
}

/// A text column whose bytes are known to fit in `room`. `write(out, row)` returns the end of the value that it has
/// written; that end never leaves a register, which makes this faster than a `TextWriter`.
template <class Write>
ArrayPtr write_texts(Validity& validity, const TypePtr& type, std::int64_t room, Write write) {
  if (room > INT32_MAX) TextWriter::refuse_size();
  const std::int64_t rows = validity.rows();
  const std::uint8_t* const valid = validity.bits();
  RawBuffer<char> bytes;
  RawBuffer<std::int32_t> offsets;
  char* const first = bytes.make_room(room);
  std::int32_t* const ends = offsets.make_room(rows + 1) + 1;
  ends[-1] = 0;
  char* out = first;
  for (std::int64_t row = 0; row < rows; ++row) {
    if (bit_at(valid, row)) out = write(out, row);
    ends[row] = static_cast<std::int32_t>(out - first);
  }
  bytes.set_end(out);
  offsets.advance(rows + 1);
  return validity.finish(type, {offsets.finish(), bytes.finish()});
}

/// The same rows with other bytes in place of `all_text`.
ArrayPtr with_bytes(const arrow::Array& column, std::shared_ptr<arrow::Buffer> bytes);

namespace row_loop {

template <class Value>
constexpr bool is_optional = false;
template <class Value>
constexpr bool is_optional<std::optional<Value>> = true;

/// A lone input has as many rows as the result, which saves masking the row.
template <bool lone, class Value>
Value read(const Reader<Value>& reader, std::int64_t row) {
  if constexpr (lone) return reader.at(row);
  return reader[row];
}

template <bool skips_nulls, class Result, class Body, class... Values>
ArrayPtr fixed(const Inputs& inputs, const Body body, const Reader<Values>... readers) {
  using Value = typename std::conditional_t<is_optional<Result>, Result, std::optional<Result>>::value_type;
  [[maybe_unused]] constexpr bool lone = sizeof...(Values) == 1;
  const std::int64_t rows = inputs.rows();
  Validity validity(inputs);
  FixedWriter writer(rows, sizeof(Value));
  auto* __restrict out = writer.values<Value>();
  for (std::int64_t row = 0; row < rows; ++row) {
    if (skips_nulls && !validity[row]) {
      out[row] = Value{};
    } else if constexpr (is_optional<Result>) {
      const Result result = body(read<lone>(readers, row)...);
      out[row] = result.value_or(Value{});
      if (!result) validity.set_null(row);
    } else {
      out[row] = body(read<lone>(readers, row)...);
    }
  }
  return writer.finish(inputs.result_type(), validity);
}

template <class Result, class Body, class... Values>
ArrayPtr text(const Inputs& inputs, const Body& body, const Reader<Values>... readers) {
  constexpr bool lone = sizeof...(Values) == 1;
  const std::int64_t rows = inputs.rows();
  Validity validity(inputs);
  TextWriter writer(inputs);
  for (std::int64_t row = 0; row < rows; ++row) {
    if (validity[row]) {
      if constexpr (std::is_void_v<Result>) {
        body(writer, read<lone>(readers, row)...);
      } else if (!body(writer, read<lone>(readers, row)...)) {
        validity.set_null(row);
      }
    }
    writer.end_row(row);
  }
  return writer.finish(inputs.result_type(), validity);
}

template <class Body, class... Values>
ArrayPtr text_parts(const Inputs& inputs, const Body& body, const Reader<Values>... readers) {
  Validity validity(inputs);
  const std::int64_t room = std::ssize(all_text(*inputs[0])) * (inputs.is_constant(0) ? inputs.rows() : 1);
  return write_texts(validity, inputs.result_type(), room, [=](char* out, std::int64_t row) {
    return write_padded(out, body(read<sizeof...(Values) == 1>(readers, row)...));
  });
}

template <bool skips_nulls, bool writes, class Result, class... Values, class Body, std::size_t... index>
ArrayPtr with_readers(const Inputs& inputs, const Body& body, std::index_sequence<index...> /*unused*/) {
  if constexpr (std::is_same_v<Result, std::string_view>) {
    return text_parts(inputs, body, Reader<Values>(*inputs[index])...);
  } else if constexpr (writes) {
    return text<Result>(inputs, body, Reader<Values>(*inputs[index])...);
  } else {
    return fixed<skips_nulls, Result>(inputs, body, Reader<Values>(*inputs[index])...);
  }
}

template <bool skips_nulls, class Body, class Result, class... Values>
ArrayPtr run(const Inputs& inputs, const Body& body, Result (Body::* /*call*/)(Values...) const) {
  return with_readers<skips_nulls, false, Result, Values...>(inputs, body, std::index_sequence_for<Values...>());
}

template <bool skips_nulls, class Body, class Result, class... Values>
ArrayPtr run(const Inputs& inputs, const Body& body, Result (Body::* /*call*/)(TextWriter&, Values...) const) {
  return with_readers<true, true, Result, Values...>(inputs, body, std::index_sequence_for<Values...>());
}

}  // namespace row_loop

/// Turns a lambda over one row into a typed loop. A row with a null input is null and the lambda does not see it.
/// The lambda returns a value, an optional one, or part of its first input; or it takes a `TextWriter&` first and
/// returns nothing, or false for null.
template <class Body>
ArrayPtr map_rows(const Inputs& inputs, const Body& body) {
  return row_loop::run<true>(inputs, body, &Body::operator());
}

/// The same without a test per row, for a cheap lambda that is safe on whatever lies under a null.
template <class Body>
ArrayPtr map_slots(const Inputs& inputs, const Body& body) {
  return row_loop::run<false>(inputs, body, &Body::operator());
}

/// A column of `rows` nulls.
ArrayPtr null_column(const TypePtr& type, std::int64_t rows);

/// The same buffers as another type of the same layout.
ArrayPtr retyped(const ArrayPtr& column, const TypePtr& type);

/// The items of every row of a list or map column, including any outside a slice of it.
ArrayPtr items_of(const arrow::Array& lists);

/// The same lists with other items, one for each of `items_of`.
ArrayPtr with_items(const arrow::Array& lists, const ArrayPtr& items, const TypePtr& type);

/// The same lists, with no items before the first row's, after the last's or under a null.
ArrayPtr compact_lists(const ArrayPtr& lists);

}  // namespace millrace
