#pragma once

#include <ATen/cuda/Atomic.cuh>

namespace at::native {
// A 16-bit float is added as one of an aligned pair, where `count` says that its neighbour exists.
template <class Element, class Index>
__device__ void fastSpecializedAtomicAdd(Element* tensor, Index index, Index count, Element value) {
  constexpr bool is_half = std::is_same_v<Element, c10::Half>;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
  constexpr bool has_pairs = is_half;
#else
  constexpr bool has_pairs = is_half || std::is_same_v<Element, c10::BFloat16>;
#endif
  if constexpr (has_pairs) {
    using Pair = std::conditional_t<is_half, __half2, __nv_bfloat162>;
    const auto own = __builtin_bit_cast(decltype(Pair::x), value), zero = decltype(Pair::x)(0);
    Element* const address = tensor + index;
    const bool is_first = reinterpret_cast<uintptr_t>(address) % sizeof(Pair) == 0;
    if (is_first && index < count - 1) return (void)atomicAdd(reinterpret_cast<Pair*>(address), Pair(own, zero));
    if (!is_first && index > 0) return (void)atomicAdd(reinterpret_cast<Pair*>(address - 1), Pair(zero, own));
  }
  gpuAtomicAdd(tensor + index, value);
}

template <class Element, class Index>
__device__ void fastAtomicAdd(Element* tensor, Index index, Index count, Element value, bool in_pairs) {
  if (in_pairs) fastSpecializedAtomicAdd(tensor, index, count, value);
  else gpuAtomicAdd(tensor + index, value);
}
}  // namespace at::native
