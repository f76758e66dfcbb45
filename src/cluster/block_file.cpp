#include "cluster/block_file.h"

#include <arrow/io/interfaces.h>

#include "cluster/blocks.h"
#include "formats/numbered_morsels.h"

namespace millrace {

std::unique_ptr<FileReader> BlockFile::open() const {
  const auto read = [file = open_file(find_work_file(path)), ends = ends](std::size_t number,
                                                                          const BatchHandler& emit) {
    const std::int64_t begin = number == 0 ? 0 : ends[number - 1];
    std::string block = room_for_block(ends[number] - begin);
    if (checked(file->ReadAt(begin, std::ssize(block), block.data())) < std::ssize(block))
      throw Error("source-changed", "a work file ended early");
    emit(rows_in_block(std::move(block)));
  };
  return numbered_morsels(ends.size(), read);
}

void BlockFileWriter::add(std::string_view block) {
  check(stream_->Write(block));
  file_.ends.push_back(bytes() + std::ssize(block));
}

BlockFile BlockFileWriter::finish() {
  staging_.commit();
  return file_;
}

StoredFile find_work_file(const std::string& path) {
  try {
    return find_file(path);
  } catch (Error& error) {
    throw error.note("another machine of the cluster wrote it")
        .hint("set MILLRACE_SPARK_WORK to a folder or a store's URL that all of them reach");
  }
}

}  // namespace millrace
