// The built-in types and functions of OpenCL C, on the same primitives as CUDA and HIP.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef __INTPTR_TYPE__ intptr_t;
typedef __UINTPTR_TYPE__ uintptr_t;
typedef uint cl_mem_fence_flags;

#define NULL ((void*)0)
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2
#define CHAR_BIT 8
#define CHAR_MAX 127
#define CHAR_MIN (-128)
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-2147483647 - 1)
#define UINT_MAX 0xffffffffU
#define LONG_MAX 0x7fffffffffffffffL
#define LONG_MIN (-0x7fffffffffffffffL - 1)
#define ULONG_MAX 0xffffffffffffffffUL
#define FLT_MAX __FLT_MAX__
#define FLT_MIN __FLT_MIN__
#define FLT_EPSILON __FLT_EPSILON__
#define DBL_MAX __DBL_MAX__
#define DBL_MIN __DBL_MIN__
#define DBL_EPSILON __DBL_EPSILON__
#define HALF_MAX ((half)65504.0f)
#define MAXFLOAT FLT_MAX
#define INFINITY __builtin_inff()
#define HUGE_VALF __builtin_inff()
#define NAN __builtin_nanf("")
#define M_PI 3.14159265358979323846
#define M_PI_F 3.14159265358979323846f
#define M_E_F 2.71828182845904523536f
#define M_LN2_F 0.69314718055994530942f
#define M_LOG2E_F 1.44269504088896340736f
#define M_SQRT2_F 1.41421356237309504880f
#define M_SQRT1_2_F 0.70710678118654752440f

#define GUARDPROOF_CL static inline __attribute__((overloadable))
#define GUARDPROOF_WIDTHS(each, ...) \
  each(2, __VA_ARGS__) each(3, __VA_ARGS__) each(4, __VA_ARGS__) each(8, __VA_ARGS__) each(16, __VA_ARGS__)
#define GUARDPROOF_INTEGERS(each) \
  each(char) each(uchar) each(short) each(ushort) each(int) each(uint) each(long) each(ulong)
#define GUARDPROOF_FLOATS(each) each(half) each(float) each(double)

// Work items

uint __guardproof_index(int which);
void __guardproof_barrier(void);

GUARDPROOF_CL size_t get_local_id(uint axis) { return axis < 3 ? __guardproof_index(axis) : 0; }
GUARDPROOF_CL size_t get_group_id(uint axis) { return axis < 3 ? __guardproof_index(3 + axis) : 0; }
GUARDPROOF_CL size_t get_local_size(uint axis) { return axis < 3 ? __guardproof_index(6 + axis) : 1; }
GUARDPROOF_CL size_t get_num_groups(uint axis) { return axis < 3 ? __guardproof_index(9 + axis) : 1; }
GUARDPROOF_CL size_t get_global_size(uint axis) { return get_num_groups(axis) * get_local_size(axis); }
GUARDPROOF_CL size_t get_global_id(uint axis) { return get_group_id(axis) * get_local_size(axis) + get_local_id(axis); }
GUARDPROOF_CL size_t get_global_offset(uint axis) { return 0; }
GUARDPROOF_CL size_t get_local_linear_id(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}
GUARDPROOF_CL size_t get_global_linear_id(void) {
  return (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
}
GUARDPROOF_CL void barrier(cl_mem_fence_flags flags) { __guardproof_barrier(); }
GUARDPROOF_CL void work_group_barrier(cl_mem_fence_flags flags) { __guardproof_barrier(); }
GUARDPROOF_CL void mem_fence(cl_mem_fence_flags flags) {}
GUARDPROOF_CL void read_mem_fence(cl_mem_fence_flags flags) {}
GUARDPROOF_CL void write_mem_fence(cl_mem_fence_flags flags) {}

// Vectors

#define GUARDPROOF_LOAD(n, type, space)                                           \
  GUARDPROOF_CL type##n vload##n(size_t offset, const space type* from) {         \
    type##n value;                                                                \
    __builtin_memcpy(&value, from + offset * n, n * sizeof(type));                \
    return value;                                                                 \
  }
