#include "pipelines/earlier_run.h"

#include <algorithm>

#include "base/text.h"
#include "pipeline_expressions/value.h"
#include "pipelines/status.h"
#include "pipelines/variables.h"

namespace millrace {

namespace {

EarlierRun::Attempt attempt_in(Json& row) {
  const auto time = [&](const char* column) { return instant_of(row[column].get<std::string>(), column); };
  EarlierRun::Attempt attempt{{row["id"], row["name"], row["type"], row["status"], time("started"),
                               time(row["ended"].is_null() ? "started" : "ended"), std::move(row["error"])},
                              row["number"],
                              row["path"],
                              std::move(row["input"])};
  if (row["is_withheld"] == false && !row["output"].is_null()) attempt.output = std::move(row["output"]);
  return attempt;
}

}  // namespace

EarlierRun::EarlierRun(History& history, const Recovery& recovery, const Resource& pipeline) {
  if (!recovery.keeps_successes) return;
  const std::string definition = ascii_lower(pipeline_expressions::to_text(pipeline.properties));
  for (Json& row : history.database().query(
           "SELECT * FROM activities WHERE run = (SELECT number FROM runs WHERE id = ?) ORDER BY number",
           {recovery.run_id})) {
    Attempt& attempt = attempts_[row["path"]] = attempt_in(row);
    attempt.lacks_secret =
        row["is_withheld"] == true && (PipelineVariables::are_changed_by(attempt.type) ||
                                       definition.find("'" + ascii_lower(attempt.name) + "'") != std::string::npos);
    if (row["skips_dependents"] == true || equal_ignoring_case(attempt.name, recovery.start_activity)) {
      repeat_with_holders(attempt.path);
    }
  }
}

void EarlierRun::repeat_with_holders(const std::string& path) {
  if (const auto found = attempts_.find(path); found != attempts_.end()) found->second.is_repeated = true;
  if (const std::size_t end = path.rfind('/'); end != std::string::npos) repeat_with_holders(path.substr(0, end));
}

const EarlierRun::Attempt* EarlierRun::find(const std::string& path) const {
  const auto found = attempts_.find(path);
  return found == attempts_.end() ? nullptr : &found->second;
}

bool EarlierRun::succeeded(const std::string& path) const {
  const Attempt* attempt = find(path);
  return attempt != nullptr && attempt->status == run_status::succeeded && !attempt->is_repeated;
}

std::vector<const EarlierRun::Attempt*> EarlierRun::success_at(const std::string& path) const {
  if (!succeeded(path)) return {};
  std::vector<const Attempt*> attempts{find(path)};
  const std::string inside = path + "/";
  for (auto next = attempts_.lower_bound(inside); next != attempts_.end() && next->first.starts_with(inside); ++next) {
    attempts.push_back(&next->second);
  }
  if (std::ranges::any_of(attempts, &Attempt::lacks_secret)) return {};
  std::ranges::sort(attempts, {}, &Attempt::number);
  return attempts;
}

}  // namespace millrace
