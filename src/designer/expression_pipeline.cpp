#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "designer/expression_language.h"
#include "designer/expression_scopes.h"
#include "factory/json_access.h"
#include "pipeline_expressions/evaluate.h"
#include "pipeline_expressions/function.h"
#include "pipeline_expressions/value.h"

namespace millrace::designer {
namespace {

namespace language = pipeline_expressions;

std::string without_quotes(const std::string& name) {
  std::string escaped;
  for (const char symbol : name) escaped.append(symbol == '\'' ? 2 : 1, symbol);
  return escaped;
}

bool is_plain(const std::string& name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte >= 0x80 || byte == '_' || byte == '-';
  });
}

/// What follows the dot that selects `name`.
std::string selector(const std::string& name) {
  return is_plain(name) ? name : fmt::format("['{}']", without_quotes(name));
}

class PipelineLanguage : public ExpressionLanguage {
 public:
  PipelineLanguage(const Workspace& workspace, const Json& site, History& history)
      : workspace_(workspace), scopes_(workspace, site, history) {}

  std::vector<Completion> completions(const TypingPlace& place) override {
    using enum TypingPlace::Wants;
    if (place.wants == operand) return operands();
    const Json* owner = nullptr;
    if (place.wants == member || place.wants == key) owner = value_at(place.owner);
    if (place.wants == argument && equal_ignoring_case(place.call, "activity")) owner = &scope("activities");
    if (place.wants == argument && equal_ignoring_case(place.call, "variables")) owner = &scope("variables");
    if (owner == nullptr || !owner->is_object()) return {};
    std::vector<Completion> found;
    for (const auto& [name, value] : owner->get_ref<const Json::object_t&>())
      found.push_back({place.wants == member ? selector(name) : without_quotes(name), "property", detail_of(value)});
    return found;
  }

  ExpressionTrial try_out(const std::string& text) override {
    if (text.find('@') == std::string::npos || text == "@") return {};
    ResourceCheck check{.kind = scopes_.kind};
    Findings findings(workspace_.factory, scopes_.resource, check);
    ExpressionTrial trial{.problems = expression_problems(findings, text, scopes_.view)};
    if (!trial.problems.empty()) return trial;
    try {
      const Json value = secrets().redact(language::evaluate_string(text, scopes_.values));
      constexpr std::int64_t longest = 2000;
      const std::string shown = language::to_text(value);
      trial.type = value.type_name();
      trial.rows.push_back(
          Json::array({value.is_null() ? Json() : Json(std::ssize(shown) > longest ? abbreviated(shown) : shown)}));
      if (scopes_.rests_on_a_run && text.find("activity") != std::string::npos) trial.note = "last-run";
    } catch (const Error& error) {
      // What these values lack, those of a real run may have.
      const std::string& code = error.diagnostic().code;
      const bool is_unknown = code == "missing-parameter" || (code == "no-such-property" && !scopes_.rests_on_a_run);
      is_unknown ? void(trial.note = "run") : trial.problems.push_back(secrets().redact(error.as_warning()));
    }
    return trial;
  }

 private:
  const Secrets& secrets() const { return workspace_.connections.secrets(); }
  const Json& scope(std::string_view name) const { return property(scopes_.values, name); }

  std::string detail_of(const Json& value) const {
    if (value.is_binary()) return "";
    return value.is_structured() ? value.type_name() : abbreviated(secrets().redact_text(language::to_text(value)));
  }

  std::vector<Completion> operands() const {
    std::vector<Completion> found;
    const auto add_members = [&](const std::string& owner, const Json& members, const std::string& kind) {
      if (!members.is_object()) return;
      for (const auto& [name, value] : members.get_ref<const Json::object_t&>()) {
        if (value.is_object() && kind == "property") continue;
        found.push_back({owner + (is_plain(name) ? "." : "") + selector(name), kind, detail_of(value)});
      }
    };
    if (scopes_.view.has_item) add_members("item()", scope("item"), "variable");
    add_members("pipeline().parameters", property(scope("pipeline"), "parameters"), "parameter");
    add_members("dataset()", scope("dataset"), "parameter");
    add_members("linkedService()", scope("linkedService"), "parameter");
    for (const auto& [name, value] : object_property(scopes_.values, "variables"))
      found.push_back({fmt::format("variables('{}')", without_quotes(name)), "variable", detail_of(value)});
    for (const auto& [name, result] : object_property(scopes_.values, "activities")) {
      const std::string output = fmt::format("activity('{}').output", without_quotes(name));
      found.push_back({output, "activity"});
      add_members(output, result["output"], "activity");
    }
    add_members("pipeline().globalParameters", property(scope("pipeline"), "globalParameters"), "parameter");
    add_members("pipeline()", scope("pipeline"), "property");
    add_members("trigger().outputs", property(scope("trigger"), "outputs"), "property");
    add_members("trigger()", scope("trigger"), "property");
    add_members("triggerBody()", scope("triggerBody"), "property");
    return found;
  }

  /// Evaluation would refuse an object with a value that is not known, so accessors and selections are followed here.
  const Json* follow(const language::Node& node) const {
    using Kind = language::Node::Kind;
    if (node.kind == Kind::call && node.function->lend != nullptr) {
      const std::string_view accessor = node.function->name();
      const Json& found = scope(accessor == "activity" ? "activities" : accessor);
      return node.children.empty() ? &found : &property(found, language::to_text(node.children[0].value));
    }
    const Json* from = node.kind == Kind::selection ? follow(node.children[0]) : nullptr;
    if (from == nullptr || from->empty()) return nullptr;
    return from->is_array() ? &from->front() : &property(*from, language::to_text(node.children[1].value));
  }

  const Json* value_at(std::string_view owner) const {
    try {
      return follow(language::parse(fmt::format("@{}", owner)));
    } catch (const Error&) {
      return nullptr;
    }
  }

  const Workspace& workspace_;
  SampleScopes scopes_;
};

}  // namespace

std::unique_ptr<ExpressionLanguage> pipeline_language_at(const Workspace& workspace, const Json& site,
                                                         History& history) {
  return std::make_unique<PipelineLanguage>(workspace, site, history);
}

std::vector<FunctionHelp> pipeline_function_help() {
  std::vector<FunctionHelp> help;
  for (const auto& [key, function] : language::functions_by_lower_case_name())
    help.push_back({std::string(function.name()), std::string(function.signature)});
  return help;
}

}  // namespace millrace::designer
