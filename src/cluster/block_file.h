#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "formats/file_reader.h"
#include "stores/file.h"
#include "stores/staging.h"

namespace millrace {

/// Blocks of rows, end to end in a work file. That is how many rows pass between the driver and a task.
struct BlockFile {
  std::string path;
  std::vector<std::int64_t> ends;

  std::int64_t bytes() const { return ends.empty() ? 0 : ends.back(); }
  std::unique_ptr<FileReader> open() const;

  Json to_json() const { return Json::array({path, ends}); }
  static BlockFile from_json(const Json& json) { return {json.at(0), json.at(1)}; }
};

class BlockFileWriter {
 public:
  explicit BlockFileWriter(std::string path) : file_{std::move(path)}, stream_(staging_.create(file_.path)) {}

  void add(std::string_view block);
  std::int64_t bytes() const { return file_.bytes(); }
  BlockFile finish();

 private:
  Staging staging_;
  BlockFile file_;
  std::shared_ptr<arrow::io::OutputStream> stream_;
};

/// A file that another machine wrote in the work folder.
StoredFile find_work_file(const std::string& path);

}  // namespace millrace
