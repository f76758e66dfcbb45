#include "designer/expression_help.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace millrace::designer {
namespace {

const std::vector<FunctionHelp>& functions_of(ExpressionDialect dialect) {
  static const std::vector<FunctionHelp> flow = flow_function_help();
  static const std::vector<FunctionHelp> pipeline = pipeline_function_help();
  return dialect == ExpressionDialect::flow ? flow : pipeline;
}

std::int64_t utf16_length(std::string_view utf8) {
  return count_characters(utf8) + std::ranges::count_if(utf8, [](unsigned char byte) { return byte >= 0xF0; });
}

/// The place of the byte that follows so many more characters.
std::size_t after_characters(std::string_view text, std::size_t from, std::int64_t count) {
  const auto* const end =
      std::find_if(text.begin() + from, text.end(), [&](char byte) { return (byte & 0xC0) != 0x80 && count-- <= 0; });
  return static_cast<std::size_t>(end - text.begin());
}

Json placed(Diagnostic problem, std::string_view text) {
  std::size_t begin = 0;
  std::size_t end = text.size();
  // One in a parameter's default or a library's function has its place in another text.
  if (problem.file == "expression" && problem.column > 0) {
    for (std::int64_t line = 1; line < problem.line; ++line) begin = text.find('\n', begin) + 1;
    begin = after_characters(text, begin, problem.column - 1);
    end = after_characters(text, begin, problem.underline);
    problem.file.clear();
    problem.line = problem.column = 0;
  }
  return {{"from", utf16_length(text.substr(0, begin))},
          {"to", utf16_length(text.substr(0, end))},
          {"diagnostic", problem.to_json()}};
}

Json tokens_of(std::string_view text, ExpressionDialect dialect) {
  constexpr auto kinds = std::to_array<std::string_view>({"name", "variable", "number", "string", "comment"});
  const std::vector<Lexeme> lexemes = lexemes_of(text, dialect);
  Json tokens = Json::array();
  const char* counted = text.data();
  std::int64_t to = 0;
  for (std::size_t index = 0; index < lexemes.size(); ++index) {
    const Lexeme& lexeme = lexemes[index];
    const auto kind = static_cast<std::size_t>(lexeme.kind);
    if (kind >= kinds.size()) continue;
    const bool is_called =
        lexeme.kind == Lexeme::Kind::name && index + 1 < lexemes.size() && lexemes[index + 1].is("(");
    const std::int64_t from = to + utf16_length({counted, lexeme.text.data()});
    to = from + utf16_length(lexeme.text);
    counted = lexeme.text.data() + lexeme.text.size();
    tokens.push_back({{"from", from}, {"to", to}, {"kind", is_called ? "function" : kinds[kind]}});
  }
  return tokens;
}

/// Cuts a signature around the parameter that takes this argument.
Json with_argument_marked(std::string_view signature, int argument) {
  std::vector<std::string_view> parameters;
  std::size_t begin = signature.find('(') + 1;
  int depth = 0;
  bool is_quoted = false;
  for (std::size_t index = begin; index < signature.size() && depth >= 0; ++index) {
    const char symbol = signature[index];
    if (symbol == '\'') is_quoted = !is_quoted;
    if (is_quoted) continue;
    depth += symbol == '(' || symbol == '[' ? 1 : symbol == ')' || symbol == ']' ? -1 : 0;
    if (depth > 0 || (depth == 0 && symbol != ',')) continue;
    begin = signature.find_first_not_of(' ', begin);
    parameters.push_back(signature.substr(begin, index - begin));
    begin = index + 1;
  }
  if (!parameters.empty() && parameters.back().ends_with("..."))
    argument = std::min(argument, static_cast<int>(parameters.size()) - 1);
  if (argument >= std::ssize(parameters)) return {{"before", signature}, {"argument", ""}, {"after", ""}};
  const std::string_view marked = parameters[argument];
  const auto offset = static_cast<std::size_t>(marked.data() - signature.data());
  return {{"before", signature.substr(0, offset)},
          {"argument", marked},
          {"after", signature.substr(offset + marked.size())}};
}

}  // namespace

Json complete_expression(ExpressionLanguage& language, ExpressionDialect dialect, const std::string& before) {
  const TypingPlace place = place_after(before, dialect);
  Json options = Json::array();
  if (place.wants != TypingPlace::Wants::nothing) {
    for (const auto& [label, kind, detail] : language.completions(place))
      options.push_back({{"label", label}, {"kind", kind}, {"detail", detail}});
  }
  std::set<std::string_view> listed;
  for (const FunctionHelp& function : functions_of(dialect)) {
    if (place.wants != TypingPlace::Wants::operand || !language.allows(function) ||
        !listed.insert(function.name).second)
      continue;
    options.push_back({{"label", function.name},
                       {"kind", "function"},
                       {"detail", function.signature.substr(function.name.size())},
                       {"doc", function.doc},
                       {"example", function.example}});
  }
  return {{"typed", place.typed}, {"options", std::move(options)}};
}

Json signature_at(ExpressionDialect dialect, const std::string& before) {
  const TypingPlace place = place_after(before, dialect);
  Json help{{"overloads", Json::array()}};
  for (const FunctionHelp& function : functions_of(dialect)) {
    if (!equal_ignoring_case(function.name, place.call)) continue;
    if (help["overloads"].empty()) help["doc"] = function.doc;
    help["overloads"].push_back(with_argument_marked(function.signature, place.argument));
  }
  return help;
}

Json check_expression_text(ExpressionLanguage& language, ExpressionDialect dialect, const std::string& text) {
  const bool is_blank = text.find_first_not_of(" \t\r\n") == std::string::npos;
  const ExpressionTrial trial = is_blank ? ExpressionTrial() : language.try_out(text);
  Json problems = Json::array();
  for (const Diagnostic& problem : trial.problems) problems.push_back(placed(problem, text));
  return {{"tokens", tokens_of(text, dialect)},
          {"problems", problems},
          {"type", trial.type},
          {"inputs", trial.inputs},
          {"rows", trial.rows},
          {"note", trial.note}};
}

}  // namespace millrace::designer
