#include "pipeline_expressions/guid.h"

#include <fmt/format.h>

#include <random>

namespace millrace::pipeline_expressions {

std::string random_guid() {
  std::random_device random;
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:04x}{:08x}", random(), random() & 0xFFFFU, random() & 0xFFFU,
                     0x8000U | (random() & 0x3FFFU), random() & 0xFFFFU, random());
}

}  // namespace millrace::pipeline_expressions
