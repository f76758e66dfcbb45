#pragma once

#include <memory>

#include "formats/delimited/options.h"
#include "formats/text_writer.h"

namespace millrace {

TextLayout delimited_layout(const std::shared_ptr<arrow::Schema>& schema, const DelimitedOptions& options);

}  // namespace millrace
