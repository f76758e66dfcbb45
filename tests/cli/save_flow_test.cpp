#include <gtest/gtest.h>

#include "base/text.h"
#include "support/command.h"
#include "support/scratch_folder.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

void expect_same_output(std::vector<std::string> arguments, const std::string& output) {
  SCOPED_TRACE(fmt::format("{} -o {}", fmt::join(arguments, " "), output));
  const ScratchFolder folder;
  arguments.insert(arguments.begin(), {"convert", "-o", folder.path(output), "--save-flow", folder.path("factory")});
  const Outcome call = run_millrace(arguments);
  ASSERT_EQ(call.status, 0) << call.messages;
  const Outcome flow = run_millrace({"run", folder.path("factory"), "convert"});
  ASSERT_EQ(flow.status, 0) << flow.messages;
  EXPECT_EQ(flow.messages.find("warning"), std::string::npos) << flow.messages;
  const std::string written = folder.read("factory/data/lake/files/out/" + output);
  EXPECT_FALSE(written.empty());
  EXPECT_TRUE(written == folder.read(output)) << abbreviated(written) << "\n"
                                              << folder.read("factory/dataflow/convert.json");
}

TEST(SaveFlow, EveryConvertCaseGivesTheSameBytesAsAFlow) {
  for (const fs::path& folder : fs::directory_iterator("tests/convert_cases")) {
    if (!fs::is_directory(folder)) continue;
    std::vector<std::string> arguments =
        split_text((std::ostringstream() << std::ifstream(folder / "args").rdbuf()).str(), '\n');
    std::erase(arguments, "");
    arguments.push_back(folder / "in*.*");
    for (const char* output : {"out.csv", "out.json", "out.parquet"}) expect_same_output(arguments, output);
  }
}

TEST(SaveFlow, KeepsEachFlagsEffect) {
  const ScratchFolder folder;
  const std::string xml = folder.write("b.xml", R"(<r xmlns="urn:r" xmlns:x="urn:x" at="2021-01-02T03:04:05Z">
    <i id="1"><p x:cur="JPY">5</p><p>6</p><t>a;b</t><m>H<sub>2</sub>O</m><u>1</u><u>2</u></i>
    <i id="NA"><m><sub>all</sub></m></i></r>)");
  const std::string other = folder.write("a.xml", R"(<r xmlns="urn:r"><i id="3"/></r>)");
  for (const char* output : {"out.tsv", "out.parquet", "out.jsonl.gz"}) {
    expect_same_output({xml, other, "--null", "NA", "--split", "t=;", "--file-column", "file"}, output);
    expect_same_output({xml, "--record", "/r/i", "--unroll", "p", "--unroll", "u", "--cross", "--drop", "m.sub"},
                       output);
  }
  const std::string csv = folder.write("it's.csv", "Report\n\nday;note\n03.02.2021;\"\"\ntotal\n");
  expect_same_output({csv, "--skip-footer", "1", "--type", "day=date 'dd.MM.yyyy'", "--bom"}, "out.csv");
}

TEST(SaveFlow, ReadsWorkbooksAvroAndOrc) {
  const ScratchFolder folder;
  const std::string csv = folder.write("in.csv", "id,code,price,day\n1,007,1.25,2021-01-02\n2,,3.5,\n");
  for (const std::string& input : {folder.path("in.xlsx"), folder.path("in.avro"), folder.path("in.orc")}) {
    ASSERT_EQ(run_millrace({"convert", csv, "-o", input}).status, 0);
    for (const char* output : {"out.csv", "out.parquet"}) expect_same_output({input}, output);
  }
  for (const char* sheet : {"Sheet1", "0"})
    expect_same_output({folder.path("in.xlsx"), "--sheet", sheet, "--range", "B1"}, "out.csv");
}

TEST(SaveFlow, OverwritesNothing) {
  const ScratchFolder folder;
  const std::string input = folder.write("in.csv", "a\n1\n");
  EXPECT_EQ(run_millrace({"convert", input, "-o", folder.path("out.csv"), "--save-flow", folder.root()}).status, 1);
  EXPECT_EQ(folder.entries(), std::set<std::string>{"in.csv"});
}

}  // namespace
}  // namespace millrace
