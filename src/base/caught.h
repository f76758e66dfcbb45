#pragma once

#include <new>

#include "base/diagnostic.h"

namespace millrace {

/// What to tell the user of the exception that is being handled.
inline Diagnostic caught_diagnostic() {
  try {
    throw;
  } catch (const Error& error) {
    return error.diagnostic();
  } catch (const std::bad_alloc&) {
    return Error("out-of-memory", "memory ran out").hint("lower --threads or --memory").diagnostic();
  } catch (const std::exception& error) {
    return Error("internal", "{}", error.what()).hint("this is a fault in millrace; please report it").diagnostic();
  }
}

}  // namespace millrace
