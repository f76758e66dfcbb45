#pragma once

#include <optional>
#include <vector>

#include "formats/input_format.h"

namespace millrace {

/// Makes the surveys of input_format.h on other machines. Each gives nothing if the files are better read on this one.
class SurveyHost {
 public:
  virtual ~SurveyHost() = default;
  virtual std::optional<Shape> survey_documents(const InputFormat& format, SourceFiles& files,
                                                const SurveyOptions& options) const = 0;
  virtual std::optional<std::vector<TypeEvidence>> survey_flat_types(const InputFormat& format,
                                                                     const SourceFiles& files, const Layout& layout,
                                                                     const SurveyOptions& options) const = 0;
};

}  // namespace millrace
