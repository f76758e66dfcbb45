#pragma once

#include "base/resources.h"

namespace millrace {

/// A morsel's bytes for a table so wide. Each column of each batch has a price, which a few rows would not repay.
std::int64_t morsel_bytes_for(std::int64_t columns, const Resources& resources);

/// Trades some speed for a lower peak, if memory is small. For a process that has yet to read any rows.
void fit_to_memory(Resources& resources);

/// Lets that choose the allocator too, through the environment: for a process that is ours, and not a host's.
void let_memory_choose_allocator();

}  // namespace millrace
