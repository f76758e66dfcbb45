#pragma once

#include "pipelines/runner.h"

namespace millrace {

/// Listens on this machine for a WebHook's callback. The address itself is the secret that admits the caller.
CallbackListener listen_for_callback(std::function<void(Json body)> on_call);

}  // namespace millrace
