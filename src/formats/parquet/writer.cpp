#include "formats/parquet/writer.h"

#include <arrow/array/concatenate.h>

#include <atomic>
#include <map>
#include <mutex>

#include "base/text.h"
#include "formats/parquet/file_assembler.h"
#include "types/take.h"

namespace millrace {
namespace parquet_pages {
namespace {

constexpr std::int64_t page_rows = std::int64_t{1} << 15;
constexpr std::int64_t group_rows = std::int64_t{1} << 19;
constexpr std::int64_t group_bytes = std::int64_t{24} << 20;
/// What all open writers together may hold before they cut their row groups short.
constexpr std::int64_t shared_bytes = std::int64_t{96} << 20;
/// A batch below both of these would make pages too small to compress well, so it waits to join its neighbours.
constexpr std::int64_t small_batch_rows = 512;
constexpr std::int64_t small_batch_bytes = std::int64_t{256} << 10;

/// Consecutive rows: a small batch as it came, or a page of each leaf.
struct Piece {
  Batch batch;
  std::vector<Page> pages;
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
};

struct Pieces final : TableWriter::Prepared {
  std::vector<Piece> pieces;
};

/// One writer's part of the memory that all of them hold.
class Holding {
 public:
  Holding() { ++writers; }
  Holding(const Holding&) = delete;
  Holding& operator=(const Holding&) = delete;
  ~Holding() {
    release();
    --writers;
  }

  void add(std::int64_t bytes) {
    own_ += bytes;
    total += bytes;
  }
  void release() { total -= std::exchange(own_, 0); }
  bool too_much(std::int64_t shared_limit) const {
    return own_ >= group_bytes || (total >= shared_limit && own_ * writers >= shared_limit);
  }

 private:
  static inline std::atomic<std::int64_t> total = 0;
  static inline std::atomic<std::int64_t> writers = 0;
  std::int64_t own_ = 0;
};

bool have_same_types(const Batch& left, const Batch& right) {
  return std::ranges::equal(left.columns, right.columns, [](const ArrayPtr& one, const ArrayPtr& other) {
    return one->type()->Equals(*other->type());
  });
}

Batch concatenated(std::span<const Piece> pieces) {
  Batch whole;
  for (const Piece& piece : pieces) whole.rows += piece.rows;
  arrow::ArrayVector parts(pieces.size());
  for (std::size_t column = 0; column < pieces.front().batch.columns.size(); ++column) {
    std::ranges::transform(pieces, parts.begin(), [&](const Piece& piece) { return piece.batch.columns[column]; });
    whole.columns.push_back(checked(arrow::Concatenate(parts)));
  }
  return whole;
}

class ParquetWriter final : public TableWriter {
 public:
  ParquetWriter(const arrow::Schema& schema, arrow::Compression::type codec,
                std::shared_ptr<arrow::io::OutputStream> stream, const Resources& resources)
      : file_(schema, codec, std::move(stream)),
        codec_(codec),
        shared_limit_(std::min(shared_bytes, resources.memory_bytes / 4)) {}

  std::unique_ptr<Prepared> prepare(const Batch& batch) const override {
    auto prepared = std::make_unique<Pieces>();
    if (batch.rows == 0) return prepared;
    if (batch.rows < small_batch_rows && bytes_of(batch) < small_batch_bytes) {
      constexpr std::int64_t array_overhead = 1024;
      const std::int64_t bytes = bytes_of(batch) + (array_overhead * file_.leaf_count());
      prepared->pieces.push_back({.batch = batch, .rows = batch.rows, .bytes = bytes});
    } else {
      PageEncoder encoder(codec_);
      const std::int64_t parts = ((batch.rows - 1) / page_rows) + 1;
      for (std::int64_t part = 0; part < parts; ++part) {
        prepared->pieces.push_back(encode(batch, batch.rows * part / parts, batch.rows * (part + 1) / parts, encoder));
      }
    }
    for (const Piece& piece : prepared->pieces) prepared->bytes += piece.bytes;
    return prepared;
  }

  FollowUp append(std::unique_ptr<Prepared> prepared) override {
    holding_.add(prepared->bytes);
    for (Piece& piece : static_cast<Pieces&>(*prepared).pieces) {
      gathered_rows_ += piece.rows;
      gathered_.push_back(std::move(piece));
    }
    return gathered_rows_ >= group_rows || holding_.too_much(shared_limit_) ? end_group() : FollowUp();
  }

  void finish() override {
    if (const FollowUp last = end_group()) last();
    file_.finish();
  }

