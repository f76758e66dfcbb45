#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <functional>

namespace millrace {

/// Runs `test` once with each SIMD kernel that was compiled and that this processor has.
inline void for_each_simd_target(const std::function<void()>& test) {
  struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(0); }
  } const restore;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    test();
  }
}

}  // namespace millrace
