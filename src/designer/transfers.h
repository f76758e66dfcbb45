#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace millrace::designer {

/// The files that the page has sent or is to fetch, each at DATA/.millrace/transfers/ID/NAME. They go when this does;
/// those that a killed server left go after a day. Threads may share it.
class Transfers {
 public:
  struct Reserved {
    /// Unguessable.
    std::string id;
    std::filesystem::path path;
  };

  /// `data` is first asked when there is a file.
  explicit Transfers(std::function<std::filesystem::path()> data) : data_(std::move(data)) {}
  ~Transfers();
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;

  /// A place for a file, named like the last part of `name`.
  Reserved reserve(const std::string& name);
  /// Fails unless the file has `offset` bytes so far.
  void append(const std::string& id, std::int64_t offset, std::string_view bytes) const;

  std::optional<std::filesystem::path> find(const std::string& id) const;
  /// Fails if there is none.
  std::filesystem::path path_of(const std::string& id) const;
  void discard(const std::string& id);

 private:
  void remove_abandoned(const std::filesystem::path& folder) const;

  std::function<std::filesystem::path()> data_;
  mutable std::mutex mutex_;
  std::map<std::string, std::filesystem::path> paths_;
};

}  // namespace millrace::designer
