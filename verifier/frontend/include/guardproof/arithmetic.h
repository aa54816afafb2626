// The arithmetic that the vendors add to the C library.
#pragma once

#include <guardproof/keywords.h>
#include <guardproof/min_max.h>
#include <math.h>

#define GUARDPROOF_UNARY(result, name, type, value) \
  GUARDPROOF_INLINE result name(type a) { return value; }
#define GUARDPROOF_BINARY(result, name, type, value) \
  GUARDPROOF_INLINE result name(type a, type b) { return value; }

GUARDPROOF_BINARY(unsigned, umin, unsigned, a < b ? a : b)
GUARDPROOF_BINARY(unsigned, umax, unsigned, a < b ? b : a)
GUARDPROOF_BINARY(long long, llmin, long long, a < b ? a : b)
GUARDPROOF_BINARY(long long, llmax, long long, a < b ? b : a)
GUARDPROOF_BINARY(unsigned long long, ullmin, unsigned long long, a < b ? a : b)
GUARDPROOF_BINARY(unsigned long long, ullmax, unsigned long long, a < b ? b : a)

// For a result whose type the vendors choose differently.
#ifdef __HIP__
#define GUARDPROOF_CUDA_OR_HIP(cuda, hip) hip
#else
#define GUARDPROOF_CUDA_OR_HIP(cuda, hip) cuda
#endif

// Bits. Unlike the builtins' plain forms, these are defined at zero.
GUARDPROOF_UNARY(int, __clz, unsigned, __builtin_clzg(a, 32))
GUARDPROOF_UNARY(int, __clzll, unsigned long long, __builtin_clzg(a, 64))
GUARDPROOF_UNARY(int, __ffs, unsigned, __builtin_ctzg(a, -1) + 1)
GUARDPROOF_UNARY(int, __ffsll, unsigned long long, __builtin_ctzg(a, -1) + 1)
GUARDPROOF_UNARY(GUARDPROOF_CUDA_OR_HIP(int, unsigned), __popc, unsigned, __builtin_popcount(a))
GUARDPROOF_UNARY(GUARDPROOF_CUDA_OR_HIP(int, unsigned), __popcll, unsigned long long, __builtin_popcountll(a))
GUARDPROOF_UNARY(unsigned, __brev, unsigned, __builtin_bitreverse32(a))
GUARDPROOF_UNARY(unsigned long long, __brevll, unsigned long long, __builtin_bitreverse64(a))

namespace __guardproof {
// Conversions, not masks, so that a factor that loses its top bits is a narrowing.
GUARDPROOF_INLINE int low24(int value) { return static_cast<_BitInt(24)>(value); }
GUARDPROOF_INLINE unsigned low24(unsigned value) { return static_cast<unsigned _BitInt(24)>(value); }
GUARDPROOF_INLINE uint64_t joined(unsigned low, unsigned high) { return uint64_t{high} << 32 | low; }
}  // namespace __guardproof

GUARDPROOF_BINARY(int, __mul24, int, __guardproof::low24(a) * __guardproof::low24(b))
GUARDPROOF_BINARY(GUARDPROOF_CUDA_OR_HIP(unsigned, int), __umul24, unsigned, __guardproof::low24(a) * __guardproof::low24(b))
GUARDPROOF_BINARY(int, __mulhi, int, int64_t{a} * b >> 32)
GUARDPROOF_BINARY(unsigned, __umulhi, unsigned, uint64_t{a} * b >> 32)
GUARDPROOF_BINARY(long long, __mul64hi, long long, static_cast<__int128>(a) * b >> 64)
GUARDPROOF_BINARY(unsigned long long, __umul64hi, unsigned long long, static_cast<unsigned __int128>(a) * b >> 64)
GUARDPROOF_BINARY(unsigned, __uhadd, unsigned, (uint64_t{a} + b) >> 1)
GUARDPROOF_BINARY(int, __hadd, int, (int64_t{a} + b) >> 1)
GUARDPROOF_BINARY(unsigned, __urhadd, unsigned, (uint64_t{a} + b + 1) >> 1)
GUARDPROOF_BINARY(int, __rhadd, int, (int64_t{a} + b + 1) >> 1)

