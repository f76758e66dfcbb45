#include "base/tight_memory.h"

#include <algorithm>
#include <cstdlib>

namespace millrace {
namespace {

bool chooses_allocator = false;

}  // namespace

void let_memory_choose_allocator() { chooses_allocator = true; }

void fit_to_memory(Resources& resources) {
  // Each thread has several morsels in flight, each in several forms.
  constexpr std::int64_t morsels_in_memory = 96;
  constexpr std::int64_t smallest_morsel = 64 << 10;
  const std::int64_t morsel = std::max(resources.memory_bytes / morsels_in_memory / resources.threads, smallest_morsel);
  resources.morsel_bytes = std::min(resources.morsel_bytes, morsel);
  // Arrow's usual allocator is the faster, but keeps some 60 MB that it does not use.
  if (chooses_allocator && resources.memory_bytes < std::int64_t{1} << 30)
    setenv("ARROW_DEFAULT_MEMORY_POOL", "jemalloc", 0);
}

}  // namespace millrace
