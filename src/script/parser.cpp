#include "script/parser.h"

#include "script/expression_parser.h"

namespace millrace::script {
namespace {

/// Gives tokens to a statement or a script, and counts its parts.
class Owner {
 public:
  Owner(Scanner& scanner, std::vector<Token>& tokens) : scanner_(scanner), tokens_(tokens) {}

  template <class Part>
  Part add(Part part) {
    ++parts_;
    return part;
  }

  bool take_if(std::string_view mark) {
    if (!scanner_.at(mark)) return false;
    tokens_.push_back(scanner_.take(mark.size()));
    tokens_.back().parts_before = parts_;
    return true;
  }

  void expect(std::string_view mark, std::string_view what) {
    if (!take_if(mark)) scanner_.expected(what);
  }

  /// Keeps the trivia at the end of the text in an empty token.
  void expect_end(std::string_view what) {
    if (!scanner_.rest().empty()) scanner_.expected(what);
    take_if("");
  }

 private:
  Scanner& scanner_;
  std::vector<Token>& tokens_;
  std::size_t parts_ = 0;
};

void add_stream_word(Scanner& scanner, Node& name) {
  const std::size_t length = std::max(scanner.word_length(), scanner.number_length());
  if (length == 0) scanner.expected("the name of a stream");
  name.tokens.push_back(scanner.take(length));
  name.text += name.tokens.back().text;
}

Node parse_stream_name(Scanner& scanner, bool is_input) {
  const std::size_t begin = scanner.position();
  Node name{.kind = Kind::name};
  add_stream_word(scanner, name);
  if (is_input && scanner.at("@")) {
    name.tokens.push_back(scanner.take(1));
    name.text += '@';
    add_stream_word(scanner, name);
  }
  name.span = scanner.span_from(begin);
  return name;
}

Statement parse_statement(Scanner& scanner) {
  Statement statement;
  Owner owner(scanner, statement.tokens);
  for (bool more = !scanner.after(scanner.word_length()).starts_with('('); more; more = owner.take_if(",")) {
    statement.inputs.push_back(owner.add(parse_stream_name(scanner, true)));
  }
  if (scanner.word_length() == 0) scanner.expected("a transformation");
  statement.operation = owner.add(ExpressionParser(scanner).call());
  owner.expect("~>", "`~>` and the name of this step");
  statement.name = owner.add(parse_stream_name(scanner, false));
  if (owner.take_if("@")) {
    owner.expect("(", "`(` and the names of the outputs");
    for (bool more = !scanner.at(")"); more; more = owner.take_if(",")) {
      statement.outputs.push_back(owner.add(parse_stream_name(scanner, false)));
    }
    owner.expect(")", "`,` or `)`");
  }
  return statement;
}

Node parse_whole(SourceText source, Node (ExpressionParser::*part)(), std::string_view what_else) {
  Scanner scanner(std::move(source));
  ExpressionParser parser(scanner);
  Node node = (parser.*part)();
  Owner(scanner, node.tokens).expect_end(what_else);
  node.tokens.back().parts_before = node.children.size();
  return node;
}

}  // namespace

Script parse_script(SourceText source) {
  constexpr std::string_view keyword = "parameters";
  Scanner scanner(std::move(source));
  Script script;
  Owner owner(scanner, script.tokens);
  if (scanner.at(keyword) && scanner.after(keyword.size()).starts_with('{')) {
    owner.take_if(keyword);
    owner.take_if("{");
    for (bool more = !scanner.at("}"); more; more = owner.take_if(",")) {
      script.parameters.push_back(owner.add(ExpressionParser(scanner).declaration(/*is_parameter=*/true)));
    }
    owner.expect("}", "`,` or `}`");
  }
  while (!scanner.rest().empty()) script.statements.push_back(owner.add(parse_statement(scanner)));
  owner.expect_end("a step");
  return script;
}

Script parse_library(SourceText source) {
  Scanner scanner(std::move(source));
  Script library;
  Owner owner(scanner, library.tokens);
  for (bool more = !scanner.rest().empty(); more; more = owner.take_if(",")) {
    library.functions.push_back(owner.add(ExpressionParser(scanner).library_function()));
  }
  owner.expect_end("`,` and another function");
  return library;
}

Node parse_expression(SourceText source) {
  return parse_whole(std::move(source), &ExpressionParser::expression, "an operator or the end of the expression");
}

Node parse_type(SourceText source) {
  return parse_whole(std::move(source), &ExpressionParser::type, "the end of the type");
}

}  // namespace millrace::script
