#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/console.h"

namespace millrace {

/// The arguments of the commands that take a factory.
struct FactoryRequest {
  std::string factory;
  std::string name;
  std::vector<std::string> parameters;
  std::string data;
  std::vector<std::string> connections;

  std::string step;
  std::int64_t rows = 20;
};

void run_command(const FactoryRequest& request, const JobSettings& settings, Console& console);
void preview_command(const FactoryRequest& request, const JobSettings& settings, Console& console);

}  // namespace millrace
