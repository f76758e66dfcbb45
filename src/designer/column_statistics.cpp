#include "designer/column_statistics.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_map>

#include "base/text.h"
#include "types/value_text.h"

namespace millrace::designer {
namespace {

constexpr std::size_t most_bins = 16;
constexpr std::size_t most_common_values = 5;

struct DistinctValue {
  std::string_view text;
  std::int64_t count = 0;
  /// Wide enough to tell any two 64-bit integers apart. Not finite for a value that has no place on an axis.
  long double position = NAN;
};
using DistinctValues = std::vector<DistinctValue>;

long double position_of(const arrow::Array& column, std::int64_t row, std::string_view text) {
  if (column.type_id() == arrow::Type::DATE32) return column.data()->GetValues<std::int32_t>(1)[row];
  if (column.type_id() == arrow::Type::TIMESTAMP) return column.data()->GetValues<std::int64_t>(1)[row];
  long double number = NAN;
  if (arrow::is_numeric(column.type_id()) || arrow::is_decimal(column.type_id()))
    std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

DistinctValues distinct_values(const arrow::Array& column, const arrow::StringArray& texts) {
  DistinctValues values;
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::int64_t row = 0; row < texts.length(); ++row) {
    if (texts.IsNull(row)) continue;
    const auto [place, is_new] = places.try_emplace(texts.GetView(row), values.size());
    if (is_new) values.push_back({place->first, 0, position_of(column, row, place->first)});
    ++values[place->second].count;
  }
  return values;
}

/// `values` are in order. Each bar says which values fell into it.
Json histogram(const DistinctValues& values) {
  struct Bin {
    std::string_view least;
    std::string_view greatest;
    std::int64_t count = 0;
  };
  std::vector<Bin> bins(values.size() == 1 ? 1 : most_bins);
  const long double width = (values.back().position - values.front().position) / most_bins;
  for (const DistinctValue& value : values) {
    const auto place = width > 0 ? static_cast<std::size_t>((value.position - values.front().position) / width) : 0;
    Bin& bin = bins[std::min(place, bins.size() - 1)];
    bin = {bin.count == 0 ? value.text : bin.least, value.text, bin.count + value.count};
  }
  Json bars = Json::array();
  for (const Bin& bin : bins) {
    const std::string label =
        bin.least == bin.greatest ? std::string(bin.least) : fmt::format("{} – {}", bin.least, bin.greatest);
    bars.push_back({{"label", label}, {"count", bin.count}});
  }
  return bars;
}

Json commonest(DistinctValues values) {
  std::ranges::stable_sort(values, std::greater(), &DistinctValue::count);
  Json bars = Json::array();
  for (const DistinctValue& value : std::span(values).first(std::min(values.size(), most_common_values)))
    bars.push_back({{"label", abbreviated(value.text)}, {"count", value.count}});
  return bars;
}

double mean_of(const DistinctValues& values) {
  long double sum = 0;
  std::int64_t count = 0;
  for (const DistinctValue& value : values) {
    sum += value.position * value.count;
    count += value.count;
  }
  return static_cast<double>(sum / count);
}

}  // namespace

Json column_statistics(const ArrayPtr& column) {
  Json statistics{{"nulls", column->null_count()}, {"bars", Json::array()}};
  if (arrow::is_nested(column->type_id()) || column->null_count() == column->length()) return statistics;
  const auto texts = std::static_pointer_cast<arrow::StringArray>(column_to_text(column));
  DistinctValues values = distinct_values(*column, *texts);
  statistics["distinct"] = values.size();
  const auto has_place = [](const DistinctValue& value) { return std::isfinite(value.position); };
  if (std::ranges::none_of(values, has_place)) {
    if (values.empty()) return statistics;
    statistics["least"] = abbreviated(std::ranges::min(values, {}, &DistinctValue::text).text);
    statistics["greatest"] = abbreviated(std::ranges::max(values, {}, &DistinctValue::text).text);
    statistics["bars"] = commonest(std::move(values));
    return statistics;
  }
  std::erase_if(values, std::not_fn(has_place));
  std::ranges::sort(values, {}, &DistinctValue::position);
  statistics["least"] = values.front().text;
  statistics["greatest"] = values.back().text;
  if (!arrow::is_temporal(column->type_id())) statistics["mean"] = mean_of(values);
  statistics["bars"] = histogram(values);
  statistics["isHistogram"] = true;
  return statistics;
}

}  // namespace millrace::designer
