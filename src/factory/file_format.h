#pragma once

#include <string>

#include "factory/dataset.h"
#include "formats/input_format.h"
#include "formats/output_format.h"
#include "stores/folder.h"

/// What a dataset's properties say of its files, with Data Factory's defaults. A format that millrace lacks is an
/// error.
namespace millrace {

InputFormat input_format_of(const Dataset& dataset, const Folder& container);
OutputFormat output_format_of(const Dataset& dataset);

/// As the dataset spells it; empty if it names none.
std::string compression_of(const Dataset& dataset);

}  // namespace millrace
