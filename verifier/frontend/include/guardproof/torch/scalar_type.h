// Dtypes, and the maps between them and C++ types.
#pragma once

#include <guardproof/torch/numbers.h>

// The C++ type, the name and PyTorch's number.
#define GUARDPROOF_TORCH_DTYPES(row)                                                                      \
  row(uint8_t, Byte, 0) row(int8_t, Char, 1) row(int16_t, Short, 2) row(int, Int, 3) row(int64_t, Long, 4) \
  row(c10::Half, Half, 5) row(float, Float, 6) row(double, Double, 7)                                     \
  row(c10::complex<c10::Half>, ComplexHalf, 8) row(c10::complex<float>, ComplexFloat, 9)                  \
  row(c10::complex<double>, ComplexDouble, 10) row(bool, Bool, 11) row(c10::BFloat16, BFloat16, 15)       \
  row(c10::Float8_e5m2, Float8_e5m2, 23) row(c10::Float8_e4m3fn, Float8_e4m3fn, 24)                       \
  row(c10::Float8_e5m2fnuz, Float8_e5m2fnuz, 25) row(c10::Float8_e4m3fnuz, Float8_e4m3fnuz, 26)           \
  row(uint16_t, UInt16, 27) row(uint32_t, UInt32, 28) row(uint64_t, UInt64, 29)                           \
  row(c10::Float8_e8m0fnu, Float8_e8m0fnu, 44) row(c10::Float4_e2m1fn_x2, Float4_e2m1fn_x2, 45)

