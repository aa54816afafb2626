// The vendors' `min` and `max`, which agree on little but two ints.
#pragma once

#include <guardproof/keywords.h>

#include <type_traits>

#define GUARDPROOF_MIN_MAX(side, result, left, right)                                                \
  side inline result min(left a, right b) { return result(a) < result(b) ? result(a) : result(b); }  \
  side inline result max(left a, right b) { return result(a) < result(b) ? result(b) : result(a); }

#define GUARDPROOF_FLOAT_MIN_MAX(side, result, left, right, suffix)                 \
  side inline result min(left a, right b) { return __builtin_fmin##suffix(a, b); }  \
  side inline result max(left a, right b) { return __builtin_fmax##suffix(a, b); }

// All but the pair of ints.
#define GUARDPROOF_WIDE_MIN_MAX(side)                                                   \
  GUARDPROOF_MIN_MAX(side, unsigned, unsigned, unsigned)                                \
  GUARDPROOF_MIN_MAX(side, long, long, long)                                            \
  GUARDPROOF_MIN_MAX(side, uint64_t, uint64_t, uint64_t)                                \
  GUARDPROOF_MIN_MAX(side, __guardproof_longlong, long long, long long)                 \
  GUARDPROOF_MIN_MAX(side, __guardproof_ulonglong, unsigned long long, unsigned long long) \
  GUARDPROOF_FLOAT_MIN_MAX(side, float, float, float, f)                                \
  GUARDPROOF_FLOAT_MIN_MAX(side, double, double, double, )                              \
  GUARDPROOF_FLOAT_MIN_MAX(side, double, float, double, )                               \
  GUARDPROOF_FLOAT_MIN_MAX(side, double, double, float, )

#define GUARDPROOF_EITHER_ORDER(side, with_sign, without_sign)     \
  GUARDPROOF_MIN_MAX(side, without_sign, with_sign, without_sign)  \
  GUARDPROOF_MIN_MAX(side, without_sign, without_sign, with_sign)

#define GUARDPROOF_MIXED_MIN_MAX(side)           \
  GUARDPROOF_EITHER_ORDER(side, int, unsigned)   \
  GUARDPROOF_EITHER_ORDER(side, long, uint64_t)  \
  GUARDPROOF_EITHER_ORDER(side, long long, __guardproof_ulonglong)

using __guardproof_longlong = long long;
using __guardproof_ulonglong = unsigned long long;

#ifndef __HIP__

// Only nvcc declares them, so a file for the host's compiler may have its own.
#ifdef GUARDPROOF_OWN_HOST_MIN_MAX
#define GUARDPROOF_MIN_MAX_SIDE __device__
#else
#define GUARDPROOF_MIN_MAX_SIDE __host__ __device__
#endif

GUARDPROOF_MIN_MAX(GUARDPROOF_MIN_MAX_SIDE, int, int, int)
GUARDPROOF_WIDE_MIN_MAX(GUARDPROOF_MIN_MAX_SIDE)
GUARDPROOF_MIXED_MIN_MAX(GUARDPROOF_MIN_MAX_SIDE)

#else

// The host converts everything to int, unless the build asks for more.
#ifndef __HIP_NO_HOST_MIN_MAX_IN_GLOBAL_NAMESPACE__
GUARDPROOF_MIN_MAX(__host__, int, int, int)
#if __HIP_DEFINE_EXTENDED_HOST_MIN_MAX__
GUARDPROOF_WIDE_MIN_MAX(__host__)
#endif
#if __HIP_DEFINE_MIXED_HOST_MIN_MAX__
GUARDPROOF_MIXED_MIN_MAX(__host__)
#endif
#endif

GUARDPROOF_MIN_MAX(__device__, int, int, int)
GUARDPROOF_FLOAT_MIN_MAX(__device__, float, float, float, f)
GUARDPROOF_FLOAT_MIN_MAX(__device__, double, double, double, )

template <class _Type>
__device__ inline _Type min(_Type a, _Type b) { return a < b ? a : b; }
template <class _Type>
__device__ inline _Type max(_Type a, _Type b) { return a > b ? a : b; }

namespace __guardproof {
template <class _Type>
constexpr bool is_number = std::is_arithmetic<_Type>::value || std::is_same<_Type, _Float16>::value;
template <class _Type>
constexpr bool fits_long = std::is_signed<_Type>::value || sizeof(_Type) < 8;

// Rounding keeps the order, so integers are compared before they are converted. That is exact.
template <bool _Least, class _Left, class _Right>
__device__ inline double extreme(_Left a, _Right b) {
  if constexpr (!std::is_integral<_Left>::value || !std::is_integral<_Right>::value) {
    return _Least ? __builtin_fmin(a, b) : __builtin_fmax(a, b);
  } else if constexpr (fits_long<_Left> && fits_long<_Right>) {
    return _Least ? ::min<long>(a, b) : ::max<long>(a, b);
  } else {
    if (a < 0 || b < 0) return (a < 0) == _Least ? double(a) : double(b);
    return _Least ? ::min<uint64_t>(a, b) : ::max<uint64_t>(a, b);
  }
}
}  // namespace __guardproof

// On the device, two different types meet in double.
template <class _Left, class _Right>
__device__ inline std::enable_if_t<__guardproof::is_number<_Left> && __guardproof::is_number<_Right>, double> min(
    _Left a, _Right b) {
  return __guardproof::extreme<true>(a, b);
}
template <class _Left, class _Right>
__device__ inline std::enable_if_t<__guardproof::is_number<_Left> && __guardproof::is_number<_Right>, double> max(
    _Left a, _Right b) {
  return __guardproof::extreme<false>(a, b);
}

#endif
