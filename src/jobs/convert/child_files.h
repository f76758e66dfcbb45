#pragma once

#include <string>
#include <vector>

#include "jobs/convert/tables.h"

namespace millrace {

/// `out.csv` and `lines` give `out.lines.csv`.
std::string child_path(const std::string& output, const std::string& table);

/// Fails if the output that is replaced has a child table that is none of `tables`. Its keys would fit the new rows.
void refuse_stale_children(const std::vector<Table>& tables, const ConvertRequest& request, const Resources& resources);

}  // namespace millrace
