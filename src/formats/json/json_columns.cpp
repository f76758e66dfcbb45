#include "formats/json/json_columns.h"

#include "base/text.h"
#include "formats/documents/field_builder.h"
#include "formats/json/json_walk.h"

namespace millrace {
namespace {

/// The parser has only counted the brackets of a value that it passed over. `json` is followed by padding.
bool is_valid_json(std::string_view json) {
  thread_local simdjson::dom::parser parser;
  // The fast one has no room for the largest numbers.
  return parser.parse(json.data(), json.size(), false).error() == simdjson::SUCCESS || Json::accept(json);
}

class ColumnFiller {
 public:
  explicit ColumnFiller(const Layout& layout) : layout_(layout), rows_(layout.row) {}

  Batch run(const JsonPiece& piece) {
    rows_.expect_piece(std::ssize(piece.text()));
    Path& document = *add(layout_.wraps_document ? rows_.children().data() : &rows_);
    std::int32_t row = 0;
    for_each_json_row(piece, [&](auto& value, bool /*in_array*/) {
      if (layout_.wraps_document) {
        rows_.begin_value(row);
      } else if (value.type() != JsonType::object) {
        throw Error("bad-json", "a row must be a JSON object").hint("`millrace convert` reads any JSON");
      }
      fill(document, value, 0, row++);
    });
    return rows_.finish_rows();
  }

 private:
  struct Path {
    FieldBuilder* builder;  ///< None if the value is not read.
    KeyCache<Path> keys;
    Path* entries = nullptr;
  };

  Path* add(FieldBuilder* builder) {
    Path* path = &paths_.emplace_back(Path{builder});
    if (builder != nullptr && builder->field().is_map) path->entries = add(builder->children().data());
    return path;
  }

  Path* bind(FieldBuilder& parent, const std::string& key) {
    const Field* field = parent.find(layout_, {.local = key});
    if (field == nullptr) layout_.meet_unknown(parent.path() + "/" + key);
    return add(field != nullptr && layout_.reads(*field) ? &parent.child(*field) : nullptr);
  }

  template <class Value>
  void fill(Path& path, Value& value, int level, std::int32_t row) {
    FieldBuilder& builder = *path.builder;
    const JsonType type = value.type();
    if (type == JsonType::null) {
      literal_of(value);
    } else if (type == JsonType::array && level < builder.field().lists) {
      builder.open_list(level, row);
      for (simdjson::ondemand::value item : value.get_array())
        fill(path, item, level + 1, builder.add_item(level, row));
    } else if (type == JsonType::string && !builder.field().raw_json) {
      const std::string_view text = string_of(value);
      if (builder.field().json_literal && std::ranges::count(layout_.null_texts, text) == 0) {
        throw Error("bad-value", "`{}` is a string here, but is pinned as a number or boolean", builder.path())
            .hint("pin the schema again");
      }
      fill_scalar(builder, text, builder.add_lone_item(level, row));
    } else if (type == JsonType::number || type == JsonType::boolean) {
      fill_scalar(builder, literal_of(value), builder.add_lone_item(level, row));
    } else if (builder.field().is_leaf()) {
      fill_with_json(builder, value.raw_json(), builder.add_lone_item(level, row));
    } else if (type == JsonType::object) {
      fill_object(path, value.get_object(), builder.add_lone_item(level, row));
    } else {
      builder.fail_as_repeated();
    }
  }

  void fill_scalar(FieldBuilder& builder, std::string_view text, std::int32_t row) const {
    builder.begin_value(row);
    if (builder.field().is_leaf()) [[likely]] {
      builder.text().append_padded(text);
    } else if (const Field* text_field = builder.field().text_field()) {
      fill_scalar(builder.child(*text_field), text, row);
    } else {
      layout_.meet_unknown("a plain value for " + builder.path());
      if (text.empty()) return;
      throw Error("bad-projection", "`{}` is declared as a structure, but is `{}` here", builder.path(),
                  abbreviated(text))
          .hint("declare it as a string to keep its JSON text, or give it a field `_text_` for such values");
    }
  }

  /// An object or array that is declared as a plain value keeps its JSON text.
  void fill_with_json(FieldBuilder& builder, std::string_view json, std::int32_t row) const {
    if (builder.field().raw_json && !is_valid_json(json)) throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    std::string compact(json.size() + buffer_padding, '\0');
    std::size_t size = 0;
    if (const auto error = simdjson::minify(json.data(), json.size(), compact.data(), size)) {
      throw simdjson::simdjson_error(error);
    }
    if (layout_.unknown == Layout::Unknown::error && size > 2 && !builder.field().json_literal)
      layout_.meet_unknown("the content of " + builder.path());
    if (json.starts_with('[') && builder.field().type->id() != arrow::Type::STRING) builder.fail_as_repeated();
    fill_scalar(builder, {compact.data(), size}, row);
  }

  void fill_object(Path& path, simdjson::ondemand::object object, std::int32_t row) {
    FieldBuilder& builder = *path.builder;
    builder.begin_value(row);
    std::size_t cursor = 0;
    for (simdjson::ondemand::field member : object) {
      if (path.entries != nullptr) {
        const std::int32_t entry = builder.add_entry(member.unescaped_key());
        fill(*path.entries, member.value(), 0, entry);
        continue;
      }
      Path& child = path.keys.find(member, cursor, [&](const std::string& key) { return bind(builder, key); });
      if (child.builder != nullptr) fill(child, member.value(), 0, row);
    }
  }

  const Layout& layout_;
  FieldBuilder rows_;
  std::deque<Path> paths_;
};

}  // namespace

Batch read_json_piece(const JsonPiece& piece, const Layout& layout) { return ColumnFiller(layout).run(piece); }

}  // namespace millrace
