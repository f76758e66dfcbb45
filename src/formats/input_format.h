#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "formats/delimited/options.h"
#include "formats/documents/shape.h"
#include "formats/file_reader.h"
#include "formats/file_scan.h"
#include "formats/input_file.h"
#include "formats/xml/xml_text.h"

namespace millrace {

/// Which cells of a workbook are read.
struct SheetChoice {
  std::string name;        ///< If it is empty, `index` decides.
  std::int64_t index = 0;  ///< From 0. Below that, the first sheet that is not hidden.
  std::string range;       ///< `B2` or `B2:D9`. Empty: from the first row and column that hold a value.
};

/// How a source's files are read.
struct InputFormat {
  enum class Kind : std::uint8_t { delimited, xml, json, parquet, excel, avro, orc, delta };

  Kind kind = Kind::delimited;
  DelimitedOptions delimited;  ///< Its `encoding` applies to JSON too, and what it says of headers and nulls to Excel.
  XmlOptions xml;
  SheetChoice sheet;
  Json table;  ///< Delta: what the log says of all the files.

  bool has_documents() const { return kind == Kind::xml || kind == Kind::json; }
  /// Rows of text values, perhaps under a header.
  bool has_text_cells() const { return kind == Kind::delimited || kind == Kind::excel; }
  /// The files state their own types and compression.
  bool is_typed() const { return !has_documents() && !has_text_cells(); }
};

void to_json(Json& json, const InputFormat& format);
void from_json(const Json& json, InputFormat& format);

struct SourceFile {
  InputFile input;
  /// The file's value for each column that comes of its path. They follow the columns that are read.
  std::vector<std::optional<std::string>> labels;
  /// What a survey learnt, if there was one.
  std::shared_ptr<const Outline> outline;
  bool is_blank = false;  ///< A document with no value in it.
  Json log_entry;         ///< Delta: what the log says of this file.
  /// If set, only the rows between these two of its cuts are read. See file_cuts.h.
  std::optional<ByteRange> part;
};

using SourceFiles = std::vector<SourceFile>;

/// Values from text formats are still text. Documents give a column for each field of the row, and flat files one for
/// each field that is needed.
std::unique_ptr<FileReader> open_reader(const InputFormat& format, const SourceFile& file, const Layout& layout,
                                        const Resources& resources);

/// A scan that knows the files' sizes.
FileScan scan_of(const SourceFiles& files);

class SurveyHost;

/// How a pass over files reports to the user.
struct ScanWatcher {
  /// If set, a bad file is reported here and left out.
  std::function<void(const Error& error)> on_bad_file;
  std::function<void(double done)> on_progress;
  /// If set, it is offered each survey, to make on other machines.
  std::shared_ptr<const SurveyHost> host;
};

/// Runs a scan that writes nothing, and takes the bad files out of `files` if the watcher allows them.
void scan_and_drop_bad_files(FileScan scan, SourceFiles& files, const ScanWatcher& watcher, const Resources& resources);

/// Reads all of each XML or JSON file to learn what it holds, and keeps its outline for the next pass.
Shape survey_documents(const InputFormat& format, SourceFiles& files, const SurveyOptions& options,
                       const ScanWatcher& watcher, const Resources& resources);

/// The columns of one file that is not a document.
arrow::FieldVector flat_columns(const InputFormat& format, const InputFile& file, const Resources& resources);

/// The columns of such files, joined by name in first-seen order. Where typed files disagree on a column's type, it is
/// one that holds them all.
/// `check_file` may refuse one file's columns.
std::vector<Field> flat_fields(const InputFormat& format, SourceFiles& files, const ScanWatcher& watcher,
                               const Resources& resources,
                               const std::function<void(const arrow::FieldVector&)>& check_file = {});

/// Reads files of text cells to learn the type of each field that is needed.
std::vector<TypeEvidence> survey_flat_types(const InputFormat& format, SourceFiles& files, const Layout& layout,
                                            const SurveyOptions& options, const ScanWatcher& watcher,
                                            const Resources& resources);

}  // namespace millrace
