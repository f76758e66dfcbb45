#include "functions/vector_loops.h"

// Under the sanitizers GCC cannot compile some AVX-512 operations.
#ifdef __SANITIZE_ADDRESS__
#define HWY_DISABLED_TARGETS (HWY_AVX2 - 1)
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "functions/vector_loops.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// At most eight lanes, so that the bits of a vector lie in one byte.
template <class Value>
using Tag = hn::CappedTag<Value, 8>;

constexpr std::int64_t rows_ahead = 512;

template <class Value>
class Lanes {
 public:
  explicit Lanes(const arrow::Array& column)
      : values_(column.data()->GetValues<Value>(1)), rows_(column.length()), whole_rows_(rows_ - 7) {
    if (rows_ != 1) return;
    copies_.fill(*values_);
    values_ = copies_.data();
    whole_rows_ = INT64_MAX;
    mask_ = 0;
  }
  Lanes(const Lanes&) = delete;
  Lanes& operator=(const Lanes&) = delete;
  ~Lanes() = default;

  HWY_INLINE hn::Vec<Tag<Value>> at(std::int64_t row) const {
    if (HWY_LIKELY(row < whole_rows_)) return hn::LoadU(Tag<Value>(), values_ + (row & mask_));
    return hn::LoadN(Tag<Value>(), values_ + row, static_cast<std::size_t>(std::max<std::int64_t>(0, rows_ - row)));
  }

  /// Calls `visit(first)` for each block of 64 rows that needs no bounds check, and returns the first row left.
  template <class Visit>
  HWY_INLINE std::int64_t for_each_block(std::int64_t rows, const Visit& visit) const {
    std::int64_t first = 0;
    for (; first + 64 <= rows; first += 64) {
      prefetch(first);
      visit(first);
    }
    return first;
  }
  /// These loops wait on memory, and the processor does not read ahead into another page by itself.
  HWY_INLINE void prefetch(std::int64_t first) const {
    for (std::size_t row = 0; row < 64; row += 64 / sizeof(Value))
      hwy::Prefetch(values_ + ((first + rows_ahead + row) & mask_));
  }
  HWY_INLINE hn::Vec<Tag<Value>> in_block(std::int64_t row) const {
    return hn::LoadU(Tag<Value>(), values_ + (row & mask_));
  }

 private:
  const Value* values_;
  std::int64_t rows_;
  /// A whole vector can be loaded from any row before this.
  std::int64_t whole_rows_;
  std::int64_t mask_ = -1;
  std::array<Value, 8> copies_{};
};

template <Comparison comparison, class Value>
HWY_INLINE std::uint64_t bits_where(hn::Vec<Tag<Value>> left, hn::Vec<Tag<Value>> right) {
  auto holds = comparison == Comparison::equal ? hn::Eq(left, right) : hn::Lt(left, right);
  if constexpr (std::is_floating_point_v<Value>) {  // NaN equals itself, and is above all else.
    const auto left_is_nan = hn::IsNaN(left);
    holds =
        hn::Or(holds, hn::And(hn::IsNaN(right), comparison == Comparison::equal ? left_is_nan : hn::Not(left_is_nan)));
  }
  return hn::BitsFromMask(Tag<Value>(), holds);
}

template <Comparison comparison, class Value>
void compare_as(const Lanes<Value>& lefts, const Lanes<Value>& rights, std::int64_t rows,
                std::uint8_t* HWY_RESTRICT out) {
  constexpr auto lanes = static_cast<std::int64_t>(hn::MaxLanes(Tag<Value>()));
  const std::int64_t rest = lefts.for_each_block(rows, [&](std::int64_t first) HWY_ATTR {
    rights.prefetch(first);
    std::uint64_t word = 0;
    HWY_UNROLL(8)
    for (std::int64_t lane = 0; lane < 64; lane += lanes) {
      word |= bits_where<comparison, Value>(lefts.in_block(first + lane), rights.in_block(first + lane)) << lane;
    }
    std::memcpy(out + (first / 8), &word, sizeof word);
  });
  for (std::int64_t first = rest; first < rows; first += 8) {
    std::uint64_t byte = 0;
    for (std::int64_t lane = 0; lane < 8; lane += lanes) {
      byte |= bits_where<comparison, Value>(lefts.at(first + lane), rights.at(first + lane)) << lane;
    }
    out[first / 8] = static_cast<std::uint8_t>(byte);
  }
}

