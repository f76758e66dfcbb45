#include "functions/binder.h"
#include "functions/frame.h"
#include "functions/library/library.h"
#include "functions/repeatable_noise.h"

namespace millrace {
namespace {

std::vector<Noise> noise_for(Frame& frame, const Term& call) {
  const auto longs_of = [](const ArrayPtr& column) {
    return std::span(column->data()->GetValues<std::int64_t>(1), column->length());
  };
  if (RepeatableNoise::is_on())
    return RepeatableNoise::of_rows(longs_of(frame.row_numbers()), longs_of(frame.value(*call.arguments[0]))[0]);
  std::vector<Noise> noise(frame.rows());
  fill_randomly(noise.data(), noise.size() * sizeof(Noise));
  return noise;
}

/// Its hidden argument tells this call from the others.
Expression bind_uuid(Call& call) {
  static std::atomic<std::int64_t> calls = 0;
  call.arguments.push_back(long_constant(calls++));
  return call.build(call.type);
}

ArrayPtr make_uuids(Frame& frame, const Term& call) {
  constexpr std::string_view layout = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx";
  const std::vector<Noise> noise = noise_for(frame, call);
  Validity validity(frame.rows());
  return write_texts(validity, arrow::utf8(), frame.rows() * std::ssize(layout), [&](char* out, std::int64_t row) {
    unsigned used = 0;
    for (const char mark : layout) {
      const unsigned digit = (noise[row][used / 2] >> (4 * (used % 2))) & 15U;
      *out++ = mark == 'x' || mark == 'y' ? "0123456789abcdef"[mark == 'x' ? digit : 8 + (digit & 3)] : mark;
      used += mark == '-' ? 0 : 1;
    }
    return out;
  });
}

/// SplitMix64.
std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

Expression bind_random(Call& call) {
  if (call.arguments.empty()) {
    std::int64_t seed = 0;
    fill_randomly(&seed, sizeof seed);
    call.arguments.push_back(long_constant(seed));
  }
  call.arguments.push_back(call.apply("nextSequence", {}));
  return call.build(call.type);
}

constexpr auto functions = std::to_array<Function>({
    {.signature = "uuid() -> string",
     .doc = "A new random UUID for each row.",
     .examples = {{{"regexMatch(uuid(), `^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`)",
                    "true", Basis::spark},
                   {"uuid() == uuid()", "false", Basis::spark}}},
     .lazy = make_uuids,
     .bind = bind_uuid,
     .traits = Function::varies},
    {.signature = "nextSequence() -> long",
     .doc = "The row's place in its stream, from 0.",
     .examples = {{{"nextSequence()", "0", Basis::spark}}},
     .lazy = [](Frame& frame, const Term&) { return frame.row_numbers(); },
     .traits = Function::counts_rows},
    {.signature = "random(seed?: long) -> double",
     .doc = "A random number from 0 up to 1, made from the seed and `nextSequence()`.",
     .examples = {{{"between(random(7), 0, 1)", "true"}, {"random(7) == random(7)", "true", Basis::spark}}},
     .loop = per_slot([](std::uint64_t seed, std::uint64_t row) {
       return static_cast<double>(scramble(scramble(seed) + ((row + 1) * 0x9E3779B97F4A7C15)) >> 11) * 0x1.0p-53;
     }),
     .bind = bind_random},
    {.signature = "partitionId() -> integer",
     .doc = "Always 0: a stream is one ordered whole here.",
     .examples = {{{"partitionId()", "0", Basis::ours}}},
     .bind = [](Call&) { return integer_constant(0); }},
});

}  // namespace

Functions generator_functions() { return functions; }

}  // namespace millrace
