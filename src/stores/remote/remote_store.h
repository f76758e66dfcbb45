#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stores/file.h"
#include "stores/remote/store_settings.h"

namespace millrace {

/// A key is a normalized path from the store's root; in Azure and S3, it starts with the container.
struct RemoteEntry {
  std::string key;
  bool is_folder = false;
  bool is_link = false;
  std::int64_t size = 0;
  FileTimes times;
  std::string version;
};

struct RemotePage {
  bool folder_exists = false;
  std::vector<RemoteEntry> entries;
  std::string next;  ///< Empty on the last page. Any page may have no entries.
};

struct PageRequest {
  std::string folder;
  /// Only of a store that `lists_at_any_depth`. Folders that hold files may then go unmentioned.
  bool at_any_depth = false;
  /// The caller only wants to know whether the folder exists.
  bool is_probe = false;
  std::string from;  ///< The `next` of the page before.
};

/// A file that is sent in parts, and that nobody sees before `complete`. Destruction without it takes the parts back.
class RemoteUpload {
 public:
  virtual ~RemoteUpload() = default;
  /// From several threads at once, and perhaps again for the same part. Parts are numbered from 0.
  virtual void send(int part, std::int64_t offset, std::string_view bytes) = 0;
  virtual void complete(int parts) = 0;
};

/// The requests of one kind of store, each tried once: `RemotePath` tries again after a `TransientError`, and says
/// where a failure was. Threads may share it.
class RemoteStore {
 public:
  virtual ~RemoteStore() = default;

  /// Nothing if it is missing, or is a folder that only the names of its files imply.
  virtual std::optional<RemoteEntry> find(const std::string& key) = 0;
  virtual RemotePage list(const PageRequest& request) = 0;
  virtual bool lists_at_any_depth() const { return true; }
  /// With links followed.
  virtual std::string real_key(const std::string& key) { return key; }

  /// Fails with `file_changed` if the file is no longer as it was listed.
  virtual void read(const std::string& key, const StoredFile& listed, std::int64_t offset, std::span<char> bytes) = 0;

  /// A whole file at once. False if there is one already, and it may not be replaced.
  virtual bool put(const std::string& key, std::string_view bytes, bool may_replace) = 0;
  virtual std::unique_ptr<RemoteUpload> start_upload(const std::string& key) = 0;
  /// False if the store cannot rename.
  virtual bool rename(const std::string& /*key*/, const std::string& /*new_key*/) { return false; }

  /// It is no fault if the file has gone.
  virtual void remove(const std::string& key) = 0;
  /// Removes what marks an empty folder, if anything does.
  virtual void remove_folder(const std::string& key) = 0;
};

/// None of these contacts anything yet.
std::unique_ptr<RemoteStore> open_azure_store(const StoreSettings& settings);
std::unique_ptr<RemoteStore> open_s3_store(const StoreSettings& settings);
std::unique_ptr<RemoteStore> open_sftp_store(const StoreSettings& settings);

/// A key's container or bucket, and the name in that. Either may be empty.
struct ObjectName {
  explicit ObjectName(const std::string& key);

  /// What the names in it start with, if it is a folder.
  std::string prefix() const { return name.empty() ? "" : name + "/"; }

  std::string container;
  std::string name;
};

/// Throws what an HTTP status from an object store means. With no status, there was no reply.
[[noreturn]] void throw_store_failure(int http_status, std::string_view code, std::string_view message);

}  // namespace millrace
