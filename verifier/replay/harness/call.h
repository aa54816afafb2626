// Calls a function of the source with the values of a case. The generated driver includes this.
#pragma once

#include <type_traits>

namespace guardproof {

struct Value {
  unsigned long long bits;  // an integer, a bool or an address
  double real;
};

struct Returned {
  bool threw;
  bool failed;  // false, or an enum other than 0
  bool is_signed;
  unsigned long long bits;
};

// The bytes of a struct or an array, filled in one scalar at a time.
template <unsigned long long Size>
struct Object {
  alignas(256) unsigned char bytes[Size] = {};

  template <class Scalar>
  Object& put(unsigned long long offset, const Value& given) {
    const Scalar value = std::is_floating_point_v<Scalar> ? Scalar(given.real) : Scalar(given.bits);
    __builtin_memcpy(bytes + offset, &value, sizeof value);
    return *this;
  }

  Value address() { return {reinterpret_cast<unsigned long long>(bytes), 0}; }
};

template <class Type, bool IsObject = std::is_class_v<Type> || std::is_array_v<Type>>
struct Argument {
  Type* object;

  explicit Argument(const Value& given) : object(reinterpret_cast<Type*>(given.bits)) {}

  Type& get() { return *object; }
};

template <class Type>
using ArgumentFor = Argument<std::remove_cv_t<std::remove_reference_t<Type>>>;

template <class Type>
struct Argument<Type, false> {
  Type value;

  explicit Argument(const Value& given) {
    if constexpr (std::is_pointer_v<Type>) value = reinterpret_cast<Type>(given.bits);
    else if constexpr (std::is_floating_point_v<Type>) value = static_cast<Type>(given.real);
    else value = static_cast<Type>(given.bits);
  }

  Type& get() { return value; }
};

template <class Type>
Returned returned(const Type& value) {
  if constexpr (std::is_enum_v<Type>) {
    Returned result = returned(static_cast<std::underlying_type_t<Type>>(value));
    result.failed = result.bits != 0;
    return result;
  } else if constexpr (std::is_integral_v<Type>) {
    return {false, std::is_same_v<Type, bool> && !value, std::is_signed_v<Type>,
            static_cast<unsigned long long>(value)};
  } else {
    return {};
  }
}

template <class Result, class... Parameters, class... Values>
Returned call(Result (*function)(Parameters...), const Values&... values) {
  try {
    if constexpr (std::is_void_v<Result>) {
      function(static_cast<Parameters>(ArgumentFor<Parameters>(values).get())...);
      return {};
    } else {
      return returned(function(static_cast<Parameters>(ArgumentFor<Parameters>(values).get())...));
    }
  } catch (...) {
    return {true, true, false, 0};
  }
}

template <class... Parameters>
struct Overload {
  template <class Result>
  static constexpr auto of(Result (*function)(Parameters...)) {
    return function;
  }
};

}  // namespace guardproof

extern "C" {
void guardproof_setup(guardproof::Returned* result);
bool guardproof_guard(const guardproof::Value* values);
void guardproof_entry(const guardproof::Value* values, guardproof::Returned* result);
}
