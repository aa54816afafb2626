// float4 and its kin, and dim3.
#pragma once

#include <guardproof/keywords.h>

#ifdef __HIP__

// HIP's vectors, unlike CUDA's, have constructors and arithmetic.
template <class _Type, unsigned _Count>
struct HIP_vector_type;

#define GUARDPROOF_VECTOR_BODY(...)                                             \
  using value_type = _Type;                                                     \
  HIP_vector_type() = default;                                                  \
  constexpr explicit HIP_vector_type(_Type all) : __VA_ARGS__ {}                \
  GUARDPROOF_INLINE _Type& operator[](size_t index) { return (&x)[index]; }     \
  GUARDPROOF_INLINE const _Type& operator[](size_t index) const { return (&x)[index]; }

template <class _Type>
struct HIP_vector_type<_Type, 1> {
  _Type x;
  GUARDPROOF_VECTOR_BODY(x(all))
};

template <class _Type>
struct alignas(2 * sizeof(_Type)) HIP_vector_type<_Type, 2> {
  _Type x, y;
  GUARDPROOF_VECTOR_BODY(x(all), y(all))
  template <class _X, class _Y>
  constexpr HIP_vector_type(_X x, _Y y) : x(x), y(y) {}
};

template <class _Type>
struct HIP_vector_type<_Type, 3> {
  _Type x, y, z;
  GUARDPROOF_VECTOR_BODY(x(all), y(all), z(all))
  template <class _X, class _Y, class _Z>
  constexpr HIP_vector_type(_X x, _Y y, _Z z) : x(x), y(y), z(z) {}
};

template <class _Type>
struct alignas(4 * sizeof(_Type)) HIP_vector_type<_Type, 4> {
  _Type x, y, z, w;
  GUARDPROOF_VECTOR_BODY(x(all), y(all), z(all), w(all))
  template <class _X, class _Y, class _Z, class _W>
  constexpr HIP_vector_type(_X x, _Y y, _Z z, _W w) : x(x), y(y), z(z), w(w) {}
};

#define GUARDPROOF_VECTOR HIP_vector_type<_Type, _Count>
#define GUARDPROOF_SCALAR __guardproof::converted<_Type>
#define GUARDPROOF_OVER_VECTORS template <class _Type, unsigned _Count> GUARDPROOF_INLINE
#define GUARDPROOF_VECTOR_OPERATOR(op)                                                                        \
  GUARDPROOF_OVER_VECTORS GUARDPROOF_VECTOR& operator op##=(GUARDPROOF_VECTOR& a, const GUARDPROOF_VECTOR& b) { \
    for (unsigned i = 0; i < _Count; ++i) a[i] op## = b[i];                                                   \
    return a;                                                                                                 \
  }                                                                                                           \
  GUARDPROOF_OVER_VECTORS GUARDPROOF_VECTOR& operator op##=(GUARDPROOF_VECTOR& a, GUARDPROOF_SCALAR b) {      \
    return a op## = GUARDPROOF_VECTOR(b);                                                                     \
  }                                                                                                           \
  GUARDPROOF_OVER_VECTORS GUARDPROOF_VECTOR operator op(GUARDPROOF_VECTOR a, const GUARDPROOF_VECTOR& b) {    \
    return a op## = b;                                                                                        \
  }                                                                                                           \
  GUARDPROOF_OVER_VECTORS GUARDPROOF_VECTOR operator op(GUARDPROOF_VECTOR a, GUARDPROOF_SCALAR b) {           \
    return a op## = b;                                                                                        \
  }                                                                                                           \
  GUARDPROOF_OVER_VECTORS GUARDPROOF_VECTOR operator op(GUARDPROOF_SCALAR a, const GUARDPROOF_VECTOR& b) {    \
    return GUARDPROOF_VECTOR(a) op b;                                                                         \
  }

GUARDPROOF_VECTOR_OPERATOR(+)
GUARDPROOF_VECTOR_OPERATOR(-)
GUARDPROOF_VECTOR_OPERATOR(*)
GUARDPROOF_VECTOR_OPERATOR(/)
GUARDPROOF_VECTOR_OPERATOR(%)
GUARDPROOF_VECTOR_OPERATOR(&)
GUARDPROOF_VECTOR_OPERATOR(|)
GUARDPROOF_VECTOR_OPERATOR(^)

GUARDPROOF_OVER_VECTORS GUARDPROOF_VECTOR operator-(const GUARDPROOF_VECTOR& a) { return _Type(0) - a; }

GUARDPROOF_OVER_VECTORS bool operator==(const GUARDPROOF_VECTOR& a, const GUARDPROOF_VECTOR& b) {
  for (unsigned i = 0; i < _Count; ++i)
    if (a[i] != b[i]) return false;
  return true;
}

GUARDPROOF_OVER_VECTORS bool operator!=(const GUARDPROOF_VECTOR& a, const GUARDPROOF_VECTOR& b) {
  return !(a == b);
}

#define GUARDPROOF_VECTOR_TYPES(name, type)   \
  using name##1 = HIP_vector_type<type, 1>;   \
  using name##2 = HIP_vector_type<type, 2>;   \
  using name##3 = HIP_vector_type<type, 3>;   \
  using name##4 = HIP_vector_type<type, 4>;

#else

#define GUARDPROOF_VECTOR_TYPES(name, type)                 \
  struct name##1 { type x; };                               \
  struct alignas(2 * sizeof(type)) name##2 { type x, y; };  \
  struct name##3 { type x, y, z; };                         \
  struct alignas(sizeof(type) < 4 ? 4 * sizeof(type) : 16) name##4 { type x, y, z, w; };

#endif

#define GUARDPROOF_VECTORS(name, type)                                                              \
  GUARDPROOF_VECTOR_TYPES(name, type)                                                               \
  GUARDPROOF_INLINE constexpr name##1 make_##name##1(type x) { return name##1 {x}; }                \
  GUARDPROOF_INLINE constexpr name##2 make_##name##2(type x, type y) { return {x, y}; }             \
  GUARDPROOF_INLINE constexpr name##3 make_##name##3(type x, type y, type z) { return {x, y, z}; }  \
  GUARDPROOF_INLINE constexpr name##4 make_##name##4(type x, type y, type z, type w) { return {x, y, z, w}; }

#ifdef __HIP__
GUARDPROOF_VECTORS(char, char)
#else
GUARDPROOF_VECTORS(char, signed char)
#endif
GUARDPROOF_VECTORS(uchar, unsigned char)
GUARDPROOF_VECTORS(short, short)
GUARDPROOF_VECTORS(ushort, unsigned short)
GUARDPROOF_VECTORS(int, int)
GUARDPROOF_VECTORS(uint, unsigned)
GUARDPROOF_VECTORS(long, long)
GUARDPROOF_VECTORS(ulong, unsigned long)
GUARDPROOF_VECTORS(longlong, long long)
GUARDPROOF_VECTORS(ulonglong, unsigned long long)
GUARDPROOF_VECTORS(float, float)
GUARDPROOF_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  GUARDPROOF_INLINE constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) noexcept : x(x), y(y), z(z) {}
  GUARDPROOF_INLINE constexpr dim3(uint3 size) noexcept : x(size.x), y(size.y), z(size.z) {}
  GUARDPROOF_INLINE constexpr operator uint3() const noexcept { return {x, y, z}; }
};