 private:
  Piece encode(const Batch& batch, std::int64_t begin, std::int64_t end, PageEncoder& encoder) const {
    Piece piece{.rows = end - begin};
    piece.pages.reserve(file_.leaf_count());
    const std::function<void(Leaf)> add_page = [&](Leaf leaf) {
      piece.pages.push_back(encoder.encode(std::move(leaf), file_.leaf(static_cast<int>(piece.pages.size()))));
      piece.bytes += piece.pages.back().bytes();
    };
    for (int index = 0; index < file_.schema().num_fields(); ++index) {
      const ArrayPtr& column = batch.columns[index];
      for_each_leaf(*file_.schema().field(index), piece.rows == batch.rows ? column : column->Slice(begin, piece.rows),
                    add_page);
    }
    return piece;
  }

  FollowUp end_group() {
    if (gathered_.empty()) return {};
    holding_.release();
    gathered_rows_ = 0;
    auto pieces = std::make_shared<std::vector<Piece>>(std::exchange(gathered_, {}));
    return [this, pieces, number = groups_begun_++] { write_in_order(number, join(std::move(*pieces))); };
  }

  RowGroup join(std::vector<Piece> pieces) const {
    PageEncoder encoder(codec_);
    RowGroup group;
    std::vector<std::vector<Page>> columns(file_.leaf_count());
    for (auto piece = pieces.begin(), next = piece; piece != pieces.end(); piece = next) {
      next = piece + 1;
      if (piece->batch.rows > 0) {
        for (std::int64_t rows = piece->rows; next != pieces.end() && rows < page_rows && next->batch.rows > 0 &&
                                              have_same_types(piece->batch, next->batch);) {
          rows += next++->rows;
        }
        const Batch batch = concatenated({piece, next});
        *piece = encode(batch, 0, batch.rows, encoder);
      }
      group.rows += piece->rows;
      for (std::size_t leaf = 0; leaf < columns.size(); ++leaf) columns[leaf].push_back(std::move(piece->pages[leaf]));
    }
    for (int leaf = 0; leaf < file_.leaf_count(); ++leaf) {
      group.chunks.push_back(encoder.join(std::move(columns[leaf]), file_.leaf(leaf)));
    }
    return group;
  }

  void write_in_order(std::int64_t number, RowGroup group) {
    const std::scoped_lock lock(writing_);
    joined_.emplace(number, std::move(group));
    while (const auto next = joined_.extract(groups_written_)) {
      file_.write(next.mapped());
      ++groups_written_;
    }
  }

  FileAssembler file_;
  arrow::Compression::type codec_;
  std::int64_t shared_limit_;

  std::vector<Piece> gathered_;
  std::int64_t gathered_rows_ = 0;
  Holding holding_;
  std::int64_t groups_begun_ = 0;

  std::mutex writing_;
  std::map<std::int64_t, RowGroup> joined_;  ///< Those that wait for an earlier one.
  std::int64_t groups_written_ = 0;
};

}  // namespace
}  // namespace parquet_pages

arrow::Compression::type parquet_codec_named(std::string_view name) {
  using Codec = arrow::Compression;
  static const std::map<std::string, Codec::type> codecs = {
      {"", Codec::SNAPPY},           {"snappy", Codec::SNAPPY},
      {"none", Codec::UNCOMPRESSED}, {"uncompressed", Codec::UNCOMPRESSED},
      {"gzip", Codec::GZIP},         {"zstd", Codec::ZSTD},
      {"lz4", Codec::LZ4},           {"brotli", Codec::BROTLI}};
  const auto found = codecs.find(ascii_lower(name));
  if (found != codecs.end()) return found->second;
  throw Error("unknown-compression", "Parquet cannot be compressed as `{}`", name)
      .hint("use snappy, gzip, zstd, lz4, brotli or none");
}

std::unique_ptr<TableWriter> open_parquet_writer(const arrow::Schema& schema, arrow::Compression::type codec,
                                                 std::shared_ptr<arrow::io::OutputStream> stream,
                                                 const Resources& resources) {
  return std::make_unique<parquet_pages::ParquetWriter>(schema, codec, std::move(stream), resources);
}

void join_parquet_files(const arrow::Schema& schema, arrow::Compression::type codec,
                        const std::vector<StoredFile>& files, std::shared_ptr<arrow::io::OutputStream> stream,
                        const Cancellation& cancellation) {
  parquet_pages::FileAssembler joined(schema, codec, std::move(stream));
  for (const StoredFile& file : files) joined.copy_groups(open_file(file), cancellation);
  joined.finish();
}

}  // namespace millrace
