// The keywords of the kernel language.
#pragma once

#include <guardproof/primitives.h>
#include <stddef.h>
#include <stdint.h>

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __device_builtin__
#define __grid_constant__
#define target_clones(...)  // each clone does the same, and clang has none of templates

#ifdef __HIP__
#define __managed__ __attribute__((managed))
#define __maxnreg__(registers)
#define __launch_bounds__(...) __attribute__((amdgpu_flat_work_group_size(1, ::__guardproof::first(__VA_ARGS__))))
#else
#define __managed__ __device__
#define __CUDA_ALIGN__(bytes) __align__(bytes)
#define __assume __builtin_assume
// Only a mark, by which such a kernel is reported as not modelled.
#define __cluster_dims__(...) __attribute__((section("cluster_dims")))
#define __launch_bounds__(...) \
  __attribute__((launch_bounds(::__guardproof::first(__VA_ARGS__), ::__guardproof::second(__VA_ARGS__))))
// clang has no such attribute. verifier/frontend/registers.py reads blocks of no threads as registers.
#define __maxnreg__(registers) __attribute__((launch_bounds(0, registers)))
#endif

#define GUARDPROOF_INLINE __host__ __device__ inline
#define GUARDPROOF_JOIN_EXPANDED(a, b) a##b
#define GUARDPROOF_JOIN(a, b) GUARDPROOF_JOIN_EXPANDED(a, b)

namespace __guardproof {
constexpr unsigned first(unsigned threads, unsigned = 0, unsigned = 0) { return threads; }
constexpr unsigned second(unsigned, unsigned blocks = 0, unsigned = 0) { return blocks; }

template <class _Type>
struct exactly {
  using type = _Type;
};

// Keeps a parameter out of template argument deduction, so that its argument converts.
template <class _Type>
using converted = typename exactly<_Type>::type;

// Picks the overload whose parameters are those of a function type, whatever it returns.
template <class _Function>
struct overload;

template <class... _Parameters>
struct overload<void(_Parameters...)> {
  template <class _Result>
  static constexpr auto of(_Result (*function)(_Parameters...)) { return function; }
};
}  // namespace __guardproof
