#include "jobs/copy/document_fields.h"

#include <algorithm>

#include "base/text.h"
#include "transforms/projection.h"

namespace millrace {
namespace {

using Spelling = CopyRules::Spelling;

constexpr TypePreference detected_types{.doubles = true, .dates = false};

bool is_not_text(const MappedType& type) { return !type.name.empty() && !equal_ignoring_case(type.name, "String"); }

Error unnamed(const DocumentPath& path) {
  return Error("bad-mapping", "the path `{}` must start with a name", path.text)
      .note("each item of a JSON file's own array is a document");
}

class DocumentBinder {
 public:
  DocumentBinder(Source& source, const Translator& translator, bool detects_types, const JobSettings& settings)
      : source_(source),
        translator_(translator),
        settings_(settings),
        is_xml_(source.format.kind == InputFormat::Kind::xml),
        spelling_(translator.rules.spelling),
        keeps_json_(!is_xml_ && spelling_ == Spelling::json),
        finds_types_(is_xml_ ? detects_types && spelling_ != Spelling::text : !keeps_json_) {}

  DocumentFields bind(const std::vector<ColumnMapping>& mappings) {
    if (translator_.collection) {
      fields_.collection = declare({}, *translator_.collection);
      Field& records = field_at(fields_.collection);
      if (records.is_text()) throw Error("bad-mapping", "the text of an element cannot be the collection");
      records.lists = std::max(records.lists, items_at_end(fields_.collection) + 1);
    }
    for (const ColumnMapping& mapping : mappings) {
      const DocumentPath& path = mapping.source.path;
      if (path.text.empty()) throw Error("bad-mapping", "a document has no ordinals").hint("give the mapping a `path`");
      fields_.columns.push_back({.path = declare(path.from_root ? ValuePath() : fields_.collection, path)});
    }
    for (std::size_t index = 0; index < mappings.size(); ++index) settle(fields_.columns[index], mappings[index]);
    if (mappings.empty()) add_every_field();
    if (spelling_ == Spelling::text) keep_fractions_as_written();
    return std::move(fields_);
  }

 private:
  static int items_at_end(const ValuePath& path) {
    return static_cast<int>(std::find_if(path.rbegin(), path.rend(), [](int step) { return step >= 0; }) -
                            path.rbegin());
  }

  Field& field_at(const ValuePath& path) const {
    Field* field = &source_.layout.row;
    for (const int step : path) field = step < 0 ? field : &field->fields[step];
    return *field;
  }

  /// A field is a string until something is declared inside it.
  ValuePath declare(ValuePath found, const DocumentPath& path) {
    for (const DocumentPath::Step& step : path.steps) {
      Field& field = field_at(found);
      if (field.is_text()) throw Error("bad-mapping", "`{}` goes on past the text of an element", path.text);
      if (const int* index = std::get_if<int>(&step)) {
        if (found.empty()) throw unnamed(path);
        found.push_back(list_item(*index));
        field.lists = std::max(field.lists, items_at_end(found));
        continue;
      }
      const auto& name = std::get<std::string>(step);
      found.push_back(static_cast<int>(std::ranges::find(field.fields, name, &Field::name) - field.fields.begin()));
      if (found.back() < std::ssize(field.fields)) continue;
      field.type = nullptr;
      const Field::Role role = is_xml_ && names_text(name) ? Field::Role::text : Field::Role::declared;
      field.fields.push_back({.name = name, .role = role, .key = name, .type = arrow::utf8()});
    }
    if (found.empty()) throw unnamed(path);
    return found;
  }

  /// What the documents hold at `path`, if they hold anything.
  const ShapeNode* survey_at(const ValuePath& path) {
    if (!shape_) {
      const SurveyOptions options{finds_types_ || !is_xml_, true, source_.layout.null_texts};
      const ScanWatcher watcher{.on_progress = [&](double done) { settings_.on_progress("surveying", done); }};
      shape_ = survey_documents(source_.format, source_.files, options, watcher, settings_.resources);
    }
    const ShapeNode* node = is_xml_ ? &shape_->top() : &shape_->child(shape_->top(), {});
    const Field* field = &source_.layout.row;
    for (const int step : path) {
      if (step < 0) continue;
      const Field& parent = *std::exchange(field, &field->fields[step]);
      if (field->is_text()) continue;
      const auto child = std::ranges::find(node->children, field, [&](const ShapeNode* candidate) {
        return source_.layout.find(parent, candidate->name);
      });
      if (child == node->children.end()) return nullptr;
      node = *child;
    }
    return node;
  }

  /// Declares all that the documents hold at `path`.
  void expand(const ValuePath& path, bool with_types) {
    const ShapeNode* node = survey_at(path);
    if (node == nullptr) return;
    Field& field = field_at(path);
    if (!node->children.empty() && !field.is_text()) field.type = nullptr;
    if (field.is_leaf() && with_types) field.type = node->types.type(detected_types);
    add_drifted_fields(field, *node, source_.layout, with_types ? &detected_types : nullptr);
  }

