#include <archive.h>
#include <archive_entry.h>

#include "formats/encoding.h"
#include "formats/format_support.h"

namespace millrace::format_tests {
namespace {

std::string text_of(const InputFile& file, const std::string& encoding = {}) {
  return whole(*open_text(file, encoding, {}));
}

std::string decoded(std::string_view bytes, const std::string& encoding) {
  const ScratchFolder folder;
  return text_of(input_at(folder.write("in.txt", bytes)), encoding);
}

void write_tar(const std::string& path, const std::vector<std::pair<std::string, std::string>>& files) {
  archive* output = archive_write_new();
  archive_write_set_format_ustar(output);
  archive_write_add_filter_gzip(output);
  archive_write_open_filename(output, path.c_str());
  for (const auto& [name, content] : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_mode(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(content));
    archive_write_header(output, entry);
    archive_write_data(output, content.data(), content.size());
    archive_entry_free(entry);
  }
  archive_write_free(output);
}

std::int64_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), std::filesystem::directory_iterator());
}

TEST(TextInput, DecodesByMarkThenByName) {
  using namespace std::string_view_literals;
  EXPECT_EQ(decoded("\xEF\xBB\xBFé", "windows-1252"), "é");
  EXPECT_EQ(decoded("\xFF\xFE\xE9\0"sv, ""), "é");
  EXPECT_EQ(decoded("\xE9\0"sv, "UTF-16"), "é");
  for (const char* name : {"Shift_JIS", "SHIFT-JIS", "sjis", "cp932"}) EXPECT_EQ(decoded("\x87\x40\\~", name), "①\\~");
}

TEST(TextInput, KnowsTheEncodingsOfDatasets) {
  for (const char* name :
       {"UTF-8 without BOM", "UTF-16BE", "UTF-32",   "UTF-7",   "US-ASCII",    "EUC-JP",      "ISO-2022-JP", "EUC-KR",
        "ISO-2022-KR",       "BIG5",     "GB2312",   "GB18030", "ISO-8859-13", "WINDOWS-874", "CP866",       "CP875",
        "IBM00858",          "IBM01140", "IBM01149", "IBM037",  "IBM737",      "IBM870"}) {
    EXPECT_EQ(decoded(view_of(encode("a,b\n", name)), name), "a,b\n") << name;
  }
  EXPECT_EQ(failure_of([] { decoded("a", "klingon"); }).code, "unknown-encoding");
}

TEST(TextInput, NamesTheLineOfABadByte) {
  const Diagnostic failure = failure_of([] { decoded("a\r\nb\r\x82\n", "Shift_JIS"); });
  EXPECT_EQ(failure.code, "bad-encoding");
  EXPECT_EQ(failure.line, 3);
}

TEST(TextInput, SmallFilesHoldNoDescriptor) {
  const ScratchFolder folder;
  const InputFile file = input_at(folder.write("in.txt", std::string(100'000, 'x')));
  const std::int64_t before = open_descriptors();
  const auto text = open_text(file, "", {});
  EXPECT_EQ(whole(*text).size(), 100'000);
  EXPECT_EQ(open_descriptors(), before);
}

TEST(InputFile, ListsTheFilesOfAnArchive) {
  const ScratchFolder folder;
  write_tar(folder.path("all.tar.gz"), {{"a.XML", "one"}, {"x/._a.XML", "hidden"}, {"b.csv", ""}, {"a.XML", "two"}});
  const std::vector<InputFile> files = input_files_of(find_file(folder.path("all.tar.gz")));
  ASSERT_EQ(files.size(), 3);
  EXPECT_TRUE(files[0].name().ends_with("all.tar.gz/a.XML"));
  EXPECT_EQ(files[0].format_extension(), "xml");
  EXPECT_EQ(text_of(files[2]) + text_of(files[1]) + text_of(files[0]), "twoone");
}

TEST(TextOutput, CompressesWhatIsReadBack) {
  std::string values = "[\"first\"";
  for (int row = 0; row < 20'000; ++row) values += fmt::format(",\"value {}\"", row);
  const Batch large = batch_of({array_of(arrow::utf8(), values + "]")});
  const Batch small = batch_of({large.columns[0]->Slice(3, 2)});
  // More than a spool holds in memory.
  std::vector<Batch> batches(10, large);
  batches.insert(batches.begin() + 2, {small, small});
  const std::string expected = written({}, schema_of(large), batches);

  const ScratchFolder folder;
  for (const char* name : {"a.csv.gz", "a.csv.bz2", "a.csv.zst", "a.csv.lz4", "a.csv.deflate", "é.csv.zip"}) {
    const std::string bytes = written(*OutputFormat::of_file_name(name), schema_of(large), batches);
    const InputFile file = input_at(folder.write(name, bytes));
    EXPECT_LT(bytes.size(), expected.size() / 2) << name;
    EXPECT_TRUE(text_of(file) == expected) << name;
    EXPECT_EQ(file.format_extension(), "csv");
    const Diagnostic cut = failure_of([&] { text_of(input_at(folder.write(name, bytes.substr(0, 5000)))); });
    EXPECT_TRUE(cut.file.ends_with(name)) << name << cut.to_text();
  }
}

TEST(TextOutput, RefusesACharacterThatTheEncodingLacks) {
  const auto write = [](const std::string& json, const std::string& encoding) {
    const Batch batch = batch_of({array_of(arrow::utf8(), json)});
    return written({.delimited = {.header = false, .encoding = encoding}}, schema_of(batch), {batch});
  };
  EXPECT_EQ(write(R"(["é"])", "windows-1252"), "\xE9\n");
  EXPECT_EQ(write(R"(["é"])", "UTF-16"), std::string_view("\xFF\xFE\xE9\0\n\0", 6));
  EXPECT_EQ(failure_of([&] { write(R"(["a😀"])", "Shift_JIS"); }).message, "Shift_JIS has no character `😀` (U+1F600)");
  EXPECT_EQ(failure_of([&] { write(R"(["a\u200Bb"])", "windows-1252"); }).code, "missing-character");
}

TEST(JsonOutput, WritesLinesOrAnArray) {
  const Batch batch = batch_of({array_of(arrow::utf8(), R"(["a", null])"), array_of(arrow::int64(), "[1, 2]")});
  const auto schema = schema_of(batch);
  EXPECT_EQ(written({.kind = OutputFormat::Kind::json_lines}, schema, {batch}),
            "{\"c0\":\"a\",\"c1\":1}\n{\"c1\":2}\n");
  EXPECT_EQ(Json::parse(written({.kind = OutputFormat::Kind::json_array}, schema, {batch, batch})).size(), 4);
  EXPECT_EQ(Json::parse(written({.kind = OutputFormat::Kind::json_array}, schema, {})), Json::array());
}

TEST(OutputFormat, SurvivesJson) {
  OutputFormat format = *OutputFormat::of_file_name("a.TSV.gz");
  format.delimited.row_delimiter = "\r\n";
  const auto copy = Json(format).get<OutputFormat>();
  EXPECT_EQ(copy.delimited.delimiter, "\t");
  EXPECT_EQ(copy.delimited.row_delimiter, "\r\n");
  EXPECT_EQ(copy.extension(), ".csv.gz");
  EXPECT_EQ(Json(*OutputFormat::of_file_name(".parquet"))["kind"], "parquet");
}

}  // namespace
}  // namespace millrace::format_tests
