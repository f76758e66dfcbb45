#pragma once

#include "base/resources.h"

namespace millrace {

/// Trades some speed for a lower peak, if memory is small. For a process that has yet to read any rows.
void fit_to_memory(Resources& resources);

/// Lets that choose the allocator too, through the environment: for a process that is ours, and not a host's.
void let_memory_choose_allocator();

}  // namespace millrace
