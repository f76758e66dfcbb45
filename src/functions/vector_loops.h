#pragma once

#include <cstdint>
#include <span>

#include "functions/bits.h"

/// The few loops that a compiler will not vectorise well and that flows run most. A column may be constant, and its
/// nulls are ignored. An output is in a `RawBuffer`, whose padding they may write.
namespace millrace {

enum class Comparison : std::uint8_t { equal, lesser };

/// For two columns of doubles, or of integers of 4 or 8 bytes.
Bits compare_numbers(Comparison comparison, const arrow::Array& left, const arrow::Array& right, std::int64_t rows);

/// Takes the marked rows from a column whose values have 4 or 8 bytes, and the rest from `others`, which may be `out`.
void blend(const Bits& marks, const arrow::Array& values, std::span<const char> others, void* out);

/// Rounds half away from zero to multiples of one over `unit`, a power of ten, going by the digits that a value
/// prints as. False if some value has too many digits for that to be exact.
bool round_half_up(std::span<const double> values, double unit, double* out);

}  // namespace millrace
