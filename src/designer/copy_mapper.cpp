#include "designer/copy_mapper.h"

#include <algorithm>

#include "designer/input_tree.h"
#include "factory/json_access.h"
#include "jobs/copy/translator.h"
#include "pipeline_expressions/evaluate.h"
#include "types/type_names.h"

namespace millrace::designer {
namespace {

using Steps = std::vector<DocumentPath::Step>;

bool is_index(const DocumentPath::Step& step) { return step.index() == 1; }

/// Any string of an activity may be an expression, so text that would be taken for one is escaped.
std::string escaped(std::string text) {
  if (text.starts_with('@') && !text.starts_with("@{")) return text == "@" ? text : "@" + text;
  for (std::size_t at = 0; (at = text.find("@{", at)) != std::string::npos; at += 3) text.insert(at, "@");
  return text;
}

Json unescaped(Json mapping) {
  if (mapping.is_structured()) {
    for (Json& part : mapping) part = unescaped(part);
  } else if (mapping.is_string() && mapping.get_ref<const std::string&>().find("@@") != std::string::npos) {
    return pipeline_expressions::evaluate_string(mapping.get_ref<const std::string&>(), Json::object());
  }
  return mapping;
}

std::string spelt(std::span<const DocumentPath::Step> steps, bool from_root) {
  std::string text = from_root ? "$" : "";
  for (const DocumentPath::Step& step : steps) {
    const auto* name = std::get_if<std::string>(&step);
    text += name == nullptr ? fmt::format("[{}]", std::get<int>(step))
                            : fmt::format("[{0}{1}{0}]", name->find("']") == std::string::npos ? '\'' : '"', *name);
  }
  return escaped(text);
}

Translator parsed(const Json& translator) {
  std::vector<Diagnostic> warnings;
  return read_translator(translator, warnings);
}

Columns columns_of(const Json& request) {
  Columns columns;
  if (const Json& row = property(property(request, "schema"), "row"); !row.is_null()) {
    const TypePtr type = type_from_json(row);
    const bool has_documents = flag_property(property(request, "schema"), "hasDocuments", false);
    // A table's nested columns are copied whole, so there is nothing to choose inside them.
    for (const auto& field : type->fields())
      columns.push_back(
          {field->name(), has_documents || !arrow::is_nested(field->type()->id()) ? field->type() : arrow::utf8()});
  }
  for (const Json& name : array_property(request, "added")) columns.push_back({name.get<std::string>(), arrow::utf8()});
  return columns;
}

class CopyMapper {
 public:
  explicit CopyMapper(const Json& request)
      : translator_(object_property(request, "translator")),
        columns_(columns_of(request)),
        own_columns_(columns_.size() - array_property(request, "added").size()),
        has_documents_(flag_property(property(request, "schema"), "hasDocuments", false)),
        tree_(columns_) {
    for (std::size_t place = 0; const InputField& field : tree_.fields()) by_names_.emplace(field.names, place++);
    read_collection();
  }

  void edit(const Json& edit) {
    const std::string action = text_property(edit, "action");
    const auto field = static_cast<std::size_t>(integer_property(edit, "field", -1));
    translator_.emplace("type", "TabularTranslator");
    if (!translator_["mappings"].is_array()) translator_["mappings"] = Json::array();
    if (action == "allLeaves") {
      mappings().clear();
      if (collection_.empty()) choose_likeliest_collection();
      add(std::nullopt);
    } else if (action == "add") {
      add(field);
    } else if (action == "drop") {
      std::erase_if(mappings(), [&](const Json& mapping) {
        const auto read = field_read_by(mapping);
        return read && *read >= field && *read < tree_.at(field).end;
      });
    } else if (action == "collect") {
      collect(edit.contains("field") ? std::optional(field) : std::nullopt);
    } else if (action == "fixClashes") {
      fix_clashes();
    } else {
      throw Error("bad-call", "a Copy's mapping has no action `{}`", action);
    }
    if (mappings().empty()) translator_.erase("mappings");
  }

