#pragma once

#include <string>
#include <vector>

#include "formats/documents/shape.h"
#include "script/syntax.h"

namespace millrace {

/// The patterns for dates and timestamps that do not declare their own.
struct DefaultPatterns {
  TextPatterns dates;
  TextPatterns timestamps;
};

/// Whether `name` is `_value_`, in any namespace.
bool names_text(const std::string& name);

/// The fields that `name as type, ...` declares. docs/flows.md lists the special names and formats.
std::vector<Field> declared_fields(const std::vector<script::Node>& declarations, const DefaultPatterns& patterns,
                                   bool is_xml);

/// Adds to `field` whatever the documents hold at `node` and it lacks, named as Data Factory names it.
/// With no `types`, new leaves are strings.
void add_drifted_fields(Field& field, const ShapeNode& node, const Layout& layout, const TypePreference* types);

}  // namespace millrace
