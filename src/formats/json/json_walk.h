#pragma once

#include <simdjson.h>

#include <bit>
#include <deque>
#include <list>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/limits.h"
#include "formats/json/json_piece.h"

namespace millrace {

using JsonType = simdjson::ondemand::json_type;

inline std::uint64_t word_at(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// The keys of the objects at one path. Objects mostly repeat their keys' order, so the next is tried first.
template <class Target>
class KeyCache {
 public:
  /// `bind` makes the target of a key that is new. `cursor` starts at 0 for each object.
  template <class Bind>
  Target& find(simdjson::ondemand::field& member, std::size_t& cursor, const Bind& bind) {
    const std::string_view written = member.escaped_key();
    if (cursor >= keys_.size() || !keys_[cursor].is(written)) [[unlikely]] {
      auto entry = positions_.find(written);
      if (entry == positions_.end()) {
        const std::string& padded = texts_.emplace_back(std::string(written) + std::string(sizeof(Word), '\0'));
        keys_.push_back({{padded.data(), written.size()}, bind(std::string(member.unescaped_key().value()))});
        entry = positions_.emplace(keys_.back().text, keys_.size() - 1).first;
      }
      cursor = entry->second;
    }
    return *keys_[cursor++].target;
  }

 private:
  using Word = std::uint64_t;

  struct Key {
    std::string_view text;
    Target* target;

    /// Both have a word of padding. Keys are short, so a call of `memcmp` would cost more than this.
    bool is(std::string_view other) const {
      if (other.size() != text.size()) return false;
      for (std::size_t at = 0; at < text.size(); at += sizeof(Word)) {
        const Word difference = word_at(text.data() + at) ^ word_at(other.data() + at);
        if (difference != 0) return at + (std::countr_zero(difference) / 8) >= text.size();
      }
      return true;
    }
  };

  std::list<std::string> texts_;
  std::vector<Key> keys_;
  std::unordered_map<std::string_view, std::size_t> positions_;
};

/// The digits must end inside a padded text.
inline const char* after_digits(const char* at) {
  for (;; at += 8) {
    const std::uint64_t values = word_at(at) ^ 0x3030303030303030;
    const std::uint64_t others = ((values + 0x7676767676767676) | values) & 0x8080808080808080;
    if (others != 0) return at + (std::countr_zero(others) / 8);
  }
}

/// Of a token in a piece.
inline bool is_json_number(std::string_view token) {
  const char* at = token.data() + (token.starts_with('-') ? 1 : 0);
  const char* const end = token.data() + token.size();
  const auto skip_digits = [&] {
    const char* const first = at;
    at = after_digits(at);
    return at > first;
  };
  const auto skip = [&](char one, char other) {
    const bool found = at < end && (*at == one || *at == other);
    at += found ? 1 : 0;
    return found;
  };
  if (!skip('0', '0') && !skip_digits()) return false;
  if (skip('.', '.') && !skip_digits()) return false;
  if (skip('e', 'E') && (skip('+', '-'), !skip_digits())) return false;
  return at == end;
}

template <class Value>
std::string_view token_of(Value& value) {
  std::string_view token = value.raw_json_token();
  while (!token.empty() && static_cast<unsigned char>(token.back()) <= ' ') token.remove_suffix(1);
  return token;
}

template <class Value>
std::string_view string_of(Value& value) {
  std::string_view text = token_of(value);
  if (text.size() > 1 && text.back() == '"' && text.find('\\') == std::string_view::npos) {
    // With no escape, it needs no copy.
    text = {value.get_raw_json_string().value().raw(), text.size() - 2};
  } else {
    text = value.get_string();
  }
  if (std::ssize(text) > limits::value_bytes) {
    throw Error("value-too-large", "a string is longer than {} MB", limits::value_bytes >> 20);
  }
  return text;
}

/// A number, boolean or null as it is written, so that no digit is lost.
template <class Value>
std::string_view literal_of(Value& value) {
  const std::string_view token = token_of(value);
  if (!is_json_number(token) && token != "true" && token != "false" && token != "null") {
    throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
  }
  return token;
}

/// Calls `visit(value, in_array)` for each document in the piece, or for each item of one that is an array.
/// Gives its errors their line.
template <class Visit>
void for_each_json_row(const JsonPiece& piece, const Visit& visit) {
  namespace ondemand = simdjson::ondemand;
  const std::string_view text = piece.text();
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) return;
  ondemand::parser parser;
  parser.threaded = false;
  try {
    ondemand::document_stream documents = parser.iterate_many(text.data(), text.size(), text.size() + 1);
    for (ondemand::document_reference document : documents) {
      try {
        if (document.type() != JsonType::array) {
          visit(document, false);
          continue;
        }
        for (ondemand::value item : document.get_array()) visit(item, true);
      } catch (const Error& error) {
        const char* at = text.data() + text.size();
        std::ignore = document.current_location().get(at);
        // The parser has moved on to the next token, which may be on a later line.
        piece.fail_at(text.data() + text.find_last_not_of(" \t\r\n", std::max<std::ptrdiff_t>(at - text.data(), 1) - 1),
                      error);
      }
    }
    if (documents.truncated_bytes() > 0) piece.fail_as_malformed();
  } catch (const simdjson::simdjson_error&) {
    piece.fail_as_malformed();
  }
}

}  // namespace millrace
