#include "designer/expression_lexemes.h"

#include <algorithm>
#include <cctype>
#include <span>

namespace millrace::designer {
namespace {

using Kind = Lexeme::Kind;
using Lexemes = std::span<const Lexeme>;

constexpr std::size_t none = std::string_view::npos;

class Lexer {
 public:
  Lexer(std::string_view text, ExpressionDialect dialect) : rest_(text), is_flow_(dialect == ExpressionDialect::flow) {}

  std::vector<Lexeme> all() && {
    if (!is_flow_ && rest_.starts_with("@@")) {
      take(Kind::text, rest_.size());
    } else if (is_flow_ || (rest_.starts_with('@') && !rest_.starts_with("@{"))) {
      take_expression("");
    }
    while (!rest_.empty()) take_interpolation();
    return std::move(lexemes_);
  }

 private:
  /// A `length` of `none` takes all that is left, as something that was never closed.
  void take(Kind kind, std::size_t length) {
    lexemes_.push_back({kind, rest_.substr(0, length), length == none});
    rest_.remove_prefix(lexemes_.back().text.size());
  }

  void take_interpolation() {
    const std::size_t open = rest_.find("@{");
    if (open == none) return take(Kind::text, none);
    if (open > 0 && rest_[open - 1] == '@') return take(Kind::text, open + 2);
    take(Kind::text, open);
    take(Kind::mark, 2);
    take_expression("}");
  }

  void take_expression(std::string_view end) {
    while (true) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
      if (rest_.empty()) return;
      take_one();
      if (lexemes_.back().is(end)) return;
    }
  }

  std::size_t past(std::string_view closing, std::size_t from) const {
    const std::size_t found = rest_.find(closing, from);
    return found == none ? none : found + closing.size();
  }

  std::size_t past_word(std::size_t from) const {
    const auto* const end = std::find_if_not(rest_.begin() + from, rest_.end(), [&](unsigned char byte) {
      return std::isalnum(byte) != 0 || byte >= 0x80 || byte == '_' || (!is_flow_ && (byte == '-' || byte == '$'));
    });
    return end == rest_.end() ? none : static_cast<std::size_t>(end - rest_.begin());
  }

  std::size_t past_string() const {
    for (std::size_t index = 1; index < rest_.size(); ++index) {
      const bool is_escape = is_flow_ ? rest_[index] == '\\' : rest_.substr(index).starts_with("''");
      if (is_escape) {
        ++index;
      } else if (rest_[index] == rest_[0]) {
        return index + 1;
      }
    }
    return none;
  }

  void take_one() {
    const char first = rest_[0];
    if (first == '\'' || (is_flow_ && (first == '"' || first == '`'))) return take(Kind::string, past_string());
    if (is_flow_) {
      if (rest_.starts_with("//")) return take(Kind::comment, rest_.find('\n'));
      if (rest_.starts_with("/*")) return take(Kind::comment, past("*/", 2));
      if (first == '{') return take(Kind::name, past("}", 1));
      if (rest_.starts_with("$$") || rest_.starts_with("$#")) return take(Kind::variable, 2);
      if (first == '$' || first == ':' || first == '#') return take(Kind::variable, past_word(1));
    }
    if (std::isdigit(static_cast<unsigned char>(first)) != 0) {
      const std::size_t whole = past_word(0);
      return take(Kind::number, whole != none && rest_[whole] == '.' ? past_word(whole + 1) : whole);
    }
    const std::size_t word = past_word(0);
    word == 0 ? take(Kind::mark, 1) : take(Kind::name, word);
  }

  std::string_view rest_;
  bool is_flow_;
  std::vector<Lexeme> lexemes_;
};

bool opens(const Lexeme& lexeme) { return lexeme.is("(") || lexeme.is("["); }
bool closes(const Lexeme& lexeme) { return lexeme.is(")") || lexeme.is("]"); }

/// The operand that `lexemes` end in, with its calls and selections: `a(b)[0].c`.
std::string_view last_operand(Lexemes lexemes) {
  if (!lexemes.empty() && lexemes.back().is("?")) lexemes = lexemes.first(lexemes.size() - 1);
  std::size_t first = lexemes.size();
  for (int depth = 0; first > 0; --first) {
    const Lexeme& lexeme = lexemes[first - 1];
    const bool is_qualifier = lexeme.is("@") && first > 1 && lexemes[first - 2].kind == Kind::name;
    const bool belongs = depth > 0 || closes(lexeme) || lexeme.kind == Kind::name || lexeme.kind == Kind::variable ||
                         lexeme.is(".") || lexeme.is("?") || is_qualifier;
    if (!belongs) break;
    depth += closes(lexeme) ? 1 : opens(lexeme) ? -1 : 0;
  }
  if (first == lexemes.size()) return {};
  return {lexemes[first].text.begin(), lexemes.back().text.end()};
}

void find_open_call(Lexemes lexemes, TypingPlace& place) {
  int depth = 0;
  for (std::size_t index = lexemes.size(); index-- > 0;) {
    const Lexeme& lexeme = lexemes[index];
    if (lexeme.is("@{")) return;
    if (depth == 0 && lexeme.is(",")) ++place.argument;
    if (closes(lexeme)) ++depth;
    if (!opens(lexeme) || depth-- > 0) continue;
    if (lexeme.is("(") && index > 0 && lexemes[index - 1].kind == Kind::name) {
      place.call = lexemes[index - 1].text;
      return;
    }
    depth = place.argument = 0;
  }
}

}  // namespace

std::vector<Lexeme> lexemes_of(std::string_view text, ExpressionDialect dialect) { return Lexer(text, dialect).all(); }

TypingPlace place_after(std::string_view text, ExpressionDialect dialect) {
  using enum TypingPlace::Wants;
  const bool is_flow = dialect == ExpressionDialect::flow;
  const std::vector<Lexeme> all = lexemes_of(text, dialect);
  if (all.empty()) return {.wants = is_flow ? operand : nothing};
  const Lexeme& last = all.back();
  if (last.kind == Kind::text || last.is("}")) return {};
  TypingPlace place;
  find_open_call(all, place);
  const Lexemes before = Lexemes(all).first(all.size() - (last.is_open ? 1 : 0));
  const auto follows = [&](std::string_view mark) { return !before.empty() && before.back().is(mark); };
  if (last.is_open) place.typed = last.text.substr(last.kind == Kind::string ? 1 : 0);
  if (!before.empty()) place.owner = last_operand(before.first(before.size() - 1));
  if (last.is_open && last.kind == Kind::string) {
    place.wants = follows("(") ? argument : follows("[") && !place.owner.empty() ? key : nothing;
  } else if (last.is_open && last.kind != Kind::name && last.kind != Kind::variable) {
    place.wants = nothing;
  } else if (follows(".")) {
    place.wants = member;
  } else if (is_flow && follows("@")) {
    place.wants = column;
  } else if (before.empty() || before.back().kind == Kind::comment ||
             (before.back().kind == Kind::mark && !closes(before.back()))) {
    place.wants = operand;
  }
  return place;
}

}  // namespace millrace::designer
