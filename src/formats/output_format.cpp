#include "formats/output_format.h"

#include <array>

#include "base/text.h"
#include "formats/avro/codec.h"
#include "formats/avro/writer.h"
#include "formats/compression.h"
#include "formats/delimited/writer.h"
#include "formats/encoding.h"
#include "formats/excel/writer.h"
#include "formats/file_parts.h"
#include "formats/json/writer.h"
#include "formats/orc/writer.h"
#include "formats/parquet/writer.h"
#include "formats/text_writer.h"

namespace millrace {
namespace {

using Kind = OutputFormat::Kind;

struct Extension {
  std::string_view text;
  Kind kind;
  std::string_view delimiter = ",";
};

/// The first of a kind is the one that we give to files.
constexpr auto extensions = std::to_array<Extension>({
    {".csv", Kind::delimited},
    {".txt", Kind::delimited},
    {".tsv", Kind::delimited, "\t"},
    {".tab", Kind::delimited, "\t"},
    {".psv", Kind::delimited, "|"},
    {".jsonl", Kind::json_lines},
    {".ndjson", Kind::json_lines},
    {".json", Kind::json_array},
    {".parquet", Kind::parquet},
    {".pq", Kind::parquet},
    {".xlsx", Kind::excel},
    {".avro", Kind::avro},
    {".orc", Kind::orc},
});

TextLayout text_layout(const OutputFormat& format, const std::shared_ptr<arrow::Schema>& schema) {
  return format.kind == Kind::delimited ? delimited_layout(schema, format.delimited)
                                        : json_layout(schema, format.kind == Kind::json_array);
}

}  // namespace

NLOHMANN_JSON_SERIALIZE_ENUM(Kind, {{Kind::delimited, "delimited"},
                                    {Kind::json_lines, "json_lines"},
                                    {Kind::json_array, "json_array"},
                                    {Kind::parquet, "parquet"},
                                    {Kind::excel, "excel"},
                                    {Kind::avro, "avro"},
                                    {Kind::orc, "orc"}})

std::string OutputFormat::extension() const {
  const std::string plain(std::ranges::find(extensions, kind, &Extension::kind)->text);
  return is_typed() ? plain : plain + compression_extension(compression_named(compression));
}

void OutputFormat::check() const {
  if (kind == Kind::parquet) parquet_codec_named(compression);
  if (kind == Kind::avro) avro::codec_named(compression);
  if (kind == Kind::orc) orc_codec_named(compression);
  if (kind == Kind::excel && !compression.empty() && !equal_ignoring_case(compression, "none"))
    throw Error("unknown-compression", "a workbook is already compressed, and cannot be again");
  if (is_typed()) return;
  if (compression_named(compression) == "tar") {
    throw Error("unknown-compression", "tar archives are read but not written").hint("use gzip, zstd or zip");
  }
  encoding_named(delimited.encoding);
  if (kind == Kind::delimited) delimited.check();
}

std::optional<OutputFormat> OutputFormat::of_file_name(const std::string& name) {
  const std::filesystem::path plain = without_compression_extension(name);
  const std::string lowered = ascii_lower(plain.string());
  const auto* found =
      std::ranges::find_if(extensions, [&](const Extension& known) { return lowered.ends_with(known.text); });
  if (found == extensions.end()) return std::nullopt;
  OutputFormat format{.kind = found->kind, .compression = compression_of_file(name)};
  format.delimited.delimiter = found->delimiter;
  if (format.compression == "zip") format.archive_entry = plain.filename();
  return format;
}

void to_json(Json& json, const OutputFormat& format) {
  json = {{"kind", format.kind}, {"compression", format.compression}};
  if (format.kind != Kind::parquet) json["delimited"] = format.delimited;
  if (!format.archive_entry.empty()) json["archive_entry"] = format.archive_entry;
  if (!format.sheet_name.empty()) json["sheet_name"] = format.sheet_name;
}

void from_json(const Json& json, OutputFormat& format) {
  format = {.kind = json.at("kind").get<Kind>(),
            .delimited = json.value("delimited", DelimitedOptions{}),
            .compression = json.value("compression", ""),
            .archive_entry = json.value("archive_entry", ""),
            .sheet_name = json.value("sheet_name", "")};
}

std::unique_ptr<TableWriter> open_writer(const OutputFormat& format, const std::shared_ptr<arrow::Schema>& schema,
                                         std::shared_ptr<arrow::io::OutputStream> stream, const Resources& resources) {
  format.check();
  if (format.kind == Kind::parquet) {
    return open_parquet_writer(*schema, parquet_codec_named(format.compression), std::move(stream), resources);
  }
  if (format.kind == Kind::excel) return open_excel_writer(format, *schema, std::move(stream), resources);
  if (format.kind == Kind::avro) return open_avro_writer(*schema, format.compression, std::move(stream));
  if (format.kind == Kind::orc) return open_orc_writer(*schema, orc_codec_named(format.compression), std::move(stream));
  return open_text_writer(text_layout(format, schema), format, std::move(stream));
}

bool can_join_parts(const OutputFormat& format) {
  if (format.is_typed()) return format.kind == Kind::parquet;
  const std::string compression = compression_named(format.compression);
  return compression != "zip" && compression != "deflate";
}

std::unique_ptr<TableWriter> open_part_writer(const OutputFormat& format, const std::shared_ptr<arrow::Schema>& schema,
                                              std::shared_ptr<arrow::io::OutputStream> stream,
                                              const Resources& resources) {
  if (format.is_typed()) return open_writer(format, schema, std::move(stream), resources);
  format.check();
  return open_text_part_writer(text_layout(format, schema), format, std::move(stream));
}

void join_parts(const OutputFormat& format, const std::shared_ptr<arrow::Schema>& schema,
                const std::vector<StoredFile>& parts, std::shared_ptr<arrow::io::OutputStream> stream,
                const Resources& resources) {
  const Cancellation& cancellation = *resources.cancellation;
  if (format.is_typed())
    return join_parquet_files(*schema, parquet_codec_named(format.compression), parts, std::move(stream), cancellation);
  join_text_parts(text_layout(format, schema), format, parts, std::move(stream), cancellation);
}

}  // namespace millrace
