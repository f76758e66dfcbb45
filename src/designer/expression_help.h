#pragma once

#include <string>

#include "designer/expression_language.h"

/// What the expression editor asks. Offsets count UTF-16 units, as the page's strings do.
namespace millrace::designer {

/// `{typed, options: [{label, kind, detail, doc, example}]}` for what follows `before`, whose end is `typed`.
Json complete_expression(ExpressionLanguage& language, ExpressionDialect dialect, const std::string& before);

/// `{doc, overloads: [{before, argument, after}]}` of the call that is open at the end of `before`.
Json signature_at(ExpressionDialect dialect, const std::string& before);

/// `{tokens: [{from, to, kind}], problems: [{from, to, diagnostic}], type, inputs, rows, note}`.
Json check_expression_text(ExpressionLanguage& language, ExpressionDialect dialect, const std::string& text);

}  // namespace millrace::designer
