#include "pipelines/pipeline_fixture.h"

#include "base/text.h"

namespace millrace {

Json activity(const std::string& name, const std::string& type, const Json& settings,
              const std::vector<std::string>& after) {
  Json json{{"name", name}, {"type", type}, {"typeProperties", settings}};
  for (const std::string& dependency : after) {
    const std::vector<std::string> parts = split_text(dependency + ":Succeeded", ':');
    json["dependsOn"].push_back({{"activity", parts[0]}, {"dependencyConditions", split_text(parts[1], ',')}});
  }
  return json;
}

Json wait_activity(const std::string& name, int seconds, const std::vector<std::string>& after) {
  return activity(name, "Wait", {{"waitTimeInSeconds", seconds}}, after);
}

Json fail_activity(const std::string& name, const std::vector<std::string>& after) {
  return activity(name, "Fail", {{"message", "it broke"}, {"errorCode", "E1"}}, after);
}

Json fail_if(const std::string& name, const std::string& condition, const std::vector<std::string>& after) {
  return activity(name, "IfCondition",
                  {{"expression", condition}, {"ifTrueActivities", Json::array({fail_activity(name + " failure")})}},
                  after);
}

Json append_activity(const std::string& name, const Json& value, const std::vector<std::string>& after) {
  return activity(name, "AppendVariable", {{"variableName", "list"}, {"value", value}}, after);
}

Json copy_list(const std::string& name, const std::vector<std::string>& after, const Json& value) {
  return activity(name, "SetVariable", {{"variableName", "copy"}, {"value", value}}, after);
}

Json with(Json object, const Json& more) {
  object.update(more, true);
  return object;
}

bool has(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

bool eventually(const std::function<bool()>& condition) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

void PipelineFixture::pipeline(const std::string& name, const std::vector<Json>& activities, const Json& more) const {
  const Json array{{"type", "Array"}};
  define("pipeline/" + name,
         with({{"activities", activities}, {"variables", {{"list", array}, {"copy", array}}}}, more).dump());
}

Json PipelineFixture::command(const std::string& name, const std::vector<std::string>& arguments) {
  std::vector<std::string> all{name, scratch.root(), "--json"};
  all.insert(all.end(), arguments.begin(), arguments.end());
  outcome = run_millrace(all, {.resources = {.threads = 2}});
  return Json::parse(outcome.results, nullptr, false);
}

Json PipelineFixture::run(std::vector<std::string> arguments) {
  arguments.emplace_back("--skip-waits");
  return last_run = command("run", arguments)["run"];
}

Json PipelineFixture::record(const std::string& name) const {
  Json found;
  for (const Json& entry : last_run.at("activities")) {
    if (entry["activityName"] == name) found = entry;
  }
  return found;
}

std::string PipelineFixture::statuses() const {
  if (last_run.is_null()) return outcome.messages;
  std::multiset<std::string> entries;
  for (const Json& entry : last_run["activities"]) {
    entries.insert(fmt::format("{}={}{}", entry["activityName"].get<std::string>(), entry["status"].get<std::string>(),
                               entry["isReused"] == true ? "*" : ""));
  }
  return fmt::to_string(fmt::join(entries, " "));
}

std::string PipelineFixture::history_bytes() const {
  std::string bytes;
  for (const std::string& entry : scratch.entries()) {
    if (entry.starts_with("data/.millrace/")) bytes += scratch.read(entry);
  }
  return bytes;
}

}  // namespace millrace
