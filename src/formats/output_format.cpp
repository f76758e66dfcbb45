#include "formats/output_format.h"

#include <array>

#include "base/text.h"
#include "formats/compression.h"
#include "formats/delimited/writer.h"
#include "formats/encoding.h"
#include "formats/json/writer.h"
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
});

}  // namespace

NLOHMANN_JSON_SERIALIZE_ENUM(Kind, {{Kind::delimited, "delimited"},
                                    {Kind::json_lines, "json_lines"},
                                    {Kind::json_array, "json_array"},
                                    {Kind::parquet, "parquet"}})

std::string OutputFormat::extension() const {
  const std::string plain(std::ranges::find(extensions, kind, &Extension::kind)->text);
  return kind == Kind::parquet ? plain : plain + compression_extension(compression_named(compression));
}

void OutputFormat::check() const {
  if (kind == Kind::parquet) {
    parquet_codec_named(compression);
    return;
  }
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
}

void from_json(const Json& json, OutputFormat& format) {
  format = {.kind = json.at("kind").get<Kind>(),
            .delimited = json.value("delimited", DelimitedOptions{}),
            .compression = json.value("compression", ""),
            .archive_entry = json.value("archive_entry", "")};
}

std::unique_ptr<TableWriter> open_writer(const OutputFormat& format, const std::shared_ptr<arrow::Schema>& schema,
                                         std::shared_ptr<arrow::io::OutputStream> stream, const Resources& resources) {
  format.check();
  if (format.kind == Kind::parquet) {
    return open_parquet_writer(*schema, parquet_codec_named(format.compression), std::move(stream), resources);
  }
  TextLayout layout = format.kind == Kind::delimited ? delimited_layout(schema, format.delimited)
                                                     : json_layout(schema, format.kind == Kind::json_array);
  return open_text_writer(std::move(layout), format, std::move(stream));
}

}  // namespace millrace
