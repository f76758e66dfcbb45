#include "pipelines/history/trigger_log.h"

#include "pipelines/status.h"

namespace millrace {

bool TriggerLog::add_firing(const Firing& firing, const std::string& occasion) {
  return history_.database().change(
             "INSERT OR IGNORE INTO trigger_runs (id, profile, trigger, type, occasion, fired, properties, status) "
             "VALUES (?, ?, ?, ?, ?, ?, ?, 'Running')",
             {firing.id, profile_, trigger_, firing.type, occasion, firing.time, firing.properties}) > 0;
}

void TriggerLog::end_firing(const std::string& id, std::string_view status, const std::string& message) {
  history_.database().change("UPDATE trigger_runs SET status = ?, message = ? WHERE id = ?", {status, message, id});
}

bool TriggerLog::is_cancelled(const std::string& firing_id) {
  return history_.database().value("SELECT status FROM trigger_runs WHERE id = ?", {firing_id}) ==
         run_status::cancelled;
}

WindowClaim TriggerLog::claim(TimeWindow window, std::int64_t most_running, const Firing& firing) {
  HistoryDatabase& database = history_.database();
  const auto decide = [&] {
    const Json known =
        database.value("SELECT status FROM windows WHERE profile = ? AND trigger = ? AND starts = ? AND ends = ?",
                       {profile_, trigger_, window.start, window.end});
    const std::string status = known.is_null() ? std::string(run_status::waiting) : known.get<std::string>();
    if (status == run_status::running) return WindowClaim::taken;
    if (status != run_status::waiting) return WindowClaim::ended;
    const Json running = database.value(
        "SELECT count(*) FROM windows INDEXED BY windows_by_owner "
        "WHERE owner IS NOT NULL AND profile = ? AND trigger = ?",
        {profile_, trigger_});
    return running >= most_running ? WindowClaim::no_room : WindowClaim::granted;
  };
  WindowClaim claim{};
  database.transaction([&] {
    claim = decide();
    if (claim != WindowClaim::granted) return;
    database.change(
        "REPLACE INTO windows (profile, trigger, starts, ends, status, owner, trigger_run_id) "
        "VALUES (?, ?, ?, ?, 'Running', ?, ?)",
        {profile_, trigger_, window.start, window.end, history_.owner(), firing.id});
    add_firing(firing, firing.id);
  });
  return claim;
}

bool TriggerLog::reclaim(const std::string& firing_id) {
  HistoryDatabase& database = history_.database();
  if (database.change("UPDATE windows SET status = 'Running', owner = ? "
                      "WHERE trigger_run_id = ? AND status NOT IN ('Running', 'Succeeded')",
                      {history_.owner(), firing_id}) > 0) {
    return true;
  }
  if (database.value("SELECT status FROM windows WHERE trigger_run_id = ?", {firing_id}) != run_status::running)
    return false;
  throw Error("conflict", "the run's window is running, or is about to be tried again");
}

void TriggerLog::release(const std::string& firing_id, std::string_view status, const std::string& message) {
  history_.database().transaction([&] {
    history_.database().change("UPDATE windows SET status = ?, owner = NULL WHERE trigger_run_id = ?",
                               {status, firing_id});
    end_firing(firing_id, status == run_status::waiting ? run_status::cancelled : status, message);
  });
}

void TriggerLog::reopen(TimeWindow span, bool also_succeeded) {
  history_.database().change(
      "UPDATE windows SET status = 'Waiting' WHERE profile = ? AND trigger = ? AND starts BETWEEN ? AND ?4 "
      "AND ends <= ?4 AND owner IS NULL AND (? OR status != 'Succeeded')",
      {profile_, trigger_, span.start, span.end, std::int64_t{also_succeeded}});
}

std::map<TimeWindow, std::string> TriggerLog::windows(TimeWindow span) {
  const auto time = [](const Json& ticks) { return Instant(Duration(ticks.get<std::int64_t>())); };
  std::map<TimeWindow, std::string> statuses;
  for (const Json& row : history_.database().query(
           "SELECT starts, ends, status FROM windows WHERE profile = ? AND trigger = ? AND starts BETWEEN ? AND ?4 "
           "AND ends <= ?4",
           {profile_, trigger_, span.start, span.end})) {
    statuses.emplace(TimeWindow{time(row["starts"]), time(row["ends"])}, row["status"].get<std::string>());
  }
  return statuses;
}

Json::array_t TriggerLog::window_firings(TimeWindow span) {
  return history_.database().query(
      "SELECT starts AS time, ends AS \"end\", w.status, t.id AS triggerRunId, t.message, t.pipelines "
      "FROM windows AS w LEFT JOIN trigger_runs AS t ON t.id = w.trigger_run_id "
      "WHERE w.profile = ? AND w.trigger = ? AND starts >= ? AND starts < ?",
      {profile_, trigger_, span.start, span.end});
}

Json::array_t TriggerLog::firings(TimeWindow span) {
  return history_.database().query(
      "SELECT fired + 0 AS time, status, id AS triggerRunId, message, pipelines FROM trigger_runs "
      "WHERE profile = ? AND trigger = ? AND fired >= ? AND fired < ? ORDER BY fired",
      {profile_, trigger_, span.start, span.end});
}

}  // namespace millrace
