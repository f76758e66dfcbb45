#include "stores/http.h"

#include <curl/curl.h>

#include <algorithm>
#include <exception>
#include <memory>

#include "base/text.h"
#include "stores/authorities.h"
#include "stores/retry.h"
#include "stores/url.h"

namespace millrace {
namespace {

/// Data Factory's limit for a Web activity.
constexpr std::size_t most_reply_bytes = std::size_t{4} << 20;

using HeaderList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

HeaderList header_list(const HttpHeaders& headers) {
  // Without this, a large body waits for a reply that few servers send.
  HeaderList list(curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  for (const auto& [name, value] : headers) {
    const auto is_control = [](unsigned char byte) { return byte < ' ' && byte != '\t'; };
    if (name.empty() || name.find_first_of(": \t") != std::string::npos ||
        std::ranges::any_of(name + value, is_control)) {
      throw Error("bad-header", "the header `{}` holds a character that HTTP does not allow there", abbreviated(name));
    }
    curl_slist_append(list.get(), (value.empty() ? name + ";" : name + ": " + value).c_str());
  }
  return list;
}

int status_of(CURL* handle) {
  long status = 0;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

struct Reception {
  CURL* handle;
  BodyHandler on_body;
  HttpReply reply;
  std::exception_ptr failure;
};

std::size_t take_body(char* bytes, std::size_t /*size*/, std::size_t count, Reception* reception) {
  HttpReply& reply = reception->reply;
  reply.status = status_of(reception->handle);
  try {
    if (reception->on_body && reply.is_success()) return reception->on_body({bytes, count}), count;
    if (reply.body.size() + count > most_reply_bytes) return CURL_WRITEFUNC_ERROR;
    reply.body.append(bytes, count);
    return count;
  } catch (const std::exception&) {
    reception->failure = std::current_exception();
    return CURL_WRITEFUNC_ERROR;
  }
}

bool is_on_this_machine(const std::string& url) {
  const std::string origin = origin_of(url) + ":";
  return std::ranges::any_of(std::array{"//127.0.0.1:", "//localhost:", "//[::1]:"},
                             [&](const char* host) { return origin.find(host) != std::string::npos; });
}

/// A transfer of its own would look at the cancellation only once a second.
CURLcode perform(CURL* handle, const HttpSession& transfers, const Cancellation& cancellation) {
  constexpr int poll_milliseconds = 50;
  curl_multi_add_handle(transfers.get(), handle);
  int running = 1;
  while (curl_multi_perform(transfers.get(), &running) == CURLM_OK && running > 0 && !cancellation.requested()) {
    curl_multi_poll(transfers.get(), nullptr, 0, poll_milliseconds, nullptr);
  }
  const CURLMsg* ending = curl_multi_info_read(transfers.get(), &running);
  const CURLcode result = ending == nullptr ? CURLE_ABORTED_BY_CALLBACK : ending->data.result;
  curl_multi_remove_handle(transfers.get(), handle);
  cancellation.check();
  return result;
}

void set_timeout(CURL* handle, const HttpRequest& request) {
  const auto milliseconds = static_cast<long>(request.timeout.count());
  curl_easy_setopt(handle, request.open_body ? CURLOPT_CONNECTTIMEOUT_MS : CURLOPT_TIMEOUT_MS, milliseconds);
  if (!request.open_body) return;
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, (milliseconds + 999) / 1000);
}

[[noreturn]] void fail(const HttpRequest& request, CURLcode result) {
  if (result == CURLE_WRITE_ERROR) {
    throw Error("limit", "the reply of {} is over {} MiB", shown_url(request.url), most_reply_bytes >> 20);
  }
  Error failure("http-failure", "{} {} failed: {}", request.method, shown_url(request.url), curl_easy_strerror(result));
  constexpr std::array cut_short{CURLE_OPERATION_TIMEDOUT, CURLE_GOT_NOTHING, CURLE_SEND_ERROR,  CURLE_RECV_ERROR,
                                 CURLE_PARTIAL_FILE,       CURLE_HTTP2,       CURLE_HTTP2_STREAM};
  const bool was_cut_short = std::ranges::count(cut_short, result) > 0;
  if (result == CURLE_COULDNT_CONNECT || (was_cut_short && request.is_repeatable())) throw TransientError(failure);
  if (was_cut_short) failure.note("it may have had its effect, so it was not sent again");
  throw Error(failure);
}

}  // namespace

HttpSession open_http_session() {
  [[maybe_unused]] static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  return {curl_multi_init(), curl_multi_cleanup};
}

std::string header_value(const HttpHeaders& headers, std::string_view name) {
  const auto found =
      std::ranges::find_if(headers, [&](const auto& header) { return equal_ignoring_case(header.first, name); });
  return found == headers.end() ? "" : found->second;
}

void set_header(HttpHeaders& headers, const std::string& name, const std::string& value) {
  std::erase_if(headers, [&](const auto& header) { return equal_ignoring_case(header.first, name); });
  headers.emplace_back(name, value);
}

HttpReply send_request(const HttpRequest& request, const Cancellation& cancellation) {
  const HttpSession session = request.session ? request.session : open_http_session();
  const HeaderList headers = header_list(request.headers);
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> owner(curl_easy_init(), curl_easy_cleanup);
  CURL* handle = owner.get();
  Reception reception{handle, request.open_body ? request.open_body() : nullptr};
  curl_easy_setopt(handle, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "millrace");
  if (request.decodes) curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  set_timeout(handle, request);
  // Where a kept connection turns out to be dead, libcurl sends the request again unasked.
  if (!request.is_repeatable()) curl_easy_setopt(handle, CURLOPT_FRESH_CONNECT, 1L);
  if (!request.is_repeatable()) curl_easy_setopt(handle, CURLOPT_FORBID_REUSE, 1L);
  if (const std::string file = certificate_authorities(); !file.empty())
    curl_easy_setopt(handle, CURLOPT_CAINFO, file.c_str());
  if (!request.verifies_certificate) curl_easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, 0L);
  if (!request.verifies_certificate) curl_easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, 0L);
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_body);
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &reception);
  if (is_on_this_machine(request.url)) curl_easy_setopt(handle, CURLOPT_PROXY, "");
  if (request.body) {
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request.body->data());
  }
  const CURLcode result = perform(handle, session, cancellation);
  if (reception.failure) std::rethrow_exception(reception.failure);
  if (result != CURLE_OK) fail(request, result);
  HttpReply reply = std::move(reception.reply);
  reply.status = status_of(handle);
  for (curl_header* header = nullptr; (header = curl_easy_nextheader(handle, CURLH_HEADER, -1, header)) != nullptr;) {
    reply.headers.emplace_back(header->name, header->value);
  }
  return reply;
}

}  // namespace millrace
