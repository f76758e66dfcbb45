#include "plan/usage.h"

#include <algorithm>

namespace millrace {

const Usage* Usage::part(int position) const {
  if (whole) return this;
  const auto found = parts.find(position);
  return found == parts.end() ? nullptr : &found->second;
}

void Usage::add(std::span<const int> path, const Usage& below) {
  // A whole keeps no parts: `part` gives it for each of its own, so they would multiply at every step.
  if (whole) return;
  if (!path.empty()) {
    parts[path.front()].add(path.subspan(1), below);
    return;
  }
  if (below.whole) {
    *this = everything();
    return;
  }
  for (const auto& [position, usage] : below.parts) parts[position].add({}, usage);
}

bool Usage::touches(std::span<const int> path) const {
  if (path.empty()) return true;
  const Usage* below = part(path.front());
  return below != nullptr && below->touches(path.subspan(1));
}

bool is_prefix(std::span<const int> prefix, std::span<const int> path) {
  return std::ranges::mismatch(prefix, path).in1 == prefix.end();
}

std::span<const int> up_to_first_list(const std::vector<TypePtr>& columns, std::span<const int> path) {
  const arrow::DataType* type = columns[path.front()].get();
  std::size_t length = 1;
  for (; length < path.size() && type->id() == arrow::Type::STRUCT; ++length) {
    type = type->field(path[length])->type().get();
  }
  return path.first(length);
}

}  // namespace millrace
