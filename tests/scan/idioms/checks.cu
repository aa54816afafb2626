// Entries that check their tensors with ATen's helpers, and a dispatch on a power of two.
#include <c10/cuda/CUDAGuard.h>
#include <torch/extension.h>

using torch::Tensor;

__global__ void first_coordinates(float* o, const float* points) { o[blockIdx.x] = points[3l * blockIdx.x]; }
void checked_by_calls(Tensor o, Tensor like, Tensor points) {
  at::TensorArg o_arg{o, "o", 1}, like_arg{like, "like", 2}, points_arg{points, "points", 3};
  const int64_t batch = points.size(0), count = points.size(1);
  at::checkScalarTypes(__func__, points_arg, {at::kFloat, at::kInt});
  at::checkSize(__func__, like_arg, {batch, count});
  at::checkSize(__func__, points_arg, {batch, count, 3});
  at::checkSameSize(__func__, like_arg, o_arg);
  TORCH_CHECK(at::cuda::check_device({o, points}));
  c10::cuda::CUDACachingAllocator::raw_delete(nullptr);
  first_coordinates<<<batch, 1>>>(o.data_ptr<float>(), points.data_ptr<float>());
}

__global__ void weights_kernel(float* o, const float* w, int count) {
  for (int first = 0; first < count; first += 32) {
    const float weight = w[first + threadIdx.x];
    if (first + threadIdx.x < count) o[first + threadIdx.x] = weight;
  }
}
void read_before_its_test(Tensor o, Tensor w) {
  TORCH_CHECK(w.dim() == 1 && o.sizes() == w.sizes() && w.size(0) > 0 && w.size(0) < 4096);
  weights_kernel<<<1, 32>>>(o.data_ptr<float>(), w.data_ptr<float>(), w.size(0));
}

template <int Rows>
__global__ void rows_kernel(float* o, const float* x, int64_t width) {
  const int64_t row = blockIdx.x * int64_t(Rows) + threadIdx.y;
  for (int64_t c = threadIdx.x; c < width; c += 32) o[row * width + c] = x[row * width + c];
}
void rows_by_width(Tensor o, Tensor x) {
  const int64_t width = x.size(1), rows = width <= 64 ? 8 : width <= 512 ? 4 : 2, blocks = x.size(0) / rows;
  const dim3 block(32, rows);
  if (width <= 64) return rows_kernel<8><<<blocks, block>>>(o.data_ptr<float>(), x.data_ptr<float>(), width);
  if (width <= 512) return rows_kernel<4><<<blocks, block>>>(o.data_ptr<float>(), x.data_ptr<float>(), width);
  rows_kernel<2><<<blocks, block>>>(o.data_ptr<float>(), x.data_ptr<float>(), width);
}

__global__ void either_way_kernel(float* o) { o[blockIdx.x] = 0; }
__global__ void other_way_kernel(float* o) { o[blockIdx.x] = 1; }
void checked_one_way(torch::Tensor o, torch::Tensor x, bool is_naive) {
  if (is_naive) {
    TORCH_CHECK(o.size(0) == x.size(0));
    either_way_kernel<<<x.size(0), 1>>>(o.data_ptr<float>());
  } else {
    other_way_kernel<<<x.size(0), 1>>>(o.data_ptr<float>());
  }
}
