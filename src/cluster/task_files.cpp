#include "cluster/task_files.h"

#include <arrow/io/interfaces.h>

#include "formats/file_bytes.h"
#include "plan/file_json.h"
#include "stores/remote/mounts.h"

namespace millrace {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ByteRange, begin, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outline::Section, begin, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outline::Cut, offset, container)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outline::Container, parent, name, is_array, opening, content_end, closing, sections)

namespace {

Json stored_to_json(const StoredFile& file) {
  return {{"path", path_for_task(file.path)},
          {"name", file.name},
          {"size", file.size},
          {"modified", file.modified.time_since_epoch().count()},
          {"version", file.version}};
}

StoredFile stored_from_json(const Json& json) {
  using Clock = std::chrono::system_clock;
  const Clock::time_point modified(Clock::duration(json.at("modified").get<Clock::rep>()));
  return {json.at("path"), json.at("name"), json.at("size"), modified, json.at("version")};
}

}  // namespace

bool can_be_shared(const SourceFile& file) {
  const StoredFile& stored = file.input.stored;
  return !file.input.text && !stored.keeper && !stored.path.starts_with("/proc/");
}

std::string path_for_task(const std::string& path) {
  return path.empty() || is_remote_path(path) ? path : std::filesystem::absolute(path).string();
}

InputFormat format_for_task(InputFormat format) {
  format.xml.root_folder = path_for_task(format.xml.root_folder);
  if (format.table.contains("root")) format.table["root"] = path_for_task(format.table["root"]);
  return format;
}

Json files_for_task(const SourceFiles& files) {
  Json list = Json::array();
  for (const SourceFile& file : files) {
    Json& json = list.emplace_back(file_to_json(file));
    json.update(stored_to_json(file.input.stored));
    json["outline"] = outline_to_json(file.outline);
    if (file.part) json["part"] = *file.part;
    if (file.input.decoded && file.input.decoded->entry) json["entry_number"] = *file.input.decoded->entry;
  }
  return list;
}

SourceFiles files_of_task(const Json& json) {
  SourceFiles files;
  std::map<std::string, std::shared_ptr<UnpackedArchive>> archives;
  for (const Json& entry : json) {
    SourceFile& file = files.emplace_back(file_from_json(entry));
    file.input.stored = stored_from_json(entry);
    file.outline = outline_from_json(entry.at("outline"));
    if (entry.contains("part")) file.part = entry.at("part").get<ByteRange>();
    if (!entry.contains("entry_number")) continue;
    file.input.decoded = std::make_shared<DecodedText>();
    file.input.decoded->entry = entry.at("entry_number").get<std::size_t>();
    std::shared_ptr<UnpackedArchive>& archive = archives[file.input.stored.path];
    if (!archive) archive = std::make_shared<UnpackedArchive>();
    file.input.decoded->archive = archive;
  }
  return files;
}

void check_reachable(const SourceFiles& files) {
  for (const SourceFile& file : files) {
    const StoredFile& listed = file.input.stored;
    try {
      if (!is_remote_path(listed.path)) check(open_file(listed)->Read(1).status());
    } catch (Error& error) {
      throw error.note("every machine of the cluster must have this very file at `{}`, not a copy", listed.path);
    }
  }
}

Json outline_to_json(const std::shared_ptr<const Outline>& outline) {
  if (!outline) return nullptr;
  return {{"names", outline->names}, {"containers", outline->containers}, {"cuts", outline->cuts}};
}

std::shared_ptr<const Outline> outline_from_json(const Json& json) {
  if (json.is_null()) return nullptr;
  auto outline = std::make_shared<Outline>();
  json.at("names").get_to(outline->names);
  json.at("containers").get_to(outline->containers);
  json.at("cuts").get_to(outline->cuts);
  return outline;
}

}  // namespace millrace
