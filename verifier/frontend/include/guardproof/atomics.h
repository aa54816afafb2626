// Atomics, and the loads and stores that carry a cache hint.
#pragma once

#include <guardproof/keywords.h>

// Plain overloads, not templates: users add their own for other types, and arguments convert.
#define GUARDPROOF_SCOPED_ATOMIC(name, type, operation) \
  __device__ inline type name(type* address, type value) { return operation(address, value, __ATOMIC_RELAXED); }

#define GUARDPROOF_ATOMIC(name, type, operation)          \
  GUARDPROOF_SCOPED_ATOMIC(name, type, operation)         \
  GUARDPROOF_SCOPED_ATOMIC(name##_block, type, operation) \
  GUARDPROOF_SCOPED_ATOMIC(name##_system, type, operation)

#define GUARDPROOF_COMPARE_AND_SWAP(name, type)                                                       \
  __device__ inline type name(type* address, type expected, type value) {                             \
    return __sync_val_compare_and_swap(address, expected, value);                                     \
  }

#define GUARDPROOF_INTEGER_ATOMICS(type)                   \
  GUARDPROOF_ATOMIC(atomicAdd, type, __atomic_fetch_add)   \
  GUARDPROOF_ATOMIC(atomicSub, type, __atomic_fetch_sub)   \
  GUARDPROOF_ATOMIC(atomicMin, type, __atomic_fetch_min)   \
  GUARDPROOF_ATOMIC(atomicMax, type, __atomic_fetch_max)   \
  GUARDPROOF_ATOMIC(atomicAnd, type, __atomic_fetch_and)   \
  GUARDPROOF_ATOMIC(atomicOr, type, __atomic_fetch_or)     \
  GUARDPROOF_ATOMIC(atomicXor, type, __atomic_fetch_xor)   \
  GUARDPROOF_ATOMIC(atomicExch, type, __atomic_exchange_n) \
  GUARDPROOF_COMPARE_AND_SWAP(atomicCAS, type)             \
  GUARDPROOF_COMPARE_AND_SWAP(atomicCAS_block, type)       \
  GUARDPROOF_COMPARE_AND_SWAP(atomicCAS_system, type)

GUARDPROOF_INTEGER_ATOMICS(int)
GUARDPROOF_INTEGER_ATOMICS(unsigned)
GUARDPROOF_INTEGER_ATOMICS(unsigned long long)
GUARDPROOF_ATOMIC(atomicMin, long long, __atomic_fetch_min)
GUARDPROOF_ATOMIC(atomicMax, long long, __atomic_fetch_max)
GUARDPROOF_COMPARE_AND_SWAP(atomicCAS, unsigned short)
GUARDPROOF_ATOMIC(atomicAdd, float, __atomic_fetch_add)
GUARDPROOF_ATOMIC(atomicAdd, double, __atomic_fetch_add)

#ifdef __HIP__
GUARDPROOF_INTEGER_ATOMICS(unsigned long)
#define GUARDPROOF_FLOAT_ATOMICS(type)                                \
  GUARDPROOF_ATOMIC(atomicSub, type, __atomic_fetch_sub)              \
  GUARDPROOF_ATOMIC(atomicMin, type, __atomic_fetch_min)              \
  GUARDPROOF_ATOMIC(atomicMax, type, __atomic_fetch_max)              \
  GUARDPROOF_SCOPED_ATOMIC(unsafeAtomicAdd, type, __atomic_fetch_add) \
  GUARDPROOF_SCOPED_ATOMIC(safeAtomicAdd, type, __atomic_fetch_add)
GUARDPROOF_FLOAT_ATOMICS(float)
GUARDPROOF_FLOAT_ATOMICS(double)
#endif

__device__ inline float atomicExch(float* address, float value) {
  float old;
  __atomic_exchange(address, &value, &old, __ATOMIC_RELAXED);
  return old;
}

#if __has_builtin(__scoped_atomic_fetch_uinc)
__device__ inline unsigned atomicInc(unsigned* address, unsigned limit) {
  return __scoped_atomic_fetch_uinc(address, limit, __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM);
}
__device__ inline unsigned atomicDec(unsigned* address, unsigned limit) {
  return __scoped_atomic_fetch_udec(address, limit, __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM);
}
#else
__device__ inline unsigned atomicInc(unsigned*, unsigned) { return __guardproof_unmodelled("atomicInc before clang 22"); }
__device__ inline unsigned atomicDec(unsigned*, unsigned) { return __guardproof_unmodelled("atomicDec before clang 22"); }
#endif

#define GUARDPROOF_HINTED_LOAD(name) \
  template <class _Type>             \
  __device__ inline _Type name(const _Type* address) { return *address; }

#define GUARDPROOF_HINTED_STORE(name) \
  template <class _Type>              \
  __device__ inline void name(_Type* address, __guardproof::converted<_Type> value) { *address = value; }

GUARDPROOF_HINTED_LOAD(__ldg)
GUARDPROOF_HINTED_LOAD(__ldca)
GUARDPROOF_HINTED_LOAD(__ldcg)
GUARDPROOF_HINTED_LOAD(__ldcs)
GUARDPROOF_HINTED_LOAD(__ldcv)
GUARDPROOF_HINTED_LOAD(__ldlu)
GUARDPROOF_HINTED_STORE(__stcg)
GUARDPROOF_HINTED_STORE(__stcs)
GUARDPROOF_HINTED_STORE(__stwb)
GUARDPROOF_HINTED_STORE(__stwt)

#ifndef __HIP__
// nvcc's atomic builtins. Each is taken to be atomic among all threads, whatever its order and scope.
enum { __NV_ATOMIC_RELAXED, __NV_ATOMIC_CONSUME, __NV_ATOMIC_ACQUIRE, __NV_ATOMIC_RELEASE, __NV_ATOMIC_ACQ_REL, __NV_ATOMIC_SEQ_CST };
enum { __NV_THREAD_SCOPE_THREAD, __NV_THREAD_SCOPE_BLOCK, __NV_THREAD_SCOPE_CLUSTER, __NV_THREAD_SCOPE_DEVICE, __NV_THREAD_SCOPE_SYSTEM };

#define GUARDPROOF_ROW(name)                                                                                     \
  template <class _Type>                                                                                         \
  __device__ inline _Type __nv_atomic_fetch_##name(_Type* at, __guardproof::converted<_Type> value, int, int = 0) { \
    return __atomic_fetch_##name(at, value, __ATOMIC_RELAXED);                                                   \
  }                                                                                                              \
  template <class _Type>                                                                                         \
  __device__ inline void __nv_atomic_##name(_Type* at, __guardproof::converted<_Type> value, int, int = 0) {     \
    __atomic_fetch_##name(at, value, __ATOMIC_RELAXED);                                                          \
  }
GUARDPROOF_ROW(add) GUARDPROOF_ROW(sub) GUARDPROOF_ROW(min) GUARDPROOF_ROW(max)
GUARDPROOF_ROW(and) GUARDPROOF_ROW(or) GUARDPROOF_ROW(xor)
#undef GUARDPROOF_ROW

#define __nv_atomic_load_n(at, ...) __atomic_load_n(at, __ATOMIC_RELAXED)
#define __nv_atomic_store_n(at, value, ...) __atomic_store_n(at, value, __ATOMIC_RELAXED)
#define __nv_atomic_exchange_n(at, value, ...) __atomic_exchange_n(at, value, __ATOMIC_RELAXED)
#define __nv_atomic_compare_exchange_n(at, expected, value, ...) \
  __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
#define __nv_atomic_thread_fence(...) __threadfence()
#endif
