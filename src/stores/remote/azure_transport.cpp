#include "stores/remote/azure_transport.h"

#include <curl/curl.h>

#include <mutex>

#include "stores/authorities.h"
#include "stores/remote/store_settings.h"

namespace millrace {
namespace {

namespace http = Azure::Core::Http;
using Azure::Core::Context;
using Azure::Core::IO::BodyStream;
using Handle = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;

/// A reply is held whole, since none is larger than a block of a file or a page of a listing.
class ReplyBody final : public BodyStream {
 public:
  std::int64_t Length() const override { return std::ssize(bytes_); }

  static std::size_t take(char* bytes, std::size_t /*size*/, std::size_t count, ReplyBody* body) {
    body->bytes_.append(bytes, count);
    return count;
  }

 private:
  std::size_t OnRead(std::uint8_t* room, std::size_t count, const Context& /*context*/) override {
    count = bytes_.copy(reinterpret_cast<char*>(room), count, position_);
    position_ += count;
    return count;
  }

  std::string bytes_;
  std::size_t position_ = 0;
};

std::size_t give(char* room, std::size_t size, std::size_t count, BodyStream* body) {
  return body->Read(reinterpret_cast<std::uint8_t*>(room), size * count);
}

class Transport final : public http::HttpTransport {
 public:
  explicit Transport(bool may_use_proxy) : may_use_proxy_(may_use_proxy) { curl_global_init(CURL_GLOBAL_DEFAULT); }

  std::unique_ptr<http::RawResponse> Send(http::Request& request, const Context& /*context*/) override {
    std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(curl_slist_append(nullptr, "Expect:"),
                                                                        curl_slist_free_all);
    for (const auto& [name, value] : request.GetHeaders()) {
      curl_slist_append(headers.get(), std::string(name).append(value.empty() ? ";" : ": ").append(value).c_str());
    }
    auto body = std::make_unique<ReplyBody>();
    Handle handle = take_handle();
    describe(request, handle.get());
    curl_easy_setopt(handle.get(), CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(handle.get(), CURLOPT_WRITEFUNCTION, ReplyBody::take);
    curl_easy_setopt(handle.get(), CURLOPT_WRITEDATA, body.get());
    const CURLcode result = curl_easy_perform(handle.get());
    if (result == CURLE_PEER_FAILED_VERIFICATION) throw std::runtime_error("the server's certificate is not trusted");
    if (result != CURLE_OK) throw http::TransportException(curl_easy_strerror(result));

    long status = 0;
    curl_easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &status);
    auto reply = std::make_unique<http::RawResponse>(1, 1, static_cast<http::HttpStatusCode>(status), "");
    for (curl_header* line = nullptr; (line = curl_easy_nextheader(handle.get(), CURLH_HEADER, -1, line)) != nullptr;) {
      reply->SetHeader(line->name, line->value);
    }
    reply->SetBodyStream(std::move(body));
    curl_easy_reset(handle.get());
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(handle));
    return reply;
  }

 private:
  /// One that has been used keeps its connection.
  Handle take_handle() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return {curl_easy_init(), curl_easy_cleanup};
    Handle handle = std::move(idle_.back());
    idle_.pop_back();
    return handle;
  }

  void describe(http::Request& request, CURL* handle) const {
    constexpr long buffer_bytes = 256L << 10;
    const std::string method = request.GetMethod().ToString();
    curl_easy_setopt(handle, CURLOPT_URL, request.GetUrl().GetAbsoluteUrl().c_str());
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, method.c_str());
    curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, buffer_bytes);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, 20L);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, 60L);
    if (!may_use_proxy_) curl_easy_setopt(handle, CURLOPT_PROXY, "");
    if (!authorities_.empty()) curl_easy_setopt(handle, CURLOPT_CAINFO, authorities_.c_str());
    if (method == "HEAD") curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
    if (method != "PUT" && method != "POST") return;
    curl_easy_setopt(handle, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(handle, CURLOPT_UPLOAD_BUFFERSIZE, buffer_bytes);
    curl_easy_setopt(handle, CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(request.GetBodyStream()->Length()));
    curl_easy_setopt(handle, CURLOPT_READFUNCTION, give);
    curl_easy_setopt(handle, CURLOPT_READDATA, request.GetBodyStream());
  }

  bool may_use_proxy_;
  std::string authorities_ = certificate_authorities();
  std::mutex mutex_;
  std::vector<Handle> idle_;
};

}  // namespace

std::shared_ptr<http::HttpTransport> azure_transport(bool may_use_proxy) {
  return std::make_shared<Transport>(may_use_proxy);
}

}  // namespace millrace
