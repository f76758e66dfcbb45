#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/resources.h"
#include "stores/file.h"

namespace millrace {

struct DecodedText;
class TextInput;

/// One file to read: a stored file, or an entry of an archive.
struct InputFile {
  StoredFile stored;
  std::string compression;  ///< Empty, or gzip, bzip2, zstd, deflate, lz4, zip or tar.
  std::string entry;
  /// Lets a later pass reuse what an earlier one unpacked. Copies share it.
  std::shared_ptr<DecodedText> decoded;
  /// Set for text that was never stored.
  std::shared_ptr<const TextInput> text;

  /// For messages: `sales.zip/january.xml`.
  std::string name() const;
  /// The extension that tells the format, in lower case: `xml` for `a.XML.gz`.
  std::string format_extension() const;
};

/// The file itself, or each file in it if it is an archive. With no `compression`, the extension decides.
std::vector<InputFile> all_files_of(const StoredFile& stored, const std::string& compression = {});
/// The same but for an archive's hidden files, such as the `__MACOSX/._a.csv` that macOS puts beside each file.
std::vector<InputFile> input_files_of(const StoredFile& stored, const std::string& compression = {});

/// Standard input, kept in an unnamed file so that it can be read in parallel and more than once.
InputFile standard_input(const Resources& resources);

}  // namespace millrace
