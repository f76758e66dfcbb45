#include <libxml/SAX2.h>
#include <libxml/entities.h>

#include "base/limits.h"
#include "formats/xml/doctype.h"
#include "formats/xml/doctype_parser.h"

namespace millrace {
namespace doctype {
namespace {

/// Writes what libxml2 reads back as plain XML.
class Expander {
 public:
  Expander(const TextInput& text, std::optional<SchemaFolder> folder, const Resources& resources)
      : name_(text.name()), session_(text, std::move(folder), resources), spool_(text.name(), resources) {}

  std::shared_ptr<const TextInput> run() {
    const xmlSAXHandler handlers = make_handlers();
    const std::unique_ptr<xmlParserCtxt, decltype(&xmlFreeParserCtxt)> parser(xmlNewSAXParserCtxt(&handlers, nullptr),
                                                                              xmlFreeParserCtxt);
    if (!parser) throw std::bad_alloc();
    parser_ = parser.get();
    xmlCtxtSetPrivate(parser_, this);
    xmlCtxtSetErrorHandler(parser_, Session::report, &session_);
    xmlCtxtSetMaxAmplification(parser_, session_.most_amplification());
    session_.current_line = [this] { return input_line(); };
    xmlFreeDoc(xmlCtxtReadIO(parser_, Session::read, nullptr, &session_, Session::document_url, "UTF-8",
                             session_.parser_options()));
    session_.check();
    spool_.append(output_);
    return spool_.finish();
  }

 private:
  /// Makes a member function into a callback of libxml2's.
  template <auto method, class... Arguments>
  static void call(void* context, Arguments... arguments) {
    auto* parser = static_cast<xmlParserCtxt*>(context);
    Expander& self = *static_cast<Expander*>(xmlCtxtGetPrivate(parser));
    self.session_.guard([&] { (self.*method)(arguments...); });
    if (self.session_.failed()) xmlStopParser(parser);
  }

  /// libxml2's own handlers collect the declarations; ours take the content, so no tree is built.
  static xmlSAXHandler make_handlers() {
    xmlSAXHandler handlers{};
    xmlSAXVersion(&handlers, 2);
    handlers.startElementNs = call<&Expander::start_element>;
    handlers.endElementNs = call<&Expander::end_element>;
    handlers.characters = handlers.ignorableWhitespace = handlers.cdataBlock = call<&Expander::add_text>;
    handlers.comment = nullptr;
    handlers.processingInstruction = nullptr;
    handlers.reference = nullptr;
    handlers.getEntity = [](void* context, const xmlChar* name) -> xmlEntity* {
      xmlEntity* entity = xmlSAX2GetEntity(context, name);
      const bool outside = entity != nullptr && entity->etype == XML_EXTERNAL_GENERAL_PARSED_ENTITY;
      if (!outside || xmlCtxtIsInSubset(static_cast<xmlParserCtxt*>(context)) != 0) return entity;
      call<&Expander::refuse_entity>(context, entity);
      return nullptr;
    };
    return handlers;
  }

  /// Of the document itself, even inside an entity.
  std::int64_t input_line() const {
    int line = 0;
    xmlCtxtGetInputPosition(parser_, 0, nullptr, &line, nullptr, nullptr);
    return line;
  }

  /// libxml2 reports a start tag at its end.
  std::int64_t start_tag_line() const {
    const xmlChar* position = parser_->input->cur;
    std::int64_t line = input_line();
    if (parser_->inputNr > 1) return line;
    for (; position > parser_->input->base && position[-1] != '<'; --position) line -= position[-1] == '\n' ? 1 : 0;
    return line;
  }

  void refuse_entity(const xmlEntity* entity) const {
    throw Error("outside-entity", "`&{};` stands for the outside file `{}`, which is never read", view_of(entity->name),
                view_of(entity->SystemID))
        .in_file(name_, input_line())
        .hint("put its text in the document");
  }

