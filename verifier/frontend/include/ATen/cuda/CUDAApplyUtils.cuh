#pragma once

#include <ATen/ceil_div.h>
#include <ATen/cuda/CUDAContext.h>

#include <ATen/cuda/Atomic.cuh>
#include <ATen/cuda/detail/IndexUtils.cuh>

namespace at::cuda {
template <class Integer>
C10_HOST_DEVICE Integer ATenCeilDiv(Integer a, Integer b) {
  return ceil_div(a, b);
}
}  // namespace at::cuda
