#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "base/diagnostic.h"
#include "base/resources.h"
#include "formats/file_reader.h"
#include "formats/table_writer.h"

namespace millrace {

/// Thrown by a consumer that holds too much to wait for its turn. Its morsel is then read again, in turn.
struct Overflow {};

/// Takes the rows of one morsel, or of a few small files.
class ScanConsumer {
 public:
  virtual ~ScanConsumer() = default;
  /// Runs on any thread. Unless the consumer is in turn, it has no effect: the consumer may be dropped.
  virtual void consume(std::size_t file, Batch batch) = 0;
  /// Runs in input order.
  virtual FollowUp flush() = 0;
};

/// One pass over some files: read on all threads, with every effect and the first error in input order.
struct FileScan {
  /// Roughly how much each file holds. Small files are read whole, several at a time.
  std::vector<std::int64_t> sizes;
  std::function<std::unique_ptr<FileReader>(std::size_t file)> open;

  /// A consumer that is `in_turn` has all earlier rows behind it. With none, rows are dropped.
  std::function<std::unique_ptr<ScanConsumer>(bool in_turn)> make_consumer;
  /// Makes every consumer be in turn, on one thread.
  bool serial = false;

  /// If set, a file that fails is reported here and the scan goes on. Its earlier rows have been consumed.
  std::function<void(std::size_t file, const Error& error)> on_bad_file;
  /// Told the share of the input that is done. The scan ends early if it returns false.
  std::function<bool(double done)> on_progress;

  void run(const Resources& resources) const;
};

}  // namespace millrace
