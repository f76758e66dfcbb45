#include "formats/text_writer.h"

#include <arrow/io/interfaces.h>

#include <optional>

#include "formats/archive_file.h"
#include "formats/compression.h"
#include "formats/encoding.h"
#include "stores/copy_range.h"

namespace millrace {
namespace {

/// Less text than this waits for more: alone it would compress badly, or cost a system call for little.
constexpr std::int64_t block_bytes = std::int64_t{32} << 10;

struct Text final : TableWriter::Prepared {
  RawBuffer<char> text;
  bool compressed = false;
};

class TextWriter final : public TableWriter {
 public:
  TextWriter(TextLayout layout, const OutputFormat& format, std::shared_ptr<arrow::io::OutputStream> stream,
             bool is_part = false)
      : layout_(std::move(layout)), stream_(std::move(stream)), is_part_(is_part) {
    const std::string encoding = encoding_named(format.delimited.encoding);
    if (encoding != "UTF-8") encoding_ = format.delimited.encoding;
    choose_compression(format);
    if (is_part) return;
    // Where the name leaves the byte order open, only the mark tells it.
    const bool order_open = encoding.ends_with("LE") && encoding_.find_first_of("Ll") == std::string::npos;
    if (order_open || (format.delimited.byte_order_mark && encoding.starts_with("UTF-"))) add_text("\uFEFF");
    add_text(layout_.opening);
  }

  std::unique_ptr<Prepared> prepare(const Batch& batch) const override {
    auto prepared = std::make_unique<Text>();
    if (batch.rows == 0) return prepared;
    RawBuffer<char>& text = prepared->text;
    text = layout_.format_rows(batch);
    if (!encoding_.empty()) text = encode(view_of(text), encoding_);
    prepared->compressed = !block_compression_.empty() && text.size() >= block_bytes;
    if (prepared->compressed) text = compress_block(view_of(text));
    prepared->bytes = text.size();
    return prepared;
  }

  FollowUp append(std::unique_ptr<Prepared> prepared) override {
    const auto& block = static_cast<const Text&>(*prepared);
    if (block.text.empty()) return {};
    if (std::exchange(has_rows_, true)) add_text(layout_.between_batches);
    if (!block.compressed && block.text.size() < block_bytes) {
      waiting_ += view_of(block.text);
      if (std::ssize(waiting_) >= block_bytes) write_waiting();
      return {};
    }
    if (!waiting_.empty()) write_waiting();
    if (block.compressed) {
      write(view_of(block.text));
    } else {
      compress_and_write(view_of(block.text));
    }
    return {};
  }

  /// Its bytes are already encoded and compressed.
  void append_part(const StoredFile& part, const Cancellation& cancellation) {
    if (part.size == 0) return;
    if (std::exchange(has_rows_, true)) add_text(layout_.between_batches);
    if (!waiting_.empty()) write_waiting();
    copy_range(*open_file(part), 0, part.size, *stream_, cancellation);
  }

  void finish() override {
    if (!is_part_) add_text(layout_.closing);
    // An empty compressed file still has a header.
    if (!waiting_.empty() || (!has_rows_ && !is_part_)) write_waiting();
    if (zip_) zip_->end();
    if (deflate_) {
      RawBuffer<char> rest;
      deflate_->end(rest);
      write(view_of(rest));
    }
  }

 private:
  void choose_compression(const OutputFormat& format) {
    const std::string compression = compression_named(format.compression);
    if (compression == "zip") {
      const std::string unnamed = without_compression_extension("data" + format.extension());
      zip_.emplace(ArchiveWriter::Kind::zip, [this](std::string_view bytes) { write(bytes); });
      zip_->begin_entry(format.archive_entry.empty() ? unnamed : format.archive_entry);
    } else if (compression == "deflate") {
      deflate_.emplace(compression);
    } else {
      block_compression_ = compression;
    }
  }

  void add_text(std::string_view utf8) {
    if (encoding_.empty() || utf8.empty()) {
      waiting_ += utf8;
    } else {
      waiting_ += view_of(encode(utf8, encoding_));
    }
  }

  RawBuffer<char> compress_block(std::string_view text) const {
    RawBuffer<char> compressed;
    StreamCompressor compressor(block_compression_);
    compressor.add(text, compressed);
    compressor.end(compressed);
    return compressed;
  }

  void write_waiting() { compress_and_write(std::exchange(waiting_, {})); }

  void compress_and_write(std::string_view text) {
    if (zip_) {
      zip_->add(text);
    } else if (deflate_) {
      RawBuffer<char> compressed;
      deflate_->add(text, compressed);
      write(view_of(compressed));
    } else if (!block_compression_.empty()) {
      write(view_of(compress_block(text)));
    } else {
      write(text);
    }
  }

  void write(std::string_view bytes) {
    if (!bytes.empty()) check(stream_->Write(bytes));
  }

  TextLayout layout_;
  std::shared_ptr<arrow::io::OutputStream> stream_;
  bool is_part_;
  std::string encoding_;  ///< Empty for UTF-8.
  /// One whose streams may follow each other in a file, so that each thread compresses its own text.
  std::string block_compression_;
  std::optional<ArchiveWriter> zip_;
  std::optional<StreamCompressor> deflate_;
  std::string waiting_;
  bool has_rows_ = false;
};

}  // namespace

std::unique_ptr<TableWriter> open_text_writer(TextLayout layout, const OutputFormat& format,
                                              std::shared_ptr<arrow::io::OutputStream> stream) {
  return std::make_unique<TextWriter>(std::move(layout), format, std::move(stream));
}

std::unique_ptr<TableWriter> open_text_part_writer(TextLayout layout, const OutputFormat& format,
                                                   std::shared_ptr<arrow::io::OutputStream> stream) {
  return std::make_unique<TextWriter>(std::move(layout), format, std::move(stream), true);
}

void join_text_parts(TextLayout layout, const OutputFormat& format, const std::vector<StoredFile>& parts,
                     std::shared_ptr<arrow::io::OutputStream> stream, const Cancellation& cancellation) {
  TextWriter writer(std::move(layout), format, std::move(stream));
  for (const StoredFile& part : parts) writer.append_part(part, cancellation);
  writer.finish();
}

}  // namespace millrace