#define GUARDPROOF_MOVES(n, type, space)                                          \
  GUARDPROOF_LOAD(n, type, space)                                                 \
  GUARDPROOF_CL void vstore##n(type##n value, size_t offset, space type* to) {    \
    __builtin_memcpy(to + offset * n, &value, n * sizeof(type));                  \
  }
#if __OPENCL_C_VERSION__ == 200
#define GUARDPROOF_SPACES(each, ...) each(__VA_ARGS__, __generic)
#else
#define GUARDPROOF_SPACES(each, ...) each(__VA_ARGS__, __global) each(__VA_ARGS__, __local) each(__VA_ARGS__, __private)
#endif
#define GUARDPROOF_VECTOR(n, type)                                  \
  typedef type type##n __attribute__((ext_vector_type(n)));         \
  GUARDPROOF_SPACES(GUARDPROOF_MOVES, n, type) GUARDPROOF_LOAD(n, type, __constant)
#define GUARDPROOF_VECTORS(type) GUARDPROOF_WIDTHS(GUARDPROOF_VECTOR, type)
GUARDPROOF_INTEGERS(GUARDPROOF_VECTORS)
GUARDPROOF_FLOATS(GUARDPROOF_VECTORS)

#define GUARDPROOF_HALF_MOVES(type, space)                                                          \
  GUARDPROOF_CL type vload_half(size_t offset, const space half* from) { return from[offset]; }     \
  GUARDPROOF_CL void vstore_half(type value, size_t offset, space half* to) { to[offset] = value; }
GUARDPROOF_SPACES(GUARDPROOF_HALF_MOVES, float)

// Conversions. They are macros, so that a value that does not fit is reported where the user wrote it.

#define as_char(x) __builtin_astype((x), char)
#define convert_char(x) ((char)(x))
#define as_uchar(x) __builtin_astype((x), uchar)
#define convert_uchar(x) ((uchar)(x))
#define as_short(x) __builtin_astype((x), short)
#define convert_short(x) ((short)(x))
#define as_ushort(x) __builtin_astype((x), ushort)
#define convert_ushort(x) ((ushort)(x))
#define as_int(x) __builtin_astype((x), int)
#define convert_int(x) ((int)(x))
#define as_uint(x) __builtin_astype((x), uint)
#define convert_uint(x) ((uint)(x))
#define as_long(x) __builtin_astype((x), long)
#define convert_long(x) ((long)(x))
#define as_ulong(x) __builtin_astype((x), ulong)
#define convert_ulong(x) ((ulong)(x))
#define as_half(x) __builtin_astype((x), half)
#define convert_half(x) ((half)(x))
#define as_float(x) __builtin_astype((x), float)
#define convert_float(x) ((float)(x))
#define as_double(x) __builtin_astype((x), double)
#define convert_double(x) ((double)(x))

