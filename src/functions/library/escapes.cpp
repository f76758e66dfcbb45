#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/utf16.h>

#include <charconv>
#include <map>

#include "base/diagnostic.h"
#include "base/text.h"
#include "functions/library/library.h"
#include "functions/utf8.h"

// The formats are those of Apache Commons' StringEscapeUtils.
namespace millrace {
namespace {

using Text = std::string_view;

struct Entities {
  std::map<char32_t, std::string> names;
  std::map<std::string, char32_t, std::less<>> codes;

  /// Each word names the next code point, or is `#` and a hexadecimal number that says which is next.
  explicit Entities(Text list) {
    std::uint32_t code = 0;
    for (const std::string& word : split_text(list, ' ')) {
      if (word.starts_with('#')) {
        std::from_chars(word.data() + 1, word.data() + word.size(), code, 16);
      } else {
        names[code] = word;
        codes[word] = code++;
      }
    }
  }
};

const Entities& xml_entities() {
  static const Entities entities("#22 quot #26 amp apos #3C lt #3E gt");
  return entities;
}

const Entities& html_entities() {
  static const Entities entities(
      "#22 quot #26 amp #3C lt #3E gt #A0 nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy "
      "reg macr deg plusmn sup2 sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest "
      "Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH "
      "Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave "
      "aacute acirc atilde auml aring aelig ccedil egrave eacute ecirc euml igrave iacute icirc iuml eth ntilde "
      "ograve oacute ocirc otilde ouml divide oslash ugrave uacute ucirc uuml yacute thorn yuml #152 OElig oelig "
      "#160 Scaron scaron #178 Yuml #192 fnof #2C6 circ #2DC tilde #391 Alpha Beta Gamma Delta Epsilon Zeta Eta "
      "Theta Iota Kappa Lambda Mu Nu Xi Omicron Pi Rho #3A3 Sigma Tau Upsilon Phi Chi Psi Omega #3B1 alpha beta "
      "gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigmaf sigma tau upsilon phi "
      "chi psi omega #3D1 thetasym upsih #3D6 piv #2002 ensp emsp #2009 thinsp #200C zwnj zwj lrm rlm #2013 ndash "
      "mdash #2018 lsquo rsquo sbquo #201C ldquo rdquo bdquo #2020 dagger Dagger bull #2026 hellip #2030 permil "
      "#2032 prime Prime #2039 lsaquo rsaquo #203E oline #2044 frasl #20AC euro #2111 image #2118 weierp #211C real "
      "#2122 trade #2135 alefsym #2190 larr uarr rarr darr harr #21B5 crarr #21D0 lArr uArr rArr dArr hArr #2200 "
      "forall #2202 part exist #2205 empty #2207 nabla isin notin #220B ni #220F prod #2211 sum minus #2217 lowast "
      "#221A radic #221D prop infin #2220 ang #2227 and or cap cup int #2234 there4 #223C sim #2245 cong #2248 "
      "asymp #2260 ne equiv #2264 le ge #2282 sub sup nsub #2286 sube supe #2295 oplus #2297 otimes #22A5 perp "
      "#22C5 sdot #2308 lceil rceil lfloor rfloor #2329 lang rang #25CA loz #2660 spades #2663 clubs #2665 hearts "
      "diams");
  return entities;
}

void append_with_entities(TextWriter& out, Text text, const Entities& entities) {
  for (const char32_t code : code_points(text)) {
    const auto found = entities.names.find(code);
    found == entities.names.end() ? append_code_point(out, code) : out.append(fmt::format("&{};", found->second));
  }
}

std::optional<char32_t> number_in(Text digits, int base) {
  std::uint32_t code = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), code, base);
  return error == std::errc() && end == digits.data() + digits.size() ? std::optional<char32_t>(code) : std::nullopt;
}

std::optional<char32_t> entity_named(Text name, const Entities& entities) {
  if (name.starts_with("#x") || name.starts_with("#X")) return number_in(name.substr(2), 16);
  if (name.starts_with('#')) return number_in(name.substr(1), 10);
  const auto found = entities.codes.find(name);
  return found == entities.codes.end() ? std::nullopt : std::optional(found->second);
}

void append_without_entities(TextWriter& out, Text text, const Entities& entities) {
  constexpr std::size_t longest = 12;
  while (!text.empty()) {
    const std::size_t end = text.front() == '&' ? text.substr(0, longest).find(';') : Text::npos;
    const std::optional<char32_t> code =
        end == Text::npos ? std::nullopt : entity_named(text.substr(1, end - 1), entities);
    if (code && U_IS_UNICODE_CHAR(*code)) {
      append_code_point(out, *code);
      text.remove_prefix(end + 1);
    } else {
      out.append(take_character(text));
    }
  }
}