void compare_columns(Comparison comparison, const arrow::Array& left, const arrow::Array& right, std::int64_t rows,
                     std::uint8_t* out) {
  const auto typed = [&]<class Value>(Value) {
    const auto loop =
        comparison == Comparison::equal ? compare_as<Comparison::equal, Value> : compare_as<Comparison::lesser, Value>;
    loop(Lanes<Value>(left), Lanes<Value>(right), rows, out);
  };
  if (left.type_id() == arrow::Type::DOUBLE) return typed(double{});
  left.type()->byte_width() == 4 ? typed(std::int32_t{}) : typed(std::int64_t{});
}

template <class Value>
void blend_as(const std::uint8_t* marks, const Lanes<Value>& values, std::span<const char> other_bytes, void* out) {
  const Tag<Value> tag;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(tag));
  const auto rows = static_cast<std::int64_t>(other_bytes.size() / sizeof(Value));
  const auto* others = reinterpret_cast<const Value*>(other_bytes.data());
  const auto lane_bits = hn::Shl(hn::Set(tag, 1), hn::Iota(tag, 0));
  const std::int64_t rest = values.for_each_block(rows, [&](std::int64_t first) HWY_ATTR {
    std::uint64_t word = 0;
    std::memcpy(&word, marks + (first / 8), sizeof word);
    HWY_UNROLL(8)
    for (std::int64_t row = first; row < first + 64; row += lanes, word >>= lanes) {
      const auto is_marked = hn::TestBit(hn::Set(tag, static_cast<Value>(word)), lane_bits);
      hn::StoreU(hn::IfThenElse(is_marked, values.in_block(row), hn::LoadU(tag, others + row)), tag,
                 static_cast<Value*>(out) + row);
    }
  });
  for (std::int64_t row = rest; row < rows; row += lanes) {
    const auto is_marked = hn::TestBit(hn::Set(tag, static_cast<Value>(marks[row >> 3] >> (row & 7))), lane_bits);

    const auto other = rows - row >= lanes ? hn::LoadU(tag, others + row)
                                           : hn::LoadN(tag, others + row, static_cast<std::size_t>(rows - row));
    hn::StoreU(hn::IfThenElse(is_marked, values.at(row), other), tag, static_cast<Value*>(out) + row);
  }
}

void blend_column(const std::uint8_t* marks, const arrow::Array& values, std::span<const char> others, void* out) {
  if (values.type()->byte_width() == 4) return blend_as(marks, Lanes<std::uint32_t>(values), others, out);
  blend_as(marks, Lanes<std::uint64_t>(values), others, out);
}

bool round_column(std::span<const double> values, double unit, double* out) {
  const Tag<double> tag;
  const auto units = hn::Set(tag, unit);
  auto is_exact = hn::FirstN(tag, hn::Lanes(tag));
  for (std::size_t row = 0; row < values.size(); row += hn::Lanes(tag)) {
    const auto value =
        values.size() - row >= 8 ? hn::LoadU(tag, &values[row]) : hn::LoadN(tag, &values[row], values.size() - row);
    const auto size = hn::Abs(value);
    const auto below = hn::Trunc(hn::Mul(size, units));
    is_exact = hn::And(is_exact, hn::Lt(below, hn::Set(tag, 1e12)));
    // The half between the two candidates has under 15 digits, so only the double that prints as it equals it.
    const auto half = hn::Div(hn::Add(below, hn::Set(tag, 0.5)), units);
    const auto rounded = hn::Div(hn::Add(below, hn::IfThenElseZero(hn::Ge(size, half), hn::Set(tag, 1.0))), units);
    hn::StoreU(hn::Add(hn::CopySign(rounded, value), hn::Zero(tag)), tag, out + row);  // The sum makes -0.0 into 0.0.
  }
  return hn::AllTrue(tag, is_exact);
}

}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace {

HWY_EXPORT(compare_columns);
HWY_EXPORT(blend_column);
HWY_EXPORT(round_column);

Bits compare_numbers(Comparison comparison, const arrow::Array& left, const arrow::Array& right, std::int64_t rows) {
  Bits holds(rows, false);
  HWY_DYNAMIC_DISPATCH(compare_columns)(comparison, left, right, rows, holds.bytes());
  return holds;
}

void blend(const Bits& marks, const arrow::Array& values, std::span<const char> others, void* out) {
  HWY_DYNAMIC_DISPATCH(blend_column)(marks.bytes(), values, others, out);
}

bool round_half_up(std::span<const double> values, double unit, double* out) {
  return HWY_DYNAMIC_DISPATCH(round_column)(values, unit, out);
}

}  // namespace millrace
#endif
