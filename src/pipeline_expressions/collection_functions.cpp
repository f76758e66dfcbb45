#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "pipeline_expressions/function.h"
#include "pipeline_expressions/utf16.h"
#include "pipeline_expressions/value.h"

namespace millrace::pipeline_expressions {
namespace {

std::int64_t length(Arguments& call) {
  if (call.value(0).is_string()) return to_utf16(call.text(0)).length();
  if (!call.value(0).is_array()) throw call.wrong(0, "a string or an array");
  return std::ssize(call.array(0));
}

Json slice(Arguments& call, std::int64_t begin, std::int64_t end) {
  if (call.value(0).is_array()) return Json::array_t(call.array(0).begin() + begin, call.array(0).begin() + end);
  return to_utf8(
      to_utf16(call.text(0)).tempSubStringBetween(static_cast<std::int32_t>(begin), static_cast<std::int32_t>(end)));
}

Json element(Arguments& call, std::int64_t index) {
  if (length(call) == 0) return nullptr;
  return call.value(0).is_array() ? call.array(0)[index] : slice(call, index, index + 1);
}

std::int64_t count_argument(Arguments& call) {
  if (call.integer(1) < 0) throw call.wrong(1, "a count of 0 or more");
  return std::min(call.integer(1), length(call));
}

Json contains(Arguments& call) {
  const Json& collection = call.value(0);
  if (collection.is_string()) return call.text(0).find(call.text(1)) != std::string::npos;
  if (collection.is_object()) return collection.contains(call.text(1));
  if (!collection.is_array()) throw call.wrong(0, "a string, an array or an object");
  return std::ranges::any_of(collection, [&](const Json& item) { return equal_values(item, call.value(1)); });
}

Json empty(Arguments& call) {
  const Json& collection = call.value(0);
  return collection.is_null() || collection.is_object() ? collection.empty() : length(call) == 0;
}

Json join(Arguments& call) {
  std::string text;
  const Json::array_t& items = call.array(0);
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (index > 0) text += call.text(1);
    text += to_text(items[index]);
    check_text_size(text.size());
  }
  return text;
}

/// Text that is the same for equal values, and differs for others.
std::string identity_of(const Json& value) {
  if (!value.is_structured()) return fmt::format("{}:{:?}", value.type_name(), to_text(value));
  std::set<std::string> members;
  for (const auto& member : value.items())
    members.insert(fmt::format("{:?}={}", member.key(), identity_of(member.value())));
  return fmt::format("{}({})", value.type_name(), fmt::join(members, ","));
}

const Json& object_argument(Arguments& call, std::size_t index) {
  if (!call.value(index).is_object()) throw call.wrong(index, "an object");
  return call.value(index);
}

Json unite(Arguments& call) {
  Json result = call.value(0).is_object() ? Json::object() : Json::array();
  std::set<std::string> seen;
  for (std::size_t index = 0; index < call.size(); ++index) {
    if (result.is_object()) {
      result.update(object_argument(call, index));
      continue;
    }
    for (const Json& item : call.array(index)) {
      if (seen.insert(identity_of(item)).second) result.push_back(item);
    }
  }
  return result;
}

Json shared_properties(const Json& left, const Json& right) {
  Json shared = Json::object();
  for (const auto& [name, value] : left.get_ref<const Json::object_t&>()) {
    if (right.contains(name) && equal_values(value, right.at(name))) shared[name] = value;
  }
  return shared;
}

Json shared_items(const Json& left, const Json::array_t& right) {
  std::set<std::string> unmatched;
  for (const Json& item : right) unmatched.insert(identity_of(item));
  Json shared = Json::array();
  for (const Json& item : left) {
    if (unmatched.erase(identity_of(item)) > 0) shared.push_back(item);
  }
  return shared;
}

Json intersect(Arguments& call) {
  Json result = call.value(0).is_object() ? call.value(0) : Json(call.array(0));
  for (std::size_t index = 1; index < call.size(); ++index) {
    result = result.is_object() ? shared_properties(result, object_argument(call, index))
                                : shared_items(result, call.array(index));
  }
  return result;
}

}  // namespace

std::vector<Function> collection_functions() {
  return {
      {"contains(collection, value)", contains},
      {"empty(collection)", empty},
      {"first(collection)", [](Arguments& call) { return element(call, 0); }},
      {"intersection(first, second, ...)", intersect},
      {"join(items, separator)", join},
      {"last(collection)", [](Arguments& call) { return element(call, length(call) - 1); }},
      {"length(collection)", [](Arguments& call) -> Json { return length(call); }},
      {"skip(collection, count)", [](Arguments& call) { return slice(call, count_argument(call), length(call)); }},
      {"take(collection, count)", [](Arguments& call) { return slice(call, 0, count_argument(call)); }},
      {"union(first, second, ...)", unite},
  };
}

}  // namespace millrace::pipeline_expressions
