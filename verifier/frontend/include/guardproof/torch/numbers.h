// The element types that C++ lacks.
#pragma once

#include <guardproof/torch/basics.h>

#if defined(__CUDACC__) || defined(__HIP__)
#define GUARDPROOF_TORCH_ON_GPU 1
#include <guardproof/small_floats.h>
#endif

#define GUARDPROOF_TORCH_FOR_NUMBERS \
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0> friend C10_HOST_DEVICE

// With a float or a double the result is that; with an integer it is the small type.
#define GUARDPROOF_TORCH_ARITHMETIC(Small, op)                                                          \
  friend C10_HOST_DEVICE Small operator op(const Small& a, const Small& b) { return float(a) op float(b); } \
  friend C10_HOST_DEVICE Small& operator op##=(Small& a, const Small& b) { return a = a op b; }         \
  GUARDPROOF_TORCH_FOR_NUMBERS auto operator op(Small a, Number b) {                                    \
    return std::conditional_t<std::is_floating_point_v<Number>, Number, Small>(float(a) op b);          \
  }                                                                                                     \
  GUARDPROOF_TORCH_FOR_NUMBERS auto operator op(Number a, Small b) {                                    \
    return std::conditional_t<std::is_floating_point_v<Number>, Number, Small>(a op float(b));          \
  }

#define GUARDPROOF_TORCH_COMPARISON(Small, op)                                                           \
  friend C10_HOST_DEVICE bool operator op(const Small& a, const Small& b) { return float(a) op float(b); } \
  GUARDPROOF_TORCH_FOR_NUMBERS bool operator op(Small a, Number b) { return float(a) op b; }             \
  GUARDPROOF_TORCH_FOR_NUMBERS bool operator op(Number a, Small b) { return a op float(b); }

#define GUARDPROOF_TORCH_FLOAT(Small, Bits, encoded, decoded)                  \
  Bits x;                                                                      \
  struct from_bits_t {};                                                       \
  static constexpr from_bits_t from_bits() { return {}; }                      \
  Small() = default;                                                           \
  constexpr Small(Bits bits, from_bits_t) : x(bits) {}                         \
  C10_HOST_DEVICE Small(float value) : x(encoded) {}                           \
  C10_HOST_DEVICE operator float() const { return decoded; }                   \
  friend C10_HOST_DEVICE Small operator-(const Small& a) { return -float(a); } \
  GUARDPROOF_TORCH_ARITHMETIC(Small, +)                                        \
  GUARDPROOF_TORCH_ARITHMETIC(Small, -)                                        \
  GUARDPROOF_TORCH_ARITHMETIC(Small, *)                                        \
  GUARDPROOF_TORCH_ARITHMETIC(Small, /)                                        \
  GUARDPROOF_TORCH_COMPARISON(Small, ==)                                       \
  GUARDPROOF_TORCH_COMPARISON(Small, !=)                                       \
  GUARDPROOF_TORCH_COMPARISON(Small, <)                                        \
  GUARDPROOF_TORCH_COMPARISON(Small, <=)                                       \
  GUARDPROOF_TORCH_COMPARISON(Small, >)                                        \
  GUARDPROOF_TORCH_COMPARISON(Small, >=)

#define GUARDPROOF_TORCH_FLOAT16(Small, Native)                                              \
  GUARDPROOF_TORCH_FLOAT(Small, uint16_t, __builtin_bit_cast(uint16_t, static_cast<Native>(value)), \
                         __builtin_bit_cast(Native, x))

#ifdef GUARDPROOF_TORCH_ON_GPU
#define GUARDPROOF_TORCH_FLOAT8(Small, ...)                                                      \
  struct Small {                                                                                 \
    using format = __guardproof::__VA_ARGS__;                                                    \
    GUARDPROOF_TORCH_FLOAT(Small, uint8_t, format::encode(value, false), format::decode(x))      \
  };
#else
#define GUARDPROOF_TORCH_FLOAT8(Small, ...) \
  struct Small {                            \
    uint8_t x;                              \
  };
#endif

