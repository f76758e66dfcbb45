#include "designer/flow_draft.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "factory/flow_script.h"
#include "factory/json_access.h"
#include "script/parser.h"

namespace millrace::designer {
namespace {

using script::Statement;

constexpr auto entry_groups = std::to_array<const char*>({"sources", "sinks", "transformations"});

std::string group_of(const Statement& statement) {
  const std::string& operation = statement.operation.text;
  return operation == "source" || operation == "sink" ? operation + "s" : "transformations";
}

std::string script_or_nothing(const Resource& flow) try { return script_of(flow).text; } catch (const Error&) {
  if (!array_property(property(flow.properties, "typeProperties"), "scriptLines").empty()) throw;
  return "";
}

}  // namespace

FlowDraft::FlowDraft(const Resource& flow)
    : name_(script_name_of(flow)),
      definition_(object_property(flow.properties, "typeProperties")),
      original_(script_or_nothing(flow)),
      text_(original_) {}

const script::Script& FlowDraft::script() const {
  if (!script_) script_ = script::parse_script({name_, text_});
  return *script_;
}

const Statement* FlowDraft::find(std::string_view step) const {
  const auto& statements = script().statements;
  const auto found = std::ranges::find_if(statements, [&](const Statement& each) { return each.name.text == step; });
  return found == statements.end() ? nullptr : &*found;
}

const Statement& FlowDraft::step(std::string_view name) const {
  if (const Statement* found = find(name)) return *found;
  throw Error("unknown-stream", "the flow has no step `{}`", name);
}

void FlowDraft::set_text(std::string text) {
  text_ = std::move(text);
  script_.reset();
}

void FlowDraft::apply(const Splices& splices) {
  std::string text = splices.applied_to(text_);
  script_ = script::parse_script({name_, text});
  text_ = std::move(text);
}

void FlowDraft::replace(const Span& span, std::string text) {
  Splices splices;
  splices.replace(span, std::move(text));
  apply(splices);
}

std::optional<FlowDraft::EntryPlace> FlowDraft::place_of(std::string_view step) const {
  std::optional<EntryPlace> found;
  for (const char* group : entry_groups) {
    const Json::array_t& entries = array_property(definition_, group);
    for (std::size_t index = 0; index < entries.size(); ++index) {
      const std::string name = text_property(entries[index], "name");
      if (name == step) return EntryPlace{group, index};
      if (!found && equal_ignoring_case(name, step)) found = EntryPlace{group, index};
    }
  }
  return found;
}

Json FlowDraft::entry_path(std::string_view step) const {
  const auto place = place_of(step);
  return place ? Json::array({"typeProperties", place->group, place->index}) : Json();
}

const Json& FlowDraft::entry(std::string_view step) const {
  static const Json none;
  const auto place = place_of(step);
  return place ? array_property(definition_, place->group)[place->index] : none;
}

void FlowDraft::record(Json path, const Json& value) {
  changes_.push_back(Json::object({{"path", std::move(path)}}));
  if (!value.is_null()) changes_.back()["value"] = value;
}

void FlowDraft::list(const std::string& step) {
  if (place_of(step)) return;
  const std::string group = group_of(this->step(step));
  if (!definition_[group].is_array()) {
    definition_[group] = Json::array();
    record(Json::array({"typeProperties", group}), definition_[group]);
  }
  definition_[group].push_back(Json::object({{"name", step}}));
  record(entry_path(step), definition_[group].back());
}

void FlowDraft::unlist(std::string_view step) {
  const auto place = place_of(step);
  if (!place) return;
  record(entry_path(step), nullptr);
  definition_[place->group].erase(place->index);
}

void FlowDraft::set_in_entry(std::string_view step, const std::string& key, const Json& value) {
  const auto place = place_of(step);
  if (!place) return;
  Json path = entry_path(step);
  path.push_back(key);
  record(std::move(path), value);
  definition_[place->group][place->index][key] = value;
}

void FlowDraft::match_entries_to_script() {
  std::vector<std::pair<std::string, std::string>> unclaimed;  // Group and name.
  for (const char* group : entry_groups) {
    for (const Json& listed : array_property(definition_, group)) {
      const std::string name = text_property(listed, "name");
      const auto claims = [&](const Statement& each) { return equal_ignoring_case(each.name.text, name); };
      if (std::ranges::none_of(script().statements, claims)) unclaimed.emplace_back(group, name);
    }
  }
  for (const Statement& statement : script().statements) {
    if (place_of(statement.name.text)) continue;
    const auto heir = std::ranges::find(unclaimed, group_of(statement), [](const auto& each) { return each.first; });
    if (heir != unclaimed.end()) {
      set_in_entry(heir->second, "name", statement.name.text);
      unclaimed.erase(heir);
    }
    list(statement.name.text);
  }
  for (const auto& [group, name] : unclaimed) unlist(name);
}

/// An old item that holds several lines stays one item.
Json FlowDraft::script_lines() const {
  std::vector<std::string> long_items;
  for (const Json& item : array_property(definition_, "scriptLines")) {
    if (item.get_ref<const std::string&>().find('\n') != std::string::npos)
      long_items.push_back(item.get<std::string>() + "\n");
  }
  Json lines = Json::array();
  const std::string ended = text_.empty() ? "" : text_ + "\n";
  for (std::string_view rest = ended; !rest.empty();) {
    const auto kept = std::ranges::find_if(long_items, [&](const std::string& item) { return rest.starts_with(item); });
    const std::size_t length = kept == long_items.end() ? rest.find('\n') : kept->size() - 1;
    lines.push_back(rest.substr(0, length));
    rest.remove_prefix(length + 1);
  }
  return lines;
}

Json FlowDraft::changes() const {
  Json changes = changes_;
  if (text_ == original_) return changes;
  const bool is_one_string =
      array_property(definition_, "scriptLines").empty() && property(definition_, "script").is_string();
  changes.push_back({{"path", Json::array({"typeProperties", is_one_string ? "script" : "scriptLines"})},
                     {"value", is_one_string ? Json(text_) : script_lines()}});
  // The first exports kept each statement in its entry.
  for (const char* group : entry_groups) {
    for (std::size_t index = 0; const Json& listed : array_property(definition_, group)) {
      if (listed.contains("script"))
        changes.push_back(Json::object({{"path", Json::array({"typeProperties", group, index, "script"})}}));
      ++index;
    }
  }
  return changes;
}

std::string step_of_stream(const std::string& stream) { return stream.substr(0, stream.find('@')); }

std::vector<std::string> streams_of(const Statement& statement) {
  const std::string& operation = statement.operation.text;
  if (operation == "sink" || operation == "output") return {};
  if (statement.outputs.empty()) return {statement.name.text};
  std::vector<std::string> streams;
  streams.reserve(statement.outputs.size());
  for (const script::Node& output : statement.outputs) streams.push_back(statement.name.text + "@" + output.text);
  return streams;
}

}  // namespace millrace::designer