  Json describe() const {
    Json rows = Json::array();
    std::set<std::size_t> mapped;
    Json clashes = Json::array();
    const auto by_name = mappings_by_name();
    for (const Json& mapping : array_property(translator_, "mappings")) {
      const auto field = field_read_by(mapping);
      if (field) mapped.insert(*field);
      Json& row = rows.emplace_back(
          Json{{"isFound", field.has_value() || own_columns_ == 0},
               {"clashes", by_name.at(sink_name(mapping)).size() > 1 && !sink_name(mapping).empty()}});
      try {
        row["takesOneItem"] = std::ranges::any_of(mapping_of(mapping).source.path.steps, is_index);
      } catch (const Error& error) {
        row["problem"] = error.diagnostic().to_json();
      }
    }
    for (const auto& [name, places] : by_name) {
      if (places.size() < 2 || name.empty()) continue;
      Json sources = Json::array();
      for (const std::size_t place : places) {
        const Json& source = property(array_property(translator_, "mappings")[place], "source");
        sources.push_back(text_property(source, "path") + text_property(source, "name"));
      }
      clashes.push_back({{"name", name}, {"sources", sources}});
    }
    const auto collection = field_at(collection_);
    return {{"translator", translator_},
            {"fields", tree_.to_json(mapped)},
            {"rows", std::move(rows)},
            {"clashes", std::move(clashes)},
            {"collection", collection ? Json(*collection) : Json()},
            {"hasDocuments", has_documents_},
            {"types", interim_type_names()}};
  }

 private:
  Json::array_t& mappings() { return translator_["mappings"].get_ref<Json::array_t&>(); }

  static ColumnMapping mapping_of(const Json& mapping) {
    return parsed({{"mappings", Json::array({unescaped(mapping)})}}).mappings.at(0);
  }

  static std::string sink_name(const Json& mapping) {
    try {
      const ColumnMapping read = mapping_of(mapping);
      if (read.sink.path.steps.size() > 1) return read.sink.path.text;
      return read.sink.name().empty() ? read.source.name() : read.sink.name();
    } catch (const Error&) {
      return "";
    }
  }

  std::map<std::string, std::vector<std::size_t>> mappings_by_name() const {
    std::map<std::string, std::vector<std::size_t>> places;
    for (std::size_t place = 0; const Json& mapping : array_property(translator_, "mappings"))
      places[sink_name(mapping)].push_back(place++);
    return places;
  }

  void read_collection() {
    const auto path = parsed({{"collectionReference", property(translator_, "collectionReference")}}).collection;
    collection_ = path ? path->steps : Steps();
    const auto field = field_at(collection_);
    tree_ = InputTree(columns_, field ? std::vector<ColumnPath>{tree_.at(*field).path} : std::vector<ColumnPath>());
  }

  std::optional<std::size_t> field_at(const Steps& steps) const {
    std::vector<std::string> names;
    for (const DocumentPath::Step& step : steps) {
      if (!is_index(step)) names.push_back(std::get<std::string>(step));
    }
    const auto found = by_names_.find(names);
    return found == by_names_.end() ? std::nullopt : std::optional(found->second);
  }

  bool is_added(std::size_t field) const { return std::cmp_greater_equal(tree_.at(field).path[0], own_columns_); }

  Steps from_root(const DocumentPath& path) const {
    const auto own = field_at(path.steps);
    if (path.from_root || (own && is_added(*own))) return path.steps;
    Steps steps = collection_;
    steps.insert(steps.end(), path.steps.begin(), path.steps.end());
    return steps;
  }

