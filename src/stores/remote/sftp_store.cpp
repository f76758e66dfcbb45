#include <climits>
#include <filesystem>
#include <mutex>
#include <semaphore>

#include "stores/local_file.h"
#include "stores/remote/remote_store.h"
#include "stores/remote/ssh_session.h"
#include "stores/retry.h"
#include "stores/temporary_names.h"

namespace millrace {
namespace {

using Attributes = LIBSSH2_SFTP_ATTRIBUTES;
using Handle = std::unique_ptr<LIBSSH2_SFTP_HANDLE, decltype(&libssh2_sftp_close_handle)>;

/// A key that starts with `~` is in the login's own folder.
std::string path_of(const std::string& key) {
  return key == "~" || key.starts_with("~/") ? "." + key.substr(1) : "/" + key;
}

std::string parent_of(const std::string& key) { return std::filesystem::path(key).parent_path(); }

unsigned length_of(const std::string& text) { return static_cast<unsigned>(text.size()); }

RemoteEntry entry_of(std::string key, const Attributes& attributes) {
  const auto modified = std::chrono::system_clock::from_time_t(static_cast<std::time_t>(attributes.mtime));
  return {.key = std::move(key),
          .is_folder = LIBSSH2_SFTP_S_ISDIR(attributes.permissions),
          .size = static_cast<std::int64_t>(attributes.filesize),
          .times = {modified, modified}};
}

/// The requests that a store makes over one connection.
class SftpClient {
 public:
  explicit SftpClient(const StoreSettings& settings) : session_(settings) {}

  std::optional<RemoteEntry> find(const std::string& key) const {
    const std::string path = path_of(key);
    Attributes attributes{};
    const int result = libssh2_sftp_stat_ex(sftp(), path.c_str(), length_of(path), LIBSSH2_SFTP_STAT, &attributes);
    return succeeded_or_missing(result == 0) ? std::optional(entry_of(key, attributes)) : std::nullopt;
  }

  RemotePage list(const std::string& key) const {
    const Handle folder = open(key, 0, LIBSSH2_SFTP_OPENDIR);
    if (!succeeded_or_missing(folder != nullptr)) return {};
    RemotePage page{.folder_exists = true};
    std::array<char, PATH_MAX> room{};
    Attributes attributes{};
    while (const int size = libssh2_sftp_readdir_ex(folder.get(), room.data(), room.size(), nullptr, 0, &attributes)) {
      require(size > 0);
      const std::string name(room.data(), size);
      if (name == "." || name == "..") continue;
      RemoteEntry& entry = page.entries.emplace_back(entry_of(key.empty() ? name : key + "/" + name, attributes));
      entry.is_link = LIBSSH2_SFTP_S_ISLNK(attributes.permissions);
    }
    for (RemoteEntry& entry : page.entries) {
      if (!entry.is_link) continue;
      entry = find(entry.key).value_or(entry);
      entry.is_link = true;
    }
    return page;
  }

  std::string real_path(const std::string& key) const {
    const std::string path = path_of(key);
    std::array<char, PATH_MAX> room{};
    const int size =
        libssh2_sftp_symlink_ex(sftp(), path.c_str(), length_of(path), room.data(), room.size(), LIBSSH2_SFTP_REALPATH);
    require(size >= 0);
    return {room.data(), static_cast<std::size_t>(size)};
  }

  void read(const std::string& key, const StoredFile& listed, std::int64_t offset, std::span<char> bytes) const {
    const Handle file = open(key, LIBSSH2_FXF_READ);
    require(file != nullptr);
    Attributes attributes{};
    require(libssh2_sftp_fstat_ex(file.get(), &attributes, 0) == 0);
    const RemoteEntry now = entry_of(key, attributes);
    // A file that a Delta log names was never listed, and so has no time.
    const bool has_time = listed.modified.time_since_epoch().count() != 0;
    if (now.size != listed.size || (has_time && now.times.modified != listed.modified)) throw file_changed();
    libssh2_sftp_seek64(file.get(), offset);
    while (!bytes.empty()) {
      // The library asks the server for four times what it is asked for, and the excess would be thrown away.
      constexpr std::size_t least_asked = 30'000;
      const ssize_t count =
          libssh2_sftp_read(file.get(), bytes.data(), std::min(bytes.size(), std::max(bytes.size() / 4, least_asked)));
      require(count >= 0);
      if (count == 0) throw file_changed();
      bytes = bytes.subspan(count);
    }
  }

