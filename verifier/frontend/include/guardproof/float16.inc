// A 16-bit float and its pair. Included for half and for bfloat16, with these set:
//   GUARDPROOF_ONE, GUARDPROOF_TWO  the two types
//   GUARDPROOF_STORAGE              the compiler's type, so that the IR holds floats and not bits
//   GUARDPROOF_NAMED(a, b)          a name with "half" or "bfloat16" between a and b
//   GUARDPROOF_OPERATORS            whether to define operators; PyTorch turns them off

struct alignas(2) GUARDPROOF_JOIN(GUARDPROOF_ONE, _raw) {
  unsigned short x;
};

struct alignas(4) GUARDPROOF_JOIN(GUARDPROOF_TWO, _raw) {
  unsigned short x, y;
};

struct GUARDPROOF_ONE {
  using __raw = GUARDPROOF_JOIN(GUARDPROOF_ONE, _raw);
  GUARDPROOF_STORAGE __value;

  GUARDPROOF_ONE() = default;
  template <class _Number, std::enable_if_t<std::is_arithmetic<_Number>::value, int> = 0>
  constexpr GUARDPROOF_ONE(_Number number) : __value(static_cast<GUARDPROOF_STORAGE>(static_cast<float>(number))) {}
  template <class _Storage, std::enable_if_t<std::is_same<_Storage, GUARDPROOF_STORAGE>::value, long> = 0>
  constexpr GUARDPROOF_ONE(_Storage number) : __value(number) {}
  template <class _Other, std::enable_if_t<!std::is_same<decltype(_Other::__value), GUARDPROOF_STORAGE>::value, char> = 0>
  constexpr explicit GUARDPROOF_ONE(const _Other& other) : GUARDPROOF_ONE(static_cast<float>(other.__value)) {}
  constexpr GUARDPROOF_ONE(const __raw& raw) : __value(__builtin_bit_cast(GUARDPROOF_STORAGE, raw.x)) {}
  constexpr operator float() const { return __value; }
  GUARDPROOF_INLINE operator __raw() const volatile { return {__builtin_bit_cast(unsigned short, GUARDPROOF_STORAGE(__value))}; }
  // The vendors' name for the bits, which libcu++ reads and writes.
  __declspec(property(get = __bits, put = __set_bits)) unsigned short __x;
  constexpr unsigned short __bits() const { return __builtin_bit_cast(unsigned short, __value); }
  constexpr void __set_bits(unsigned short bits) { __value = __builtin_bit_cast(GUARDPROOF_STORAGE, bits); }
  constexpr operator __raw() const { return {__builtin_bit_cast(unsigned short, __value)}; }
};

struct alignas(4) GUARDPROOF_TWO {
  using __raw = GUARDPROOF_JOIN(GUARDPROOF_TWO, _raw);
  GUARDPROOF_ONE x, y;

  GUARDPROOF_TWO() = default;
  constexpr GUARDPROOF_TWO(const GUARDPROOF_ONE& x, const GUARDPROOF_ONE& y) : x(x), y(y) {}
  constexpr GUARDPROOF_TWO(const __raw& raw) : x(GUARDPROOF_ONE::__raw{raw.x}), y(GUARDPROOF_ONE::__raw{raw.y}) {}
  constexpr operator __raw() const { return __builtin_bit_cast(__raw, *this); }
#ifdef __HIP__  // AMD's builtins take the compiler's vector
  using __vector = GUARDPROOF_STORAGE __attribute__((ext_vector_type(2)));
  template <class _Vector, std::enable_if_t<std::is_same<_Vector, __vector>::value, int> = 0>
  constexpr GUARDPROOF_TWO(_Vector pair) : x(pair[0]), y(pair[1]) {}
  GUARDPROOF_INLINE operator __vector() const { return {x.__value, y.__value}; }
#endif
};

// Conversions

GUARDPROOF_UNARY(float, GUARDPROOF_NAMED(__, 2float), GUARDPROOF_ONE, a)
GUARDPROOF_UNARY(GUARDPROOF_ONE, GUARDPROOF_NAMED(__float2, ), float, a)
GUARDPROOF_UNARY(GUARDPROOF_ONE, GUARDPROOF_NAMED(__float2, _rn), float, a)
GUARDPROOF_DIRECTED(GUARDPROOF_ONE, GUARDPROOF_NAMED(__float2, _rz), float)
GUARDPROOF_DIRECTED(GUARDPROOF_ONE, GUARDPROOF_NAMED(__float2, _ru), float)
GUARDPROOF_DIRECTED(GUARDPROOF_ONE, GUARDPROOF_NAMED(__float2, _rd), float)
GUARDPROOF_UNARY(GUARDPROOF_ONE, GUARDPROOF_NAMED(__double2, ), double, a)