  std::optional<std::size_t> field_read_by(const Json& mapping) const {
    try {
      const MappedColumn source = mapping_of(mapping).source;
      return source.path.steps.empty() ? tree_.find({source.ordinal - 1}) : field_at(from_root(source.path));
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  /// A list on the way that is not the collection gives its first item.
  Steps steps_to(std::size_t place) const {
    const InputField& field = tree_.at(place);
    Steps steps = field.parent ? steps_to(*field.parent) : Steps();
    if (field.parent && tree_.at(*field.parent).is_list() && steps != collection_) steps.emplace_back(0);
    steps.emplace_back(field.names.back());
    return steps;
  }

  /// The step that follows the collection's path, if `steps` go through it.
  const DocumentPath::Step* step_into_collection(const Steps& steps) const {
    const auto [in_collection, next] = std::ranges::mismatch(collection_, steps);
    return collection_.empty() || in_collection != collection_.end() || next == steps.end() ? nullptr : &*next;
  }

  bool is_in_item(const Steps& steps) const {
    const DocumentPath::Step* next = step_into_collection(steps);
    return next != nullptr && !is_index(*next);
  }

  std::string path_text(const Steps& steps) const {
    const bool is_inside = is_in_item(steps);
    return spelt(std::span(steps).subspan(is_inside ? collection_.size() : 0), !is_inside);
  }

  void add(std::optional<std::size_t> below) {
    ColumnNamer namer(tree_, has_documents_);
    std::set<std::optional<std::size_t>> mapped;
    for (const Json& mapping : mappings()) {
      namer.reserve(sink_name(mapping));
      mapped.insert(field_read_by(mapping));
    }
    for (const std::size_t leaf : tree_.leaves(below)) {
      const InputField& field = tree_.at(leaf);
      if (mapped.contains(leaf)) continue;
      const bool has_path = has_documents_ && !is_added(leaf);
      const Json source =
          has_path ? Json{{"path", path_text(steps_to(leaf))}} : Json{{"name", escaped(field.names[0])}};
      Json sink{{"name", escaped(leaf == below ? namer.by_name(leaf) : namer.by_path(leaf))}};
      const arrow::DataType& type = field.is_unrolled ? *field.type->field(0)->type() : *field.type;
      if (has_path && arrow::is_nested(type.id())) translator_["mapComplexValuesToString"] = true;
      if (has_path && !arrow::is_nested(type.id())) sink["type"] = type_for(type);
      mappings().push_back({{"source", source}, {"sink", sink}});
    }
  }

  /// Text, where the interim type would lose digits.
  static std::string type_for(const arrow::DataType& type) {
    const auto* time = dynamic_cast<const arrow::TimestampType*>(&type);
    if (time != nullptr && time->unit() == arrow::TimeUnit::NANO) return "String";
    // The interim decimal has 18 digits after the point and 20 before it.
    const auto* decimal = dynamic_cast<const arrow::DecimalType*>(&type);
    if (decimal != nullptr && (decimal->scale() > 18 || decimal->precision() - decimal->scale() > 20)) return "String";
    return time != nullptr && !time->timezone().empty() ? "DateTimeOffset" : interim_type_name(type);
  }

  /// The outermost list of structs that has the most fields.
  void choose_likeliest_collection() {
    std::optional<std::size_t> best;
    const auto size = [&](std::size_t field) { return tree_.at(field).end - field; };
    for (const std::size_t leaf : has_documents_ ? tree_.leaves() : std::vector<std::size_t>()) {
      if (size(leaf) > (best ? size(*best) : 1)) best = leaf;
    }
    if (best) collect(best);
  }

  /// Paths are respelt, so that each reads the same field as before.
  void collect(std::optional<std::size_t> field) {
    std::vector<std::optional<Steps>> paths;
    const auto old_field = field_at(collection_);
    for (const Json& mapping : mappings()) {
      const auto read = field_read_by(mapping);
      auto& steps = paths.emplace_back();
      if (read ? is_added(*read) : property(property(mapping, "source"), "path").is_null()) continue;
      steps = from_root(mapping_of(mapping).source.path);
      if (old_field && tree_.at(*old_field).is_list() && is_in_item(*steps))
        steps->insert(steps->begin() + std::ssize(collection_), 0);
    }
    collection_.clear();
    field ? void(translator_["collectionReference"] = spelt(steps_to(*field), true))
          : void(translator_.erase("collectionReference"));
    read_collection();
    for (std::size_t place = 0; place < paths.size(); ++place) {
      if (!paths[place]) continue;
      Steps& steps = *paths[place];
      if (const auto* next = step_into_collection(steps); next != nullptr && *next == DocumentPath::Step(0))
        steps.erase(steps.begin() + std::ssize(collection_));
      Json& source = mappings()[place]["source"];
      source.erase("name");
      source["path"] = path_text(steps);
    }
  }

  void fix_clashes() {
    ColumnNamer namer(tree_, has_documents_);
    const auto by_name = mappings_by_name();
    for (const auto& [name, places] : by_name) namer.reserve(name);
    for (const auto& [name, places] : by_name) {
      for (const std::size_t place : name.empty() ? std::span<const std::size_t>() : std::span(places).subspan(1)) {
        const auto field = field_read_by(mappings()[place]);
        Json& sink = mappings()[place]["sink"];
        if (sink.is_object()) sink.erase("path");
        sink["name"] = escaped(field ? namer.by_path(*field) : namer.numbered(name));
      }
    }
  }

  Json translator_;
  Columns columns_;
  std::size_t own_columns_;
  bool has_documents_;
  InputTree tree_;
  std::map<std::vector<std::string>, std::size_t> by_names_;
  Steps collection_;
};

}  // namespace

Json map_copy(const Json& request) {
  CopyMapper mapper(request);
  if (request.contains("edit")) mapper.edit(request["edit"]);
  return mapper.describe();
}

}  // namespace millrace::designer