  void start_element(const xmlChar* name, const xmlChar* prefix, const xmlChar* /*uri*/, int namespace_count,
                     const xmlChar** namespaces, int attribute_count, int /*defaulted*/, const xmlChar** attributes) {
    if (++depth_ > limits::nesting_depth) {
      throw Error("too-deep", "elements are nested more than {} deep", limits::nesting_depth)
          .in_file(name_, input_line());
    }
    // Line breaks in a comment add nothing to any value.
    if (input_line() > output_line_) {
      const std::int64_t missing = start_tag_line() - output_line_;
      if (missing > 0) output_.append("<!--").append(missing, '\n').append("-->");
      output_line_ += std::max<std::int64_t>(missing, 0);
    }
    output_ += '<';
    add_name(prefix, name);
    for (int index = 0; index < namespace_count; ++index, namespaces += 2) {
      output_.append(namespaces[0] != nullptr ? " xmlns:" : " xmlns").append(view_of(namespaces[0]));
      add_attribute_value(view_of(namespaces[1]));
    }
    for (int index = 0; index < attribute_count; ++index, attributes += 5) {
      output_ += ' ';
      add_name(attributes[1], attributes[0]);
      add_attribute_value({reinterpret_cast<const char*>(attributes[3]), reinterpret_cast<const char*>(attributes[4])});
    }
    end_tag();
  }

  void end_element(const xmlChar* name, const xmlChar* prefix, const xmlChar* /*uri*/) {
    --depth_;
    output_ += "</";
    add_name(prefix, name);
    end_tag();
  }

  void end_tag() {
    output_ += '>';
    value_bytes_ = 0;
    pass_on();
  }

  void add_name(const xmlChar* prefix, const xmlChar* name) {
    if (prefix != nullptr) output_.append(view_of(prefix)).push_back(':');
    output_ += view_of(name);
  }

  void add_attribute_value(std::string_view value) {
    value_bytes_ = 0;
    output_ += "=\"";
    add_escaped(value, /*in_attribute=*/true);
    output_ += '"';
  }

  void add_text(const xmlChar* text, int length) {
    add_escaped({reinterpret_cast<const char*>(text), static_cast<std::size_t>(length)}, /*in_attribute=*/false);
    pass_on();
  }

  void add_escaped(std::string_view text, bool in_attribute) {
    value_bytes_ += std::ssize(text);
    if (value_bytes_ > limits::value_bytes) {
      throw Error("too-large", "a value is longer than the limit of {} MB", limits::value_bytes >> 20)
          .in_file(name_, input_line());
    }
    const auto is_special = [in_attribute](char byte) {
      return byte == '<' || byte == '>' || byte == '&' || byte == '\r' || byte == '\n' ||
             (in_attribute && (byte == '"' || byte == '\t'));
    };
    while (true) {
      const std::size_t plain = std::ranges::find_if(text, is_special) - text.begin();
      output_ += text.substr(0, plain);
      if (plain == text.size()) return;
      // A line break that an entity brought must not move the lines after it.
      if (text[plain] == '\n' && !in_attribute && output_line_ < input_line()) {
        output_ += '\n';
        ++output_line_;
      } else {
        fmt::format_to(std::back_inserter(output_), "&#{};", static_cast<int>(text[plain]));
      }
      text.remove_prefix(plain + 1);
    }
  }

  void pass_on() {
    constexpr std::size_t piece_bytes = std::size_t{64} << 10;
    if (output_.size() < piece_bytes) return;
    spool_.append(output_);
    output_.clear();
  }

  std::string name_;
  Session session_;
  TextSpool spool_;
  xmlParserCtxt* parser_ = nullptr;
  std::string output_;
  std::int64_t output_line_ = 1;
  std::int64_t value_bytes_ = 0;
  int depth_ = 0;
};

}  // namespace

std::shared_ptr<const TextInput> expand(const TextInput& text, std::optional<SchemaFolder> folder,
                                        const Resources& resources) {
  return Expander(text, std::move(folder), resources).run();
}

}  // namespace doctype

std::shared_ptr<const TextInput> expand_doctype(std::shared_ptr<const TextInput> text, const Resources& resources) {
  return doctype::expand(*std::exchange(text, nullptr), std::nullopt, resources);
}

}  // namespace millrace
