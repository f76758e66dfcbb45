#pragma once

#include <span>
#include <string>
#include <vector>

#include "stores/file.h"

namespace millrace {

/// The files that command-line arguments name, each once: in the order given, then in path order. An argument is a
/// file, a pattern, or a folder, which stands for the files at any depth in it but for hidden ones and markers such as
/// `_SUCCESS`. Fails on an argument that names no file.
std::vector<StoredFile> expand_inputs(std::span<const std::string> arguments);

}  // namespace millrace