  /// Gives the plain values that are declared at or below `path` the types that they have in the documents.
  void find_types(ValuePath path) {
    const ShapeNode* node = survey_at(path);
    Field& field = field_at(path);
    if (node == nullptr || field.raw_json) return;
    if (field.is_leaf() && (is_xml_ || (node->children.empty() && node->lists <= field.lists))) {
      field.type = node->types.type(detected_types);
    }
    for (path.push_back(0); path.back() < std::ssize(field.fields); ++path.back()) find_types(path);
  }

  bool is_list_at(const ValuePath& path) const {
    return !path.empty() && field_at(path).lists > items_at_end(path) + (path == fields_.collection ? 1 : 0);
  }

  void refuse_unindexed_lists(const ValuePath& path, const DocumentPath& written) const {
    for (auto end = path.begin() + 1; end < path.end(); ++end) {
      const ValuePath start(path.begin(), end);
      if (*end < 0 || !is_list_at(start)) continue;
      throw Error("bad-mapping", "`{}` goes through the array `{}` with no index", written.text, field_at(start).name);
    }
  }

  void settle(CopiedColumn& column, const ColumnMapping& mapping) {
    ValuePath& path = column.path;
    refuse_unindexed_lists(path, mapping.source.path);
    const bool is_typed = !mapping.source.type.name.empty() || !mapping.sink.type.name.empty();
    const bool is_converted = is_not_text(mapping.source.type) || is_not_text(mapping.sink.type);
    const bool wants_subtree =
        (translator_.complex_as_text && !is_converted) || (spelling_ == Spelling::json && !is_typed);
    if (is_xml_ && !wants_subtree && !field_at(path).is_leaf()) path = declare(path, {.steps = {"_value_"}});
    Field& field = field_at(path);
    if (!field.is_leaf()) {
      if (!is_xml_) find_types(path);
      expand(path, finds_types_ || !is_xml_);
    } else if (keeps_json_ && !is_typed && is_read_once(path)) {
      column.is_json = field.raw_json = field.json_literal = true;
    } else if (is_xml_ && wants_subtree) {
      const ShapeNode* node = survey_at(path);
      if (node != nullptr && !field.is_text()) field.lists = std::max(field.lists, node->lists);
      expand(path, finds_types_ && !is_typed);
    } else if (finds_types_ && !is_typed) {
      find_types(path);
    }
    // The joined text of an element's children is no number or date.
    if (is_xml_ && is_converted) field.check = Field::Check::converts;
    column.is_complex = !field.is_leaf() || is_list_at(path);
  }

  /// Text can hold `1.50`, which a double cannot.
  void keep_fractions_as_written() const {
    for (const CopiedColumn& column : fields_.columns) {
      TypePtr& type = field_at(column.path).type;
      if (type && (arrow::is_floating(type->id()) || arrow::is_decimal(type->id()))) type = arrow::utf8();
    }
  }

  /// JSON text would be wrong for another column that wants the value itself.
  bool is_read_once(const ValuePath& path) const {
    return std::ranges::count(fields_.columns, path, &CopiedColumn::path) == 1;
  }

  void add_every_field() {
    const ValuePath& records = fields_.collection;
    if (survey_at(records) == nullptr) return;
    expand(records, finds_types_);
    const Field& record = field_at(records);
    if (record.is_leaf()) return add_columns(records, record.name);
    add_children(records, "");
  }

  void add_children(ValuePath path, const std::string& prefix) {
    const std::size_t count = field_at(path).fields.size();
    for (path.push_back(0); std::cmp_less(path.back(), count); ++path.back())
      add_columns(path, prefix + field_at(path).name);
  }

  /// A table gets a column for each leaf, named by its dotted path; JSON keeps its nesting.
  void add_columns(const ValuePath& path, const std::string& name) {
    Field& field = field_at(path);
    const bool is_list = is_list_at(path);
    if (!field.is_leaf() && !is_list && spelling_ != Spelling::json) return add_children(path, name + ".");
    if (!is_xml_ && (is_list || keeps_json_)) {
      // JSON that stays JSON is kept as it is written.
      field = {.name = field.name,
               .role = field.role,
               .key = field.key,
               .lists = path == fields_.collection ? field.lists : 0,
               .type = arrow::utf8()};
      field.raw_json = field.json_literal = keeps_json_;
    }
    fields_.columns.push_back(
        {.name = name, .path = path, .is_json = keeps_json_, .is_complex = is_xml_ && (is_list || !field.is_leaf())});
  }

  Source& source_;
  const Translator& translator_;
  const JobSettings& settings_;
  bool is_xml_;
  Spelling spelling_;
  bool keeps_json_;
  bool finds_types_;
  std::optional<Shape> shape_;
  DocumentFields fields_;
};

}  // namespace

DocumentFields declare_document_fields(Source& source, const std::vector<ColumnMapping>& mappings,
                                       const Translator& translator, bool detects_types, const JobSettings& settings) {
  return DocumentBinder(source, translator, detects_types, settings).bind(mappings);
}

}  // namespace millrace
