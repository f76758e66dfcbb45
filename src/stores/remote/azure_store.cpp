#include <arrow/util/base64.h>

#include <azure/core/cryptography/hash.hpp>
#include <azure/identity/azure_cli_credential.hpp>
#include <azure/identity/client_secret_credential.hpp>
#include <azure/identity/managed_identity_credential.hpp>
#include <azure/identity/workload_identity_credential.hpp>
#include <azure/storage/blobs/blob_service_client.hpp>
#include <azure/storage/blobs/block_blob_client.hpp>
#include <azure/storage/common/storage_exception.hpp>
#include <random>

#include "base/diagnostic.h"
#include "base/text.h"
#include "stores/local_file.h"
#include "stores/remote/azure_transport.h"
#include "stores/remote/remote_store.h"

// Data Lake Gen2 is reached through the Blob service too. There a folder is an empty blob with `hdi_isfolder`, which
// the service makes as needed and deletes only once it is empty.
namespace millrace {
namespace {

namespace blobs = Azure::Storage::Blobs;
namespace http = Azure::Core::Http;
namespace identity = Azure::Identity;
using Azure::Core::Context;
using Azure::Core::RequestFailedException;
using Time = std::chrono::system_clock::time_point;

/// Makes a request. `is_answer` tells the refusals that are no fault; the result is false after one.
bool ask(const std::function<void()>& request,
         const std::function<bool(int status, const std::string& code)>& is_answer = nullptr) {
  try {
    request();
    return true;
  } catch (const RequestFailedException& failure) {
    const int status = static_cast<int>(failure.StatusCode);
    if (is_answer && is_answer(status, failure.ErrorCode)) return false;
    if (status == 412 && failure.ErrorCode == "ConditionNotMet") throw file_changed();
    throw_store_failure(status, failure.ErrorCode, status == 0 ? std::string(failure.what()) : failure.Message);
  } catch (const Azure::Core::Credentials::AuthenticationException& failure) {
    throw Error("store-access", "signing in failed: {}", failure.what());
  } catch (const std::runtime_error& failure) {
    throw Error("store-access", "{}", failure.what()).hint("check the URL, the key and SSL_CERT_FILE");
  }
}

bool is_missing(int status, const std::string& code) { return status == 404 || code == "InvalidResourceName"; }

/// Makes the container if the write finds none, as Data Factory does.
void write_in(const blobs::BlobContainerClient& container, const std::function<void()>& write) {
  try {
    write();
  } catch (const RequestFailedException& failure) {
    if (failure.ErrorCode != "ContainerNotFound") throw;
    container.CreateIfNotExists();
    write();
  }
}

Azure::Core::IO::MemoryBodyStream body_of(std::string_view bytes) {
  return Azure::Core::IO::MemoryBodyStream(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
}

template <class Details>
RemoteEntry entry_of(const std::string& key, std::int64_t size, const Details& details) {
  const auto mark = details.Metadata.find("hdi_isfolder");
  std::string version = details.ETag.HasValue() ? details.ETag.ToString() : "";
  std::erase(version, '"');  // A listing has none.
  const bool has_creation = details.CreatedOn != Azure::DateTime();
  return {.key = key,
          .is_folder = mark != details.Metadata.end() && mark->second == "true",
          .size = size,
          .times = {Time(has_creation ? details.CreatedOn : details.LastModified), Time(details.LastModified)},
          .version = std::move(version)};
}

/// Never the default chain, which would call a metadata address unasked. Null for anonymous access.
std::shared_ptr<Azure::Core::Credentials::TokenCredential> identity_of(const StoreSettings& settings,
                                                                       const blobs::BlobClientOptions& client) {
  const std::string kind = settings.option("credential_kind");
  const std::string client_id = settings.option("client_id");
  if (kind == "managed_identity") return std::make_shared<identity::ManagedIdentityCredential>(client_id);
  if (kind == "workload_identity") return std::make_shared<identity::WorkloadIdentityCredential>();
  if (kind == "cli") return std::make_shared<identity::AzureCliCredential>();
  if (!kind.empty() && kind != "anonymous") {
    throw Error("bad-url", "`credential_kind` is managed_identity, workload_identity, cli or anonymous");
  }
  if (settings.option("client_secret").empty()) return nullptr;
  if (client_id.empty() || settings.option("tenant_id").empty()) {
    throw Error("missing-secret", "a service principal needs a tenant and a client id besides its secret")
        .hint("set AZURE_TENANT_ID and AZURE_CLIENT_ID");
  }
  identity::ClientSecretCredentialOptions options;
  options.Transport = client.Transport;
  return std::make_shared<identity::ClientSecretCredential>(settings.option("tenant_id"), client_id,
                                                            settings.option("client_secret"), options);
}

/// The client leaves `'` bare in a path, while Azurite checks a signature against the escaped form.
class EscapeApostrophes final : public http::Policies::HttpPolicy {
 public:
  std::unique_ptr<http::RawResponse> Send(http::Request& request, http::Policies::NextHttpPolicy next,
                                          const Context& context) const override {
    request.GetUrl().SetPath(fmt::to_string(fmt::join(split_text(request.GetUrl().GetPath(), '\''), "%27")));
    return next.Send(request, context);
  }
  std::unique_ptr<HttpPolicy> Clone() const override { return std::make_unique<EscapeApostrophes>(); }
};

blobs::BlobServiceClient client_of(const StoreSettings& settings) {
  blobs::BlobClientOptions options;
  options.Transport.Transport = azure_transport(!settings.is_on_this_machine());
  options.PerOperationPolicies.push_back(std::make_unique<EscapeApostrophes>());
  options.Retry.MaxRetries = 0;
  // The client's own is often later than what an emulator, or a region that is still being updated, accepts.
  options.ApiVersion = "2023-11-03";
  const std::string url = fmt::format("{}://{}{}", settings.uses_tls ? "https" : "http", settings.host,
                                      settings.has_account_in_host() ? "" : "/" + settings.user);
  if (!settings.token.empty()) return blobs::BlobServiceClient(url + "?" + settings.token, options);
  if (!settings.secret.empty()) {
    const auto key = std::make_shared<Azure::Storage::StorageSharedKeyCredential>(settings.user, settings.secret);
    return blobs::BlobServiceClient(url, key, options);
  }
  const auto credential = identity_of(settings, options);
  return credential ? blobs::BlobServiceClient(url, credential, options) : blobs::BlobServiceClient(url, options);
}

/// The service checks it. Without one, Azurite computes a slower checksum of its own.
Azure::Storage::ContentHash checksum_of(std::string_view bytes) {
  return {Azure::Core::Cryptography::Md5Hash().Final(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()),
          Azure::Storage::HashAlgorithm::Md5};
}

/// Blocks are no part of the blob until their list is committed, and the service drops them after a week.
class AzureUpload final : public RemoteUpload {
 public:
  AzureUpload(blobs::BlobContainerClient container, const std::string& name)
      : container_(std::move(container)), blob_(container_.GetBlockBlobClient(name)) {}

  void send(int part, std::int64_t /*offset*/, std::string_view bytes) override {
    blobs::StageBlockOptions options;
    options.TransactionalContentHash = checksum_of(bytes);
    const auto stage = [&] {
      auto body = body_of(bytes);
      blob_.StageBlock(block_id(part), body, options);
    };
    ask([&] { write_in(container_, stage); });
  }

  void complete(int parts) override {
    std::vector<std::string> ids;
    ids.reserve(parts);
    for (int part = 0; part < parts; ++part) ids.push_back(block_id(part));
    ask([&] { blob_.CommitBlockList(ids); });
  }

 private:
  /// The ids in one blob must be of one length, which is AzCopy's, and differ from those of another writer.
  std::string block_id(int part) const { return arrow::util::base64_encode(fmt::format("{:030}{:06}", writer_, part)); }

  blobs::BlobContainerClient container_;
  blobs::BlockBlobClient blob_;
  unsigned writer_ = std::random_device()();
};

class AzureStore final : public RemoteStore {
 public:
  explicit AzureStore(const StoreSettings& settings) : service_(client_of(settings)) {}

  std::optional<RemoteEntry> find(const std::string& key) override {
    std::optional<RemoteEntry> entry;
    if (ObjectName(key).name.empty()) return entry;
    const auto look = [&] {
      const auto properties = blob(key).GetProperties().Value;
      entry = entry_of(key, properties.BlobSize, properties);
    };
    ask(look, is_missing);
    return entry;
  }

  RemotePage list(const PageRequest& request) override {
    RemotePage page;
    ask([&] { page = request.folder.empty() ? list_containers(request) : list_blobs(request); }, is_missing);
    return page;
  }

  void read(const std::string& key, const StoredFile& listed, std::int64_t offset, std::span<char> bytes) override {
    blobs::DownloadBlobOptions options;
    options.Range = http::HttpRange{.Offset = offset, .Length = std::int64_t{std::ssize(bytes)}};
    if (!listed.version.empty()) options.AccessConditions.IfMatch = Azure::ETag('"' + listed.version + '"');
    std::size_t count = 0;
    ask([&] {
      const blobs::BlockBlobClient client = blob(key);  // The reply's stream refers to it.
      const auto reply = client.Download(options);
      count = reply.Value.BodyStream->ReadToCount(reinterpret_cast<std::uint8_t*>(bytes.data()), bytes.size());
    });
    if (count != bytes.size()) throw_store_failure(0, "", "the reply was cut short");
  }

  bool put(const std::string& key, std::string_view bytes, bool may_replace) override {
    blobs::UploadBlockBlobOptions options;
    options.TransactionalContentHash = checksum_of(bytes);
    if (!may_replace) options.AccessConditions.IfNoneMatch = Azure::ETag::Any();
    const auto upload = [&] {
      auto body = body_of(bytes);
      blob(key).Upload(body, options);
    };
    return ask([&] { write_in(container(key), upload); },
               [&](int /*status*/, const std::string& code) {
                 return !may_replace && (code == "BlobAlreadyExists" || code == "ConditionNotMet");
               });
  }

  std::unique_ptr<RemoteUpload> start_upload(const std::string& key) override {
    return std::make_unique<AzureUpload>(container(key), file_name(key));
  }

  void remove(const std::string& key) override {
    ask([&] { blob(key).Delete(); }, is_missing);
  }

  void remove_folder(const std::string& key) override {
    if (ObjectName(key).name.empty()) return;
    const std::optional<RemoteEntry> entry = find(key);
    const std::string marker = entry && entry->is_folder ? key : key + "/";
    ask([&] { blob(marker).Delete(); },
        [](int status, const std::string& /*code*/) { return status == 400 || status == 404 || status == 409; });
  }

 private:
  static std::string file_name(const std::string& key) {
    std::string name = ObjectName(key).name;
    if (name.empty()) throw Error("bad-path", "a file must be inside a container");
    return name;
  }

  blobs::BlobContainerClient container(const std::string& key) const {
    return service_.GetBlobContainerClient(ObjectName(key).container);
  }
  blobs::BlockBlobClient blob(const std::string& key) const {
    return container(key).GetBlockBlobClient(file_name(key));
  }

  RemotePage list_containers(const PageRequest& request) const {
    blobs::ListBlobContainersOptions options;
    if (!request.from.empty()) options.ContinuationToken = request.from;
    const auto reply = service_.ListBlobContainers(options);
    RemotePage page{.folder_exists = true, .next = reply.NextPageToken.ValueOr("")};
    for (const auto& item : reply.BlobContainers) page.entries.push_back({.key = item.Name, .is_folder = true});
    return page;
  }

  RemotePage list_blobs(const PageRequest& request) const {
    const ObjectName folder(request.folder);
    blobs::ListBlobsOptions options;
    options.Include = blobs::Models::ListBlobsIncludeFlags::Metadata;
    if (!folder.name.empty()) options.Prefix = folder.prefix();
    if (!request.from.empty()) options.ContinuationToken = request.from;
    options.PageSizeHint = request.is_probe ? 1 : 1000;
    RemotePage page;
    const auto take = [&](const auto& reply) {
      for (const blobs::Models::BlobItem& item : reply.Blobs) {
        page.entries.push_back(entry_of(folder.container + "/" + item.Name, item.BlobSize, item.Details));
      }
      page.next = reply.NextPageToken.ValueOr("");
    };
    if (request.at_any_depth) {
      take(container(request.folder).ListBlobs(options));
    } else {
      const auto reply = container(request.folder).ListBlobsByHierarchy("/", options);
      take(reply);
      for (const std::string& prefix : reply.BlobPrefixes) {
        page.entries.push_back({.key = folder.container + "/" + prefix, .is_folder = true});
      }
    }
    page.folder_exists = folder.name.empty() || !page.entries.empty();
    return page;
  }

  blobs::BlobServiceClient service_;
};

}  // namespace

std::unique_ptr<RemoteStore> open_azure_store(const StoreSettings& settings) {
  std::unique_ptr<RemoteStore> store;
  try {
    store = std::make_unique<AzureStore>(settings);
  } catch (const std::logic_error&) {
    throw Error("bad-url", "the store's URL is not valid").hint("check its host and port");
  }
  return store;
}

}  // namespace millrace
