#include "formats/parquet/file_assembler.h"

#include <arrow/io/interfaces.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_page.h>
#include <parquet/column_writer.h>
#include <parquet/file_reader.h>
#include <parquet/file_writer.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include "formats/parquet/physical_values.h"
#include "formats/parquet/stored_schema.h"
#include "stores/copy_range.h"

namespace millrace::parquet_pages {
namespace {

/// Gathers small pages and their headers into large writes, and counts the bytes, since a pipe cannot.
class GatheringStream final : public arrow::io::OutputStream {
 public:
  explicit GatheringStream(std::shared_ptr<arrow::io::OutputStream> target) : target_(std::move(target)) {}

  using arrow::io::OutputStream::Write;
  arrow::Status Write(const void* bytes, std::int64_t count) override {
    constexpr std::int64_t write_bytes = std::int64_t{256} << 10;
    position_ += count;
    if (count >= write_bytes) {
      write_gathered();
      return target_->Write(bytes, count);
    }
    gathered_.append(static_cast<const char*>(bytes), count);
    if (gathered_.size() >= write_bytes) write_gathered();
    return arrow::Status::OK();
  }
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

  /// Leaves nothing in memory.
  void drain() {
    write_gathered();
    gathered_ = {};
  }

 private:
  void write_gathered() {
    if (!gathered_.empty()) check(target_->Write(view_of(gathered_)));
    gathered_.clear();
  }

  std::shared_ptr<arrow::io::OutputStream> target_;
  RawBuffer<char> gathered_;
  std::int64_t position_ = 0;
};

}  // namespace

struct FileAssembler::State {
  std::shared_ptr<arrow::Schema> schema;
  arrow::Compression::type codec;
  std::shared_ptr<GatheringStream> stream;
  std::shared_ptr<parquet::SchemaDescriptor> leaves;
  std::unique_ptr<parquet::FileMetaDataBuilder> footer;

  /// Returns the chunk's size before compression.
  std::int64_t write_chunk(const Chunk& chunk, parquet::ColumnChunkMetaDataBuilder& metadata) const {
    using parquet::Encoding;
    const auto writer = parquet::PageWriter::Open(stream, codec, &metadata);
    std::int64_t bytes = 0;
    if (chunk.dictionary)
      bytes += writer->WriteDictionaryPage({chunk.dictionary, chunk.dictionary_size, Encoding::PLAIN});
    for (const Page& page : chunk.pages) {
      bytes += writer->WriteDataPage(parquet::DataPageV1(page.body, static_cast<std::int32_t>(page.level_count),
                                                         page.encoding, Encoding::RLE, Encoding::RLE,
                                                         page.uncompressed_size));
    }
    metadata.SetStatistics(statistics_of(chunk.pages, *metadata.descr()));
    const bool has_dictionary = chunk.dictionary != nullptr;
    writer->Close(has_dictionary, has_dictionary && chunk.pages.back().encoding == Encoding::PLAIN);
    return bytes;
  }

  void copy_chunk(arrow::io::RandomAccessFile& file, const parquet::ColumnChunkMetaData& chunk,
                  parquet::ColumnChunkMetaDataBuilder& metadata, const Cancellation& cancellation) const {
    const bool has_dictionary = chunk.has_dictionary_page();
    const std::int64_t old_start = has_dictionary ? chunk.dictionary_page_offset() : chunk.data_page_offset();
    const std::int64_t start = checked(stream->Tell());
    copy_range(file, old_start, chunk.total_compressed_size(), *stream, cancellation);
    std::map<parquet::Encoding::type, std::int32_t> dictionary_pages;
    std::map<parquet::Encoding::type, std::int32_t> data_pages;
    for (const parquet::PageEncodingStats& pages : chunk.encoding_stats())
      (pages.page_type == parquet::PageType::DICTIONARY_PAGE ? dictionary_pages : data_pages)[pages.encoding] =
          pages.count;
    if (const auto stored = chunk.encoded_statistics()) {
      parquet::EncodedStatistics statistics = *stored;
      statistics.set_is_signed(metadata.descr()->sort_order() == parquet::SortOrder::SIGNED);
      metadata.SetStatistics(statistics);
    }
    metadata.Finish(chunk.num_values(), has_dictionary ? start : 0, -1, start + chunk.data_page_offset() - old_start,
                    chunk.total_compressed_size(), chunk.total_uncompressed_size(), has_dictionary,
                    has_dictionary && data_pages.contains(parquet::Encoding::PLAIN), dictionary_pages, data_pages);
  }
};

FileAssembler::FileAssembler(const arrow::Schema& schema, arrow::Compression::type codec,
                             std::shared_ptr<arrow::io::OutputStream> stream) {
  state_ = std::make_unique<State>(plain_schema(schema), codec, std::make_shared<GatheringStream>(std::move(stream)));
  const auto properties =
      parquet::WriterProperties::Builder().compression(codec)->enable_store_decimal_as_integer()->build();
  check(parquet::arrow::ToParquetSchema(state_->schema.get(), *properties, &state_->leaves));
  state_->footer = parquet::FileMetaDataBuilder::Make(state_->leaves.get(), properties);
  check(state_->stream->Write("PAR1"));
}

FileAssembler::~FileAssembler() = default;

const arrow::Schema& FileAssembler::schema() const { return *state_->schema; }
int FileAssembler::leaf_count() const { return state_->leaves->num_columns(); }
const parquet::ColumnDescriptor& FileAssembler::leaf(int index) const { return *state_->leaves->Column(index); }

void FileAssembler::write(const RowGroup& group) {
  parquet::RowGroupMetaDataBuilder* metadata = state_->footer->AppendRowGroup();
  metadata->set_num_rows(group.rows);
  std::int64_t bytes = 0;
  for (const Chunk& chunk : group.chunks) bytes += state_->write_chunk(chunk, *metadata->NextColumnChunk());
  metadata->Finish(bytes);
  state_->stream->drain();
}

void FileAssembler::copy_groups(const std::shared_ptr<arrow::io::RandomAccessFile>& file,
                                const Cancellation& cancellation) {
  const std::shared_ptr<parquet::FileMetaData> footer = parquet::ReadMetaData(file);
  for (int number = 0; number < footer->num_row_groups(); ++number) {
    const auto group = footer->RowGroup(number);
    parquet::RowGroupMetaDataBuilder* metadata = state_->footer->AppendRowGroup();
    metadata->set_num_rows(group->num_rows());
    for (int leaf = 0; leaf < group->num_columns(); ++leaf)
      state_->copy_chunk(*file, *group->ColumnChunk(leaf), *metadata->NextColumnChunk(), cancellation);
    metadata->Finish(group->total_byte_size());
  }
}

void FileAssembler::finish() {
  const auto footer = state_->footer->Finish(footer_entry_of(*state_->schema));
  parquet::WriteFileMetaData(*footer, state_->stream.get());
  state_->stream->drain();
}

}  // namespace millrace::parquet_pages