#define as_uchar2(x) __builtin_astype((x), uchar2)
#define convert_uchar2(x) __builtin_convertvector((x), uchar2)
#define as_uchar4(x) __builtin_astype((x), uchar4)
#define convert_uchar4(x) __builtin_convertvector((x), uchar4)
#define as_uchar8(x) __builtin_astype((x), uchar8)
#define convert_uchar8(x) __builtin_convertvector((x), uchar8)
#define as_ushort2(x) __builtin_astype((x), ushort2)
#define convert_ushort2(x) __builtin_convertvector((x), ushort2)
#define as_ushort4(x) __builtin_astype((x), ushort4)
#define convert_ushort4(x) __builtin_convertvector((x), ushort4)
#define as_ushort8(x) __builtin_astype((x), ushort8)
#define convert_ushort8(x) __builtin_convertvector((x), ushort8)
#define as_int2(x) __builtin_astype((x), int2)
#define convert_int2(x) __builtin_convertvector((x), int2)
#define as_int4(x) __builtin_astype((x), int4)
#define convert_int4(x) __builtin_convertvector((x), int4)
#define as_int8(x) __builtin_astype((x), int8)
#define convert_int8(x) __builtin_convertvector((x), int8)
#define as_uint2(x) __builtin_astype((x), uint2)
#define convert_uint2(x) __builtin_convertvector((x), uint2)
#define as_uint4(x) __builtin_astype((x), uint4)
#define convert_uint4(x) __builtin_convertvector((x), uint4)
#define as_uint8(x) __builtin_astype((x), uint8)
#define convert_uint8(x) __builtin_convertvector((x), uint8)
#define as_half2(x) __builtin_astype((x), half2)
#define convert_half2(x) __builtin_convertvector((x), half2)
#define as_half4(x) __builtin_astype((x), half4)
#define convert_half4(x) __builtin_convertvector((x), half4)
#define as_half8(x) __builtin_astype((x), half8)
#define convert_half8(x) __builtin_convertvector((x), half8)
#define as_float2(x) __builtin_astype((x), float2)
#define convert_float2(x) __builtin_convertvector((x), float2)
#define as_float4(x) __builtin_astype((x), float4)
#define convert_float4(x) __builtin_convertvector((x), float4)
#define as_float8(x) __builtin_astype((x), float8)
#define convert_float8(x) __builtin_convertvector((x), float8)

// Integers

#define GUARDPROOF_ORDER(type)                                                                       \
  GUARDPROOF_CL type min(type a, type b) { return b < a ? b : a; }                                   \
  GUARDPROOF_CL type max(type a, type b) { return a < b ? b : a; }                                   \
  GUARDPROOF_CL type clamp(type x, type low, type high) { return min(max(x, low), high); }           \
  GUARDPROOF_CL type select(type a, type b, int which) { return which ? b : a; }                     \
  GUARDPROOF_CL type select(type a, type b, uint which) { return which ? b : a; }                    \
  GUARDPROOF_CL type select(type a, type b, long which) { return which ? b : a; }                    \
  GUARDPROOF_CL type select(type a, type b, ulong which) { return which ? b : a; }
GUARDPROOF_INTEGERS(GUARDPROOF_ORDER)
GUARDPROOF_FLOATS(GUARDPROOF_ORDER)

#define GUARDPROOF_ABS(type)                                                                         \
  GUARDPROOF_CL u##type abs(type x) { return x < 0 ? (u##type)(-(x + 1)) + 1 : (u##type)x; }         \
  GUARDPROOF_CL u##type abs(u##type x) { return x; }
GUARDPROOF_ABS(char)
GUARDPROOF_ABS(short)
GUARDPROOF_ABS(int)
GUARDPROOF_ABS(long)

// An operand of mul24 that needs more than 24 bits loses its top bits, as on AMD's cards.
GUARDPROOF_CL uint mul24(uint a, uint b) { return (uint)(unsigned _BitInt(24))a * (uint)(unsigned _BitInt(24))b; }
GUARDPROOF_CL int mul24(int a, int b) { return (int)(_BitInt(24))a * (int)(_BitInt(24))b; }
GUARDPROOF_CL uint mad24(uint a, uint b, uint c) { return mul24(a, b) + c; }
GUARDPROOF_CL int mad24(int a, int b, int c) { return mul24(a, b) + c; }

// Each counts within its own type. `bits` is that type without its sign, and `twice` holds any product.
#define GUARDPROOF_BITS(type, bits, twice)                                                                    \
  GUARDPROOF_CL type mul_hi(type a, type b) { return (twice)a * b >> 8 * sizeof(type); }                      \
  GUARDPROOF_CL type clz(type x) { return __builtin_clzg((bits)x, (int)(8 * sizeof x)); }                     \
  GUARDPROOF_CL type ctz(type x) { return __builtin_ctzg((bits)x, (int)(8 * sizeof x)); }                     \
  GUARDPROOF_CL type popcount(type x) { return __builtin_popcountg((bits)x); }
