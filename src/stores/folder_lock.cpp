#include "stores/folder_lock.h"

#include <sys/file.h>

#include <chrono>
#include <thread>

namespace millrace {

FolderLock::FolderLock(const std::filesystem::path& folder) {
  using std::chrono::steady_clock;
  const auto deadline = steady_clock::now() + std::chrono::seconds(10);
  // From the root down, so that two runs never wait for each other.
  std::filesystem::path place;
  for (const std::filesystem::path& name : folder) {
    place /= name;
    const Descriptor& lock = locks_.emplace_back(place, O_RDONLY | O_DIRECTORY);
    const int kind = place == folder ? LOCK_EX : LOCK_SH;
    while (::flock(lock.number(), kind | LOCK_NB) != 0 && errno == EWOULDBLOCK && steady_clock::now() < deadline)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace millrace
