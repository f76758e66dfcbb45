#include "stores/folder.h"

#include <gtest/gtest.h>

#include "stores/inputs.h"
#include "stores/wildcards.h"
#include "support/failure_of.h"
#include "support/scratch_folder.h"

namespace millrace {
namespace {

using Paths = std::vector<std::string>;

class Listing : public ::testing::Test {
 protected:
  void SetUp() override {
    for (const char* path : {"top.csv", "in/b.csv", "in/a.csv", "in/é.xml", "in/_SUCCESS", "in/_2024.csv", "in/.a.crc",
                             "in/2023/x.csv", "in/2024/deep/y.csv", "in/_temporary/z.csv"}) {
      scratch.write(path, "data");
    }
  }

  static Paths paths_of(const std::vector<ListedFile>& files) {
    Paths paths;
    for (const ListedFile& file : files) paths.push_back(file.path_from_root);
    return paths;
  }

  Paths match(const Paths& patterns) const { return paths_of(folder.match(patterns)); }

  Paths inputs(Paths arguments) const {
    for (std::string& argument : arguments) argument = scratch.path(argument);
    Paths paths;
    for (const StoredFile& file : expand_inputs(arguments)) paths.push_back(file.path.substr(scratch.path("").size()));
    return paths;
  }

  ScratchFolder scratch;
  Folder folder{scratch.root()};
};

TEST_F(Listing, AFolderGivesTheVisibleFilesDirectlyInIt) {
  EXPECT_EQ(paths_of(folder.list("/in/")), (Paths{"in/a.csv", "in/b.csv", "in/é.xml"}));
  EXPECT_EQ(paths_of(folder.list("in/_2024.csv")), Paths{"in/_2024.csv"});
  EXPECT_EQ(paths_of(folder.list("")), Paths{"top.csv"});
  EXPECT_EQ(paths_of(folder.list("absent")), Paths{});
  EXPECT_EQ(folder.list("top.csv").at(0).stored.size, 4);
}

TEST_F(Listing, WildcardsFollowThePatternTable) {
  EXPECT_EQ(match({"/in/*.csv"}), (Paths{"in/a.csv", "in/b.csv"}));
  EXPECT_EQ(match({"in/**/*.csv"}), (Paths{"in/2023/x.csv", "in/2024/deep/y.csv", "in/a.csv", "in/b.csv"}));
  EXPECT_EQ(match({"in/**.csv"}), match({"in/**/*.csv"}));
  EXPECT_EQ(match({"in/?.xml"}), Paths{"in/é.xml"});
  EXPECT_EQ(match({"in/202[0-3]"}), Paths{"in/2023/x.csv"});
  EXPECT_EQ(match({"in/[!a].csv"}), Paths{"in/b.csv"});
  EXPECT_EQ(match({"{top,in/{b,2023/x}}.csv"}), (Paths{"in/2023/x.csv", "in/b.csv", "top.csv"}));
  EXPECT_EQ(match({"in/b*", "in/*.csv"}), (Paths{"in/a.csv", "in/b.csv"}));
  EXPECT_EQ(match({"in/*.CSV", "top.csv/*"}), Paths{});
}

TEST_F(Listing, ALoopOfLinksIsWalkedOnce) {
  std::filesystem::create_directory_symlink("..", scratch.path("in/2023/up"));
  EXPECT_EQ(match({"**/**/y.csv"}), Paths{"in/2024/deep/y.csv"});
}

TEST_F(Listing, NoPathLeavesTheRoot) {
  const Folder inner(scratch.path("in"));
  EXPECT_EQ(inner.resolve("//2023/../a.csv"), scratch.path("in/a.csv"));
  for (const std::string path : {"..", "../top.csv", "/2023/../../top.csv"}) {
    EXPECT_EQ(failure_of([&] { inner.resolve(path); }).code, "path-outside-store") << path;
    EXPECT_EQ(failure_of([&] { inner.list(path); }).code, "path-outside-store") << path;
  }
  EXPECT_EQ(failure_of([&] { inner.match(Paths{"{..,x}/*.csv"}); }).code, "path-outside-store");
  EXPECT_TRUE(inner.match(Paths{"\\.\\./top.csv", ".?/top.csv"}).empty());
  EXPECT_EQ(failure_of([&] { inner.resolve(std::string_view("..\0/x", 5)); }).code, "bad-path");
}

TEST_F(Listing, InputsKeepTheOrderGiven) {
  scratch.write("odd[1].csv");
  EXPECT_EQ(inputs({"top.csv", "in/b.csv", "in/*.csv", "odd[1].csv"}),
            (Paths{"top.csv", "in/b.csv", "in/_2024.csv", "in/a.csv", "odd[1].csv"}));
  EXPECT_EQ(inputs({"in"}),
            (Paths{"in/2023/x.csv", "in/2024/deep/y.csv", "in/_2024.csv", "in/a.csv", "in/b.csv", "in/é.xml"}));
}

TEST_F(Listing, AnInputThatNamesNothingFails) {
  std::filesystem::create_directory(scratch.path("empty"));
  EXPECT_EQ(failure_of([&] { inputs({"top.csv", "*.json"}); }).code, "no-files");
  EXPECT_EQ(failure_of([&] { inputs({"empty"}); }).code, "no-files");
  EXPECT_EQ(failure_of([&] { inputs({"absent.csv"}); }).file, scratch.path("absent.csv"));
}

TEST(Wildcards, CostlyPatternsEndQuickly) {
  std::string stars;
  std::string braces;
  for (int count = 0; count < 40; ++count) {
    stars += "*a";
    braces += "{a,b}";
  }
  EXPECT_FALSE(name_matches(stars + "b", std::string(200, 'a')));
  EXPECT_EQ(failure_of([&] { expand_alternatives(braces); }).code, "limit");
}

TEST(Wildcards, EscapedAndUnclosedSymbolsArePlain) {
  EXPECT_TRUE(name_matches("a\\*[", "a*["));
  EXPECT_FALSE(name_matches("a\\*", "ab"));
  EXPECT_EQ(expand_alternatives("a{b,c"), Paths{"a{b,c"});
}

}  // namespace
}  // namespace millrace
