#include <unicode/casemap.h>
#include <unicode/uchar.h>

#include <algorithm>

#include "base/limits.h"
#include "functions/binder.h"
#include "functions/library/library.h"
#include "functions/utf8.h"

namespace millrace {
namespace {

using Text = std::string_view;

template <bool has_separator>
ArrayPtr join(const Inputs& inputs) {
  std::vector<TextReader> parts;
  std::vector<ValidityReader> valid;
  for (const ArrayPtr& column : inputs.columns()) {
    parts.emplace_back(*column);
    valid.emplace_back(*column);
  }
  std::int64_t room = 0;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const std::int64_t copies = has_separator && index == 0 ? std::ssize(parts) - 1 : 1;
    room += std::ssize(all_text(*inputs[index])) * (inputs.is_constant(index) ? inputs.rows() : 1) * copies;
  }
  Validity validity(inputs.rows());
  for (std::size_t index = 0; index < (has_separator ? 1 : inputs.size()); ++index)
    validity.add_nulls_of(*inputs[index]);
  return write_texts(validity, inputs.result_type(), room, [&](char* out, std::int64_t row) {
    if constexpr (has_separator) {
      Text separator(parts[0][row].data(), 0);
      for (std::size_t index = 1; index < parts.size(); ++index) {
        if (!valid[index][row]) continue;
        out = write_padded(write_padded(out, separator), parts[index][row]);
        separator = parts[0][row];
      }
    } else {
      for (const TextReader& part : parts) out = write_padded(out, part[row]);
    }
    return out;
  });
}

/// Flips the case of the ASCII letters from `first` on, eight bytes at a time.
void flip_ascii_case(Text text, char* out, char first) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  for (std::size_t at = 0; at < text.size(); at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data() + at, 8);
    const std::uint64_t low = word & (0x7F * ones);
    const std::uint64_t in_range = (low + ((0x80 - first) * ones)) & ~(low + ((0x80 - first - 26) * ones)) & ~word;
    word ^= (in_range & (0x80 * ones)) >> 2;
    std::memcpy(out + at, &word, 8);
  }
}

void append_in_case(TextWriter& out, Text text, bool upper) {
  const auto room =
      static_cast<std::int32_t>(std::min<std::size_t>(3 * text.size(), INT32_MAX));  // No character grows more.
  char* bytes = out.bytes().make_room(room);
  if (padded_length(text) == std::ssize(text)) {
    flip_ascii_case(text, bytes, upper ? 'a' : 'A');
    out.bytes().advance(std::ssize(text));
    return;
  }
  UErrorCode status = U_ZERO_ERROR;
  const auto length = static_cast<std::int32_t>(text.size());
  out.bytes().advance(upper ? icu::CaseMap::utf8ToUpper("", 0, text.data(), length, bytes, room, nullptr, status)
                            : icu::CaseMap::utf8ToLower("", 0, text.data(), length, bytes, room, nullptr, status));
}

template <bool upper>
ArrayPtr change_case(const Inputs& inputs) {
  const Text all = all_text(*inputs[0]);
  if (!is_ascii(all)) return map_rows(inputs, [](TextWriter& out, Text text) { append_in_case(out, text, upper); });
  RawBuffer<char> bytes;
  flip_ascii_case(all, bytes.make_room(std::ssize(all)), upper ? 'a' : 'A');
  bytes.advance(std::ssize(all));
  return with_bytes(*inputs[0], bytes.finish());
}

void capitalise(TextWriter& out, Text lowered) {
  bool starts_word = true;
  for (const char32_t code : code_points(lowered)) {
    const auto letter = static_cast<UChar32>(code);
    append_code_point(out, starts_word ? u_totitle(letter) : code);
    starts_word = u_isWhitespace(letter) != 0;
  }
}

