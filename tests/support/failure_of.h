#pragma once

#include <functional>

#include "base/diagnostic.h"

namespace millrace {

/// What `action` throws. If it throws nothing, the code and the message say so.
inline Diagnostic failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.diagnostic();
  }
  return {.code = "no failure", .message = "no failure"};
}

}  // namespace millrace
