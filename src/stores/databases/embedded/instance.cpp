#include "stores/databases/embedded/instance.h"

#include <random>
#include <thread>

#include "stores/databases/embedded/text_habits.h"
#include "stores/databases/sql_tokens.h"
#include "stores/databases/tsql/script.h"
#include "stores/databases/tsql/translation.h"

namespace millrace::embedded {
namespace {

namespace fs = std::filesystem;
using Kind = Dialect::Kind;

constexpr auto longest_wait_for_a_lock = std::chrono::minutes(10);

using OwnedDatabase = Owned<duckdb_database, duckdb_close>;

struct OpenFile {
  OwnedDatabase database;

  int users = 0;
};

std::mutex open_files_mutex;
/// A database in memory has a made-up path.
std::map<fs::path, OpenFile> open_files;

std::string unique_name() {
  std::random_device random;
  return fmt::format("millrace-{:08x}{:08x}", random(), random());
}

/// Each connection has its own, since services of two kinds may be bound to one file. Users' SQL has no `SET`.
constexpr std::string_view habit_settings =
    "['default_collation', 'default_null_order', 'integer_division', 'ieee_floating_point_ops']";

constexpr std::string_view zero_divisor = "millrace divides by zero";

/// DuckDB gives null. A cast is what fails, since `error()` is volatile, and an alias of that cannot be referred to.
std::string refusal_of_zero_divisors(Kind kind) {
  if (kind == Kind::embedded || kind == Kind::mysql) return "";
  std::string sql;
  for (const std::string_view name : {kind == Kind::standard ? "/" : "//", "%"}) {
    sql += fmt::format(
        R"(CREATE TEMP MACRO "{0}"(a, b) AS CASE WHEN CASE WHEN b = 0 AND a IS NOT NULL THEN CAST('{1}' AS BOOLEAN) END )"
        R"(THEN NULL ELSE system.main."{0}"(a, b) END;)",
        name, zero_divisor);
  }
  return sql;
}

std::string habits_of(Kind kind) {
  if (kind == Kind::embedded) return "";
  const bool is_lenient = kind == Kind::sql_server || kind == Kind::mysql;
  return fmt::format(
      "SET SESSION default_collation = '{}'; SET SESSION default_null_order = '{}'; SET SESSION integer_division = {};"
      "SET SESSION ieee_floating_point_ops = false;",  // Else `7 / 0` is infinity.
      is_lenient ? "nocase" : "", is_lenient ? "nulls_first_on_asc_last_on_desc" : "nulls_last_on_asc_first_on_desc",
      kind != Kind::mysql && kind != Kind::standard);
}

Connection connection_to(duckdb_database database) {
  Connection connection;
  if (duckdb_connect(database, &*connection) == DuckDBError) throw failure("cannot connect");
  return connection;
}

OwnedDatabase open_guarded(const fs::path& file, const Resources& resources) {
  Owned<duckdb_config, duckdb_destroy_config> config;
  duckdb_create_config(&*config);
  const std::map<std::string, std::string> settings = {
      {"threads", std::to_string(resources.threads)},
      // DuckDB overshoots its limit, and the rows on their way in or out need room too.
      {"memory_limit", fmt::format("{}B", std::max<std::int64_t>(resources.memory_bytes / 2, 128 << 20))},
      {"temp_directory", resources.work_directory / unique_name()},
      {"autoinstall_known_extensions", "false"},
      {"autoload_known_extensions", "false"},
      {"allow_community_extensions", "false"}};
  for (const auto& [name, value] : settings) duckdb_set_config(*config, name.c_str(), value.c_str());
  OwnedDatabase database;
  if (duckdb_open_ext(nullptr, &*database, *config, nullptr) == DuckDBError) throw failure("cannot start DuckDB");
  const Connection connection = connection_to(*database);
  add_text_habits(*connection);
  run_directly(*connection,
               fmt::format("SET allow_persistent_secrets = false; ATTACH {} AS {} (TYPE duckdb); "
                           "SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'; SET allowed_configs = {}; "
                           "SET enable_external_access = false; SET lock_configuration = true",
                           sql_literal(file.empty() ? ":memory:" : file.native()), sql_name(tsql::catalog_name),
                           habit_settings));
  return database;
}

}  // namespace

Instance::Instance(const fs::path& file, const Resources& resources)
    : file_(file.empty() ? fs::path(unique_name()) : fs::weakly_canonical(fs::absolute(file))) {
  std::error_code ignored;
  if (!file.empty()) fs::create_directories(file_.parent_path(), ignored);
  const auto deadline = std::chrono::steady_clock::now() + longest_wait_for_a_lock;
  while (true) {
    try {
      const std::scoped_lock lock(open_files_mutex);
      if (!open_files.contains(file_)) {
        open_files.emplace(file_, OpenFile{open_guarded(file.empty() ? file : file_, resources)});
      }
      OpenFile& open = open_files.at(file_);
      ++open.users;
      database_ = *open.database;
      return;
    } catch (const Error& error) {
      if (error.diagnostic().code != "locked" || std::chrono::steady_clock::now() > deadline) throw;
    }
    resources.cancellation->check();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

Instance::~Instance() {
  const std::scoped_lock lock(open_files_mutex);
  const auto open = open_files.find(file_);
  if (--open->second.users == 0) open_files.erase(open);
}

Connection Instance::connect(Kind stands_for) const {
  Connection connection = connection_to(database_);
  run_directly(*connection,
               habits_of(stands_for) + refusal_of_zero_divisors(stands_for) + "USE " + sql_name(tsql::catalog_name));
  return connection;
}

void run_directly(duckdb_connection connection, const std::string& sql) {
  Result result;
  if (duckdb_query(connection, sql.c_str(), &*result) == DuckDBError) throw failure(duckdb_result_error(&*result));
}

Error failure(std::string_view message) {
  // What follows the first line is about the translated SQL, which the user has not seen.
  std::string_view text = message.substr(0, message.find('\n'));
  const std::size_t colon = text.find(" Error: ");
  const std::string_view kind = text.substr(0, colon);
  if (colon != std::string::npos) text.remove_prefix(colon + std::string_view(" Error: ").size());
  const auto says = [&](std::string_view words) { return message.find(words) != std::string::npos; };
  if (says("Could not set lock on file")) return Error("locked", "{}", text).hint("close the program that has it open");
  if (says(zero_divisor))
    return Error(refused_row_code, "division by zero").hint("divide by NULLIF(divisor, 0) to get null instead");
  if (kind == "TransactionContext" && says("onflict")) return {"conflict", "{}", text};
  if (kind == "Constraint" || kind == "Conversion" || kind == "Out of Range" || says("millrace refuses: ") ||
      says("constraint violation")) {
    return {refused_row_code, "{}", text.substr(text.starts_with("millrace refuses: ") ? text.find(':') + 2 : 0)};
  }
  if (kind == "Catalog" && text.starts_with("Table with name") && says("does not exist")) {
    return Error("unknown-table", "{}", text.substr(0, text.find('!')))
        .hint("`millrace scaffold` makes the tables that a factory describes, and `millrace sql` makes any other");
  }
  if (kind == "Permission")
    return Error("not-supported", "its SQL cannot reach files or the network").hint("{}", tsql::unsupported_hint);
  if (kind == "Parser" || kind == "Not implemented" || says("Function with name") || says("Type with name") ||
      says("No function matches")) {
    return Error("not-supported", "{}", text)
        .note("the embedded database takes only part of T-SQL")
        .hint("{}", tsql::unsupported_hint);
  }
  return {"database", "{}", text};
}

}  // namespace millrace::embedded