template <bool left, bool right>
Text trim_blanks(Text text) {
  const auto is_blank = [](char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); };
  while (left && !text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (right && !text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

template <bool left, bool right>
ArrayPtr trim(const Inputs& inputs) {
  if (inputs.size() == 1) return map_rows(inputs, [](Text text) { return trim_blanks<left, right>(text); });
  return map_rows(inputs, [](Text text, Text characters) {
    const auto is_listed = [&](Text character) {
      return !character.empty() && characters.find(character) != Text::npos;
    };
    while (left && is_listed(text.substr(0, Utf8Text::after(text, 1)))) take_character(text);
    while (right && is_listed(text.substr(Utf8Text::before_last(text, 1))))
      text = text.substr(0, Utf8Text::before_last(text, 1));
    return text;
  });
}

template <bool on_left>
constexpr auto pad = per_row([](TextWriter& out, Text text, std::int64_t length, Text filler) {
  std::int64_t missing = std::max<std::int64_t>(length, 0) - padded_length(text);
  if (missing <= 0 || filler.empty()) return out.append_padded(text.substr(0, Utf8Text::after(text, length)));
  if (missing > limits::value_bytes) check_value_size(missing);
  if (!on_left) out.append_padded(text);
  if (filler.size() == 1) {
    out.bytes().append_copies(filler.front(), missing);
  } else {
    for (const std::int64_t each = padded_length(filler); missing >= each; missing -= each) out.append_padded(filler);
    out.append_padded(filler.substr(0, Utf8Text::after(filler, missing)));
  }
  if (on_left) out.append_padded(text);
});

Kernel prepare_translate(const ExpressionNode& call) {
  std::unordered_map<std::string, std::string> partners;
  auto to = value_of<Text>(call.arguments[2]);
  for (auto from = value_of<Text>(call.arguments[1]); !from.empty();) {
    const Text character = take_character(from);
    partners.emplace(character, to.empty() ? Text() : take_character(to));
  }
  return [partners = std::move(partners)](const Inputs& inputs) {
    return map_rows(inputs, [&](TextWriter& out, Text text) {
      while (!text.empty()) {
        const Text character = take_character(text);
        const auto found = partners.find(std::string(character));
        out.append(found == partners.end() ? character : found->second);
      }
    });
  };
}

constexpr auto functions = std::to_array<Function>({
    {.signature = "concat(texts: string...) -> string",
     .doc = "Joins texts. Null if any is null.",
     .examples = {{{"concat('mill', '', 'race')", R"("millrace")"}, {"concat('a', null)", "null"}}},
     .loop = join<false>},
    {.signature = "concatWS(separator: string, texts: string...) -> string",
     .doc = "Joins the texts that are not null, with a separator between them.",
     .examples = {{{"concatWS(', ', 'a', toString(null), '')", R"("a, ")", Basis::spark},
                   {"concatWS(null, 'a', 'b')", "null"}}},
     .loop = join<true>,
     .traits = Function::sees_nulls},
    {.signature = "length(text: string) -> integer",
     .doc = "The number of characters, which are code points here and in every other function.",
     .examples = {{{"length('otter')", "5"}, {"length('河童😀')", "3", Basis::spark}}},
     .loop = per_text(
         []<class Way>(Way) { return [](Text text) { return static_cast<std::int32_t>(Way::length(text)); }; }),
     .traits = Function::cheap},
    {.signature = "lower(text: string) -> string",
     .doc = "In lower case.",
     .examples = {{{"lower('Mill RACE')", R"("mill race")"}, {"lower('ÀＢ')", R"("àｂ")", Basis::spark}}},
     .loop = change_case<false>},
    {.signature = "upper(text: string) -> string",
     .doc = "In upper case.",
     .examples = {{{"upper('mill race')", R"("MILL RACE")"}, {"upper('straße')", R"("STRASSE")", Basis::spark}}},
     .loop = change_case<true>},
    {.signature = "initCap(text: string) -> string",
     .doc = "Each word with a capital, and the rest in lower case. White space ends a word.",
     .examples = {{{"initCap('the MILL-race')", R"("The Mill-race")"}}},
     .loop = per_row([](TextWriter& out, Text lowered) { capitalise(out, lowered); }),
     .bind = [](Call& call) { return make_call(call.function, {call.apply("lower", call.arguments)}, call.type); }},
    {.signature = "trim(text: string, characters?: string) -> string",
     .doc = "Without ASCII white space, or any of `characters`, at its ends.",
     .examples = {{{"trim(' \\totter ')", R"("otter")"}, {"trim('「a「b」', '「」')", R"("a「b")"}}},
     .loop = trim<true, true>},
    {.signature = "ltrim(text: string, characters?: string) -> string",
     .doc = "As `trim`, at the start only.",
     .examples = {{{"ltrim('00700', '0')", R"("700")"}}},
     .loop = trim<true, false>},
    {.signature = "rtrim(text: string, characters?: string) -> string",
     .doc = "As `trim`, at the end only.",
     .examples = {{{"rtrim(' a ')", R"(" a")"}}},
     .loop = trim<false, true>},
    {.signature = "substring(text: string, from: long, length: long = 2147483647) -> string",
     .doc = "The characters from a position, which counts from 1, or from the end if it is negative. 0 acts as 1.",
     .examples = {{{"substring('millrace', 5)", R"("race")"},
                   {"substring('カワウソ', 0, 2)", R"("カワ")"},
                   {"substring('otter', -7, 4)", R"("ot")", Basis::spark}}},
     .loop = per_text([]<class Way>(Way) {
       return [](Text text, std::int64_t from, std::int64_t length) {
         const std::int64_t start = from < 0 ? Way::length(text) + from : std::max<std::int64_t>(from - 1, 0);
         if (start < 0) length = std::max<std::int64_t>(length, 0) + start;
         text.remove_prefix(Way::after(text, start));
         return Text(text.data(), Way::after(text, length));
       };
     })},
    {.signature = "left(text: string, count: long) -> string",
     .doc = "The first characters.",
     .examples = {{{"left('otter', 2)", R"("ot")"}, {"left('河童', 9)", R"("河童")"}}},
     .loop = per_text([]<class Way>(Way) {
       return [](Text text, std::int64_t count) { return Text(text.data(), Way::after(text, count)); };
     })},
    {.signature = "right(text: string, count: long) -> string",
     .doc = "The last characters.",
     .examples = {{{"right('カワウソ', 2)", R"("ウソ")"}, {"right('otter', -1)", R"("")", Basis::spark}}},
     .loop = per_text([]<class Way>(Way) {
       return [](Text text, std::int64_t count) { return text.substr(Way::before_last(text, count)); };
     })},
    {.signature = "dropLeft(text: string, count: long) -> string",
     .doc = "Without its first characters.",
     .examples = {{{"dropLeft('otter', 2)", R"("ter")"}}},
     .loop = per_row([](Text text, std::int64_t count) { return text.substr(Utf8Text::after(text, count)); })},
    {.signature = "dropRight(text: string, count: long) -> string",
     .doc = "Without its last characters.",
     .examples = {{{"dropRight('otter', 2)", R"("ott")"}}},
     .loop = per_row([](Text text, std::int64_t count) { return text.substr(0, Utf8Text::before_last(text, count)); })},
    {.signature = "lpad(text: string, length: long, filler: string = ' ') -> string",
     .doc = "Filled on the left to a length, or cut to it.",
     .examples = {{{"lpad('7', 3, '0')", R"("007")"}, {"lpad('otter', 2, '-')", R"("ot")"}}},
     .loop = pad<true>},
    {.signature = "rpad(text: string, length: long, filler: string = ' ') -> string",
     .doc = "Filled on the right to a length, or cut to it.",
     .examples = {{{"rpad('河', 4, '<>')", R"("河<><")"}}},
     .loop = pad<false>},
    {.signature = "reverse(text: string) -> string",
     .doc = "The characters in reverse order.",
     .examples = {{{"reverse('カワuso')", R"("osuワカ")"}}},
     .loop = per_row([](TextWriter& out, Text text) {
       char* end = out.bytes().make_room(std::ssize(text)) + text.size();
       out.bytes().set_end(end);
       while (!text.empty()) end = std::ranges::copy_backward(take_character(text), end).out;
     })},
    {.signature = "translate(text: string, from: const string, to: const string) -> string",
     .doc = "Replaces each character of `from` with the one at its place in `to`, or with nothing.",
     .examples = {{{"translate('(１-２)', '１２()', '12')", R"("1-2")"}}},
     .prepare = prepare_translate},
    {.signature = "ascii(text: string) -> integer",
     .doc = "The code point of the first character, or 0.",
     .examples = {{{"ascii('A')", "65"}, {"ascii('あ')", "12354", Basis::spark}}},
     .loop = per_row([](Text text) {
       return static_cast<std::int32_t>(code_points(text.substr(0, Utf8Text::after(text, 1)))[0]);
     })},
    {.signature = "char(code: long) -> string",
     .doc = "The character with that code, modulo 256. Empty for a negative code.",
     .examples = {{{"char(65)", R"("A")"}, {"char(489)", R"("é")"}}},
     .loop = per_row([](TextWriter& out, std::int64_t code) {
       if (code >= 0) append_code_point(out, code % 256);
     })},
});

}  // namespace

Functions text_functions() { return functions; }

}  // namespace millrace
