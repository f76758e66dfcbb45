#pragma once

#include "factory/dataset.h"

namespace millrace {

/// Gives a dataset of the first model, whose type names the store and whose `format` names the format, the type,
/// properties and location that it would have today. Leaves any other as it is.
void modernize_legacy_dataset(Dataset& dataset);

}  // namespace millrace
