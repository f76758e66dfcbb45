#pragma once

#include <string>

namespace millrace {

/// While it lasts, this thread's random values come of the seed alone. Work that is done again then gives the same
/// rows.
class RepeatableNoise {
 public:
  explicit RepeatableNoise(std::string seed);
  RepeatableNoise(const RepeatableNoise&) = delete;
  RepeatableNoise& operator=(const RepeatableNoise&) = delete;
  ~RepeatableNoise();

 private:
  std::string outer_;
};

/// From the system, unless this thread's are repeatable.
void fill_randomly(void* bytes, std::size_t count);

}  // namespace millrace
