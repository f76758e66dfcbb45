#include "jobs/convert/key_evidence.h"

#include <algorithm>

#include "base/diagnostic.h"
#include "base/text.h"
#include "types/number_text.h"
#include "types/number_types.h"

namespace millrace {
namespace {

constexpr std::size_t most_marks = 3;

bool looks_like_number(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return std::ranges::any_of(text, is_digit) &&
         std::ranges::all_of(text, [](char byte) { return is_digit(byte) || byte == ',' || byte == '.'; });
}

bool groups_thousands(std::string_view number) {
  const std::vector<std::string> groups = split_text(number.substr(0, number.find('.')), ',');
  const std::size_t first = groups[0].size() - (number.starts_with('-') ? 1 : 0);
  return first >= 1 && first <= 3 && groups.size() > 1 &&
         std::ranges::all_of(std::span(groups).subspan(1), [](const std::string& group) { return group.size() == 3; });
}

}  // namespace

void KeyEvidence::observe(const arrow::StringArray& texts) {
  for (const auto text : texts) {
    if (plain_.is_text() && grouped_.is_text() && decimal_comma_.is_text() && marks_.size() > most_marks) return;
    if (text && !text->empty()) observe(*text);
  }
}

void KeyEvidence::observe(std::string_view text) {
  plain_.observe(text);
  if (!looks_like_number(text)) {
    ++others_;
    if (marks_.size() <= most_marks) marks_.insert(abbreviated(text));
    grouped_.observe_text();
    decimal_comma_.observe_text();
    return;
  }
  ++numbers_;
  const std::size_t comma = text.find(',');
  std::string changed(text);
  if (comma != std::string_view::npos) changed[comma] = '.';
  text.find('.') == std::string_view::npos ? decimal_comma_.observe(changed) : decimal_comma_.observe_text();
  if (comma == std::string_view::npos) return grouped_.observe(text);
  std::erase(changed = text, ',');
  groups_thousands(text) ? grouped_.observe(changed) : grouped_.observe_text();
}

void KeyEvidence::merge(const KeyEvidence& other) {
  plain_.merge(other.plain_);
  grouped_.merge(other.grouped_);
  decimal_comma_.merge(other.decimal_comma_);
  numbers_ += other.numbers_;
  others_ += other.others_;
  if (marks_.size() <= most_marks) marks_.insert(other.marks_.begin(), other.marks_.end());
}

KeyEvidence::Reading KeyEvidence::reading(const std::string& column) const {
  if (const TypePtr type = plain_.type({}); type->id() != arrow::Type::STRING) return {type};
  if (const TypePtr type = grouped_.type({}); is_number(*type)) return {type, ""};
  if (const TypePtr type = decimal_comma_.type({}); is_number(*type)) return {type, "."};
  if (others_ > 0 && numbers_ >= others_ && marks_.size() <= most_marks) {
    throw Error("mixed-key", "the sort key `{}` is numbers but for `{}`", column, fmt::join(marks_, "`, `"))
        .hint("pass --null '{}' if that marks a missing value, or --type '{}=string' to sort it as text",
              *marks_.begin(), column);
  }
  return {arrow::utf8()};
}

}  // namespace millrace
