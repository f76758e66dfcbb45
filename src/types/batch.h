#pragma once

#include <arrow/array.h>
#include <arrow/result.h>
#include <arrow/type.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace millrace {

using ArrayPtr = std::shared_ptr<arrow::Array>;
using TypePtr = std::shared_ptr<arrow::DataType>;

/// Rows of a stream. Columns have no names here: names end at the binder.
/// A column or struct field that nothing reads may be an array of Arrow's null type, whatever its declared type.
struct Batch {
  std::vector<ArrayPtr> columns;
  std::int64_t rows = 0;
};

using BatchHandler = std::function<void(Batch)>;

/// A column's position, then a field's position at each struct below it. Lists on the way are passed through.
using ColumnPath = std::vector<int>;

/// Turns a failure of Arrow into an `Error`.
void check(const arrow::Status& status);

template <class Value>
Value checked(arrow::Result<Value> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace millrace
