#pragma once

#include "transforms/binder.h"

namespace millrace {

/// Reads the sink's input at once, since the steps that use the cache are bound against its rows.
void bind_cache_sink(Binding& binding);

}  // namespace millrace
