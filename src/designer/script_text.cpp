#include "designer/script_text.h"

#include <algorithm>

#include "script/parser.h"
#include "script/scanner.h"
#include "types/type_names.h"

namespace millrace::designer {
namespace {

using script::Node;

constexpr std::string_view white_space = " \t\r\n\f";
constexpr std::string_view unparsed_function = "ERROR_FUNCTION";

std::string_view trivia_before(const Node& node) {
  const bool starts_with_token = !node.tokens.empty() && node.tokens.front().parts_before == 0;
  return starts_with_token ? std::string_view(node.tokens.front().trivia) : trivia_before(node.children.front());
}

Span span_with_comments(const Node& node) {
  Span span = node.span;
  const std::string_view trivia = trivia_before(node);
  span.begin -= trivia.size() - std::min(trivia.find_first_not_of(white_space), trivia.size());
  const std::string_view text = span.source->text;
  while (true) {
    const std::size_t next = std::min(text.find_first_not_of(white_space, span.end), text.size());
    if (!text.substr(next).starts_with("/*")) return span;
    span.end = text.find("*/", next + 2) + 2;
  }
}

std::string unparsed(const std::string& typed) {
  const bool is_blank = typed.find_first_not_of(white_space) == std::string::npos;
  return fmt::format("{}({})", unparsed_function, string_literal(is_blank ? "" : typed));
}

struct WrittenArgument {
  const Node* node = nullptr;
  std::string gap;  ///< From the argument before, comma included.
  std::string text;
};

}  // namespace

std::string spelt_name(const std::string& name) {
  if (name.find('}') != std::string::npos) throw Error("bad-name", "a name in a script cannot hold `}}`");
  return script_name(name);
}

void check_plain_word(const std::string& name) {
  if (!name.empty() && script::Scanner({"name", name}).word_length() == name.size()) return;
  throw Error("bad-name", "`{}` cannot be a name", name).hint("use letters, digits and `_`, and start with a letter");
}

std::string text_with_comments(const Node& node) { return std::string(span_with_comments(node).text()); }

std::string stored_expression(const std::string& typed) try {
  return text_with_comments(script::parse_expression({"expression", typed}));
} catch (const Error&) {
  return unparsed(typed);
}

std::string stored_argument(const std::string& typed) try {
  const Node call = script::parse_expression({"argument", fmt::format("f({}\n)", typed)});
  return call.is_call("f") && call.children.size() == 1 ? text_with_comments(call.children[0]) : unparsed(typed);
} catch (const Error&) {
  return unparsed(typed);
}

bool is_unparsed(const Node& node) {
  return node.is_call(unparsed_function) && node.children.size() == 1 && node.children[0].kind == script::Kind::string;
}

std::string typed_text(const Node& node) {
  return is_unparsed(node) ? node.children[0].text : text_with_comments(node);
}

std::size_t begin_of(const script::Statement& statement) {
  return (statement.inputs.empty() ? statement.operation : statement.inputs.front()).span.begin;
}

std::size_t end_of(const script::Statement& statement) {
  const std::size_t parts = statement.inputs.size() + 2 + statement.outputs.size();
  std::size_t end = (statement.outputs.empty() ? statement.name : statement.outputs.back()).span.end;
  for (const script::Token& token : statement.tokens) {
    if (token.parts_before == parts) end += token.trivia.size() + token.text.size();
  }
  return end;
}

std::string with_arguments(const Node& call, const Nodes& old, std::span<const std::string> texts, std::size_t place) {
  const std::string_view source = call.span.source->text;
  std::vector<WrittenArgument> arguments;
  std::size_t taken = call.span.begin;
  for (const Node& child : call.children) {
    const Span span = span_with_comments(child);
    arguments.push_back({&child, std::string(source.substr(taken, span.begin - taken)), std::string(span.text())});
    taken = span.end;
  }
  if (arguments.empty()) taken = call.span.end - 1;
  std::string result(arguments.empty() ? source.substr(call.span.begin, taken - call.span.begin)
                                       : std::string_view(arguments.front().gap));
  // A new argument is laid out like the others.
  const std::string gap = arguments.size() > 1 && arguments.back().gap.find('/') == std::string::npos
                              ? arguments.back().gap
                              : std::string(next_argument);
  if (!arguments.empty()) arguments.front().gap = gap;

  auto next = arguments.begin() + static_cast<std::ptrdiff_t>(std::min(place, arguments.size()));
  for (std::size_t index = 0; index < std::max(old.size(), texts.size()); ++index) {
    next = index < old.size() ? std::ranges::find(arguments, old[index], &WrittenArgument::node)
                              : arguments.insert(next, {.gap = gap});
    if (index < texts.size()) {
      (next++)->text = texts[index];
    } else {
      next = arguments.erase(next);
    }
  }
  for (const WrittenArgument& argument : arguments) {
    if (&argument != &arguments.front()) result += argument.gap;
    result += argument.text;
  }
  return result.append(source.substr(taken, call.span.end - taken));
}

std::string Splices::applied_to(std::string_view text) const {
  std::string result;
  std::size_t taken = 0;
  for (const auto& [begin, replacement] : by_begin_) {
    result.append(text.substr(taken, begin - taken)).append(replacement.second);
    taken = replacement.first;
  }
  return result.append(text.substr(taken));
}

}  // namespace millrace::designer
