#include "designer/definition_files.h"

#include <arrow/io/interfaces.h>

#include <fstream>

#include "base/text.h"
#include "factory/arm_template.h"
#include "factory/implied_services.h"
#include "pipeline_expressions/utf16.h"
#include "pipeline_expressions/value.h"
#include "stores/link_fence.h"
#include "stores/staging.h"
#include "stores/system_error.h"

namespace millrace::designer {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view little_endian_mark = "\xFF\xFE";
constexpr std::string_view big_endian_mark = "\xFE\xFF";

void check_inside(const Factory& factory, const fs::path& path) {
  const LinkFence fence(std::vector{factory.folder()});
  LinkFence::check(path);
}

std::string bytes_of(const DefinitionFile& file) {
  if (file.wide_mark.empty()) return file.text;
  const icu::UnicodeString wide = pipeline_expressions::to_utf16(file.text);
  std::string bytes(static_cast<std::size_t>(wide.length()) * 2, '\0');
  wide.extract(0, wide.length(), bytes.data(), static_cast<std::uint32_t>(bytes.size()),
               file.wide_mark == little_endian_mark ? "UTF-16LE" : "UTF-16BE");
  return file.wide_mark + bytes;
}

}  // namespace

ResourceKind kind_named(const std::string& folder) {
  for (const ResourceKind kind : resource_kinds) {
    if (folder_of(kind) == folder) return kind;
  }
  throw Error("bad-request", "`{}` is no kind of definition", abbreviated(folder));
}

void check_definition_name(const std::string& name) {
  constexpr std::size_t longest_name = 240;
  if (!name.empty() && name.size() <= longest_name && !name.starts_with('.') && printable(name) == name &&
      name.find_first_of("+?/<>*%&:\\") == std::string::npos) {
    return;
  }
  throw Error("bad-request", "`{}` cannot be the name of a definition", abbreviated(name))
      .hint("leave out + ? / < > * % & : \\ and a leading dot");
}

std::string DefinitionFile::version() const { return fmt::format("{:016x}", std::hash<std::string>()(text)); }

DefinitionFile read_definition_file(const Factory& factory, const fs::path& path) {
  check_inside(factory, path);
  DefinitionFile file{.path = path, .text = read_definition_text(path)};
  try {
    if (!pipeline_expressions::parse_json(file.text).is_object()) throw Error("bad-definition", "this is no object");
  } catch (Error& error) {
    throw error.in_file(path, error.diagnostic().line);
  }
  std::string start(2, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), 2);
  if (start == little_endian_mark || start == big_endian_mark) file.wide_mark = start;
  return file;
}

fs::path new_definition_path(const Factory& factory, ResourceKind kind, const std::string& name,
                             const fs::path& neighbour) {
  check_definition_name(name);
  const fs::path folder = neighbour.empty() ? factory.folder() / folder_of(kind) : neighbour.parent_path();
  fs::path path = folder / (name + ".json");
  check_inside(factory, path);
  const Resource* namesake = factory.find(kind, name);
  const bool is_name_taken = namesake != nullptr && !is_implied(*namesake) && namesake->file != neighbour;
  if (is_name_taken || (exists(path) && path != neighbour))
    throw Error("conflict", "the name `{}` is taken", name).hint("choose another");
  return path;
}

std::unique_lock<std::mutex> lock_definitions(const Factory& factory) {
  static std::mutex mutex;
  if (is_from_template(factory)) throw Error("conflict", "the factory is a template, which cannot be edited here");
  return std::unique_lock(mutex);
}

void write_definition_files(const std::vector<DefinitionFile>& files) {
  Staging staging;
  // A failed write is kept, and fails the commit.
  for (const DefinitionFile& file : files) std::ignore = staging.create(file.path)->Write(bytes_of(file));
  staging.commit(Durability::durable);
}

void remove_definition_file(const fs::path& path) {
  std::error_code cause;
  fs::remove(path, cause);
  if (cause) throw file_error("remove the file", path, cause);
}

}  // namespace millrace::designer
