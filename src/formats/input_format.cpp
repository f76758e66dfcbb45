#include "formats/input_format.h"

#include "base/text.h"
#include "formats/avro/reader.h"
#include "formats/delimited/reader.h"
#include "formats/delta/reader.h"
#include "formats/excel/reader.h"
#include "formats/json/json_reader.h"
#include "formats/orc/reader.h"
#include "formats/parquet/reader.h"
#include "formats/survey_host.h"
#include "formats/xml/xml_reader.h"
#include "formats/xml/xml_survey.h"
#include "types/common_type.h"

namespace millrace {

NLOHMANN_JSON_SERIALIZE_ENUM(InputFormat::Kind, {{InputFormat::Kind::delimited, "delimited"},
                                                 {InputFormat::Kind::xml, "xml"},
                                                 {InputFormat::Kind::json, "json"},
                                                 {InputFormat::Kind::parquet, "parquet"},
                                                 {InputFormat::Kind::excel, "excel"},
                                                 {InputFormat::Kind::avro, "avro"},
                                                 {InputFormat::Kind::orc, "orc"},
                                                 {InputFormat::Kind::delta, "delta"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SheetChoice, name, index, range)

namespace {

using Kind = InputFormat::Kind;

constexpr std::int64_t usual_compression_ratio = 8;

/// A file with no morsels: opening it was the work, and `on_close` keeps the result in file order.
class OpenedOnly : public FileReader {
 public:
  explicit OpenedOnly(std::function<void()> on_close) : on_close_(std::move(on_close)) {}
  std::unique_ptr<Morsel> next() override { return nullptr; }
  void close() override { on_close_(); }

 private:
  std::function<void()> on_close_;
};

class TypeSurvey : public ScanConsumer {
 public:
  TypeSurvey(std::vector<TypeEvidence>& total, const SurveyOptions& options)
      : total_(total), options_(options), own_(total.size(), TypeEvidence(options.doubles)) {}

  void consume(std::size_t /*file*/, Batch batch) override {
    for (std::size_t column = 0; column < batch.columns.size(); ++column) {
      if (batch.columns[column]->type_id() != arrow::Type::STRING) continue;
      const auto& texts = static_cast<const arrow::StringArray&>(*batch.columns[column]);
      for (std::int64_t row = 0; row < batch.rows && !own_[column].is_text(); ++row) {
        if (texts.IsValid(row) && !options_.is_null(texts.GetView(row))) own_[column].observe(texts.GetView(row));
      }
    }
  }
  FollowUp flush() override {
    for (std::size_t column = 0; column < own_.size(); ++column) total_[column].merge(own_[column]);
    return {};
  }

 private:
  std::vector<TypeEvidence>& total_;
  const SurveyOptions& options_;
  std::vector<TypeEvidence> own_;
};

}  // namespace

void to_json(Json& json, const InputFormat& format) {
  json = {{"kind", format.kind}, {"delimited", format.delimited}, {"xml", format.xml}};
  if (format.kind == Kind::excel) json["sheet"] = format.sheet;
  if (format.kind == Kind::delta) json["table"] = format.table;
}

void from_json(const Json& json, InputFormat& format) {
  format = {json.at("kind"), json.at("delimited"), json.at("xml"), json.value("sheet", SheetChoice()),
            json.value("table", Json())};
}

std::unique_ptr<FileReader> open_reader(const InputFormat& format, const SourceFile& file, const Layout& layout,
                                        const Resources& resources) {
  const ByteRange part = file.part.value_or(whole_file);
  if (format.kind == Kind::xml) {
    return open_xml(open_xml_text(file.input, format.xml, resources), layout, file.outline, resources, part);
  }
  if (format.kind == Kind::json) {
    return open_json(open_text(file.input, format.delimited.encoding, resources), layout, file.outline, resources,
                     part);
  }
  std::vector<std::string> wanted;
  for (const Field& field : layout.row.fields) {
    if (field.needed) wanted.push_back(field.key);
  }
  if (format.kind == Kind::excel) return open_excel(file.input, format, wanted, resources);
  if (format.kind == Kind::avro) return open_avro(file.input, wanted, resources);
  if (format.kind == Kind::orc) return open_orc(file.input, wanted, resources);
  if (format.kind == Kind::delta) return delta::open_table_file(format, file, wanted, resources);
  return format.kind == Kind::parquet ? open_parquet(file.input, wanted, resources, part)
                                      : open_delimited(file.input, format.delimited, wanted, resources, part);
}

FileScan scan_of(const SourceFiles& files) {
  FileScan scan;
  for (const SourceFile& file : files) {
    const bool is_packed = !file.input.compression.empty() || file.input.stored.path.ends_with(".xlsx");
    scan.sizes.push_back(file.input.stored.size * (is_packed ? usual_compression_ratio : 1));
  }
  return scan;
}

void scan_and_drop_bad_files(FileScan scan, SourceFiles& files, const ScanWatcher& watcher,
                             const Resources& resources) {
  std::vector<bool> bad(files.size());
  if (watcher.on_bad_file) {
    scan.on_bad_file = [&](std::size_t file, Error error) {
      bad[file] = true;
      watcher.on_bad_file(error.has_place() ? error : error.in_file(files[file].input.name()));
    };
  }
  if (watcher.on_progress) scan.on_progress = [&](double done) { return watcher.on_progress(done), true; };
  scan.run(resources);
  SourceFiles good;
  for (std::size_t file = 0; file < files.size(); ++file) {
    if (!bad[file]) good.push_back(std::move(files[file]));
  }
  if (good.empty() && !files.empty()) throw Error("no-good-files", "every input file is bad");
  files = std::move(good);
}

Shape survey_documents(const InputFormat& format, SourceFiles& files, const SurveyOptions& options,
                       const ScanWatcher& watcher, const Resources& resources) {
  if (watcher.host && !watcher.on_bad_file) {
    if (auto shape = watcher.host->survey_documents(format, files, options)) return std::move(*shape);
  }
  Shape shape;
  FileScan scan = scan_of(files);
  scan.open = [&](std::size_t index) {
    SourceFile& file = files[index];
    const SurveyHandler keep = [&](const Shape& found, std::shared_ptr<const Outline> outline) {
      shape.merge(found);
      file.outline = std::move(outline);
      file.is_blank = found.top().values_within() == 0;
    };
    return format.kind == Kind::xml
               ? open_xml_survey(open_xml_text(file.input, format.xml, resources), options, resources, keep)
               : open_json_survey(open_text(file.input, format.delimited.encoding, resources), options, resources,
                                  keep);
  };
  scan_and_drop_bad_files(std::move(scan), files, watcher, resources);
  return shape;
}

arrow::FieldVector flat_columns(const InputFormat& format, const InputFile& file, const Resources& resources) {
  if (format.kind == Kind::parquet) return read_parquet_schema(file, resources)->fields();
  if (format.kind == Kind::avro) return read_avro_columns(file, resources);
  if (format.kind == Kind::orc) return read_orc_columns(file, resources);
  if (format.kind == Kind::delta) return delta::table_fields(format);
  arrow::FieldVector columns;
  for (const std::string& name : format.kind == Kind::excel
                                     ? read_excel_header(file, format, resources)
                                     : read_delimited_header(file, format.delimited, resources)) {
    columns.push_back(arrow::field(name, arrow::utf8()));
  }
  return columns;
}

std::vector<Field> flat_fields(const InputFormat& format, SourceFiles& files, const ScanWatcher& watcher,
                               const Resources& resources,
                               const std::function<void(const arrow::FieldVector&)>& check_file) {
  std::vector<Field> fields;
  std::unordered_map<std::string, std::size_t> positions;
  const auto add = [&](const arrow::FieldVector& columns) {
    std::set<std::string> in_file;
    for (const auto& column : columns) {
      const std::string& name = column->name();
      const bool folds = format.delimited.ignore_name_case && in_file.insert(ascii_lower(name)).second;
      const auto [entry, is_new] = positions.try_emplace(folds ? ascii_lower(name) : " " + name, fields.size());
      if (is_new) fields.push_back({.name = name, .role = Field::Role::child, .key = name, .type = column->type()});
      TypePtr& type = fields[entry->second].type;
      if (!type->Equals(column->type())) type = type_that_holds(type, column->type());
    }
  };
  if (format.kind == Kind::delta) {
    // The log has the columns, even of a table with no files.
    const arrow::FieldVector columns = delta::table_fields(format);
    if (check_file && !columns.empty()) check_file(columns);
    add(columns);
    return fields;
  }
  FileScan scan = scan_of(files);
  scan.open = [&](std::size_t file) {
    const arrow::FieldVector columns = flat_columns(format, files[file].input, resources);
    try {
      if (check_file && !columns.empty()) check_file(columns);
    } catch (Error& error) {
      throw error.in_file(files[file].input.name(),
                          format.kind == Kind::delimited ? format.delimited.skip_lines + 1 : 0);
    }
    return std::make_unique<OpenedOnly>([&, columns] { add(columns); });
  };
  scan_and_drop_bad_files(std::move(scan), files, {.on_bad_file = watcher.on_bad_file}, resources);
  return fields;
}

std::vector<TypeEvidence> survey_flat_types(const InputFormat& format, SourceFiles& files, const Layout& layout,
                                            const SurveyOptions& options, const ScanWatcher& watcher,
                                            const Resources& resources) {
  if (watcher.host && !watcher.on_bad_file) {
    if (auto evidence = watcher.host->survey_flat_types(format, files, layout, options)) return std::move(*evidence);
  }
  std::vector<TypeEvidence> evidence(std::ranges::count_if(layout.row.fields, &Field::needed));
  FileScan scan = scan_of(files);
  scan.open = [&](std::size_t file) { return open_reader(format, files[file], layout, resources); };
  scan.make_consumer = [&](bool /*in_turn*/) { return std::make_unique<TypeSurvey>(evidence, options); };
  scan_and_drop_bad_files(std::move(scan), files, watcher, resources);
  return evidence;
}

}  // namespace millrace
