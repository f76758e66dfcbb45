#pragma once

#include <arrow/io/memory.h>
#include <arrow/json/from_string.h>
#include <arrow/record_batch.h>
#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <vector>

#include "formats/file_reader.h"
#include "formats/output_format.h"
#include "formats/text_input.h"
#include "support/failure_of.h"
#include "support/scratch_folder.h"

namespace millrace::format_tests {

inline InputFile input_at(const std::string& path) { return input_files_of(find_file(path)).at(0); }

inline std::string whole(const TextInput& text) {
  RawBuffer<char> bytes;
  text.read(0, text.size(), bytes);
  return std::string(view_of(bytes));
}

/// Follows the protocol of `FileReader` on one thread.
inline std::vector<Batch> read_batches(FileReader& reader, int* wrong_cuts = nullptr) {
  std::vector<Batch> batches;
  while (const auto morsel = reader.next()) {
    try {
      morsel->read([&](Batch batch) { batches.push_back(std::move(batch)); });
      morsel->accept();
    } catch (const WrongCut&) {
      if (wrong_cuts != nullptr) ++*wrong_cuts;
      reader.cut_again(*morsel);
    }
  }
  reader.close();
  return batches;
}

/// Follow-ups run last and in reverse, as threads might run them.
inline std::string written(const OutputFormat& format, const std::shared_ptr<arrow::Schema>& schema,
                           const std::vector<Batch>& batches, const Resources& resources = {}) {
  const auto stream = checked(arrow::io::BufferOutputStream::Create());
  const auto writer = open_writer(format, schema, stream, resources);
  std::vector<FollowUp> follow_ups;
  follow_ups.reserve(batches.size());
  for (const Batch& batch : batches) follow_ups.push_back(writer->append(writer->prepare(batch)));
  for (; !follow_ups.empty(); follow_ups.pop_back()) {
    if (follow_ups.back()) follow_ups.back()();
  }
  writer->finish();
  return checked(stream->Finish())->ToString();
}

inline ArrayPtr array_of(const TypePtr& type, const std::string& json) {
  return checked(arrow::json::ArrayFromJSONString(type, json));
}

inline Batch batch_of(const arrow::ArrayVector& columns) { return {columns, columns.at(0)->length()}; }

/// Names the columns `c0`, `c1`...
inline std::shared_ptr<arrow::Schema> schema_of(const Batch& batch) {
  arrow::FieldVector fields;
  for (const ArrayPtr& column : batch.columns) {
    fields.push_back(arrow::field("c" + std::to_string(fields.size()), column->type()));
  }
  return arrow::schema(fields);
}

}  // namespace millrace::format_tests
