#include "pipelines/attempt.h"

#include "base/caught.h"
#include "base/text.h"
#include "factory/credentials.h"
#include "factory/json_access.h"
#include "jobs/mocked_sources.h"
#include "pipeline_expressions/guid.h"
#include "pipeline_expressions/value.h"
#include "pipelines/activities/activities.h"
#include "pipelines/activities/mocked.h"
#include "pipelines/settings.h"
#include "stores/link_fence.h"

namespace millrace {
namespace {

using namespace std::chrono_literals;

constexpr Duration default_timeout = 12h;
constexpr std::int64_t default_retry_seconds = 30;
/// With `--skip-waits`, the real time that a caller has to call back.
constexpr auto callback_grace = 5s;
constexpr std::size_t largest_recorded_bytes = std::size_t{16} << 20;

/// An activity that only waits has a timeout of its own, and a loop's activities each have theirs.
bool has_default_timeout(const std::string& type) {
  return find_control_activity(type) == nullptr && !equal_ignoring_case(type, "Validation") &&
         !equal_ignoring_case(type, "WebHook");
}

std::string message_with_place(const Diagnostic& cause) {
  if (cause.file.empty() || !cause.excerpt.empty()) return cause.message;
  return fmt::format("{}{}: {}", cause.file, cause.line > 0 ? fmt::format(":{}", cause.line) : "", cause.message);
}

Json error_json(const ActivityFailure& failure) {
  return {{"errorCode", failure.code},
          {"message", failure.message},
          {"failureType", failure.code == "internal" ? "SystemError" : "UserError"},
          {"target", failure.target},
          {"details", failure.cause.to_text()}};
}

Json as_recorded(const Json& value, bool is_secure, const Secrets& secrets) {
  if (is_secure) return {{"secure", Secrets::mask}};
  const std::size_t bytes = pipeline_expressions::to_text(value).size();
  return bytes > largest_recorded_bytes ? Json{{"bytesNotRecorded", bytes}} : secrets.redact(value);
}

std::int64_t total_rows(const std::vector<RowCount>& counts, const Json& earlier) {
  std::int64_t rows = earlier.is_null() ? 0 : earlier.get<std::int64_t>();
  for (const RowCount& count : counts) rows += count.rows;
  return rows;
}

}  // namespace

ActivityAttempt::ActivityAttempt(PipelineRun& run, const Activity& activity, const ListPlace& place,
                                 std::int64_t number)
    : run_(run),
      activity_(activity),
      place_(place),
      number_(number),
      id_(pipeline_expressions::random_guid()),
      start_(now()),
      stop_(std::in_place, place.stop) {}

ActivityEnding ActivityAttempt::execute(std::optional<Duration>& retry_delay) {
  const std::string service = text_property(property(definition(), "linkedServiceName"), "referenceName");
  const std::int64_t row = runner().history().add_attempt(
      run_.number_, {id_, place_.path + name(), name(), activity_.type, service, number_}, start_);
  std::optional<ActivityFailure> failure;
  try {
    read_policy();
    output_ = perform();
  } catch (const std::exception&) {
    failure = failure_being_handled();
  }
  share_.reset();
  const bool is_worth_retrying = failure && status_ != run_status::cancelled && failure->code != "not-supported" &&
                                 failure->code != "unbound-address";
  if (is_worth_retrying && number_ < policy_.retries) retry_delay = policy_.retry_delay;
  record(row, failure);
  announce(failure, retry_delay);
  run_.set_result(*place_.scope, {id_, name(), activity_.type, std::string(status_), start_, now(),
                                  failure ? error_json(*failure) : Json(), std::move(output_)});
  return {failure ? Verdict::failed : Verdict::succeeded, failure, skips_dependents_ && !failure};
}

void ActivityAttempt::read_policy() {
  const Json policy = evaluate(property(definition(), "policy"));
  policy_.is_input_secure = flag_property(policy, "secureInput", false);
  policy_.is_output_secure = flag_property(policy, "secureOutput", false);
  // Both show the variable's value.
  if (PipelineVariables::are_changed_by(activity_.type) && (policy_.is_input_secure || policy_.is_output_secure)) {
    policy_.is_input_secure = policy_.is_output_secure = true;
  }
  const Duration timeout = timespan_of(property(policy, "timeout"),
                                       has_default_timeout(activity_.type) ? default_timeout : Duration(), "`timeout`");
  if (timeout > Duration()) {
    policy_.timeout = timeout;
    stop_.emplace(place_.stop, start_ + timeout);
  }
  policy_.retry_delay = std::chrono::seconds(count_property(policy, "retryIntervalInSeconds", default_retry_seconds));
  policy_.retries = count_property(policy, "retry", 0);
}

Json ActivityAttempt::perform() {
  const LinkFence fence(run_.request_.workspace->fenced_places);
  const std::shared_ptr<const Mocks>& mocks = run_.request_.workspace->mocks;
  if (const Mock* mock = mocks ? mocks->for_activity(run_.record_.pipeline, name(), activity_.type) : nullptr) {
    warn(Error(mocked_code, "`{}` is mocked", name()).in_file(mock->file).as_warning());
    const std::shared_ptr<void> watch = runner().watch(*stop_);
    return run_mock(*this, *mock, run_.next_turn_of(name()), input_);
  }
  if (const ControlActivity control = find_control_activity(activity_.type)) return control(*this);
  const ActivityType* type = find_activity_type(activity_.type);
  if (type == nullptr) throw unmocked(*this, activity_.type);
  const std::shared_ptr<void> watch = runner().watch(*stop_);
  return type->run(*this);
}

ActivityFailure ActivityAttempt::failure_being_handled() {
  ActivityFailure failure;
  try {
    throw;
  } catch (const InnerFailure& inner) {
    failure = inner.failure;
  } catch (const std::exception&) {
    const Diagnostic cause = caught_diagnostic();
    failure = {.code = cause.code, .message = message_with_place(cause), .cause = cause};
  }
  status_ = failure.code == timed_out_code ? run_status::timed_out : run_status::failed;
  if (place_.stop->requested()) {
    status_ = run_status::cancelled;
  } else if (stop_->requested() && policy_.timeout) {
    status_ = run_status::timed_out;
    const Error late(timed_out_code, "the activity did not end within its timeout of {} s",
                     std::chrono::duration<double>(*policy_.timeout).count());
    failure = {.code = std::string(timed_out_code), .message = late.what(), .cause = late.diagnostic()};
  }
  // A message may quote the input.
  Secrets in_input;
  if (policy_.is_input_secure) in_input.add_strings_in(input_);
  if (policy_.is_output_secure) in_input.add_strings_in(output_);
  for (const Secrets* secrets : {&run_.secrets(), &in_input}) {
    failure = {secrets->redact_text(failure.code), secrets->redact_text(failure.message), name(),
               secrets->redact(failure.cause)};
  }
  failure.cause.notes.push_back(fmt::format("in the activity `{}` of the pipeline `{}`, defined in {}", name(),
                                            run_.record_.pipeline, run_.definition_.resource->file));
  return failure;
}

void ActivityAttempt::record(std::int64_t row, const std::optional<ActivityFailure>& failure) {
  Secrets& secrets = run_.secrets();
  const bool changes_variable = PipelineVariables::are_changed_by(activity_.type);
  // Later activities may pass these on in their own input.
  if (policy_.is_output_secure) secrets.add_strings_in(changes_variable ? property(input_, "value") : output_);
  AttemptEnd end{
      .status = status_,
      .input = as_recorded(changes_variable ? input_ : without_credentials(input_), policy_.is_input_secure, secrets),
      .output = as_recorded(output_, policy_.is_output_secure, secrets),
      .skips_dependents = skips_dependents_,
      .error = failure ? error_json(*failure) : Json(),
      .user_properties = secrets.redact(user_properties()),
      .rows_read = rows_read_,
      .rows_written = rows_written_,
      .is_mocked = is_mocked_};
  end.is_withheld = changes_variable ? end.input != input_ : end.output != output_;
  runner().history().end_attempt(row, end, now());
}

Json ActivityAttempt::user_properties() {
  Json values = Json::object();
  for (const Json& entry : array_property(definition(), "userProperties")) {
    Json& value = values[text_property(entry, "name")];
    try {
      value = evaluate(property(entry, "value"));
    } catch (const Error&) {
      // They are labels for the monitor, so one that fails is shown as it is written.
      value = property(entry, "value");
    }
  }
  return values;
}

void ActivityAttempt::announce(const std::optional<ActivityFailure>& failure, std::optional<Duration> retry_delay) {
  if (place_.is_in_loop && status_ != run_status::failed && status_ != run_status::timed_out) return;
  using Seconds = std::chrono::duration<double>;
  std::string line = fmt::format("{}{}: {} in {:.2f} s", std::string(2 * run_.request_.callers.size(), ' '), name(),
                                 status_, Seconds(now() - start_).count());
  if (is_mocked_) line += ", mocked";
  if (!rows_written_.is_null()) line += fmt::format(", rows written: {}", rows_written_.dump());
  if (failure && bodies().empty() && status_ != run_status::cancelled) line += ": " + failure->message;
  if (retry_delay) line += fmt::format("; trying again in {} s", Seconds(*retry_delay).count());
  runner().settings().on_attempt(line);
}

const Json& ActivityAttempt::written(std::string_view name) const {
  return property(property(definition(), "typeProperties"), name);
}

Json ActivityAttempt::setting(std::string_view name) {
  Json value = evaluate(written(name));
  if (!value.is_null()) input_[std::string(name)] = value;
  return value;
}

const FactoryContext& ActivityAttempt::factory() {
  if (factory_) return *factory_;
  // A dataset must not lose its default to a pipeline parameter of the same name. Flows have always been given all.
  given_ = run_.request_.given;
  if (!equal_ignoring_case(activity_.type, "ExecuteDataFlow")) given_.forget_used();
  const Workspace& workspace = *run_.request_.workspace;
  return factory_.emplace(workspace.factory, workspace.connections, given_);
}

const JobSettings& ActivityAttempt::job_settings() {
  if (job_settings_) return *job_settings_;
  share_.emplace(runner().budget(), place_.rivals, *stop_);
  JobSettings& settings = job_settings_.emplace(
      with_mocked_sources(runner().settings().job, run_.request_.workspace->mocks, run_.record_.pipeline, name()));
  if (runner().settings().now) settings.now = std::chrono::time_point_cast<std::chrono::system_clock::duration>(now());
  settings.resources.memory_bytes = share_->memory_bytes();
  settings.durability = run_.request_.durability;
  settings.resources.cancellation = stop_->token();
  settings.on_note = [this](const std::string& text) {
    runner().settings().job.on_note(run_.secrets().redact_text(text));
  };
  return settings;
}

void ActivityAttempt::check_stop() const {
  if (stop_->requested()) throw Error("cancelled", "the run was cancelled");
}

void ActivityAttempt::sleep(Duration duration) {
  sleep_for(runner().clock(), duration, *stop_);
  check_stop();
}

std::string ActivityAttempt::callback_address() {
  if (listener_.server) return listener_.address;
  listener_ = runner().settings().listen_for_callback([this](Json body) {
    std::call_once(first_call_, [&] { callback_body_ = std::move(body); });
    was_called_ = true;
    runner().clock().notify();
  });
  return listener_.address;
}

std::optional<Json> ActivityAttempt::await_callback(Duration timeout) {
  RunClock& clock = runner().clock();
  const Instant deadline = std::min(now() + timeout, stop_->deadline());
  const RunClock::Condition is_over = [&] { return was_called_ || stop_->requested() || now() >= deadline; };
  if (clock.skips_waits()) clock.pause(callback_grace, is_over);
  clock.wait_until(deadline, is_over);
  check_stop();
  return was_called_ ? std::optional<Json>(callback_body_) : std::nullopt;
}

void ActivityAttempt::warn(Diagnostic warning) {
  is_mocked_ = is_mocked_ || warning.code == mocked_code;
  warning.notes.push_back(fmt::format("in the activity `{}` of the pipeline `{}`", name(), run_.record_.pipeline));
  runner().settings().on_diagnostic(run_.secrets().redact(std::move(warning)));
}

void ActivityAttempt::report(JobReport report) {
  const Secrets& secrets = run_.secrets();
  for (Diagnostic& warning : std::exchange(report.warnings, {})) warn(std::move(warning));
  for (Diagnostic& skipped : report.skipped_files) skipped = secrets.redact(std::move(skipped));
  for (auto& [column, loss] : report.counts.losses) {
    loss.first_lost = secrets.redact_text(loss.first_lost);
    loss.first_lost_in = secrets.redact_text(loss.first_lost_in);
  }
  if (!report.counts.sources.empty()) rows_read_ = total_rows(report.counts.sources, rows_read_);
  if (!report.counts.sinks.empty()) rows_written_ = total_rows(report.counts.sinks, rows_written_);
  runner().settings().on_report(std::move(report));
}

Json ActivityAttempt::evaluate_for_item(const Json& part, const Json& item) {
  return run_.evaluate(part, {.outer = place_.scope, .item = &item});
}

Json ActivityAttempt::evaluate_for_variable(const Json& part, const std::string& variable) {
  Json value = run_.evaluate(part, *place_.scope, variable);
  return value == part ? run_.variables_.meaning_of(value, variable) : value;
}

void ActivityAttempt::change_variable() {
  const std::scoped_lock lock(run_.mutex_);
  run_.variables_.apply(activity_.type, input_);
}

ListPlace ActivityAttempt::place_inside(const std::string& turn) const {
  ListPlace place = place_;
  place.stop = &*stop_;
  place.path = fmt::format("{}{}/{}/", place_.path, name(), turn);
  return place;
}

std::optional<ActivityFailure> ActivityAttempt::run_list(const ActivityList& list, const ListPlace& place) {
  return run_.run_list(list, place);
}

RunRequest ActivityAttempt::child_request(const std::string& pipeline) {
  RunRequest request{.workspace = run_.request_.workspace,
                     .pipeline = pipeline,
                     .invoker = {id_, name(), "PipelineActivity", run_.record_.pipeline, run_.id()},
                     .callers = run_.request_.callers,
                     .rivals = place_.rivals,
                     .durability = run_.request_.durability};
  request.callers.push_back(run_.record_.pipeline);
  const EarlierRun::Attempt* earlier = run_.earlier_.find(place_.path + name());
  if (earlier == nullptr || !place_.may_reuse || earlier->is_repeated) return request;
  const std::string child = runner().history().child_run_id(run_.record_.group_id, earlier->id);
  if (!child.empty()) request.recovery = Recovery{child};
  return request;
}

}  // namespace millrace
