#include "server/page.h"

#include <fmt/format.h>

#include "server/access.h"

// Defined in web/page.s.
extern "C" const char millrace_page_html[], millrace_page_html_end[], millrace_page_script[],
    millrace_page_script_end[], millrace_page_style[], millrace_page_style_end[], millrace_page_icon[],
    millrace_page_icon_end[];

namespace millrace {
namespace {

ServedReply embedded(const char* begin, const char* end, const std::string& type) {
  return {.body = std::string(begin, end), .content_type = type + "; charset=utf-8"};
}

/// The code editor adds style sheets, and may do so only with the nonce. No script may.
ServedReply front_page() {
  constexpr std::string_view placeholder = "STYLE_NONCE";
  const std::string nonce = random_token();
  ServedReply page = embedded(millrace_page_html, millrace_page_html_end, "text/html");
  for (std::size_t at = 0; (at = page.body.find(placeholder, at)) != std::string::npos;) {
    page.body.replace(at, placeholder.size(), nonce);
  }
  page.headers["Content-Security-Policy"] = fmt::format(
      "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{}'; img-src 'self' data:; connect-src 'self'; "
      "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
      nonce);
  return page;
}

}  // namespace

std::optional<ServedReply> page_file(const std::string& path) {
  if (path == "/" || path == "/index.html") return front_page();
  if (path == "/designer.js") return embedded(millrace_page_script, millrace_page_script_end, "text/javascript");
  if (path == "/designer.css") return embedded(millrace_page_style, millrace_page_style_end, "text/css");
  if (path == "/icon.svg") return embedded(millrace_page_icon, millrace_page_icon_end, "image/svg+xml");
  return std::nullopt;
}

}  // namespace millrace
