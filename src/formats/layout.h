#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "base/json.h"
#include "types/batch.h"
#include "types/value_text.h"

namespace millrace {

/// The name of an element, an attribute or a JSON key, as a file has it.
struct DocumentName {
  std::string uri;
  std::string local;
  std::string prefix;
  bool attribute = false;

  std::string as_written() const;
  /// A name is its namespace and local name, whatever the prefix.
  std::string identity() const;
};

/// A column or a part of one: where a file holds it, and the type that it gets.
struct Field {
  enum class Role : std::uint8_t {
    declared,    ///< Found by `name`, in any of Data Factory's spellings.
    child,       ///< An element, a JSON key or a flat file's column, found by `key` and `uri`.
    attribute,   ///< Found by `key` and `uri`.
    any_child,   ///< Whatever the child is called.
    text,        ///< The parent's text, if it has any of its own; with its children's text in place.
    mixed_text,  ///< The parent's text and its children's, always.
  };
  /// What happens to text that does not become a value of `type`.
  enum class Check : std::uint8_t {
    none,      ///< It becomes null and is counted, as in Data Factory.
    converts,  ///< It is an error.
    survives,  ///< It is an error, and so is one that would change, such as 007.
  };

  std::string name;
  Role role = Role::declared;
  std::string key;
  std::string uri;
  bool any_namespace = false;
  int lists = 0;  ///< How many lists the value is nested in.
  TypePtr type;   ///< Of a leaf. A struct has `fields` instead.
  std::vector<Field> fields;
  bool is_map = false;        ///< A JSON object with any keys; its one field describes the values.
  bool json_literal = false;  ///< Text that JSON output does not quote.
  bool raw_json = false;      ///< Any JSON value as it is written, so a string keeps its quotes.
  TextPatterns patterns;
  Check check = Check::none;
  bool needed = true;
  std::size_t first_seen = 0;  ///< Orders the columns that `convert` makes.

  bool is_leaf() const { return type != nullptr; }
  bool is_text() const { return role == Role::text || role == Role::mixed_text; }
  const Field* text_field() const;
  /// With the name and the whole type, lists included.
  std::shared_ptr<arrow::Field> to_arrow() const;
};

/// Thrown when a reader that watches for drift meets something that the layout lacks.
struct DriftFound {};

/// The paths in documents that no field takes. Threads may share it.
class LeftOutPaths {
 public:
  void add(const std::string& path);
  std::set<std::string> paths() const;

 private:
  mutable std::mutex mutex_;
  std::set<std::string> paths_;
};

/// The columns to read from a source's files.
struct Layout {
  /// What happens to a value that no field takes.
  enum class Unknown : std::uint8_t { skip, drift, error };

  Field row;  ///< A struct whose fields are the columns.
  Unknown unknown = Unknown::skip;
  /// An XML file whose root no field takes is a row of nulls, rather than an error.
  bool allows_other_roots = false;
  /// A JSON document is the value of the first column, rather than the row itself.
  bool wraps_document = false;
  /// A document may come as several rows, each with a slice of the lists on this path and all that lies around them.
  ColumnPath sliced;
  /// The step that keeps documents from being sliced, for the message when one is too large.
  std::string whole_for;
  std::vector<std::string> null_texts;
  std::map<std::string, std::string> namespace_prefixes;
  /// If set, it is told what is skipped. It is no part of the plan as data.
  std::shared_ptr<LeftOutPaths> left_out;

  /// The field of `parent` that takes `name`, if any does.
  const Field* find(const Field& parent, const DocumentName& name) const;
  /// A field that is not needed is read all the same where something unknown in it would matter.
  bool reads(const Field& field) const { return field.needed || unknown != Unknown::skip; }
  /// Skips, or throws, as `unknown` says.
  void meet_unknown(const std::string& path) const;
};

void to_json(Json& json, const Field& field);
void from_json(const Json& json, Field& field);
void to_json(Json& json, const Layout& layout);
void from_json(const Json& json, Layout& layout);

/// Attributes that speak to a validator, and are not data.
bool is_schema_hint(const DocumentName& name);

}  // namespace millrace
