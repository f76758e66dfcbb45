#include "formats/delimited/options.h"

#include "base/diagnostic.h"

namespace millrace {
namespace {

/// Calls `visit(key, member)` for each option that JSON holds as it is.
template <class Options, class Visit>
void each_option(Options& options, Visit visit) {
  visit("delimiter", options.delimiter);
  visit("quote", options.quote);
  visit("escape", options.escape);
  visit("header", options.header);
  visit("null_text", options.null_text);
  visit("encoding", options.encoding);
  visit("quoted_null", options.quoted_null);
  visit("skip_lines", options.skip_lines);
  visit("skips_only_filled_lines", options.skips_only_filled_lines);
  visit("ragged_rows", options.ragged_rows);
  visit("skip_footer", options.skip_footer);
  visit("ignore_name_case", options.ignore_name_case);
  visit("detect_delimiter", options.detect_delimiter);
  visit("detect_skip_lines", options.detect_skip_lines);
  visit("detect_habits", options.detect_habits);
  visit("quote_all", options.quote_all);
  visit("quoted_columns", options.quoted_columns);
  visit("byte_order_mark", options.byte_order_mark);
  visit("header_lines", options.header_lines);
  visit("date_pattern", options.date_pattern);
  visit("timestamp_pattern", options.timestamp_pattern);
}

}  // namespace

void DelimitedOptions::check() const {
  for (const std::string& mark : {quote, escape}) {
    if (mark.size() > 1) throw Error("bad-option", "a quote or escape is one ASCII character, not `{}`", mark);
    if (!mark.empty() && (delimiter.starts_with(mark) || row_delimiter.value_or("\n").starts_with(mark))) {
      throw Error("bad-option", "`{}` cannot be both a delimiter and a quote or escape", mark);
    }
  }
  if (!delimiter.empty() && delimiter == row_delimiter.value_or("\n")) {
    throw Error("bad-option", "`{}` cannot end both columns and rows", delimiter);
  }
  if (skip_lines < 0 || skip_footer < 0) throw Error("bad-option", "the number of lines to skip cannot be negative");
}

void to_json(Json& json, const DelimitedOptions& options) {
  each_option(options, [&](const char* key, const auto& value) { json[key] = value; });
  if (options.row_delimiter) json["row_delimiter"] = *options.row_delimiter;
}

void from_json(const Json& json, DelimitedOptions& options) {
  options = {};
  each_option(options, [&](const char* key, auto& value) {
    if (json.contains(key)) json[key].get_to(value);
  });
  if (json.contains("row_delimiter")) options.row_delimiter = json["row_delimiter"].get<std::string>();
}

}  // namespace millrace
