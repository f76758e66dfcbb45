#include "base/diagnostic.h"
#include "functions/library/library.h"
#include "functions/regex.h"
#include "functions/utf8.h"
#include "types/number_text.h"
#include "types/text_builder.h"

namespace millrace {
namespace {

using Text = std::string_view;

Regex regex_of(const ExpressionNode& call) { return Regex(value_of<Text>(call.arguments[1])); }

Kernel test_with(const Regex& regex) {
  return [regex](const Inputs& inputs) {
    Regex::Matcher matcher(regex);
    return map_rows(inputs, [&](Text text) { return matcher.find(text); });
  };
}

Kernel prepare_match(const ExpressionNode& call) { return test_with(regex_of(call)); }

Kernel prepare_like(const ExpressionNode& call) {
  const auto pattern = value_of<Text>(call.arguments[1]);
  // Each run between two `%` matches at its first place or not at all, so nothing is tried twice.
  std::string regex = "(?s)\\A(?>";
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '%' || pattern[at] == '_') {
      regex += pattern[at] == '%' ? ")(?>.*?" : ".";
      continue;
    }
    const bool is_escaped = pattern[at] == '\\';
    if (is_escaped) ++at;
    if (is_escaped && (at == pattern.size() || Text("%_\\").find(pattern[at]) == Text::npos)) {
      throw Error("bad-pattern", "in the pattern `{}`, a backslash must come before %, _ or another backslash",
                  pattern);
    }
    regex += is_ascii(pattern.substr(at, 1)) ? fmt::format("\\x{:02X}", pattern[at]) : std::string(1, pattern[at]);
  }
  return test_with(Regex(regex.ends_with(".*?") ? regex + ")" : regex + "\\z)"));
}

int checked_group(const Regex& regex, std::int64_t group) {
  if (group < 0 || group > regex.groups()) {
    throw Error("bad-pattern", "the regular expression has no group {}", group).hint("group 0 is the whole match");
  }
  return static_cast<int>(group);
}

Kernel prepare_extract(const ExpressionNode& call) {
  const Regex regex = regex_of(call);
  return [regex, group = checked_group(regex, value_of<std::int64_t>(call.arguments[2]))](const Inputs& inputs) {
    Regex::Matcher matcher(regex);
    return map_rows(inputs, [&](Text text) { return matcher.find(text) ? matcher.group(group) : text.substr(0, 0); });
  };
}

/// Text, and then a group unless that is negative.
struct ReplacementPart {
  std::string text;
  int group = -1;
};

int take_group(Text& rest, const Regex& regex) {
  if (const std::size_t end = rest.find('}'); rest.starts_with('{') && end != Text::npos) {
    const std::string name(rest.substr(1, end - 1));
    rest.remove_prefix(end + 1);
    if (regex.group_named(name) < 0) throw Error("bad-pattern", "the regular expression has no group `{}`", name);
    return regex.group_named(name);
  }
  if (rest.empty() || !is_digit(rest.front())) {
    throw Error("bad-pattern", "a `$` in the replacement names no group").hint("a dollar sign is written `\\$`");
  }
  int group = checked_group(regex, take_character(rest).front() - '0');
  // As in Java, a further digit belongs to the number only if there is such a group.
  while (!rest.empty() && is_digit(rest.front()) && (10 * group) + (rest.front() - '0') <= regex.groups()) {
    group = (10 * group) + (take_character(rest).front() - '0');
  }
  return group;
}

std::vector<ReplacementPart> parse_replacement(Text rest, const Regex& regex) {
  std::vector<ReplacementPart> parts(1);
  while (!rest.empty()) {
    const Text character = take_character(rest);
    if (character == "$") {
      parts.back().group = take_group(rest, regex);
      parts.emplace_back();
    } else {
      parts.back().text += character == "\\" && !rest.empty() ? take_character(rest) : character;
    }
  }
  return parts;
}

