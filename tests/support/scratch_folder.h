#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace millrace {

/// A folder that lasts as long as one test.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "millrace test XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    root_ = std::filesystem::canonical(name);
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& root() const { return root_; }
  std::string path(std::string_view relative) const { return root_ / relative; }

  /// Returns the file's path.
  std::string write(std::string_view relative, std::string_view content = {}) const {
    std::filesystem::create_directories((root_ / relative).parent_path());
    std::ofstream(root_ / relative, std::ios::binary) << content;
    return path(relative);
  }

  std::string read(std::string_view relative) const {
    return (std::ostringstream() << std::ifstream(root_ / relative, std::ios::binary).rdbuf()).str();
  }

  /// Every file, folder and link at any depth, hidden ones included.
  std::set<std::string> entries() const {
    std::set<std::string> entries;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root_)) {
      entries.insert(entry.path().lexically_relative(root_));
    }
    return entries;
  }

 private:
  std::filesystem::path root_;
};

}  // namespace millrace
