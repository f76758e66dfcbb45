#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

/// Reads an expression that is still being typed, which the parsers would refuse. All views point into the text.
namespace millrace::designer {

enum class ExpressionDialect : std::uint8_t { flow, pipeline };

struct Lexeme {
  enum class Kind : std::uint8_t {
    name,
    variable,  ///< `$name`, `$$`, `:local` or `#item`.
    number,
    string,
    comment,
    mark,
    text,  ///< Around the `@{...}` of a pipeline's string.
  };

  Kind kind;
  std::string_view text;
  /// More characters would belong to it.
  bool is_open = false;

  bool is(std::string_view mark) const { return kind == Kind::mark && text == mark; }
};

/// Without white space. It never fails.
std::vector<Lexeme> lexemes_of(std::string_view text, ExpressionDialect dialect);

/// What is wanted at the end of some text.
struct TypingPlace {
  enum class Wants : std::uint8_t {
    nothing,
    operand,
    member,    ///< After `owner.`
    column,    ///< After `owner@`
    key,       ///< After `owner['`
    argument,  ///< After `call('`
  };

  Wants wants = Wants::nothing;
  /// What there is of it so far.
  std::string_view typed;
  std::string_view owner;
  /// The innermost call that is still open, and the number of its argument from 0.
  std::string_view call;
  int argument = 0;
};

TypingPlace place_after(std::string_view text, ExpressionDialect dialect);

}  // namespace millrace::designer
