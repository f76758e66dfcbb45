#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <random>

#include "pipelines/pipeline_fixture.h"
#include "pipelines/times.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// The built program, with its output thrown away.
class Program {
 public:
  explicit Program(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), fs::read_symlink("/proc/self/exe").parent_path() / "millrace");
    std::vector<char*> words;
    for (std::string& argument : arguments) words.push_back(argument.data());
    words.push_back(nullptr);
    posix_spawn_file_actions_t actions{};
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    const int failure = posix_spawn(&id_, words.front(), &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) throw std::runtime_error("cannot start millrace");
  }

  /// The exit status, or -1 if a signal ended it.
  int end(int signal = 0) const {
    int status = 0;
    ::kill(id_, signal);
    ::waitpid(id_, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

 private:
  pid_t id_ = 0;
};

class DailySales : public PipelineFixture {
 protected:
  DailySales() {
    for (const char* part : {"dataset", "linkedService", "pipeline", "trigger", "data/blob"}) {
      fs::create_directories(scratch.root() / part);
      fs::copy(fs::path("examples/daily-sales") / part, scratch.root() / part, fs::copy_options::recursive);
    }
  }

  static std::string folder_of(int day) {
    return pipeline_expressions::format_timestamp({instant_of("2021-01-01", "") + std::chrono::days(day)},
                                                  "yyyy/MM/dd");
  }

  void add_day(int day, int records) const {
    std::string text = "<dataset>";
    for (int id = 0; id < records; ++id)
      text += fmt::format("<record kind='amount'><id>{}</id><quantity>{}</quantity></record>", id, day);
    scratch.write("data/blob/store-a/sales/" + folder_of(day) + "/till-1.xml", text + "</dataset>");
  }

  std::vector<std::string> hundred_days(int records) const {
    for (int day = 0; day < 100; ++day) add_day(day, records);
    Json trigger = Json::parse(scratch.read("trigger/store_a_daily.json"));
    trigger["properties"]["typeProperties"].erase("endTime");
    scratch.write("trigger/store_a_daily.json", trigger.dump());
    return {"backfill", scratch.root(), "store_a_daily", "--until", "2021-04-11"};
  }

  std::string output(int day) const {
    return scratch.path("data/lake/sales/store-a/" + folder_of(day) + "/till-1.parquet");
  }

  /// Newest first.
  std::map<std::string, std::vector<std::string>> statuses_by_window() {
    std::map<std::string, std::vector<std::string>> statuses;
    const Json listing = command("runs", {"--limit", "0"});
    for (const Json& run : listing["runs"]) statuses[run["parameters"]["windowStart"]].push_back(run["status"]);
    return statuses;
  }
};

TEST_F(DailySales, OneRunGivesTheTypedRows) {
  EXPECT_EQ(run({"ingest_sales", "-p", "store=store-a", "-p", "windowStart=2021-01-01T00:00:00Z"})["status"],
            "Succeeded")
      << outcome.messages;
  EXPECT_EQ(record("XML to Parquet")["rowsWritten"], 2);
  run_millrace({"convert", output(0), "-o", scratch.path("rows.csv"), "--type", "unit_price=decimal(9,2)", "--type",
                "consumption_tax=decimal(9,2)"});
  EXPECT_EQ(scratch.read("rows.csv"), read_definition_text("examples/daily-sales/expected/2021-01-01.csv"));
}

TEST_F(DailySales, ADayWithNoFilesFailsAndLaterRunsAlone) {
  const std::vector<std::string> arguments{"store_a_daily", "--until", "2021-01-04T00:00:00Z", "--skip-waits"};
  EXPECT_EQ(command("backfill", arguments)["succeeded"], 2);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.messages, "`Files have arrived` of the pipeline `ingest_sales`")) << outcome.messages;
  add_day(2, 1);
  EXPECT_EQ(command("backfill", arguments)["ran"], 1);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(fs::exists(output(2)));
}

TEST_F(DailySales, FiftyKillsLoseNoWindowAndRepeatNoSuccess) {
  constexpr int records = 3000;
  const std::vector<std::string> backfill = hundred_days(records);
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed): the same moments each time.
  std::map<int, fs::file_time_type> checked;
  const auto check_outputs = [&] {
    for (int day = 0; day < 100; ++day) {
      if (!fs::exists(output(day)) || checked[day] == fs::last_write_time(output(day))) continue;
      checked[day] = fs::last_write_time(output(day));
      EXPECT_EQ(run_millrace({"convert", output(day), "-o", scratch.path("rows.csv")}).status, 0) << day;
      EXPECT_EQ(std::ranges::count(scratch.read("rows.csv"), '\n'), records + 1) << day;
    }
  };
  // Each kill comes a random moment after the process has begun to work, however slow the machine.
  const std::string journal = scratch.path("data/.millrace/history.sqlite-wal");
  const auto last_write = [&] {
    std::error_code absent;
    return fs::last_write_time(journal, absent);
  };
  for (int kill = 0; kill < 50; ++kill) {
    const auto before = last_write();
    const Program program(backfill);
    for (int poll = 0; poll < 5000 && last_write() == before; ++poll) std::this_thread::sleep_for(200us);
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 8000));
    program.end(SIGKILL);
    check_outputs();
  }
  EXPECT_EQ(Program(backfill).end(), 0);
  check_outputs();
  EXPECT_EQ(checked.size(), 100);
  const auto windows = statuses_by_window();
  EXPECT_EQ(windows.size(), 100);
  std::size_t cut_short = 0;
  for (const auto& [start, statuses] : windows) {
    EXPECT_EQ(statuses.front(), "Succeeded") << start;
    EXPECT_EQ(std::ranges::count(statuses, "Failed"), statuses.size() - 1) << start;
    cut_short += statuses.size() - 1;
  }
  EXPECT_GE(cut_short, 10);
  RecordProperty("runs_cut_short", static_cast<int>(cut_short));
  for (const std::string& entry : scratch.entries()) EXPECT_FALSE(has(entry, ".millrace-")) << entry;
}

TEST_F(DailySales, TwoProcessesNeverRunTheSameWindow) {
  const std::vector<std::string> backfill = hundred_days(1000);
  const Program first(backfill);
  const Program second(backfill);
  EXPECT_EQ(first.end(), 0);
  EXPECT_EQ(second.end(), 0);
  const auto windows = statuses_by_window();
  EXPECT_EQ(windows.size(), 100);
  for (const auto& [start, statuses] : windows) EXPECT_EQ(statuses, std::vector<std::string>{"Succeeded"}) << start;
}

TEST_F(DailySales, AnInterruptLeavesTheWindowDue) {
  Json patient = Json::parse(scratch.read("pipeline/ingest_sales.json"));
  patient["properties"]["activities"][0]["typeProperties"]["timeout"] = "01:00:00";
  scratch.write("pipeline/ingest_sales.json", patient.dump());
  const Program program({"backfill", scratch.root(), "store_a_daily", "--until", "2021-01-04"});
  EXPECT_TRUE(eventually([&] { return command("runs")["runs"].size() == 3; }));
  EXPECT_EQ(program.end(SIGINT), 1);
  EXPECT_EQ(command("runs", {"--windows", "store_a_daily"})["windows"][2]["status"], "Waiting");
  EXPECT_EQ(command("runs")["runs"][0]["status"], "Cancelled");
}

}  // namespace
}  // namespace millrace
