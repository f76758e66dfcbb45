#include <spawn.h>
#include <sys/wait.h>

#include <fstream>
#include <thread>

#include "databases/with_database.h"
#include "support/failure_of.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

class Embedded : public WithDatabase {
 protected:
  void SetUp() override {
    WithDatabase::SetUp();
    define("linkedService/db", R"({"type": "AzureSqlDatabase"})");
    url = scratch.path("data/db.duckdb");
    database = connect();
  }

  std::unique_ptr<Database> connect(const Resources& resources = {}) const {
    return open_database({url, "db", Dialect::Kind::sql_server}, resources);
  }

  /// The rows of all its queries, or its error.
  std::string outcome_of(const std::string& script) const {
    std::string lines;
    try {
      for (const StatementResult& result : database->execute(script)) {
        for (const Batch& batch : result.batches) {
          for (std::int64_t row = 0; row < batch.rows; ++row) lines += row_text(batch, row) + "\n";
        }
      }
    } catch (const Error& error) {
      return error.diagnostic().to_text();
    }
    return lines;
  }
};

TEST_F(Embedded, TakesCommonTsql) {
  std::ifstream cases("tests/databases/tsql.cases");
  int count = 0;
  while (cases) {
    std::string script;
    std::string expected;
    for (std::string line; std::getline(cases, line) && !line.empty();) {
      if (line.starts_with("> ")) expected += line.substr(2) + "\n";
      if (!line.starts_with("> ") && !line.starts_with("# ")) script += line + "\n";
    }
    if (script.empty()) continue;
    ++count;
    const std::string outcome = outcome_of(script);
    if (expected.starts_with("error: ")) {
      EXPECT_NE(outcome.find(expected.substr(7, expected.size() - 8)), std::string::npos) << script << outcome;
    } else {
      EXPECT_EQ(outcome, expected) << script;
    }
  }
  EXPECT_GT(count, 15);
}

TEST_F(Embedded, FollowsTheKindThatItStandsFor) {
  const std::string query = "SELECT ('a' = 'A'), 7 / 2, x FROM (VALUES (1), (NULL)) v(x) ORDER BY x LIMIT 1";
  EXPECT_EQ(rows(query), "true|3|null");
  database = open_database({url, "db", Dialect::Kind::redshift}, {});
  EXPECT_EQ(rows(query), "false|3|1");
  database = open_database({url, "db", Dialect::Kind::mysql}, {});
  EXPECT_EQ(rows(query), "true|3.5|null");
}

TEST_F(Embedded, DividesByZeroAsTheKindThatItStandsFor) {
  using enum Dialect::Kind;
  for (const std::string query : {"SELECT 7 / 0", "SELECT 7.5 / 0", "SELECT 7 % 0"}) {
    for (const Dialect::Kind strict : {sql_server, postgresql, redshift, standard}) {
      database = open_database({url, "db", strict}, {});
      EXPECT_NE(outcome_of(query).find("division by zero"), std::string::npos) << query;
    }
    database = open_database({url, "db", mysql}, {});
    EXPECT_EQ(rows(query), "null") << query;
  }
}

TEST_F(Embedded, ReachesNoOtherFileAndKeepsItsSettings) {
  const std::string own = scratch.write("own.csv", "a\n1\n");
  sql({"CREATE TABLE t (a int)"});
  for (const std::string& statement : std::vector<std::string>{
           "SELECT * FROM read_csv('" + own + "')", "SELECT * FROM glob('" + scratch.path("*") + "')",
           "SELECT * FROM query('FROM read_text(''" + own + "'')')", "COPY t TO '" + scratch.path("out.csv") + "'",
           "ATTACH '" + scratch.path("other.duckdb") + "'", "LOAD '" + own + "'", "SET enable_external_access = true",
           "RESET lock_configuration", "PRAGMA threads = 9", "CREATE PERSISTENT SECRET s (TYPE http)"}) {
    EXPECT_EQ(failure_of([&] { sql({statement}); }).code, "not-supported") << statement;
  }
  EXPECT_EQ(rows("SELECT current_setting('enable_external_access'), current_setting('lock_configuration'), "
                 "current_setting('autoload_known_extensions')"),
            "false|true|false");
  EXPECT_FALSE(fs::exists(scratch.path("out.csv")) || fs::exists(scratch.path("other.duckdb")));
}

TEST_F(Embedded, AReadMakesNoFile) {
  EXPECT_EQ(rows("DECLARE @a int = 1 SELECT @a"), "1");
  EXPECT_FALSE(database->find_table({"dbo", "t"}));
  EXPECT_EQ(failure_of([&] { sql({"DELETE FROM t"}); }).code, "unknown-table");
  EXPECT_FALSE(fs::exists(url));
  // The schema has the file's name.
  connect()->execute("CREATE TABLE db.t (a int) INSERT INTO db.t VALUES (1)");
  EXPECT_EQ(rows("SELECT a FROM db.t"), "1");
}

