#pragma once

#include <libxml/parser.h>

#include <exception>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "formats/text_input.h"

namespace millrace::doctype {

/// Where the DTDs and schemas that a document names may be.
struct SchemaFolder {
  std::filesystem::path base;  ///< The document's own folder.
  std::filesystem::path root;  ///< No path may leave it.
};

/// One pass of libxml2 over a text: feeds it, decides what else it may load, and keeps its first failure.
/// It belongs to the thread that made it. The static members are callbacks that take it as their context.
class Session {
 public:
  /// The name that libxml2 knows the document by. It has no folder, so what it names stays relative.
  static constexpr const char* document_url = "millrace-document";

  Session(const TextInput& text, std::optional<SchemaFolder> folder, const Resources& resources);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  int parser_options() const;
  unsigned most_amplification() const;

  static int read(void* session, char* bytes, int length);
  static void report(void* session, const xmlError* error);

  /// Runs `action` unless something has failed. What it throws must not pass through C code, so `check` throws it.
  template <class Action>
  void guard(Action action) {
    if (failed()) return;
    try {
      action();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }
  bool failed() const { return failure_ != nullptr; }
  void check() const;

  /// The document's line that is being read, for failures that do not know their own.
  std::function<std::int64_t()> current_line = [] { return 0; };

 private:
  static xmlParserInput* load(const char* url, const char* public_id, xmlParserCtxt* parser);
  std::string read_schema_file(const std::string& url) const;
  Error error_from(const xmlError& error) const;

  const TextInput& text_;
  std::optional<SchemaFolder> folder_;
  const Resources& resources_;
  std::int64_t position_ = 0;
  RawBuffer<char> piece_;
  std::int64_t piece_begin_ = 0;
  std::exception_ptr failure_;
  Session* outer_;
};

/// See `expand_doctype`. With a `folder`, the outside DTD is read too.
std::shared_ptr<const TextInput> expand(const TextInput& text, std::optional<SchemaFolder> folder,
                                        const Resources& resources);

inline std::string_view view_of(const xmlChar* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

}  // namespace millrace::doctype
