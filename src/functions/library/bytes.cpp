#include <simdutf.h>
#include <unicode/ucnv.h>

#include <charconv>

#include "base/diagnostic.h"
#include "functions/binder.h"
#include "functions/library/library.h"
#include "functions/type_rules.h"
#include "types/conversion.h"

namespace millrace {
namespace {

using Text = std::string_view;

/// Lays each value out as the hash functions take it: numbers little-endian at their own width, text as UTF-8.
ArrayPtr to_bytes(const Inputs& inputs) {
  const arrow::DataType& type = *inputs[0]->type();
  if (type.id() == arrow::Type::BOOL)
    return map_rows(inputs, [](TextWriter& out, bool value) { out.append(value ? '\1' : '\0'); });
  if (type.id() == arrow::Type::LIST) {
    const ArrayPtr items = items_of(*inputs[0]);
    return map_rows(inputs, [&, bytes = Reader<char>(*items)](TextWriter& out, ItemRange range) {
      for (std::int32_t item = range.begin; item < range.end; ++item)
        out.append(items->IsNull(item) ? '\0' : bytes.at(item));
    });
  }
  return visit_signed(type, [&]<class Value>(Value) {
    return map_rows(
        inputs, [](TextWriter& out, Value bits) { out.append({reinterpret_cast<const char*>(&bits), sizeof bits}); });
  });
}

Expression bind_to_bytes(Call& call) {
  const arrow::DataType& type = *call[0].type();
  if (type.id() == arrow::Type::BINARY) return call[0];
  if (type.Equals(arrow::list(arrow::int8())) || (arrow::is_primitive(type.id()) && !is_decimal(type)))
    return call.build(call.type);
  return converted(converted(call[0], arrow::utf8()), call.type);
}

icu::LocalUConverterPointer open_charset(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(name.empty() ? nullptr : ucnv_open(name.c_str(), &status));
  if (converter.isNull() != 0) {
    throw Error("unknown-encoding", "there is no character set `{}`", name)
        .hint("write one such as UTF-8, ISO-8859-1 or Shift_JIS");
  }
  const char16_t mark = u'?';  // Java's stand-in for a character that the set lacks.
  ucnv_setSubstString(converter.getAlias(), &mark, 1, &status);
  return converter;
}

template <bool encodes>
Kernel prepare_charset(const ExpressionNode& call) {
  std::string name(value_of<Text>(call.arguments[1]));
  if (ucnv_getType(open_charset(name).getAlias()) == UCNV_UTF8) {
    return [](const Inputs& inputs) { return convert(inputs[0], inputs.result_type(), {.for_expression = true}); };
  }
  if (encodes && ucnv_compareNames(name.c_str(), "UTF-16") == 0)
    name = "UTF-16BE,version=1";  // Java's: a mark, then big-endian.
  return [name](const Inputs& inputs) {
    const icu::LocalUConverterPointer converter = open_charset(name);
    return map_rows(inputs, [&](TextWriter& out, Text from) {
      const auto length = static_cast<std::int32_t>(from.size());
      const auto room = static_cast<std::int32_t>(std::min<std::int64_t>((std::int64_t{8} * length) + 16, INT32_MAX));
      char* to = out.bytes().make_room(room);
      UErrorCode status = U_ZERO_ERROR;
      const std::int32_t written =
          encodes ? ucnv_fromAlgorithmic(converter.getAlias(), UCNV_UTF8, to, room, from.data(), length, &status)
                  : ucnv_toAlgorithmic(UCNV_UTF8, converter.getAlias(), to, room, from.data(), length, &status);
      if (U_SUCCESS(status) != 0) out.bytes().advance(written);
      return U_SUCCESS(status) != 0;
    });
  };
}

bool append_from_hex(TextWriter& out, Text digits) {
  const std::int64_t start = out.bytes().size();
  for (std::size_t length = 2 - (digits.size() % 2); !digits.empty(); digits.remove_prefix(length), length = 2) {
    std::uint8_t byte = 0;
    if (std::from_chars(digits.data(), digits.data() + length, byte, 16).ptr != digits.data() + length) {
      out.bytes().truncate(start);
      return false;
    }
    out.append(static_cast<char>(byte));
  }
  return true;
}

bool append_from_base64(TextWriter& out, Text text) {
  const simdutf::result result = simdutf::base64_to_binary(
      text.data(), text.size(), out.bytes().make_room(std::ssize(text)), simdutf::base64_default_or_url);
  if (result.is_ok()) out.bytes().advance(static_cast<std::int64_t>(result.count));
  return result.is_ok();
}

constexpr auto functions = std::to_array<Function>({
    {.signature = "toBinary(value: T) -> binary",
     .doc = "The bytes that the hash functions take, or those of an array of bytes.",
     .examples = {{{"toBinary([toByte(31), toByte(173)])", R"("1fad")"},
                   {"toBinary(3)", R"("03000000")", Basis::ours},
                   {"toBinary('é')", R"("c3a9")", Basis::spark}}},
     .loop = to_bytes,
     .bind = bind_to_bytes},
    {.signature = "encode(text: string, charset: const string = 'UTF-8') -> binary",
     .doc = "The text's bytes in a character set. A character that the set lacks becomes `?`.",
     .examples = {{{"encode('aé', 'US-ASCII')", R"("613f")", Basis::spark},
                   {"encode('河', 'UTF-16')", R"("feff6cb3")", Basis::spark}}},
     .prepare = prepare_charset<true>,
     .traits = Function::unpadded},
    {.signature = "decode(bytes: binary, charset: const string = 'UTF-8') -> string",
     .doc = "The text that bytes hold. Those that mean nothing become U+FFFD.",
     .examples = {{{"decode(unhex('89cd93b6'), 'Shift_JIS')", R"("河童")", Basis::ours},
                   {"decode(unhex('61ff'))", "\"a\uFFFD\"", Basis::spark}}},
     .prepare = prepare_charset<false>,
     .traits = Function::unpadded},
    {.signature = "decode(bytes: byte[], charset: string = 'UTF-8') -> string",
     .doc = "The same, from an array.",
     .examples = {{{"decode([toByte(97)])", R"("a")"}}},
     .bind = [](Call& call) { return call.apply("decode", {call.apply("toBinary", {call[0]}), call[1]}); }},
    {.signature = "hex(bytes: binary) -> string",
     .doc = "Two lower-case hexadecimal digits for each byte.",
     .examples = {{{"hex(encode('河'))", R"("e6b2b3")"}}},
     .loop = per_row([](TextWriter& out, Text bytes) {
       char* digit = out.bytes().make_room(2 * std::ssize(bytes));
       for (const char byte : bytes) {
         *digit++ = "0123456789abcdef"[(byte >> 4) & 15];
         *digit++ = "0123456789abcdef"[byte & 15];
       }
       out.bytes().set_end(digit);
     })},
    {.signature = "unhex(digits: string) -> binary",
     .doc = "The bytes that hexadecimal digits stand for; null if there is anything else.",
     .examples = {{{"unhex('1FAD')", R"("1fad")"},
                   {"unhex('fad')", R"("0fad")", Basis::spark},
                   {"unhex('0g')", "null", Basis::spark}}},
     .loop = per_row([](TextWriter& out, Text digits) { return append_from_hex(out, digits); })},
    {.signature = "toBase64(text: string, charset: string = 'UTF-8') -> string",
     .doc = "Base64 of the text's bytes in a character set.",
     .examples = {{{"toBase64('€', 'Windows-1252')", R"("gA==")"}}},
     .bind = [](Call& call) { return call.apply("toBase64", {call.apply("encode", call.arguments)}); }},
    {.signature = "toBase64(bytes: binary) -> string",
     .doc = "Base64 of bytes.",
     .examples = {{{"toBase64(unhex('ff00'))", R"("/wA=")", Basis::ours}}},
     .loop = [](const Inputs& inputs) { return print_scalars(inputs[0], {}); }},
    {.signature = "{unbase64}(text: string) -> binary",
     .loop = per_row([](TextWriter& out, Text text) { return append_from_base64(out, text); })},
    {.signature = "fromBase64(text: string, charset: string = 'UTF-8') -> string",
     .doc = "The text that Base64 holds; null if it is not Base64.",
     .examples = {{{"fromBase64('5rKz56ul')", R"("河童")"}, {"fromBase64('?')", "null", Basis::ours}}},
     .bind = [](Call& call) { return call.apply("decode", {call.apply("{unbase64}", {call[0]}), call[1]}); }},
});

}  // namespace

Functions byte_functions() { return functions; }

}  // namespace millrace
