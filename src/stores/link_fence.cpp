#include "stores/link_fence.h"

#include <algorithm>

#include "base/diagnostic.h"
#include "stores/remote/mounts.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

thread_local const LinkFence* current_fence = nullptr;

/// Where a write to `path` would land, even through a link to what is not there yet. Empty for a loop of links.
fs::path place_of(const fs::path& path, int links_left = 40) {
  std::error_code failure;
  fs::path place = fs::weakly_canonical(fs::absolute(path), failure);
  if (failure || links_left == 0) return {};
  if (!fs::is_symlink(place, failure)) return place;
  return place_of(place.parent_path() / fs::read_symlink(place), links_left - 1);
}

bool is_in_any(const std::vector<fs::path>& folders, const fs::path& path) {
  return std::ranges::any_of(folders, [&](const fs::path& folder) {
    const fs::path relative = path.lexically_relative(folder);
    return !relative.empty() && *relative.begin() != "..";
  });
}

}  // namespace

LinkFence::LinkFence(const std::vector<fs::path>& folders) : outer_(current_fence) {
  for (const fs::path& folder : folders) {
    folders_.push_back(fs::absolute(folder).lexically_normal());
    places_.push_back(place_of(folder));
  }
  current_fence = this;
}

LinkFence::~LinkFence() { current_fence = outer_; }

void LinkFence::check(const fs::path& path) {
  if (current_fence == nullptr || path.empty() || is_remote_path(path.native())) return;
  if (!is_in_any(current_fence->folders_, fs::absolute(path).lexically_normal())) return;
  if (is_in_any(current_fence->places_, place_of(path))) return;
  throw Error("outside-factory", "a link leads out of the factory and its stores, and the designer does not follow it")
      .in_file(path)
      .hint("put the file itself there; for data, bind its folder with `--connect SERVICE=FOLDER`");
}

}  // namespace millrace
