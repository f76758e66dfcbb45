#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pipelines/history/history.h"

/// Reads the history in the shapes of Data Factory's REST API, which `millrace runs` prints too.
namespace millrace {

/// The operands are Data Factory's, such as `PipelineName` and `Status`.
struct HistoryFilter {
  std::string operand;
  std::vector<std::string> values;
  bool is_negated = false;
};

struct HistoryOrder {
  std::string operand;
  bool is_descending = false;
};

struct HistoryQuery {
  std::vector<HistoryFilter> filters;
  Instant updated_after = Instant::min();
  Instant updated_before = Instant::max();
  std::vector<HistoryOrder> order;
  /// Decides where `order` does not.
  bool is_newest_first = false;
  std::int64_t offset = 0;
  /// Negative for all.
  std::int64_t limit = -1;
};

Json::array_t find_pipeline_runs(History& history, const HistoryQuery& query);
Json::array_t find_activity_runs(History& history, const std::string& run_id, const HistoryQuery& query = {});
Json::array_t find_trigger_runs(History& history, const HistoryQuery& query);

/// These fail if there is no such run.
Json pipeline_run(History& history, const std::string& run_id);
Json trigger_run(History& history, const std::string& trigger, const std::string& trigger_run_id);

}  // namespace millrace