Kernel prepare_replace(const ExpressionNode& call) {
  const Regex regex = regex_of(call);
  return [regex, parts = parse_replacement(value_of<Text>(call.arguments[2]), regex)](const Inputs& inputs) {
    Regex::Matcher matcher(regex);
    return map_rows(inputs, [&](TextWriter& out, Text text) {
      const std::int64_t start = out.bytes().size();
      const char* copied = text.data();
      for (bool found = matcher.find(text); found; found = matcher.find_next()) {
        const Text match = matcher.group(0);
        out.append_padded({copied, match.data()});
        for (const ReplacementPart& part : parts) {
          out.append(part.text);
          if (part.group >= 0) out.append_padded(matcher.group(part.group));
        }
        copied = match.data() + match.size();
        check_value_size(out.bytes().size() - start);
      }
      out.append_padded({copied, text.data() + text.size()});
    });
  };
}

Kernel prepare_split(const ExpressionNode& call) {
  return [regex = regex_of(call)](const Inputs& inputs) {
    Regex::Matcher matcher(regex);
    const TextReader texts(*inputs[0]);
    Validity validity(inputs);
    TextBuilder pieces;
    RawBuffer<std::int32_t> offsets;
    offsets.push_back(0);
    for (std::int64_t row = 0; row < inputs.rows();
         ++row, offsets.push_back(static_cast<std::int32_t>(pieces.rows()))) {
      if (!validity[row]) continue;
      const Text text = texts[row];
      const char* piece = text.data();
      for (bool found = matcher.find(text); found; found = matcher.find_next()) {
        const Text match = matcher.group(0);
        if (match.empty() && match.data() == text.data()) continue;
        pieces.append_padded({piece, match.data()});
        piece = match.data() + match.size();
      }
      pieces.append_padded({piece, text.data() + text.size()});
    }
    return validity.finish(inputs.result_type(), {offsets.finish()}, {pieces.finish()});
  };
}

constexpr auto functions = std::to_array<Function>({
    {.signature = "like(text: string, pattern: const string) -> boolean",
     .doc = "SQL's LIKE on the whole text: `_` is one character and `%` any run. A backslash makes either plain.",
     .examples = {{{"like('河童.txt', '__.%')", "true"},
                   {"like('abab', '%a_')", "true"},
                   {"like('50x', '50\\\\%')", "false", Basis::spark}}},
     .prepare = prepare_like},
    {.signature = "regexMatch(text: string, regex: const string) -> boolean",
     .doc = "Whether the regular expression matches anywhere in the text.",
     .examples = {{{"regexMatch('no. 42', `\\d+`)", "true", Basis::spark},
                   {"regexMatch('４２', `\\d`)", "false", Basis::spark},
                   {"regexMatch('カワウソ', `^\\p{InKatakana}+$`)", "true", Basis::spark},
                   {"regexMatch('e', `[a-z&&[^aeiou]]`)", "false", Basis::spark}}},
     .prepare = prepare_match},
    {.signature = "rlike(text: string, regex: const string) -> boolean",
     .doc = "The same as `regexMatch`.",
     .examples = {{{"rlike('a-b.c', `^[\\w-.]+$`)", "true"}}},
     .prepare = prepare_match},
    {.signature = "regexExtract(text: string, regex: const string, group: const long = 1) -> string",
     .doc = "A group of the first match; 0 is the whole match. Empty if nothing matches.",
     .examples = {{{"regexExtract('from 600 to 800', `(\\d+) to (\\d+)`, 2)", R"("800")"},
                   {"regexExtract('none', `(\\d+)`)", R"("")", Basis::spark}}},
     .prepare = prepare_extract},
    {.signature = "regexReplace(text: string, regex: const string, replacement: const string) -> string",
     .doc = "Replaces every match. In the replacement, `$1` or `${name}` is a group.",
     .examples = {{{"regexReplace('2021-01', `(\\d+)-(?<month>\\d+)`, '${month}/$1')", R"("01/2021")", Basis::spark},
                   {"regexReplace('河童', `x*`, '-')", R"("-河-童-")", Basis::spark}}},
     .prepare = prepare_replace},
    {.signature = "regexSplit(text: string, regex: const string) -> string[]",
     .doc = "The pieces between matches, empty ones too.",
     .examples = {{{"regexSplit('a, b;c;', `[,;] *`)", R"(["a","b","c",""])"}}},
     .prepare = prepare_split},
});

}  // namespace

Functions pattern_functions() { return functions; }

}  // namespace millrace
