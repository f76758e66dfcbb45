#include "functions/repeatable_noise.h"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include <bit>
#include <unordered_map>

#include "base/diagnostic.h"

namespace millrace {
namespace {

thread_local std::string thread_seed;

void require(bool succeeded) {
  if (!succeeded) throw Error("input-output", "the system gives no random bytes");
}

}  // namespace

RepeatableNoise::RepeatableNoise(std::string seed) : outer_(std::exchange(thread_seed, std::move(seed))) {}

RepeatableNoise::~RepeatableNoise() { thread_seed = std::move(outer_); }

bool RepeatableNoise::is_on() { return !thread_seed.empty(); }

std::vector<Noise> RepeatableNoise::of_rows(std::span<const std::int64_t> rows, std::int64_t salt) {
  const bool has_repeats = std::ranges::adjacent_find(rows, std::greater_equal()) != rows.end();
  std::unordered_map<std::int64_t, std::int64_t> times_seen;
  std::vector<Noise> noise;
  for (const std::int64_t row : rows)
    noise.push_back(std::bit_cast<Noise>(std::array{row, has_repeats ? times_seen[row]++ : 0}));
  if (noise.empty()) return noise;

  const std::string secret = fmt::format("{} {}", thread_seed, salt);
  std::array<unsigned char, EVP_MAX_MD_SIZE> key{};
  require(EVP_Digest(secret.data(), secret.size(), key.data(), nullptr, EVP_sha256(), nullptr) == 1);
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> cipher(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  auto* const bytes = reinterpret_cast<unsigned char*>(noise.data());
  auto size = static_cast<int>(noise.size() * sizeof(Noise));
  require(EVP_EncryptInit(cipher.get(), EVP_aes_128_ecb(), key.data(), nullptr) == 1 &&
          EVP_EncryptUpdate(cipher.get(), bytes, &size, bytes, size) == 1);
  return noise;
}

void fill_randomly(void* bytes, std::size_t count) {
  require(RAND_bytes_ex(nullptr, static_cast<unsigned char*>(bytes), count, 0) == 1);
}

}  // namespace millrace
