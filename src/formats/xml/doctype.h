#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/resources.h"
#include "formats/input_file.h"
#include "formats/text_input.h"

namespace millrace {

/// The same document with no DOCTYPE: entities expanded, default attributes added and attribute values normalised.
/// Start tags stay on their lines. An outside DTD is not read, and a reference to an outside entity is an error.
std::shared_ptr<const TextInput> expand_doctype(std::shared_ptr<const TextInput> text, const Resources& resources);

enum class XmlValidation : std::uint8_t { none, dtd, xsd };

/// Checks the document against the DTD or XSD that it names by a relative path, which must lie inside `root_folder`.
/// Returns the text to read.
std::shared_ptr<const TextInput> validate_xml(std::shared_ptr<const TextInput> text, const InputFile& file,
                                              XmlValidation mode, const std::string& root_folder,
                                              const Resources& resources);

}  // namespace millrace