TEST_F(Embedded, ThreadsShareTheFileAndWaitForEachOther) {
  connect()->execute("CREATE TABLE counts (n int) INSERT INTO counts VALUES (0)");
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([this, thread] {
      const auto own = connect();
      for (int turn = 0; turn < 10; ++turn) own->execute("UPDATE counts SET n = n + 1");
      own->begin();
      own->execute(fmt::format("CREATE TABLE fresh.t{} (a int)", thread));
      own->commit();
    });
  }
  threads.clear();
  EXPECT_EQ(rows("SELECT n, (SELECT COUNT(*) FROM sys.tables) FROM counts"), "40|5");
}

TEST_F(Embedded, WaitsForAnotherProcess) {
  sql({"CREATE TABLE t (a int)"});
  const std::string program = fs::read_symlink("/proc/self/exe").replace_filename("millrace");
  const std::string factory = scratch.root();
  const auto arguments = std::to_array<const char*>(
      {"millrace", "sql", factory.c_str(), "db", "INSERT INTO t SELECT COUNT(*) FROM t", nullptr});
  pid_t other = 0;
  ASSERT_EQ(posix_spawn(&other, program.c_str(), nullptr, nullptr, const_cast<char**>(arguments.data()), environ), 0);
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  sql({"INSERT INTO t VALUES (7)"});
  database = connect();
  int status = -1;
  waitpid(other, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(rows("SELECT a FROM t"), "7; 1");
}

TEST_F(Embedded, StreamsAndCanBeCancelled) {
  const Resources resources;
  const auto own = connect(resources);
  EXPECT_GT(own->query("SELECT * FROM range(1000000000000)")->next()().rows, 0);
  const std::jthread canceller([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    resources.cancellation->request();
  });
  EXPECT_EQ(failure_of([&] { own->execute("SELECT SUM(hash(range)) FROM range(1000000000000)"); }).code, "cancelled");
}

TEST_F(Embedded, ForeseesEachKindOfRefusal) {
  sql(
      {"CREATE TABLE t (id int IDENTITY PRIMARY KEY, a varchar(2) UNIQUE, b int NOT NULL CHECK (b > 0), c int NOT NULL "
       "DEFAULT 1)",
       "CREATE UNIQUE INDEX one_b ON t (b)", "INSERT INTO t (a, b) VALUES ('x', 1)"});
  const std::vector<TableColumn> all = database->columns_of({"", "t"});
  const Batch given =
      database
          ->execute(
              "SELECT * FROM (VALUES ('x', '2'), ('y', '1'), ('y', '2'), ('abc', '3'), ('z', NULL), ('z', '0'), "
              "('z', '3.5'), ('z', '2'), ('z', '3'), (NULL, '4'), (NULL, '5'), ('X', '6'))")[0]
          .batches[0];
  std::vector<std::int64_t> refused;
  for (const RefusedRow& row : database->foresee_refusals({"", "t"}, {all[1], all[2]}, given))
    refused.push_back(row.row);
  EXPECT_EQ(refused, (std::vector<std::int64_t>{0, 1, 3, 4, 5, 6, 7}));
  const auto load = database->load({"", "t"}, {all[1], all[2]});
  for (std::int64_t row = 0; row < given.rows; ++row) {
    const Diagnostic failure = failure_of([&] {
      load->send(*load->encode({{given.columns[0]->Slice(row, 1), given.columns[1]->Slice(row, 1)}, 1}));
      load->flush();
    });
    EXPECT_EQ(failure.code, std::ranges::count(refused, row) > 0 ? refused_row_code : "no failure")
        << row << failure.message;
  }
}

TEST_F(Embedded, TheCommandPrintsRowsAsATableOrAsJson) {
  database.reset();
  const std::string script = scratch.write(
      "a.sql", "CREATE TABLE t (a decimal(20,2), b text)\nGO\nINSERT t VALUES (123456789012345678.25, NULL)");
  EXPECT_EQ(command({"sql", scratch.root(), "DB", "--file", script}).messages, "1 row changed\n");
  EXPECT_TRUE(command({"sql", scratch.root(), "db", "select A from t"}).results.starts_with("A\ndecimal(20,2)\n"))
      << printed;
  command({"sql", scratch.root(), "db", "select * from t", "--json"});
  EXPECT_TRUE(says(R"("rows":[{"a":123456789012345678.25,"b":null}])")) << printed;
  EXPECT_EQ(command({"sql", scratch.root(), "db", "select * from absent"}).status, 1);
  EXPECT_EQ(command({"sql", scratch.root(), "lake", "select 1"}).status, 1);
  EXPECT_EQ(command({"sql", scratch.root(), "db"}).status, 2);
}

}  // namespace
}  // namespace millrace
