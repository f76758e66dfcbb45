#include "base/resources.h"

#include <oneapi/tbb/info.h>
#include <unistd.h>

#include <cstdlib>

namespace millrace {

Resources Resources::of_this_machine() {
  Resources resources;
  resources.threads = tbb::info::default_concurrency();
  resources.memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;
  if (const char* directory = std::getenv("TMPDIR")) resources.work_directory = directory;
  return resources;
}

}  // namespace millrace
