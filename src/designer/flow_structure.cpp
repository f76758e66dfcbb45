#include "designer/flow_structure.h"

#include <algorithm>
#include <functional>
#include <set>

#include "base/text.h"

namespace millrace::designer {
namespace {

using script::Kind;
using script::Node;
using script::Statement;

/// Gives the stream to use in place of one, if any; an empty name if it has gone.
using Redirection = std::function<std::optional<std::string>(const std::string& stream)>;

std::string inputs_text(const std::vector<std::string>& streams) {
  return streams.empty() ? "" : fmt::format("{} ", fmt::join(streams, ", "));
}

std::string outputs_text(const std::vector<std::string>& names) {
  return names.empty() ? "" : fmt::format("@({})", fmt::join(names, ", "));
}

/// `origin == 'step'`, in the condition of a pattern.
bool compares_stream(const Node& node) {
  return node.kind == Kind::binary && node.children[0].kind == Kind::column && node.children[1].kind == Kind::string &&
         (node.children[0].text == "origin" || node.children[0].text == "stream");
}

void redirect_names(const Node& node, const Redirection& redirection, bool is_in_match, Splices& splices) {
  const auto target = [&](const std::string& stream) { return redirection(stream).value_or(""); };
  if (node.kind == Kind::column && !node.children.empty()) {
    std::vector<std::string> words;
    for (const Node& word : node.children) words.push_back(word.text);
    if (const std::string stream = target(fmt::format("{}", fmt::join(words, "@"))); !stream.empty())
      splices.replace(node.children.front().span.begin, node.children.back().span.end, stream);
  } else if (node.kind == Kind::cached_lookup && !target(node.text).empty()) {
    splices.replace(node.span.begin, node.span.begin + node.tokens.front().text.size(), target(node.text));
  } else if (is_in_match && compares_stream(node) && !target(node.children[1].text).empty()) {
    splices.replace(node.children[1].span, string_literal(target(node.children[1].text)));
  }
  for (const Node& child : node.children)
    redirect_names(child, redirection, is_in_match || node.is_call("match"), splices);
}

void redirect(FlowDraft& draft, const Redirection& redirection) {
  Splices splices;
  for (const Statement& statement : draft.script().statements) {
    const std::vector<std::string> before = input_names(statement);
    std::vector<std::string> after;
    for (const std::string& input : before) {
      if (std::string stream = redirection(input).value_or(input); !stream.empty()) after.push_back(std::move(stream));
    }
    if (after != before) splices.replace(begin_of(statement), statement.operation.span.begin, inputs_text(after));
    redirect_names(statement.operation, redirection, false, splices);
  }
  draft.apply(splices);
}

/// Has the readers of a step read its first input instead.
void bypass(FlowDraft& draft, const std::string& step) {
  const Statement& statement = draft.step(step);
  const bool passes_rows_on = !statement.inputs.empty() && !streams_of(statement).empty();
  const std::string input = passes_rows_on ? statement.inputs.front().text : "";
  redirect(draft, [&](const std::string& stream) {
    return equal_ignoring_case(step_of_stream(stream), step) ? std::optional(input) : std::nullopt;
  });
}

bool reads_from(const FlowDraft& draft, const std::vector<std::string>& streams, const std::string& step) {
  std::set<std::string> seen;
  for (std::vector<std::string> waiting = streams; !waiting.empty();) {
    const std::string name = step_of_stream(waiting.back());
    waiting.pop_back();
    const Statement* statement = draft.find(name);
    if (seen.insert(name).second && statement != nullptr)
      std::ranges::move(input_names(*statement), std::back_inserter(waiting));
  }
  return seen.contains(step);
}

std::vector<std::string> step_names(const FlowDraft& draft) {
  std::vector<std::string> names;
  for (const Statement& statement : draft.script().statements) names.push_back(statement.name.text);
  return names;
}

bool has_name(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::any_of(names, [&](const std::string& other) { return equal_ignoring_case(other, name); });
}

/// Sources stay together at the top and sinks at the end, as Data Factory has them.
std::size_t place_for_step(const FlowDraft& draft, const NewStep& step, const std::string& stream) {
  const bool follows_all = step.operation.starts_with("sink(") || (stream.empty() && step.stem != "source");
  std::size_t place = 0;
  for (const Statement& statement : draft.script().statements) {
    if (follows_all || statement.operation.text == "source" || statement.name.text == step_of_stream(stream))
      place = end_of(statement);
  }
  return place == 0 ? draft.text().size() : place;
}

}  // namespace

std::string add_step(FlowDraft& draft, const NewStep& step, const std::string& stream) {
  std::string name = unused_name(step.stem, step_names(draft));
  const std::size_t place = place_for_step(draft, step, stream);
  Splices splices;
  splices.replace(place, place,
                  fmt::format("{}{}{} ~> {}{}", place == 0 ? "" : "\n", stream.empty() ? "" : stream + " ",
                              step.operation, name, outputs_text(step.outputs)));
  draft.apply(splices);
  draft.list(name);
  return name;
}

void move_step(FlowDraft& draft, const std::string& step, const StepLink& into) {
  if (step == into.step || step == step_of_stream(stream_of_link(draft, into))) return;
  const std::vector<std::string> given = streams_of(draft.step(step));
  std::vector<std::string> theirs = input_names(draft.step(into.step));
  std::vector<std::string> own = input_names(draft.step(step));
  own.resize(std::max<std::size_t>(own.size(), 1));
  own.front() = theirs[into.input];
  if (!given.empty()) bypass(draft, step);
  set_inputs(draft, step, own);
  if (given.empty()) return;
  theirs[into.input] = given.front();
  std::erase_if(theirs,
                [&](const std::string& input) { return input != given.front() && step_of_stream(input) == step; });
  set_inputs(draft, into.step, theirs);
}

void remove_step(FlowDraft& draft, const std::string& step) {
  bypass(draft, step);
  const Statement& statement = draft.step(step);
  const std::string& text = draft.text();
  std::size_t begin = begin_of(statement);
  std::size_t end = end_of(statement);
  const std::size_t next = std::min(text.find_first_not_of(" \t\r", end), text.size());
  if (next < text.size() && text[next] == '\n') {
    end = next + 1;
  } else if (next == text.size() && begin > 0 && text[begin - 1] == '\n') {
    --begin;
  }
  draft.replace({.begin = begin, .end = end}, "");
  draft.unlist(step);
}

void rename_step(FlowDraft& draft, const std::string& step, const std::string& name) {
  std::vector<std::string> others = step_names(draft);
  std::erase(others, step);
  check_plain_word(name);
  if (has_name(others, name)) throw Error("duplicate-stream", "another step is named `{}`", name);
  redirect(draft, [&](const std::string& stream) {
    return equal_ignoring_case(step_of_stream(stream), step) ? std::optional(name + stream.substr(step.size()))
                                                             : std::nullopt;
  });
  draft.replace(draft.step(step).name.span, name);
  draft.set_in_entry(step, "name", name);
}

std::vector<std::string> input_names(const Statement& statement) {
  std::vector<std::string> names;
  names.reserve(statement.inputs.size());
  for (const Node& input : statement.inputs) names.push_back(input.text);
  return names;
}

const std::string& stream_of_link(const FlowDraft& draft, const StepLink& link) {
  const std::vector<Node>& inputs = draft.step(link.step).inputs;
  if (link.input >= inputs.size()) throw Error("bad-request", "`{}` has no such input", link.step);
  return inputs[link.input].text;
}

void set_inputs(FlowDraft& draft, const std::string& step, const std::vector<std::string>& streams) {
  if (reads_from(draft, streams, step)) throw Error("cycle", "`{}` would read its own output", step);
  const Statement& statement = draft.step(step);
  draft.replace({.begin = begin_of(statement), .end = statement.operation.span.begin}, inputs_text(streams));
}

void set_outputs(FlowDraft& draft, const std::string& step, const std::vector<std::string>& names) {
  std::vector<std::string> before;
  for (const Node& output : draft.step(step).outputs) before.push_back(output.text);
  if (before == names) return;
  check_distinct_words(names);
  redirect(draft, [&](const std::string& stream) -> std::optional<std::string> {
    if (stream == step && before.empty() && !names.empty()) return step + "@" + names.front();
    if (!stream.starts_with(step + "@")) return std::nullopt;
    const auto output = std::ranges::find(before, stream.substr(step.size() + 1));
    if (output == before.end() || std::ranges::count(names, *output) > 0) return std::nullopt;
    const auto renamed = new_name_of(before, names, static_cast<std::size_t>(output - before.begin()));
    return renamed ? step + "@" + *renamed : "";
  });
  const Statement& statement = draft.step(step);
  draft.replace({.begin = statement.name.span.end, .end = end_of(statement)}, outputs_text(names));
}

std::optional<std::string> new_name_of(const std::vector<std::string>& before, const std::vector<std::string>& after,
                                       std::size_t index) {
  if (before.size() != after.size() || std::ranges::count(after, before[index]) > 0 ||
      std::ranges::count(before, after[index]) > 0)
    return std::nullopt;
  return after[index];
}

std::string unused_name(const std::string& stem, const std::vector<std::string>& taken) {
  for (int number = 1;; ++number) {
    if (std::string name = stem + std::to_string(number); !has_name(taken, name)) return name;
  }
}

void check_distinct_words(const std::vector<std::string>& names) {
  std::set<std::string> seen;
  for (const std::string& name : names) {
    check_plain_word(name);
    if (!seen.insert(ascii_lower(name)).second) throw Error("bad-name", "the name `{}` is taken", name);
  }
}

}  // namespace millrace::designer
