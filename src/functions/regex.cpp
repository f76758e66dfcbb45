#include "functions/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <unicode/uniset.h>

#include <array>
#include <map>

#include "base/diagnostic.h"
#include "base/limits.h"
#include "base/text.h"
#include "functions/utf8.h"

namespace millrace {
namespace {

template <auto release>
struct Releaser {
  void operator()(auto* pointer) const { release(pointer); }
};

template <class Object, auto release>
using Owned = std::unique_ptr<Object, Releaser<release>>;

PCRE2_SPTR units_of(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

/// `\p{name}` in PCRE2's terms. Java's POSIX names cover ASCII only, and PCRE2 knows no blocks.
std::string translate_property(std::string_view name, bool negated) {
  static const std::map<std::string_view, std::string_view> posix{{"Lower", "a-z"},
                                                                  {"Upper", "A-Z"},
                                                                  {"ASCII", "\\x00-\\x7F"},
                                                                  {"Alpha", "a-zA-Z"},
                                                                  {"Digit", "0-9"},
                                                                  {"Alnum", "a-zA-Z0-9"},
                                                                  {"Graph", "!-\\~"},
                                                                  {"Print", " -\\~"},
                                                                  {"Blank", " \\t"},
                                                                  {"XDigit", "0-9a-fA-F"},
                                                                  {"Space", " \\t-\\r"},
                                                                  {"Cntrl", "\\x00-\\x1F\\x7F"},
                                                                  {"Punct", "!-/:-@\\[-`{-\\~"}};
  const std::string_view opening = negated ? "[^" : "[";
  if (const auto found = posix.find(name); found != posix.end()) return fmt::format("{}{}]", opening, found->second);
  if (name.starts_with("In")) {
    UErrorCode status = U_ZERO_ERROR;
    icu::UnicodeSet block;
    block.applyPropertyAlias("Block", icu::UnicodeString::fromUTF8(name.substr(2)), status);
    if (U_SUCCESS(status) != 0)
      return fmt::format("{}\\x{{{:X}}}-\\x{{{:X}}}]", opening, block.getRangeStart(0), block.getRangeEnd(0));
  }
  if (name.starts_with("Is")) name.remove_prefix(2);
  // With no prefix PCRE2 would add the characters that a script shares with others, such as `ー` and `、`.
  UErrorCode status = U_ZERO_ERROR;
  icu::UnicodeSet().applyPropertyAlias("Script", icu::UnicodeString::fromUTF8(name), status);
  return fmt::format("\\{}{{{}{}}}", negated ? 'P' : 'p', U_SUCCESS(status) != 0 ? "sc:" : "", name);
}

/// Takes one escape off the front, and gives PCRE2's spelling of it.
std::string translate_escape(std::string_view& pattern, bool in_class) {
  const auto take = [&](std::size_t length) {
    const std::string_view taken = pattern.substr(0, length);
    pattern.remove_prefix(taken.size());
    return taken;
  };
  if (pattern.starts_with("\\Q")) return std::string(take(std::min(pattern.find("\\E"), pattern.size())));
  if (pattern.starts_with("\\u") && pattern.size() >= 6) return fmt::format("\\x{{{}}}", take(6).substr(2));
  const std::size_t end = pattern.find('}');
  if ((pattern.starts_with("\\p{") || pattern.starts_with("\\P{")) && end != std::string_view::npos) {
    const std::string_view property = take(end + 1);
    return translate_property(property.substr(3, end - 3), property[1] == 'P');
  }
  std::string escape(take(2));
  // In Java a hyphen after a class such as `\w` stands for itself.
  if (in_class && pattern.starts_with('-') &&
      std::string_view("dDsSwW").find(escape.back()) != std::string_view::npos) {
    escape.append("\\").append(take(1));
  }
  return escape;
}

std::string translate(std::string_view pattern) {
  std::string translated;
  for (int classes = 0; !pattern.empty();) {
    const char byte = pattern.front();
    if (byte == '\\') {
      translated += translate_escape(pattern, classes > 0);
      continue;
    }
    // PCRE2's extended classes give Java's nesting and `&&`, but also take `||`, `~~` and `--` as operators.
    if (classes > 0 && (byte == '|' || byte == '~' || (byte == '-' && translated.back() == '-'))) translated += '\\';
    if (byte == '[') ++classes;
    if (byte == ']' && classes > 0) {
      const bool is_first = (translated.ends_with('[') && !translated.ends_with("\\[")) ||
                            (translated.ends_with("[^") && !translated.ends_with("\\[^"));
      is_first ? translated.push_back('\\') : static_cast<void>(--classes);
    }
    translated += byte;
    pattern.remove_prefix(1);
  }
  return translated;
}

}  // namespace

struct Regex::Compiled {
  std::string pattern;
  Owned<pcre2_code, pcre2_code_free> code;
  bool is_native = false;
};

Regex::Regex(std::string_view pattern) {
  const std::string translated = translate(pattern);
  const Owned<pcre2_compile_context, pcre2_compile_context_free> context(pcre2_compile_context_create(nullptr));
  pcre2_set_newline(context.get(), PCRE2_NEWLINE_ANYCRLF);
  int error = 0;
  PCRE2_SIZE offset = 0;
  auto compiled = std::make_shared<Compiled>(std::string(pattern));
  compiled->code.reset(pcre2_compile(units_of(translated), translated.size(),
                                     PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C | PCRE2_ALT_EXTENDED_CLASS, &error, &offset,
                                     context.get()));
  if (!compiled->code) {
    std::array<PCRE2_UCHAR, 256> message{};
    pcre2_get_error_message(error, message.data(), message.size());
    throw Error("bad-pattern", "the regular expression `{}` is malformed: {}", abbreviated(pattern),
                reinterpret_cast<const char*>(message.data()));
  }
  std::size_t native_size = 0;
  pcre2_jit_compile(compiled->code.get(), PCRE2_JIT_COMPLETE);
  pcre2_pattern_info(compiled->code.get(), PCRE2_INFO_JITSIZE, &native_size);
  compiled->is_native = native_size > 0;
  compiled_ = std::move(compiled);
}

int Regex::groups() const {
  std::uint32_t count = 0;
  pcre2_pattern_info(compiled_->code.get(), PCRE2_INFO_CAPTURECOUNT, &count);
  return static_cast<int>(count);
}

int Regex::group_named(const std::string& name) const {
  return pcre2_substring_number_from_name(compiled_->code.get(), units_of(name));
}

struct Regex::Matcher::State {
  std::shared_ptr<const Compiled> regex;
  Owned<pcre2_match_data, pcre2_match_data_free> data{pcre2_match_data_create_from_pattern(regex->code.get(), nullptr)};
  Owned<pcre2_match_context, pcre2_match_context_free> context{pcre2_match_context_create(nullptr)};
  Owned<pcre2_jit_stack, pcre2_jit_stack_free> stack{
      pcre2_jit_stack_create(32 << 10, limits::regex_memory_bytes, nullptr)};
  const PCRE2_SIZE* offsets = pcre2_get_ovector_pointer(data.get());
  std::string_view text;
  int groups_set = 0;
};

Regex::Matcher::Matcher(const Regex& regex) : state_(std::make_unique<State>(regex.compiled_)) {
  pcre2_set_match_limit(state_->context.get(), limits::regex_steps);
  pcre2_set_heap_limit(state_->context.get(), limits::regex_memory_bytes >> 10);
  pcre2_jit_stack_assign(state_->context.get(), nullptr, state_->stack.get());
}

Regex::Matcher::~Matcher() = default;

bool Regex::Matcher::find(std::string_view text, std::size_t from) {
  State& state = *state_;
  const auto match = state.regex->is_native ? pcre2_jit_match : pcre2_match;
  state.text = text;
  state.groups_set = match(state.regex->code.get(), units_of(text), text.size(), from, PCRE2_NO_UTF_CHECK,
                           state.data.get(), state.context.get());
  if (state.groups_set < PCRE2_ERROR_NOMATCH) {
    throw Error("runaway-regex", "the regular expression `{}` takes too many steps", abbreviated(state.regex->pattern))
        .note("the text is `{}`", abbreviated(text))
        .hint("avoid a repeat inside a repeat, as in (a+)+");
  }
  return state.groups_set > 0;
}

bool Regex::Matcher::find_next() {
  const std::string_view text = state_->text;
  const std::size_t end = state_->offsets[1];
  if (state_->offsets[0] < end) return find(text, end);
  return end < text.size() && find(text, end + Utf8Text::after(text.substr(end), 1));
}

std::string_view Regex::Matcher::group(int number) const {
  const PCRE2_SIZE* range = state_->offsets + (std::ptrdiff_t{2} * number);
  if (number >= state_->groups_set || range[0] == PCRE2_UNSET) return state_->text.substr(0, 0);
  return state_->text.substr(range[0], range[1] - range[0]);
}

}  // namespace millrace
