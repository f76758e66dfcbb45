#include "pipelines/history/database.h"

#include <sqlite3.h>

#include "base/diagnostic.h"

namespace millrace {
namespace {

constexpr int busy_milliseconds = 60'000;

Json cell(sqlite3_stmt& statement, int column) {
  const int kind = sqlite3_column_type(&statement, column);
  if (kind == SQLITE_NULL) return nullptr;
  const char* declaration = sqlite3_column_decltype(&statement, column);
  const std::string_view declared = declaration == nullptr ? "" : declaration;
  if (kind == SQLITE_INTEGER) {
    const std::int64_t number = sqlite3_column_int64(&statement, column);
    if (declared == "TIME INTEGER") return precise_text(Instant(Duration(number)));
    return declared == "BOOLEAN" ? Json(number != 0) : Json(number);
  }
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(&statement, column));
  const std::string_view text(bytes, sqlite3_column_bytes(&statement, column));
  return declared == "JSON TEXT" ? Json::parse(text) : Json(text);
}

int bind_value(sqlite3_stmt& statement, int place, const SqlValue& bound) {
  if (const auto* number = std::get_if<std::int64_t>(&bound.value)) {
    return sqlite3_bind_int64(&statement, place, *number);
  }
  const auto* text = std::get_if<std::string>(&bound.value);
  return text == nullptr
             ? sqlite3_bind_null(&statement, place)
             : sqlite3_bind_text64(&statement, place, text->data(), text->size(), SQLITE_STATIC, SQLITE_UTF8);
}

}  // namespace

SqlValue::SqlValue(const Json& json) {
  if (!json.is_null()) value = json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

HistoryDatabase::HistoryDatabase(std::string file) : file_(std::move(file)) {
  sqlite3* connection = nullptr;
  const int result = sqlite3_open_v2(file_.c_str(), &connection,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection, sqlite3_close_v2);
  check(result);
  sqlite3_busy_timeout(connection, busy_milliseconds);
  // A commit then survives the death of the process without waiting for the disk.
  run_script("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
}

void HistoryDatabase::check(int result) const {
  if (result == SQLITE_OK || result == SQLITE_DONE) return;
  Error error("history", "cannot use the run history: {}", sqlite3_errmsg(connection_.get()));
  if (result == SQLITE_NOTADB || result == SQLITE_CORRUPT) {
    error.hint("restore the file; without it, every window of every trigger is due again");
  }
  throw error.in_file(file_);
}

sqlite3_stmt& HistoryDatabase::prepared(const std::string& sql) {
  std::shared_ptr<sqlite3_stmt>& known = statements_[sql];
  if (!known) {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr));
    known.reset(statement, sqlite3_finalize);
  }
  return *known;
}

Json::array_t HistoryDatabase::query(const std::string& sql, const std::vector<SqlValue>& values) {
  const std::scoped_lock lock(mutex_);
  sqlite3_stmt& statement = prepared(sql);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> reset(&statement, sqlite3_reset);
  for (int place = 0; const SqlValue& bound : values) check(bind_value(statement, ++place, bound));
  Json::array_t rows;
  int result = SQLITE_OK;
  while ((result = sqlite3_step(&statement)) == SQLITE_ROW) {
    auto& row = rows.emplace_back(Json::object()).get_ref<Json::object_t&>();
    // Growing would copy the values, because the keys are constant.
    row.reserve(sqlite3_column_count(&statement));
    for (int column = 0; column < sqlite3_column_count(&statement); ++column) {
      row.emplace_back(sqlite3_column_name(&statement, column), cell(statement, column));
    }
  }
  check(result);
  return rows;
}

Json HistoryDatabase::value(const std::string& sql, const std::vector<SqlValue>& values) {
  const Json::array_t rows = query(sql, values);
  return rows.empty() ? Json() : rows.front().front();
}

std::int64_t HistoryDatabase::change(const std::string& sql, const std::vector<SqlValue>& values) {
  const std::scoped_lock lock(mutex_);
  query(sql, values);
  return sqlite3_changes64(connection_.get());
}

std::int64_t HistoryDatabase::insert(const std::string& sql, const std::vector<SqlValue>& values) {
  const std::scoped_lock lock(mutex_);
  query(sql, values);
  return sqlite3_last_insert_rowid(connection_.get());
}

void HistoryDatabase::run_script(const std::string& sql) {
  const std::scoped_lock lock(mutex_);
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void HistoryDatabase::transaction(const std::function<void()>& work) {
  const std::scoped_lock lock(mutex_);
  query("BEGIN IMMEDIATE");
  try {
    work();
    query("COMMIT");
  } catch (...) {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void HistoryDatabase::migrate(std::span<const std::string_view> scripts) {
  const auto version = [&] { return value("PRAGMA user_version").get<std::size_t>(); };
  if (version() == scripts.size()) return;
  transaction([&] {
    if (version() > scripts.size()) {
      throw Error("history", "a later millrace wrote this history: its version is {}, and this one knows up to {}",
                  version(), scripts.size())
          .in_file(file_)
          .hint("upgrade millrace");
    }
    for (const std::string_view script : scripts.subspan(version())) run_script(std::string(script));
    run_script(fmt::format("PRAGMA user_version = {}", scripts.size()));
  });
}

}  // namespace millrace
