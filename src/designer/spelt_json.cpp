#include "designer/spelt_json.h"

#include <algorithm>
#include <set>

namespace millrace::designer {
namespace {

using Kind = SpeltJson::Kind;

class SpellingReader {
 public:
  explicit SpellingReader(std::string_view text) : text_(text), at_(text.starts_with("\xEF\xBB\xBF") ? 3 : 0) {}

  SpeltJson read(bool has_key) {
    SpeltJson node;
    const std::size_t start = skip(" \t\r\n,");
    if (has_key) node.key = read_string();
    const std::size_t begin = skip(" \t\r\n:");
    if (text_[at_] == '"') {
      node.kind = Kind::string;
      node.value = read_string();
    } else if (text_[at_] == '[' || text_[at_] == '{') {
      read_children(node);
    } else {
      at_ = std::min(text_.find_first_of(" \t\r\n,]}", at_), text_.size());
      node.value = text_.substr(begin, at_ - begin);
    }
    node.head = text_.substr(start, begin - start);
    node.text = text_.substr(begin, at_ - begin);
    return node;
  }

 private:
  std::size_t skip(std::string_view symbols) { return at_ = text_.find_first_not_of(symbols, at_); }

  std::string read_string() {
    const std::size_t begin = at_++;
    while (text_[at_] != '"') at_ += text_[at_] == '\\' ? 2 : 1;
    return Json::parse(text_.substr(begin, ++at_ - begin));
  }

  void read_children(SpeltJson& node) {
    const bool is_object = text_[at_++] == '{';
    node.kind = is_object ? Kind::object : Kind::array;
    std::set<std::string> keys;
    while (text_[skip(" \t\r\n")] != (is_object ? '}' : ']')) {
      SpeltJson child = read(is_object);
      if (is_object && !keys.insert(child.key).second) {
        node.children.erase(std::ranges::find(node.children, child.key, &SpeltJson::key));
        node.repeats_a_key = true;
      }
      node.children.push_back(std::move(child));
    }
    ++at_;
  }

  std::string_view text_;
  std::size_t at_;
};

}  // namespace

const SpeltJson* SpeltJson::member(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &SpeltJson::key);
  return found == children.end() ? nullptr : &*found;
}

void SpeltJson::take_strings(const Json& other) {
  if (kind == Kind::string) value = other.get<std::string>();
  for (std::size_t index = 0; index < children.size(); ++index) {
    children[index].take_strings(kind == Kind::object ? other.at(children[index].key) : other.at(index));
  }
}

std::string SpeltJson::compact() const {
  if (!is_container()) return kind == Kind::string ? json_string(value) : value;
  std::string inside;
  for (const SpeltJson& child : children) {
    if (!inside.empty()) inside += ',';
    if (kind == Kind::object) inside += json_string(child.key) + ':';
    inside += child.compact();
  }
  return text.front() + inside + text.back();
}

SpeltJson spelling_of(std::string_view text) { return SpellingReader(text).read(false); }

std::string json_string(const std::string& value) {
  return Json(value).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace millrace::designer