#define GUARDPROOF_SMALL_CONVERSIONS(name, integer)                                                           \
  GUARDPROOF_UNARY(GUARDPROOF_ONE, GUARDPROOF_NAMED(__##name##2, _rn), integer, a)                            \
  GUARDPROOF_DIRECTED(GUARDPROOF_ONE, GUARDPROOF_NAMED(__##name##2, _rz), integer)                            \
  GUARDPROOF_DIRECTED(GUARDPROOF_ONE, GUARDPROOF_NAMED(__##name##2, _ru), integer)                            \
  GUARDPROOF_DIRECTED(GUARDPROOF_ONE, GUARDPROOF_NAMED(__##name##2, _rd), integer)                            \
  GUARDPROOF_UNARY(integer, GUARDPROOF_NAMED(__, 2##name##_rz), GUARDPROOF_ONE, float(a))                     \
  GUARDPROOF_UNARY(integer, GUARDPROOF_NAMED(__, 2##name##_rn), GUARDPROOF_ONE, __builtin_rintf(a))           \
  GUARDPROOF_UNARY(integer, GUARDPROOF_NAMED(__, 2##name##_ru), GUARDPROOF_ONE, __builtin_ceilf(a))           \
  GUARDPROOF_UNARY(integer, GUARDPROOF_NAMED(__, 2##name##_rd), GUARDPROOF_ONE, __builtin_floorf(a))

GUARDPROOF_SMALL_CONVERSIONS(short, short)
GUARDPROOF_SMALL_CONVERSIONS(ushort, unsigned short)
GUARDPROOF_SMALL_CONVERSIONS(int, int)
GUARDPROOF_SMALL_CONVERSIONS(uint, unsigned)
GUARDPROOF_SMALL_CONVERSIONS(ll, long long)
GUARDPROOF_SMALL_CONVERSIONS(ull, unsigned long long)

GUARDPROOF_REINTERPRET(short, GUARDPROOF_NAMED(__, _as_short), GUARDPROOF_ONE)
GUARDPROOF_REINTERPRET(unsigned short, GUARDPROOF_NAMED(__, _as_ushort), GUARDPROOF_ONE)
GUARDPROOF_REINTERPRET(GUARDPROOF_ONE, GUARDPROOF_NAMED(__short_as_, ), short)
GUARDPROOF_REINTERPRET(GUARDPROOF_ONE, GUARDPROOF_NAMED(__ushort_as_, ), unsigned short)

GUARDPROOF_UNARY(float, __low2float, GUARDPROOF_TWO, a.x)
GUARDPROOF_UNARY(float, __high2float, GUARDPROOF_TWO, a.y)
GUARDPROOF_UNARY(GUARDPROOF_ONE, GUARDPROOF_NAMED(__low2, ), GUARDPROOF_TWO, a.x)
GUARDPROOF_UNARY(GUARDPROOF_ONE, GUARDPROOF_NAMED(__high2, ), GUARDPROOF_TWO, a.y)
GUARDPROOF_UNARY(float2, GUARDPROOF_NAMED(__, 22float2), GUARDPROOF_TWO, make_float2(a.x, a.y))
GUARDPROOF_UNARY(GUARDPROOF_TWO, GUARDPROOF_NAMED(__float2, 2_rn), float, GUARDPROOF_TWO(a, a))
GUARDPROOF_UNARY(GUARDPROOF_TWO, GUARDPROOF_NAMED(__float22, 2_rn), float2, GUARDPROOF_TWO(a.x, a.y))
GUARDPROOF_UNARY(GUARDPROOF_TWO, GUARDPROOF_NAMED(__low2, 2), GUARDPROOF_TWO, GUARDPROOF_TWO(a.x, a.x))
GUARDPROOF_UNARY(GUARDPROOF_TWO, GUARDPROOF_NAMED(__high2, 2), GUARDPROOF_TWO, GUARDPROOF_TWO(a.y, a.y))
GUARDPROOF_UNARY(GUARDPROOF_TWO, __lowhigh2highlow, GUARDPROOF_TWO, GUARDPROOF_TWO(a.y, a.x))
GUARDPROOF_BINARY(GUARDPROOF_TWO, GUARDPROOF_NAMED(__floats2, 2_rn), float, GUARDPROOF_TWO(a, b))
GUARDPROOF_BINARY(GUARDPROOF_TWO, GUARDPROOF_NAMED(__halves2, 2), GUARDPROOF_ONE, GUARDPROOF_TWO(a, b))
GUARDPROOF_BINARY(GUARDPROOF_TWO, GUARDPROOF_NAMED(make_, 2), GUARDPROOF_ONE, GUARDPROOF_TWO(a, b))
GUARDPROOF_BINARY(GUARDPROOF_TWO, GUARDPROOF_NAMED(__lows2, 2), GUARDPROOF_TWO, GUARDPROOF_TWO(a.x, b.x))
GUARDPROOF_BINARY(GUARDPROOF_TWO, GUARDPROOF_NAMED(__highs2, 2), GUARDPROOF_TWO, GUARDPROOF_TWO(a.y, b.y))

// Arithmetic

#define GUARDPROOF_SMALL_UNARY(one, two, value)                \
  GUARDPROOF_UNARY(GUARDPROOF_ONE, one, GUARDPROOF_ONE, value) \
  GUARDPROOF_UNARY(GUARDPROOF_TWO, two, GUARDPROOF_TWO, GUARDPROOF_TWO(one(a.x), one(a.y)))

#define GUARDPROOF_SMALL_BINARY(one, two, value)                \
  GUARDPROOF_BINARY(GUARDPROOF_ONE, one, GUARDPROOF_ONE, value) \
  GUARDPROOF_BINARY(GUARDPROOF_TWO, two, GUARDPROOF_TWO, GUARDPROOF_TWO(one(a.x, b.x), one(a.y, b.y)))

#define GUARDPROOF_SMALL_COMPARISON(name, holds)                                                                   \
  GUARDPROOF_BINARY(bool, __h##name, GUARDPROOF_ONE, holds)                                                        \
  GUARDPROOF_BINARY(unsigned, __h##name##2_mask, GUARDPROOF_TWO,                                                   \
                    (__h##name(a.x, b.x) ? 0xffffu : 0) | (__h##name(a.y, b.y) ? 0xffff0000u : 0))                 \
  GUARDPROOF_BINARY(bool, __hb##name##2, GUARDPROOF_TWO, __h##name(a.x, b.x) && __h##name(a.y, b.y))               \
  GUARDPROOF_BINARY(GUARDPROOF_TWO, __h##name##2, GUARDPROOF_TWO, GUARDPROOF_TWO(__h##name(a.x, b.x), __h##name(a.y, b.y)))

GUARDPROOF_SMALL_BINARY(__hadd, __hadd2, float(a) + float(b))
GUARDPROOF_SMALL_BINARY(__hsub, __hsub2, float(a) - float(b))
GUARDPROOF_SMALL_BINARY(__hmul, __hmul2, float(a) * float(b))
GUARDPROOF_SMALL_BINARY(__hdiv, __h2div, float(a) / float(b))
GUARDPROOF_SMALL_BINARY(__hadd_rn, __hadd2_rn, __hadd(a, b))
GUARDPROOF_SMALL_BINARY(__hsub_rn, __hsub2_rn, __hsub(a, b))
GUARDPROOF_SMALL_BINARY(__hmul_rn, __hmul2_rn, __hmul(a, b))
GUARDPROOF_SMALL_BINARY(__hmin, __hmin2, __builtin_fminf(a, b))
GUARDPROOF_SMALL_BINARY(__hmax, __hmax2, __builtin_fmaxf(a, b))
GUARDPROOF_SMALL_BINARY(__hmin_nan, __hmin2_nan, __builtin_elementwise_minimum(float(a), float(b)))
GUARDPROOF_SMALL_BINARY(__hmax_nan, __hmax2_nan, __builtin_elementwise_maximum(float(a), float(b)))
GUARDPROOF_SMALL_UNARY(__hneg, __hneg2, -float(a))
GUARDPROOF_SMALL_UNARY(__habs, __habs2, __builtin_fabsf(a))
GUARDPROOF_SMALL_UNARY(hrcp, h2rcp, 1 / float(a))
GUARDPROOF_SMALL_UNARY(hsqrt, h2sqrt, __builtin_sqrtf(a))
GUARDPROOF_SMALL_UNARY(hrsqrt, h2rsqrt, rsqrtf(a))
GUARDPROOF_SMALL_UNARY(hexp, h2exp, __builtin_expf(a))
GUARDPROOF_SMALL_UNARY(hexp2, h2exp2, __builtin_exp2f(a))
GUARDPROOF_SMALL_UNARY(hlog, h2log, __builtin_logf(a))
GUARDPROOF_SMALL_UNARY(hlog2, h2log2, __builtin_log2f(a))
GUARDPROOF_SMALL_UNARY(hsin, h2sin, __builtin_sinf(a))
GUARDPROOF_SMALL_UNARY(hcos, h2cos, __builtin_cosf(a))
GUARDPROOF_SMALL_UNARY(htanh, h2tanh, __builtin_tanhf(a))
GUARDPROOF_SMALL_UNARY(hceil, h2ceil, __builtin_ceilf(a))
GUARDPROOF_SMALL_UNARY(hfloor, h2floor, __builtin_floorf(a))
GUARDPROOF_SMALL_UNARY(hrint, h2rint, __builtin_rintf(a))
GUARDPROOF_SMALL_UNARY(htrunc, h2trunc, __builtin_truncf(a))
GUARDPROOF_SMALL_UNARY(htanh_approx, h2tanh_approx, __guardproof::roughly(__builtin_tanhf(a)))
GUARDPROOF_SMALL_UNARY(hexp10, h2exp10, __builtin_powf(10, a))
GUARDPROOF_SMALL_UNARY(hlog10, h2log10, __builtin_log10f(a))
GUARDPROOF_SMALL_BINARY(__hadd_sat, __hadd2_sat, __saturatef(__hadd(a, b)))
GUARDPROOF_SMALL_BINARY(__hsub_sat, __hsub2_sat, __saturatef(__hsub(a, b)))
GUARDPROOF_SMALL_BINARY(__hmul_sat, __hmul2_sat, __saturatef(__hmul(a, b)))
GUARDPROOF_SMALL_COMPARISON(eq, float(a) == float(b))
GUARDPROOF_SMALL_COMPARISON(ne, float(a) < float(b) || float(a) > float(b))
GUARDPROOF_SMALL_COMPARISON(lt, float(a) < float(b))
GUARDPROOF_SMALL_COMPARISON(le, float(a) <= float(b))
GUARDPROOF_SMALL_COMPARISON(gt, float(a) > float(b))
GUARDPROOF_SMALL_COMPARISON(ge, float(a) >= float(b))
// These hold of a NaN too.
GUARDPROOF_SMALL_COMPARISON(equ, !__hlt(a, b) && !__hgt(a, b))
GUARDPROOF_SMALL_COMPARISON(neu, !__heq(a, b))
GUARDPROOF_SMALL_COMPARISON(ltu, !__hge(a, b))
GUARDPROOF_SMALL_COMPARISON(leu, !__hgt(a, b))
GUARDPROOF_SMALL_COMPARISON(gtu, !__hle(a, b))
GUARDPROOF_SMALL_COMPARISON(geu, !__hlt(a, b))
GUARDPROOF_UNARY(bool, __hisnan, GUARDPROOF_ONE, __builtin_isnan(float(a)))
GUARDPROOF_UNARY(GUARDPROOF_TWO, __hisnan2, GUARDPROOF_TWO, GUARDPROOF_TWO(__hisnan(a.x), __hisnan(a.y)))
GUARDPROOF_UNARY(GUARDPROOF_CUDA_OR_HIP(int, bool), __hisinf, GUARDPROOF_ONE, __builtin_isinf_sign(float(a)))

GUARDPROOF_INLINE GUARDPROOF_ONE __hfma(GUARDPROOF_ONE a, GUARDPROOF_ONE b, GUARDPROOF_ONE c) {
  return __builtin_fmaf(a, b, c);
}
GUARDPROOF_INLINE GUARDPROOF_TWO __hfma2(GUARDPROOF_TWO a, GUARDPROOF_TWO b, GUARDPROOF_TWO c) {
  return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}

#define GUARDPROOF_SMALL_FMA(suffix, limited)                                                                   \
  GUARDPROOF_INLINE GUARDPROOF_ONE __hfma##suffix(GUARDPROOF_ONE a, GUARDPROOF_ONE b, GUARDPROOF_ONE c) {      \
    const float value = __hfma(a, b, c);                                                                        \
    return limited;                                                                                             \
  }                                                                                                             \
  GUARDPROOF_INLINE GUARDPROOF_TWO __hfma2##suffix(GUARDPROOF_TWO a, GUARDPROOF_TWO b, GUARDPROOF_TWO c) {     \
    return {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)};                                      \
  }

GUARDPROOF_SMALL_FMA(_relu, __builtin_fmaxf(value, 0))
GUARDPROOF_SMALL_FMA(_sat, __saturatef(value))

#if GUARDPROOF_OPERATORS
#define GUARDPROOF_SMALL_OPERATOR(type, op, function)                          \
  GUARDPROOF_BINARY(type, operator op, const type&, function(a, b))            \
  GUARDPROOF_INLINE type& operator op##=(type& a, const type& b) { return a = function(a, b); }

#define GUARDPROOF_SMALL_OPERATORS(type, suffix, all, divide)                  \
  GUARDPROOF_SMALL_OPERATOR(type, +, __hadd##suffix)                           \
  GUARDPROOF_SMALL_OPERATOR(type, -, __hsub##suffix)                           \
  GUARDPROOF_SMALL_OPERATOR(type, *, __hmul##suffix)                           \
  GUARDPROOF_SMALL_OPERATOR(type, /, divide)                                   \
  GUARDPROOF_UNARY(type, operator+, const type&, a)                            \
  GUARDPROOF_UNARY(type, operator-, const type&, __hneg##suffix(a))            \
  GUARDPROOF_BINARY(bool, operator==, const type&, all##eq##suffix(a, b))      \
  GUARDPROOF_BINARY(bool, operator!=, const type&, all##neu##suffix(a, b))     \
  GUARDPROOF_BINARY(bool, operator<, const type&, all##lt##suffix(a, b))       \
  GUARDPROOF_BINARY(bool, operator<=, const type&, all##le##suffix(a, b))      \
  GUARDPROOF_BINARY(bool, operator>, const type&, all##gt##suffix(a, b))       \
  GUARDPROOF_BINARY(bool, operator>=, const type&, all##ge##suffix(a, b))

GUARDPROOF_SMALL_OPERATORS(GUARDPROOF_ONE, , __h, __hdiv)
GUARDPROOF_SMALL_OPERATORS(GUARDPROOF_TWO, 2, __hb, __h2div)
#endif

// Between threads

namespace __guardproof {
__device__ inline GUARDPROOF_ONE shuffle(lanes, GUARDPROOF_ONE value, int source) {
  return __guardproof_shuffle_float(float(value), source);
}
__device__ inline GUARDPROOF_TWO shuffle(lanes, GUARDPROOF_TWO value, int source) {
  return {shuffle(lanes{}, value.x, source), shuffle(lanes{}, value.y, source)};
}
}  // namespace __guardproof

__device__ inline GUARDPROOF_ONE atomicAdd(GUARDPROOF_ONE* address, GUARDPROOF_ONE value) {
  return __atomic_fetch_add(&address->__value, value.__value, __ATOMIC_RELAXED);
}
__device__ inline GUARDPROOF_TWO atomicAdd(GUARDPROOF_TWO* address, GUARDPROOF_TWO value) {
  // The hardware makes one access, which needs the pair's alignment.
  __atomic_fetch_or(reinterpret_cast<unsigned*>(address), 0u, __ATOMIC_RELAXED);
  return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};
}

#ifdef __HIP__
__device__ inline GUARDPROOF_ONE unsafeAtomicAdd(GUARDPROOF_ONE* address, GUARDPROOF_ONE value) {
  return atomicAdd(address, value);
}
__device__ inline GUARDPROOF_TWO unsafeAtomicAdd(GUARDPROOF_TWO* address, GUARDPROOF_TWO value) {
  return atomicAdd(address, value);
}
#endif

#undef GUARDPROOF_ONE
#undef GUARDPROOF_TWO
#undef GUARDPROOF_STORAGE
#undef GUARDPROOF_NAMED
#undef GUARDPROOF_OPERATORS
