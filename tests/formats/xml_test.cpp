#include <gtest/gtest.h>

#include <random>

#include "formats/xml_events.h"
#include "support/command.h"
#include "support/scratch_folder.h"
#include "support/simd_targets.h"

namespace millrace::format_tests {
namespace {

/// Seeded documents, full of what could mislead a scan or a cut.
class Documents {
 public:
  explicit Documents(unsigned seed) : random_(seed) {}

  std::string next() {
    std::string records;
    for (int count = below(25); count > 0; --count) records += element(chance(85) ? "item" : name(), 1) + filler();
    const std::string body =
        chance(50) ? records : fmt::format("<group g='1'>{0}<n>1</n></group><group>{0}</group>", records);
    return fmt::format("{}<root xmlns:p='urn:p'{}>{}{}{}</root>{}",
                       pick({"", "<?xml version='1.0'?>\n", "<!DOCTYPE root>"}), attributes(),
                       chance(50) ? element("head", 2) : "", body, chance(50) ? element("foot", 2) : "", filler());
  }

  /// One byte is dropped, doubled or replaced.
  std::string damage(std::string document) {
    const std::size_t at = below(static_cast<int>(document.size()));
    return document.replace(at, below(2), pick({"", "<", ">", "&", "\"", "'", "/", "=", " ", "\x01", "\xFF", "]]>"}));
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % limit); }
  bool chance(int percent) { return below(100) < percent; }
  std::string pick(const std::vector<std::string>& choices) { return choices[below(static_cast<int>(choices.size()))]; }
  std::string name() {
    return pick({"a", "b", "ab", "item", "p:a", "q:a", "名前", "a-name.that_is_longer_than_thirty-two_bytes"});
  }
  std::string filler() { return pick({"", "", "\n  ", "\r\n\t", "<!-- <item> -->", "<?do <item ?>"}); }

  std::string text() {
    return pick({"x", "12", " 3.5 ", "a &amp; b", "&#x65E5;&#26412;", "l1\r\nl2\rl3", "a]b > c", "&lt;item&gt;", "\t",
                 std::string(below(150), 'y')});
  }

  std::string attributes() {
    std::string all;
    for (const std::string key : {"id", "p:id", "k"}) {
      const std::string quote = pick({"\"", "'"});
      if (chance(30))
        all += pick({" ", " ", "\n "}) + key + pick({"=", "=", " = "}) + quote + text() +
               pick({"", "/>", quote == "'" ? "\"" : "'"}) + quote;
    }
    return all + pick({"", "", "", "", "", "", " ", " xmlns='urn:default'", " xmlns:q='urn:other'"});
  }

  std::string element(const std::string& tag, int depth) {
    if (chance(15)) return "<" + tag + attributes() + "/>";
    std::string content;
    for (int parts = below(4); parts > 0; --parts) {
      if (depth < 4 && chance(50)) {
        content += element(name(), depth + 1) + filler();
      } else {
        content += chance(85) ? text() : pick({"<![CDATA[<item>]]>", "<![CDATA[</item>\r\n ]] ]]>"});
      }
    }
    return "<" + tag + attributes() + ">" + content + "</" + tag + pick({">", ">", ">", " >"});
  }

