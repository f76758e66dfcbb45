#include "pipelines/earlier_run.h"

#include <algorithm>

#include "base/text.h"
#include "pipeline_expressions/value.h"
#include "pipelines/status.h"
#include "pipelines/variables.h"

namespace millrace {

EarlierRun::EarlierRun(History& history, const Recovery& recovery, const Resource& pipeline) {
  if (!recovery.keeps_successes) return;
  const std::string definition = ascii_lower(pipeline_expressions::to_text(pipeline.properties));
  std::map<std::string, bool> is_quoted;
  for (Json& row : history.database().query(
           "SELECT * FROM activities WHERE run = (SELECT number FROM runs WHERE id = ?) ORDER BY number",
           {recovery.run_id})) {
    Attempt attempt{row["number"],
                    row["id"],
                    row["path"],
                    row["name"],
                    row["type"],
                    row["status"],
                    std::move(row["input"]),
                    std::move(row["output"]),
                    std::move(row["error"]),
                    row["is_withheld"]};
    if (attempt.is_withheld && !is_quoted.contains(attempt.name)) {
      is_quoted[attempt.name] = definition.find("'" + ascii_lower(attempt.name) + "'") != std::string::npos;
    }
    // The history holds no secret, so one that a variable or an expression needs is fetched anew.
    attempt.must_run_again =
        attempt.is_withheld && (PipelineVariables::are_changed_by(attempt.type) || is_quoted[attempt.name]);
    attempts_[row["path"]] = attempt;
    if (row["skips_dependents"] == true || equal_ignoring_case(attempt.name, recovery.start_activity)) {
      attempts_[attempt.path].status = run_status::waiting;
    }
  }
  // Nor has what holds such an activity succeeded.
  for (const auto& [path, attempt] : attempts_) {
    if (attempt.status != run_status::waiting) continue;
    for (std::size_t end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
      const auto holder = attempts_.find(path.substr(0, end));
      if (holder != attempts_.end()) holder->second.status = run_status::waiting;
    }
  }
}

const EarlierRun::Attempt* EarlierRun::find(const std::string& path) const {
  const auto found = attempts_.find(path);
  return found == attempts_.end() ? nullptr : &found->second;
}

bool EarlierRun::succeeded(const std::string& path) const {
  const Attempt* attempt = find(path);
  return attempt != nullptr && attempt->status == run_status::succeeded;
}

std::vector<const EarlierRun::Attempt*> EarlierRun::success_at(const std::string& path) const {
  if (!succeeded(path)) return {};
  std::vector<const Attempt*> attempts{find(path)};
  const std::string inside = path + "/";
  for (auto next = attempts_.lower_bound(inside); next != attempts_.end() && next->first.starts_with(inside); ++next) {
    attempts.push_back(&next->second);
  }
  if (std::ranges::any_of(attempts, &Attempt::must_run_again)) return {};
  std::ranges::sort(attempts, {}, &Attempt::number);
  return attempts;
}

}  // namespace millrace
