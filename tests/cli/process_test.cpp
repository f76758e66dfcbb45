#include <gtest/gtest.h>
#include <sys/wait.h>

#include "jobs/convert/request.h"
#include "support/command.h"
#include "support/failure_of.h"
#include "support/scratch_folder.h"

namespace millrace {
namespace {

/// Runs a shell script in `folder`, with the built program as `$millrace`, and returns its exit status.
int shell(const ScratchFolder& folder, const std::string& script) {
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "millrace";
  const std::string command =
      fmt::format("cd '{}' && millrace='{}' && {}", folder.root().string(), program.string(), script);
  return WEXITSTATUS(std::system(command.c_str()));  // NOLINT(bugprone-command-processor): the shell is the point.
}

std::string repeated(std::string_view text, int times) {
  std::string all;
  for (int count = 0; count < times; ++count) all += text;
  return all;
}

TEST(Process, ReadsStandardInputAndKeepsMessagesOffStandardOutput) {
  const ScratchFolder folder;
  folder.write("in.xml", "<r><i>1</i><i>2</i></r>");
  EXPECT_EQ(shell(folder, R"(gzip <in.xml | "$millrace" convert - -o - >out 2>messages)"), 0);
  EXPECT_EQ(folder.read("out"), "i\n1\n2\n");
  EXPECT_NE(folder.read("messages").find("2 rows in, 2 rows out"), std::string::npos);
}

TEST(Process, AFileSizeLimitLeavesTheEarlierOutput) {
  const ScratchFolder folder;
  folder.write("in.csv", "n\n" + repeated("1234567\n", 10'000));
  folder.write("out.csv", "earlier");
  EXPECT_EQ(shell(folder, R"(ulimit -f 8 && "$millrace" convert in.csv -o out.csv 2>/dev/null)"), 1);
  EXPECT_EQ(folder.read("out.csv"), "earlier");
  EXPECT_EQ(folder.entries(), (std::set<std::string>{"in.csv", "out.csv"}));
}

/// Sorts more rows than fit in the memory given, with `work` as the work directory.
std::string spilling_sort(const ScratchFolder& folder) {
  folder.write("in.csv", "n\n" + repeated("1234567\n7654321\n", 2'000'000));
  std::filesystem::create_directory(folder.path("work"));
  return R"(TMPDIR=work exec "$millrace" convert in.csv --sort n --memory 1MB --threads 1 -o out.csv 2>messages)";
}

TEST(Process, AFullWorkDirectoryIsNamed) {
  const ScratchFolder folder;
  EXPECT_EQ(shell(folder, "ulimit -f 100 && " + spilling_sort(folder)), 1);
  EXPECT_NE(folder.read("messages").find("cannot write a work file in work"), std::string::npos);
  EXPECT_EQ(folder.entries(), (std::set<std::string>{"in.csv", "messages", "work"}));
}

TEST(Process, AWorkFileIsPrivateAndOutlivesNoSignal) {
  for (const char* signal : {"INT", "KILL"}) {
    const ScratchFolder folder;
    constexpr std::string_view script = R"sh({{ ({}) &
      until file=$(find /proc/$!/fd -lname '*/work/millrace-*(deleted)' | head -1) && [ -n "$file" ]; do kill -0 $! || exit 9; done
      stat -L -c %a "$file" >mode; kill -{} $!; wait $!; }})sh";
    EXPECT_NE(shell(folder, fmt::format(script, spilling_sort(folder), signal) + " 2>/dev/null"), 0) << signal;
    EXPECT_EQ(folder.read("mode"), "600\n");
    EXPECT_TRUE(std::filesystem::is_empty(folder.path("work")));
    EXPECT_FALSE(std::filesystem::exists(folder.path("out.csv")));
  }
}

TEST(Cancelling, MidwayLeavesTheEarlierOutputAndNoLitter) {
  const ScratchFolder folder;
  const std::string input = folder.write("in.csv", "n\n" + repeated("1234567\n", 1000));
  JobSettings settings{.resources = {.threads = 2, .morsel_bytes = 100}};
  std::size_t entries_midway = 0;
  settings.on_progress = [&](std::string_view /*phase*/, double done) {
    if (done < 0.5) return;
    entries_midway = folder.entries().size();
    settings.resources.cancellation->request();
  };
  const ConvertRequest request{.inputs = {input}, .output = folder.write("out.csv", "earlier")};
  EXPECT_EQ(failure_of([&] { convert_files(request, settings); }).code, "cancelled");
  EXPECT_GT(entries_midway, 2);
  EXPECT_EQ(folder.read("out.csv"), "earlier");
  EXPECT_EQ(folder.entries().size(), 2);
}

TEST(Limits, DeepNestingIsRefusedWithItsLine) {
  const ScratchFolder folder;
  for (const auto& [name, open, close] : {std::tuple("in.xml", "<a>", "</a>"), std::tuple("in.json", "[", "]")}) {
    const auto convert = [&](int depth) {
      const std::string input = folder.write(name, "\n" + repeated(open, depth) + "1" + repeated(close, depth));
      return run_millrace({"convert", input, "-o", folder.path("out.csv")});
    };
    EXPECT_EQ(convert(250).status, 0);
    EXPECT_NE(convert(100'000).messages.find(":2: error[too-deep]"), std::string::npos) << name;
  }
}

TEST(Limits, ADocumentPastTheMemoryBudgetNamesTheStepThatNeedsItWhole) {
  const ScratchFolder folder;
  const std::string document =
      "<living-being>" + repeated("<animal><name>otter</name></animal>", 100) + "</living-being>";
  folder.write("lake/files/in/beings.xml", document);
  const Outcome outcome =
      run_millrace({"run", "examples/nested-xml", "no_projection", "--data", folder.root(), "--memory", "1KB"});
  EXPECT_NE(outcome.messages.find("error[document-too-large]"), std::string::npos) << outcome.messages;
  EXPECT_NE(outcome.messages.find("`out` needs it whole"), std::string::npos) << outcome.messages;
}

TEST(Limits, CopiesOfALargeOutsideListAreRefusedBeforeAnyIsWritten) {
  const ScratchFolder folder;
  const std::string input =
      folder.write("in.xml", "<r>" + repeated("<note>" + std::string(100, 'x') + "</note>", 1000) +
                                 repeated("<i>1</i>", 20'000) + "</r>");
  EXPECT_NE(run_millrace({"convert", input, "-o", folder.path("out.csv")}).messages.find("--drop note"),
            std::string::npos);
  EXPECT_EQ(run_millrace({"convert", input, "-o", folder.path("out.csv"), "--drop", "note"}).status, 0);
}

}  // namespace
}  // namespace millrace
