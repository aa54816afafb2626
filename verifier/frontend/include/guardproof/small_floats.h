// Floats of 8 bits and fewer, which no compiler type holds: their formats, and types that wrap their bits.
#pragma once

#include <cuda_bf16.h>

namespace __guardproof {
// `_Largest` is the code of the largest finite value. Codes above it are infinities and NaNs.
template <int _Exponent, int _Mantissa, int _Bias, unsigned _Largest>
struct small_format {
  static constexpr int bits = 1 + _Exponent + _Mantissa, dropped = 23 - _Mantissa;
  static constexpr unsigned sign = 1u << (bits - 1);

  // Scaling by a power of two lines the exponent up with a float's, subnormals included.
  static constexpr float scale = __builtin_bit_cast(float, unsigned(254 - _Bias) << 23);

  static GUARDPROOF_INLINE float decode(unsigned code) {
    const unsigned magnitude = code & (sign - 1);
    const float finite = __builtin_bit_cast(float, magnitude << dropped) * scale;
    const float beyond = magnitude & ((1u << _Mantissa) - 1) ? __builtin_nanf("") : __builtin_inff();
    return (code & sign ? -1.0f : 1.0f) * (magnitude > _Largest ? beyond : finite);
  }

  static GUARDPROOF_INLINE unsigned char encode(float value, bool saturates = true) {
    const unsigned scaled = __builtin_bit_cast(unsigned, __builtin_fabsf(value) / scale);
    const unsigned rounded = (scaled + (1u << (dropped - 1)) - 1 + (scaled >> dropped & 1)) >> dropped;
    const unsigned limit = value != value ? sign - 1 : saturates ? _Largest : _Largest + 1;
    const unsigned negative = __builtin_bit_cast(unsigned, value) >> 31;
    return ((rounded < limit ? rounded : limit) | negative << (bits - 1)) & 0xff;
  }
};

using e4m3 = small_format<4, 3, 7, 0x7e>;
using e5m2 = small_format<5, 2, 15, 0x7b>;
using e2m1 = small_format<2, 1, 1, 0x7>;

// AMD's older formats have no negative zero: that code is their only NaN.
template <int _Exponent, int _Mantissa>
struct unsigned_zero_format {
  using finite = small_format<_Exponent, _Mantissa, 1 << (_Exponent - 1), 0x7f>;
  static constexpr int bits = 8;
  static GUARDPROOF_INLINE float decode(unsigned code) {
    return (code & 0xff) == 0x80 ? __builtin_nanf("") : finite::decode(code);
  }
  static GUARDPROOF_INLINE unsigned char encode(float value, bool = true) {
    const unsigned char code = finite::encode(value);
    return value != value ? 0x80 : code == 0x80 ? 0 : code;
  }
};

// A power of two, rounded up.
struct e8m0 {
  static constexpr int bits = 8;
  static GUARDPROOF_INLINE float decode(unsigned code) {
    return (code & 0xff) == 0xff ? __builtin_nanf("") : __builtin_exp2f(float(code & 0xff) - 127);
  }
  static GUARDPROOF_INLINE unsigned char encode(float value, bool saturates = true) {
    const unsigned exponent = (__builtin_bit_cast(unsigned, __builtin_fabsf(value)) + 0x7fffff) >> 23;
    const unsigned limit = saturates && value == value ? 0xfe : 0xff;
    return (exponent < limit ? exponent : limit) & 0xff;
  }
};

template <class _Format>
GUARDPROOF_INLINE unsigned encode_pair(float2 pair, bool saturates = true) {
  return _Format::encode(pair.x, saturates) | unsigned{_Format::encode(pair.y, saturates)} << _Format::bits;
}

template <class _Format>
GUARDPROOF_INLINE float2 decode_pair(unsigned code) {
  return {_Format::decode(code), _Format::decode(code >> _Format::bits)};
}
}  // namespace __guardproof

