// The rest of OpenCL C's library, written with the built-ins of opencl.h.
#pragma once

#include <guardproof/opencl.h>

#define M_E 2.71828182845904523536
#define M_LN2 0.69314718055994530942
#define M_LOG2E 1.44269504088896340736
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define M_1_PI_F 0.31830988618379067154f
#define M_2_SQRTPI_F 1.12837916709551257390f
#define M_LN10_F 2.30258509299404568402f
#define M_PI_2_F 1.57079632679489661923f
#define HALF_MIN ((half)6.103515625e-05f)
#define HALF_EPSILON ((half)0.0009765625f)
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define prefetch(address, count) ((void)0)

// Conversions

#define as_char2(x) __builtin_astype((x), char2)
#define convert_char2(x) __builtin_convertvector((x), char2)
#define as_char4(x) __builtin_astype((x), char4)
#define convert_char4(x) __builtin_convertvector((x), char4)
#define as_char8(x) __builtin_astype((x), char8)
#define convert_char8(x) __builtin_convertvector((x), char8)
#define as_short2(x) __builtin_astype((x), short2)
#define convert_short2(x) __builtin_convertvector((x), short2)
#define as_short4(x) __builtin_astype((x), short4)
#define convert_short4(x) __builtin_convertvector((x), short4)
#define as_short8(x) __builtin_astype((x), short8)
#define convert_short8(x) __builtin_convertvector((x), short8)
#define as_long2(x) __builtin_astype((x), long2)
#define convert_long2(x) __builtin_convertvector((x), long2)
#define as_long4(x) __builtin_astype((x), long4)
#define convert_long4(x) __builtin_convertvector((x), long4)
#define as_ulong2(x) __builtin_astype((x), ulong2)
#define convert_ulong2(x) __builtin_convertvector((x), ulong2)
#define as_ulong4(x) __builtin_astype((x), ulong4)
#define convert_ulong4(x) __builtin_convertvector((x), ulong4)
#define as_double2(x) __builtin_astype((x), double2)
#define convert_double2(x) __builtin_convertvector((x), double2)
#define as_double4(x) __builtin_astype((x), double4)
#define convert_double4(x) __builtin_convertvector((x), double4)
#define as_int3(x) __builtin_astype((x), int3)
#define convert_int3(x) __builtin_convertvector((x), int3)
#define as_float3(x) __builtin_astype((x), float3)
#define convert_float3(x) __builtin_convertvector((x), float3)
#define as_uchar16(x) __builtin_astype((x), uchar16)
#define convert_uchar16(x) __builtin_convertvector((x), uchar16)
#define as_int16(x) __builtin_astype((x), int16)
#define convert_int16(x) __builtin_convertvector((x), int16)
#define as_uint16(x) __builtin_astype((x), uint16)
#define convert_uint16(x) __builtin_convertvector((x), uint16)
#define as_half16(x) __builtin_astype((x), half16)
#define convert_half16(x) __builtin_convertvector((x), half16)
#define as_float16(x) __builtin_astype((x), float16)
#define convert_float16(x) __builtin_convertvector((x), float16)

#define GUARDPROOF_ROUNDED(name, from)                                         \
  GUARDPROOF_CL __typeof__(name(0.f)) name##_rtz(from x) { return name(x); }        \
  GUARDPROOF_CL __typeof__(name(0.f)) name##_rte(from x) { return name(rint(x)); }  \
  GUARDPROOF_CL __typeof__(name(0.f)) name##_rtn(from x) { return name(floor(x)); } \
  GUARDPROOF_CL __typeof__(name(0.f)) name##_rtp(from x) { return name(ceil(x)); }
