#include "stores/source_cleanup.h"

#include <gtest/gtest.h>

#include "support/failure_of.h"
#include "support/scratch_folder.h"

namespace millrace {
namespace {

using Entries = std::set<std::string>;

class Cleanup : public ::testing::Test {
 protected:
  StoredFile source(std::string_view relative) const { return find_file(scratch.write(relative, "one")); }

  ScratchFolder scratch;
  SourceCleanup cleanup;
};

TEST_F(Cleanup, MovesAndDeletesOnlyWhenApplied) {
  const StoredFile moved = source("a");
  cleanup.remove(moved);
  cleanup.move(moved, scratch.path("done/a"));
  cleanup.remove(source("b"));
  EXPECT_EQ(scratch.entries(), (Entries{"a", "b"}));
  EXPECT_TRUE(cleanup.apply().empty());
  EXPECT_EQ(scratch.entries(), (Entries{"done", "done/a"}));
}

TEST_F(Cleanup, NeverOverwritesADifferentFile) {
  EXPECT_EQ(failure_of([&] { cleanup.move(source("a"), scratch.write("done/a", "two")); }).code, "move-clash");
  cleanup.move(source("b"), scratch.path("done/b"));
  EXPECT_EQ(failure_of([&] { cleanup.move(source("c"), scratch.path("done/b")); }).code, "move-clash");
  scratch.write("done/b", "two");
  EXPECT_EQ(failure_of([&] { cleanup.apply(); }).code, "move-clash");
  EXPECT_EQ(scratch.read("b") + scratch.read("done/b"), "onetwo");
}

TEST_F(Cleanup, MovesOntoACopyButNotOntoItself) {
  cleanup.move(source("a"), scratch.write("copy", "one"));
  cleanup.move(source("b"), scratch.path("./b"));
  cleanup.apply();
  EXPECT_EQ(scratch.entries(), (Entries{"b", "copy"}));
}

TEST_F(Cleanup, LeavesAFileThatChanged) {
  cleanup.remove(source("a"));
  scratch.write("a", "one more row");
  EXPECT_EQ(cleanup.apply().at(0).code, "source-changed");
  EXPECT_EQ(scratch.entries(), Entries{"a"});
}

}  // namespace
}  // namespace millrace
