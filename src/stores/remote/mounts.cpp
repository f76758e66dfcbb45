#include "stores/remote/mounts.h"

#include <arrow/util/uri.h>

#include <algorithm>
#include <deque>
#include <mutex>

#include "stores/folder.h"
#include "stores/remote/mount_records.h"
#include "stores/remote/remote_reader.h"
#include "stores/retry.h"

namespace millrace {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoreSettings, kind, uses_tls, host, path, user, secret, token, options)

struct RemotePath::Mount {
  StoreSettings settings;
  std::string name;
  std::string address;
  std::unique_ptr<RemoteStore> store;
};

namespace {

using Mount = RemotePath::Mount;

struct MountTable {
  /// It is never destroyed, since the clients' own libraries may have been by then.
  static MountTable& of_process() {
    static auto* const table = new MountTable();
    return *table;
  }

  std::mutex mutex;
  std::deque<Mount> mounts;
};

std::string_view scheme_of(StoreKind kind) {
  return kind == StoreKind::azure ? "az://" : kind == StoreKind::s3 ? "s3://" : "sftp://";
}

std::string server_of(const StoreSettings& settings) {
  if (settings.kind == StoreKind::azure && !settings.has_account_in_host()) return settings.user + "." + settings.host;
  return settings.host.empty() ? "s3.amazonaws.com" : settings.host;
}

std::unique_ptr<RemoteStore> open_store(const StoreSettings& settings) {
  if (settings.kind == StoreKind::azure) return open_azure_store(settings);
  return settings.kind == StoreKind::s3 ? open_s3_store(settings) : open_sftp_store(settings);
}

const Mount& mount_of(const std::string& path) {
  const std::string address = path.substr(0, path.find('/', path.find("://") + 3));
  MountTable& table = MountTable::of_process();
  const std::scoped_lock lock(table.mutex);
  const auto found = std::ranges::find(table.mounts, address, &Mount::address);
  // The path is not shown, since it may be a URL with a key in it.
  if (found == table.mounts.end())
    throw Error("bad-path", "a store's URL cannot be used here").hint("give a local path");
  return *found;
}

/// A server may echo what it was sent.
std::string without_secrets(std::string text, const StoreSettings& settings) {
  constexpr std::string_view mask = "**********";
  for (const std::string& secret : settings.secrets()) {
    for (std::size_t at = text.find(secret); at != std::string::npos; at = text.find(secret, at + mask.size())) {
      text.replace(at, secret.size(), mask);
    }
  }
  return text;
}

}  // namespace

std::string mount_store(StoreSettings settings, const std::string& name) {
  const std::string path = normalize_store_path(std::exchange(settings.path, {}));
  MountTable& table = MountTable::of_process();
  const std::scoped_lock lock(table.mutex);
  int namesakes = 0;
  for (const Mount& mount : table.mounts) {
    if (mount.name != name || server_of(mount.settings) != server_of(settings)) continue;
    if (mount.settings == settings) return join_path(mount.address, path);
    ++namesakes;
  }
  // One server may be reached with several credentials.
  const std::string label = arrow::util::UriEscape(name) + (namesakes > 0 ? fmt::format("#{}", namesakes + 1) : "");
  const std::string address =
      fmt::format("{}{}{}{}", scheme_of(settings.kind), label, label.empty() ? "" : "@", server_of(settings));
  table.mounts.push_back({settings, name, address, open_store(settings)});
  return join_path(address, path);
}

Json mount_record(const std::string& path) {
  const Mount& mount = mount_of(path);
  return {{"address", mount.address}, {"name", mount.name}, {"settings", mount.settings}};
}

void mount_again(const Json& record) {
  MountTable& table = MountTable::of_process();
  const std::scoped_lock lock(table.mutex);
  const std::string address = record.at("address");
  if (std::ranges::count(table.mounts, address, &Mount::address) > 0) return;
  const StoreSettings settings = record.at("settings");
  table.mounts.push_back({settings, record.at("name"), address, open_store(settings)});
}

