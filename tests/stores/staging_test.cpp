#include "stores/staging.h"

#include <arrow/io/interfaces.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "stores/descriptor.h"
#include "support/failure_of.h"
#include "support/scratch_folder.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;
using Entries = std::set<std::string>;

class Staged : public ::testing::Test {
 protected:
  void stage(Staging& staging, std::string_view relative, std::string_view content = "new") const {
    ASSERT_TRUE(staging.create(scratch.path(relative))->Write(content).ok());
  }

  void publish(std::string_view relative) const {
    Staging staging;
    stage(staging, relative);
    staging.commit();
  }

  ScratchFolder scratch;
};

TEST_F(Staged, NothingShowsBeforeCommit) {
  scratch.write("a.csv", "old");
  Staging staging;
  stage(staging, "a.csv");
  stage(staging, "deep/b.csv");
  EXPECT_EQ(scratch.read("a.csv"), "old");
  EXPECT_FALSE(fs::exists(scratch.path("deep/b.csv")));
  staging.commit(Durability::durable);
  EXPECT_EQ(scratch.read("a.csv"), "new");
  EXPECT_EQ(scratch.entries(), (Entries{"a.csv", "deep", "deep/b.csv"}));
}

TEST_F(Staged, AbortTakesBackFilesAndFolders) {
  scratch.write("a.csv", "old");
  {
    Staging staging;
    staging.clear_on_commit(scratch.root());
    stage(staging, "a.csv");
    stage(staging, "deep/er/b.csv");
  }
  EXPECT_EQ(scratch.read("a.csv"), "old");
  EXPECT_EQ(scratch.entries(), Entries{"a.csv"});
}

TEST_F(Staged, ClearingKeepsNewFilesAndWhatLinksLeadTo) {
  for (const char* path : {"out/old.csv", "out/k=1/old.csv", "out/k=2/old.csv", "other/kept.csv"}) scratch.write(path);
  fs::create_directory_symlink("../other", scratch.path("out/link"));
  fs::create_symlink("../other/linked.csv", scratch.path("out/linked.csv"));
  fs::create_directory_symlink("out", scratch.path("alias"));
  Staging staging;
  staging.clear_on_commit(scratch.path("alias/"));
  stage(staging, "alias/k=1/new.csv");
  stage(staging, "out/linked.csv");
  staging.commit();
  EXPECT_EQ(scratch.entries(), (Entries{"alias", "other", "other/kept.csv", "other/linked.csv", "out", "out/k=1",
                                        "out/k=1/new.csv", "out/linked.csv"}));
}

TEST_F(Staged, ALinkedTargetKeepsItsLinkAndPermissions) {
  const fs::perms mode = fs::perms::owner_read | fs::perms::group_read;
  fs::permissions(scratch.write("real.csv", "old"), mode);
  fs::create_symlink("real.csv", scratch.path("link.csv"));
  publish("link.csv");
  EXPECT_TRUE(fs::is_symlink(scratch.path("link.csv")));
  EXPECT_EQ(scratch.read("real.csv"), "new");
  EXPECT_EQ(fs::status(scratch.path("real.csv")).permissions(), mode);
}

TEST_F(Staged, APipeIsWrittenDirectly) {
  ASSERT_EQ(::mkfifo(scratch.path("pipe").c_str(), 0600), 0);
  const Descriptor reader(scratch.path("pipe"), O_RDONLY | O_NONBLOCK);
  publish("pipe");
  std::string received(3, ' ');
  EXPECT_EQ(::read(reader.number(), received.data(), received.size()), 3);
  EXPECT_EQ(received, "new");
  EXPECT_TRUE(fs::is_fifo(scratch.path("pipe")));
}

TEST_F(Staged, AFailedWriteNamesTheFileAndStopsTheCommit) {
  fs::create_symlink("/dev/full", scratch.path("full.csv"));
  Staging staging;
  stage(staging, "a.csv");
  const arrow::Status status = staging.create(scratch.path("full.csv"))->Write("row");
  EXPECT_TRUE(status.message().ends_with("full.csv`: No space left on device")) << status.message();
  EXPECT_EQ(failure_of([&] { staging.commit(); }).file, scratch.path("full.csv"));
  EXPECT_FALSE(fs::exists(scratch.path("a.csv")));
}

TEST_F(Staged, ImpossibleTargetsAreRefusedAtOnce) {
  scratch.write("folder/file");
  fs::create_symlink("loop", scratch.path("loop"));
  Staging staging;
  stage(staging, "a.csv");
  EXPECT_EQ(failure_of([&] { stage(staging, "folder/../a.csv"); }).code, "output-clash");
  EXPECT_EQ(failure_of([&] { stage(staging, "folder"); }).code, "not-a-file");
  EXPECT_EQ(failure_of([&] { stage(staging, "folder/file/a.csv"); }).code, "file-access");
  EXPECT_EQ(failure_of([&] { stage(staging, "loop"); }).code, "file-access");
}

TEST_F(Staged, ManyFilesInProgressHoldFewDescriptors) {
  constexpr int folders = 300;
  Staging staging;
  const auto fill = [&](const char* name) {
    for (int folder = 0; folder < folders; ++folder) {
      const auto stream = staging.create(scratch.path(fmt::format("{}/{}", folder, name)));
      EXPECT_TRUE(stream->Write("first ").ok() && stream->Write("second").ok());
    }
  };
  std::thread other(fill, "a");
  fill("b");
  other.join();
  EXPECT_LT(std::distance(fs::directory_iterator("/proc/self/fd"), {}), 100);
  staging.commit();
  EXPECT_EQ(scratch.entries().size(), 3 * folders);
  EXPECT_EQ(scratch.read("299/a"), "first second");
}

TEST_F(Staged, TheNextRunSweepsAKilledRunButNotALiveOne) {
  scratch.write("a.csv", "old");
  const pid_t child = ::fork();
  if (child == 0) {
    Staging killed;
    stage(killed, "a.csv");
    std::ignore = std::raise(SIGKILL);
  }
  ASSERT_EQ(::waitpid(child, nullptr, 0), child);
  EXPECT_EQ(scratch.read("a.csv"), "old");
  EXPECT_GT(scratch.entries().size(), 1);

  Staging live;
  stage(live, "live.csv");
  Staging clearing;
  clearing.clear_on_commit(scratch.root());
  stage(clearing, "b.csv");
  clearing.commit();
  live.commit();
  EXPECT_EQ(scratch.entries(), (Entries{"b.csv", "live.csv"}));
}

TEST_F(Staged, AManifestPublishesAfterATripThroughText) {
  scratch.write("old.csv");
  {
    Staging staging;
    staging.clear_on_commit(scratch.root());
    stage(staging, "a.csv");
    Manifest::from_json(Json::parse(staging.manifest().to_json().dump())).publish(Durability::fast);
  }
  EXPECT_EQ(scratch.entries(), Entries{"a.csv"});
}

}  // namespace
}  // namespace millrace
