#pragma once

#include "jobs/convert/tables.h"

namespace millrace {

/// Adds `--sort` and `--distinct`. It first reads the keys that are text, to learn whether they are numbers or dates.
void add_sort(Graph& graph, Table& table, const ConvertRequest& request, const JobSettings& settings,
              JobReport& report);

}  // namespace millrace
