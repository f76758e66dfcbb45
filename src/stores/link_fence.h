#pragma once

#include <filesystem>
#include <vector>

namespace millrace {

/// While one lives, stores and factories on its thread follow no symbolic link that leads out of its folders.
/// Without one, links that the owner made are trusted.
class LinkFence {
 public:
  explicit LinkFence(const std::vector<std::filesystem::path>& folders);
  ~LinkFence();
  LinkFence(const LinkFence&) = delete;
  LinkFence& operator=(const LinkFence&) = delete;

  /// Fails if this thread has a fence, and `path` starts inside it and ends outside.
  static void check(const std::filesystem::path& path);

 private:
  std::vector<std::filesystem::path> folders_;
  /// The same, with links followed.
  std::vector<std::filesystem::path> places_;
  const LinkFence* outer_;
};

}  // namespace millrace
