#pragma once

#include "transforms/binder.h"

namespace millrace {

/// `mapColumn` and the two flags that settle its duplicates.
OptionList mapping_options();

/// Applies the statement's `mapColumn` to `input`. With none, every column is mapped to itself.
Stream bind_mapping(Binding& binding, const Stream& input);

}  // namespace millrace
