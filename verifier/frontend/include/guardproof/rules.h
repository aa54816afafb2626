// How a call states its rules.
#pragma once

#include <guardproof/keywords.h>

// An invalid-call unless it holds. Where a spec allows that, the function returns the status and does no more.
#define GUARDPROOF_RULE(holds, status, rule) \
  do {                                       \
    const bool __is_kept = (holds);          \
    __guardproof_require(__is_kept, rule);   \
    if (!__is_kept) return status;           \
  } while (0)

namespace __guardproof {
// Both vendors' runtimes and the driver use these numbers.
enum : int { invalid_value = 1, invalid_pitch = 12, invalid_direction = 21, invalid_device = 101, not_supported = 801 };

#ifdef __HIP__
constexpr bool is_amd = true;
#else
constexpr bool is_amd = false;
#endif
}  // namespace __guardproof
