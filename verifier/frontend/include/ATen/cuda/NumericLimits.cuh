#pragma once

#include <guardproof/torch/numbers.h>

namespace at {
template <class Number>
struct numeric_limits {
  using standard = std::numeric_limits<Number>;
  static C10_HOST_DEVICE Number lowest() { return standard::lowest(); }
  static C10_HOST_DEVICE Number max() { return standard::max(); }
  static C10_HOST_DEVICE Number lower_bound() { return standard::has_infinity ? Number(-standard::infinity()) : lowest(); }
  static C10_HOST_DEVICE Number upper_bound() { return standard::has_infinity ? standard::infinity() : max(); }
};
}  // namespace at
