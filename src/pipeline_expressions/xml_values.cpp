#include "pipeline_expressions/xml_values.h"

#include <libxml/parser.h>
#include <libxml/xpath.h>

#include <cmath>
#include <memory>
#include <span>

#include "base/diagnostic.h"
#include "base/limits.h"
#include "base/text.h"
#include "pipeline_expressions/value.h"

namespace millrace::pipeline_expressions {
namespace {

template <class Thing>
using Owned = std::unique_ptr<Thing, void (*)(Thing*)>;

std::string text_of(const xmlChar* text) { return text == nullptr ? "" : reinterpret_cast<const char*>(text); }
const xmlChar* bytes_of(const std::string& text) { return reinterpret_cast<const xmlChar*>(text.c_str()); }

std::string content_of(const xmlNode* node) {
  const Owned<xmlChar> content(xmlNodeGetContent(node), [](xmlChar* text) { xmlFree(text); });
  return text_of(content.get());
}

Owned<xmlDoc> parse_xml(std::string_view text) {
  [[maybe_unused]] static const bool is_ready = (xmlInitParser(), true);
  const Owned<xmlParserCtxt> parser(xmlNewParserCtxt(), xmlFreeParserCtxt);
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  constexpr int options = XML_PARSE_NO_XXE | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_IGNORE_ENC;
  Owned<xmlDoc> document(
      xmlCtxtReadMemory(parser.get(), text.data(), static_cast<int>(text.size()), nullptr, "UTF-8", options),
      xmlFreeDoc);
  if (!document) {
    const xmlError* failure = xmlCtxtGetLastError(parser.get());
    const std::string_view cause = failure == nullptr ? "it is empty" : failure->message;
    throw Error("bad-xml", "not valid XML: {}", cause.substr(0, cause.find('\n')));
  }
  if (document->intSubset != nullptr) throw Error("bad-xml", "XML in an expression cannot have a DTD");
  return document;
}

Json wrapped(std::string_view text) { return content_value("application/xml;charset=utf-8", text); }

std::string escaped(const std::string& text) {
  const Owned<xmlChar> result(xmlEncodeSpecialChars(nullptr, bytes_of(text)), [](xmlChar* own) { xmlFree(own); });
  return text_of(result.get());
}

std::string scalar_text(const Json& value) { return escaped(value.is_boolean() ? value.dump() : to_text(value)); }

std::string element_text(const std::string& name, const Json& value) {
  if (name == "#text" || name == "#cdata-section") return scalar_text(value);
  if (xmlValidateQName(bytes_of(name == "?xml" ? "xml" : name), 0) != 0) {
    throw Error("bad-xml", "`{}` cannot be the name of an XML element", abbreviated(name));
  }
  std::string attributes;
  std::string content;
  if (value.is_array()) {
    for (const Json& item : value) content += element_text(name, item);
    return content;
  }
  for (const auto& member : value.items()) {
    const std::string key = value.is_object() ? member.key() : "#text";
    const Json& child = member.value();
    if (key.starts_with('@') && xmlValidateQName(bytes_of(key.substr(1)), 0) == 0) {
      attributes += fmt::format(R"( {}="{}")", key.substr(1), scalar_text(child));
    } else {
      content += element_text(key, child);
    }
  }
  if (name == "?xml") return fmt::format("<?xml{}?>", attributes);
  if (content.empty() && !value.is_string()) return fmt::format("<{}{} />", name, attributes);
  return fmt::format("<{0}{1}>{2}</{0}>", name, attributes, content);
}

std::string qualified(const xmlNs* space, const xmlChar* name) {
  return space == nullptr || space->prefix == nullptr ? text_of(name) : text_of(space->prefix) + ":" + text_of(name);
}

Json element_json(const xmlNode& element) {
  Json object = Json::object();
  for (const xmlNs* space = element.nsDef; space != nullptr; space = space->next) {
    object[space->prefix == nullptr ? "@xmlns" : "@xmlns:" + text_of(space->prefix)] = text_of(space->href);
  }
  for (const xmlAttr* attribute = element.properties; attribute != nullptr; attribute = attribute->next) {
    object["@" + qualified(attribute->ns, attribute->name)] = content_of(reinterpret_cast<const xmlNode*>(attribute));
  }
  const auto add = [&](const std::string& name, Json value) {
    if (!object.contains(name)) return void(object[name] = std::move(value));
    if (!object[name].is_array()) object[name] = Json::array({std::move(object[name])});
    object[name].push_back(std::move(value));
  };
  for (const xmlNode* child = element.children; child != nullptr; child = child->next) {
    if (child->type == XML_ELEMENT_NODE) add(qualified(child->ns, child->name), element_json(*child));
    if (child->type == XML_CDATA_SECTION_NODE) add("#cdata-section", content_of(child));
    if (child->type == XML_TEXT_NODE && xmlIsBlankNode(child) == 0) add("#text", content_of(child));
  }
  if (object.empty()) return nullptr;
  return object.size() == 1 && object.contains("#text") ? object["#text"] : object;
}

Json node_value(xmlNode* node) {
  if (node->type == XML_DOCUMENT_NODE) node = xmlDocGetRootElement(node->doc);
  if (node->type == XML_ATTRIBUTE_NODE) {
    return wrapped(fmt::format(R"({}="{}")", qualified(node->ns, node->name), escaped(content_of(node))));
  }
  if (node->type != XML_ELEMENT_NODE) return content_of(node);
  // A copy declares the namespaces that it inherits.
  const Owned<xmlNode> copy(xmlDocCopyNode(node, node->doc, 1), xmlFreeNode);
  const Owned<xmlBuffer> text(xmlBufferCreate(), xmlBufferFree);
  xmlNodeDump(text.get(), node->doc, copy.get(), 0, 0);
  return wrapped(text_of(xmlBufferContent(text.get())));
}

}  // namespace

bool is_xml_value(const Json& value) {
  const Json* type = find_property(value, "$content-type");
  return type != nullptr && to_text(*type).find("/xml") != std::string::npos;
}

Json xml_value_of(const Json& value) {
  std::string text;
  if (value.is_string() || content_bytes(value)) {
    text = to_text(value);
  } else {
    for (const auto& [name, child] : value.get_ref<const Json::object_t&>()) text += element_text(name, child);
  }
  parse_xml(text);
  return wrapped(text);
}

Json xml_to_json(const std::string& text) {
  const Owned<xmlDoc> document = parse_xml(text);
  Json result;
  const std::size_t start = text.find('<');
  if (std::string_view(text).substr(start).starts_with("<?xml ")) {
    // Its parts are spelt as attributes.
    const std::string declaration = text.substr(start + 5, text.find("?>") - start - 5);
    result["?xml"] = element_json(*xmlDocGetRootElement(parse_xml("<a" + declaration + "/>").get()));
  }
  const xmlNode& root = *xmlDocGetRootElement(document.get());
  result[qualified(root.ns, root.name)] = element_json(root);
  return result;
}

Json evaluate_xpath(const std::string& text, const std::string& path) {
  const Owned<xmlDoc> document = parse_xml(text);
  const Owned<xmlXPathContext> context(xmlXPathNewContext(document.get()), xmlXPathFreeContext);
  context->node = reinterpret_cast<xmlNode*>(document.get());
  context->opLimit = limits::regex_steps;
  xmlXPathSetErrorHandler(context.get(), [](void* /*unused*/, const xmlError* /*unused*/) {}, nullptr);
  const Owned<xmlXPathObject> result(xmlXPathEval(bytes_of(path), context.get()), xmlXPathFreeObject);
  if (!result) {
    throw Error("bad-xpath", "`{}` is not an XPath 1.0 expression, or takes too many steps", abbreviated(path))
        .hint("for a name in a namespace, write *[local-name()=\"name\"]");
  }
  if (result->type == XPATH_BOOLEAN) return result->boolval != 0;
  if (result->type == XPATH_NUMBER) return std::isfinite(result->floatval) ? Json(result->floatval) : Json("NaN");
  if (result->type == XPATH_STRING) return text_of(result->stringval);
  Json values = Json::array();
  if (const xmlNodeSet* nodes = result->nodesetval) {
    for (xmlNode* node : std::span(nodes->nodeTab, nodes->nodeNr)) values.push_back(node_value(node));
  }
  return values;
}

}  // namespace millrace::pipeline_expressions
