#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "base/diagnostic.h"
#include "formats/documents/outline.h"
#include "formats/text_input.h"

namespace millrace {

/// A piece of a JSON file, put together as valid JSON, that can say which line of the file a byte came from.
class JsonPiece {
 public:
  JsonPiece(const TextInput& input, const Piece& piece);

  /// `buffer_padding` bytes follow it.
  std::string_view text() const { return view_of(bytes_); }

  [[noreturn]] void fail_at(const char* at, Error error) const;
  /// For text that the fast parser refused without saying where.
  [[noreturn]] void fail_as_malformed() const;

 private:
  void add(ByteRange range);
  void join(std::string_view part);

  const TextInput& input_;
  RawBuffer<char> bytes_;
  std::map<std::int64_t, std::int64_t> file_offsets_;
};

}  // namespace millrace
