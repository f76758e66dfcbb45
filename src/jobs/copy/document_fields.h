#pragma once

#include <optional>
#include <vector>

#include "jobs/copy/translator.h"
#include "jobs/job.h"
#include "transforms/copy_step.h"

namespace millrace {

/// Where the values of a Copy lie in XML or JSON documents.
struct DocumentFields {
  /// Their paths start at the document. Those in the collection go through its list with no `list_item`.
  std::vector<CopiedColumn> columns;
  ValuePath collection;  ///< Empty if there is none.
};

/// Gives `source` the fields that the paths name, and a column for each. With no paths there is a column for every
/// field of the records. The files are surveyed only if a type or a field must be found out.
DocumentFields declare_document_fields(Source& source, const std::vector<ColumnMapping>& mappings,
                                       const Translator& translator, bool detects_types, const JobSettings& settings);

}  // namespace millrace
