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

template <class Type>
struct Argument {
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
      function(static_cast<Parameters>(Argument<std::decay_t<Parameters>>(values).get())...);
      return {};
    } else {
      return returned(function(static_cast<Parameters>(Argument<std::decay_t<Parameters>>(values).get())...));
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
