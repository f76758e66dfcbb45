#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <zlib.h>

#include <array>

#include "base/diagnostic.h"
#include "functions/binder.h"
#include "functions/library/library.h"
#include "functions/registry.h"

namespace millrace {
namespace {

using Text = std::string_view;

/// The bytes of the values end to end, with nothing between them and nothing for a null.
Expression message_of(const Call& call, std::size_t first) {
  std::vector<Expression> parts{call.apply("toBinary", {text_constant("")})};
  for (const Expression& value : std::span(call.arguments).subspan(first))
    parts.push_back(call.apply("toBinary", {value}));
  return make_call(*overloads_of("concatWS").front(), std::move(parts), arrow::binary());
}

/// `{digest}(message, algorithm, bytes)`, by OpenSSL's name for the algorithm.
Kernel prepare_digest(const ExpressionNode& call) {
  const std::string name(value_of<Text>(call.arguments[1]));
  const std::shared_ptr<EVP_MD> algorithm(EVP_MD_fetch(nullptr, name.c_str(), nullptr), EVP_MD_free);
  if (!algorithm) throw Error("unsupported", "OpenSSL does not offer {} on this machine", name);
  return [algorithm, size = static_cast<std::size_t>(value_of<std::int64_t>(call.arguments[2]))](const Inputs& inputs) {
    const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    std::size_t wanted = size;
    const std::array sized{OSSL_PARAM_construct_size_t(OSSL_DIGEST_PARAM_SIZE, &wanted), OSSL_PARAM_construct_end()};
    const OSSL_PARAM* settings = std::cmp_equal(EVP_MD_get_size(algorithm.get()), size) ? nullptr : sized.data();
    return map_rows(inputs, [&](TextWriter& out, Text message) {
      auto* digest = reinterpret_cast<unsigned char*>(out.bytes().make_room(EVP_MAX_MD_SIZE));
      if (EVP_DigestInit_ex2(context.get(), algorithm.get(), settings) != 1 ||
          EVP_DigestUpdate(context.get(), message.data(), message.size()) != 1 ||
          EVP_DigestFinal_ex(context.get(), digest, nullptr) != 1) {
        throw Error("unsupported", "OpenSSL could not compute {}", EVP_MD_get0_name(algorithm.get()));
      }
      out.bytes().advance(static_cast<std::int64_t>(size));
    });
  };
}

Expression digest(const Call& call, std::size_t first, Text algorithm, std::int64_t bits) {
  const Expression bytes =
      call.apply("{digest}", {message_of(call, first), text_constant(algorithm), long_constant(bits / 8)});
  return call.type->id() == arrow::Type::BINARY ? bytes : call.apply("hex", {bytes});
}

std::int64_t bits_of(const Call& call) { return is_null_constant(call[0]) ? -1 : value_of<std::int64_t>(call[0]); }

Expression bind_sha2(Call& call) {
  const std::int64_t bits = bits_of(call) == 0 ? 256 : bits_of(call);
  if (bits != 224 && bits != 256 && bits != 384 && bits != 512) {
    throw Error("bad-argument", "the first argument of `sha2` is the number of bits: 224, 256, 384 or 512");
  }
  return digest(call, 1, fmt::format("SHA2-{}", bits), bits);
}

Expression bind_blake2b(Call& call) {
  const std::int64_t bits = bits_of(call);
  if (bits < 8 || bits > 512 || bits % 8 != 0) {
    throw Error("bad-argument", "the first argument of `{}` is the number of bits: 8 to 512, in steps of 8",
                call.function.name());
  }
  return digest(call, 1, "BLAKE2B-512", bits);
}

constexpr auto functions = std::to_array<Function>({
    {.signature = "{digest}(message: binary, algorithm: const string, bytes: const long) -> binary",
     .prepare = prepare_digest},
    {.signature = "md5(values: any...) -> string",
     .doc = "MD5, in hexadecimal, of the `toBinary` of each value, end to end. A null adds nothing.",
     .examples = {{{"md5('a', toString(null), 'bc')", R"("900150983cd24fb0d6963f7d28e17f72")", Basis::spark}}},
     .bind = [](Call& call) { return digest(call, 0, "MD5", 128); }},
    {.signature = "sha1(values: any...) -> string",
     .doc = "SHA-1 of the same bytes as `md5`.",
     .examples = {{{"sha1('abc')", R"("a9993e364706816aba3e25717850c26c9cd0d89d")"}}},
     .bind = [](Call& call) { return digest(call, 0, "SHA1", 160); }},
    {.signature = "sha2(bits: fixed long, values: any...) -> string",
     .doc = "SHA-2 of 224, 256, 384 or 512 bits; 0 means 256.",
     .examples = {{{"sha2(224, 'abc')", R"("23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7")"}}},
     .bind = bind_sha2},
    {.signature = "blake2b(bits: fixed long, values: any...) -> string",
     .doc = "BLAKE2b of 8 to 512 bits.",
     .examples = {{{"blake2b(64, 'abc')", R"("d8bb14d833d59559")"}}},
     .bind = bind_blake2b},
    {.signature = "blake2bBinary(bits: fixed long, values: any...) -> binary",
     .doc = "The same, as bytes.",
     .examples = {{{"blake2bBinary(64, 'abc')", R"("d8bb14d833d59559")"}}},
     .bind = bind_blake2b},
    {.signature = "crc32(values: any...) -> long",
     .doc = "CRC-32 of the same bytes as `md5`.",
     .examples = {{{"crc32('123456789')", "3421780262"}}},
     .loop = per_row([](Text message) {
       return static_cast<std::int64_t>(crc32_z(0, reinterpret_cast<const Bytef*>(message.data()), message.size()));
     }),
     .bind = [](Call& call) { return make_call(call.function, {message_of(call, 0)}, call.type); }},
});

}  // namespace

Functions hash_functions() { return functions; }

}  // namespace millrace
