#include "formats/xml/doctype.h"

#include "formats/format_support.h"

namespace millrace::format_tests {
namespace {

class Doctype : public testing::Test {
 protected:
  std::string expanded(std::string_view document) const {
    return whole(*expand_doctype(open_text(input_at(folder.write("in.xml", document)), "", {}), {}));
  }
  std::string validated(std::string_view document, XmlValidation mode) const {
    const InputFile file = input_at(folder.write("root/in/a.xml", document));
    return whole(*validate_xml(open_text(file, "", {}), file, mode, folder.path("root"), {}));
  }
  Diagnostic refusal(std::string_view document, XmlValidation mode = XmlValidation::none) const {
    return failure_of([&] { mode == XmlValidation::none ? expanded(document) : validated(document, mode); });
  }

  ScratchFolder folder;
};

TEST_F(Doctype, ExpandsEntitiesAndDefaults) {
  EXPECT_EQ(
      expanded(
          R"(<?xml version="1.0" encoding="Shift_JIS"?><!DOCTYPE p:a [<!ENTITY e "é<b/>"><!ENTITY f "x&#38;#38;y">)"
          R"(<!ATTLIST b d CDATA "&f;" t NMTOKENS #IMPLIED>]><p:a xmlns:p="u">&e;&e;<b t=" 1  2 "><![CDATA[<]]></b></p:a>)"),
      R"(<p:a xmlns:p="u">é<b d="x&#38;y"></b>é<b d="x&#38;y"></b><b t="1 2" d="x&#38;y">&#60;</b></p:a>)");
}

TEST_F(Doctype, KeepsStartTagsOnTheirLines) {
  EXPECT_EQ(expanded("<!DOCTYPE a [<!ENTITY e '1\n2'>]>\n<a\nx='1'><b>&e;</b>\n<c/></a>"),
            "<!--\n\n--><a x=\"1\"><!--\n--><b>1&#10;2</b>\n<c></c></a>");
}

TEST_F(Doctype, NeverReadsAnOutsideEntity) {
  folder.write("other.txt", "text");
  const Diagnostic failure = refusal("<!DOCTYPE a [<!ENTITY e SYSTEM 'other.txt'>]>\n<a>&e;</a>");
  EXPECT_EQ(failure.code, "outside-entity");
  EXPECT_EQ(failure.line, 2);
  EXPECT_EQ(expanded("<!DOCTYPE a SYSTEM 'none.dtd' [<!ENTITY e SYSTEM 'other.txt'>]><a/>"), "<a></a>");
  EXPECT_EQ(refusal("<!DOCTYPE a SYSTEM 'none.dtd' []><a>&nbsp;</a>").code, "bad-xml");
}

TEST_F(Doctype, RefusesInputPastTheLimits) {
  std::string declarations = "<!ENTITY e0 'text'>";
  for (int level = 1; level < 30; ++level)
    declarations += fmt::format("<!ENTITY e{0} '&e{1};&e{1};&e{1};'>", level, level - 1);
  EXPECT_EQ(refusal("<!DOCTYPE a [" + declarations + "]><a>&e29;</a>").code, "too-large");
  EXPECT_EQ(refusal("<!DOCTYPE a [" + declarations + "]><a b='&e29;'/>").code, "too-large");
  std::string deep = "<!DOCTYPE a []>";
  for (int level = 0; level < 300; ++level) deep += "<a>";
  EXPECT_EQ(refusal(deep).code, "too-deep");
  EXPECT_EQ(refusal("<!DOCTYPE a []>\n<a>\n</b>").line, 3);
}

TEST_F(Doctype, ExpandsALargeFileFullOfEntities) {
  const std::string phrase(60, 'x');
  std::string document = "<!DOCTYPE a [<!ENTITY e '" + phrase + "'>]><a>";
  constexpr int count = 300'000;
  for (int index = 0; index < count; ++index) document += "<b>&e;</b>";
  EXPECT_EQ(expanded(document + "</a>").size(), (count * (phrase.size() + 7)) + 7);
}

TEST_F(Doctype, ValidatesByDtd) {
  const std::string dtd = "<!ELEMENT a (b*)><!ELEMENT b (#PCDATA)><!ATTLIST b id CDATA #REQUIRED><!ENTITY e 'x'>";
  folder.write("root/my rules/a.dtd", dtd);
  folder.write("a.dtd", dtd);
  const std::string doctype = "<!DOCTYPE a SYSTEM '../my%20rules/a.dtd'>";
  EXPECT_EQ(validated(doctype + "<a><b id='1'>&e;</b></a>", XmlValidation::dtd), "<a><b id=\"1\">x</b></a>");

  std::string many = doctype + "<a>\n";
  for (int line = 2; line < 70'000; ++line) many += "<b id='1'>x</b>\n";
  for (const char* wrong : {"<b>x</b></a>", "<a/></a>"}) {
    const Diagnostic failure = refusal(many + wrong, XmlValidation::dtd);
    EXPECT_EQ(failure.code, "invalid-xml");
    EXPECT_EQ(failure.line, 70'000) << wrong;
  }
  EXPECT_EQ(refusal("<a/>", XmlValidation::dtd).code, "invalid-xml");
  for (const std::string& path : std::vector<std::string>{"../../a.dtd", "none.dtd", "no ne.dtd", "file:///a.dtd"}) {
    EXPECT_EQ(refusal("<!DOCTYPE a SYSTEM '" + path + "'><a/>", XmlValidation::dtd).code, "bad-schema") << path;
  }
}

TEST_F(Doctype, ValidatesByXsd) {
  const auto schema = [](const std::string& content) {
    return "<x:schema xmlns:x='http://www.w3.org/2001/XMLSchema' targetNamespace='u'>" + content + "</x:schema>";
  };
  const auto document = [](const std::string& location, const std::string& value) {
    return "\n<a xmlns='u' xmlns:i='http://www.w3.org/2001/XMLSchema-instance' i:schemaLocation='u " + location + "'>" +
           value + "</a>";
  };
  folder.write("root/rules/main.xsd", schema("<x:include schemaLocation='part.xsd'/>"));
  folder.write("root/rules/part.xsd", schema("<x:element name='a' type='x:int'/>"));
  folder.write("root/rules/leaving.xsd", schema("<x:include schemaLocation='../../part.xsd'/>"));
  folder.write("part.xsd", schema("<x:element name='a' type='x:int'/>"));

  const std::string good = document("../rules/main.xsd", "1");
  EXPECT_EQ(validated(good, XmlValidation::xsd), good);
  const Diagnostic failure = refusal(document("../rules/main.xsd", "one"), XmlValidation::xsd);
  EXPECT_EQ(failure.code, "invalid-xml");
  EXPECT_EQ(failure.line, 2);
  EXPECT_EQ(refusal(document("../rules/leaving.xsd", "1"), XmlValidation::xsd).code, "bad-schema");
  EXPECT_EQ(refusal("<a/>", XmlValidation::xsd).code, "bad-schema");
}

}  // namespace
}  // namespace millrace::format_tests
