// Launchers that lean on PyTorch's operators, lists of tensors, autograd and the stable ABI.
#include <ATen/Dispatch_v2.h>
#include <ATen/cuda/detail/IndexUtils.cuh>
#include <torch/csrc/stable/ops.h>
#include <torch/extension.h>

template <class T, size_t rank>
using Packed = torch::PackedTensorAccessor64<T, rank, torch::RestrictPtrTraits>;

template <class T>
__global__ void gate(Packed<T, 3> gates, Packed<T, 2> out) {
  const int64_t row = blockIdx.x;
  for (int64_t column = threadIdx.x; column < out.size(1); column += blockDim.x)
    out[row][column] = gates[row][0][column] * gates[row][1][column];
}

//= proved
//: free = ["n", "m"]
//: positive = ["n", "m"]
//: max_dim = 4096
//: tensors.x = { shape = ["n", 8], dtype = "float16", read = true }
//: tensors.state = { shape = ["n", "m"], dtype = "x" }
//: tensors.weights = { shape = ["2 * m", "m + 8"], dtype = "x" }
//: tensors.bias = { shape = ["2 * m"], dtype = "x" }
//: tensors.out = { shape = ["n", "m"], dtype = "x", allocation = 4, written = true }
std::vector<torch::Tensor> cell(torch::Tensor x, torch::Tensor state, torch::Tensor weights, torch::Tensor bias) {
  const auto joined = torch::cat({state, x * 2}, 1);
  const auto gates = torch::addmm(bias, joined, weights.t()).sigmoid_().reshape({x.size(0), 2, state.size(1)});
  auto out = torch::empty_like(state);
  AT_DISPATCH_V2(x.scalar_type(), "cell", AT_WRAP([&] {
    gate<scalar_t><<<x.size(0), 128>>>(gates.packed_accessor64<scalar_t, 3, torch::RestrictPtrTraits>(),
                                       out.packed_accessor64<scalar_t, 2, torch::RestrictPtrTraits>());
  }), AT_EXPAND(AT_FLOATING_TYPES), at::kHalf);
  return {out, gates.sum({0, 1})};
}

__global__ void mark(at::cuda::detail::TensorInfo<int, int64_t> ids, float* y) {
  y[ids.data[at::cuda::detail::IndexToOffset<int, int64_t, -1>::get(blockIdx.x, ids)]] = 1;
}

void mark_all(const at::Tensor& ids, const at::Tensor& y) {
  mark<<<ids.numel(), 1>>>(at::cuda::detail::getTensorInfo<int, int64_t>(ids.to(at::kInt)), y.data_ptr<float>());
}

struct Marking : torch::autograd::Function<Marking> {
  static at::Tensor forward(torch::autograd::AutogradContext* context, at::Tensor ids, at::Tensor y) {
    context->saved_data["count"] = ids.numel();
    const auto [sorted, order] = ids.sort();
    mark_all(sorted, y), mark_all(ids.index_select(0, order).clone(), y);
    return y;
  }
};

//= proved
//: free = ["n", "m"]
//: positive = ["n", "m"]
//: max_dim = 4096
//: tensors.ids = { shape = ["n"], dtype = "int64", values = "0 <= value < m" }
//: tensors.y = { shape = ["m"], dtype = "float32" }
void mark_sorted(at::Tensor ids, at::Tensor y) { Marking::apply(ids, y); }

//= refuted
//! out-of-bounds at n=2 m=1
//: free = ["n", "m"]
//: positive = ["n", "m"]
//: max_dim = 4096
//: tensors.ids = { shape = ["n"], dtype = "int64", values = "0 <= value < m" }
//: tensors.y = { shape = ["m"], dtype = "float32" }
void mark_first(at::Tensor ids, at::Tensor y) { mark_all(at::arange(ids.numel(), ids.options()), y); }

//= unknown
//: free = ["n", "m"]
//: positive = ["n", "m"]
//: max_dim = 4096
//: tensors.ids = { shape = ["n"], dtype = "int64", values = "0 <= value < m" }
//: tensors.y = { shape = ["m"], dtype = "float32" }
void mark_computed(at::Tensor ids, at::Tensor y) { mark_all(ids + 1, y); }

//= refuted
//! assertion at n=1 m=2
//: free = ["n", "m"]
//: positive = ["n", "m"]
//: max_dim = 4096
//: tensors.ids = { shape = ["n"], dtype = "int64", values = "0 <= value < m" }
//: tensors.y = { shape = ["m"], dtype = "float32" }
void select_from_itself(at::Tensor ids, at::Tensor y) { ids.index_select(0, ids); }

__global__ void clear(float* y) { y[blockIdx.x] = 0; }

void clear_like_first(at::TensorList all) {
  for (const at::Tensor& each : all) clear<<<all[0].numel(), 1>>>(each.data_ptr<float>());
}

//= proved
//: free = ["n", "m"]
//: positive = ["n", "m"]
//: max_dim = 4096
//: tensors.a = { shape = ["n"], dtype = "float32", written = true }
//: tensors.b = { shape = ["m"], dtype = "float32" }
//: objects.groups = { tensors = [["a"], ["b"]] }
void clear_groups(std::vector<std::vector<at::Tensor>> groups) {
  for (const auto& group : groups) clear_like_first(group);
}

//= proved
//: free = ["n", "m"]
//: positive = ["n", "m"]
//: max_dim = 4096
//: tensors.x = { shape = ["n", "m"], dtype = "float16" }
//: tensors.y = { shape = ["n"], dtype = "float32", allocation = 1, written = true }
torch::stable::Tensor cleared(const torch::stable::Tensor& x) {
  STD_TORCH_CHECK(x.scalar_type() == torch::headeronly::ScalarType::Half, "needs half");
  const torch::stable::accelerator::DeviceGuard guard(x.get_device_index());
  auto y = torch::stable::new_empty(x, {x.size(0)}, torch::headeronly::ScalarType::Float);
  clear<<<x.size(0), 1>>>(y.mutable_data_ptr<float>());
  STD_CUDA_KERNEL_LAUNCH_CHECK();
  return y;
}

STABLE_TORCH_LIBRARY_IMPL(styles, CUDA, library) { library.impl("cleared", TORCH_BOX(&cleared)); }