std::string mount_url(const std::string& text) {
  const std::optional<StoreKind> kind = store_kind_of(text);
  if (!kind) return text;
  StoreSettings settings = parse_store_url(text, *kind);
  complete_from_environment(settings);
  return mount_store(std::move(settings), "");
}

bool is_remote_path(std::string_view path) {
  return std::ranges::any_of(std::array{StoreKind::azure, StoreKind::s3, StoreKind::sftp},
                             [&](StoreKind kind) { return path.starts_with(scheme_of(kind)); });
}

RemotePath::RemotePath(const std::string& path) {
  mount_ = &mount_of(path);
  key_ = normalize_store_path(path.substr(mount_->address.size()));
}

std::string RemotePath::address() const { return join_path(mount_->address, key_); }
const StoreSettings& RemotePath::settings() const { return mount_->settings; }
RemoteStore& RemotePath::store() const { return *mount_->store; }

std::string RemotePath::canonical() const {
  return join_path(std::string(scheme_of(settings().kind)) + server_of(settings()), key_);
}

void RemotePath::attempt(std::string_view action, const std::function<void()>& request) const {
  try {
    with_retries(request);
  } catch (const Error& cause) {
    const Diagnostic& said = cause.diagnostic();
    Error error(said.code, "cannot {} `{}`: {}", action, mount_->name.empty() ? server_of(settings()) : mount_->name,
                without_secrets(said.message, settings()));
    for (const std::string& note : said.notes) error.note("{}", note);
    throw error.in_file(address()).hint("{}", said.hint);
  }
}

std::optional<RemoteEntry> RemotePath::find() const {
  std::optional<RemoteEntry> entry;
  attempt("look in", [&] { entry = store().find(key_); });
  if (entry && (entry->is_folder || entry->size > 0)) return entry;
  try {
    // Some tools mark a folder with an empty file of its name.
    if (is_folder()) return RemoteEntry{.key = key_, .is_folder = true};
  } catch (const Error& error) {
    if (!entry || error.diagnostic().code != "store-access") throw;  // A signature for one file allows no listing.
  }
  return entry;
}

bool RemotePath::is_folder() const {
  RemotePage page;
  do {
    attempt("list", [&] { page = store().list({.folder = key_, .is_probe = true, .from = page.next}); });
  } while (!page.folder_exists && !page.next.empty());
  return page.folder_exists;
}

bool RemotePath::list(bool at_any_depth, const std::function<void(RemoteEntry)>& take) const {
  bool exists = false;
  RemotePage page;
  do {
    attempt("list", [&] { page = store().list({.folder = key_, .at_any_depth = at_any_depth, .from = page.next}); });
    exists = exists || page.folder_exists;
    for (RemoteEntry& entry : page.entries) take(std::move(entry));
  } while (!page.next.empty());
  return exists;
}

bool RemotePath::create_if_absent(std::string_view content) const {
  int attempts = 0;
  bool is_created = false;
  attempt("write to", [&] {
    ++attempts;
    is_created = store().put(key_, content, false);
  });
  if (is_created || attempts == 1) return is_created;
  // What is there may be ours, from an attempt whose reply was lost.
  const StoredFile file = find_file(address());
  if (file.size != std::ssize(content)) return false;
  std::string found(content.size(), '\0');
  if (!found.empty()) attempt("read from", [&] { store().read(key_, file, 0, found); });
  return found == content;
}

StoredFile RemotePath::stored(const RemoteEntry& entry) const {
  const std::string path = address();
  // With no version, nothing says that the blocks read earlier are still this file's.
  if (entry.version.empty()) forget_remote_blocks(path);
  return {.path = path, .name = path, .size = entry.size, .modified = entry.times.modified, .version = entry.version};
}

}  // namespace millrace
