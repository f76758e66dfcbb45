#pragma once

#include <arrow/api.h>

#include <charconv>
#include <chrono>
#include <functional>
#include <stdexcept>
#include <string_view>

inline void check(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

template <class Number>
Number parse_number(std::string_view text) {
  Number number{};
  const auto parsed = std::from_chars(text.begin(), text.end(), number);
  if (parsed.ec != std::errc() || parsed.ptr != text.end()) throw std::runtime_error("not a number");
  return number;
}

inline std::int32_t parse_days(std::string_view text) {
  const auto date = std::chrono::year(parse_number<int>(text.substr(0, 4))) / parse_number<int>(text.substr(5, 2)) /
                    parse_number<int>(text.substr(8, 2));
  return static_cast<std::int32_t>(std::chrono::sys_days(date).time_since_epoch().count());
}

inline std::int64_t parse_microseconds(std::string_view text) {
  const std::chrono::microseconds time = std::chrono::days(parse_days(text)) +
                                         std::chrono::hours(parse_number<int>(text.substr(11, 2))) +
                                         std::chrono::minutes(parse_number<int>(text.substr(14, 2))) +
                                         std::chrono::seconds(parse_number<int>(text.substr(17, 2)));
  return time.count();
}

inline bool parse_boolean(std::string_view text) { return text == "true"; }

/// Fills a batch's columns from left to right, a row at a time. pugixml gives empty text for what is absent.
class Row {
 public:
  explicit Row(arrow::RecordBatchBuilder& batch) : batch_(batch) {}

  Row& text(std::string_view text) { return add<arrow::StringBuilder>(text, std::identity()); }
  Row& int32(std::string_view text) { return add<arrow::Int32Builder>(text, parse_number<std::int32_t>); }
  Row& int64(std::string_view text) { return add<arrow::Int64Builder>(text, parse_number<std::int64_t>); }
  Row& real(std::string_view text) { return add<arrow::DoubleBuilder>(text, parse_number<double>); }
  Row& boolean(std::string_view text) { return add<arrow::BooleanBuilder>(text, parse_boolean); }
  Row& date(std::string_view text) { return add<arrow::Date32Builder>(text, parse_days); }
  Row& timestamp(std::string_view text) { return add<arrow::TimestampBuilder>(text, parse_microseconds); }

 private:
  template <class Builder, class Parse>
  Row& add(std::string_view text, Parse parse) {
    auto* builder = batch_.GetFieldAs<Builder>(next_column_++);
    check(text.empty() ? builder->AppendNull() : builder->Append(parse(text)));
    return *this;
  }

  arrow::RecordBatchBuilder& batch_;
  int next_column_ = 0;
};
