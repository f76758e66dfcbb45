#pragma once

#include <string>

#include "jobs/convert/records.h"
#include "jobs/convert/request.h"

namespace millrace {

/// What `convert` knows of one format's inputs: all their fields, and which of them are the records.
struct TableSchema {
  /// Documents are its one field; a flat file's columns are its fields.
  Field row;
  /// Empty for flat files.
  ColumnPath record;
  /// Nobody named the records, so a document that has none still gives a row rather than lose its values.
  bool keeps_recordless = false;
  bool has_many_documents_per_file = false;
  /// The path to the records stands for several, which differ in their namespaces or roots.
  bool unites_names = false;
  /// About how many bytes the copies of each list outside the records would take, where that is excessive.
  std::map<ColumnPath, std::int64_t> excessive_copies;
  std::vector<RecordCandidate> candidates;

  /// As `--record` takes it.
  std::string record_path() const;
};

const Field& field_at(const Field& row, std::span<const int> path);
Field& field_at(Field& row, std::span<const int> path);

/// Reads all of the source's files. Leaves have types only if `typed`.
TableSchema infer_schema(Source& source, const ConvertRequest& request, bool typed, const ScanWatcher& watcher,
                         const JobSettings& settings, JobReport& report);

/// A schema may have been inferred or pinned with types that this output has no use for.
void settle_leaves(Field& field, bool typed, bool pinned);

/// The text that `--save-schema` writes and `--schema` reads.
std::string pin_schema(const TableSchema& schema, InputFormat::Kind kind);
TableSchema load_pinned_schema(const std::string& path, Source& source, const ScanWatcher& watcher,
                               const Resources& resources);

}  // namespace millrace
