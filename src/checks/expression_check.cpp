#include "checks/expression_check.h"

#include <algorithm>

#include "base/text.h"
#include "checks/references.h"
#include "factory/json_access.h"
#include "pipeline_expressions/function.h"
#include "pipeline_expressions/value.h"

namespace millrace {
namespace {

using pipeline_expressions::Node;

bool is_call(const Node& node, std::string_view name) {
  return node.kind == Node::Kind::call && node.function->name() == name;
}

/// Empty unless the node is a literal string.
std::string literal_text(const Node& node) {
  return node.kind == Node::Kind::literal && node.value.is_string() ? node.value.get<std::string>() : "";
}

bool is_of_pipeline(const Node& node, std::string_view member) {
  return node.kind == Node::Kind::selection && is_call(node.children[0], "pipeline") &&
         equal_ignoring_case(literal_text(node.children[1]), member);
}

bool is_constant(const Node& node) {
  const bool reads_the_run = node.kind == Node::Kind::call && (node.function->lend != nullptr || is_call(node, "rand"));
  return !reads_the_run && std::ranges::all_of(node.children, is_constant);
}

std::vector<std::string> keys_of(const Json& object) {
  std::vector<std::string> keys;
  if (!object.is_object()) return keys;
  for (const auto& member : object.items()) keys.push_back(member.key());
  return keys;
}

class NoContext : public pipeline_expressions::Context {
 public:
  const Json* find(std::string_view /*accessor*/, std::string_view /*name*/) const override { return nullptr; }
};

/// One string.
class ExpressionCheck {
 public:
  ExpressionCheck(Findings& findings, const ActivityView& view)
      : findings_(findings), view_(view), kind_(findings.result().kind) {}

  /// Their places are in the string.
  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }

  unsigned check(const std::string& text) {
    try {
      const Node node = pipeline_expressions::parse(text);
      const unsigned kinds = kinds_of(node);
      evaluate_constants(node);
      // Plain text takes the type that its setting needs.
      return node.kind == Node::Kind::call || node.children.size() > 1 ? kinds : ValueKinds::any;
    } catch (const Error& error) {
      add(error.diagnostic());
      return ValueKinds::any;
    }
  }

 private:
  void add(const Diagnostic& diagnostic) { diagnostics_.push_back(diagnostic); }

  /// But for those that a condition may pass over.
  static void evaluate_constants(const Node& node) {
    if (is_constant(node)) {
      Json storage;
      pipeline_expressions::evaluate_node(node, NoContext(), storage);
    } else if (is_call(node, "if") || is_call(node, "and") || is_call(node, "or")) {
      evaluate_constants(node.children[0]);
    } else {
      std::ranges::for_each(node.children, evaluate_constants);
    }
  }

  unsigned kinds_of(const Node& node) {
    if (node.kind == Node::Kind::literal) return ValueKinds::of_value(node.value);
    if (node.kind == Node::Kind::call) return kinds_of_call(node);
    for (const Node& child : node.children) kinds_of(child);
    return node.kind == Node::Kind::selection ? kinds_of_selection(node) : ValueKinds::text;
  }

  unsigned kinds_of_call(const Node& call) {
    const std::string_view function = call.function->name();
    for (std::size_t index = 0; const Node& argument : call.children) {
      const unsigned wanted = ValueKinds::of_argument(function, index++);
      const unsigned given = kinds_of(argument);
      if ((wanted & given) != 0 || is_constant(call)) continue;
      add(Error("wrong-type", "`{}` needs {} here, not {}", function, ValueKinds::described(wanted),
                ValueKinds::described(given))
              .at(argument.span)
              .diagnostic());
    }
    if (call.function->lend == nullptr) return ValueKinds::of_result(function);
    if (!is_in_scope(call)) return ValueKinds::any;
    if (function == "activity") check_activity(call.children[0]);
    return function == "variables" ? declared("variables", "variable", call.children[0]) : ValueKinds::any;
  }

  bool is_in_scope(const Node& accessor) {
    using enum ResourceKind;
    const std::string_view name = accessor.function->name();
    const bool has_value = name == "item"                ? view_.has_item
                           : name == "dataset"           ? kind_ == dataset
                           : name == "linkedService"     ? kind_ == linked_service
                           : name.starts_with("trigger") ? kind_ == trigger
                           : name == "pipeline"          ? true
                                                         : kind_ == pipeline;
    if (has_value) return true;
    Error error("out-of-scope", "`{}()` has no value here", name);
    error.at(accessor.span);
    const bool is_of_the_run = name != "dataset" && name != "linkedService";
    if (kind_ == pipeline ? name.starts_with("trigger") : kind_ != trigger && is_of_the_run) {
      add(error.note("Data Factory may take it from the run").hint("pass the value as a parameter").as_departure());
    } else {
      add(error.diagnostic());
    }
    return false;
  }

  void check_activity(const Node& argument) {
    const std::string name = literal_text(argument);
    if (name.empty() || view_.ended.contains(ascii_lower(name))) return;
    if (std::ranges::count(view_.activities, ascii_lower(name), ascii_lower) == 0) {
      return add(Error("unknown-activity", "the pipeline has no activity `{}`", name)
                     .at(argument.span)
                     .suggest(name, view_.activities)
                     .diagnostic());
    }
    add(Error("not-an-ancestor", "`{}` may not have ended when this is read", name)
            .at(argument.span)
            .hint("make this activity depend on it")
            .as_warning());
  }

