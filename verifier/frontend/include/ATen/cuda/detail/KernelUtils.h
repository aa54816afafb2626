// The grid-stride loop of PyTorch's own kernels, and its grid.
#pragma once

#include <guardproof/torch/basics.h>

// The counter is 64-bit, so that its last step cannot overflow.
#define CUDA_KERNEL_LOOP_TYPE(index, count, Index)                                               \
  for (int64_t guardproof_##index = static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x; \
       guardproof_##index < (count); guardproof_##index += blockDim.x * gridDim.x)               \
    if (Index index = guardproof_##index; false) {                                               \
    } else
#define CUDA_KERNEL_LOOP(index, count) CUDA_KERNEL_LOOP_TYPE(index, count, int)

namespace at::cuda::detail {
constexpr int CUDA_NUM_THREADS = 1024;

inline int GET_BLOCKS(int64_t count, int64_t threads = CUDA_NUM_THREADS) {
  TORCH_CHECK(count > 0);
  const int64_t blocks = (count - 1) / threads + 1;
  TORCH_CHECK(blocks <= INT32_MAX);
  return static_cast<int>(blocks);
}
}  // namespace at::cuda::detail
