#include "flow_ends.h"

#include <fmt/ranges.h>

#include "designer/option_values.h"
#include "factory/flow_definition.h"
#include "foreign_rows.h"
#include "pipelines/workspace.h"
#include "script/parser.h"

namespace millrace::python {
namespace {

/// It feeds expressions, and has no store for Python to stand in for.
bool is_cache(const script::Statement& statement) {
  const script::Node* store = designer::find_option(statement.operation, "store");
  return store != nullptr && store->children[0].text == "cache";
}

void expect_step(const script::Script& script, std::string_view operation, const std::string& name) {
  std::vector<std::string> names;
  for (const script::Statement& statement : script.statements) {
    if (statement.operation.text != operation) continue;
    if (statement.name.text == name && is_cache(statement))
      throw Error("bad-call", "`{}` is a cache sink, whose rows cannot be taken", name)
          .hint("add a plain sink beside it");
    names.push_back(statement.name.text);
  }
  if (std::ranges::count(names, name) > 0) return;
  throw Error("unknown-stream", "the flow has no {} `{}`", operation, name)
      .note("its {}s are {}", operation, fmt::join(names, ", "))
      .suggest(name, names);
}

void check_names(const FlowEnds& ends) {
  const auto factory = load_factory({.factory = ends.factory});
  if (factory->find(ResourceKind::pipeline, ends.flow) != nullptr) {
    throw Error("bad-call", "`sources` and `sinks` are for data flows, and `{}` is a pipeline", ends.flow);
  }
  const script::Script script = script::parse_script(load_flow(*factory, ends.flow).script);
  for (const auto& [name, open] : ends.sources) expect_step(script, "source", name);
  for (const std::string& name : ends.sinks) expect_step(script, "sink", name);
}

/// What outlasts one binding of the flow.
struct Exchange {
  const FlowEnds& ends;
  std::map<std::string, LazyRows> sources;
  /// If the flow were bound again, the rest of a stream that has failed would pass for all of it.
  std::exception_ptr failure;
  /// The sinks that have been bound, and have yet to give their rows.
  std::set<std::string> held;

  /// A flowlet's steps may have the same names.
  bool is_in_flow(const FlowEnvironment& environment) const {
    return equal_ignoring_case(environment.definition.name, ends.flow);
  }

  std::optional<LazyRows> rows_of(const Binding& source) {
    const auto given = ends.sources.find(source.name());
    if (!is_in_flow(source.environment) || given == ends.sources.end()) return std::nullopt;
    if (failure) std::rethrow_exception(failure);
    try {
      if (!sources.contains(source.name()))
        sources.emplace(source.name(), keep_foreign_rows(*given->second(), source.environment.resources));
    } catch (const Error&) {
      failure = std::current_exception();
      throw;
    }
    return sources.at(source.name());
  }

  bool holds_back(const Binding& step) {
    if (!is_in_flow(step.environment) || std::ranges::count(ends.sinks, step.name()) == 0) return false;
    held.insert(step.name());
    return true;
  }
};

}  // namespace

void attach(const FlowEnds& ends, JobSettings& settings, Outcome& outcome) {
  if (ends.sources.empty() && ends.sinks.empty()) return;
  check_names(ends);
  const auto exchange = std::make_shared<Exchange>(ends);
  const auto rehearsal = std::make_shared<Rehearsal>();
  rehearsal->lazy_rows_of = [exchange](Binding& source) { return exchange->rows_of(source); };
  rehearsal->holds_back = [exchange](const Binding& step) { return exchange->holds_back(step); };
  rehearsal->observed = [exchange](const FlowEnvironment& /*flow*/) {
    return std::vector(exchange->held.begin(), exchange->held.end());
  };
  rehearsal->on_rows = [exchange, &outcome](const FlowEnvironment& /*flow*/, const std::string& sink,
                                            const HeldRows& rows) {
    exchange->held.erase(sink);
    outcome.tables[sink] = Table::of(rows.columns, rows.batches);
  };
  settings.rehearsal = rehearsal;
}

}  // namespace millrace::python
