#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "cli/command_line.h"
#include "transforms/registry.h"

namespace millrace {

struct Outcome {
  int status = 0;
  std::string results;
  std::string messages;
};

/// Runs the command line inside this process.
inline Outcome run_millrace(std::vector<std::string> arguments, const JobSettings& settings = {}) {
  std::ostringstream results;
  std::ostringstream messages;
  Console console(results, messages, false);
  const int status = run_command_line(std::move(arguments), settings, console);
  return {status, results.str(), messages.str()};
}

/// Ways to run a job, none of which may change its result: plainly; and on several threads with a cut almost
/// everywhere, from a plan that has been through JSON.
inline std::vector<JobSettings> varied_settings() {
  std::vector<JobSettings> all(1);
  for (const int morsel_bytes : {4, 23, 90}) {
    all.push_back({.resources = {.threads = 4, .morsel_bytes = morsel_bytes}, .on_plan = [](Plan& plan) {
                     plan = Plan::from_json(Json::parse(plan.to_json().dump()), load_step);
                   }});
  }
  return all;
}

}  // namespace millrace