  unsigned kinds_of_selection(const Node& selection) {
    const Node& owner = selection.children[0];
    const Node& key = selection.children[1];
    if (selection.optional) return ValueKinds::any;
    if (is_of_pipeline(owner, "globalParameters")) return global_parameter(key);
    const bool is_own_parameter = kind_ == ResourceKind::pipeline ? is_of_pipeline(owner, "parameters")
                                  : kind_ == ResourceKind::dataset
                                      ? is_call(owner, "dataset")
                                      : kind_ == ResourceKind::linked_service && is_call(owner, "linkedService");
    if (is_own_parameter) return declared("parameters", "parameter", key);
    if (is_call(owner, "pipeline")) check_system_variable(key);
    return ValueKinds::any;
  }

  unsigned declared(std::string_view section, std::string_view noun, const Node& key) {
    const std::string name = literal_text(key);
    const Json& declarations = property(findings_.resource().properties, section);
    const Json& declaration = property(declarations, name);
    // A template may leave the whole list to its user.
    if (declarations.is_string())
      findings_.add(findings_.lack(fmt::format("the template's list of {}", section)).diagnostic(),
                    pointer_to("", section));
    if (!name.empty() && declaration.is_null() && !declarations.is_string()) {
      add(Error(fmt::format("unknown-{}", noun), "`{}` has no {} `{}`", findings_.resource().name, noun, name)
              .at(key.span)
              .suggest(name, keys_of(declarations))
              .diagnostic());
    }
    return ValueKinds::of_declared_type(text_property(declaration, "type"));
  }

  unsigned global_parameter(const Node& key) {
    const std::string name = literal_text(key);
    const Json globals = findings_.factory().global_parameters();
    const Json* value = pipeline_expressions::find_property(globals, name);
    if (name.empty() || (value != nullptr && !value->is_binary())) return ValueKinds::any;
    // Many repositories leave the factory's own file out.
    if (value != nullptr || globals.empty()) {
      add(findings_.lack(fmt::format("a value for `{}`", name))
              .at(key.span)
              .hint("pass `--global {}=VALUE`", name)
              .diagnostic());
    } else {
      add(Error("unknown-parameter", "the factory has no global parameter `{}`", name)
              .at(key.span)
              .suggest(name, keys_of(globals))
              .diagnostic());
    }
    return ValueKinds::any;
  }

  void check_system_variable(const Node& key) {
    const std::vector<std::string>& known = system_variable_names();
    const std::string name = literal_text(key);
    if (name.empty() || std::ranges::count(known, ascii_lower(name), ascii_lower) > 0) return;
    const bool is_of_fabric =
        equal_ignoring_case(name, "PipelineName") || equal_ignoring_case(name, "libraryVariables");
    Error error = is_of_fabric
                      ? findings_.lack(fmt::format("Fabric's `pipeline().{}`", name))
                      : Error("no-such-property", "`pipeline()` has no property `{}`", name).suggest(name, known);
    add(error.at(key.span).diagnostic());
  }

  Findings& findings_;
  const ActivityView& view_;
  ResourceKind kind_;
  std::vector<Diagnostic> diagnostics_;
};

unsigned check_member(Findings& findings, const Json& part, std::string_view key, const std::string& pointer,
                      const ActivityView& view) {
  if (part.is_string()) {
    const auto& text = part.get_ref<const std::string&>();
    if (text.find('@') == std::string::npos || text == "@") return ValueKinds::any;
    ExpressionCheck check(findings, view);
    const unsigned kinds = check.check(text);
    for (const Diagnostic& diagnostic : check.diagnostics()) findings.add_in_text(diagnostic, pointer);
    return kinds;
  }
  if (!part.is_structured()) return ValueKinds::of_value(part);
  if (part.contains("value") && equal_ignoring_case(text_property(part, "type"), "Expression"))
    return check_member(findings, part["value"], key, pointer + "/value", view);
  if (property(part, "type") == "SecureString") return ValueKinds::any;
  check_if_reference(findings, part, key, pointer);
  for (const auto& [name, child] : part.items())
    check_member(findings, child, part.is_array() ? key : name, pointer_to(pointer, name), view);
  return ValueKinds::of_value(part);
}

}  // namespace

unsigned check_expressions(Findings& findings, const Json& part, const std::string& pointer, const ActivityView& view) {
  return check_member(findings, part, pointer.substr(pointer.rfind('/') + 1), pointer, view);
}

std::vector<Diagnostic> expression_problems(Findings& findings, const std::string& text, const ActivityView& view) {
  ExpressionCheck check(findings, view);
  check.check(text);
  return check.diagnostics();
}

const std::vector<std::string>& system_variable_names() {
  static const std::vector<std::string> names = split_text(
      "parameters globalParameters DataFactory Pipeline RunId GroupId TriggerType TriggerName TriggerId TriggerTime "
      "TriggeredByPipelineName TriggeredByPipelineRunId",
      ' ');
  return names;
}

}  // namespace millrace
