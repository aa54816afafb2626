// NVIDIA's intrinsics that few kernels use.
#pragma once

#include <guardproof/atomics.h>
#include <guardproof/packed.h>

#define GUARDPROOF_ROW(count)                                                           \
  GUARDPROOF_UNARY(unsigned, __vnegss##count, unsigned, __vsubss##count(0, a))          \
  GUARDPROOF_UNARY(unsigned, __vabsss##count, unsigned, __vmaxs##count(a, __vnegss##count(a)))
GUARDPROOF_ROW(2) GUARDPROOF_ROW(4)
#undef GUARDPROOF_ROW

// The dynamic-programming instructions.
#define GUARDPROOF_EXTREMES(which, suffix, type, pick, add)                                                    \
  GUARDPROOF_INLINE type __vi##which##3##suffix(type a, type b, type c) { return pick(pick(a, b), c); }        \
  GUARDPROOF_INLINE type __viadd##which##suffix(type a, type b, type c) { return pick(type(add), c); }
#define GUARDPROOF_RELU(which, suffix, type, pick, most)                                                       \
  GUARDPROOF_BINARY(type, __vi##which##suffix##_relu, type, most(pick(a, b), 0))                               \
  GUARDPROOF_INLINE type __vi##which##3##suffix##_relu(type a, type b, type c) { return most(__vi##which##3##suffix(a, b, c), 0); } \
  GUARDPROOF_INLINE type __viadd##which##suffix##_relu(type a, type b, type c) { return most(__viadd##which##suffix(a, b, c), 0); }
#define GUARDPROOF_ROW(which, op)                                                                              \
  GUARDPROOF_EXTREMES(which, _s32, int, which, a + b) GUARDPROOF_EXTREMES(which, _u32, unsigned, which, a + b) \
  GUARDPROOF_EXTREMES(which, _s16x2, unsigned, __v##which##s2, __vadd2(a, b))                                  \
  GUARDPROOF_EXTREMES(which, _u16x2, unsigned, __v##which##u2, __vadd2(a, b))                                  \
  GUARDPROOF_RELU(which, _s32, int, which, max) GUARDPROOF_RELU(which, _s16x2, unsigned, __v##which##s2, __vmaxs2) \
  GUARDPROOF_INLINE int __vib##which##_s32(int a, int b, bool* is_first) { return *is_first = a op b, which(a, b); } \
  GUARDPROOF_INLINE unsigned __vib##which##_u32(unsigned a, unsigned b, bool* is_first) { return *is_first = a op b, which(a, b); }
GUARDPROOF_ROW(max, >=) GUARDPROOF_ROW(min, <=)
#undef GUARDPROOF_ROW

#define GUARDPROOF_ROW(name, type, half, byte, from)                                                    \
  GUARDPROOF_INLINE type name(type a, type b, type sum) {                                               \
    return sum + type(half(a & 0xffff)) * byte(b >> from & 0xff) + type(half(a >> 16 & 0xffff)) * byte(b >> (from + 8) & 0xff); \
  }
GUARDPROOF_ROW(__dp2a_lo, int, int16_t, int8_t, 0) GUARDPROOF_ROW(__dp2a_lo, unsigned, uint16_t, uint8_t, 0)
GUARDPROOF_ROW(__dp2a_hi, int, int16_t, int8_t, 16) GUARDPROOF_ROW(__dp2a_hi, unsigned, uint16_t, uint8_t, 16)
#undef GUARDPROOF_ROW

#define GUARDPROOF_ROW(mode)                                                                                   \
  GUARDPROOF_BINARY(float2, __fadd2##mode, float2, make_float2(__fadd##mode(a.x, b.x), __fadd##mode(a.y, b.y))) \
  GUARDPROOF_BINARY(float2, __fmul2##mode, float2, make_float2(__fmul##mode(a.x, b.x), __fmul##mode(a.y, b.y))) \
  GUARDPROOF_INLINE float2 __ffma2##mode(float2 a, float2 b, float2 c) {                                       \
    return {__fmaf##mode(a.x, b.x, c.x), __fmaf##mode(a.y, b.y, c.y)};                                         \
  }                                                                                                            \
  GUARDPROOF_INLINE float __fmaf_ieee##mode(float a, float b, float c) { return __fmaf##mode(a, b, c); }
GUARDPROOF_ROW(_rz) GUARDPROOF_ROW(_ru) GUARDPROOF_ROW(_rd)
#undef GUARDPROOF_ROW

#define GUARDPROOF_ROW(name) \
  __device__ inline unsigned name##_block(unsigned* address, unsigned limit) { return name(address, limit); } \
  __device__ inline unsigned name##_system(unsigned* address, unsigned limit) { return name(address, limit); }
GUARDPROOF_ROW(atomicInc) GUARDPROOF_ROW(atomicDec)
#undef GUARDPROOF_ROW

GUARDPROOF_UNARY(unsigned short, __nv_bswap16, unsigned short, __builtin_bswap16(a))
GUARDPROOF_UNARY(unsigned, __nv_bswap32, unsigned, __builtin_bswap32(a))
GUARDPROOF_UNARY(unsigned long long, __nv_bswap64, unsigned long long, __builtin_bswap64(a))

// A hint for the cache.
__device__ inline void* __nv_associate_access_property(const void* pointer, unsigned long long) { return const_cast<void*>(pointer); }

// Declared only, so a call is reported by name.
extern "C" {
__device__ unsigned __vavgs2(unsigned, unsigned), __vavgs4(unsigned, unsigned), __vsads2(unsigned, unsigned),
    __vsads4(unsigned, unsigned), __vsadu2(unsigned, unsigned), __vsadu4(unsigned, unsigned);
__device__ unsigned __isGridConstant(const void*), __isClusterShared(const void*), __isCtaShared(const void*),
    __cluster_query_shared_rank(const void*), __clusterDimIsSpecified();
__device__ void* __cluster_map_shared_rank(const void*, unsigned);
__device__ void __barrier_sync_count(unsigned, unsigned);
}
