#include "script/printer.h"

#include <map>

namespace millrace::script {
namespace {

/// Writes the parts of one owner, in order, with the owner's tokens between them.
class Printer {
 public:
  Printer(std::string& out, const std::vector<Token>& tokens) : out_(out), tokens_(tokens) { print_tokens(); }

  template <class Part>
  Printer& all(const std::vector<Part>& parts) {
    for (const Part& part : parts) one(part);
    return *this;
  }

  Printer& one(const Node& node) {
    Printer(out_, node.tokens).all(node.children);
    return end_part();
  }

  Printer& one(const Statement& statement) {
    Printer(out_, statement.tokens)
        .all(statement.inputs)
        .one(statement.operation)
        .one(statement.name)
        .all(statement.outputs);
    return end_part();
  }

 private:
  Printer& end_part() {
    ++parts_;
    print_tokens();
    return *this;
  }

  void print_tokens() {
    for (; next_ < tokens_.size() && tokens_[next_].parts_before <= parts_; ++next_) {
      out_.append(tokens_[next_].trivia).append(tokens_[next_].text);
    }
  }

  std::string& out_;
  const std::vector<Token>& tokens_;
  std::size_t next_ = 0;
  std::size_t parts_ = 0;
};

}  // namespace

std::string print(const Script& script) {
  std::string out;
  Printer(out, script.tokens).all(script.parameters).all(script.statements).all(script.functions);
  return out;
}

std::string print(const Node& node) {
  std::string out;
  Printer(out, node.tokens).all(node.children);
  return out;
}

std::string string_literal(std::string_view text) {
  static const std::map<char, std::string_view> escapes{
      {'\'', "\\'"}, {'\\', "\\\\"}, {'\n', "\\n"}, {'\r', "\\r"}, {'\t', "\\t"}};
  std::string literal = "'";
  for (const char byte : text) escapes.contains(byte) ? literal += escapes.at(byte) : literal += byte;
  return literal + "'";
}

}  // namespace millrace::script
