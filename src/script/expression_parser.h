#pragma once

#include <string_view>

#include "script/scanner.h"

namespace millrace::script {

/// Parses what stands between a statement's brackets: arguments, expressions and types.
class ExpressionParser {
 public:
  explicit ExpressionParser(Scanner& scanner) : scanner_(scanner) {}

  Node expression();
  Node type();
  /// `name(arguments)`.
  Node call();
  /// `name as type`, and then a default in round brackets if `is_parameter`.
  Node declaration(bool is_parameter = false);
  /// `name(types) as type = body`.
  Node library_function();

 private:
  class Nesting;

  Node start(Kind kind) const;
  /// Makes `first` the first child of a new node, in its place.
  void wrap(Node& first, Kind kind);
  Node finish(Node node) const;
  void take(Node& owner, std::size_t length);
  bool take_if(Node& owner, std::string_view mark);
  void expect(Node& owner, std::string_view mark);
  /// Takes a name that follows `skip` bytes, as the node's text.
  void take_name(Node& owner, std::size_t skip = 0);
  void expect_as(Node& owner);
  template <class Item>
  void list_until(Node& owner, std::string_view end, Item item);

  Node argument();
  Node binary(int loosest);
  Node operand();
  Node primary();
  Node number();
  Node named();
  Node dollar();
  Node collection();
  Node string();
  Node base_type();

  Scanner& scanner_;
  int nesting_ = 0;
  /// Of the tree that was parsed last. A chain of operators grows it with no nesting.
  int height_ = 0;
};

}  // namespace millrace::script
