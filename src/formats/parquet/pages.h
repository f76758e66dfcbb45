#pragma once

#include <arrow/util/compression.h>
#include <parquet/types.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/parquet/dictionary.h"
#include "formats/parquet/levels.h"

namespace parquet {
class ColumnDescriptor;
}  // namespace parquet

namespace millrace::parquet_pages {

/// One leaf of one batch. It is encoded by the thread that made the batch, while the values are in its cache.
struct Page {
  /// A page with few distinct values waits for the dictionary of its whole column chunk.
  struct Coded {
    RawBuffer<char> levels;
    ValueList distinct;
    RawBuffer<std::uint16_t> codes;
  };

  std::int64_t level_count = 0;
  std::int64_t null_count = 0;
  /// The least and the greatest value, as bytes; empty if there are none.
  std::vector<std::string> extremes;
  std::optional<Coded> coded;

  std::shared_ptr<arrow::Buffer> body;  ///< Compressed. Null while `coded` is set.
  std::int64_t uncompressed_size = 0;
  parquet::Encoding::type encoding = parquet::Encoding::PLAIN;

  std::int64_t bytes() const;
};

/// A leaf's pages in one row group, ready to write.
struct Chunk {
  std::shared_ptr<arrow::Buffer> dictionary;  ///< Not compressed. May be null.
  std::int32_t dictionary_size = 0;
  std::vector<Page> pages;
};

/// Encodes pages on one thread.
class PageEncoder {
 public:
  explicit PageEncoder(arrow::Compression::type codec);

  Page encode(Leaf leaf, const parquet::ColumnDescriptor& column);

  /// Gives the pages one dictionary, for as long as it stays small; those after that are written plain.
  Chunk join(std::vector<Page> pages, const parquet::ColumnDescriptor& column);

 private:
  template <class Values>
  void encode_values(const Values& values, RawBuffer<char> levels, bool with_lengths, Page& page);
  void begin_body(const RawBuffer<char>& levels);
  void end_body(parquet::Encoding::type encoding, Page& page);

  std::unique_ptr<arrow::util::Codec> codec_;
  RawBuffer<char> body_;
  RawBuffer<char> compressed_;
  RawBuffer<std::uint32_t> numbers_;
};

}  // namespace millrace::parquet_pages
