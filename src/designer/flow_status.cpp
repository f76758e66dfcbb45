#include <algorithm>

#include "designer/flow_editing.h"
#include "designer/flow_preview.h"
#include "designer/flow_session.h"
#include "designer/flow_structure.h"
#include "designer/option_values.h"
#include "designer/source_sample.h"
#include "script/parser.h"
#include "transforms/registry.h"

namespace millrace::designer {
namespace {

using script::Node;
using script::Statement;

struct StepStatus {
  /// `ok`; `error`; `unfinished`; `noData`, for a source that cannot be read; or `waiting`, on an earlier step.
  std::string state = "ok";
  std::vector<Diagnostic> diagnostics;
  bool is_bound = false;
  /// It comes of a source that has neither data nor a projection, so a column that seems to be missing may not be.
  bool has_unknown_columns = false;
};

/// The syntax error of the first expression that was stored as text. A blank one has none.
std::optional<Diagnostic> syntax_error_in(const Node& node) {
  if (is_unparsed(node) && !typed_text(node).empty()) {
    try {
      script::parse_expression({"", typed_text(node)});
    } catch (Error& error) {
      return error.at(node.span).diagnostic();
    }
  }
  for (const Node& child : node.children) {
    if (auto error = syntax_error_in(child)) return error;
  }
  return std::nullopt;
}

bool is_unfinished(const Diagnostic& diagnostic) {
  const std::string& code = diagnostic.code;
  return code == "unfinished" || code == "bad-inputs" || code == "no-dataset" || code == "missing-parameter";
}

class FlowAssessment {
 public:
  FlowAssessment(const Workspace& workspace, const Json& request, const Resources& resources)
      : secrets_(workspace.connections.secrets()), resources_(resources), session_(workspace, request, resources) {}

  Json to_json() {
    for (const Statement& statement : session_.script().statements) assess(statement);
    count_rows();
    Json steps = Json::object();
    for (const auto& [name, status] : steps_) {
      Json diagnostics = Json::array();
      for (const Diagnostic& diagnostic : status.diagnostics)
        diagnostics.push_back(diagnostic_in_script(secrets_.redact(diagnostic), session_.definition().script.name));
      steps[name] = {{"state", status.state}, {"diagnostics", std::move(diagnostics)}};
    }
    return {{"steps", std::move(steps)}, {"counts", counts_}, {"isSample", session_.rests_on_sample()}};
  }

 private:
  const Statement* giver_of(const Node& input) const {
    const auto& statements = session_.script().statements;
    const auto found = std::ranges::find_if(
        statements, [name = step_of_stream(input.text)](const Statement& each) { return each.name.text == name; });
    return found == statements.end() ? nullptr : &*found;
  }

  /// After the steps that it reads, so that each failure is laid at the step that has it.
  const StepStatus& assess(const Statement& statement) {
    const auto [entry, is_new] = steps_.try_emplace(statement.name.text);
    StepStatus& status = entry->second;
    if (!is_new) return status;
    status.is_bound = true;  // So that the steps of a cycle do not all wait for each other.
    bool waits = false;
    bool has_data = true;
    for (const Node& input : statement.inputs) {
      const Statement* giver = giver_of(input);
      if (giver == nullptr) continue;
      const StepStatus& earlier = assess(*giver);
      waits = waits || !earlier.is_bound;
      has_data = has_data && std::ranges::count(counted_, giver) > 0;
      status.has_unknown_columns = status.has_unknown_columns || earlier.has_unknown_columns;
    }
    status.is_bound = !waits && bind(statement, status);
    if (waits) status.state = "waiting";
    if (status.is_bound && check_store(statement, status) && has_data) counted_.push_back(&statement);
    return status;
  }

