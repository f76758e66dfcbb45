#include "designer/transfers.h"

#include <algorithm>
#include <chrono>
#include <fstream>

#include "pipeline_expressions/guid.h"
#include "stores/checkpoint.h"
#include "stores/system_error.h"

namespace millrace::designer {
namespace {

namespace fs = std::filesystem;

/// With nothing that a reader of files would take for a folder, a wildcard or a hidden file.
std::string file_name_for(const std::string& given) {
  std::string name = given.substr(given.find_last_of("/\\") + 1);
  const auto is_special = [](unsigned char symbol) {
    return symbol < ' ' || std::string_view("*?[]{}").find(static_cast<char>(symbol)) != std::string_view::npos;
  };
  std::ranges::replace_if(name, is_special, '_');
  name.erase(0, name.find_first_not_of("._"));
  return name.empty() ? "file" : name;
}

void remove_with_folder(const fs::path& file) {
  std::error_code ignored;
  fs::remove_all(file.parent_path(), ignored);
}

}  // namespace

Transfers::~Transfers() {
  for (const auto& entry : paths_) remove_with_folder(entry.second);
}

Transfers::Reserved Transfers::reserve(const std::string& name) {
  const fs::path folder = absolute(make_state_folder(data_())) / "transfers";
  if (is_symlink(folder)) throw Error("outside-factory", "this must be a folder, and not a link").in_file(folder);
  remove_abandoned(folder);
  const std::string id = pipeline_expressions::random_guid();
  std::error_code cause;
  fs::create_directories(folder / id, cause);
  if (cause) throw file_error("make a folder in", folder, cause);
  const std::scoped_lock lock(mutex_);
  return {id, paths_[id] = folder / id / file_name_for(name)};
}

void Transfers::remove_abandoned(const fs::path& folder) const {
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::days(1);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (!find(entry.path().filename()) && entry.last_write_time(ignored) < yesterday) fs::remove_all(entry, ignored);
  }
}

void Transfers::append(const std::string& id, std::int64_t offset, std::string_view bytes) const {
  const fs::path path = path_of(id);
  std::ofstream file(path, std::ios::binary | std::ios::app | std::ios::ate);
  if (file && static_cast<std::int64_t>(file.tellp()) != offset)
    throw Error("conflict", "a part of the file is missing, or came twice").hint("send the file again");
  if (!(file << bytes << std::flush)) throw file_error("write the file", path);
}

std::optional<fs::path> Transfers::find(const std::string& id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = paths_.find(id);
  return found == paths_.end() ? std::nullopt : std::optional(found->second);
}

fs::path Transfers::path_of(const std::string& id) const {
  if (const auto path = find(id)) return *path;
  throw Error("unknown-resource", "the server no longer has this file").hint("drop it on the page again");
}

void Transfers::discard(const std::string& id) {
  if (const auto path = find(id)) remove_with_folder(*path);
  const std::scoped_lock lock(mutex_);
  paths_.erase(id);
}

}  // namespace millrace::designer
