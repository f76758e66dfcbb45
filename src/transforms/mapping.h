#pragma once

#include "transforms/binder.h"

namespace millrace {

/// `mapColumn` and the two flags that settle its duplicates.
OptionList mapping_options();

/// One column that a mapping makes.
struct MappedValue {
  std::string name;
  Expression value;
  Span span;
  bool by_rule = false;
};

/// What one entry of `mapColumn` gives. With `takes_first`, a bare name means the first of the columns that have it.
std::vector<MappedValue> mapped_by(const script::Node& entry, const Scope& scope, bool takes_first);

/// Applies the statement's `mapColumn` to `input`. With none, every column is mapped to itself.
Stream bind_mapping(Binding& binding, const Stream& input);

/// The positions of the columns that a sink writes, given its `input(...)`.
std::vector<std::size_t> written_columns(Binding& binding, const Stream& mapped,
                                         const std::set<std::size_t>& left_out = {});

}  // namespace millrace
