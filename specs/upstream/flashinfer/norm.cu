#include <flashinfer/norm.cuh>

cudaError_t rmsnorm(half* input, half* weight, half* output, uint32_t batch_size, uint32_t d,
                    uint32_t stride_input, uint32_t stride_output) {
  return flashinfer::norm::RMSNorm(input, weight, output, batch_size, d, stride_input, stride_output);
}

cudaError_t fused_add_rmsnorm(half* input, half* residual, half* weight, uint32_t batch_size, uint32_t d,
                              uint32_t stride_input, uint32_t stride_residual) {
  return flashinfer::norm::FusedAddRMSNorm(input, residual, weight, batch_size, d, stride_input, stride_residual);
}
