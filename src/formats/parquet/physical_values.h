#pragma once

#include <string>
#include <vector>

#include "formats/parquet/pages.h"

namespace parquet {
class EncodedStatistics;
}  // namespace parquet

namespace millrace::parquet_pages {

/// Longer bounds would swell the footer and seldom help a reader to skip.
constexpr std::size_t longest_extreme = 256;

/// The bytes that each value of the column takes in a file; 0 for strings and binaries.
int width_of(const parquet::ColumnDescriptor& column);

/// A leaf's values end to end, as a column of fixed width stores them. Booleans take a byte each.
RawBuffer<char> physical_values(const Leaf& leaf, const parquet::ColumnDescriptor& column);

/// The least and the greatest of such values, or nothing where we record no order.
std::vector<std::string> extremes_of(std::string_view values, const parquet::ColumnDescriptor& column);

parquet::EncodedStatistics statistics_of(const std::vector<Page>& pages, const parquet::ColumnDescriptor& column);

}  // namespace millrace::parquet_pages
