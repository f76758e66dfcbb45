#include <aws/core/Aws.h>
#include <aws/core/auth/AWSCredentialsProviderChain.h>
#include <aws/core/client/DefaultRetryStrategy.h>
#include <aws/core/utils/stream/PreallocatedStreamBuf.h>
#include <aws/s3/S3Client.h>
#include <aws/s3/model/AbortMultipartUploadRequest.h>
#include <aws/s3/model/CompleteMultipartUploadRequest.h>
#include <aws/s3/model/CreateBucketRequest.h>
#include <aws/s3/model/CreateMultipartUploadRequest.h>
#include <aws/s3/model/DeleteObjectRequest.h>
#include <aws/s3/model/GetObjectRequest.h>
#include <aws/s3/model/HeadObjectRequest.h>
#include <aws/s3/model/ListObjectsV2Request.h>
#include <aws/s3/model/PutObjectRequest.h>
#include <aws/s3/model/UploadPartRequest.h>

#include <map>
#include <mutex>

#include "base/diagnostic.h"
#include "stores/authorities.h"
#include "stores/local_file.h"
#include "stores/remote/remote_store.h"

namespace millrace {
namespace {

namespace model = Aws::S3::Model;

template <class Outcome>
int status_of(const Outcome& outcome) {
  return outcome.IsSuccess() ? 200 : static_cast<int>(outcome.GetError().GetResponseCode());
}

template <class Outcome>
const auto& result_of(const Outcome& outcome) {
  if (outcome.IsSuccess()) return outcome.GetResult();
  const auto& error = outcome.GetError();
  // A reply that starts well can still be cut short, or end in an error.
  throw_store_failure(status_of(outcome) < 300 ? 0 : status_of(outcome), error.GetExceptionName(), error.GetMessage());
}

template <class Request>
Request request_for(const std::string& key) {
  const ObjectName object(key);
  if (object.name.empty()) throw Error("bad-path", "a file must be inside a bucket");
  Request request;
  request.SetBucket(object.container);
  request.SetKey(object.name);
  return request;
}

/// Reads or fills memory that it does not own.
class MemoryStream final : public std::iostream {
 public:
  MemoryStream(const char* bytes, std::size_t size)
      : std::iostream(nullptr), buffer_(reinterpret_cast<unsigned char*>(const_cast<char*>(bytes)), size) {
    rdbuf(&buffer_);
  }