#define GUARDPROOF_SMALL_FLOATS(one, two, four, format, two_storage, four_storage)                                 \
  struct one {                                                                                                     \
    unsigned char __x;                                                                                             \
    one() = default;                                                                                               \
    template <class _Number, class = decltype(static_cast<float>(std::declval<_Number>()))>                        \
    GUARDPROOF_SMALL_EXPLICIT GUARDPROOF_INLINE one(_Number number) : __x(format::encode(float(number))) {}        \
    template <class _Number, std::enable_if_t<std::is_arithmetic<_Number>::value, int> = 0>                        \
    explicit GUARDPROOF_INLINE operator _Number() const { return _Number(format::decode(__x)); }                   \
    GUARDPROOF_SMALL_EXPLICIT GUARDPROOF_INLINE operator float() const { return format::decode(__x); }             \
    explicit GUARDPROOF_INLINE operator __half() const { return format::decode(__x); }                             \
    explicit GUARDPROOF_INLINE operator __nv_bfloat16() const { return format::decode(__x); }                      \
  };                                                                                                               \
  struct two {                                                                                                     \
    two_storage __x;                                                                                               \
    two() = default;                                                                                               \
    explicit GUARDPROOF_INLINE two(float2 pair) : __x(__guardproof::encode_pair<format>(pair)) {}                  \
    explicit GUARDPROOF_INLINE two(double2 pair) : two(make_float2(pair.x, pair.y)) {}                             \
    explicit GUARDPROOF_INLINE two(__half2 pair) : two(make_float2(pair.x, pair.y)) {}                             \
    explicit GUARDPROOF_INLINE two(__nv_bfloat162 pair) : two(make_float2(pair.x, pair.y)) {}                      \
    explicit GUARDPROOF_INLINE operator float2() const { return __guardproof::decode_pair<format>(__x); }          \
    explicit GUARDPROOF_INLINE operator __half2() const { return __float22half2_rn(operator float2()); }           \
  };                                                                                                               \
  struct four {                                                                                                    \
    four_storage __x;                                                                                              \
    four() = default;                                                                                              \
    explicit GUARDPROOF_INLINE four(float4 all) : four(make_float2(all.x, all.y), make_float2(all.z, all.w)) {}    \
    template <class _Pair>                                                                                         \
    GUARDPROOF_INLINE four(_Pair low, _Pair high)                                                                  \
        : __x(two(low).__x | unsigned{two(high).__x} << 2 * format::bits) {}                                       \
    explicit GUARDPROOF_INLINE operator float4() const {                                                           \
      const float2 low = __guardproof::decode_pair<format>(__x);                                                   \
      const float2 high = __guardproof::decode_pair<format>(__x >> 2 * format::bits);                              \
      return {low.x, low.y, high.x, high.y};                                                                       \
    }                                                                                                              \
  };

#ifdef __HIP__
#define GUARDPROOF_SMALL_EXPLICIT
#else
#define GUARDPROOF_SMALL_EXPLICIT explicit
#endif

// The conversions of bare codes. `by` picks the format at run time, and calls its function.
#define GUARDPROOF_CODE_CONVERSIONS(prefix, interpretation, saturation, by)                                        \
  GUARDPROOF_INLINE unsigned char prefix##float_to_fp8(float value, saturation mode, interpretation format) {      \
    return by(format, encode(value, mode != saturation{}));                                                        \
  }                                                                                                                \
  GUARDPROOF_INLINE unsigned char prefix##double_to_fp8(double value, saturation mode, interpretation format) {    \
    return prefix##float_to_fp8(value, mode, format);                                                              \
  }                                                                                                                \
  GUARDPROOF_INLINE unsigned char prefix##halfraw_to_fp8(__half_raw raw, saturation mode, interpretation format) { \
    return prefix##float_to_fp8(__half(raw), mode, format);                                                        \
  }                                                                                                                \
  GUARDPROOF_INLINE unsigned char prefix##bfloat16raw_to_fp8(__nv_bfloat16_raw raw, saturation mode,               \
                                                             interpretation format) {                              \
    return prefix##float_to_fp8(__nv_bfloat16(raw), mode, format);                                                 \
  }                                                                                                                \
  GUARDPROOF_INLINE unsigned short prefix##float2_to_fp8x2(float2 pair, saturation mode, interpretation format) {  \
    return prefix##float_to_fp8(pair.x, mode, format) | prefix##float_to_fp8(pair.y, mode, format) << 8;           \
  }                                                                                                                \
  GUARDPROOF_INLINE unsigned short prefix##halfraw2_to_fp8x2(__half2_raw raw, saturation mode,                     \
                                                             interpretation format) {                              \
    return prefix##float2_to_fp8x2(__half22float2(raw), mode, format);                                             \
  }                                                                                                                \
  GUARDPROOF_INLINE unsigned short prefix##bfloat16raw2_to_fp8x2(__nv_bfloat162_raw raw, saturation mode,          \
                                                                 interpretation format) {                          \
    return prefix##float2_to_fp8x2(__bfloat1622float2(raw), mode, format);                                         \
  }                                                                                                                \
  GUARDPROOF_INLINE __half_raw prefix##fp8_to_halfraw(unsigned char code, interpretation format) {                 \
    return __half(by(format, decode(code)));                                                                       \
  }                                                                                                                \
  GUARDPROOF_INLINE __half2_raw prefix##fp8x2_to_halfraw2(unsigned short code, interpretation format) {            \
    return {prefix##fp8_to_halfraw(code & 0xff, format).x, prefix##fp8_to_halfraw(code >> 8, format).x};           \
  }
