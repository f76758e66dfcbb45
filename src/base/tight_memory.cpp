#include "base/tight_memory.h"

#include <algorithm>
#include <cstdlib>

namespace millrace {
namespace {

bool chooses_allocator = false;

std::int64_t largest_morsel(const Resources& resources) {
  // Each thread has several morsels in flight, each in several forms.
  constexpr std::int64_t morsels_in_memory = 96;
  constexpr std::int64_t smallest_morsel = 64 << 10;
  return std::max(resources.memory_bytes / morsels_in_memory / resources.threads, smallest_morsel);
}

}  // namespace

void let_memory_choose_allocator() { chooses_allocator = true; }

std::int64_t morsel_bytes_for(std::int64_t columns, const Resources& resources) {
  constexpr std::int64_t columns_to_a_morsel = 128;
  constexpr std::int64_t most_morsels = 8;
  const std::int64_t wanted = std::min(columns / columns_to_a_morsel, most_morsels) * resources.morsel_bytes;
  return std::max(resources.morsel_bytes, std::min(wanted, largest_morsel(resources)));
}

void fit_to_memory(Resources& resources) {
  resources.morsel_bytes = std::min(resources.morsel_bytes, largest_morsel(resources));
  // Arrow's usual allocator is the faster, but keeps some 60 MB that it does not use.
  if (chooses_allocator && resources.memory_bytes < std::int64_t{1} << 30)
    setenv("ARROW_DEFAULT_MEMORY_POOL", "jemalloc", 0);
}

}  // namespace millrace
