#include "types/text_builder.h"

#include <arrow/util/bit_util.h>

#include <limits>

#include "base/diagnostic.h"

namespace millrace {

void NullRows::add(std::int64_t first, std::int64_t count) {
  if (!runs_.empty() && runs_.back().first + runs_.back().count == first) {
    runs_.back().count += count;
  } else {
    runs_.push_back({first, count});
  }
  count_ += count;
}

std::shared_ptr<arrow::Buffer> NullRows::finish(std::int64_t rows) {
  if (count_ == 0) return nullptr;
  RawBuffer<std::uint8_t> bits;
  bits.append_copies(0xFF, arrow::bit_util::BytesForBits(rows));
  for (const Run& run : runs_) {
    if (run.count == 1) {
      arrow::bit_util::ClearBit(bits.data(), run.first);
    } else {
      arrow::bit_util::SetBitsTo(bits.data(), run.first, run.count, false);
    }
  }
  *this = {};
  return bits.finish();
}

ArrayPtr TextBuilder::finish(const TypePtr& type) {
  if (bytes_.size() > std::numeric_limits<std::int32_t>::max()) {
    throw Error("too-large", "one batch of a column holds more than 2 GB of text");
  }
  const std::int64_t length = rows();
  const std::int64_t null_count = nulls_.count();
  auto data =
      arrow::ArrayData::Make(type, length, {nulls_.finish(length), offsets_.finish(), bytes_.finish()}, null_count);
  offsets_.push_back(0);
  return arrow::MakeArray(data);
}

}  // namespace millrace
