// Warp operations whose mask is optional.
#pragma once

#include <guardproof/torch/numbers.h>

#ifdef __HIP__
#define GUARDPROOF_TORCH_WARP(name, mask, ...) name(__VA_ARGS__)
#else
#define GUARDPROOF_TORCH_WARP(name, mask, ...) name##_sync(mask, __VA_ARGS__)
#endif

#define GUARDPROOF_ROW(name, shuffle)                                                                  \
  template <class Value>                                                                               \
  __device__ Value name(Value value, int lane, int width = warpSize, unsigned mask = 0xffffffff) {     \
    using Moved = std::conditional_t<std::is_class_v<Value>, float, Value>;                            \
    return GUARDPROOF_TORCH_WARP(shuffle, mask, static_cast<Moved>(value), lane, width);               \
  }
GUARDPROOF_ROW(WARP_SHFL, __shfl)
GUARDPROOF_ROW(WARP_SHFL_XOR, __shfl_xor)
GUARDPROOF_ROW(WARP_SHFL_UP, __shfl_up)
GUARDPROOF_ROW(WARP_SHFL_DOWN, __shfl_down)
#undef GUARDPROOF_ROW

__device__ inline auto WARP_BALLOT(int predicate, unsigned mask = 0xffffffff) {
  return GUARDPROOF_TORCH_WARP(__ballot, mask, predicate);
}

template <class Value>
__device__ Value doLdg(const Value* address) {
  return *address;
}
