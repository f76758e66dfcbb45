#pragma once

#include <span>

#include "types/batch.h"

namespace millrace {

/// One or more pieces of a column, end to end. A part that some pieces leave unread is null on their rows.
ArrayPtr concatenate(std::vector<ArrayPtr> pieces);
Batch concatenate(std::span<const Batch> batches);

}  // namespace millrace
