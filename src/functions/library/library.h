#pragma once

#include "functions/function.h"

/// Each file of this folder declares one group of functions.
namespace millrace {

Functions aggregate_functions();
Functions arithmetic_functions();
Functions byte_functions();
Functions cached_lookup_functions();
Functions collection_functions();
Functions column_functions();
Functions comparison_functions();
Functions conversion_functions();
Functions date_functions();
Functions escape_functions();
Functions generator_functions();
Functions hash_functions();
Functions lambda_functions();
Functions logic_functions();
Functions mathematics_functions();
Functions pattern_functions();
Functions similarity_functions();
Functions text_functions();
Functions text_search_functions();
Functions window_functions();

}  // namespace millrace
