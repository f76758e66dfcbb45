#pragma once

#include <cstdint>

/// What input may ask of us. docs/limits.md lists the same values.
namespace millrace::limits {

constexpr int nesting_depth = 256;
/// Operators and calls between the top of an expression and a column, so also the terms of one sum.
constexpr int expression_depth = 1000;
/// Array items that one expression makes for one batch of rows.
constexpr std::int64_t batch_items = 100'000'000;
/// Backtracking for one match of a regular expression.
constexpr std::uint32_t regex_steps = 50'000'000;
constexpr std::uint32_t regex_memory_bytes = 64U << 20;
/// The product of the lengths of two texts given to `levenshtein` or `jaroWinkler`.
constexpr std::int64_t similarity_steps = 10'000'000'000;
constexpr std::int64_t value_bytes = std::int64_t{256} << 20;
/// Entities may expand to this many times the file's size, past the allowance.
constexpr int entity_amplification = 100;
constexpr std::int64_t entity_allowance_bytes = std::int64_t{16} << 20;
/// Distinct element, attribute and key paths in one set of documents.
constexpr int document_paths = 100'000;

}  // namespace millrace::limits
