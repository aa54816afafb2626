#pragma once

#include <ATen/cuda/detail/TensorInfo.cuh>

namespace at::native {
inline bool canUse32BitIndexMath(const Tensor& tensor, int64_t limit = INT32_MAX) {
  if (tensor.numel() >= limit) return false;
  return tensor.numel() == 0 ? limit > 0 : tensor.body().shape.span() - 1 < limit;
}
}  // namespace at::native

namespace at::cuda::detail {
using at::native::canUse32BitIndexMath;
}
