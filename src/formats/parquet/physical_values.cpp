#include "formats/parquet/physical_values.h"

#include <parquet/schema.h>
#include <parquet/statistics.h>

#include <cmath>

namespace millrace::parquet_pages {
namespace {

/// A decimal's low bytes come first, so one that fits an integer is read as a `From` with a `stride`.
template <class To, class From, int stride = 1>
RawBuffer<char> gather(const Leaf& leaf, std::int64_t multiplier = 1, std::int64_t divisor = 1) {
  RawBuffer<char> bytes;
  const std::int64_t size = std::ssize(leaf.present) * std::int64_t{sizeof(To)};
  auto* const first = reinterpret_cast<To*>(bytes.make_room(size));
  const From* values = leaf.values->data()->GetValues<From>(1, leaf.values->offset() * stride);
  To* output = first;
  if (multiplier == divisor) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 is a number here, and keeps its sign.
    for (const std::int64_t row : leaf.present) *output++ = static_cast<To>(values[row * stride]);
  } else {
    for (const std::int64_t row : leaf.present) *output++ = static_cast<To>(values[row] * multiplier / divisor);
  }
  bytes.advance(size);
  return bytes;
}

RawBuffer<char> gather_bytes(const Leaf& leaf, int width) {
  const int stride = leaf.values->type()->byte_width();
  const char* values = leaf.values->data()->GetValues<char>(1, leaf.values->offset() * stride);
  const bool big_endian = arrow::is_decimal(leaf.values->type_id());
  RawBuffer<char> bytes;
  for (const std::int64_t row : leaf.present) {
    bytes.append(values + (row * stride), width);
    if (big_endian) std::reverse(bytes.end() - width, bytes.end());
  }
  return bytes;
}

RawBuffer<char> gather_booleans(const Leaf& leaf) {
  const auto& values = static_cast<const arrow::BooleanArray&>(*leaf.values);
  RawBuffer<char> bytes;
  for (const std::int64_t row : leaf.present) bytes.push_back(values.Value(row) ? 1 : 0);
  return bytes;
}

template <class Type>
std::int64_t milliseconds_if_seconds(const arrow::DataType& type) {
  return static_cast<const Type&>(type).unit() == arrow::TimeUnit::SECOND ? 1000 : 1;
}

template <class Number>
std::vector<std::string> extreme_numbers(std::string_view bytes) {
  using Limits = std::numeric_limits<Number>;
  Number least = Limits::has_infinity ? Limits::infinity() : Limits::max();
  Number greatest = Limits::has_infinity ? -Limits::infinity() : Limits::min();
  bool unordered = false;
  for (const Number number : std::span(reinterpret_cast<const Number*>(bytes.data()), bytes.size() / sizeof(Number))) {
    least = std::min(least, number);
    greatest = std::max(greatest, number);
    if constexpr (Limits::has_quiet_NaN) unordered |= std::isnan(number);
  }
  // Readers disagree on where NaN sorts, and would skip rows wrongly.
  if (unordered || bytes.empty()) return {};
  if constexpr (Limits::has_quiet_NaN) {
    if (least == 0) least = -Number{0};
    if (greatest == 0) greatest = 0;
  }
  const auto bytes_of = [](Number number) {
    return std::string(reinterpret_cast<const char*>(&number), sizeof number);
  };
  return {bytes_of(least), bytes_of(greatest)};
}

}  // namespace

int width_of(const parquet::ColumnDescriptor& column) {
  if (column.physical_type() == parquet::Type::BYTE_ARRAY) return 0;
  if (column.physical_type() == parquet::Type::FIXED_LEN_BYTE_ARRAY) return column.type_length();
  return parquet::GetTypeByteSize(column.physical_type());
}

RawBuffer<char> physical_values(const Leaf& leaf, const parquet::ColumnDescriptor& column) {
  using arrow::Type;
  constexpr std::int64_t day_milliseconds = 86'400'000;
  const int width = width_of(column);
  if (column.physical_type() == parquet::Type::FIXED_LEN_BYTE_ARRAY) return gather_bytes(leaf, width);
  const arrow::DataType& type = *leaf.values->type();
  switch (type.id()) {
    case Type::BOOL:
      return gather_booleans(leaf);
    case Type::INT8:
      return gather<std::int32_t, std::int8_t>(leaf);
    case Type::UINT8:
      return gather<std::int32_t, std::uint8_t>(leaf);
    case Type::INT16:
      return gather<std::int32_t, std::int16_t>(leaf);
    case Type::UINT16:
      return gather<std::int32_t, std::uint16_t>(leaf);
    case Type::DATE64:
      return gather<std::int32_t, std::int64_t>(leaf, 1, day_milliseconds);
    case Type::TIME32:
      return gather<std::int32_t, std::int32_t>(leaf, milliseconds_if_seconds<arrow::Time32Type>(type));
    case Type::TIMESTAMP:
      return gather<std::int64_t, std::int64_t>(leaf, milliseconds_if_seconds<arrow::TimestampType>(type));
    case Type::DECIMAL128:
      return width == 4 ? gather<std::int32_t, std::int64_t, 2>(leaf) : gather<std::int64_t, std::int64_t, 2>(leaf);
    default:
      return width == 4 ? gather<std::int32_t, std::int32_t>(leaf) : gather<std::int64_t, std::int64_t>(leaf);
  }
}

std::vector<std::string> extremes_of(std::string_view values, const parquet::ColumnDescriptor& column) {
  const bool is_signed = column.sort_order() == parquet::SortOrder::SIGNED;
  switch (column.physical_type()) {
    case parquet::Type::BOOLEAN:
      return extreme_numbers<std::uint8_t>(values);
    case parquet::Type::INT32:
      return is_signed ? extreme_numbers<std::int32_t>(values) : extreme_numbers<std::uint32_t>(values);
    case parquet::Type::INT64:
      return is_signed ? extreme_numbers<std::int64_t>(values) : extreme_numbers<std::uint64_t>(values);
    case parquet::Type::FLOAT:
      return extreme_numbers<float>(values);
    case parquet::Type::DOUBLE:
      return extreme_numbers<double>(values);
    default:
      return {};
  }
}

parquet::EncodedStatistics statistics_of(const std::vector<Page>& pages, const parquet::ColumnDescriptor& column) {
  std::vector<std::string> extremes;
  std::int64_t null_count = 0;
  bool ordered = true;
  for (const Page& page : pages) {
    null_count += page.null_count;
    if (page.extremes.empty() && page.null_count < page.level_count) ordered = false;
    extremes.insert(extremes.end(), page.extremes.begin(), page.extremes.end());
  }
  parquet::EncodedStatistics statistics;
  statistics.set_null_count(null_count);
  statistics.set_is_signed(column.sort_order() == parquet::SortOrder::SIGNED);
  if (!ordered || extremes.empty()) return statistics;

  if (width_of(column) > 0) {
    RawBuffer<char> aligned;
    for (const std::string& extreme : extremes) aligned.append(extreme.data(), std::ssize(extreme));
    extremes = extremes_of(view_of(aligned), column);
  } else {
    std::ranges::sort(extremes);
  }
  if (std::max(extremes.front().size(), extremes.back().size()) > longest_extreme) return statistics;
  statistics.set_min(extremes.front()).set_max(extremes.back());
  statistics.is_min_value_exact = statistics.is_max_value_exact = true;
  return statistics;
}

}  // namespace millrace::parquet_pages
