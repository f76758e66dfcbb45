#include <simdutf.h>

#include "factory/arm_template.h"
#include "formats/delimited_rows.h"
#include "formats/xml_events.h"
#include "fuzz/targets.h"
#include "jobs/convert/request.h"

namespace millrace::fuzz {
namespace {

const ScratchFolder& folder() {
  static const ScratchFolder scratch;
  return scratch;
}

/// The output, or nothing if the file is refused.
std::optional<std::string> converted(const std::string& file, const std::string& output,
                                     const Resources& resources = {}) {
  try {
    convert_files({.inputs = {file}, .output = folder().path(output)}, {.resources = resources});
    return folder().read(output);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void convert_whole_and_cut(const std::string& name, const std::string& input) {
  const std::string file = folder().write(name, input);
  const auto whole = converted(file, "out.jsonl");
  const std::int64_t morsel_bytes = 16 + (std::ssize(input) % 7 * (std::ssize(input) / 16));
  require(converted(file, "out.jsonl", {.morsel_bytes = morsel_bytes}) == whole, "cuts change the result");
  if (whole && input.size() % 4 == 0) converted(file, "out.parquet");
}

void take_xml(const std::string& input) {
  const auto ours = format_tests::our_events(file_of_text(input, {}));
  // We check less than libxml2 in comments and in names outside ASCII, and know more encodings.
  const bool is_plain = simdutf::validate_ascii(input.data(), input.size()) && input.find('\0') == std::string::npos &&
                        input.find("<?") == std::string::npos && input.find("<!-") == std::string::npos &&
                        input.find("<!D") == std::string::npos;
  if (is_plain) {
    const auto theirs = format_tests::libxml2_events(input);
    require(ours == theirs,
            fmt::format("we read {}\nlibxml2 reads {}", ours.value_or("nothing"), theirs.value_or("nothing")));
  }
  if (ours) convert_whole_and_cut("in.xml", input);
}

/// Whether every quote is as RFC 4180 has it. Readers differ on the others.
bool has_sound_quotes(std::string_view text) {
  const auto is_edge = [&](std::size_t at) {
    return at >= text.size() || std::string_view(",\r\n\"").find(text[at]) != std::string_view::npos;
  };
  bool is_open = false;
  for (std::size_t at = 0; (at = text.find('"', at)) != std::string_view::npos; ++at) {
    is_open = !is_open;
    if (!is_edge(is_open ? at - 1 : at + 1)) return false;
  }
  return !is_open;
}

void take_delimited(const std::string& input) {
  convert_whole_and_cut("in.csv", input);
  if (!has_sound_quotes(input) || input.find('\0') != std::string::npos) return;
  const std::string text = "a,b,c\n" + input;
  const format_tests::Rows theirs = format_tests::read_with_arrow(text);
  try {
    require(format_tests::read_file(file_of_text(text, {}), {}, 32) == theirs, "Arrow reads other rows");
  } catch (const Error& refusal) {
    require(false, "Arrow reads this, but " + refusal.diagnostic().to_text());
  }
}

Seeds text_files(std::string_view ending) { return files_in({"tests/convert_cases", "examples"}, ending); }

Seeds written_as(const std::string& name) {
  Seeds files;
  for (const std::string& xml : text_files(".xml")) {
    if (auto bytes = converted(folder().write("seed.xml", xml), name)) files.push_back(std::move(*bytes));
  }
  return files;
}

Seeds templates() {
  Seeds found;
  for (const std::string& text : files_in({"tests/golden"}, "templates.test")) {
    for (std::size_t at = 0; (at = text.find("\n{", at)) != std::string::npos; ++at)
      found.push_back(text.substr(at, text.find("\n---", at) - at));
  }
  return found;
}

}  // namespace

std::vector<Target> file_targets() {
  return {
      {"xml", take_xml, [] { return text_files(".xml"); }},
      {"delimited", take_delimited, [] { return text_files(".csv"); }},
      {"json", [](const std::string& input) { convert_whole_and_cut("in.json", input); },
       [] { return text_files(".json"); }},
      {"avro", [](const std::string& input) { converted(folder().write("in.avro", input), "out.jsonl"); },
       [] { return written_as("seed.avro"); }},
      {"arm", [](const std::string& input) { load_template(folder().write("template.json", input)); }, templates},
  };
}

}  // namespace millrace::fuzz