GUARDPROOF_INLINE unsigned __sad(int a, int b, unsigned sum) { return sum + unsigned(llmax(a, b) - llmin(a, b)); }
GUARDPROOF_INLINE unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + (umax(a, b) - umin(a, b)); }

GUARDPROOF_INLINE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned count) {
  return __guardproof::joined(low, high) >> (32 - (count & 31)) & 0xffffffff;
}
GUARDPROOF_INLINE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned count) {
  return __guardproof::joined(low, high) >> (count & 31) & 0xffffffff;
}
GUARDPROOF_INLINE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned count) {
  return count < 32 ? __funnelshift_l(low, high, count) : low;
}
GUARDPROOF_INLINE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned count) {
  return count < 32 ? __funnelshift_r(low, high, count) : high;
}

// The position of the `offset`-th set bit, counting from `base` upwards, or downwards if it is negative.
GUARDPROOF_INLINE GUARDPROOF_CUDA_OR_HIP(unsigned, int) __fns(unsigned mask, unsigned base, int offset) {
  unsigned found = ~0u;
  int seen = 0;
  for (unsigned step = 0; step < 32; ++step) {
    const unsigned bit = offset < 0 ? 31 - step : step;
    if ((offset < 0 ? bit <= base : bit >= base) && (mask >> bit & 1)) {
      seen += offset < 0 ? -1 : 1;
      if (seen == offset || (offset == 0 && bit == base)) found = bit;
    }
  }
  return found;
}

GUARDPROOF_INLINE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned result = 0;
  for (int i = 0; i < 4; ++i)
    result |= (__guardproof::joined(low, high) >> (selector >> 4 * i & 7) * 8 & 0xff) << 8 * i;
  return result;
}

GUARDPROOF_INLINE int __dp4a(int a, int b, int sum) {
  for (int shift = 0; shift < 32; shift += 8) sum += int8_t(a >> shift & 0xff) * int8_t(b >> shift & 0xff);
  return sum;
}
GUARDPROOF_INLINE unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  for (int shift = 0; shift < 32; shift += 8) sum += (a >> shift & 0xff) * (b >> shift & 0xff);
  return sum;
}

#define GUARDPROOF_REINTERPRET(result, name, type) GUARDPROOF_UNARY(result, name, type, __builtin_bit_cast(result, a))
GUARDPROOF_REINTERPRET(int, __float_as_int, float)
GUARDPROOF_REINTERPRET(unsigned, __float_as_uint, float)
GUARDPROOF_REINTERPRET(float, __int_as_float, int)
GUARDPROOF_REINTERPRET(float, __uint_as_float, unsigned)
GUARDPROOF_REINTERPRET(long long, __double_as_longlong, double)
GUARDPROOF_REINTERPRET(double, __longlong_as_double, long long)
GUARDPROOF_UNARY(int, __double2hiint, double, __double_as_longlong(a) >> 32)
GUARDPROOF_UNARY(int, __double2loint, double, __double_as_longlong(a) & 0xffffffff)
GUARDPROOF_BINARY(double, __hiloint2double, int, __longlong_as_double(__guardproof::joined(b, a)))

