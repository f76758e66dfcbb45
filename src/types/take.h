#pragma once

#include <cstdint>
#include <span>

#include "types/batch.h"

namespace millrace {

/// Row numbers within a batch. A negative one stands for a null row.
using Rows = std::span<const std::int32_t>;

/// The given rows of a column of any type, in the given order.
ArrayPtr take(const ArrayPtr& column, Rows rows);
Batch take(const Batch& batch, Rows rows);

/// A struct's field, null wherever the struct is.
ArrayPtr field_of(const arrow::Array& structs, int field);

/// A column that nothing reads.
ArrayPtr unread_column(std::int64_t rows);

/// The bytes that a column or a batch takes. A slice counts only its own rows.
std::int64_t bytes_of(const arrow::Array& column);
std::int64_t bytes_of(const Batch& batch);

}  // namespace millrace
