#pragma once

#include "base/json.h"

namespace millrace::designer {

/// A definition's `properties` as the page may have them. Only strings differ.
Json with_secrets_masked(const Json& properties);

/// `edited`, which began as the masked form of `saved`, with each mask turned back into its secret. Fails rather than
/// guess which secret one stands for, or put one where it would show.
Json with_secrets_restored(Json edited, const Json& saved);

}  // namespace millrace::designer
