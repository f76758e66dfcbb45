#include <algorithm>

#include "base/text.h"
#include "factory/json_access.h"
#include "pipeline_expressions/value.h"
#include "pipelines/activities/activities.h"
#include "pipelines/activities/setting_values.h"
#include "pipelines/attempt.h"
#include "pipelines/settings.h"

namespace millrace {
namespace {

using namespace std::chrono_literals;
using pipeline_expressions::describe;
using pipeline_expressions::to_text;

constexpr std::size_t most_items = 100'000;
constexpr std::int64_t default_batch = 20;
constexpr std::int64_t largest_batch = 50;
constexpr Duration default_until_timeout = std::chrono::days(7);
/// An Until that never waits would fill the disk with history long before its timeout.
constexpr std::int64_t most_turns_without_a_wait = 100'000;

/// `kind` is as `Json::type_name` spells it.
Json of_kind(Json value, std::string_view kind, std::string_view setting) {
  if (value.type_name() == kind) return value;
  throw Error("wrong-type", "`{}` must be of type {}, but is {}", setting, kind, describe(value));
}

std::int64_t count_setting(ActivityAttempt& attempt, std::string_view name, std::int64_t fallback) {
  return count_property(setting_object(attempt, name), name, fallback);
}

Json succeed_unless(const std::optional<ActivityFailure>& inner) {
  if (!inner) return Json::object();
  throw InnerFailure("ActionFailed",
                     fmt::format("Activity failed because an inner activity failed; Inner activity name: {}, Error: {}",
                                 inner->target, inner->message),
                     inner->cause);
}

Json run_branch(ActivityAttempt& attempt, std::size_t branch) {
  return succeed_unless(attempt.run_list(attempt.bodies().at(branch), attempt.place_inside(std::to_string(branch))));
}

Json if_condition(ActivityAttempt& attempt) {
  return run_branch(attempt, of_kind(attempt.setting("expression"), "boolean", "expression") == true ? 0 : 1);
}

Json switch_on(ActivityAttempt& attempt) {
  const std::string_view setting = attempt.written("on").is_null() ? "expression" : "on";
  const Json value = of_kind(attempt.setting(setting), "string", setting);
  const Json::array_t& cases = array_property(property(attempt.definition(), "typeProperties"), "cases");
  const auto matches = [&](const Json& branch) { return value == text_property(branch, "value"); };
  return run_branch(attempt, std::ranges::find_if(cases, matches) - cases.begin());
}

Json items_of(ActivityAttempt& attempt) {
  Json items = of_kind(attempt.evaluate(attempt.written("items")), "array", "items");
  attempt.input()["ItemsCount"] = items.size();
  return items;
}

/// By content, so that a resumed run knows an item again though the list has come in another order.
std::vector<std::string> turn_names(const Json& items) {
  std::map<std::size_t, int> seen;
  std::vector<std::string> names;
  for (const Json& item : items) {
    const std::size_t hash = std::hash<std::string>()(to_text(item));
    names.push_back(fmt::format("{:x}.{}", hash, seen[hash]++));
  }
  return names;
}

Json for_each(ActivityAttempt& attempt) {
  const Json items = items_of(attempt);
  if (items.size() > most_items) {
    throw Error("limit", "a ForEach takes at most {} items, and this one has {}", most_items, items.size());
  }
  const std::int64_t batch =
      flag_setting(attempt, "isSequential", false) ? 1 : count_setting(attempt, "batchCount", default_batch);
  const std::size_t workers = std::min<std::size_t>(std::clamp<std::int64_t>(batch, 1, largest_batch), items.size());
  const std::vector<std::string> turns = turn_names(items);
  std::atomic<std::size_t> next{0};
  std::mutex mutex;
  std::size_t first_failed = items.size();
  std::optional<ActivityFailure> first_failure;
  const auto work = [&] {
    for (std::size_t index = next++; index < items.size(); index = next++) {
      attempt.check_stop();
      ListPlace place = attempt.place_inside(turns[index]).shared_by(workers);
      ActivityScope scope{.outer = place.scope, .item = &items[index]};
      place.scope = &scope;
      place.is_in_loop = true;
      auto failure = attempt.run_list(attempt.bodies().front(), place);
      const std::scoped_lock lock(mutex);
      if (!failure || index > first_failed) continue;
      failure->cause.notes.push_back(fmt::format("for item {} of {}", index + 1, items.size()));
      first_failed = index;
      first_failure = std::move(failure);
    }
  };
  TaskGroup tasks(attempt.runner().clock());
  for (std::size_t worker = 1; worker < workers; ++worker) tasks.spawn(work);
  work();
  tasks.finish();
  return succeed_unless(first_failure);
}

Json until(ActivityAttempt& attempt) {
  const Duration timeout = timespan_of(attempt.setting("timeout"), default_until_timeout, "`timeout`");
  const Stop stop(&attempt.stop(), attempt.now() + timeout);
  for (std::int64_t turn = 0, quick_turns = 0; quick_turns < most_turns_without_a_wait; ++turn) {
    ListPlace place = attempt.place_inside(std::to_string(turn));
    place.stop = &stop;
    place.is_in_loop = true;
    const Instant start = attempt.now();
    const auto failure = attempt.run_list(attempt.bodies().front(), place);
    attempt.check_stop();
    const bool was_cut_short = failure && stop.requested();
    if (!was_cut_short && of_kind(attempt.setting("expression"), "boolean", "expression") == true) {
      return succeed_unless(failure);
    }
    if (stop.requested()) {
      throw Error(timed_out_code, "the condition was still false after {} s",
                  std::chrono::duration<double>(timeout).count());
    }
    quick_turns = attempt.now() - start < 1s ? quick_turns + 1 : 0;
  }
  throw Error("limit", "the condition was still false after {} turns that took no time", most_turns_without_a_wait)
      .hint("check the condition, or put a Wait in the loop");
}

Json filter(ActivityAttempt& attempt) {
  Json items = items_of(attempt);
  Json kept = Json::array();
  for (Json& item : items) {
    attempt.check_stop();
    const Json holds = of_kind(attempt.evaluate_for_item(attempt.written("condition"), item), "boolean", "condition");
    if (holds == true) kept.push_back(std::move(item));
  }
  Json output{{"ItemsCount", items.size()}, {"FilteredItemsCount", kept.size()}};
  output["Value"] = std::move(kept);
  return output;
}

Json wait(ActivityAttempt& attempt) {
  attempt.sleep(std::chrono::seconds(count_setting(attempt, "waitTimeInSeconds", 0)));
  return Json::object();
}

Json fail(ActivityAttempt& attempt) {
  const auto text_or = [&](std::string_view setting, const char* fallback) -> std::string {
    const Json value = attempt.setting(setting);
    const bool is_usable = value.is_string() && to_text(value).find_first_not_of(" \t\r\n") != std::string::npos;
    return is_usable ? to_text(value) : fallback;
  };
  const std::string message = text_or("message", "the Fail activity's `message` is empty or is not a string");
  throw Error(text_or("errorCode", "ErrorCodeNotString"), "{}", message);
}

Json execute_pipeline(ActivityAttempt& attempt) {
  const auto pipeline = Reference::from_json(attempt.setting("pipeline"));
  if (!pipeline) throw Error("bad-definition", "the activity names no `pipeline`");
  const bool waits = flag_setting(attempt, "waitOnCompletion", false);
  RunRequest request = attempt.child_request(pipeline->name);
  request.arguments = attempt.setting("parameters");
  Runner& runner = attempt.runner();
  if (!waits) return {{"pipelineName", pipeline->name}, {"pipelineRunId", runner.start_unattended(std::move(request))}};
  const std::shared_ptr<PipelineRun> child = runner.start(std::move(request));
  Json output{{"pipelineName", pipeline->name}, {"pipelineRunId", child->id()}};
  attempt.set_output_on_failure(output);
  const Stop& stop = attempt.stop();
  runner.clock().wait_until(stop.deadline(), [&] { return child->has_ended() || stop.requested(); });
  if (!child->has_ended()) {
    // Whether a cancelled run's children go on is for whoever cancelled it to say.
    if (attempt.now() >= stop.deadline()) runner.cancel(child->id(), true);
    attempt.check_stop();
  }
  if (!child->return_value().is_null()) output["pipelineReturnValue"] = child->return_value();
  const auto& failure = child->failure();
  if (!failure) return output;
  attempt.set_output_on_failure(output);
  throw InnerFailure(failure->code, failure->summary(), failure->cause);
}

Json returned_members(ActivityAttempt& attempt, const Json& pairs);

/// `typed` is `{"type": ..., "content": ...}`.
Json returned_value(ActivityAttempt& attempt, const Json& typed) {
  if (!typed.is_object() || !typed.contains("type") || typed.contains("value")) return attempt.evaluate(typed);
  const std::string type = ascii_lower(text_property(typed, "type"));
  const Json& content = property(typed, "content");
  if (type == "object" && content.is_array()) return returned_members(attempt, content);
  if (type == "array" && content.is_array()) {
    Json items = Json::array();
    for (const Json& item : content) items.push_back(returned_value(attempt, item));
    return items;
  }
  Json value = type == "null" ? Json() : attempt.evaluate(content);
  return value.is_string() ? typed_value(value, type).value_or(value) : value;
}

Json returned_members(ActivityAttempt& attempt, const Json& pairs) {
  Json members = Json::object();
  for (const Json& pair : of_kind(pairs, "array", "value")) {
    members[text_property(pair, "key")] = returned_value(attempt, property(pair, "value"));
  }
  return members;
}

Json set_variable(ActivityAttempt& attempt) {
  const std::string name = to_text(attempt.setting("variableName"));
  if (flag_setting(attempt, "setSystemVariable", false)) {
    attempt.input()["value"] = returned_members(attempt, attempt.written("value"));
  } else {
    attempt.input()["value"] = attempt.evaluate_for_variable(attempt.written("value"), name);
  }
  attempt.change_variable();
  return {{"name", name}, {"value", attempt.input()["value"]}};
}

Json append_variable(ActivityAttempt& attempt) {
  attempt.setting("variableName");
  attempt.setting("value");
  attempt.change_variable();
  return Json::object();
}

}  // namespace

ControlActivity find_control_activity(std::string_view type) {
  static const std::map<std::string, ControlActivity> activities{{"appendvariable", append_variable},
                                                                 {"executepipeline", execute_pipeline},
                                                                 {"fail", fail},
                                                                 {"filter", filter},
                                                                 {"foreach", for_each},
                                                                 {"ifcondition", if_condition},
                                                                 {"setvariable", set_variable},
                                                                 {"switch", switch_on},
                                                                 {"until", until},
                                                                 {"wait", wait}};
  const auto found = activities.find(ascii_lower(type));
  return found == activities.end() ? nullptr : found->second;
}

}  // namespace millrace
