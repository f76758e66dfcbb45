#include "designer/clause_entries.h"

#include "script/parser.h"

namespace millrace::designer {
namespace {

script::Node parse_entry(const std::string& text) {
  script::Node call = script::parse_expression({"entry", "entry(" + text + ")"});
  if (call.kind != script::Kind::call || call.children.size() != 1)
    throw Error("syntax", "expected one entry").at(call.span);
  return std::move(call.children[0]);
}

}  // namespace

ClauseEntries::ClauseEntries(const std::string& name, const std::string& text) : name_(name) {
  if (text.empty()) return;
  script::Node call = script::parse_expression({name, text});
  if (call.kind != script::Kind::call) throw Error("syntax", "expected `{}(...)`", name).at(call.span);
  name_ = call.text;
  // Its tokens are the name, the bracket, and then what follows each entry.
  std::size_t position = call.span.begin + call.tokens[0].text.size() + call.tokens[1].trivia.size() + 1;
  for (script::Node& node : call.children) {
    const std::string before = text.substr(position, node.span.begin - position);
    const std::string& after = call.tokens[entries_.size() + 2].trivia;
    position = node.span.end + after.size() + 1;
    entries_.push_back({std::move(node), before, after});
  }
  if (entries_.empty()) return;
  before_closing_ = std::exchange(entries_.back().after, "");
  const std::string& last = entries_.back().before;
  const std::size_t line = last.rfind('\n');
  indent_ = line == std::string::npos ? " " : last.substr(line, last.find_first_not_of(" \t", line + 1) - line);
}

const ClauseEntries::Entry& ClauseEntries::at(std::size_t index) const {
  if (index >= size()) throw Error("conflict", "`{}` has changed meanwhile", name_).hint("make the change again");
  return entries_[index];
}

void ClauseEntries::insert(std::size_t index, const std::string& text) {
  entries_.insert(entries_.begin() + std::min(index, size()), {parse_entry(text), indent_});
}

void ClauseEntries::replace(std::size_t index, const std::string& text) {
  at(index);
  entries_[index].node = parse_entry(text);
}

void ClauseEntries::remove(std::size_t index) {
  at(index);
  entries_.erase(entries_.begin() + index);
}

void ClauseEntries::move(std::size_t from, std::size_t to) {
  Entry entry = at(from);
  remove(from);
  entries_.insert(entries_.begin() + std::min(to, size()), std::move(entry));
}

std::string ClauseEntries::text() const {
  if (entries_.empty()) return "";
  std::string text = name_ + "(";
  for (const Entry& entry : entries_) {
    const bool is_first = &entry == entries_.data();
    const bool is_spaced = entry.before.empty() || entry.before == " ";
    if (!is_first) text += ',';
    // On one line, the first entry has no space before it, whichever that has become.
    text += is_spaced && indent_ == " " && is_first ? "" : entry.before;
    text.append(entry.text()).append(entry.after);
  }
  return text + before_closing_ + ")";
}

}  // namespace millrace::designer
