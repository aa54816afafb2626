// Indices that leave a row, and walks that are meant to.
#include "everyday.cuh"

//= proved
namespace flat_walks {
__global__ void k() {
  __shared__ float tile[8][32];
  tile[0][threadIdx.x] = 0, (&tile[0][0])[threadIdx.x] = 1;
}
void run() { k<<<1, 256>>>(); }
}

//= proved
//~ out-of-bounds
//: positive = ["n"]
//: buffers.y = "1"
namespace row_pointer {
__global__ void k(float* y, int n) {
  __shared__ float t[16][16];
  float* row = t[threadIdx.x];
  for (int c = 0; c < n; ++c) row[c] = 1;
}
void run(float* y, int n) {
  if (n > SLIP(16, 17)) return;
  k<<<1, 4>>>(y, n);
}
}

//= proved
//~ out-of-bounds
//: positive = ["n"]
//: buffers.y = "1"
namespace row_by_reference {
__global__ void k(float* y, int n) {
  __shared__ float t[16][16];
  auto& row = t[threadIdx.x];
  row[n - 1] = 1;
}
void run(float* y, int n) {
  if (n > SLIP(16, 17)) return;
  k<<<1, 4>>>(y, n);
}
}

//= proved
//~ out-of-bounds
//: positive = ["n"]
//: buffers.y = "1"
namespace row_as_array_parameter {
template <int N>
__device__ void fill(float (&row)[N], int n) {
  for (int i = 0; i < n; ++i) row[i] = 0;
}
__global__ void k(float* y, int n) {
  __shared__ float t[16][16];
  fill(t[threadIdx.x], n);
}
void run(float* y, int n) {
  if (n > SLIP(16, 17)) return;
  k<<<1, 4>>>(y, n);
}
}

//= proved
//~ out-of-bounds
//: positive = ["n"]
//: buffers.y = "1"
namespace double_buffer_pointer {
__global__ void k(float* y, int n) {
  __shared__ float t[3][64];
  for (int s = 0; s < 2; ++s) *(t[s] + threadIdx.x) = 1;
}
void run(float* y, int n) {
  if (n > SLIP(64, 65)) return;
  k<<<1, n>>>(y, n);
}
}

//= proved
//: positive = ["n"]
//: buffers.y = "1"
//: allow = [{ kind = "race", function = "k", reason = "any thread may win" }]
namespace blocks_of_rows_are_walked {
__global__ void k(float* y) {
  __shared__ float t[16][8];
  float* mine = &t[threadIdx.y * 4][0];
  mine[threadIdx.x] = 0;
  float* row = t[threadIdx.y];
  for (int r = 0; r < 4; ++r) row[r * 8 + 1] = 1;
}
void run(float* y, int n) { k<<<1, dim3(32, 4)>>>(y); }
}
