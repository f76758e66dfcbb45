#include "functions/repeatable_noise.h"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include "base/diagnostic.h"

namespace millrace {
namespace {

thread_local std::string thread_seed;

bool fill_from_seed(unsigned char* bytes, std::size_t count) {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> hash(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  thread_seed += '+';  // Each draw differs.
  return EVP_DigestInit(hash.get(), EVP_shake128()) == 1 &&
         EVP_DigestUpdate(hash.get(), thread_seed.data(), thread_seed.size()) == 1 &&
         EVP_DigestFinalXOF(hash.get(), bytes, count) == 1;
}

}  // namespace

RepeatableNoise::RepeatableNoise(std::string seed) : outer_(std::exchange(thread_seed, std::move(seed))) {}

RepeatableNoise::~RepeatableNoise() { thread_seed = std::move(outer_); }

void fill_randomly(void* bytes, std::size_t count) {
  auto* const target = static_cast<unsigned char*>(bytes);
  if (count == 0) return;
  if (thread_seed.empty() ? RAND_bytes_ex(nullptr, target, count, 0) == 1 : fill_from_seed(target, count)) return;
  throw Error("input-output", "the system gives no random bytes");
}

}  // namespace millrace