  bool bind(const Statement& statement, StepStatus& status) {
    const std::size_t earlier_warnings = session_.flow().warnings.size();
    try {
      session_.bind(statement);
    } catch (const Error& error) {
      resources_.cancellation->check();
      fail(status, syntax_error_in(statement.operation).value_or(plainly(error.diagnostic(), statement)));
      if (status.state == "error" && status.has_unknown_columns && error.diagnostic().code == "unknown-column")
        status.state = "noData";
      return false;
    }
    std::ranges::copy(std::span(session_.flow().warnings).subspan(earlier_warnings),
                      std::back_inserter(status.diagnostics));
    return true;
  }

  /// The engine's words are for those who write scripts.
  static Diagnostic plainly(Diagnostic diagnostic, const Statement& statement) {
    if (diagnostic.code == "unfinished") diagnostic.message = "an expression is still blank";
    if (diagnostic.code == "bad-inputs" &&
        statement.inputs.size() < find_transformation(statement.operation).fewest_inputs)
      diagnostic.message = "an input is not connected";
    return diagnostic;
  }

  static void fail(StepStatus& status, Diagnostic diagnostic) {
    status.state = is_unfinished(diagnostic) ? "unfinished" : "error";
    if (status.state == "unfinished") diagnostic.severity = Severity::warning;
    status.diagnostics.insert(status.diagnostics.begin(), std::move(diagnostic));
  }

  /// False for a source that gives no data.
  bool check_store(const Statement& statement, StepStatus& status) {
    const std::string& operation = statement.operation.text;
    if (operation != "source" && operation != "sink") return operation != "input";
    const StreamDefinition* entry = session_.definition().find_stream(statement.name.text);
    const bool has_store = (entry != nullptr && (entry->dataset || entry->linked_service)) ||
                           option_text(statement.operation, "store") == "cache";
    if (!has_store) fail(status, Error("no-dataset", "no dataset is chosen yet").at(statement.name.span).diagnostic());
    const SourceSample* sample = session_.sample_of(statement.name.text);
    if (sample == nullptr) return true;
    std::ranges::copy(sample->warnings, std::back_inserter(status.diagnostics));
    if (!sample->failure) return true;
    status.has_unknown_columns = std::ranges::none_of(statement.operation.children, [](const Node& argument) {
      return argument.is_call("output") && !argument.children.empty();
    });
    if (has_store) {
      status.state = "noData";
      status.diagnostics.insert(status.diagnostics.begin(), Error(*sample->failure).as_warning());
    }
    return false;
  }

  std::vector<std::string> counted_streams(const Statement& statement) const {
    std::vector<std::string> streams = streams_of(statement);
    if (streams.empty()) streams = {statement.name.text};
    std::erase_if(streams, [&](const std::string& name) { return !session_.flow().streams.contains(name); });
    return streams;
  }

  /// In one pass; and if that fails, step by step, to find where.
  void count_rows() {
    std::vector<std::string> streams;
    for (const Statement* statement : counted_)
      std::ranges::move(counted_streams(*statement), std::back_inserter(streams));
    if (!count(streams)) return;
    const auto is_counted = [&](const Node& input) { return counts_.contains(input.text); };
    for (const Statement* statement : counted_) {
      if (!std::ranges::all_of(statement->inputs, is_counted)) continue;
      const std::optional<Error> failure = count(counted_streams(*statement));
      StepStatus& status = steps_[statement->name.text];
      if (failure && failure->diagnostic().code == "too-large-to-preview") {
        status.diagnostics.push_back(failure->as_warning());
      } else if (failure) {
        fail(status, failure->diagnostic());
      }
    }
  }

  std::optional<Error> count(const std::vector<std::string>& streams) try {
    counts_.merge(session_.count(streams));
    return std::nullopt;
  } catch (const Error& error) {
    resources_.cancellation->check();
    return error;
  }

  const Secrets& secrets_;
  const Resources& resources_;
  FlowSession session_;
  std::map<std::string, StepStatus> steps_;
  /// The steps that have rows, each after those that it reads.
  std::vector<const Statement*> counted_;
  std::map<std::string, std::int64_t> counts_;
};

}  // namespace

Json flow_status(const Workspace& workspace, const Json& request, const Resources& resources) {
  return FlowAssessment(workspace, request, resources).to_json();
}

}  // namespace millrace::designer