  /// Into a file that is there; or, with `is_new`, into one that it makes, with its folders.
  void write(const std::string& key, bool is_new, std::int64_t offset, std::string_view bytes) const {
    const unsigned long flags = LIBSSH2_FXF_WRITE | (is_new ? LIBSSH2_FXF_CREAT | LIBSSH2_FXF_TRUNC : 0);
    Handle file = open(key, flags);
    if (!file && is_new && session_.refusal() == LIBSSH2_FX_NO_SUCH_FILE) {
      make_folders(parent_of(key));
      file = open(key, flags);
    }
    require(file != nullptr);
    libssh2_sftp_seek64(file.get(), offset);
    while (!bytes.empty()) {
      const ssize_t count = libssh2_sftp_write(file.get(), bytes.data(), std::min<std::size_t>(bytes.size(), 1 << 20));
      require(count >= 0);
      bytes.remove_prefix(count);
    }
    require(libssh2_sftp_close_handle(file.release()) == 0);
  }

  /// The protocol's own rename fails if the new name is taken, and this is then false.
  bool rename(const std::string& key, const std::string& new_key) const {
    const std::string from = path_of(key);
    const std::string to = path_of(new_key);
    if (libssh2_sftp_rename_ex(sftp(), from.c_str(), length_of(from), to.c_str(), length_of(to), 0) == 0) return true;
    const unsigned long status = session_.refusal();
    if (find(new_key)) return false;
    throw Error("store-access", "the server refuses to rename the file, with the SFTP status {}", status);
  }

  /// It takes one step on a server that has OpenSSH's extension. On others, the name is free for a moment.
  void replace(const std::string& key, const std::string& new_key) const {
    const std::string from = path_of(key);
    const std::string to = path_of(new_key);
    const int result = libssh2_sftp_posix_rename_ex(sftp(), from.c_str(), from.size(), to.c_str(), to.size());
    if (result != LIBSSH2_FX_OP_UNSUPPORTED) return require(result == 0);
    if (rename(key, new_key)) return;
    const std::string earlier = key + "0";
    rename(new_key, earlier);
    if (!rename(key, new_key)) throw Error("store-access", "another program has just written the file");
    remove(earlier);
  }

  void remove(const std::string& key) const {
    const std::string path = path_of(key);
    succeeded_or_missing(libssh2_sftp_unlink_ex(sftp(), path.c_str(), length_of(path)) == 0);
  }

  /// It is no fault if the folder is not empty.
  void remove_folder(const std::string& key) const {
    const std::string path = path_of(key);
    if (libssh2_sftp_rmdir_ex(sftp(), path.c_str(), length_of(path)) != 0) session_.refusal();
  }

  /// If that fails, so does what needs the folder.
  void make_folders(const std::string& key) const {
    if (key.empty() || find(key)) return;
    make_folders(parent_of(key));
    const std::string path = path_of(key);
    if (libssh2_sftp_mkdir_ex(sftp(), path.c_str(), length_of(path), 0777) == 0) return;
    if (session_.refusal() == LIBSSH2_FX_PERMISSION_DENIED) session_.fail();
  }

 private:
  LIBSSH2_SFTP* sftp() const { return session_.sftp(); }

  Handle open(const std::string& key, unsigned long flags, int kind = LIBSSH2_SFTP_OPENFILE) const {
    const std::string path = path_of(key);
    return {libssh2_sftp_open_ex(sftp(), path.c_str(), length_of(path), flags, 0666, kind), libssh2_sftp_close_handle};
  }

  void require(bool succeeded) const {
    if (!succeeded) session_.fail();
  }

  bool succeeded_or_missing(bool succeeded) const {
    require(succeeded || session_.refusal() == LIBSSH2_FX_NO_SUCH_FILE);
    return succeeded;
  }

  SshSession session_;
};

/// Lends out a few connections, since servers limit how many one client may have.
class ClientPool {
 public:
  explicit ClientPool(StoreSettings settings) : settings_(std::move(settings)) {}

  void use(const std::function<void(const SftpClient&)>& work) {
    turns_.acquire();
    std::unique_ptr<SftpClient> client;
    const std::shared_ptr<void> give_back(nullptr, [&](void* /*nothing*/) {
      const std::scoped_lock lock(mutex_);
      if (client) idle_.push_back(std::move(client));
      turns_.release();
    });
    try {
      client = take_idle();
      if (!client) client = std::make_unique<SftpClient>(settings_);
      work(*client);
    } catch (const TransientError&) {
      // The others are likely to have been dropped too.
      for (client.reset(); take_idle();) {
      }
      throw;
    }
  }

 private:
  std::unique_ptr<SftpClient> take_idle() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return nullptr;
    std::unique_ptr<SftpClient> client = std::move(idle_.back());
    idle_.pop_back();
    return client;
  }

