#include "cluster/task_report.h"

#include "base/caught.h"
#include "formats/file_cuts.h"
#include "types/type_names.h"

namespace millrace {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StepFigures, rows, seconds, spilled_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Diagnostic, code, message, file, line, column, excerpt, underline, notes, hint)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Conversions, converted, lost, lost_digits, first_lost, first_lost_in)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TaskReport, end, error, records, tally, left_out, steps, traces, rows, bytes)

TaskReport TaskReport::of_failure() {
  try {
    throw;
  } catch (const DriftFound&) {
    return {.end = End::drift};
  } catch (const WrongPart&) {
    return {.end = End::wrong_part};
  } catch (const TooMuchToCollect&) {
    return {.end = End::too_much};
  } catch (const std::exception&) {
    return {.end = End::error, .error = caught_diagnostic()};
  }
}

bool TaskReport::may_pass() const {
  return error.code == "unreachable" || error.code == "work-directory" || error.code == "out-of-memory";
}

Json TaskReport::to_json() const {
  Json json = *this;
  json["result"] = result;
  for (const auto& [path, conversions] : tally) {
    if (conversions.type) json["tally"][path]["type"] = type_to_json(*conversions.type);
  }
  return json;
}

TaskReport TaskReport::from_json(const Json& json) {
  TaskReport report = json;
  report.result = json.at("result");
  for (auto& [path, conversions] : report.tally) {
    const Json& stored = json.at("tally").at(path);
    if (stored.contains("type")) conversions.type = type_from_json(stored.at("type"));
  }
  return report;
}

}  // namespace millrace
