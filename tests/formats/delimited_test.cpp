#include <random>

#include "formats/delimited_rows.h"
#include "support/simd_targets.h"
#include "types/text_builder.h"

namespace millrace::format_tests {
namespace {

constexpr std::nullopt_t null = std::nullopt;

const DelimitedOptions detect = {.detect_delimiter = true, .detect_skip_lines = true, .detect_habits = true};

/// Also checks that the size of morsels does not matter.
Rows read(std::string_view text, const DelimitedOptions& options = {}) {
  const ScratchFolder folder;
  const InputFile file = input_at(folder.write("in.csv", text));
  Rows rows = read_file(file, options, 1 << 20);
  for (const int size : {1, 2, 3, 5, 9, 17}) EXPECT_EQ(read_file(file, options, size), rows) << size << ": " << text;
  return rows;
}

Diagnostic refusal(std::string_view text, const DelimitedOptions& options = {}) {
  const ScratchFolder folder;
  const InputFile file = input_at(folder.write("in.csv", text));
  Diagnostic failure = failure_of([&] { read_file(file, options, 1 << 20); });
  EXPECT_EQ(failure_of([&] { read_file(file, options, 3); }).to_text(), failure.to_text());
  return failure;
}

std::string random_value(std::mt19937& random, const std::vector<std::string>& pieces) {
  std::string value;
  for (unsigned length = random() % (random() % 16 == 0 ? 90 : 6); length > 0; --length) {
    value += pieces[random() % pieces.size()];
  }
  return value;
}

std::string random_file(std::mt19937& random) {
  const std::vector<std::string> row_ends = {"\n", "\r\n", "\r", "\n\n"};
  std::string text = "a,b,c";
  for (unsigned rows = random() % 30; rows > 0; --rows) {
    text += row_ends[random() % row_ends.size()];
    for (int column = 0; column < 3; ++column) {
      if (column > 0) text += ',';
      if (random() % 2 == 0) {
        text += '"' + random_value(random, {"x", "é", ",", "\n", "\r\n", "\"\"", "\\", " "}) + '"';
      } else {
        text += random_value(random, {"x", "7", "語", " ", "\\", "6\""});
      }
    }
  }
  return random() % 2 == 0 ? text : text + "\n";
}

TEST(DelimitedReader, AgreesWithArrowAtEveryCutAndSimdTarget) {
  const ScratchFolder folder;
  for_each_simd_target([&] {
    std::mt19937 random(1);
    for (int round = 0; round < 60; ++round) {
      const std::string text = random_file(random);
      const InputFile file = input_at(folder.write("in.csv", text));
      const Rows expected = read_with_arrow(text);
      for (const int size : {1, 7, 64, 300, 1 << 20}) ASSERT_EQ(read_file(file, {}, size), expected) << text;
    }
  });
}

TEST(DelimitedReader, GuessesCutsAmongQuotedLineBreaks) {
  std::string text = "id,note\n";
  for (int row = 0; row < 20'000; ++row) text += std::to_string(row) + ",\"one\n2,two\n\"\"three\"\"\n\"\n";
  const ScratchFolder folder;
  int wrong_cuts = 0;
  EXPECT_EQ(read_file(input_at(folder.write("in.csv", text)), {}, 16 << 10, &wrong_cuts).size(), 20'001);
  EXPECT_EQ(wrong_cuts, 0);
}

TEST(DelimitedReader, PadsShortRowsAndSkipsBlankLines) {
  EXPECT_EQ(read("\na,b\n\n1\n  \n,\"\"\n"), (Rows{{"a", "b"}, {"1", null}, {null, ""}}));
  EXPECT_EQ(read(""), Rows{Row{}});
}

TEST(DelimitedReader, RefusesExtraFields) {
  const Diagnostic failure = refusal("a,b\r\n\"1\r\n\",2\r\n3,4,5\r\n");
  EXPECT_EQ(failure.code, "extra-fields");
  EXPECT_EQ(failure.line, 4);
  EXPECT_EQ(refusal("a,b\n1,2\nSmith, Ann,\n").code, "extra-fields");
  EXPECT_EQ(read("a,b\n1,2,\n3,4,\n"), (Rows{{"a", "b"}, {"1", "2"}, {"3", "4"}}));
}

TEST(DelimitedReader, AcceptsAnOpenQuoteOnlyOnTheLastLine) {
  EXPECT_EQ(read("a,b\n1,\"x,\"\"y\r\n\n"), (Rows{{"a", "b"}, {"1", "x,\"y"}}));
  for (const char* text : {"a,b\n1,\"x\n2,y\n", "a,b\n1,\"x\n2,\"y\"\n3,z\n"}) {
    EXPECT_EQ(refusal(text).code, "unclosed-quote");
    EXPECT_EQ(refusal(text).line, 2);
  }
}

TEST(DelimitedReader, KeepsQuotesThatArePartOfTheText) {
  EXPECT_EQ(read("a,b\n\"Big\" Jim,\"x\" \n"), (Rows{{"a", "b"}, {"\"Big\" Jim", "x"}}));
}

TEST(DelimitedReader, FollowsDatasetOptions) {
  EXPECT_EQ(read("a||b~~1|2||\"x~~y\"~~", {.delimiter = "||", .row_delimiter = "~~"}),
            (Rows{{"a", "b"}, {"1|2", "x~~y"}}));
  EXPECT_EQ(read("a,b\n\"x\\\"\\\\\",\"C:\\d\"\n", {.escape = "\\"}), (Rows{{"a", "b"}, {"x\"\\", "C:\\d"}}));
  EXPECT_EQ(read("a,b\n\"x\\,y,\\\\\\d\n", {.quote = "", .escape = "\\"}), (Rows{{"a", "b"}, {"\"x,y", "\\\\d"}}));
  EXPECT_EQ(read("x,y\nz\n", {.delimiter = "", .header = false}), (Rows{{"Column_1"}, {"x,y"}, {"z"}}));
  EXPECT_EQ(read("\"x\"\ny", {.delimiter = "", .row_delimiter = "", .header = false}),
            (Rows{{"Column_1"}, {"\"x\"\ny"}}));
  EXPECT_EQ(read("a,b,c\nNA,\"NA\",\n", {.null_text = "NA"})[1], (Row{null, "NA", ""}));
  EXPECT_EQ(read("a,b\n\"\",1\n", {.quoted_null = true})[1], (Row{null, "1"}));
  EXPECT_EQ(read("\"t\r\n\r\na\r\n1\r\nsum\r\n\r\nend\r\n", {.skip_lines = 2, .skip_footer = 2}), (Rows{{"a"}, {"1"}}));
  EXPECT_EQ(read("a\r\nx\ny\r\n", {.row_delimiter = "\r\n"}), (Rows{{"a"}, {"x\ny"}}));
  EXPECT_EQ(read("a\nx\n", {.row_delimiter = "\r\n"}), (Rows{{"a"}, {"x"}}));
}

TEST(DelimitedReader, MakesNamesUnique) {
  EXPECT_EQ(read("a,,a,a_2,A\n")[0], (Row{"a", "Column_2", "a_3", "a_2", "A"}));
  EXPECT_EQ(read("a,A\n", {.ignore_name_case = true})[0], (Row{"a", "A_2"}));
}

TEST(DelimitedReader, MatchesWantedColumnsByName) {
  const ScratchFolder folder;
  const InputFile file = input_at(folder.write("in.csv", "a,B,c\n1,2,3\n"));
  Rows rows;
  for (const bool ignore_case : {false, true}) {
    const auto reader = open_delimited(file, {.ignore_name_case = ignore_case}, {"c", "b", "z", "c"}, {});
    add_rows(read_batches(*reader).at(0), rows);
  }
  EXPECT_EQ(rows, (Rows{{"3", null, null, "3"}, {"3", "2", null, "3"}}));
}

TEST(DelimitedReader, NamesTheLineOfABadByte) {
  EXPECT_EQ(refusal("a\nx\ncaf\xE9\n").line, 3);
  EXPECT_EQ(refusal(std::string_view("a\0,\0b\0\n\0", 8)).code, "bad-encoding");
}

TEST(DelimitedDetection, ReadsFilesAsPeopleSaveThem) {
  for (const char* text : {"id;price\n1;2,5\n", "id\tprice\n1\t2,5\n", "id|price\n1|2,5\n", "sep=;\nid;price\n1;2,5\n",
                           "Prices\nid;price\n1;2,5\n", "\nPrices, in euros\n\nid;price\n1;2,5\n",
                           "Prices;\n;\nid;price\n1;2,5\n", "Prices, in euros\n\nid,price\n1,\"2,5\"\n"}) {
    EXPECT_EQ(read(text, detect), (Rows{{"id", "price"}, {"1", "2,5"}})) << text;
  }
  EXPECT_EQ(read("id,tags\n1,a;b;c\n2,d;e;f\n", detect)[0], (Row{"id", "tags"}));
  EXPECT_EQ(read("note\nfine\na; b\nwell\nso\n", detect).size(), 5);
}

TEST(DelimitedDetection, SeesThroughTheHabitsOfSpreadsheetsAndTypists) {
  for (const char* text : {"a,b,c,,\n1,,\"x,y\",,\n", "a,b,c\r\n1,,\"x,y\"\r\n,,\r\n,,\r\n", "a, b, c\n1,, \"x,y\"\n",
                           "\"a\",\"b\",\"c\"\n\"1\",\"\",\"x,y\"\n"}) {
    EXPECT_EQ(read(text, detect), (Rows{{"a", "b", "c"}, {"1", null, "x,y"}})) << text;
  }
  EXPECT_EQ(read("a,b,,\n1,2,,\n,,,\n3,,x,\n", detect),
            (Rows{{"a", "b", "Column_3"}, {"1", "2", null}, {null, null, null}, {"3", null, "x"}}));
  EXPECT_EQ(refusal("Who,,Paid\nid,name,sum\n1,Ann,2\n", detect).code, "ambiguous-layout");
}

TEST(DelimitedDetection, RefusesAFileThatReadsTwoWays) {
  EXPECT_NE(refusal("a;b,c\n1;2,3\n", detect).hint.find("--delimiter"), std::string::npos);
  for (const char* text :
       {"tags\na|b\nc|d\n", "full name\nSmith, Ann\nLee, Bo\n", "price\n1,5\n2,25\n", "a,b\nx,y,z\n"}) {
    EXPECT_NE(refusal(text, detect).hint.find("--skip-lines"), std::string::npos) << text;
  }
  EXPECT_EQ(read("tags\na|b\nc|d\n", {.detect_delimiter = true}), (Rows{{"tags"}, {"a|b"}, {"c|d"}}));
}

std::string write(const arrow::ArrayVector& columns, const DelimitedOptions& options = {}) {
  return written({.delimited = options}, schema_of(batch_of(columns)), {batch_of(columns)});
}

TEST(DelimitedWriter, QuotesOnlyWhatNeedsIt) {
  const ArrayPtr text = array_of(arrow::utf8(), R"(["a", "", null, "b,c", "d\"e", "f\ng", "h\\"])");
  const ArrayPtr numbers = array_of(arrow::int32(), "[1, 2, 3, 4, 5, 6, null]");
  EXPECT_EQ(write({text, numbers}), "c0,c1\na,1\n\"\",2\n,3\n\"b,c\",4\n\"d\"\"e\",5\n\"f\ng\",6\nh\\,\n");
  EXPECT_EQ(write({text->Slice(4)}, {.escape = "\\", .quote_all = true}), "\"c0\"\n\"d\\\"e\"\n\"f\ng\"\n\"h\\\\\"\n");
  EXPECT_EQ(write({text->Slice(2, 1)}), "c0\n\"\"\n");
  EXPECT_EQ(write({text->Slice(0, 0)}, {.byte_order_mark = true, .header_lines = {"title"}}), "\uFEFFtitle\nc0\n");
  EXPECT_EQ(write({array_of(arrow::list(arrow::int32()), "[[1, 2]]")}), "c0\n\"[1,2]\"\n");
  EXPECT_EQ(failure_of([&] { write({text}, {.quote = "", .escape = ""}); }).code, "needs-quotes");
}

TEST(DelimitedWriter, WritesWhatTheReaderReadsBack) {
  const std::vector<DelimitedOptions> dialects = {
      {},
      {.quote_all = true},
      {.escape = "\\"},
      {.delimiter = "||", .row_delimiter = "~~", .null_text = "x"},
      {.delimiter = "、", .row_delimiter = "\r\n", .quote = "'", .escape = "\\", .quote_all = true},
      {.delimiter = "、"},
      {.quote = "", .escape = "\\", .null_text = "NULL"}};
  std::mt19937 random(2);
  for (const DelimitedOptions& options : dialects) {
    Batch batch{.rows = 200};
    for (int column = 0; column < 3; ++column) {
      TextBuilder builder;
      for (int row = 0; row < batch.rows; ++row) {
        if (random() % 8 == 0) {
          builder.append_null();
        } else {
          builder.append(random_value(random, {"x", "x", "x", "。", "、", ",", "|", "~", "\"", "'", "\\", "\n", "\r"}));
        }
      }
      batch.columns.push_back(builder.finish());
    }
    Rows expected = {{"c0", "c1", "c2"}};
    add_rows(batch, expected);
    EXPECT_EQ(read(write(batch.columns, options), options), expected) << Json(options);
  }
}

}  // namespace
}  // namespace millrace::format_tests
