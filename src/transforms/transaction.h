#pragma once

#include <string_view>

#include "transforms/binder.h"

namespace millrace {

/// A hidden long column that numbers the transactions in order.
constexpr std::string_view transaction_column = "transaction";

/// Ends a transaction after every `commitInterval` rows.
Stream with_commit_interval(Binding& binding, const Stream& input);

StepPtr load_transaction_step(const Json& json);

}  // namespace millrace
