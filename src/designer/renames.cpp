#include "designer/renames.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "pipeline_expressions/function.h"

namespace millrace::designer {
namespace {

using pipeline_expressions::Node;

bool is_text(const Node& node, std::string_view text) {
  return node.kind == Node::Kind::literal && node.value.is_string() &&
         equal_ignoring_case(node.value.get_ref<const std::string&>(), text);
}

bool is_call_of(const Node& node, std::string_view function) {
  return node.kind == Node::Kind::call && equal_ignoring_case(node.function->name(), function);
}

std::string in_quotes(const std::string& text) { return fmt::format("'{}'", fmt::join(split_text(text, '\''), "''")); }

class Renamer {
 public:
  Renamer(std::string what, std::string from, std::string to)
      : what_(std::move(what)), from_(std::move(from)), to_(std::move(to)) {}

  Json changes_in(const Json& properties) {
    visit(properties);
    return changes_;
  }

 private:
  void visit(const Json& part) {
    if (part.is_string()) {
      const auto& text = part.get_ref<const std::string&>();
      const std::string renamed = holds_the_name() && equal_ignoring_case(text, from_) ? to_ : in_expression(text);
      if (renamed != text) changes_.push_back({{"path", path_}, {"value", renamed}});
    }
    if (!part.is_structured()) return;
    std::size_t index = 0;
    for (const auto& member : part.items()) {
      path_.push_back(part.is_array() ? Json(index++) : Json(member.key()));
      visit(member.value());
      path_.pop_back();
    }
  }

  bool is_under(std::string_view key, std::size_t levels) const {
    return path_.size() >= levels && path_[path_.size() - levels].is_string() &&
           equal_ignoring_case(path_[path_.size() - levels].get_ref<const std::string&>(), key);
  }

  bool holds_the_name() const {
    if (what_ == "activity") return is_under("activity", 1) && is_under("dependsOn", 3);
    return what_ == "variable" && is_under("variableName", 1) && is_under("typeProperties", 2);
  }

  std::string in_expression(std::string text) const {
    if (text.find('@') == std::string::npos) return text;
    std::vector<Span> names;
    try {
      find_names(pipeline_expressions::parse(text), names);
    } catch (const Error&) {
      return text;
    }
    std::ranges::sort(names, {}, &Span::begin);
    for (const Span& name : std::views::reverse(names)) respell(text, name);
    return text;
  }

  void respell(std::string& text, const Span& name) const {
    const auto is_plain = [](unsigned char symbol) { return std::isalnum(symbol) != 0 || symbol == '_'; };
    const std::size_t length = name.end - name.begin;
    if (name.text().starts_with('\'')) {
      text.replace(name.begin, length, in_quotes(to_));
    } else if (std::ranges::all_of(to_, is_plain)) {
      text.replace(name.begin, length, to_);
    } else {
      const std::size_t start = text[name.begin - 1] == '.' ? name.begin - 1 : name.begin;
      text.replace(start, name.end - start, "[" + in_quotes(to_) + "]");
    }
  }

  /// `pipeline().parameters`, `dataset()` or `linkedService()`.
  bool gives_parameters(const Node& node) const {
    if (what_ != "pipeline") return is_call_of(node, what_);
    return node.kind == Node::Kind::selection && is_call_of(node.children[0], what_) &&
           is_text(node.children[1], "parameters");
  }

  void find_names(const Node& node, std::vector<Span>& names) const {
    const bool is_named_by_argument = what_ == "activity" || what_ == "variable";
    const bool ends_in_a_name = is_named_by_argument
                                    ? is_call_of(node, what_ == "activity" ? "activity" : "variables")
                                    : node.kind == Node::Kind::selection && gives_parameters(node.children[0]);
    if (ends_in_a_name && !node.children.empty() && is_text(node.children.back(), from_)) {
      names.push_back(node.children.back().span);
    }
    for (const Node& child : node.children) find_names(child, names);
  }

  std::string what_;
  std::string from_;
  std::string to_;
  Json::array_t path_;
  Json changes_ = Json::array();
};

}  // namespace

Json references_renamed(const Json& properties, const std::string& what, const std::string& from,
                        const std::string& to) {
  return Renamer(what, from, to).changes_in(properties);
}

}  // namespace millrace::designer
