#include "engine/sorter/key_order.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace millrace {
namespace {

/// Twelve bytes of a key above its position, so that sorting these as numbers is stable.
using Entry = hwy::uint128_t;
constexpr std::size_t bytes_per_round = 12;
constexpr std::size_t most_to_sort_plainly = 16;

std::uint32_t position_of(const Entry& entry) { return static_cast<std::uint32_t>(entry.lo); }
bool have_same_bytes(const Entry& left, const Entry& right) {
  return left.hi == right.hi && (left.lo ^ right.lo) >> 32 == 0;
}

Entry entry_at(std::string_view key, std::size_t depth, std::uint32_t position) {
  std::array<std::uint64_t, 2> words{};
  std::memcpy(words.data(), key.data() + depth, sizeof words);
  const __uint128_t bytes = (static_cast<__uint128_t>(__builtin_bswap64(words[0])) << 64) | __builtin_bswap64(words[1]);
  const __uint128_t kept = bytes & ~(~__uint128_t{0} >> (8 * std::min(key.size() - depth, bytes_per_round)));
  return {.lo = static_cast<std::uint64_t>(kept) | position, .hi = static_cast<std::uint64_t>(kept >> 64)};
}

}  // namespace

std::vector<std::uint32_t> order_of_keys(std::span<const std::string_view> keys, bool distinct) {
  // Rows often come in order, and otherwise this ends within a few keys.
  if (!distinct && std::ranges::is_sorted(keys)) {
    std::vector<std::uint32_t> order(keys.size());
    std::iota(order.begin(), order.end(), 0);
    return order;
  }
  std::vector<Entry> entries(keys.size());
  for (std::size_t position = 0; position < keys.size(); ++position) entries[position].lo = position;

  struct Tie {
    std::span<Entry> entries;
    std::size_t depth;
  };
  for (std::vector<Tie> ties{{entries, 0}}; !ties.empty();) {
    const auto [tied, depth] = ties.back();
    ties.pop_back();
    for (Entry& entry : tied) entry = entry_at(keys[position_of(entry)], depth, position_of(entry));
    if (tied.size() <= most_to_sort_plainly) {
      std::sort(tied.begin(), tied.end());
    } else if (!std::is_sorted(tied.begin(), tied.end())) {
      hwy::VQSort(tied.data(), tied.size(), hwy::SortAscending());
    }
    for (std::size_t first = 0, end = 0; first < tied.size(); first = end) {
      end = first + 1;
      while (end < tied.size() && have_same_bytes(tied[first], tied[end])) ++end;
      if (end - first > 1 && keys[position_of(tied[first])].size() > depth + bytes_per_round) {
        ties.push_back({tied.subspan(first, end - first), depth + bytes_per_round});
      }
    }
  }

  std::vector<std::uint32_t> order;
  order.reserve(entries.size());
  for (const Entry& entry : entries) {
    if (!distinct || order.empty() || keys[order.back()] != keys[position_of(entry)])
      order.push_back(position_of(entry));
  }
  return order;
}

}  // namespace millrace
