#include "designer/masked_secrets.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/diagnostic.h"
#include "factory/credentials.h"
#include "factory/json_access.h"
#include "factory/secrets.h"

namespace millrace::designer {
namespace {

using Pointer = Json::json_pointer;

/// Such as `Bearer @{activity('login').output.token}`, which says where a secret comes from and holds none.
bool fetches_its_value(const std::string& text) {
  constexpr auto accessors = std::to_array<std::string_view>(
      {"activity(", "pipeline(", "variables(", "item(", "dataset(", "linkedService(", "trigger"});
  const auto is_used = [&](std::string_view accessor) { return text.find(accessor) != std::string::npos; };
  return (text.starts_with('@') || is_used("@{")) && std::ranges::any_of(accessors, is_used);
}

void unmask_expressions(Json& masked, const Json& real) {
  if (masked == std::string(Secrets::mask) && fetches_its_value(real)) masked = without_credentials(real);
  if (!masked.is_structured()) return;
  auto counterpart = real.begin();
  for (Json& child : masked) unmask_expressions(child, *counterpart++);
}

std::vector<std::string> around_masks(const std::string& text) {
  std::vector<std::string> pieces;
  std::size_t begin = 0;
  for (std::size_t mask = 0; (mask = text.find(Secrets::mask, begin)) != std::string::npos;) {
    pieces.push_back(text.substr(begin, mask - begin));
    begin = mask + Secrets::mask.size();
  }
  pieces.push_back(text.substr(begin));
  return pieces;
}

bool has_mask(const Json& value) {
  if (value.is_string()) return value.get_ref<const std::string&>().find(Secrets::mask) != std::string::npos;
  return value.is_structured() && std::any_of(value.begin(), value.end(), has_mask);
}

/// For a connection string or an address of which other settings were edited.
std::optional<std::string> spliced(const std::string& edited, const std::string& shown, const std::string& real) {
  const std::vector<std::string> now = around_masks(edited);
  const std::vector<std::string> before = around_masks(shown);
  const auto setting = [](const std::string& piece) { return piece.substr(piece.find_last_of(";&?/") + 1); };
  if (now.size() != before.size() || !real.starts_with(before.front())) return std::nullopt;
  std::string text = now.front();
  std::size_t begin = before.front().size();
  for (std::size_t index = 1; index < now.size(); ++index) {
    const std::size_t end = index + 1 == now.size() ? real.rfind(before[index]) : real.find(before[index], begin);
    if (setting(now[index - 1]) != setting(before[index - 1]) || end == std::string::npos || end < begin)
      return std::nullopt;
    text += real.substr(begin, end - begin) + now[index];
    begin = end + before[index].size();
  }
  return text;
}

/// How many values they have alike in the same places.
int likeness(const Json& left, const Json& right) {
  if (!left.is_structured()) return left == right ? 1 : 0;
  int count = 0;
  if (left.is_array() && right.is_array()) {
    for (std::size_t index = 0; index < std::min(left.size(), right.size()); ++index)
      count += likeness(left[index], right[index]);
  } else if (left.is_object()) {
    for (const auto& member : left.items()) count += likeness(member.value(), property(right, member.key()));
  }
  return count;
}

class SecretRestorer {
 public:
  SecretRestorer(const Json& real, const Json& shown) : real_(real), shown_(shown) {}

  /// `origin` is where the value was in the saved definition, if that is known.
  void restore(Json& value, const Pointer& place, std::optional<Pointer> origin) {
    if (!has_mask(value)) return;
    if (!origin && value.is_structured()) origin = only_place_of(value);
    if (value.is_string()) return restore_string(value, place, origin);
    const Json absent;
    const Json& before = origin ? shown_.at(*origin) : absent;
    for (std::size_t index = 0; value.is_array() && index < value.size(); ++index) {
      const auto earlier = origin_of_item(value[index], index, before);
      restore(value[index], place / index, earlier ? std::optional(*origin / *earlier) : std::nullopt);
    }
    if (!value.is_object()) return;
    for (const auto& member : value.items()) {
      const std::string& key = member.key();
      restore(member.value(), place / key, before.contains(key) ? std::optional(*origin / key) : std::nullopt);
    }
  }

  /// Fails if one of the secrets that were put back would not be masked where it now is.
  void check_hidden(const Json& restored) const {
    const Json masked = with_secrets_masked(restored);
    for (const Pointer& place : restored_places_) {
      if (!has_mask(masked.at(place))) throw unknown_secret(place);
    }
  }

 private:
  static Error unknown_secret(const Pointer& place) {
    return Error("masked-secret", "cannot tell which secret the mask at `{}` stands for", place.to_string())
        .hint("type the secret again there; or save once after each move or rename");
  }

  void restore_string(Json& value, const Pointer& place, const std::optional<Pointer>& origin) {
    if (!origin || !shown_.at(*origin).is_string()) throw unknown_secret(place);
    const Json& shown = shown_.at(*origin);
    const Json& real = real_.at(*origin);
    const auto text = value == shown ? std::optional(real.get<std::string>()) : spliced(value, shown, real);
    if (!text) throw unknown_secret(place);
    value = *text;
    if (shown != real) restored_places_.push_back(place);
  }

  /// The item of the same name, or else the one that is most like it.
  static std::optional<std::size_t> origin_of_item(const Json& item, std::size_t place, const Json& before) {
    if (!before.is_array() || !has_mask(item)) return std::nullopt;
    if (place < before.size() && before[place] == item) return place;
    std::optional<std::size_t> best;
    int most = likeness(item, item) / 2;
    const Json& name = property(item, "name");
    for (std::size_t index = 0; index < before.size(); ++index) {
      if (name.is_string() && name == property(before[index], "name")) return index;
      const int count = likeness(item, before[index]);
      if (count >= most) best = count > most ? std::optional(index) : std::nullopt;
      most = std::max(most, count);
    }
    return best;
  }

  /// For what was moved or copied. Nothing if those that look like it hide different secrets.
  std::optional<Pointer> only_place_of(const Json& value) const {
    std::vector<Pointer> places;
    add_places(value, shown_, Pointer(), places);
    const auto differs = [&](const Pointer& place) { return real_.at(place) != real_.at(places.front()); };
    return places.empty() || std::ranges::any_of(places, differs) ? std::nullopt : std::optional(places.front());
  }

  static void add_places(const Json& wanted, const Json& part, const Pointer& place, std::vector<Pointer>& places) {
    if (part == wanted) places.push_back(place);
    if (!part.is_structured()) return;
    for (const auto& child : part.items()) add_places(wanted, child.value(), place / child.key(), places);
  }

  const Json& real_;
  const Json& shown_;
  std::vector<Pointer> restored_places_;
};

}  // namespace

Json with_secrets_masked(const Json& properties) {
  Json masked = without_credentials(properties);
  unmask_expressions(masked, properties);
  // A flow's script is full of `=`, and holds no credential.
  for (const char* path : {"/typeProperties/script", "/typeProperties/scriptLines"}) {
    const Pointer script(path);
    if (properties.contains(script)) masked[script] = properties.at(script);
  }
  return masked;
}

Json with_secrets_restored(Json edited, const Json& saved) {
  const Json shown = with_secrets_masked(saved);
  if (shown == saved) return edited;
  SecretRestorer restorer(saved, shown);
  restorer.restore(edited, Pointer(), Pointer());
  restorer.check_hidden(edited);
  return edited;
}

}  // namespace millrace::designer
