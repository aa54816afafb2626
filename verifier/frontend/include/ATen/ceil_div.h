#pragma once

#include <guardproof/torch/basics.h>

namespace at {
template <class Integer>
C10_HOST_DEVICE Integer ceil_div(Integer a, Integer b) {
  return (a + b - 1) / b;
}

template <class Integer>
C10_HOST_DEVICE Integer round_up(Integer a, Integer b) {
  return ceil_div(a, b) * b;
}
}  // namespace at
