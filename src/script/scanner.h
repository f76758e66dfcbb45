#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "script/syntax.h"

namespace millrace::script {

/// Cuts a script into tokens as the parser asks for them, since what a brace or a quote starts depends on the place.
class Scanner {
 public:
  explicit Scanner(SourceText source);

  /// The text from the next token on.
  std::string_view rest() const { return text_.substr(next_); }
  bool at(std::string_view start) const { return rest().starts_with(start); }
  /// The text from the token that follows the next `length` bytes.
  std::string_view after(std::size_t length) const { return text_.substr(skip_trivia(next_ + length)); }

  /// The length of a word, or of a word or braced name, that starts `skip` bytes into the next token; else zero.
  std::size_t word_length(std::size_t skip = 0) const;
  std::size_t name_length(std::size_t skip = 0) const;
  std::size_t number_length() const;

  /// Takes the next `length` bytes as one token.
  Token take(std::size_t length);
  /// The same inside a string, where what follows is not trivia.
  Token take_in_string(std::size_t length);
  /// Takes string content up to one of `ends`, and gives its value.
  std::pair<Token, std::string> take_content(std::string_view ends, const Span& opening);

  /// Where the next token starts, and where the last one ended.
  std::size_t position() const { return next_; }
  Span span_from(std::size_t begin) const { return {source_, begin, taken_}; }
  Span next_span() const;

  /// Says what was wanted and what is there.
  [[noreturn]] void expected(std::string_view what) const;

 private:
  std::size_t skip_trivia(std::size_t from) const;

  std::shared_ptr<const SourceText> source_;
  std::string_view text_;
  std::size_t taken_ = 0;
  std::size_t next_ = 0;
};

}  // namespace millrace::script
