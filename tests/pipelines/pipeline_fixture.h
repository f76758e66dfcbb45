#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <functional>
#include <thread>

#include "factory/scratch_factory.h"
#include "support/command.h"

namespace millrace {

/// Each of `after` is `UPSTREAM` or `UPSTREAM:CONDITION,CONDITION`.
Json activity(const std::string& name, const std::string& type, const Json& settings,
              const std::vector<std::string>& after = {});
Json wait_activity(const std::string& name, int seconds = 0, const std::vector<std::string>& after = {});
Json fail_activity(const std::string& name, const std::vector<std::string>& after = {});
/// Fails if `condition` holds. The Fail inside it is named `NAME failure`.
Json fail_if(const std::string& name, const std::string& condition, const std::vector<std::string>& after = {});
/// Appends to the variable `list`.
Json append_activity(const std::string& name, const Json& value, const std::vector<std::string>& after = {});
/// Sets the variable `copy`, by default to `list`.
Json copy_list(const std::string& name, const std::vector<std::string>& after,
               const Json& value = "@variables('list')");
Json with(Json object, const Json& more);

bool has(const std::string& text, std::string_view part);
/// Whether `condition` comes to hold within a generous time.
bool eventually(const std::function<bool()>& condition);

/// Runs pipelines through the command line.
class PipelineFixture : public ScratchFactory {
 protected:
  /// It has the array variables `list` and `copy`.
  void pipeline(const std::string& name, const std::vector<Json>& activities, const Json& more = Json::object()) const;

  /// `millrace COMMAND FACTORY ARGUMENTS... --json`. It sets `outcome`.
  Json command(const std::string& name, const std::vector<std::string>& arguments = {});
  /// With `--skip-waits`. Gives the run's record, which is also kept in `last_run`.
  Json run(std::vector<std::string> arguments);

  /// The last record of an activity in `last_run`.
  Json record(const std::string& name) const;
  /// `NAME=STATUS` for each record in `last_run`, sorted; a star marks one that was kept from an earlier run.
  std::string statuses() const;
  /// All that lies in the history's folder.
  std::string history_bytes() const;

  Outcome outcome;
  Json last_run;
};

}  // namespace millrace
