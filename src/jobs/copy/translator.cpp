#include "jobs/copy/translator.h"

#include <algorithm>
#include <ranges>

#include "base/limits.h"
#include "base/text.h"
#include "factory/json_access.h"
#include "jobs/copy/settings.h"
#include "pipeline_expressions/value.h"
#include "types/number_text.h"

namespace millrace {
namespace {

/// Takes `['a']`, `[0]`, `.a` or `a` off the front. Nothing if it is none of them.
std::optional<DocumentPath::Step> take_step(std::string_view& rest) {
  const auto take_up_to = [&](std::size_t skipped, std::size_t end, std::size_t closing) {
    std::string taken(rest.substr(skipped, end - skipped));
    rest.remove_prefix(std::min(end, rest.size() - closing) + closing);
    return taken;
  };
  if (!rest.starts_with('[')) {
    if (rest.starts_with(".[")) return rest.remove_prefix(1), take_step(rest);
    return take_up_to(rest.starts_with('.') ? 1 : 0, rest.find_first_of(".[", 1), 0);
  }
  const bool is_quoted = rest.starts_with("['") || rest.starts_with("[\"");
  const std::size_t end = is_quoted ? rest.find(std::string{rest[1], ']'}, 2) : rest.find(']');
  if (end == std::string_view::npos) return std::nullopt;
  if (is_quoted) return take_up_to(2, end, 2);
  const auto index = pipeline_expressions::parse_integer(take_up_to(1, end, 1));
  if (!index || *index < 0 || *index > limits::batch_items) return std::nullopt;
  return static_cast<int>(*index);
}

DocumentPath parse_path(const std::string& text) {
  DocumentPath path{text, text == "$" || text.starts_with("$.") || text.starts_with("$[")};
  std::string_view rest = std::string_view(text).substr(path.from_root ? 1 : 0);
  while (!rest.empty() && rest != ".") {
    auto step = take_step(rest);
    if (!step || std::ssize(path.steps) == limits::nesting_depth) {
      throw Error("bad-mapping", "cannot read the path `{}`", abbreviated(text))
          .hint("write it as $['a'][0]['b'], or as ['b'] inside the collection");
    }
    path.steps.push_back(*std::move(step));
  }
  return path;
}

MappedColumn named_column(const std::string& name) { return {.path = {.text = name, .steps = {name}}}; }

MappedColumn read_column(const Json& json) {
  const std::string path = text_property(json, "path");
  const std::string name = text_property(json, "name");
  MappedColumn column = name.empty() ? MappedColumn{parse_path(path)} : named_column(name);
  const auto small_number = [&](std::string_view key) {
    return static_cast<int>(std::clamp<std::int64_t>(integer_property(json, key, 0), 0, limits::document_paths));
  };
  column.ordinal = small_number("ordinal");
  column.type = {text_property(json, "type"), small_number("precision"), small_number("scale"),
                 text_property(json, "format"), text_property(json, "culture")};
  // The designer gives these to the values that have no interim type.
  if (equal_ignoring_case(column.type.name, "Object") || equal_ignoring_case(column.type.name, "Array"))
    column.type = {};
  return column;
}

/// `{"a": "b"}`, or the text `a: b, c: d`.
std::vector<std::pair<std::string, std::string>> legacy_pairs(const Json& translator, std::string_view name) {
  std::vector<std::pair<std::string, std::string>> pairs;
  const Json& json = property(translator, name);
  for (const auto& [from, to] : object_property(translator, name))
    pairs.emplace_back(from, pipeline_expressions::to_text(to));
  if (!json.is_string()) return pairs;
  for (const std::string& pair : split_text(json.get<std::string>(), ',')) {
    if (without_blanks(pair).empty()) continue;
    const std::vector<std::string> sides = split_text(pair, ':');
    if (sides.size() != 2)
      throw Error("bad-mapping", "`{}` in `{}` is not of the form `from: to`", abbreviated(pair), name);
    pairs.emplace_back(without_blanks(sides[0]), without_blanks(sides[1]));
  }
  return pairs;
}

std::vector<ColumnMapping> read_mappings(const Json& json) {
  std::vector<ColumnMapping> mappings;
  for (const Json& entry : array_property(json, "mappings")) {
    mappings.push_back({read_column(property(entry, "source")), read_column(property(entry, "sink"))});
    const MappedColumn& source = mappings.back().source;
    if (source.path.text.empty() && source.ordinal == 0) {
      throw Error("bad-mapping", "mapping {} has no source name, path or ordinal", mappings.size());
    }
  }
  for (const auto& [from, to] : legacy_pairs(json, "columnMappings"))
    mappings.push_back({named_column(from), named_column(to)});
  for (const auto& [from, to] : legacy_pairs(json, "schemaMapping")) {
    mappings.push_back({{parse_path(from)}, to.starts_with('$') ? MappedColumn{parse_path(to)} : named_column(to)});
  }
  const auto ordinal = [](const ColumnMapping& mapping) { return mapping.sink.ordinal; };
  if (std::ranges::count(mappings, 0, ordinal) == 0) std::ranges::stable_sort(mappings, {}, ordinal);
  return mappings;
}

}  // namespace

std::string MappedColumn::name() const {
  for (const DocumentPath::Step& step : std::views::reverse(path.steps)) {
    if (const auto* name = std::get_if<std::string>(&step)) return *name;
  }
  return {};
}

Translator read_translator(const Json& json, std::vector<Diagnostic>& warnings) {
  if (json.is_string() && !json.get_ref<const std::string&>().empty()) {
    return read_translator(pipeline_expressions::parse_json(json.get<std::string>()), warnings);
  }
  const Json& mappings = property(json, "mappings");
  if (json.is_array() || (!mappings.is_null() && !mappings.is_array())) {
    throw Error("bad-mapping", "`translator` must be an object whose `mappings` is an array");
  }
  check_settings(json, "translator",
                 {"mappings", "columnMappings", "schemaMapping", "collectionReference", "mapComplexValuesToString",
                  "typeConversion", "typeConversionSettings"},
                 {"columnFlattenSettings"}, warnings);
  Translator translator{.mappings = read_mappings(json),
                        .complex_as_text = flag_property(json, "mapComplexValuesToString", false)};
  DocumentPath collection = parse_path(text_property(json, "collectionReference"));
  if (!collection.steps.empty()) translator.collection = std::move(collection);
  if (!flag_property(json, "typeConversion", false)) return translator;
  const Json& settings = property(json, "typeConversionSettings");
  check_settings(settings, "typeConversionSettings",
                 {"allowDataTruncation", "treatBooleanAsNumber", "dateTimeFormat", "dateTimeOffsetFormat", "culture"},
                 {"timeSpanFormat", "dateFormat", "timeFormat"}, warnings);
  translator.rules = {.allows_truncation = flag_property(settings, "allowDataTruncation", true),
                      .boolean_as_number = flag_property(settings, "treatBooleanAsNumber", false),
                      .date_format = text_property(settings, "dateTimeFormat"),
                      .offset_date_format = text_property(settings, "dateTimeOffsetFormat"),
                      .culture = text_property(settings, "culture")};
  return translator;
}

}  // namespace millrace
