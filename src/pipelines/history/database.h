#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/json.h"
#include "pipelines/times.h"

struct sqlite3;
struct sqlite3_stmt;

namespace millrace {

/// A value to bind. JSON is stored as its text, and a time as ticks of 100 ns since 1970.
struct SqlValue {
  SqlValue(std::int64_t number) : value(number) {}
  SqlValue(std::string_view text) : value(std::string(text)) {}
  SqlValue(const std::string& text) : value(text) {}
  SqlValue(Instant time) : value(time.time_since_epoch().count()) {}
  SqlValue(const Json& json);

  std::variant<std::monostate, std::int64_t, std::string> value;
};

/// An SQLite file. Threads may share it.
class HistoryDatabase {
 public:
  explicit HistoryDatabase(std::string file);

  /// Each row is an object by column name. A column declared `JSON TEXT` is parsed, one declared `TIME INTEGER`
  /// becomes ISO 8601 text, and one declared `BOOLEAN` true or false.
  Json::array_t query(const std::string& sql, const std::vector<SqlValue>& values = {});
  /// The first column of the first row; null if there is no row.
  Json value(const std::string& sql, const std::vector<SqlValue>& values = {});
  /// Gives the number of rows that it changed.
  std::int64_t change(const std::string& sql, const std::vector<SqlValue>& values = {});
  /// Gives the new row's number.
  std::int64_t insert(const std::string& sql, const std::vector<SqlValue>& values);
  void run_script(const std::string& sql);

  /// All of `work` or none, with other threads and processes kept from writing meanwhile.
  void transaction(const std::function<void()>& work);

  /// Runs the scripts that this file has not yet had. Their count is the schema's version.
  void migrate(std::span<const std::string_view> scripts);

 private:
  sqlite3_stmt& prepared(const std::string& sql);
  void check(int result) const;

  std::string file_;
  std::recursive_mutex mutex_;
  std::shared_ptr<sqlite3> connection_;
  std::map<std::string, std::shared_ptr<sqlite3_stmt>> statements_;
};

}  // namespace millrace