#define GUARDPROOF_SATURATED(type, low, high)                                                                 \
  GUARDPROOF_CL type convert_##type##_sat(long x) { return x < low ? low : x > high ? high : x; }             \
  GUARDPROOF_CL type convert_##type##_sat(ulong x) { return x > high ? high : x; }                            \
  GUARDPROOF_CL type convert_##type##_sat(int x) { return convert_##type##_sat((long)x); }                    \
  GUARDPROOF_CL type convert_##type##_sat(uint x) { return convert_##type##_sat((long)x); }                   \
  GUARDPROOF_CL type convert_##type##_sat(double x) { return x >= high ? high : x > low ? (type)x : x <= low ? low : 0; } \
  GUARDPROOF_ROUNDED(convert_##type, double) GUARDPROOF_ROUNDED(convert_##type##_sat, double)
GUARDPROOF_SATURATED(char, CHAR_MIN, CHAR_MAX)
GUARDPROOF_SATURATED(uchar, 0, UCHAR_MAX)
GUARDPROOF_SATURATED(short, SHRT_MIN, SHRT_MAX)
GUARDPROOF_SATURATED(ushort, 0, USHRT_MAX)
GUARDPROOF_SATURATED(int, INT_MIN, INT_MAX)
GUARDPROOF_SATURATED(uint, 0, UINT_MAX)
GUARDPROOF_SATURATED(long, LONG_MIN, LONG_MAX)
GUARDPROOF_SATURATED(ulong, 0, ULONG_MAX)

#define GUARDPROOF_HALVES(n, space)                                                    \
  GUARDPROOF_CL float##n vload_half##n(size_t offset, const space half* from) {        \
    return __builtin_convertvector(vload##n(offset, from), float##n);                  \
  }                                                                                    \
  GUARDPROOF_CL void vstore_half##n(float##n value, size_t offset, space half* to) {   \
    vstore##n(__builtin_convertvector(value, half##n), offset, to);                    \
  }
#define GUARDPROOF_HALVES_IN_SPACES(n, unused) GUARDPROOF_SPACES(GUARDPROOF_HALVES, n)
GUARDPROOF_WIDTHS(GUARDPROOF_HALVES_IN_SPACES, )

// Integers

