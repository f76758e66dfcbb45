#pragma once

#include "engine/sorter/sorter.h"

namespace millrace {

/// Keeps batches as they are for as long as they come in order. If one does not, all go to `sorter`.
std::unique_ptr<Gathering> unless_presorted(std::unique_ptr<Gathering> sorter, SortOrder order,
                                            const Resources& resources);

}  // namespace millrace