constexpr Text controls = "\b\n\t\f\r";
constexpr Text control_letters = "bntfr";

void append_with_backslashes(TextWriter& out, Text text, Text quoted) {
  for (const char32_t code : code_points(text)) {
    const auto byte = static_cast<char>(code);
    if (code > 0xFFFF) {
      out.append(fmt::format("\\u{:04X}\\u{:04X}", +U16_LEAD(code), +U16_TRAIL(code)));
    } else if (code < ' ' && controls.find(byte) != Text::npos) {
      out.append(fmt::format("\\{}", control_letters[controls.find(byte)]));
    } else if (code < ' ' || code > 0x7F) {
      out.append(fmt::format("\\u{:04X}", static_cast<std::uint32_t>(code)));
    } else {
      if (quoted.find(byte) != Text::npos) out.append('\\');
      out.append(byte);
    }
  }
}

std::optional<char32_t> take_code_unit(Text& text) {
  const std::optional<char32_t> unit =
      text.size() >= 6 && text.starts_with("\\u") ? number_in(text.substr(2, 4), 16) : std::nullopt;
  if (unit) text.remove_prefix(6);
  return unit;
}

void append_without_backslashes(TextWriter& out, Text text) {
  while (!text.empty()) {
    if (std::optional<char32_t> code = take_code_unit(text)) {
      Text rest = text;
      if (const char32_t trail = take_code_unit(rest).value_or(0); U16_IS_LEAD(*code) && U16_IS_TRAIL(trail)) {
        code = U16_GET_SUPPLEMENTARY(*code, trail);
        text = rest;
      }
      append_code_point(out, U_IS_SURROGATE(*code) ? U'\uFFFD' : *code);
    } else if (const Text character = take_character(text); character != "\\") {
      out.append(character);
    } else if (!text.empty()) {
      const Text escaped = take_character(text);
      const std::size_t control = control_letters.find(escaped);
      out.append(control == Text::npos ? escaped : controls.substr(control, 1));
    }
  }
}

template <bool escapes>
Kernel prepare_format(const ExpressionNode& call) {
  const std::string format = ascii_lower(value_of<Text>(call.arguments[1]));
  if (format == "xml" || format == "html") {
    return [&entities = format == "xml" ? xml_entities() : html_entities()](const Inputs& inputs) {
      return map_rows(inputs, [&](TextWriter& out, Text text) {
        (escapes ? append_with_entities : append_without_entities)(out, text, entities);
      });
    };
  }
  static const std::map<Text, Text> quoted_in{{"java", "\"\\"}, {"json", "\"\\/"}, {"ecmascript", "\"\\/'"}};
  if (!quoted_in.contains(format)) {
    throw Error("bad-argument", "there is no format `{}`", format)
        .hint("the formats are json, xml, ecmascript, html and java");
  }
  return [quoted = quoted_in.at(format)](const Inputs& inputs) {
    return map_rows(inputs, [&](TextWriter& out, Text text) {
      escapes ? append_with_backslashes(out, text, quoted) : append_without_backslashes(out, text);
    });
  };
}

ArrayPtr decompose(const Inputs& inputs) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = icu::Normalizer2::getNFDInstance(status);
  std::string decomposed;
  return map_rows(inputs, [&](TextWriter& out, Text text) {
    decomposed.clear();
    icu::StringByteSink<std::string> sink(&decomposed);
    normalizer->normalizeUTF8(0, text, sink, nullptr, status);
    out.append(decomposed);
  });
}

constexpr auto functions = std::to_array<Function>({
    {.signature = "escape(text: string, format: const string) -> string",
     .doc = "Escapes text for json, xml, ecmascript, html or java.",
     .examples = {{{"escape('a<\\'é', 'xml')", R"("a&lt;&apos;é")"},
                   {"escape('é€', 'html')", R"("&eacute;&euro;")", Basis::spark},
                   {"escape('\"😀', 'json')", R"("\\\"\\uD83D\\uDE00")", Basis::spark}}},
     .prepare = prepare_format<true>},
    {.signature = "unescape(text: string, format: const string) -> string",
     .doc = "The reverse of `escape`.",
     .examples = {{{"unescape('&#x6CB3;&amp;&c', 'xml')", R"("河&&c")"},
                   {"unescape(`\\uD83D\\uDE00\\t`, 'java')", R"("😀\t")"}}},
     .prepare = prepare_format<false>},
    {.signature = "normalize(text: string) -> string",
     .doc = "Splits accents from their letters (Unicode form NFD).",
     .examples = {{{"regexReplace(normalize('crème'), `\\p{M}`, '')", R"("creme")"},
                   {"normalize('²')", R"("²")", Basis::ours}}},
     .loop = decompose},
});

}  // namespace

Functions escape_functions() { return functions; }

}  // namespace millrace