#define GUARDPROOF_SCALARS(type, bits, twice)                                                                     \
  GUARDPROOF_CL type __guardproof_clamped_##type(twice x) {                                                       \
    const type high = (type)-1 < 0 ? (bits)-1 / 2 : (bits)-1, low = (type)-1 < 0 ? -high - 1 : 0;                 \
    return x < low ? low : x > high ? high : x;                                                                   \
  }                                                                                                               \
  GUARDPROOF_CL type add_sat(type a, type b) { return __guardproof_clamped_##type((twice)a + b); }                \
  GUARDPROOF_CL type sub_sat(type a, type b) {                                                                    \
    return (type)-1 > 0 && a < b ? 0 : __guardproof_clamped_##type((twice)a - b);                                 \
  }                                                                                                               \
  GUARDPROOF_CL type mad_sat(type a, type b, type c) { return __guardproof_clamped_##type((twice)a * b + c); }    \
  GUARDPROOF_CL type hadd(type a, type b) { return ((twice)a + b) >> 1; }                                         \
  GUARDPROOF_CL type rhadd(type a, type b) { return ((twice)a + b + 1) >> 1; }                                    \
  GUARDPROOF_CL bits abs_diff(type a, type b) { return a < b ? (twice)b - a : (twice)a - b; }                     \
  GUARDPROOF_CL type mad_hi(type a, type b, type c) { return mul_hi(a, b) + c; }                                  \
  GUARDPROOF_CL type bitselect(type a, type b, type mask) { return a & ~mask | b & mask; }
GUARDPROOF_INTEGER_WIDTHS(GUARDPROOF_SCALARS)

// A scalar, like a vector's lane, is true if its top bit is set.
#define GUARDPROOF_BY_WIDTH(type, width)                                                             \
  GUARDPROOF_CL u##type rotate(u##type x, u##type by) { return __builtin_rotateleft##width(x, by); } \
  GUARDPROOF_CL type rotate(type x, type by) { return rotate((u##type)x, (u##type)by); }             \
  GUARDPROOF_CL int any(type x) { return x < 0; }                                                    \
  GUARDPROOF_CL int all(type x) { return x < 0; }
GUARDPROOF_BY_WIDTH(char, 8) GUARDPROOF_BY_WIDTH(short, 16) GUARDPROOF_BY_WIDTH(int, 32) GUARDPROOF_BY_WIDTH(long, 64)

#define GUARDPROOF_UPSAMPLE(type, twice)                                                                       \
  GUARDPROOF_CL twice upsample(type high, u##type low) { return high * ((twice)1 << 8 * sizeof low) + low; }   \
  GUARDPROOF_CL u##twice upsample(u##type high, u##type low) { return (u##twice)high << 8 * sizeof low | low; }
GUARDPROOF_UPSAMPLE(char, short) GUARDPROOF_UPSAMPLE(short, int) GUARDPROOF_UPSAMPLE(int, long)

#define GUARDPROOF_TESTS(n, unused)                                   \
  GUARDPROOF_CL int any(int##n x) {                                   \
    int found = 0;                                                    \
    for (int i = 0; i < n; ++i) found = found || x[i] < 0;            \
    return found;                                                     \
  }                                                                   \
  GUARDPROOF_CL int all(int##n x) { return !any(~x); }
GUARDPROOF_WIDTHS(GUARDPROOF_TESTS, )

#define GUARDPROOF_ORDERED_LANES(n, type)                                                                    \
  GUARDPROOF_CL type##n min(type##n a, type b) { return min(a, (type##n)b); }                                \
  GUARDPROOF_CL type##n max(type##n a, type b) { return max(a, (type##n)b); }                                \
  GUARDPROOF_CL type##n clamp(type##n x, type##n low, type##n high) { return min(max(x, low), high); }       \
  GUARDPROOF_CL type##n clamp(type##n x, type low, type high) { return min(max(x, low), high); }             \
  GUARDPROOF_CL type##n select(type##n a, type##n b, int##n which) {                                         \
    for (int i = 0; i < n; ++i) a[i] = which[i] < 0 ? b[i] : a[i];                                           \
    return a;                                                                                                \
  }
#define GUARDPROOF_INTEGER_LANES(n, type)                         \
  GUARDPROOF_BY_LANE(n, type, min, GUARDPROOF_TWO, (a[i], b[i]))  \
  GUARDPROOF_BY_LANE(n, type, max, GUARDPROOF_TWO, (a[i], b[i]))  \
  GUARDPROOF_ORDERED_LANES(n, type)
GUARDPROOF_WIDTHS(GUARDPROOF_INTEGER_LANES, int)
GUARDPROOF_WIDTHS(GUARDPROOF_INTEGER_LANES, uint)
GUARDPROOF_WIDTHS(GUARDPROOF_ORDERED_LANES, float)

// Floats

GUARDPROOF_PLAIN(cbrt) GUARDPROOF_PLAIN(erfc) GUARDPROOF_PLAIN(asinh) GUARDPROOF_PLAIN(acosh) GUARDPROOF_PLAIN(atanh)
GUARDPROOF_BINARY(hypot, hypot) GUARDPROOF_BINARY(fdim, fdim)
GUARDPROOF_MATHS(exp10, GUARDPROOF_ONE, (a[i]), pow(10.f, (float)a), pow(10., a))
GUARDPROOF_MATHS(sign, GUARDPROOF_ONE, (a[i]), a > 0 ? 1.f : a < 0 ? -1.f : 0.f, a > 0 ? 1. : a < 0 ? -1. : 0.)
GUARDPROOF_MATHS(step, GUARDPROOF_TWO, (a[i], b[i]), b < a ? 0.f : 1.f, b < a ? 0. : 1.)
GUARDPROOF_MATHS(mix, GUARDPROOF_THREE, (a[i], b[i], c[i]), a + (b - a) * c, a + (b - a) * c)

#define GUARDPROOF_FLOAT_HELPERS(type)                                           \
  GUARDPROOF_CL type pown(type x, int power) { return pow(x, (type)power); }     \
  GUARDPROOF_CL type ldexp(type x, int power) { return __builtin_ldexp(x, power); } \
  GUARDPROOF_CL int signbit(type x) { return __builtin_signbit(x) != 0; }        \
  GUARDPROOF_CL int isequal(type a, type b) { return a == b; }                   \
  GUARDPROOF_CL int isgreater(type a, type b) { return a > b; }                  \
  GUARDPROOF_CL int isless(type a, type b) { return a < b; }
GUARDPROOF_FLOATS(GUARDPROOF_FLOAT_HELPERS)

GUARDPROOF_CL float dot(float3 a, float3 b) { return dot(a.xy, b.xy) + a.z * b.z; }
GUARDPROOF_CL float3 cross(float3 a, float3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
#define GUARDPROOF_GEOMETRY(type)                                         \
  GUARDPROOF_CL float length(type x) { return sqrt(dot(x, x)); }          \
  GUARDPROOF_CL float distance(type a, type b) { return length(a - b); }  \
  GUARDPROOF_CL type normalize(type x) { return x / length(x); }
GUARDPROOF_GEOMETRY(float2) GUARDPROOF_GEOMETRY(float3) GUARDPROOF_GEOMETRY(float4)
