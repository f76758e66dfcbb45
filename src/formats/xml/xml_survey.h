#pragma once

#include <memory>

#include "formats/documents/shape.h"
#include "formats/file_reader.h"
#include "formats/xml/xml_text.h"

namespace millrace {

/// A reader that emits no rows. It checks the whole file, and tells `on_surveyed` what it holds when it is closed.
std::unique_ptr<FileReader> open_xml_survey(XmlText text, const SurveyOptions& options, const Resources& resources,
                                            SurveyHandler on_surveyed);

}  // namespace millrace
