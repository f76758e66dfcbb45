#pragma once

#include "formats/documents/shape.h"
#include "formats/json/json_piece.h"

namespace millrace {

Shape survey_json_piece(const JsonPiece& piece, const SurveyOptions& options);

}  // namespace millrace
