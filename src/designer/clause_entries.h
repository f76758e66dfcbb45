#pragma once

#include <string>
#include <vector>

#include "script/syntax.h"

namespace millrace::designer {

/// A clause such as `mapColumn(a, b = c)`, to be edited entry by entry. What is not touched keeps its bytes.
class ClauseEntries {
 public:
  struct Entry {
    script::Node node;
    /// The white space and comments before it, and between it and its comma.
    std::string before;
    std::string after;

    std::string_view text() const { return node.span.text(); }
  };

  /// An empty `text` is a clause of this name with no entries.
  ClauseEntries(const std::string& name, const std::string& text);

  const std::string& name() const { return name_; }
  const std::vector<Entry>& all() const { return entries_; }
  std::size_t size() const { return entries_.size(); }
  /// This and those below fail on a place that there is not, or a text that is not one entry.
  const Entry& at(std::size_t index) const;

  void append(const std::string& text) { insert(size(), text); }
  void insert(std::size_t index, const std::string& text);
  void replace(std::size_t index, const std::string& text);
  void remove(std::size_t index);
  void move(std::size_t from, std::size_t to);
  void clear() { entries_.clear(); }
  /// An entry of the clause as it was, with its layout.
  void keep(const Entry& entry) { entries_.push_back(entry); }

  /// Empty if there are no entries.
  std::string text() const;

 private:
  std::string name_;
  std::vector<Entry> entries_;
  /// Data Factory's own layout, unless the clause has another.
  std::string indent_ = "\n          ";
  std::string before_closing_ = "\n     ";
};

}  // namespace millrace::designer