namespace c10 {
enum class ScalarType : int8_t {
#define GUARDPROOF_ROW(Type, name, number) name = number,
  GUARDPROOF_TORCH_DTYPES(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW
  Undefined,
  NumOptions,
  QInt8 = 12,
  QUInt8,
  QInt32,
};

template <class Type>
struct CppTypeToScalarType;

namespace impl {
template <ScalarType dtype>
struct ScalarTypeToCPPType;
template <ScalarType dtype>
using ScalarTypeToCPPTypeT = typename ScalarTypeToCPPType<dtype>::type;
}  // namespace impl

#define GUARDPROOF_ROW(Type, name, number)                                                    \
  constexpr ScalarType k##name = ScalarType::name;                                            \
  template <>                                                                                 \
  struct CppTypeToScalarType<Type> : std::integral_constant<ScalarType, ScalarType::name> {}; \
  template <>                                                                                 \
  struct impl::ScalarTypeToCPPType<ScalarType::name> {                                        \
    using type = Type;                                                                        \
    static type t;                                                                            \
  };
GUARDPROOF_TORCH_DTYPES(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW

inline size_t elementSize(ScalarType dtype) {
  switch (dtype) {
#define GUARDPROOF_ROW(Type, name, number) case k##name: return sizeof(Type);
    GUARDPROOF_TORCH_DTYPES(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW
    default: __guardproof::torch::unmodelled("this dtype");
  }
}

inline const char* toString(ScalarType dtype) {
  switch (dtype) {
#define GUARDPROOF_ROW(Type, name, number) case k##name: return #name;
    GUARDPROOF_TORCH_DTYPES(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW
    default: return "UNKNOWN_SCALAR";
  }
}

inline std::ostream& operator<<(std::ostream& stream, ScalarType) { return stream; }

constexpr bool isFloat8Type(ScalarType dtype) {
  return (kFloat8_e5m2 <= dtype && dtype <= kFloat8_e4m3fnuz) || dtype == kFloat8_e8m0fnu;
}

constexpr bool isReducedFloatingType(ScalarType dtype) {
  return dtype == kHalf || dtype == kBFloat16 || isFloat8Type(dtype) || dtype == kFloat4_e2m1fn_x2;
}

constexpr bool isFloatingType(ScalarType dtype) {
  return dtype == kFloat || dtype == kDouble || isReducedFloatingType(dtype);
}

constexpr bool isComplexType(ScalarType dtype) { return kComplexHalf <= dtype && dtype <= kComplexDouble; }

constexpr bool isIntegralType(ScalarType dtype, bool counts_bool = false) {
  return dtype <= kLong || (kUInt16 <= dtype && dtype <= kUInt64) || (counts_bool && dtype == kBool);
}

inline ScalarType promoteTypes(ScalarType a, ScalarType b) {
  if (a == b) return a;
  for (ScalarType each : {a, b})
    if (each > kDouble && each != kBool && each != kBFloat16) __guardproof::torch::unmodelled("the promotion of this dtype");
  if (a == kBool || b == kBool) return a == kBool ? b : a;
  if (isFloatingType(a) != isFloatingType(b)) return isFloatingType(a) ? a : b;
  if (elementSize(a) == elementSize(b)) return isFloatingType(a) ? kFloat : kShort;
  return elementSize(a) > elementSize(b) ? a : b;
}
}  // namespace c10

namespace caffe2 {
// What Tensor::dtype() returns.
class TypeMeta {
 public:
  constexpr TypeMeta() = default;
  static constexpr TypeMeta fromScalarType(c10::ScalarType dtype) { return TypeMeta(dtype); }
  template <class Type>
  static constexpr TypeMeta Make() { return TypeMeta(c10::CppTypeToScalarType<Type>::value); }
  template <class Type>
  constexpr bool Match() const { return *this == Make<Type>(); }
  constexpr c10::ScalarType toScalarType() const { return dtype_; }
  constexpr bool isScalarType(c10::ScalarType dtype) const { return dtype_ == dtype; }
  size_t itemsize() const { return c10::elementSize(dtype_); }
  std::string_view name() const { __guardproof::torch::unmodelled("the name of a dtype"); }

  friend constexpr bool operator==(TypeMeta a, TypeMeta b) { return a.dtype_ == b.dtype_; }
  friend constexpr bool operator!=(TypeMeta a, TypeMeta b) { return a.dtype_ != b.dtype_; }
  friend constexpr bool operator==(TypeMeta a, c10::ScalarType b) { return a.dtype_ == b; }
  friend constexpr bool operator!=(TypeMeta a, c10::ScalarType b) { return a.dtype_ != b; }
  friend constexpr bool operator==(c10::ScalarType a, TypeMeta b) { return a == b.dtype_; }
  friend constexpr bool operator!=(c10::ScalarType a, TypeMeta b) { return a != b.dtype_; }
  friend std::ostream& operator<<(std::ostream& stream, TypeMeta) { return stream; }

 private:
  constexpr explicit TypeMeta(c10::ScalarType dtype) : dtype_(dtype) {}
  c10::ScalarType dtype_ = c10::ScalarType::Undefined;
};
}  // namespace caffe2

namespace c10 {
constexpr ScalarType typeMetaToScalarType(caffe2::TypeMeta dtype) { return dtype.toScalarType(); }
constexpr caffe2::TypeMeta scalarTypeToTypeMeta(ScalarType dtype) { return caffe2::TypeMeta::fromScalarType(dtype); }

class Scalar {
 public:
  Scalar() = default;
  template <class Number, class = decltype(CppTypeToScalarType<Number>::value), class = decltype(double(Number()))>
  Scalar(Number number) : __scalar_is_integer_(std::is_integral_v<Number>), real_(static_cast<double>(number)) {
    is_bool_ = std::is_same_v<Number, bool>;
    if constexpr (std::is_integral_v<Number>) integer_ = static_cast<int64_t>(number);
  }
  Scalar(long long number) : Scalar(static_cast<int64_t>(number)) {}

  bool isIntegral(bool counts_bool = true) const { return __scalar_is_integer_ && (counts_bool || !is_bool_); }
  // The dtype that torch::full infers.
  ScalarType inferred_dtype() const { return is_bool_ ? kBool : __scalar_is_integer_ ? kLong : kFloat; }
  bool isBoolean() const { return is_bool_; }
  Half toHalf() const { return to<Half>(); }
  bool isFloatingPoint() const { return !__scalar_is_integer_; }
  double toDouble() const { return real_; }
  float toFloat() const { return to<float>(); }
  int64_t toLong() const { return to<int64_t>(); }
  int toInt() const { return to<int>(); }
  bool toBool() const { return to<bool>(); }

  // PyTorch refuses an integer that does not fit.
  template <class Number>
  Number to() const {
    if constexpr (std::is_same_v<Number, bool>) {
      return __scalar_is_integer_ ? integer_ != 0 : real_ != 0;
    } else if constexpr (std::is_integral_v<Number>) {
      using limits = std::numeric_limits<Number>;
      if (!__scalar_is_integer_) __guardproof::torch::unmodelled("a Scalar that holds a float, read as an integer");
      if (!limits::is_signed && integer_ < 0) __guardproof::torch::unmodelled("a negative Scalar, read as unsigned");
      if constexpr (sizeof(Number) < 8) TORCH_CHECK(limits::min() <= integer_ && integer_ <= limits::max());
      return static_cast<Number>(integer_);
    } else {
      return static_cast<Number>(real_);
    }
  }

 private:
  bool __scalar_is_integer_ = true, is_bool_ = false;
  double real_ = 0;
  int64_t integer_ = 0;
};
}  // namespace c10

namespace at {
template <class Type>
struct OpMathType {
  using type = std::conditional_t<c10::isReducedFloatingType(CppTypeToScalarType<Type>::value), float, Type>;
};
template <class Type>
using opmath_type = typename OpMathType<Type>::type;
constexpr ScalarType toOpMathType(ScalarType dtype) { return isReducedFloatingType(dtype) ? kFloat : dtype; }

template <class Type, bool is_cuda>
struct AccumulateType {
  using type = std::conditional_t<
      std::is_integral_v<Type> && !std::is_same_v<Type, bool>, int64_t,
      std::conditional_t<std::is_same_v<Type, float> && !is_cuda, double, opmath_type<Type>>>;
};
template <class Type, bool is_cuda>
using acc_type = typename AccumulateType<Type, is_cuda>::type;

constexpr ScalarType toAccumulateType(ScalarType dtype, bool is_cuda) {
  return isIntegralType(dtype) ? kLong : dtype == kFloat && !is_cuda ? kDouble : toOpMathType(dtype);
}

inline ScalarType promote_types(ScalarType a, ScalarType b) { return promoteTypes(a, b); }
}  // namespace at

namespace torch {
using Dtype = ScalarType;
constexpr Dtype kUInt8 = kByte, kInt8 = kChar, kInt16 = kShort, kInt32 = kInt, kInt64 = kLong;
constexpr Dtype kFloat16 = kHalf, kFloat32 = kFloat, kFloat64 = kDouble;
constexpr Dtype kU8 = kByte, kU16 = kUInt16, kU32 = kUInt32, kU64 = kUInt64;
constexpr Dtype kI8 = kChar, kI16 = kShort, kI32 = kInt, kI64 = kLong, kF16 = kHalf, kF32 = kFloat, kF64 = kDouble;
}  // namespace torch
