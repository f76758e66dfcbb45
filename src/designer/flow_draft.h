#pragma once

#include <optional>
#include <string>
#include <vector>

#include "designer/script_text.h"
#include "factory/factory.h"

namespace millrace::designer {

/// A flow that is being edited: its script, and its lists of sources, sinks and transformations. It records what the
/// page must change in the definition, and nothing else is touched.
class FlowDraft {
 public:
  explicit FlowDraft(const Resource& flow);

  const std::string& text() const { return text_; }
  /// These fail if the text does not parse. What they give lasts until the next change.
  const script::Script& script() const;
  const script::Statement* find(std::string_view step) const;
  const script::Statement& step(std::string_view name) const;

  void set_text(std::string text);
  /// Fails, and changes nothing, if the result would not parse.
  void apply(const Splices& splices);
  void replace(const Span& span, std::string text);

  /// The path to a step's entry, from `properties`; null if it has none.
  Json entry_path(std::string_view step) const;
  const Json& entry(std::string_view step) const;
  /// Gives the step an entry, unless it has one.
  void list(const std::string& step);
  void unlist(std::string_view step);
  /// Null removes the member.
  void set_in_entry(std::string_view step, const std::string& key, const Json& value);
  /// After the text has been typed. An entry that lost its step goes to a new step of its kind, as after a rename.
  void match_entries_to_script();

  /// An array of `{path, value}`, in order. With no value, what is there is removed.
  Json changes() const;

 private:
  struct EntryPlace {
    std::string group;
    std::size_t index;
  };
  std::optional<EntryPlace> place_of(std::string_view step) const;
  void record(Json path, const Json& value);
  Json script_lines() const;

  std::string name_;
  Json definition_;
  Json changes_ = Json::array();
  std::string original_;
  std::string text_;
  mutable std::optional<script::Script> script_;
};

/// `split` for `split@output`.
std::string step_of_stream(const std::string& stream);
/// The streams that other steps can read.
std::vector<std::string> streams_of(const script::Statement& statement);

}  // namespace millrace::designer
