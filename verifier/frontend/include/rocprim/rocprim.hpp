// rocPRIM's moves between the lanes of a wavefront, for values of any type.
#pragma once

#include <hip/hip_runtime.h>

namespace rocprim {
namespace detail {
template <class Value, class Move>
__device__ Value warp_shuffle_op(const Value& value, Move&& move) {
  int words[(sizeof(Value) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof value);
  for (int& word : words) word = move(word);
  Value moved = value;
  __builtin_memcpy(&moved, words, sizeof moved);
  return moved;
}

#ifdef __HIP__
template <class Value, int control, int row_mask = 0xf, int bank_mask = 0xf, bool bounded = false>
__device__ Value warp_move_dpp(const Value& value) {
  return warp_shuffle_op(value, [](int word) {
    return __builtin_amdgcn_update_dpp(0, word, control, row_mask, bank_mask, bounded);
  });
}

template <class Value, int pattern>
__device__ Value warp_swizzle(const Value& value) {
  return warp_shuffle_op(value, [](int word) { return __builtin_amdgcn_ds_swizzle(word, pattern); });
}
#endif
}  // namespace detail

#define GUARDPROOF_ROW(suffix)                                                                      \
  template <class Value>                                                                            \
  __device__ Value warp_shuffle##suffix(const Value& value, int lane, int width = warpSize) {       \
    return detail::warp_shuffle_op(value, [=](int word) { return __shfl##suffix(word, lane, width); }); \
  }
GUARDPROOF_ROW() GUARDPROOF_ROW(_up) GUARDPROOF_ROW(_down) GUARDPROOF_ROW(_xor)
#undef GUARDPROOF_ROW
}  // namespace rocprim
