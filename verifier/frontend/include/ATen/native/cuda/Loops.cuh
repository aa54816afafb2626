// TensorIterator's kernels are PyTorch's own. Code that uses them compiles, and is not modelled.
#pragma once

#include <ATen/cuda/CUDAContext.h>
#include <thrust/tuple.h>

#define GPU_LAMBDA __host__ __device__

namespace at {
struct TensorIterator {
  ScalarType dtype(int = 0) const GUARDPROOF_TORCH_UNMODELLED(TensorIterator)
  ScalarType common_dtype() const { return dtype(); }
  int64_t numel() const GUARDPROOF_TORCH_UNMODELLED(TensorIterator)
  Tensor output(int = 0) const GUARDPROOF_TORCH_UNMODELLED(TensorIterator)
};
using TensorIteratorBase = TensorIterator;

struct TensorIteratorConfig {
#define GUARDPROOF_ROW(name) \
  TensorIteratorConfig& name(::__guardproof::torch::Any) { return *this; }
  GUARDPROOF_ROW(add_const_input) GUARDPROOF_ROW(add_input) GUARDPROOF_ROW(add_output)
  GUARDPROOF_ROW(cast_common_dtype_to_outputs) GUARDPROOF_ROW(check_all_same_dtype)
  GUARDPROOF_ROW(promote_inputs_to_common_dtype) GUARDPROOF_ROW(resize_outputs) GUARDPROOF_ROW(set_check_mem_overlap)
#undef GUARDPROOF_ROW
  TensorIterator build() GUARDPROOF_TORCH_UNMODELLED(TensorIterator)
};

namespace native {
inline void gpu_kernel(GUARDPROOF_TORCH_ARGUMENTS) GUARDPROOF_TORCH_UNMODELLED(gpu_kernel)
inline void gpu_kernel_multiple_outputs(GUARDPROOF_TORCH_ARGUMENTS) { gpu_kernel(); }
inline void gpu_kernel_with_scalars(GUARDPROOF_TORCH_ARGUMENTS) { gpu_kernel(); }
}  // namespace native
}  // namespace at
