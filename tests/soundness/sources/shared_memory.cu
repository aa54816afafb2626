// Indices that pass through memory which other threads, launches or passes change.
#include "everyday.cuh"

//= refuted out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = "n"
//: buffers.ids = "n"
namespace stale_first_read {
__global__ void k(float* y, int* ids, int n) {
  int a = ids[0];
  if (a < 0 || a >= n) return;
  ids[0] = n;
  y[ids[0]] = 0;
}
void run(float* y, int* ids, int n) { k<<<1, 1>>>(y, ids, n); }
}

//= refuted out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = "n"
//: buffers.ids = "n"
namespace reread_after_other_thread {
__global__ void k(float* y, int* ids, int n) {
  int a = ids[0];
  __syncthreads();
  if (threadIdx.x == 1) ids[0] = n;
  __syncthreads();
  if (threadIdx.x == 0 && a >= 0 && a < n) y[ids[0]] = 0;
}
void run(float* y, int* ids, int n) { k<<<1, 2>>>(y, ids, n); }
}

//= refuted assertion
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = "n"
//: buffers.ids = { size = "n", values = "0 <= value < n" }
namespace memset_changes_index {
__global__ void k(float* y, int* ids, int n) { y[ids[0]] = 0; }
void run(float* y, int* ids, int n) {
  cudaMemset(ids, 1, 4);
  k<<<1, 1>>>(y, ids, n);
}
}

//= refuted assertion
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = "n"
//: buffers.ids = { size = "n", values = "0 <= value < n" }
namespace atomic_changes_index {
__global__ void k(float* y, int* ids, int n) {
  atomicAdd(ids, 1);
  y[ids[0]] = 0;
}
void run(float* y, int* ids, int n) { k<<<1, 1>>>(y, ids, n); }
}

//= refuted out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = "n"
namespace device_global_counter {
__device__ int next = 0;
__global__ void k(float* y) { y[atomicAdd(&next, 1)] = 0; }
void run(float* y, int n) {
  k<<<n, 1>>>(y);
  k<<<1, 1>>>(y);
}
}

//= refuted out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = "n"
namespace counter_in_host_loop {
__global__ void k(float* y, int* c) { y[atomicAdd(c, 1)] = 0; }
void run(float* y, int n) {
  int* c;
  cudaMalloc(&c, 4);
  cudaMemset(c, 0, 4);
  for (int i = 0; i <= n; ++i) k<<<1, 1>>>(y, c);
}
}

//= refuted out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = "n"
namespace counter_second_axis {
__global__ void k(float* y, int* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[atomicAdd(c, 1)] = 0;
}
void run(float* y, int n) {
  int* c;
  cudaMalloc(&c, 4);
  cudaMemset(c, 0, 4);
  k<<<dim3((n + 3) / 4, 2), 4>>>(y, c, n);
}
}

//= refuted out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = "n"
//: buffers.ids = "n"
namespace initialised_by_short_kernel {
__global__ void fill(int* ids, int n) {
  int i = blockIdx.x * 4 + threadIdx.x;
  if (i < n - 1) ids[i] = i;
}
__global__ void k(float* y, int* ids) { y[ids[blockIdx.x]] = 0; }
void run(float* y, int* ids, int n) {
  fill<<<(n + 3) / 4, 4>>>(ids, n);
  k<<<n, 1>>>(y, ids);
}
}

//= refuted out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = "n"
namespace constant_memory {
__constant__ int offset = 0;
__global__ void k(float* y) { y[offset] = 0; }
void run(float* y, int n) {
  cudaMemcpyToSymbol(offset, &n, 4);
  k<<<1, 1>>>(y);
}
}

//= refuted out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = "n"
namespace shuffle_after_guard {
__global__ void k(float* y, int n) {
  int i = threadIdx.x;
  if (i < n) y[i] = 0;
  int j = __shfl_xor_sync(~0u, i, 1);
  if (i < n) y[j] = 0;
}
void run(float* y, int n) { k<<<1, 32>>>(y, n); }
}

//= refuted out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = "n"
namespace local_array_store_in_loop {
__global__ void k(float* y, int n) {
  int a[100] = {};
  for (int i = 0; i < n && i < 100; ++i) {
    y[a[7]] = 0;
    a[i] = n;
  }
}
void run(float* y, int n) { k<<<1, 1>>>(y, n); }
}

//= refuted out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = "n"
//: buffers.ids = { size = "2", values = "0 <= value < n", sorted = true }
namespace sorted_after_store {
__global__ void k(float* y, int* ids) {
  ids[1] = 0;
  y[ids[1] - ids[0]] = 0;
}
void run(float* y, int* ids, int n) { k<<<1, 1>>>(y, ids); }
}

//= refuted out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = "n"
namespace circular_stores {
__global__ void k(float* y, int n) {
  __shared__ int s[2];
  s[threadIdx.x] = n;
  __syncthreads();
  int v = s[1 - threadIdx.x];
  y[v] = 0;
  __syncthreads();
  s[threadIdx.x] = v;
}
void run(float* y, int n) { k<<<1, 2>>>(y, n); }
}

//= refuted out-of-bounds
//: positive = ["n"]
//: buffers.y = "n"
//: buffers.slot = "64"
namespace own_store_replaced_by_another_thread {
__global__ void k(float* y, int* slot, int n) {
  slot[threadIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x == 1) slot[0] = n;
  __syncthreads();
  y[slot[threadIdx.x]] = 0;
}
void run(float* y, int* slot, int n) { k<<<1, 64>>>(y, slot, n); }
}

//= refuted out-of-bounds
//: positive = ["n"]
//: buffers.y = "n"
//: buffers.slot = "1"
namespace own_store_in_a_loop_that_may_not_run {
__global__ void k(float* y, int* slot, int n) {
  for (int i = 1; i < n; ++i) *slot = 0;
  y[*slot] = 0;
}
void run(float* y, int* slot, int n) { k<<<1, 1>>>(y, slot, n); }
}

//= proved
//~ out-of-bounds
//: positive = ["n"]
//: buffers.x = "64"
//: buffers.y = "n"
namespace argmax_moves_indices {
__global__ void k(const float* x, float* y, int n) {
  __shared__ int at[64];
  const int t = threadIdx.x;
  at[t] = t % n;
  __syncthreads();
  if (t < 32) {
    const int a = at[t], b = at[t + 32];
    at[t] = x[t + 32] >= x[t] ? b + SLIP(0, 1) : a;
  }
  __syncthreads();
  y[at[0]] = 0;
}
void run(const float* x, float* y, int n) { k<<<1, 64>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 1024"]
//: buffers.y = "n"
namespace device_counter_reset_by_the_host {
__device__ int next;
__global__ void k(float* y) { y[atomicAdd(&next, 1)] = 0; }
void run(float* y, int n) {
  int zero = 0;
  cudaMemcpyToSymbol(next, &zero, 4);
  k<<<1, n>>>(y);
}
}
