#include "designer/saved_values.h"

#include <arrow/io/interfaces.h>

#include <algorithm>

#include "stores/folder.h"
#include "stores/staging.h"
#include "types/batch.h"

namespace millrace::designer {
namespace {

constexpr std::string_view extension = ".json";

const std::string& as_file_name(const std::string& name) {
  const auto is_refused = [](unsigned char byte) { return byte < ' ' || byte == '/' || byte == '\\'; };
  if (name.empty() || name.starts_with('.') || name.starts_with('_') || std::ranges::any_of(name, is_refused))
    throw Error("bad-name", "`{}` cannot name a file", name)
        .hint("leave out slashes, and start with a letter or a digit");
  return name;
}

Folder folder_of_values(const Factory& factory, const std::string& flow) {
  return Folder(factory.folder() / "parameters" / as_file_name(factory.get(ResourceKind::data_flow, flow).name));
}

}  // namespace

Json saved_values(const Factory& factory, const std::string& flow) {
  Json sets = Json::object();
  for (const ListedFile& file : folder_of_values(factory, flow).list("")) {
    if (!file.path_from_root.ends_with(extension)) continue;
    const Json values = Json::parse(read_definition_text(file.stored.path), nullptr, /*allow_exceptions=*/false);
    if (!values.is_object()) continue;
    Json& set = sets[std::filesystem::path(file.path_from_root).stem().string()] = Json::object();
    for (const auto& [name, value] : values.items()) {
      // A SecureString, being an object, stays out of the page.
      if (value.is_primitive() && !value.is_null()) set[name] = value.is_string() ? value : Json(value.dump());
    }
  }
  return sets;
}

void save_values(const Factory& factory, const std::string& flow, const std::string& name, const Json& values) {
  const std::string path = folder_of_values(factory, flow).resolve(as_file_name(name) + std::string(extension));
  if (values.is_null()) return remove_file({.path = path, .name = path});
  if (!values.is_object()) throw Error("bad-request", "`values` must be an object");
  Staging staging;
  check(staging.create(path)->Write(values.dump(4) + "\n"));
  staging.commit();
}

}  // namespace millrace::designer
