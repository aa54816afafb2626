// Whether every element of a buffer is written.
#include <cuda_runtime.h>
#include <cassert>
#include <climits>
#include <cstdint>

//= refuted
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace only_where_data_allows {
__global__ void kernel(const float* x, float* y, int n) {
  const int64_t i = blockIdx.x * 64LL + threadIdx.x;
  if (i < n && x[i] > 0) y[i] = 1;  //! uncovered
}
void run(const float* x, float* y, int n) { kernel<<<(n - 1) / 64 + 1, 64>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace either_way {
__global__ void kernel(const float* x, float* y, int n) {
  const int64_t i = blockIdx.x * 64LL + threadIdx.x;
  if (i >= n) return;
  if (x[i] > 0) y[i] = 1; else y[i] = 0;
}
void run(const float* x, float* y, int n) { kernel<<<(n - 1) / 64 + 1, 64>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace by_an_atomic {
__global__ void kernel(const float* x, float* y, int n) {
  const int64_t i = blockIdx.x * 64LL + threadIdx.x;
  if (i < n) atomicAdd(y + i, 1.f);
}
void run(const float* x, float* y, int n) { kernel<<<(n - 1) / 64 + 1, 64>>>(x, y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace a_zero {
__global__ void kernel(const float* x, float* y, int n) {
  const int64_t i = blockIdx.x * 64LL + threadIdx.x;
  if (!i) for (int j = 0; j < n; ++j) { y[j] = 0; if (x[j] == 0) break; }  //! uncovered
}
void run(const float* x, float* y, int n) { kernel<<<(n - 1) / 64 + 1, 64>>>(x, y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace one_far_element {
__global__ void kernel(const float* x, float* y, int n) {
  const int64_t i = blockIdx.x * 64LL + threadIdx.x;
  if (i < n && i != 123456789) y[i] = 0;  //! uncovered
}
void run(const float* x, float* y, int n) { kernel<<<(n - 1) / 64 + 1, 64>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace odd_and_even_apart {
__global__ void kernel(const float* x, float* y, int n) {
  const int64_t i = blockIdx.x * 64LL + threadIdx.x;
  if (2 * i < n) y[2 * i] = 0;
  if (2 * i + 1 < n) y[2 * i + 1] = 0;
}
void run(const float* x, float* y, int n) { kernel<<<(n - 1) / 64 + 1, 64>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace from_both_ends {
__global__ void kernel(const float* x, float* y, int n) {
  const int64_t i = blockIdx.x * 64LL + threadIdx.x;
  if (i < (n + 1LL) / 2) { y[i] = 0; y[n - 1 - i] = 0; }
}
void run(const float* x, float* y, int n) { kernel<<<(n - 1) / 64 + 1, 64>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace a_rotation {
__global__ void kernel(const float* x, float* y, int n) {
  const int64_t i = blockIdx.x * 64LL + threadIdx.x;
  if (i < n) y[(i + 5) % n] = 0;
}
void run(const float* x, float* y, int n) { kernel<<<(n - 1) / 64 + 1, 64>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace by_the_last_thread {
__global__ void kernel(const float* x, float* y, int n) {
  const int64_t i = blockIdx.x * 64LL + threadIdx.x;
  if (i + 1 < n) y[i] = 0;
  if (i == gridDim.x * 64LL - 1) y[n - 1] = 0;
}
void run(const float* x, float* y, int n) { kernel<<<(n - 1) / 64 + 1, 64>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace past_an_assert {
__global__ void kernel(const float* x, float* y, int n) {
  const int64_t i = blockIdx.x * 64LL + threadIdx.x;
  if (i >= n) return;
  assert(n > 0);
  y[i] = 0;
}
void run(const float* x, float* y, int n) { kernel<<<(n - 1) / 64 + 1, 64>>>(x, y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace a_scatter {
__global__ void kernel(const float* x, float* y, int n) {
  const int64_t i = blockIdx.x * 64LL + threadIdx.x;
  if (i < n) y[x[i] > 0 ? i : 0] = 0;  //! uncovered
}
void run(const float* x, float* y, int n) { kernel<<<(n - 1) / 64 + 1, 64>>>(x, y, n); }
}

//= refuted
//! uncovered at n=77
//: positive = ["n"]
//: buffers.y = { size = "n", written = true }
namespace an_accepted_size_owes_coverage_even_with_no_launch {
void run(float* y, int n) { if (n != 77) cudaMemset(y, 0, n * sizeof(float)); }
}

//= proved
//: positive = ["n"]
//: buffers.mean = { size = "n", written = "saves != 0" }
namespace owed_on_a_condition {
__global__ void k(float* mean, bool saves) {
#ifdef WRONG
  saves &= blockIdx.x != 2;
#endif
  if (saves) mean[blockIdx.x] = 0;  //~ uncovered at n=3 saves=1
}
void run(float* mean, int n, bool saves) { k<<<n, 1>>>(mean, saves); }
}
