// Unwritten values whose findings are also replayed.
#include <mma.h>

#include "everyday.cuh"

//= proved
//~ uninitialised
//: positive = ["n"]
//: assume = ["n <= 1024"]
//: buffers.y = "n"
namespace local_in_each_iteration {
__global__ void k(float* y, int n) {
  for (int i = 0; i < n; ++i) {
    float v;
    if (SLIP(true, i == 0)) v = 1;
    y[i] = v;
  }
}
void run(float* y, int n) { k<<<1, 1>>>(y, n); }
}

//= proved
//~ uninitialised
//: positive = ["n"]
//: assume = ["n <= 1024"]
//: buffers = { x = "256", y = "256" }
namespace fragment_not_filled {
__global__ void k(const half* x, float* y, int n) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> c;
  if (SLIP(true, n > 1)) fill_fragment(c, 0.f);
  load_matrix_sync(a, x, 16);
  load_matrix_sync(b, x, 16);
  mma_sync(c, a, b, c);
  store_matrix_sync(y, c, 16, mem_row_major);
}
void run(const half* x, float* y, int n) { k<<<1, 32>>>(x, y, n); }
}

//= proved
//~ uncovered
//: positive = ["n"]
//: assume = ["n <= 32"]
//: buffers = { x = { size = "n", read = true }, y = "n" }
namespace unread_and_so_unwritten {
__global__ void k(const float* x, float* y, int n) {
  __shared__ float tile[32];
  if (threadIdx.x + SLIP(0, 1) < n) tile[threadIdx.x] = x[threadIdx.x];
  y[threadIdx.x] = tile[threadIdx.x];
}
void run(const float* x, float* y, int n) { k<<<1, n>>>(x, y, n); }
}
