#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/json.h"
#include "functions/columns.h"

namespace millrace::designer {

/// A column, or a field at any depth inside one.
struct InputField {
  /// From its column's down to its own.
  std::vector<std::string> names;
  ColumnPath path;
  TypePtr type;
  std::optional<std::size_t> parent;
  /// The fields inside it are those that follow it, up to this one.
  std::size_t end = 0;
  /// It is a list, and each item gets a row.
  bool is_unrolled = false;
  /// As a script names it. Empty if only a rule can reach it.
  std::string reference;

  bool is_list() const { return type->id() == arrow::Type::LIST; }
  std::string dotted() const;
};

/// The columns that enter a mapping and all their fields, depth first. Fields are known by their places here.
class InputTree {
 public:
  /// Every list on one of the `unrolled` paths is unrolled.
  explicit InputTree(const Columns& columns, std::span<const ColumnPath> unrolled = {});

  const std::vector<InputField>& fields() const { return fields_; }
  /// Fails on a place that the tree lacks, as one from an earlier tree may be.
  const InputField& at(std::size_t field) const;
  std::optional<std::size_t> find(const ColumnPath& path) const;
  bool holds(std::size_t outer, std::size_t inner) const { return outer <= inner && inner < fields_[outer].end; }

  /// The plain values, and the lists that are not unrolled, at or below a field; with none, in the whole row.
  std::vector<std::size_t> leaves(std::optional<std::size_t> below = {}) const;

  /// The names of the structs that wrap all else, such as a document's root, each with a dot after it.
  std::string wrapping() const;
  /// Its dotted path below the unrolled records or the wrapping. Empty for those themselves.
  std::string inner_path(std::size_t field) const;

  /// What the page's tree shows. `mapped` says which fields a mapping reads, and `rows` may give samples.
  Json to_json(const std::set<std::size_t>& mapped, const Batch& rows = {}) const;

 private:
  void add(InputField field, std::span<const ColumnPath> unrolled);

  std::vector<InputField> fields_;
  std::map<ColumnPath, std::size_t> places_;
  std::size_t wrappers_ = 0;
};

/// Gives each new column of a mapping a name that no other has, in any case.
class ColumnNamer {
 public:
  /// With `drops_marks`, no name starts with the `@` of an attribute.
  explicit ColumnNamer(const InputTree& tree, bool drops_marks = false) : tree_(tree), drops_marks_(drops_marks) {}

  void reserve(const std::string& name);
  /// The field's own name if it is free, else as `by_path`.
  std::string by_name(std::size_t field);
  /// As `convert` would name it.
  std::string by_path(std::size_t field);
  /// `name`, or `name_2` and so on.
  std::string numbered(const std::string& name);

 private:
  std::optional<std::string> take(std::string name);

  const InputTree& tree_;
  bool drops_marks_;
  std::set<std::string> taken_;
};

/// `type_name`, but a struct is only `struct`.
std::string brief_type_name(const arrow::DataType& type);

/// Each value as text that is short enough for a cell, or null.
Json brief_values(const ArrayPtr& column);

}  // namespace millrace::designer