#define GUARDPROOF_INTEGER_WIDTHS(each)                                                                       \
  each(char, uchar, int) each(uchar, uchar, int) each(short, ushort, int) each(ushort, ushort, uint)          \
  each(int, uint, long) each(uint, uint, ulong) each(long, ulong, __int128) each(ulong, ulong, unsigned __int128)
GUARDPROOF_INTEGER_WIDTHS(GUARDPROOF_BITS)

// Atomics

#define GUARDPROOF_ATOMIC(name, operation, type, space)                                              \
  GUARDPROOF_CL type name(volatile space type* at, type value) { return __atomic_##operation(at, value, __ATOMIC_RELAXED); }
#define GUARDPROOF_ATOMICS(prefix, type, space)                                                      \
  GUARDPROOF_ATOMIC(prefix##_add, fetch_add, type, space)                                            \
  GUARDPROOF_ATOMIC(prefix##_sub, fetch_sub, type, space)                                            \
  GUARDPROOF_ATOMIC(prefix##_min, fetch_min, type, space)                                            \
  GUARDPROOF_ATOMIC(prefix##_max, fetch_max, type, space)                                            \
  GUARDPROOF_ATOMIC(prefix##_and, fetch_and, type, space)                                            \
  GUARDPROOF_ATOMIC(prefix##_or, fetch_or, type, space)                                              \
  GUARDPROOF_ATOMIC(prefix##_xor, fetch_xor, type, space)                                            \
  GUARDPROOF_ATOMIC(prefix##_xchg, exchange_n, type, space)                                          \
  GUARDPROOF_CL type prefix##_inc(volatile space type* at) { return prefix##_add(at, (type)1); }     \
  GUARDPROOF_CL type prefix##_dec(volatile space type* at) { return prefix##_sub(at, (type)1); }     \
  GUARDPROOF_CL type prefix##_cmpxchg(volatile space type* at, type expected, type value) {          \
    return __sync_val_compare_and_swap(at, expected, value);                                         \
  }
#define GUARDPROOF_ALL_ATOMICS(type)                                                                 \
  GUARDPROOF_ATOMICS(atomic, type, __global) GUARDPROOF_ATOMICS(atomic, type, __local)               \
  GUARDPROOF_ATOMICS(atom, type, __global) GUARDPROOF_ATOMICS(atom, type, __local)
GUARDPROOF_ALL_ATOMICS(int)
GUARDPROOF_ALL_ATOMICS(uint)
GUARDPROOF_ALL_ATOMICS(long)
GUARDPROOF_ALL_ATOMICS(ulong)

// Maths

#define GUARDPROOF_BY_LANE(n, type, name, parameters, lanes)       \
  GUARDPROOF_CL type##n name parameters(type##n) {                 \
    type##n result;                                                \
    for (int i = 0; i < n; ++i) result[i] = name lanes;            \
    return result;                                                 \
  }
#define GUARDPROOF_ONE(type) (type a)
#define GUARDPROOF_TWO(type) (type a, type b)
#define GUARDPROOF_THREE(type) (type a, type b, type c)
#define GUARDPROOF_MATHS(name, parameters, lanes, single, wide)                   \
  GUARDPROOF_CL half name parameters(half) { return single; }                     \
  GUARDPROOF_CL double name parameters(double) { return wide; }                   \
  GUARDPROOF_SINGLE(name, parameters, lanes, single)                              \
  GUARDPROOF_WIDTHS(GUARDPROOF_BY_LANE, half, name, parameters, lanes)
// The native_ and half_ forms take floats alone.
#define GUARDPROOF_SINGLE(name, parameters, lanes, single)                        \
  GUARDPROOF_CL float name parameters(float) { return single; }                   \
  GUARDPROOF_WIDTHS(GUARDPROOF_BY_LANE, float, name, parameters, lanes)
#define GUARDPROOF_UNARY(name, builtin) \
  GUARDPROOF_MATHS(name, GUARDPROOF_ONE, (a[i]), __builtin_##builtin##f(a), __builtin_##builtin(a))
#define GUARDPROOF_BINARY(name, builtin) \
  GUARDPROOF_MATHS(name, GUARDPROOF_TWO, (a[i], b[i]), __builtin_##builtin##f(a, b), __builtin_##builtin(a, b))
#define GUARDPROOF_PLAIN(name) GUARDPROOF_UNARY(name, name)
#define GUARDPROOF_FAST(name)                                          \
  GUARDPROOF_PLAIN(name)                                               \
  GUARDPROOF_SINGLE(native_##name, GUARDPROOF_ONE, (a[i]), name(a))    \
  GUARDPROOF_SINGLE(half_##name, GUARDPROOF_ONE, (a[i]), name(a))

GUARDPROOF_FAST(exp) GUARDPROOF_FAST(exp2) GUARDPROOF_FAST(log) GUARDPROOF_FAST(log2) GUARDPROOF_FAST(log10)
GUARDPROOF_FAST(sqrt) GUARDPROOF_FAST(sin) GUARDPROOF_FAST(cos) GUARDPROOF_FAST(tan)
GUARDPROOF_PLAIN(fabs) GUARDPROOF_PLAIN(floor) GUARDPROOF_PLAIN(ceil) GUARDPROOF_PLAIN(trunc) GUARDPROOF_PLAIN(round)
GUARDPROOF_PLAIN(rint) GUARDPROOF_PLAIN(tanh) GUARDPROOF_PLAIN(sinh) GUARDPROOF_PLAIN(cosh) GUARDPROOF_PLAIN(asin)
GUARDPROOF_PLAIN(acos) GUARDPROOF_PLAIN(atan) GUARDPROOF_PLAIN(erf) GUARDPROOF_PLAIN(expm1) GUARDPROOF_PLAIN(log1p)
GUARDPROOF_BINARY(pow, pow) GUARDPROOF_BINARY(powr, pow)
GUARDPROOF_SINGLE(native_powr, GUARDPROOF_TWO, (a[i], b[i]), pow(a, b))
GUARDPROOF_BINARY(fmin, fmin) GUARDPROOF_BINARY(fmax, fmax) GUARDPROOF_BINARY(fmod, fmod)
GUARDPROOF_BINARY(atan2, atan2) GUARDPROOF_BINARY(copysign, copysign)
GUARDPROOF_MATHS(rsqrt, GUARDPROOF_ONE, (a[i]), 1 / __builtin_sqrtf(a), 1 / __builtin_sqrt(a))
GUARDPROOF_SINGLE(native_rsqrt, GUARDPROOF_ONE, (a[i]), rsqrt(a))
GUARDPROOF_SINGLE(native_recip, GUARDPROOF_ONE, (a[i]), 1 / a)
GUARDPROOF_SINGLE(native_divide, GUARDPROOF_TWO, (a[i], b[i]), a / b)
GUARDPROOF_MATHS(mad, GUARDPROOF_THREE, (a[i], b[i], c[i]), a * b + c, a * b + c)
GUARDPROOF_MATHS(fma, GUARDPROOF_THREE, (a[i], b[i], c[i]), __builtin_fmaf(a, b, c), __builtin_fma(a, b, c))
GUARDPROOF_WIDTHS(GUARDPROOF_BY_LANE, float, min, GUARDPROOF_TWO, (a[i], b[i]))
GUARDPROOF_WIDTHS(GUARDPROOF_BY_LANE, float, max, GUARDPROOF_TWO, (a[i], b[i]))

#define GUARDPROOF_CLASSES(type)                                       \
  GUARDPROOF_CL int isnan(type x) { return __builtin_isnan(x); }       \
  GUARDPROOF_CL int isinf(type x) { return __builtin_isinf(x); }       \
  GUARDPROOF_CL int isfinite(type x) { return __builtin_isfinite(x); }
GUARDPROOF_FLOATS(GUARDPROOF_CLASSES)

GUARDPROOF_CL float dot(float2 a, float2 b) { return a.x * b.x + a.y * b.y; }
GUARDPROOF_CL float dot(float4 a, float4 b) { return dot(a.lo, b.lo) + dot(a.hi, b.hi); }
