#pragma once

#include <arrow/io/type_fwd.h>

#include <memory>
#include <string>

#include "stores/manifest.h"

namespace millrace {

/// A run's output files. None is visible before `commit`, and destruction without it takes everything back.
/// Threads may share it.
class Staging {
 public:
  Staging();
  ~Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  /// Starts the file that will be `path`, making its folders. Fails if this run already writes that file.
  /// `-` is standard output; it, a device and a pipe are written directly.
  /// The stream does not buffer, and its failures are statuses whose message names `path`.
  std::shared_ptr<arrow::io::OutputStream> create(const std::string& path);

  /// Makes `commit` remove all that `folder` holds besides this run's files.
  void clear_on_commit(const std::string& folder);

  Manifest manifest() const;

  /// Closes the streams that are still open, and publishes the manifest.
  void commit(Durability durability = Durability::fast, const std::function<void()>& once_safe = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace millrace
