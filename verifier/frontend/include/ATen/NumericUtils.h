#pragma once

#include <guardproof/torch/numbers.h>

namespace at {
template <class Number>
C10_HOST_DEVICE bool _isnan(Number value) {
  return value != value;
}

template <class Number>
C10_HOST_DEVICE bool _isinf(Number value) {
  return !std::is_integral_v<Number> && __builtin_isinf(static_cast<double>(value));
}
}  // namespace at
