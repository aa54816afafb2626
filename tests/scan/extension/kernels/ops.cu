#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>

#include "ops.h"

static unsigned blocks(int64_t n) { return std::min<int64_t>((n + 255) / 256, 1024); }

template <class T>
__global__ void scale_kernel(T* out, const T* x, int64_t n) {
  for (int64_t i = blockIdx.x * 256ll + threadIdx.x; i < n; i += gridDim.x * 256ll) out[i] = x[i] * 2;
}

void scale(torch::Tensor& out, const torch::Tensor& x) {
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "scale", [&] {
    scale_kernel<<<blocks(x.numel()), 256>>>((scalar_t*)out.data_ptr(), x.data_ptr<scalar_t>(), x.numel());
  });
}

void scale_checked(torch::Tensor& out, const torch::Tensor& x) {
  TORCH_CHECK(x.is_cuda() && out.is_cuda() && x.is_contiguous() && out.is_contiguous());
  TORCH_CHECK(out.numel() >= x.numel());
  if (x.numel() == 0) return;
  const at::cuda::OptionalCUDAGuard guard(device_of(x));
  scale_kernel<<<blocks(x.numel()), 256>>>(out.data_ptr<float>(), x.data_ptr<float>(), x.numel());
}

__global__ void rows_kernel(float* out, const float* x, int cols) {
  const int row = blockIdx.x;
  const int start = row * cols;
  for (int col = threadIdx.x; col < cols / 2; col += 64)
    out[start + col] = x[start + col];
}

void scale_rows(torch::Tensor& out, const torch::Tensor& x) {
  rows_kernel<<<x.size(0), 64>>>(out.data_ptr<float>(), x.data_ptr<float>(), x.size(1));
}

__global__ void lookup_kernel(float* out, const float* table, const int64_t* ids, int64_t width) {
  const int64_t id = ids[blockIdx.x];
  for (int64_t k = threadIdx.x; k < width; k += 32) out[blockIdx.x * width + k] = table[id * width + k];
}

void lookup(torch::Tensor& out, const torch::Tensor& table, const torch::Tensor& ids) {
  lookup_kernel<<<ids.size(0), 32>>>(out.data_ptr<float>(), table.data_ptr<float>(), ids.data_ptr<int64_t>(),
                                     table.size(1));
}

__global__ void no_tail_kernel(float* out, const float* x) {
  const int64_t i = blockIdx.x * 256ll + threadIdx.x;
  out[i] = x[i];
}

void no_tail(torch::Tensor& out, const torch::Tensor& x) {
  no_tail_kernel<<<(x.size(0) + 255) / 256, 256>>>(out.data_ptr<float>(), x.data_ptr<float>());
}

__global__ void copy_kernel(float* out, const float* x, int64_t stride, int64_t cols) {
  const float4* from = reinterpret_cast<const float4*>(x + blockIdx.x * stride);
  float4* to = reinterpret_cast<float4*>(out + blockIdx.x * cols);
  for (int64_t k = threadIdx.x; k < cols / 4; k += 32) to[k] = from[k];
}

void copy_rows(torch::Tensor& out, const torch::Tensor& x) {
  TORCH_CHECK(x.dim() == 2 && x.size(1) % 4 == 0);
  copy_kernel<<<x.size(0), 32>>>(out.data_ptr<float>(), x.data_ptr<float>(), x.stride(0), x.size(1));
}

__global__ void pool_kernel(float* out, const float* maps, const float* boxes, int64_t pixels) {
  const int64_t image = boxes[blockIdx.x * 5ll];
  out[blockIdx.x] = maps[image * pixels + pixels - 1] * boxes[blockIdx.x * 5ll + 4];
}

void pool(torch::Tensor& out, const torch::Tensor& maps, const torch::Tensor& boxes) {
  pool_kernel<<<boxes.size(0), 1>>>(out.data_ptr<float>(), maps.data_ptr<float>(), boxes.data_ptr<float>(),
                                    maps.size(1));
}

__global__ void segment_kernel(float* out, const float* x, const int* starts) {
  float sum = 0;
  for (int k = starts[blockIdx.x]; k < starts[blockIdx.x + 1]; ++k) sum += x[k];
  out[blockIdx.x] = sum;
}

void segments(torch::Tensor& out, const torch::Tensor& x, const torch::Tensor& starts) {
  segment_kernel<<<out.size(0), 1>>>(out.data_ptr<float>(), x.data_ptr<float>(), starts.data_ptr<int>());
}

torch::Tensor doubled(const torch::Tensor& x) {
  torch::Tensor out = torch::empty_like(x);
  scale_kernel<<<blocks(x.numel()), 256>>>(out.data_ptr<float>(), x.data_ptr<float>(), x.numel() / 4 * 4);
  return out;
}

template <int step>
__global__ void mode_kernel(float* x, const float* bias) {
  x[blockIdx.x] += bias ? bias[blockIdx.x] : step;
}

void by_mode(torch::Tensor& x, const std::string& mode, std::optional<torch::Tensor> bias) {
  const float* given = bias ? bias->data_ptr<float>() : nullptr;
  if (mode == "up") mode_kernel<1><<<x.size(0), 1>>>(x.data_ptr<float>(), given);
  else if (mode == "down") mode_kernel<-1><<<x.size(0), 1>>>(x.data_ptr<float>(), given);
  else TORCH_CHECK(false, "unknown mode");
}