  std::mt19937 random_;
};

TEST(Xml, ReadsAsLibxml2DoesOnEverySimdTarget) {
  for_each_simd_target([] {
    Documents documents(1);
    for (int round = 0; round < 100; ++round) {
      const std::string document = documents.next();
      const auto expected = libxml2_events(document);
      ASSERT_TRUE(expected) << document;
      ASSERT_EQ(our_events(file_of_text(document, {})), expected) << document;
    }
  });
}

TEST(Xml, RefusesTheDamageThatLibxml2Refuses) {
  Documents documents(2);
  int refused = 0;
  for (int round = 0; round < 1500; ++round) {
    // What a comment, an instruction or the prolog says is not data, and is not checked.
    std::string whole = documents.next();
    for (std::size_t at = 0; (at = std::min(whole.find("<?"), whole.find("<!-"))) != std::string::npos;) {
      whole.erase(at, whole.find(whole[at + 1] == '?' ? "?>" : "-->", at) + (whole[at + 1] == '?' ? 2 : 3) - at);
    }
    const std::string document = documents.damage(whole.substr(whole.find("<root")));
    const auto expected = libxml2_events(document);
    ASSERT_EQ(our_events(file_of_text(document, {})).has_value(), expected.has_value()) << document;
    refused += expected ? 0 : 1;
  }
  EXPECT_GT(refused, 500);
}

/// MILLRACE_XML_SUITE names a folder of documents, such as `xmltest/valid/sa` of the W3C conformance suite.
TEST(Xml, ReadsASuiteAsLibxml2Does) {
  const char* folder = std::getenv("MILLRACE_XML_SUITE");
  if (folder == nullptr) GTEST_SKIP() << "MILLRACE_XML_SUITE is not set";
  int documents = 0;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder)) {
    if (path.extension() != ".xml") continue;
    ++documents;
    const auto expected = libxml2_events((std::ostringstream() << std::ifstream(path).rdbuf()).str());
    EXPECT_TRUE(expected) << path;
    EXPECT_EQ(our_events(input_files_of(find_file(path))[0]), expected) << path;
  }
  EXPECT_GT(documents, 0);
  std::cout << documents << " documents\n";
}

TEST(Xml, GivesTheSameTableWhereverItIsCut) {
  Documents documents(3);
  const ScratchFolder folder;
  int converted = 0;
  for (int round = 0; round < 60; ++round) {
    const std::string document = documents.next();
    std::vector<std::string> arguments{"convert", folder.write("in.xml", document), "-o", folder.path("out.jsonl")};
    if (round % 2 == 1)
      arguments.insert(arguments.end(),
                       {"--record", document.find("<group") == std::string::npos ? "/root/item" : "/root/group/item"});
    if (run_millrace(arguments).status != 0) continue;
    ++converted;
    const std::string expected = folder.read("out.jsonl");
    for (const int morsel_bytes : {8, 50, 300}) {
      const Outcome outcome = run_millrace(arguments, {.resources = {.threads = 3, .morsel_bytes = morsel_bytes}});
      ASSERT_EQ(outcome.status, 0) << outcome.messages << document;
      ASSERT_EQ(folder.read("out.jsonl"), expected) << morsel_bytes << "\n" << document;
    }
  }
  EXPECT_GT(converted, 50);
}

TEST(Xml, IsCutAboutOncePerMorselWhenItsGroupsAreLarge) {
  std::string group;
  while (group.size() < 1100) group += "<i><a>1</a><b>2</b></i>";
  SourceFiles files{{file_of_text(fmt::format("<r><g>{0}</g><g>{0}</g><g>{0}</g><g>{0}</g></r>", group), {})}};
  survey_documents({.kind = InputFormat::Kind::xml}, files, {}, {}, {.morsel_bytes = 1000});
  EXPECT_GE(files[0].outline->cuts.size(), 3);
  EXPECT_LE(files[0].outline->cuts.size(), 8);
}

/// A pinned schema skips the survey, so this covers the reader that guesses its cuts.
TEST(Xml, GivesTheSameTableFromGuessedCuts) {
  Documents documents(4);
  const ScratchFolder folder;
  for (int round = 0; round < 60; ++round) {
    const std::string document = documents.next();
    const std::string input = folder.write("in.xml", document);
    ASSERT_EQ(run_millrace({"convert", input, "-o", folder.path("whole.jsonl"), "--save-schema", folder.path("schema")})
                  .status,
              0);
    for (const int morsel_bytes : {8, 50, 300}) {
      const Outcome outcome =
          run_millrace({"convert", input, "-o", folder.path("cut.jsonl"), "--schema", folder.path("schema")},
                       {.resources = {.threads = 3, .morsel_bytes = morsel_bytes}});
      ASSERT_EQ(outcome.status, 0) << outcome.messages << document;
      ASSERT_EQ(folder.read("cut.jsonl"), folder.read("whole.jsonl")) << morsel_bytes << "\n" << document;
    }
  }
}

}  // namespace
}  // namespace millrace::format_tests
