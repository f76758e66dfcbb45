#include "formats/orc/writer.h"

#include <arrow/adapters/orc/adapter.h>
#include <arrow/record_batch.h>

#include "base/diagnostic.h"
#include "base/text.h"
#include "formats/stored_types.h"
#include "types/take.h"

namespace millrace {
namespace {

using arrow::adapters::orc::ORCFileWriter;

/// Arrow's adapter lets the library throw when the stream fails.
template <class Write>
auto writing(const Write& write) {
  try {
    return write();
  } catch (const std::runtime_error& failure) {
    throw Error("input-output", "{}", failure.what());
  }
}

class OrcWriter final : public TableWriter {
 public:
  OrcWriter(const arrow::Schema& schema, arrow::Compression::type codec,
            std::shared_ptr<arrow::io::OutputStream> stream)
      : schema_(arrow::schema(with_leaves(schema.fields(), common_leaf))),
        stream_(std::move(stream)),
        file_(checked(writing([&] { return ORCFileWriter::Open(stream_.get(), {.compression = codec}); }))) {}

  std::unique_ptr<Prepared> prepare(const Batch& batch) const override {
    auto rows = std::make_unique<Records>();
    rows->records = arrow::RecordBatch::Make(schema_, batch.rows, widened(batch, schema_->fields()).columns);
    rows->bytes = bytes_of(batch);
    return rows;
  }

  FollowUp append(std::unique_ptr<Prepared> prepared) override {
    check(writing([&] { return file_->Write(*static_cast<Records&>(*prepared).records); }));
    return {};
  }

  void finish() override {
    // The first batch gives the file its schema.
    check(writing([&] { return file_->Write(*checked(arrow::RecordBatch::MakeEmpty(schema_))); }));
    check(writing([&] { return file_->Close(); }));
  }

 private:
  struct Records final : Prepared {
    std::shared_ptr<arrow::RecordBatch> records;
  };

  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<arrow::io::OutputStream> stream_;
  std::unique_ptr<ORCFileWriter> file_;
};

}  // namespace

arrow::Compression::type orc_codec_named(std::string_view name) {
  const std::string codec = ascii_lower(name);
  if (codec.empty() || codec == "snappy") return arrow::Compression::SNAPPY;
  if (codec == "none") return arrow::Compression::UNCOMPRESSED;
  if (codec == "zlib" || codec == "gzip") return arrow::Compression::GZIP;
  if (codec == "zstd") return arrow::Compression::ZSTD;
  if (codec == "lz4") return arrow::Compression::LZ4;
  throw Error("unknown-compression", "ORC cannot be compressed as `{}`", name)
      .hint("use snappy, zlib, zstd, lz4 or none");
}

std::unique_ptr<TableWriter> open_orc_writer(const arrow::Schema& schema, arrow::Compression::type codec,
                                             std::shared_ptr<arrow::io::OutputStream> stream) {
  return std::make_unique<OrcWriter>(schema, codec, std::move(stream));
}

}  // namespace millrace
