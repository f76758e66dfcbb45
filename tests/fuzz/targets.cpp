#include "fuzz/targets.h"

#include <fstream>
#include <sstream>

#include "base/diagnostic.h"

namespace millrace::fuzz {

std::vector<Target> all_targets() {
  std::vector<Target> all = file_targets();
  std::ranges::move(language_targets(), std::back_inserter(all));
  return all;
}

void try_input(const Target& target, const std::string& input) {
  try {
    target.take(input);
  } catch (const Error& refusal) {
    require(refusal.diagnostic().code != "internal", refusal.diagnostic().to_text());
  }
}

Seeds files_in(const std::vector<std::filesystem::path>& folders, std::string_view ending) {
  constexpr std::uintmax_t most_bytes = 64 << 10;
  Seeds contents;
  for (const std::filesystem::path& folder : folders) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file() && entry.path().string().ends_with(ending) && entry.file_size() <= most_bytes)
        contents.push_back((std::ostringstream() << std::ifstream(entry.path()).rdbuf()).str());
    }
  }
  return contents;
}

}  // namespace millrace::fuzz
