#pragma once

#include <vector>

#include "designer/row_shapes.h"

/// The rows that the lists in steps' forms can have. Each list ends with a shape that fits anything.
namespace millrace::designer::shapes {

using Shapes = std::vector<RowShape>;

Shapes any_argument();
Shapes condition();
Shapes columns();
/// `name = value`, and patterns.
Shapes named_values(const Label& left, const Label& value);
Shapes derived_columns();
Shapes group_keys();
Shapes sort_keys();
Shapes comparisons();
Shapes split_branches();
Shapes row_marks();
Shapes commits();
Shapes assertions();
Shapes typed_columns(const std::string& initial_type);
Shapes conversions(const std::string& initial_type);
Shapes pivot_key();
Shapes partitioning();
/// Conditions on a column, each with an `ACTION`: `include` or `exclude`.
Shapes field_rules();
Shapes parameters();

}  // namespace millrace::designer::shapes
