#pragma once

#include <ATen/ceil_div.h>
#include <ATen/cuda/DeviceUtils.cuh>

// PyTorch has dropped these, so some libraries bring their own. Any such one is a better match.
template <class... Number>
__host__ __device__ auto THCCeilDiv(Number... numbers) { return ::at::ceil_div(numbers...); }
template <class... Number>
__host__ __device__ auto THCRoundUp(Number... numbers) { return ::at::round_up(numbers...); }
