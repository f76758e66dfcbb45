#include <algorithm>
#include <numeric>

#include "base/diagnostic.h"
#include "base/limits.h"
#include "functions/binder.h"
#include "functions/library/library.h"
#include "functions/utf8.h"

namespace millrace {
namespace {

using Text = std::string_view;

void check_work(const std::u32string& left, const std::u32string& right) {
  if (std::ssize(left) * std::ssize(right) > limits::similarity_steps) {
    throw Error("too-large", "texts of {} and {} characters are too long to compare letter by letter", left.size(),
                right.size());
  }
}

std::int32_t edit_distance(const std::u32string& left, const std::u32string& right) {
  check_work(left, right);
  std::vector<std::int32_t> costs(right.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char32_t letter : left) {
    std::int32_t diagonal = costs[0]++;
    for (std::size_t at = 0; at < right.size(); ++at) {
      const std::int32_t replaced = std::exchange(diagonal, costs[at + 1]) + (letter == right[at] ? 0 : 1);
      costs[at + 1] = std::min({replaced, diagonal + 1, costs[at] + 1});
    }
  }
  return costs.back();
}

/// From 0 to 100: the share of the longer text that needs no edit. Any value below `least` may stand for another.
double likeness(Text left_text, Text right_text, double least = 0) {
  const std::u32string left = code_points(left_text);
  const std::u32string right = code_points(right_text);
  const auto longest = static_cast<double>(std::max(left.size(), right.size()));
  if (longest == 0) return 100;
  const double at_best = 100 * static_cast<double>(std::min(left.size(), right.size())) / longest;
  return at_best < least ? at_best : 100 * (longest - edit_distance(left, right)) / longest;
}

Expression bind_in_lower_case(Call& call) {
  for (Expression& text : std::span(call.arguments).first(2)) text = call.apply("lower", {text});
  return call.build(call.type);
}

double jaro_winkler(const std::u32string& shorter, const std::u32string& longer) {
  if (shorter == longer) return 1;
  if (shorter.size() > longer.size()) return jaro_winkler(longer, shorter);
  check_work(shorter, longer);
  const std::size_t reach = std::max<std::size_t>(longer.size() / 2, 1) - 1;
  std::vector<bool> is_matched(longer.size());
  std::u32string matches;
  for (std::size_t at = 0; at < shorter.size(); ++at) {
    for (std::size_t other = at - std::min(at, reach); other < std::min(at + reach + 1, longer.size()); ++other) {
      if (is_matched[other] || shorter[at] != longer[other]) continue;
      is_matched[other] = true;
      matches += shorter[at];
      break;
    }
  }
  if (matches.empty()) return 0;
  double out_of_order = 0;
  for (std::size_t other = 0, match = 0; other < longer.size(); ++other) {
    if (is_matched[other] && longer[other] != matches[match++]) ++out_of_order;
  }
  const auto count = static_cast<double>(matches.size());
  const double jaro = ((count / static_cast<double>(shorter.size())) + (count / static_cast<double>(longer.size())) +
                       ((count - (out_of_order / 2)) / count)) /
                      3;
  const auto prefix = std::min<std::ptrdiff_t>(4, std::ranges::mismatch(shorter, longer).in1 - shorter.begin());
  return jaro < 0.7 ? jaro : jaro + (0.1 * static_cast<double>(prefix) * (1 - jaro));
}

void append_soundex(TextWriter& out, Text text) {
  constexpr Text sounds = "0123012-02245501262301-202";  // H and W do not part two letters of one sound; vowels do.
  const auto place_of = [](char letter) { return static_cast<unsigned char>((letter | 0x20) - 'a'); };
  if (text.empty() || place_of(text.front()) >= sounds.size()) return out.append(text);
  std::string code(1, static_cast<char>('A' + place_of(text.front())));
  char last = sounds[place_of(text.front())];
  for (const char letter : text.substr(1)) {
    const char sound = place_of(letter) < sounds.size() ? sounds[place_of(letter)] : '0';
    if (sound != '-' && sound != std::exchange(last, sound) && sound != '0') code += sound;
  }
  code.resize(4, '0');
  out.append(code);
}

constexpr auto functions = std::to_array<Function>({
    {.signature = "levenshtein(a: string, b: string) -> integer",
     .doc = "The fewest characters to insert, delete or replace to turn one text into the other.",
     .examples = {{{"levenshtein('kitten', 'sitting')", "3"}, {"levenshtein('河童', '河')", "1", Basis::spark}}},
     .loop = per_row([](Text left, Text right) { return edit_distance(code_points(left), code_points(right)); })},
    {.signature = "fuzzyCompare(a: string, b: string, least: double) -> boolean",
     .doc = "The condition of a fuzzy join: whether, case aside, at least that percentage of the longer text needs no "
            "edit. Data Factory does not say how it measures, so its matches may differ.",
     .examples = {{{"fuzzyCompare('Otter', 'otters', 80)", "true", Basis::ours}}},
     .loop = per_row([](Text left, Text right, double least) { return likeness(left, right, least) >= least; }),
     .bind = bind_in_lower_case},
    {.signature = "{likeness}(a: string, b: string) -> double",
     .loop = per_row([](Text left, Text right) { return likeness(left, right); }),
     .bind = bind_in_lower_case},
    {.signature = "jaroWinkler(a: string, b: string) -> double",
     .doc = "The Jaro-Winkler similarity, from 0 to 1 for equal texts.",
     .examples = {{{"jaroWinkler('frog', 'frog')", "1.0"},
                   {"round(jaroWinkler('martha', 'marhta'), 3)", "0.961", Basis::ours}}},
     .loop = per_row([](Text left, Text right) { return jaro_winkler(code_points(left), code_points(right)); })},
    {.signature = "soundex(text: string) -> string",
     .doc = "The American Soundex code. Text that does not start with an ASCII letter is left as it is.",
     .examples = {{{"soundex('Ashcraft')", R"("A261")"}, {"soundex('河童')", R"("河童")", Basis::spark}}},
     .loop = per_row([](TextWriter& out, Text text) { append_soundex(out, text); })},
});

}  // namespace

Functions similarity_functions() { return functions; }

}  // namespace millrace
