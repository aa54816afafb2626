// The real header. Both sides take the host's formula, since the device's wraps on purpose at zero.
#pragma once

#include <cuda/std/type_traits>
#include <cuda/std/utility>

#pragma push_macro("NV_IS_DEVICE")
#undef NV_IS_DEVICE
#define NV_IS_DEVICE NV_NO_TARGET
#include_next <cuda/__cmath/ceil_div.h>
#pragma pop_macro("NV_IS_DEVICE")
