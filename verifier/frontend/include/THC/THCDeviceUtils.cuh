#pragma once

#include <ATen/ceil_div.h>
#include <ATen/cuda/DeviceUtils.cuh>

// PyTorch has dropped these, so some libraries bring their own. The empty pack makes those the better match.
template <class Number, class... None>
__host__ __device__ Number THCCeilDiv(Number a, Number b, None...) { return ::at::ceil_div(a, b); }
template <class Number, class... None>
__host__ __device__ Number THCRoundUp(Number a, Number b, None...) { return ::at::round_up(a, b); }
