#pragma once

#include "transforms/file_settings.h"

namespace millrace {

OptionList source_file_options();

/// Fills in a source's files and the columns that come of their paths, and plans what happens to them afterwards.
void bind_source_files(Binding& binding, const FileSettings& settings, Source& source);

}  // namespace millrace
