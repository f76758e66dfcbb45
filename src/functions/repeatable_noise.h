#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace millrace {

using Noise = std::array<std::uint8_t, 16>;

/// While it lasts, this thread's random values come of the seed and of their rows' numbers. Work that is done again
/// then gives the same rows, however they are cut into batches.
class RepeatableNoise {
 public:
  explicit RepeatableNoise(std::string seed);
  RepeatableNoise(const RepeatableNoise&) = delete;
  RepeatableNoise& operator=(const RepeatableNoise&) = delete;
  ~RepeatableNoise();

  static bool is_on();
  /// A value for each of the rows, for the call that `salt` stands for. A row that comes again gets another.
  static std::vector<Noise> of_rows(std::span<const std::int64_t> rows, std::int64_t salt);

 private:
  std::string outer_;
};

/// From the system.
void fill_randomly(void* bytes, std::size_t count);

}  // namespace millrace
