#include "cli/console.h"

#include <ostream>

#include "base/text.h"
#include "types/type_names.h"

namespace millrace {
namespace {

using namespace std::chrono_literals;

constexpr int bar_width = 30;

struct Totals {
  std::int64_t rows_in = 0;
  std::int64_t rows_out = 0;
  std::int64_t became_null = 0;
};

Totals totals_of(const std::vector<JobReport>& reports) {
  Totals totals;
  for (const JobReport& report : reports) {
    for (const RowCount& source : report.counts.sources) totals.rows_in += source.rows;
    for (const RowCount& sink : report.counts.sinks) totals.rows_out += sink.rows;
    for (const auto& [column, loss] : report.counts.losses) totals.became_null += loss.lost;
  }
  return totals;
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

Json report_json(const std::vector<JobReport>& reports, double seconds) {
  const Totals totals = totals_of(reports);
  Json json{{"status", "ok"},
            {"rows_in", totals.rows_in},
            {"rows_out", totals.rows_out},
            {"became_null", totals.became_null},
            {"seconds", seconds}};
  for (const char* list : {"sources", "sinks", "null_columns", "skipped_files", "diagnostics"})
    json[list] = Json::array();
  for (const JobReport& report : reports) {
    for (const auto& [name, rows] : report.counts.sources) json["sources"].push_back({{"name", name}, {"rows", rows}});
    for (const auto& [name, rows] : report.counts.sinks) json["sinks"].push_back({{"name", name}, {"rows", rows}});
    for (const auto& [column, loss] : report.counts.losses) {
      json["null_columns"].push_back(
          {{"column", column}, {"values", loss.lost}, {"first", loss.first_lost}, {"file", loss.first_lost_in}});
    }
    for (const Diagnostic& skipped : report.skipped_files) json["skipped_files"].push_back(skipped.to_json());
    for (const Diagnostic& warning : report.warnings) json["diagnostics"].push_back(warning.to_json());
  }
  return json;
}

std::string losses_text(const JobReport& report) {
  std::string text;
  if (!report.skipped_files.empty())
    text += fmt::format("left out {}:\n", counted(std::ssize(report.skipped_files), "bad file"));
  for (Diagnostic skipped : report.skipped_files) {
    skipped.hint.clear();
    text += "  " + skipped.to_text();
  }
  for (const auto& [column, loss] : report.counts.losses) {
    text += printable(fmt::format("{}: {} did not convert to {}; the first is `{}` in {}", column,
                                  counted(loss.lost, "value"), type_name(*loss.type), loss.first_lost,
                                  loss.first_lost_in)) +
            "\n";
  }
  return text;
}

std::string details(const JobReport& report) {
  std::string text;
  for (const Diagnostic& warning : report.warnings) text += warning.to_text();
  text += losses_text(report);
  for (const auto& [name, rows] : report.counts.sinks) {
    if (report.counts.sinks.size() > 1) text += fmt::format("{}: {}\n", printable(name), counted(rows, "row"));
  }
  return text;
}

}  // namespace

Console::Console(std::ostream& results, std::ostream& messages, bool is_terminal)
    : results_(results), messages_(messages), is_terminal_(is_terminal), next_bar_(start_ + 500ms) {}

void Console::clear_bar() {
  if (std::exchange(has_bar_, false)) messages_ << "\r\x1B[K";
}

void Console::result(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  clear_bar();
  (results_are_taken ? messages_ : results_) << text << std::flush;
}

void Console::result_json(const Json& value) {
  if (take_json) return take_json(value);
  result(value.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n");
}

void Console::message(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  clear_bar();
  messages_ << secrets_->redact_text(std::string(text)) << std::flush;
}

void Console::diagnostic(const Diagnostic& diagnostic) {
  const std::scoped_lock lock(mutex_);
  if (take_error && diagnostic.severity == Severity::error) return take_error(secrets_->redact(diagnostic));
  const std::string text = diagnostic.to_text();
  if (diagnostic.severity == Severity::error || warnings_given_.insert(text).second) message(text);
}

void Console::losses(const JobReport& report) { message(losses_text(report)); }

void Console::error(const Diagnostic& diagnostic) {
  if (take_error) return take_error(secrets_->redact(diagnostic));
  message(diagnostic.to_text());
  if (json) result_json({{"status", "error"}, {"diagnostics", {secrets_->redact(diagnostic).to_json()}}});
}

void Console::progress(std::string_view phase, double done) {
  const std::scoped_lock lock(mutex_);
  if (!is_terminal_ || Clock::now() < next_bar_) return;
  next_bar_ = Clock::now() + 100ms;
  has_bar_ = true;
  const int filled = std::clamp(static_cast<int>(done * bar_width), 0, bar_width);
  messages_ << fmt::format("\r{:9} [{:<{}}] {:3.0f}%", phase, std::string(filled, '#'), bar_width, 100 * done)
            << std::flush;
}

void Console::report(const std::vector<JobReport>& reports, const Json& more) {
  const double seconds = std::chrono::duration<double>(Clock::now() - start_).count();
  if (json) {
    Json all = report_json(reports, seconds);
    all.update(more);
    return result_json(all);
  }
  for (const JobReport& report : reports) message(details(report));
  const Totals totals = totals_of(reports);
  message(fmt::format("{} in, {} out, {} became null, {:.2f} s\n", counted(totals.rows_in, "row"),
                      counted(totals.rows_out, "row"), counted(totals.became_null, "value"), seconds));
}

}  // namespace millrace
