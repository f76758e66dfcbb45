#pragma once

#include "types/batch.h"

namespace millrace {

/// A type that holds the values of both: a wider number, a struct with the fields of both, or else string.
TypePtr type_that_holds(const TypePtr& left, const TypePtr& right);

}  // namespace millrace
