#include "script/expression_parser.h"

#include <algorithm>
#include <array>

#include "base/limits.h"
#include "base/text.h"

namespace millrace::script {
namespace {

struct Operator {
  std::string_view mark;
  int tightness;
};

/// A mark comes before any that it starts with. `->` ends a map's key.
constexpr auto operators = std::to_array<Operator>({{"->", 0},
                                                    {"||", 1},
                                                    {"&&", 2},
                                                    {"|", 3},
                                                    {"^", 4},
                                                    {"&", 5},
                                                    {"===", 6},
                                                    {"==", 6},
                                                    {"!=", 6},
                                                    {"<=>", 6},
                                                    {"<=", 7},
                                                    {">=", 7},
                                                    {"<", 7},
                                                    {">", 7},
                                                    {"+", 8},
                                                    {"-", 8},
                                                    {"*", 9},
                                                    {"/", 9},
                                                    {"%", 9}});

bool starts_with_as(std::string_view text) {
  return text.size() > 2 && text.starts_with("as") &&
         std::string_view(" \t\r\n([/").find(text[2]) != std::string_view::npos;
}

}  // namespace

/// Guards the stack, here and in everything that walks the tree.
class ExpressionParser::Nesting {
 public:
  explicit Nesting(ExpressionParser& parser) : parser_(parser), sibling_height_(std::exchange(parser.height_, 0)) {
    if (++parser.nesting_ > limits::nesting_depth) {
      throw Error("too-deep", "this is nested more than {} levels deep", limits::nesting_depth)
          .at(parser.scanner_.next_span());
    }
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() {
    --parser_.nesting_;
    parser_.height_ = std::max(sibling_height_, parser_.height_ + 1);
  }

 private:
  ExpressionParser& parser_;
  int sibling_height_;
};

Node ExpressionParser::start(Kind kind) const {
  return {.kind = kind, .span = scanner_.span_from(scanner_.position())};
}

void ExpressionParser::wrap(Node& first, Kind kind) {
  if (++height_ > limits::expression_depth) {
    throw Error("too-deep", "this expression chains more than {} operators", limits::expression_depth)
        .at(scanner_.next_span());
  }
  Node outer{.kind = kind, .span = first.span};
  outer.children.push_back(std::move(first));
  first = std::move(outer);
}

Node ExpressionParser::finish(Node node) const {
  node.span = scanner_.span_from(node.span.begin);
  return node;
}

void ExpressionParser::take(Node& owner, std::size_t length) {
  owner.tokens.push_back(scanner_.take(length));
  owner.tokens.back().parts_before = owner.children.size();
}

bool ExpressionParser::take_if(Node& owner, std::string_view mark) {
  if (!scanner_.at(mark)) return false;
  take(owner, mark.size());
  return true;
}

void ExpressionParser::expect(Node& owner, std::string_view mark) {
  if (!take_if(owner, mark)) scanner_.expected(fmt::format("`{}`", mark));
}

void ExpressionParser::take_name(Node& owner, std::size_t skip) {
  const std::size_t length = scanner_.name_length(skip);
  if (length == 0) scanner_.expected("a name");
  const std::string_view name = scanner_.rest().substr(skip, length);
  owner.text = name.starts_with('{') ? name.substr(1, length - 2) : name;
  take(owner, skip + length);
}

void ExpressionParser::expect_as(Node& owner) {
  if (!starts_with_as(scanner_.rest())) scanner_.expected("`as` and a type");
  take(owner, 2);
}

template <class Item>
void ExpressionParser::list_until(Node& owner, std::string_view end, Item item) {
  if (take_if(owner, end)) return;
  for (bool more = true; more; more = take_if(owner, ",")) owner.children.push_back(item());
  if (!take_if(owner, end)) scanner_.expected(fmt::format("`,` or `{}`", end));
}

Node ExpressionParser::call() {
  Node node = start(Kind::call);
  take_name(node);
  expect(node, "(");
  list_until(node, ")", [&] { return argument(); });
  return finish(std::move(node));
}

Node ExpressionParser::argument() {
  if (const std::size_t length = scanner_.name_length(); length > 0) {
    const std::string_view after = scanner_.after(length);
    if (starts_with_as(after)) return declaration();
    if (after.starts_with(':')) {
      const bool defines = after.starts_with(":=");
      Node node = start(defines ? Kind::definition : Kind::option);
      take_name(node);
      take(node, defines ? 2 : 1);
      node.children.push_back(expression());
      return finish(std::move(node));
    }
  }
  // Assignments that stand side by side are no chain, however many they are.
  const int sibling_height = std::exchange(height_, 0);
  Node node = expression();
  if (scanner_.at("=")) {
    wrap(node, Kind::assignment);
    take(node, 1);
    node.children.push_back(expression());
    node = finish(std::move(node));
  }
  height_ = std::max(height_, sibling_height);
  return node;
}

Node ExpressionParser::expression() { return binary(1); }

Node ExpressionParser::binary(int loosest) {
  const Nesting nesting(*this);
  Node node = operand();
  while (true) {
    const auto* found = std::ranges::find_if(operators, [&](const Operator& next) { return scanner_.at(next.mark); });
    if (found == operators.end() || found->tightness < loosest) return node;
    wrap(node, Kind::binary);
    node.text = found->mark;
    take(node, found->mark.size());
    node.children.push_back(binary(found->tightness + 1));
    node = finish(std::move(node));
  }
}

Node ExpressionParser::operand() {
  // Drafts hold pipeline expressions such as `@name`. They parse, and the binder says what is wrong.
  if (scanner_.at("-") || scanner_.at("!") || (scanner_.at("@") && scanner_.word_length(1) > 0)) {
    const Nesting nesting(*this);
    Node node = start(Kind::unary);
    node.text = scanner_.rest().front();
    take(node, 1);
    node.children.push_back(operand());
    return finish(std::move(node));
  }
  Node node = primary();
  while (true) {
    if (scanner_.at("[")) {
      wrap(node, Kind::index);
      take(node, 1);
      node.children.push_back(expression());
      expect(node, "]");
    } else if (scanner_.at(".")) {
      wrap(node, Kind::field);
      take(node, 1);
      take_name(node);
    } else if (scanner_.at("?")) {
      wrap(node, Kind::typed);
      take(node, 1);
      node.children.push_back(type());
    } else {
      return node;
    }
    node = finish(std::move(node));
  }
}

Node ExpressionParser::primary() {
  if (scanner_.number_length() > 0) return number();
  if (scanner_.name_length() > 0) return named();
  if (scanner_.at("'") || scanner_.at("\"") || scanner_.at("`")) return string();
  if (scanner_.at("[")) return collection();
  if (scanner_.at("$")) return dollar();
  Node node = start(Kind::group);
  if (take_if(node, "(")) {
    node.children.push_back(expression());
    expect(node, ")");
  } else if (take_if(node, "@")) {
    node.kind = Kind::structure;
    expect(node, "(");
    list_until(node, ")", [&] { return argument(); });
  } else if (scanner_.at(":") || scanner_.at("#")) {
    node.kind = scanner_.at(":") ? Kind::local : Kind::lambda_variable;
    take_name(node, 1);
  } else {
    scanner_.expected("an expression");
  }
  return finish(std::move(node));
}

Node ExpressionParser::number() {
  Node node = start(Kind::number);
  if (scanner_.number_length() == 0) scanner_.expected("a number");
  take(node, scanner_.number_length());
  node.text = node.tokens.back().text;
  return finish(std::move(node));
}

Node ExpressionParser::named() {
  const std::size_t length = scanner_.name_length();
  if (!scanner_.at("{") && scanner_.after(length).starts_with('(')) return call();
  const std::string word = ascii_lower(scanner_.rest().substr(0, length));
  Node node = start(Kind::column);
  while (scanner_.after(scanner_.name_length()).starts_with('@')) {
    Node stream = start(Kind::name);
    take_name(stream);
    node.children.push_back(finish(std::move(stream)));
    take(node, 1);
  }
  take_name(node);
  if (!node.children.empty()) return finish(std::move(node));
  if (take_if(node, "#")) {
    node.kind = Kind::cached_lookup;
    node.children.push_back(call());
  } else if (word == "true" || word == "false" || word == "null") {
    node.kind = word == "null" ? Kind::null : Kind::boolean;
    node.text = word;
  }
  return finish(std::move(node));
}

Node ExpressionParser::dollar() {
  Node node = start(Kind::parameter);
  const std::string_view rest = scanner_.rest();
  const std::size_t digits_end = std::min(rest.find_first_not_of("0123456789", 1), rest.size());
  if (const std::size_t end = scanner_.at("$$") || scanner_.at("$#") ? 2 : digits_end; end > 1) {
    node.kind = Kind::pattern_symbol;
    node.text = rest.substr(1, end - 1);
    take(node, end);
  } else {
    take_name(node, 1);
  }
  return finish(std::move(node));
}

Node ExpressionParser::collection() {
  Node node = start(Kind::array);
  take(node, 1);
  list_until(node, "]", [&] {
    Node item = expression();
    if (node.children.empty() && scanner_.at("->")) node.kind = Kind::map;
    if (node.kind == Kind::array) return item;
    node.children.push_back(std::move(item));
    expect(node, "->");
    return expression();
  });
  return finish(std::move(node));
}

Node ExpressionParser::string() {
  Node node = start(Kind::string);
  const Span opening = scanner_.next_span();
  const std::string_view ends = scanner_.at("\"") ? "\"{" : opening.text();
  node.tokens.push_back(scanner_.take_in_string(1));
  while (true) {
    Node piece = start(Kind::string);
    auto [content, value] = scanner_.take_content(ends, opening);
    if (node.kind == Kind::string && !scanner_.at("{")) {
      node.tokens.push_back(std::move(content));
      node.text = std::move(value);
      break;
    }
    node.kind = Kind::interpolation;
    piece.tokens.push_back(std::move(content));
    piece.text = std::move(value);
    if (!piece.text.empty()) node.children.push_back(finish(std::move(piece)));
    if (!take_if(node, "{")) break;
    node.children.push_back(expression());
    if (!scanner_.at("}")) scanner_.expected("`}` (a brace that stands for itself is written `\\{`)");
    node.tokens.push_back(scanner_.take_in_string(1));
    node.tokens.back().parts_before = node.children.size();
  }
  take(node, 1);
  return finish(std::move(node));
}

Node ExpressionParser::declaration(bool is_parameter) {
  Node node = start(Kind::declaration);
  take_name(node);
  expect_as(node);
  node.children.push_back(type());
  if (is_parameter && take_if(node, "(")) {
    node.children.push_back(expression());
    expect(node, ")");
  }
  return finish(std::move(node));
}

Node ExpressionParser::type() {
  const Nesting nesting(*this);
  Node node = base_type();
  while (scanner_.at("[") && scanner_.after(1).starts_with(']')) {
    wrap(node, Kind::array_type);
    take(node, 1);
    take(node, 1);
    node = finish(std::move(node));
  }
  return node;
}

Node ExpressionParser::base_type() {
  Node node = start(Kind::scalar_type);
  if (take_if(node, "(")) {
    node.kind = Kind::struct_type;
    list_until(node, ")", [&] { return declaration(); });
  } else if (take_if(node, "[")) {
    node.kind = Kind::map_type;
    node.children.push_back(type());
    expect(node, ",");
    node.children.push_back(type());
    expect(node, "]");
  } else {
    if (scanner_.word_length() == 0) scanner_.expected("a type");
    take_name(node);
    if (equal_ignoring_case(node.text, "decimal") && take_if(node, "("))
      list_until(node, ")", [&] { return number(); });
    if (scanner_.at("'") || scanner_.at("\"")) node.children.push_back(string());
  }
  return finish(std::move(node));
}

Node ExpressionParser::library_function() {
  Node node = start(Kind::function);
  take_name(node);
  expect(node, "(");
  list_until(node, ")", [&] { return type(); });
  expect_as(node);
  node.children.push_back(type());
  expect(node, "=");
  node.children.push_back(expression());
  return finish(std::move(node));
}

}  // namespace millrace::script
