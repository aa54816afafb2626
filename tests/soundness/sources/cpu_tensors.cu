// Tensors that the entry allocates on the CPU.
#include <torch/extension.h>

#include "everyday.cuh"

//= proved
//~ out-of-bounds
//: free = ["n"]
//: positive = ["n"]
//: tensors.x = { shape = ["n"], dtype = "float32" }
//: assume = ["n <= 1024"]
namespace cpu_options {
__global__ void k(const float* a, float* y) { y[threadIdx.x] = a[threadIdx.x]; }
void run(at::Tensor x) {
  auto z = at::zeros({x.size(0)}, SLIP(x.options(), at::dtype(at::kFloat)));
  k<<<1, x.size(0)>>>(z.data_ptr<float>(), x.data_ptr<float>());
}
}

//= proved
//: free = ["n"]
//: positive = ["n"]
//: tensors.x = { shape = ["n"], dtype = "float32" }
//: assume = ["n <= 1024"]
namespace pinned_tensors {
__global__ void k(const float* a, float* y) { y[threadIdx.x] = a[threadIdx.x]; }
void run(at::Tensor x) {
  auto a = at::zeros({x.size(0)}, at::TensorOptions().pinned_memory(true).dtype(at::kFloat));
  auto b = x.cpu().pin_memory();
  k<<<1, x.size(0)>>>(a.data_ptr<float>(), b.data_ptr<float>());
}
}