namespace c10 {
struct Half {
  GUARDPROOF_TORCH_FLOAT16(Half, _Float16)
#ifdef GUARDPROOF_TORCH_ON_GPU
  C10_HOST_DEVICE Half(const __half& value) : x(__builtin_bit_cast(uint16_t, value)) {}
  C10_HOST_DEVICE operator __half() const { return __builtin_bit_cast(__half, x); }
#endif
};

struct BFloat16 {
  GUARDPROOF_TORCH_FLOAT16(BFloat16, __bf16)
#ifdef GUARDPROOF_TORCH_ON_GPU
  C10_HOST_DEVICE BFloat16(const __nv_bfloat16& value) : x(__builtin_bit_cast(uint16_t, value)) {}
  explicit C10_HOST_DEVICE operator __nv_bfloat16() const { return __builtin_bit_cast(__nv_bfloat16, x); }
#endif
};

GUARDPROOF_TORCH_FLOAT8(Float8_e4m3fn, e4m3)
GUARDPROOF_TORCH_FLOAT8(Float8_e5m2, e5m2)
GUARDPROOF_TORCH_FLOAT8(Float8_e4m3fnuz, unsigned_zero_format<4, 3>)
GUARDPROOF_TORCH_FLOAT8(Float8_e5m2fnuz, unsigned_zero_format<5, 2>)
GUARDPROOF_TORCH_FLOAT8(Float8_e8m0fnu, e8m0)

struct Float4_e2m1fn_x2 {
  uint8_t val_;
};

template <class Real>
struct alignas(2 * sizeof(Real)) complex {
  using value_type = Real;
  Real real_ = Real(), imag_ = Real();

  constexpr complex() = default;
  constexpr complex(const Real& real, const Real& imag = Real()) : real_(real), imag_(imag) {}
  constexpr Real real() const { return real_; }
  constexpr Real imag() const { return imag_; }
  constexpr complex& operator+=(complex other) { return *this = *this + other; }
  constexpr complex& operator-=(complex other) { return *this = *this - other; }
  constexpr complex& operator*=(complex other) { return *this = *this * other; }
  friend constexpr complex operator-(complex a) { return {-a.real_, -a.imag_}; }
  friend constexpr complex operator+(complex a, complex b) { return {a.real_ + b.real_, a.imag_ + b.imag_}; }
  friend constexpr complex operator-(complex a, complex b) { return a + -b; }
  friend constexpr complex operator*(complex a, complex b) {
    return {a.real_ * b.real_ - a.imag_ * b.imag_, a.real_ * b.imag_ + a.imag_ * b.real_};
  }
  friend constexpr complex operator/(complex a, complex b) {
    return a * complex(b.real_, -b.imag_) * complex(1 / (b.real_ * b.real_ + b.imag_ * b.imag_));
  }
};
}  // namespace c10

// Each value is given by its bits.
#define GUARDPROOF_TORCH_LIMITS(Small, precision, least, largest, step, endless, nan)        \
  template <>                                                                                \
  class std::numeric_limits<c10::Small> {                                                    \
    static constexpr c10::Small of(unsigned bits) { return c10::Small(bits, c10::Small::from_bits()); } \
                                                                                             \
   public:                                                                                   \
    static constexpr bool is_specialized = true, is_signed = true, is_integer = false;       \
    static constexpr bool is_exact = false, has_infinity = endless != 0, has_quiet_NaN = true; \
    static constexpr int digits = precision, radix = 2;                                      \
    static constexpr c10::Small min() { return of(least); }                                  \
    static constexpr c10::Small max() { return of(largest); }                                \
    static constexpr c10::Small lowest() { return of(largest | 1u << (8 * sizeof(c10::Small) - 1)); } \
    static constexpr c10::Small epsilon() { return of(step); }                               \
    static constexpr c10::Small infinity() { return of(endless); }                           \
    static constexpr c10::Small quiet_NaN() { return of(nan); }                              \
  };

GUARDPROOF_TORCH_LIMITS(Half, 11, 0x0400, 0x7bff, 0x1400, 0x7c00, 0x7e00)
GUARDPROOF_TORCH_LIMITS(BFloat16, 8, 0x0080, 0x7f7f, 0x3c00, 0x7f80, 0x7fc0)
#ifdef GUARDPROOF_TORCH_ON_GPU
GUARDPROOF_TORCH_LIMITS(Float8_e4m3fn, 4, 0x08, 0x7e, 0x20, 0, 0x7f)
GUARDPROOF_TORCH_LIMITS(Float8_e5m2, 3, 0x04, 0x7b, 0x34, 0x7c, 0x7f)
GUARDPROOF_TORCH_LIMITS(Float8_e4m3fnuz, 4, 0x08, 0x7f, 0x28, 0, 0x80)
GUARDPROOF_TORCH_LIMITS(Float8_e5m2fnuz, 3, 0x04, 0x7f, 0x34, 0, 0x80)

C10_DEVICE inline c10::Half __ldg(const c10::Half* address) { return *address; }
C10_DEVICE inline c10::BFloat16 __ldg(const c10::BFloat16* address) { return *address; }

namespace __guardproof {
C10_DEVICE inline float shuffle(lanes all, c10::Half value, int source) { return shuffle(all, float(value), source); }
C10_DEVICE inline float shuffle(lanes all, c10::BFloat16 value, int source) { return shuffle(all, float(value), source); }
}  // namespace __guardproof
#endif