  StoreSettings settings_;
  std::counting_semaphore<> turns_{4};
  std::mutex mutex_;
  std::vector<std::unique_ptr<SftpClient>> idle_;
};

/// It is written under a hidden name beside its own.
class SftpUpload final : public RemoteUpload {
 public:
  SftpUpload(ClientPool& pool, std::string key, std::string_view first_bytes)
      : pool_(pool),
        key_(std::move(key)),
        temporary_(std::filesystem::path(parent_of(key_)) / (TemporaryNames::new_prefix() + "0")) {
    try {
      pool_.use([&](const SftpClient& client) { client.write(temporary_, true, 0, first_bytes); });
    } catch (const Error&) {
      discard();
      throw;
    }
  }
  SftpUpload(const SftpUpload&) = delete;
  SftpUpload& operator=(const SftpUpload&) = delete;
  ~SftpUpload() override {
    if (!is_complete_) discard();
  }

  void send(int /*part*/, std::int64_t offset, std::string_view bytes) override {
    pool_.use([&](const SftpClient& client) { client.write(temporary_, false, offset, bytes); });
  }

  void complete(int /*parts*/) override {
    pool_.use([&](const SftpClient& client) { client.replace(temporary_, key_); });
    is_complete_ = true;
  }

  bool complete_if_absent() {
    pool_.use([&](const SftpClient& client) { is_complete_ = client.rename(temporary_, key_); });
    return is_complete_;
  }

 private:
  void discard() noexcept {
    try {
      pool_.use([&](const SftpClient& client) { client.remove(temporary_); });
    } catch (const std::exception&) {
      return;  // Listings pass over the file, and a later upload sweeps it away.
    }
  }

  ClientPool& pool_;
  std::string key_;
  std::string temporary_;
  bool is_complete_ = false;
};

class SftpStore final : public RemoteStore {
 public:
  explicit SftpStore(const StoreSettings& settings) : pool_(settings) {}

  std::optional<RemoteEntry> find(const std::string& key) override {
    std::optional<RemoteEntry> entry;
    pool_.use([&](const SftpClient& client) { entry = client.find(key); });
    return entry;
  }

  RemotePage list(const PageRequest& request) override {
    RemotePage page;
    if (request.is_probe) return {.folder_exists = find(request.folder).value_or(RemoteEntry()).is_folder};
    pool_.use([&](const SftpClient& client) { page = client.list(request.folder); });
    return page;
  }

  bool lists_at_any_depth() const override { return false; }

  std::string real_key(const std::string& key) override {
    std::string path;
    pool_.use([&](const SftpClient& client) { path = client.real_path(key); });
    return path;
  }

  void read(const std::string& key, const StoredFile& listed, std::int64_t offset, std::span<char> bytes) override {
    pool_.use([&](const SftpClient& client) { client.read(key, listed, offset, bytes); });
  }

  bool put(const std::string& key, std::string_view bytes, bool may_replace) override {
    SftpUpload upload(pool_, key, bytes);
    if (!may_replace) return upload.complete_if_absent();
    upload.complete(1);
    return true;
  }

  std::unique_ptr<RemoteUpload> start_upload(const std::string& key) override {
    auto upload = std::make_unique<SftpUpload>(pool_, key, "");
    sweep(parent_of(key));
    return upload;
  }

  bool rename(const std::string& key, const std::string& new_key) override {
    pool_.use([&](const SftpClient& client) {
      client.make_folders(parent_of(new_key));
      if (!client.rename(key, new_key)) throw Error("move-clash", "a file has appeared where it was to be moved");
    });
    return true;
  }

  void remove(const std::string& key) override {
    pool_.use([&](const SftpClient& client) { client.remove(key); });
  }

  void remove_folder(const std::string& key) override {
    pool_.use([&](const SftpClient& client) { client.remove_folder(key); });
  }

 private:
  /// Removes what killed runs left. No lock tells them from live ones here, so their age does.
  void sweep(const std::string& folder) {
    const auto abandoned_before = std::chrono::system_clock::now() - std::chrono::weeks(1);
    try {
      for (const RemoteEntry& entry : list({.folder = folder}).entries) {
        const bool is_ours = is_temporary_name(std::filesystem::path(entry.key).filename().string());
        if (is_ours && entry.times.modified < abandoned_before) remove(entry.key);
      }
    } catch (const Error&) {
      return;  // A drop folder may allow no listing, and litter does no harm.
    }
  }

  ClientPool pool_;
};

}  // namespace

std::unique_ptr<RemoteStore> open_sftp_store(const StoreSettings& settings) {
  return std::make_unique<SftpStore>(settings);
}

}  // namespace millrace
