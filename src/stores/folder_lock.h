#pragma once

#include <filesystem>
#include <vector>

#include "stores/descriptor.h"

namespace millrace {

/// While it lives, no other run on this machine holds one on the folder, on one inside it or on one around it.
/// Other programs may lock folders too, so after some seconds' wait, or where locks do not work, it goes without.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);

 private:
  std::vector<Descriptor> locks_;
};

}  // namespace millrace
