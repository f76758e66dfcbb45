#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "transforms/rehearsal.h"

namespace millrace::designer {

/// The first rows of a source, with the columns and types that a run would give them.
struct SourceSample {
  HeldRows rows;
  bool is_partial = false;
  std::vector<Diagnostic> warnings;
  /// Why there are neither rows nor columns.
  std::optional<Diagnostic> failure;
};

/// Reads the sample, unless it is kept. The process keeps those last used, each until the source's definition, its
/// files or its embedded database change. Other tables, and the web, are read again only after `drop_samples`.
///
/// A call that is cancelled leaves the reading to finish, since the next edit will want the same sample.
std::shared_ptr<const SourceSample> sample_source(Binding& source, Resources resources);

/// Forgets the samples of a factory's flow, and stops reading them.
void drop_samples(const Factory& factory, const std::string& flow);

}  // namespace millrace::designer
