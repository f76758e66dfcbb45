#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/console.h"
#include "pipelines/workspace.h"

namespace millrace {

/// The arguments of the commands that take a factory.
struct FactoryRequest {
  WorkspaceOptions workspace;
  std::string name;
  std::vector<std::string> parameters;

  std::string step;
  std::int64_t rows = 20;

  std::string parameters_file;
  std::string resume;
  std::string as_trigger;
  std::string event;
  std::string now;
  bool skips_waits = false;

  std::string from;
  std::string until;
  bool reruns = false;

  std::string pipeline;
  std::string status;
  std::string trigger;
  std::int64_t limit = 20;
  bool cancels = false;
  std::string prune;

  std::string host = "127.0.0.1";
  int port = 8642;
  bool starts_triggers = false;
};

/// Those that give a value give whether the work succeeded, having said why not.
bool run_command(const FactoryRequest& request, const JobSettings& settings, Console& console);
void preview_command(const FactoryRequest& request, const JobSettings& settings, Console& console);
bool backfill_command(const FactoryRequest& request, const JobSettings& settings, Console& console);
void runs_command(const FactoryRequest& request, Console& console);
void serve_command(const FactoryRequest& request, const JobSettings& settings, Console& console);

}  // namespace millrace
