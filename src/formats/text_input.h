#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/resources.h"
#include "formats/input_file.h"
#include "types/raw_buffer.h"

namespace millrace {

/// A file's text as UTF-8, unpacked and without a byte-order mark, readable at any offset from any thread.
/// Input that claims to be UTF-8 is not checked here: readers call `check_utf8` on what they read.
class TextInput {
 public:
  virtual ~TextInput() = default;

  virtual const std::string& name() const = 0;
  virtual std::int64_t size() const = 0;
  /// Whether all of it had to be decoded before any could be read.
  virtual bool is_spooled() const { return false; }

  /// Replaces the content of `bytes` with the range, cut at the end of the text. `buffer_padding` zeros follow it.
  void read(std::int64_t offset, std::int64_t length, RawBuffer<char>& bytes) const;

  /// Copies a range that lies inside the text.
  virtual void copy(std::int64_t offset, std::int64_t length, char* bytes) const = 0;

  /// The line that holds `offset`, from 1. It counts from the start, so it is for messages only.
  std::int64_t line_at(std::int64_t offset) const;

  /// Fails, naming the line and `--encoding`, unless `text`, read from `offset`, is UTF-8.
  void check_utf8(std::string_view text, std::int64_t offset) const;
};

/// Counts CRLF, CR and LF in text that comes in pieces.
class LineCounter {
 public:
  void add(std::string_view text);
  std::int64_t line() const { return line_; }

 private:
  std::int64_t line_ = 1;
  bool after_return_ = false;
};

/// Finds the encoding that a file names in its first bytes, as XML does; empty if it names none.
using DeclaredEncoding = std::function<std::string(std::string_view head)>;

/// A byte-order mark decides the encoding; else `encoding`; else what the file declares; else it is UTF-8.
std::shared_ptr<const TextInput> open_text(const InputFile& file, const std::string& encoding,
                                           const Resources& resources, const DeclaredEncoding& declared = {});

/// The lines of a list of files, but for empty ones.
std::vector<std::string> lines_of(const StoredFile& file, const Resources& resources);

/// Text that is already in memory, as a file that `open_text` opens at no cost.
InputFile file_of_text(std::string_view text, const Resources& resources);

/// Collects text in memory, or in an unnamed file once it is large.
class TextSpool {
 public:
  TextSpool(std::string name, const Resources& resources);
  ~TextSpool();

  void append(std::string_view text);
  std::shared_ptr<const TextInput> finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace millrace