#define GUARDPROOF_TO_INTEGER(result, name, type)                                \
  GUARDPROOF_UNARY(result, name##_rn, type, __builtin_elementwise_rint(a))       \
  GUARDPROOF_UNARY(result, name##_rz, type, a)                                   \
  GUARDPROOF_UNARY(result, name##_ru, type, __builtin_elementwise_ceil(a))       \
  GUARDPROOF_UNARY(result, name##_rd, type, __builtin_elementwise_floor(a))

// IR rounds to nearest only, so an inexact result in another direction is not modelled.
#define GUARDPROOF_DIRECTED(result, name, type)                  \
  GUARDPROOF_INLINE result name(type a) {                        \
    if (static_cast<type>(result(a)) != a) __guardproof_unmodelled(#name); \
    return a;                                                    \
  }

#define GUARDPROOF_TO_FLOAT(result, name, type) \
  GUARDPROOF_UNARY(result, name##_rn, type, a)  \
  GUARDPROOF_DIRECTED(result, name##_rz, type)  \
  GUARDPROOF_DIRECTED(result, name##_ru, type)  \
  GUARDPROOF_DIRECTED(result, name##_rd, type)

#define GUARDPROOF_CONVERSIONS(name, integer)                \
  GUARDPROOF_TO_INTEGER(integer, __float2##name, float)      \
  GUARDPROOF_TO_INTEGER(integer, __double2##name, double)    \
  GUARDPROOF_TO_FLOAT(float, __##name##2float, integer)      \
  GUARDPROOF_TO_FLOAT(double, __##name##2double, integer)

GUARDPROOF_CONVERSIONS(int, int)
GUARDPROOF_CONVERSIONS(uint, unsigned)
GUARDPROOF_CONVERSIONS(ll, long long)
GUARDPROOF_CONVERSIONS(ull, unsigned long long)
GUARDPROOF_TO_FLOAT(float, __double2float, double)

#define GUARDPROOF_ROUNDED_ARITHMETIC(prefix, type)                                   \
  GUARDPROOF_BINARY(type, prefix##add_rn, type, a + b)                                \
  GUARDPROOF_BINARY(type, prefix##sub_rn, type, a - b)                                \
  GUARDPROOF_BINARY(type, prefix##mul_rn, type, a * b)                                \
  GUARDPROOF_BINARY(type, prefix##div_rn, type, a / b)                                \
  GUARDPROOF_UNARY(type, prefix##rcp_rn, type, 1 / a)                                 \
  GUARDPROOF_UNARY(type, prefix##sqrt_rn, type, __builtin_elementwise_sqrt(a))

GUARDPROOF_ROUNDED_ARITHMETIC(__f, float)
GUARDPROOF_ROUNDED_ARITHMETIC(__d, double)
GUARDPROOF_INLINE float __fmaf_rn(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
GUARDPROOF_INLINE double __fma_rn(double a, double b, double c) { return __builtin_fma(a, b, c); }

namespace __guardproof {
// For a result that is not computed: a check takes any float, and a replay the nearest.
GUARDPROOF_INLINE float roughly(float nearest) {
  return __guardproof_any(0, 1) ? __uint_as_float(__guardproof_any(0, 0xffffffff)) : nearest;
}
GUARDPROOF_INLINE double roughly(double nearest) {
  return __guardproof_any(0, 1) ? __hiloint2double(__guardproof_any(-1ll << 31, __INT_MAX__),
                                                   __guardproof_any(-1ll << 31, __INT_MAX__))
                                : nearest;
}
}  // namespace __guardproof

#define GUARDPROOF_DIRECTED_OPERATIONS(prefix, fused, type, mode)                                        \
  GUARDPROOF_BINARY(type, prefix##add##mode, type, __guardproof::roughly(a + b))                         \
  GUARDPROOF_BINARY(type, prefix##sub##mode, type, __guardproof::roughly(a - b))                         \
  GUARDPROOF_BINARY(type, prefix##mul##mode, type, __guardproof::roughly(a * b))                         \
  GUARDPROOF_BINARY(type, prefix##div##mode, type, __guardproof::roughly(a / b))                         \
  GUARDPROOF_UNARY(type, prefix##rcp##mode, type, __guardproof::roughly(1 / a))                          \
  GUARDPROOF_UNARY(type, prefix##sqrt##mode, type, __guardproof::roughly(prefix##sqrt_rn(a)))            \
  GUARDPROOF_INLINE type fused##mode(type a, type b, type c) { return __guardproof::roughly(fused##_rn(a, b, c)); }

#define GUARDPROOF_DIRECTED_ARITHMETIC(mode)                \
  GUARDPROOF_DIRECTED_OPERATIONS(__f, __fmaf, float, mode)  \
  GUARDPROOF_DIRECTED_OPERATIONS(__d, __fma, double, mode)

GUARDPROOF_DIRECTED_ARITHMETIC(_rz)
GUARDPROOF_DIRECTED_ARITHMETIC(_ru)
GUARDPROOF_DIRECTED_ARITHMETIC(_rd)
GUARDPROOF_INLINE float __fmaf_ieee_rn(float a, float b, float c) { return __fmaf_rn(a, b, c); }

// glibc declares the fast forms as its own aliases, which it does not export.
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __tanhf tanhf
#define __powf powf
#define __sincosf sincosf

#ifdef __HIP__
GUARDPROOF_BINARY(float, __fdividef, float, a / b)
#else
GUARDPROOF_BINARY(float, __fdividef, float, a * __guardproof_estimate(1 / b))
#endif
GUARDPROOF_BINARY(float, fdividef, float, a / b)
GUARDPROOF_UNARY(float, __saturatef, float, __builtin_fminf(__builtin_fmaxf(a, 0), 1))
GUARDPROOF_UNARY(float, __frsqrt_rn, float, 1 / __builtin_sqrtf(a))
GUARDPROOF_UNARY(float, rsqrtf, float, 1 / __builtin_sqrtf(a))
#ifdef __HIP__
__device__ inline float pow(float base, int power) { return __builtin_powf(base, power); }
#else
GUARDPROOF_UNARY(float, rsqrt, float, 1 / __builtin_sqrtf(a))
#endif
GUARDPROOF_UNARY(double, rsqrt, double, 1 / __builtin_sqrt(a))
GUARDPROOF_UNARY(float, rcbrtf, float, 1 / __builtin_cbrtf(a))
GUARDPROOF_UNARY(double, rcbrt, double, 1 / __builtin_cbrt(a))
GUARDPROOF_UNARY(float, sinpif, float, __builtin_sinf(a * float(M_PI)))
GUARDPROOF_UNARY(double, sinpi, double, __builtin_sin(a * M_PI))
GUARDPROOF_UNARY(float, cospif, float, __builtin_cosf(a * float(M_PI)))
GUARDPROOF_UNARY(double, cospi, double, __builtin_cos(a * M_PI))
GUARDPROOF_UNARY(float, normcdff, float, __builtin_erfcf(-a * float(M_SQRT1_2)) / 2)
GUARDPROOF_UNARY(double, normcdf, double, __builtin_erfc(-a * M_SQRT1_2) / 2)
GUARDPROOF_BINARY(float, rhypotf, float, 1 / __builtin_hypotf(a, b))
GUARDPROOF_BINARY(double, rhypot, double, 1 / __builtin_hypot(a, b))

#define GUARDPROOF_SPECIAL_FUNCTIONS(type, suffix)                                                             \
  GUARDPROOF_INLINE type norm3d##suffix(type a, type b, type c) {                                              \
    return __guardproof::roughly(__builtin_hypot##suffix(__builtin_hypot##suffix(a, b), c));                   \
  }                                                                                                            \
  GUARDPROOF_INLINE type norm4d##suffix(type a, type b, type c, type d) {                                      \
    return norm3d##suffix(__builtin_hypot##suffix(a, b), c, d);                                                \
  }                                                                                                            \
  GUARDPROOF_INLINE type rnorm3d##suffix(type a, type b, type c) { return 1 / norm3d##suffix(a, b, c); }       \
  extern "C" __host__ __device__ type erfinv##suffix(type), erfcinv##suffix(type), erfcx##suffix(type),        \
      normcdfinv##suffix(type), cyl_bessel_i0##suffix(type), cyl_bessel_i1##suffix(type);

GUARDPROOF_SPECIAL_FUNCTIONS(float, f)
GUARDPROOF_SPECIAL_FUNCTIONS(double, )

GUARDPROOF_INLINE void sincospif(float a, float* sine, float* cosine) { *sine = sinpif(a), *cosine = cospif(a); }
GUARDPROOF_INLINE void sincospi(double a, double* sine, double* cosine) { *sine = sinpi(a), *cosine = cospi(a); }

__device__ inline void __trap() { __builtin_trap(); }
__device__ inline void __brkpt() { __builtin_trap(); }
__device__ inline long long clock64() { return __guardproof_any(0, __LONG_LONG_MAX__); }
