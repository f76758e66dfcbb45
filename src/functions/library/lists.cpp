#include "functions/library/lists.h"

#include <unordered_map>

#include "base/diagnostic.h"
#include "base/limits.h"
#include "types/value_text.h"

namespace millrace {

void ListPicker::end_row() {
  check_item_count(picked_.size());
  offsets_.push_back(static_cast<std::int32_t>(picked_.size()));
}

std::vector<std::int32_t> identify(const ArrayPtr& values) {
  const ArrayPtr texts = column_to_text(values);
  const TextReader keys(*texts);
  std::unordered_map<std::string_view, std::int32_t> numbers;
  std::vector<std::int32_t> identities(values->length());
  for (std::int64_t row = 0; row < values->length(); ++row) {
    if (texts->IsValid(row)) identities[row] = numbers.try_emplace(keys.at(row), numbers.size() + 1).first->second;
  }
  return identities;
}

void check_item_count(std::int64_t count) {
  if (count > limits::batch_items)
    throw Error("too-large", "an expression makes more than {} array items in one batch", limits::batch_items);
}

}  // namespace millrace
