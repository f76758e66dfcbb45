#include "transforms/file_settings.h"

#include <random>

#include "base/text.h"

namespace millrace {

OptionList file_options() {
  using enum Option::Kind;
  return {
      {"format", text, "Of an inline dataset: `delimited`, `json`, `parquet` or `xml`."},
      {"container", text, "Of an inline dataset."},
      {"fileSystem", text, "The same, for ADLS Gen2."},
      {"bucketName", text, "The same, for S3."},
      {"folderPath", text, "Overrides the dataset's."},
      {"fileName", text, "Overrides the dataset's."},
      {"columnDelimiter", text, "Delimited text. Overrides the dataset's, as do the next nine.", ","},
      {"rowDelimiter", text, "Any line break is read, and LF is written."},
      {"quoteChar", text, "Empty means no quoting.", "\""},
      {"escapeChar", text, "`\"` doubles quotes, as RFC 4180 does.", "\\"},
      {"columnNamesAsHeader", boolean, "The dataset's `firstRowAsHeader`.", false},
      {"nullValue", text, "The text that stands for null, in XML too.", ""},
      {"encodingName", text, "Any that ICU has.", "UTF-8"},
      {"compressionType", text, "gzip, bzip2, zstd, ZipDeflate and others. A source's extension also tells."},
      {"compressionCodec", text, "The same."},
      {"store", unsupported},
      {"compressionLevel", hint},
  };
}

std::string part_file_name(std::int64_t part, const OutputFormat& format, const FlowContext& run) {
  static const unsigned process = std::random_device()();
  return fmt::format("part-{:05}-tid-{}-{:08x}{}", part, run.start.time_since_epoch().count(), process,
                     format.extension());
}

FileSettings::FileSettings(Binding& binding) : arguments_(binding.arguments) {
  FlowEnvironment& environment = binding.environment;
  const StreamDefinition* stream = environment.definition.find_stream(binding.name());
  if (stream != nullptr && stream->dataset) {
    const Json from_activity = environment.dataset_parameters.value(binding.name(), Json::object());
    const Dataset dataset = resolve_dataset(environment.factory, *stream, from_activity, environment.given);
    container_ = environment.connections.container(dataset, environment.given);
    location_ = dataset.location.value_or(Location());
    properties_ = dataset.type_properties;
    format_ = dataset.type == "DelimitedText" ? "delimited" : ascii_lower(dataset.type);
  } else if (stream != nullptr && stream->linked_service) {
    location_.container = arguments_.text("container") + arguments_.text("fileSystem") + arguments_.text("bucketName");
    container_ = environment.connections.container(*stream->linked_service, location_.container, environment.given);
    format_ = arguments_.text("format");
  } else {
    throw Error("no-dataset", "`{}` has neither a dataset nor a linked service", binding.name())
        .hint("name one in the flow's `{}s`", binding.statement.operation.text);
  }
  if (arguments_.given("folderPath")) location_.folder_path = arguments_.text("folderPath");
  if (arguments_.given("fileName")) location_.file_name = arguments_.text("fileName");
  if (format_ != "delimited" && format_ != "json" && format_ != "parquet" && format_ != "xml") {
    throw Error("unsupported", "the format `{}` is not supported", format_)
        .note("millrace has delimited text, JSON, Parquet and XML");
  }
}

std::optional<std::string> FileSettings::text(std::string_view option, const std::string& property) const {
  if (arguments_.given(option)) return arguments_.text(option);
  const Json value = properties_.value(property, Json());
  if (value.is_string()) return value.get<std::string>();
  return arguments_.value(option).is_null() ? std::nullopt : std::optional(arguments_.text(option));
}

std::string FileSettings::compression() const {
  if (arguments_.given("compressionType")) return arguments_.text("compressionType");
  const Json nested = properties_.value("compression", Json());
  return text("compressionCodec", "compressionCodec").value_or(nested.is_object() ? nested.value("type", "") : "");
}

DelimitedOptions FileSettings::delimited_options() const {
  const Json header = arguments_.given("columnNamesAsHeader") ? arguments_.value("columnNamesAsHeader")
                                                              : properties_.value("firstRowAsHeader", Json(false));
  const bool names_encoding = arguments_.given("encodingName") || properties_.contains("encodingName");
  DelimitedOptions options{
      .delimiter = text("columnDelimiter", "columnDelimiter").value_or(""),
      .row_delimiter = text("rowDelimiter", "rowDelimiter"),
      .quote = text("quoteChar", "quoteChar").value_or(""),
      .escape = text("escapeChar", "escapeChar").value_or(""),
      .header = header == true || (header.is_string() && equal_ignoring_case(header.get<std::string>(), "true")),
      .null_text = null_text(),
      .encoding = names_encoding ? text("encodingName", "encodingName").value_or("") : "",
      .quoted_null = true,
      .ignore_name_case = true,
  };
  // The designer spells "none" as the character zero.
  for (std::string* character : {&options.quote, &options.escape}) std::erase(*character, '\0');
  return options;
}

InputFormat FileSettings::input_format() const {
  using Kind = InputFormat::Kind;
  InputFormat format{.delimited = delimited_options()};
  format.kind = format_ == "xml"       ? Kind::xml
                : format_ == "json"    ? Kind::json
                : format_ == "parquet" ? Kind::parquet
                                       : Kind::delimited;
  if (const Json lines = properties_.value("skipLineCount", Json()); lines.is_number_integer())
    format.delimited.skip_lines = lines;
  format.xml = {.encoding = format.delimited.encoding, .root_folder = container_.root().string()};
  return format;
}

OutputFormat FileSettings::output_format() const {
  using Kind = OutputFormat::Kind;
  if (format_ == "xml") throw Error("unsupported", "XML can be read but not written, as in Data Factory");
  const Kind kind = format_ == "json" ? Kind::json_lines : format_ == "parquet" ? Kind::parquet : Kind::delimited;
  return {.kind = kind, .delimited = delimited_options(), .compression = compression()};
}

}  // namespace millrace