 private:
  Aws::Utils::Stream::PreallocatedStreamBuf buffer_;
};

template <class Request>
void set_body(Request& request, std::string_view bytes) {
  request.SetBody(std::make_shared<MemoryStream>(bytes.data(), bytes.size()));
  request.SetContentLength(std::ssize(bytes));
}

RemoteEntry entry_of(std::string key, std::int64_t size, const Aws::Utils::DateTime& time, std::string tag) {
  // A listing may give fractions of a second, which a header cannot.
  const auto modified = std::chrono::floor<std::chrono::seconds>(time.UnderlyingTimestamp());
  std::erase(tag, '"');
  return {.key = std::move(key), .size = size, .times = {modified, modified}, .version = std::move(tag)};
}

void start_library() {
  static std::once_flag started;
  std::call_once(started, [] {
    static Aws::SDKOptions options;
    options.httpOptions.compliantRfc3986Encoding = true;
    Aws::InitAPI(options);
  });
}

/// The default chain calls a metadata address, so it is used only when asked for.
std::shared_ptr<Aws::Auth::AWSCredentialsProvider> credentials_of(const StoreSettings& settings) {
  using namespace Aws::Auth;
  const std::string kind = settings.option("credential_kind");
  if (kind == "default") return std::make_shared<DefaultAWSCredentialsProviderChain>();
  if (kind == "anonymous") return std::make_shared<AnonymousAWSCredentialsProvider>();
  if (!kind.empty()) throw Error("bad-url", "`credential_kind` is default or anonymous");
  if (!settings.secret.empty()) {
    return std::make_shared<SimpleAWSCredentialsProvider>(settings.user, settings.secret, settings.token);
  }
  const std::string profile = settings.option("profile");
  if (profile.empty()) return std::make_shared<ProfileConfigFileAWSCredentialsProvider>();
  return std::make_shared<ProfileConfigFileAWSCredentialsProvider>(profile.c_str());
}

Aws::S3::S3ClientConfiguration configuration_of(const StoreSettings& settings) {
  Aws::S3::S3ClientConfiguration configuration(Aws::Client::ClientConfigurationInitValues{.shouldDisableIMDS = true});
  if (!settings.option("region").empty()) configuration.region = settings.option("region");
  // The client's default region gives way to the global one, from which alone it follows a bucket to its own region.
  if (settings.host.empty() && settings.option("region").empty() && configuration.region == Aws::Region::US_EAST_1) {
    configuration.region = Aws::Region::AWS_GLOBAL;
  }
  configuration.scheme = settings.uses_tls ? Aws::Http::Scheme::HTTPS : Aws::Http::Scheme::HTTP;
  if (!settings.host.empty())
    configuration.endpointOverride = (settings.uses_tls ? "https://" : "http://") + settings.host;
  configuration.useVirtualAddressing = settings.host.empty() || settings.option("force_virtual_addressing") == "true";
  configuration.allowSystemProxy = !settings.is_on_this_machine();
  configuration.caFile = variable_or_empty("AWS_CA_BUNDLE");
  if (configuration.caFile.empty()) configuration.caFile = certificate_authorities();
  configuration.connectTimeoutMs = 20'000;
  configuration.requestTimeoutMs = 60'000;  // Of silence.
  configuration.disableExpectHeader = true;
  // Many compatible stores refuse the checksums that the client would otherwise put after each body.
  configuration.checksumConfig.requestChecksumCalculation = Aws::Client::RequestChecksumCalculation::WHEN_REQUIRED;
  configuration.checksumConfig.responseChecksumValidation = Aws::Client::ResponseChecksumValidation::WHEN_REQUIRED;
  configuration.payloadSigningPolicy = Aws::Client::AWSAuthV4Signer::PayloadSigningPolicy::Never;
  configuration.retryStrategy = std::make_shared<Aws::Client::DefaultRetryStrategy>(0);
  return configuration;
}

class S3Upload final : public RemoteUpload {
 public:
  S3Upload(const Aws::S3::S3Client& client, std::string key, std::string id)
      : client_(client), key_(std::move(key)), id_(std::move(id)) {
    abort_ = request_for<model::AbortMultipartUploadRequest>(key_).WithUploadId(id_);
  }
  S3Upload(const S3Upload&) = delete;
  S3Upload& operator=(const S3Upload&) = delete;
  ~S3Upload() override {
    if (!is_complete_) std::ignore = client_.AbortMultipartUpload(abort_);
  }

  void send(int part, std::int64_t /*offset*/, std::string_view bytes) override {
    auto request = request_for<model::UploadPartRequest>(key_);
    set_body(request.WithUploadId(id_).WithPartNumber(part + 1), bytes);
    const std::string tag = result_of(client_.UploadPart(request)).GetETag();
    const std::scoped_lock lock(mutex_);
    tags_[part] = tag;
  }

  void complete(int parts) override {
    model::CompletedMultipartUpload upload;
    for (int part = 0; part < parts; ++part) {
      upload.AddParts(model::CompletedPart().WithPartNumber(part + 1).WithETag(tags_.at(part)));
    }
    auto request = request_for<model::CompleteMultipartUploadRequest>(key_);
    result_of(client_.CompleteMultipartUpload(request.WithUploadId(id_).WithMultipartUpload(upload)));
    is_complete_ = true;
  }

 private:
  const Aws::S3::S3Client& client_;
  std::string key_;
  std::string id_;
  model::AbortMultipartUploadRequest abort_;
  std::mutex mutex_;
  std::map<int, std::string> tags_;
  bool is_complete_ = false;
};

class S3Store final : public RemoteStore {
 public:
  explicit S3Store(const StoreSettings& settings)
      : client_(credentials_of(settings), nullptr, configuration_of(settings)),
        makes_buckets_(settings.option("allow_bucket_creation") == "true") {}

  std::optional<RemoteEntry> find(const std::string& key) override {
    if (ObjectName(key).name.empty()) return std::nullopt;
    const auto outcome = client_.HeadObject(request_for<model::HeadObjectRequest>(key));
    if (status_of(outcome) == 404) return std::nullopt;
    const auto& head = result_of(outcome);
    return entry_of(key, head.GetContentLength(), head.GetLastModified(), head.GetETag());
  }

