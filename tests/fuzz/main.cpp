// millrace_fuzz TARGET CORPUS [libFuzzer's flags]. With no arguments, it lists the targets.

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <iostream>

#include "fuzz/targets.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerRunDriver(int* count, char*** arguments, int (*take)(const std::uint8_t*, std::size_t));

int main(int count, char** arguments) try {
  using namespace millrace::fuzz;
  static const std::vector<Target> targets = all_targets();
  static const auto target = std::ranges::find(targets, count > 2 ? arguments[1] : "", &Target::name);
  if (target == targets.end()) {
    for (const Target& each : targets) std::cout << each.name << '\n';
    return count == 1 ? 0 : 2;
  }
  if (const std::filesystem::path corpus = arguments[2]; std::filesystem::is_directory(corpus)) {
    for (int number = 0; const std::string& seed : target->seeds())
      std::ofstream(corpus / std::to_string(number++)) << seed;
  }
  --count;
  std::swap(arguments[0], arguments[1]);
  ++arguments;
  return LLVMFuzzerRunDriver(&count, &arguments, [](const std::uint8_t* bytes, std::size_t size) noexcept {
    try_input(*target, std::string(bytes, bytes + size));
    return 0;
  });
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
