#pragma once

#include <cstddef>

#include "formats/delimited/layout.h"

/// What spreadsheets and typists add to a table without meaning anything by it. Only `convert` looks for these.
namespace millrace::delimited {

/// Notices a space after each delimiter of the header, and quotes around every field, empty or not.
void detect_habits(const TextInput& text, Layout& layout);

/// Leaves out the lines at the end that hold only delimiters.
void drop_empty_last_rows(const TextInput& text, Layout& layout);

/// Leaves out the columns after the first `named` that have no value in the whole file.
void drop_empty_last_columns(const TextInput& text, std::size_t named, Layout& layout);

}  // namespace millrace::delimited
