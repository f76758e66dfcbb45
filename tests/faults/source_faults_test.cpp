// Each kind of input is changed under a run, before one read after another.

#include <gtest/gtest.h>

#include "faults/struck_run.h"
#include "support/command.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

using Change = std::function<void(const std::string& file, const std::string& later)>;

std::map<std::string, Change> changes() {
  const auto bytes_of = [](const std::string& file) {
    return (std::ostringstream() << std::ifstream(file).rdbuf()).str();
  };
  return {
      {"overwritten", [=](const auto& file, const auto& later) { std::fstream(file) << bytes_of(later); }},
      {"replaced",
       [=](const auto& file, const auto& later) { fs::remove(file), std::ofstream(file) << bytes_of(later); }},
      {"cut short", [](const auto& file, const auto&) { fs::resize_file(file, fs::file_size(file) / 2); }},
      {"removed", [](const auto& file, const auto&) { fs::remove(file); }},
  };
}

class SourceFaults : public testing::TestWithParam<std::string> {
 protected:
  /// Several morsels of rows. Versions differ in every row, but not in length.
  static std::string rows_of(char version, std::string_view row, std::string text) {
    for (int number = 0; number < 25'000; ++number)
      text += fmt::format(fmt::runtime(row), number, std::string(90, version));
    return text;
  }

  static std::string csv_of(char version) { return rows_of(version, "{},{}\n", "n,text\n"); }

  std::string file_of(char version) const {
    const std::string name = fmt::format("{}.{}", version, GetParam());
    if (GetParam() == "xml")
      return folder.write(name, rows_of(version, "<i><n>{}</n><text>{}</text></i>", "<r>") + "</r>");
    run_millrace({"convert", folder.write("rows.csv", csv_of(version)), "-o", folder.path(name)});
    return folder.path(name);
  }

  ScratchFolder folder;
};

TEST_P(SourceFaults, ARunGivesTheListedVersionOrFails) {
  const std::string listed = file_of('a');
  const std::string later = file_of('b');
  const std::string input = folder.path("input." + GetParam());
  for (const auto& [name, change] : changes()) {
    int failures = 0;
    for (int call = 1; !HasFailure(); call += 1 + (call / 2)) {
      SCOPED_TRACE(fmt::format("{} before read {}", name, call));
      fs::copy_file(listed, input, fs::copy_options::overwrite_existing);
      StruckRun run({"convert", input, "-o", folder.write("out.csv", "earlier"), "--threads", "1"},
                    Fault{"stop", "reads", call});
      if (!run.stops()) break;
      change(input, later);
      if (run.finish() == 0) {
        EXPECT_TRUE(folder.read("out.csv") == csv_of('a'));
        continue;
      }
      ++failures;
      EXPECT_EQ(run.finish(), 1);
      EXPECT_TRUE(run.said_why(name == "removed" ? "No such file" : "changed while it was read")) << run.said();
      EXPECT_EQ(folder.read("out.csv"), "earlier");
    }
    // A file that is already open outlasts its name.
    EXPECT_TRUE(failures > 0 || name == "removed" || name == "replaced") << name;
  }
}

INSTANTIATE_TEST_SUITE_P(, SourceFaults,
                         testing::Values("csv", "csv.gz", "csv.zip", "xml", "json", "parquet", "xlsx", "avro", "orc"));

}  // namespace
}  // namespace millrace
