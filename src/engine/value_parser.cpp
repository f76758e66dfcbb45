#include "engine/value_parser.h"

#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>

#include "engine/conform.h"
#include "types/take.h"

namespace millrace {

using Format = InputFormat::Kind;

ValueParser::ValueParser(const InputFormat& format, const Field& field)
    : source_{.format = format}, type_(field.to_arrow()->type()), skips_header_(format.delimited.header) {
  resources_.morsel_bytes = resources_.memory_bytes = std::int64_t{1} << 40;
  Field value = field;
  value.name = "v";
  std::vector<Field>& columns = source_.layout.row.fields;
  if (format.kind == Format::json) {
    columns = {value};
  } else if (format.kind == Format::xml) {
    value.lists = 1;
    columns = {{.name = "all", .fields = {value}}};
  } else {
    source_.format.delimited.header = true;
    for (const Field& column : field.fields) {
      columns.push_back({.name = column.name,
                         .key = std::to_string(columns.size()),
                         .type = column.to_arrow()->type(),
                         .patterns = column.patterns});
    }
  }
}

std::string ValueParser::join(Texts texts) const {
  if (source_.format.kind == Format::json) return fmt::format("{{\"v\":{}}}", fmt::join(texts, "}\n{\"v\":"));
  if (source_.format.kind == Format::xml) return fmt::format("<all><v>{}</v></all>", fmt::join(texts, "</v><v>"));
  // A header wider than any row lets the extra fields be ignored.
  const std::string& delimiter = source_.format.delimited.delimiter;
  std::ptrdiff_t width = std::ssize(source_.layout.row.fields);
  for (const std::string_view text : texts) width = std::max(width, 1 + std::ranges::count(text, delimiter[0]));
  std::string header = "0";
  for (int column = 1; column < width && !delimiter.empty(); ++column) header += delimiter + std::to_string(column);
  return fmt::format("{}\n{}", header, fmt::join(texts, "\n"));
}

ArrayPtr ValueParser::parse_together(Texts texts) const {
  const SourceFile file{file_of_text(join(texts), resources_)};
  Batch batch;
  try {
    const auto reader = open_reader(source_.format, file, source_.layout, resources_);
    const auto morsel = reader->next();
    if (!morsel) return nullptr;
    ConversionTally tally;
    morsel->read([&](Batch read) { batch = conform(std::move(read), source_, file, tally); });
  } catch (const Error&) {
    return nullptr;
  }
  if (batch.rows == 0) return nullptr;
  ArrayPtr values = batch.columns[0];
  if (source_.format.kind == Format::xml) values = static_cast<const arrow::ListArray&>(*field_of(*values, 0)).values();
  if (source_.format.kind == Format::delimited) {
    values = std::make_shared<arrow::StructArray>(type_, batch.rows, batch.columns);
    if (texts.size() == 1) return values->Slice(0, 1);
  }
  // One malformed text can run into the next, and the two together be well formed.
  return values->length() == std::ssize(texts) ? values : nullptr;
}

void ValueParser::parse_or_halve(Texts texts, arrow::ArrayVector& parts) const {
  if (ArrayPtr values = parse_together(texts)) {
    parts.push_back(std::move(values));
  } else if (texts.size() == 1) {
    parts.push_back(checked(arrow::MakeArrayOfNull(type_, 1)));
  } else {
    parse_or_halve(texts.first(texts.size() / 2), parts);
    parse_or_halve(texts.subspan(texts.size() / 2), parts);
  }
}

ArrayPtr ValueParser::parse(const arrow::StringArray& texts) const {
  std::vector<std::string_view> present;
  std::vector<std::int32_t> rows;
  for (const auto value : texts) {
    std::string_view text = value.value_or("");
    if (source_.format.kind != Format::delimited) text = trim_xml_space(text);
    if (source_.format.kind == Format::delimited && skips_header_) text.remove_prefix(text.find('\n') + 1);
    const bool is_null = trim_xml_space(text).empty() || (source_.format.kind == Format::xml && !text.starts_with('<'));
    rows.push_back(is_null ? -1 : static_cast<std::int32_t>(present.size()));
    if (!is_null) present.push_back(text);
  }
  if (present.empty()) return checked(arrow::MakeArrayOfNull(type_, texts.length()));
  arrow::ArrayVector parts;
  parse_or_halve(present, parts);
  const ArrayPtr values = parts.size() == 1 ? parts[0] : checked(arrow::Concatenate(parts));
  return present.size() == rows.size() ? values : take(values, rows);
}

}  // namespace millrace
