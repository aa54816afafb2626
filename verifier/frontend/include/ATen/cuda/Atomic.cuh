// Atomic operations on every element type.
#pragma once

#include <guardproof/torch/numbers.h>

template <class Element>
__device__ Element gpuAtomicAdd(Element* address, __guardproof::converted<Element> value) {
  if constexpr (std::is_same_v<Element, c10::Half>)
    return atomicAdd(reinterpret_cast<__half*>(address), static_cast<__half>(value));
  else if constexpr (std::is_same_v<Element, c10::BFloat16>)
    return atomicAdd(reinterpret_cast<__nv_bfloat16*>(address), __builtin_bit_cast(__nv_bfloat16, value));
  else if constexpr (std::is_same_v<Element, bool>)
    return __atomic_fetch_or(reinterpret_cast<unsigned char*>(address), value, __ATOMIC_RELAXED);
  else if constexpr (std::is_integral_v<Element>)
    return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
  else
    return atomicAdd(address, value);
}

template <class Element>
__device__ void gpuAtomicAddNoReturn(Element* address, __guardproof::converted<Element> value) {
  gpuAtomicAdd(address, value);
}

// An atomic read and an atomic write stand for the loop of compare-and-swap.
#define GUARDPROOF_ROW(name, combined)                                                        \
  template <class Element>                                                                    \
  __device__ Element gpuAtomic##name(Element* address, __guardproof::converted<Element> value) { \
    Element old;                                                                              \
    __atomic_load(address, &old, __ATOMIC_RELAXED);                                           \
    Element result = combined;                                                                \
    return __atomic_store(address, &result, __ATOMIC_RELAXED), old;                           \
  }
GUARDPROOF_ROW(Max, old < value ? value : old) GUARDPROOF_ROW(Min, value < old ? value : old) GUARDPROOF_ROW(Mul, old * value)
#undef GUARDPROOF_ROW

#define GUARDPROOF_ROW(Element) \
  __device__ inline Element atomicAdd(Element* address, Element value) { return gpuAtomicAdd(address, value); }
GUARDPROOF_ROW(c10::Half) GUARDPROOF_ROW(c10::BFloat16) GUARDPROOF_ROW(bool)
GUARDPROOF_ROW(uint8_t) GUARDPROOF_ROW(int8_t) GUARDPROOF_ROW(int16_t) GUARDPROOF_ROW(int64_t)
#undef GUARDPROOF_ROW
