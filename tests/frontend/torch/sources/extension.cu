// An extension as they are commonly written. A comment names the fault that a line holds.
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/extension.h>

#include <ATen/cuda/Atomic.cuh>

#define CHECK_INPUT(x) TORCH_CHECK(x.is_cuda() && x.is_contiguous(), #x " must be contiguous, not ", x.sizes())
#define CHECK_SHAPE(x, ...) TORCH_CHECK(x.sizes() == torch::IntArrayRef({__VA_ARGS__}), #x " has a wrong shape")
#define DISPATCH_16_BITS(type, name, ...)                                       \
  AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE(at::ScalarType::Half, __VA_ARGS__) \
                                     AT_DISPATCH_CASE(at::ScalarType::BFloat16, __VA_ARGS__))

template <class scalar_t, class index_t>
__global__ void scale_rows(scalar_t* out, const scalar_t* x, const scalar_t* bias, index_t stride, int hidden) {
  const index_t row = static_cast<int>(blockIdx.x);
  for (int64_t i = threadIdx.x; i < hidden; i += blockDim.x) {
    const scalar_t value = x[row * stride + i];  // row offset
    out[int64_t(row) * hidden + i] = bias ? value * 2 + bias[i] : -value;
  }
}

template <class index_t>
void scale(torch::Tensor& out, const torch::Tensor& x, const std::optional<torch::Tensor>& bias) {
  CHECK_INPUT(out);
  TORCH_CHECK(x.stride(-1) == 1);
  int hidden = x.size(-1);
  const int64_t rows = x.numel() / hidden;
  if (bias) CHECK_SHAPE(bias.value(), hidden);
  const at::cuda::OptionalCUDAGuard guard(device_of(x));
  const cudaStream_t stream = at::cuda::getCurrentCUDAStream();
  DISPATCH_16_BITS(x.scalar_type(), "scale", [&] {
    scale_rows<scalar_t, index_t><<<rows, std::min(hidden, 1024), 0, stream>>>(
        out.data_ptr<scalar_t>(), x.data_ptr<scalar_t>(), bias ? bias->data_ptr<scalar_t>() : nullptr, x.stride(0),
        hidden);
  });
  C10_CUDA_KERNEL_LAUNCH_CHECK();
}

void scale_wide(torch::Tensor& out, const torch::Tensor& x, const std::optional<torch::Tensor>& bias) {
  scale<int64_t>(out, x, bias);
}

void scale_narrow(torch::Tensor& out, torch::Tensor x, c10::optional<at::Tensor> bias) { scale<int>(out, x, bias); }

torch::Tensor scale_any(torch::Tensor x) {
  auto rows = x.contiguous().view({-1, x.size(-1)});
  TORCH_CHECK(rows.size(0) < (1ll << 31));
  auto out = torch::empty_like(rows);
  scale<int64_t>(out, rows, std::nullopt);
  return out.view(x.sizes());
}

template <class scalar_t>
__global__ void sum_rows(const torch::PackedTensorAccessor32<scalar_t, 2, torch::RestrictPtrTraits> x,
                         torch::PackedTensorAccessor32<scalar_t, 1, torch::RestrictPtrTraits> sums) {
  const int64_t row = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (row >= x.size(0)) return;
  at::acc_type<scalar_t, true> sum = 0;
  for (int i = 0; i < x.size(1); ++i) sum += x[row][i];
  sums[row] = sum;  // the only store
}

std::vector<torch::Tensor> row_sums(const torch::Tensor& x, const std::string& rounding) {
  TORCH_CHECK_EQ(x.dim(), 2) << "a matrix is needed";
  auto sums = torch::empty({x.size(0)}, x.options());
  const int64_t blocks = rounding == "up" ? (x.size(0) + 255) / 256 : std::max<int64_t>(x.size(0) / 256, 1);
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.type(), "row_sums", ([&] {
    sum_rows<scalar_t><<<blocks, 256>>>(x.packed_accessor32<scalar_t, 2, torch::RestrictPtrTraits>(),
                                        sums.packed_accessor32<scalar_t, 1, torch::RestrictPtrTraits>());
  }));
  return {sums};
}

__global__ void count_ids(const int64_t* ids, int* counts, int64_t n) {
  const int64_t i = blockIdx.x * 128ll + threadIdx.x;
  if (i < n) gpuAtomicAdd(counts + ids[i], 1);  // indexed by contents
}

bool can_count(const at::Tensor& ids) { return ids.numel() > 0; }

at::Tensor histogram(const at::Tensor& ids, int64_t bins, std::optional<int64_t> spare) {
  auto counts = torch::zeros({bins + spare.value_or(0)}, torch::dtype(torch::kInt32).device(ids.device()));
  count_ids<<<(ids.numel() + 127) / 128, 128>>>(ids.data_ptr<int64_t>(), counts.data_ptr<int>(), ids.numel());
  return counts;
}

at::Tensor rolled_histogram(const at::Tensor& ids, int64_t bins) {
  return histogram(ids.roll(1), bins, {});
}

at::Tensor filled(at::IntArrayRef size, at::ScalarType dtype, const at::Scalar& value,
                  std::optional<at::Generator> generator) {
  TORCH_CHECK(size.size() == 2 && size[1] % 4 == 0 && !generator);
  return at::empty(size, at::device(at::kCUDA).dtype(dtype)).fill_(value.toDouble());
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.doc() = "an extension";
  m.def("scale", &scale_wide, "Scales rows", py::arg("out"), py::arg("x"), py::arg("bias") = py::none(),
        py::call_guard<py::gil_scoped_release>());
}

TORCH_LIBRARY(extension, ops) { ops.def("row_sums(Tensor x, str rounding) -> Tensor[]"); }
TORCH_LIBRARY_IMPL(extension, CUDA, ops) { ops.impl("row_sums", torch::kCUDA, TORCH_FN(row_sums)); }
