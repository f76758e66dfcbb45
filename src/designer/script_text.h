#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "script/printer.h"

/// Pieces of script as text, and changes to a script that leave the rest of its bytes alone.
namespace millrace::designer {

/// Between two arguments, as Data Factory lays them out.
constexpr std::string_view next_argument = ",\n     ";

using script::string_literal;

/// A column's or a parameter's name as a script writes it. Fails if it cannot.
std::string spelt_name(const std::string& name);
/// Fails unless `name` can name a step, an output or a parameter.
void check_plain_word(const std::string& name);

/// The node's text, with the comments on both sides of it.
std::string text_with_comments(const script::Node& node);

/// What was typed, if it parses. Otherwise it is kept in `ERROR_FUNCTION('...')`, as Data Factory keeps it, so that the
/// rest of the script still parses.
std::string stored_expression(const std::string& typed);
/// The same for anything that can stand between two commas of a call.
std::string stored_argument(const std::string& typed);
bool is_unparsed(const script::Node& node);
/// The inverse of those two.
std::string typed_text(const script::Node& node);

std::size_t begin_of(const script::Statement& statement);
std::size_t end_of(const script::Statement& statement);

using Nodes = std::vector<const script::Node*>;

/// The text of a call with `texts` in place of its arguments `old`. If there are none, the texts go before the argument
/// numbered `place`. The other arguments keep their bytes, and so does the space before each.
std::string with_arguments(const script::Node& call, const Nodes& old, std::span<const std::string> texts,
                           std::size_t place = SIZE_MAX);

/// Replacements of ranges that do not overlap.
class Splices {
 public:
  void replace(std::size_t begin, std::size_t end, std::string text) { by_begin_[begin] = {end, std::move(text)}; }
  void replace(const Span& span, std::string text) { replace(span.begin, span.end, std::move(text)); }
  std::string applied_to(std::string_view text) const;

 private:
  std::map<std::size_t, std::pair<std::size_t, std::string>> by_begin_;
};

}  // namespace millrace::designer