  RemotePage list(const PageRequest& wanted) override {
    if (wanted.folder.empty()) return list_buckets();
    const ObjectName folder(wanted.folder);
    model::ListObjectsV2Request request;
    request.WithBucket(folder.container).SetPrefix(folder.prefix());
    if (!wanted.at_any_depth) request.SetDelimiter("/");
    if (wanted.is_probe) request.SetMaxKeys(1);
    if (!wanted.from.empty()) request.SetContinuationToken(wanted.from);
    const auto outcome = client_.ListObjectsV2(request);
    if (status_of(outcome) == 404) return {};
    const auto& result = result_of(outcome);
    RemotePage page{.next = result.GetIsTruncated() ? result.GetNextContinuationToken() : ""};
    for (const model::Object& object : result.GetContents()) {
      page.entries.push_back(entry_of(folder.container + "/" + object.GetKey(), object.GetSize(),
                                      object.GetLastModified(), object.GetETag()));
    }
    for (const model::CommonPrefix& inner : result.GetCommonPrefixes()) {
      page.entries.push_back({.key = folder.container + "/" + inner.GetPrefix(), .is_folder = true});
    }
    page.folder_exists = folder.name.empty() || !page.entries.empty();
    return page;
  }

  void read(const std::string& key, const StoredFile& listed, std::int64_t offset, std::span<char> bytes) override {
    auto request = request_for<model::GetObjectRequest>(key);
    request.SetRange(fmt::format("bytes={}-{}", offset, offset + std::ssize(bytes) - 1));
    if (!listed.version.empty()) request.SetIfMatch('"' + listed.version + '"');
    // The text of a refusal goes to the same stream, and may be longer than a small file.
    constexpr std::size_t room_for_refusal = std::size_t{64} << 10;
    const bool is_direct = bytes.size() >= room_for_refusal;
    if (is_direct)
      request.SetResponseStreamFactory([&] { return Aws::New<MemoryStream>("", bytes.data(), bytes.size()); });
    const auto outcome = client_.GetObject(request);
    if (status_of(outcome) == 412) throw file_changed();
    const auto& result = result_of(outcome);
    if (result.GetContentLength() != std::ssize(bytes)) throw file_changed();
    if (!is_direct) result.GetBody().read(bytes.data(), std::ssize(bytes));
  }

  bool put(const std::string& key, std::string_view bytes, bool may_replace) override {
    auto request = request_for<model::PutObjectRequest>(key);
    if (!may_replace) request.SetIfNoneMatch("*");
    const auto outcome = write_in_bucket(key, [&] {
      set_body(request, bytes);
      return client_.PutObject(request);
    });
    if (!may_replace && status_of(outcome) == 412) return false;
    result_of(outcome);
    return true;
  }

  std::unique_ptr<RemoteUpload> start_upload(const std::string& key) override {
    const auto request = request_for<model::CreateMultipartUploadRequest>(key);
    const auto outcome = write_in_bucket(key, [&] { return client_.CreateMultipartUpload(request); });
    return std::make_unique<S3Upload>(client_, key, result_of(outcome).GetUploadId());
  }

  void remove(const std::string& key) override {
    const auto outcome = client_.DeleteObject(request_for<model::DeleteObjectRequest>(key));
    if (status_of(outcome) != 404) result_of(outcome);
  }

  void remove_folder(const std::string& key) override {
    if (!ObjectName(key).name.empty()) remove(key + "/");
  }

 private:
  template <class Write>
  std::invoke_result_t<Write> write_in_bucket(const std::string& key, const Write& write) {
    auto outcome = write();
    if (!makes_buckets_ || status_of(outcome) != 404) return outcome;
    // If this fails, so does the write; unless another thread has made the bucket.
    std::ignore = client_.CreateBucket(model::CreateBucketRequest().WithBucket(ObjectName(key).container));
    return write();
  }

  /// Without a page size, they all come at once.
  RemotePage list_buckets() const {
    const auto outcome = client_.ListBuckets();
    RemotePage page{.folder_exists = true};
    for (const model::Bucket& bucket : result_of(outcome).GetBuckets()) {
      page.entries.push_back({.key = bucket.GetName(), .is_folder = true});
    }
    return page;
  }

  Aws::S3::S3Client client_;
  bool makes_buckets_;
};

}  // namespace

std::unique_ptr<RemoteStore> open_s3_store(const StoreSettings& settings) {
  start_library();
  return std::make_unique<S3Store>(settings);
}

}  // namespace millrace
