#pragma once

#include <memory>

#include "formats/documents/shape.h"
#include "formats/file_cuts.h"
#include "formats/file_reader.h"
#include "formats/text_input.h"

namespace millrace {

/// A file may hold one document or several. Each is a row, except that one that is an array gives a row per item.
/// `outline` is from a survey, if there was one. `layout` and `resources` outlive the reader.
std::unique_ptr<FileReader> open_json(std::shared_ptr<const TextInput> input, const Layout& layout,
                                      std::shared_ptr<const Outline> outline, const Resources& resources,
                                      ByteRange part = whole_file);

/// A reader that emits no rows. It checks the whole file, and tells `on_surveyed` what it holds when it is closed.
std::unique_ptr<FileReader> open_json_survey(const std::shared_ptr<const TextInput>& input,
                                             const SurveyOptions& options, const Resources& resources,
                                             SurveyHandler on_surveyed);

}  // namespace millrace
