#pragma once

#include "functions/function.h"

/// Each file of this folder declares one group of functions.
namespace millrace {

Functions arithmetic_functions();
Functions collection_functions();
Functions column_functions();
Functions comparison_functions();
Functions conversion_functions();
Functions logic_functions();
Functions text_functions();
Functions text_search_functions();

}  // namespace millrace
