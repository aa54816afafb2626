// Where memory lies, how long it lives, and what earlier calls leave.
#include "everyday.cuh"

#include <thrust/device_ptr.h>

#include <vector>

__global__ void clear(float* y, int n) { y[n - 1] = 0; }

//= refuted out-of-bounds
//: positive = ["n"]
namespace vector_in_a_kernel {
void run(int n) {
  std::vector<float> host(4);
  clear<<<1, 1>>>(host.data(), 4);
}
}

//= proved
//~ out-of-bounds
//: positive = ["n"]
namespace managed_on_the_host {
void run(int n) {
  float* p;
#ifdef WRONG
  cudaMalloc(&p, n * sizeof(float));
#else
  cudaMallocManaged(&p, n * sizeof(float));
#endif
  std::fill(p, p + n, 0.f);
  clear<<<1, 1>>>(p, n);
  cudaFree(p);
}
}

//= refuted invalid-call
//: positive = ["n"]
namespace advanced_before_the_free {
void run(int n) {
  char* p;
  cudaMalloc(&p, 1024);
  if (n > 100) p += 256;
  cudaFree(p);
}
}

//= refuted invalid-call
//: positive = ["n"]
namespace pinned_to_the_wrong_free {
void run(int n) {
  char* p;
  n < 100 ? cudaMallocHost(&p, n) : cudaMalloc(&p, n);
  cudaFree(p);
}
}

//= proved
//~ out-of-bounds
//: positive = ["n"]
namespace device_heap {
__global__ void k(int n) {
  float* own = static_cast<float*>(malloc(n * sizeof(float)));
#ifndef WRONG
  if (!own) return;
#endif
  own[n - 1] = 0;
  free(own);
}
void run(int n) { k<<<4, 32>>>(n); }
}

//= proved
//~ out-of-bounds
//: positive = ["n"]
//: buffers.y = "1"
namespace walk_from_a_member {
struct Shape { int sizes[4], strides[4]; };
__device__ int last(const int* values, int n) {
  int found = 0;
  for (const int* p = values; p != values + n; ++p) found = *p;
  return found;
}
__global__ void k(int* y, Shape shape, int n) { *y = last(shape.sizes, n) + last(reinterpret_cast<int*>(&shape), 8); }
void run(int* y, int n) {
#ifdef WRONG
  if (n <= 8) k<<<1, 1>>>(y, {}, n);
#else
  if (n <= 4) k<<<1, 1>>>(y, {}, n);
#endif
}
}

//= refuted launch
//: positive = ["n"]
//: assume = ["n <= 100000"]
namespace opted_in_once {
__global__ void k() {}
void run(int n) {
  static const auto once = cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, n);
  k<<<1, 1, n>>>();
}
}

//= proved
//: positive = ["n"]
//: buffers.y = "n"
namespace cached_fact_and_a_counter {
void run(float* y, int n) {
  static int processors = 0;
  static unsigned calls = 0;
  if (!processors) cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
  clear<<<processors, 1 + ++calls % 2>>>(y, n);
}
}

//= unknown
//: positive = ["n"]
//: buffers.y = "3"
namespace overrun_in_the_fourth_call {
void run(float* y, int n) {
  static int calls = 0;
  clear<<<1, 1>>>(y, ++calls);
}
}

//= proved
//: positive = ["n"]
//: buffers.y = { size = "1", written = true }
namespace refused_before_any_work {
bool run(float* y, int n) {
  if (n > 100) return false;
  clear<<<1, 1>>>(y, 1);
  return true;
}
}

//= refuted uncovered
//: positive = ["n"]
//: assume = ["n <= 2"]
//: buffers.y = { size = "n", written = true }
namespace false_for_the_slow_path {
bool run(float* y, int n) {
  clear<<<1, 1>>>(y, n);
  return n == 1;
}
}

//= proved
//~ misaligned
namespace padded_up_to_a_vector {
__global__ void k() {
  __shared__ short flags[SLIP(7, 5)];
  __shared__ float tile[128];
  flags[0] = 0;
  reinterpret_cast<float4*>(tile)[threadIdx.x] = {};
}
void run() { k<<<1, 32>>>(); }
}

//= proved
//: buffers.y = "1"
namespace read_through_the_runtime {
void run(float* y) {
  cudaDeviceProp card;
  float* p;
  cudaGetDeviceProperties(&card, 0), cudaMalloc(&p, 4), cudaMemset(p, 0, 4);
  const thrust::device_ptr<float> q(p);
  if (card.name[0] == 'N') *y = q[0];
  cudaFree(p);
}
}

//= proved
//~ out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = "1"
namespace freed_on_a_late_round {
__global__ void k(float* p) { *p = 0; }
void run(float* y, int n) {
  float* p;
  cudaMalloc(&p, 4);
  int left = n;
  do {
    k<<<1, 1>>>(p);
    if (left == SLIP(1, 1 || left == 70)) cudaFree(p);
  } while (--left);
}
}

//= proved
//~ out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 100000"]
//: buffers.y = "1"
namespace freed_by_a_helper_for_each_chunk {
__global__ void k(float* p) { *p = 0; }
void step(float* p, bool last) {
  k<<<1, 1>>>(p);
  if (last) cudaFreeAsync(p, 0);
}
void run(float* y, int n) {
  float* p;
  cudaMallocAsync(&p, 4, 0);
  for (int at = 0; at < n; at += 512) step(p, at + SLIP(512, 513) >= n);
}
}

//= unknown|proved
//~ out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = "1"
namespace regrown_in_a_loop {
__global__ void k(float* p) { *p = 0; }
void run(float* y, int n) {
  float* p;
  cudaMalloc(&p, 4);
  float* old = p;
  for (int i = 0; i < n; ++i) {
    if (i == 5) {
      cudaFree(p);
      cudaMalloc(&p, 8);
    }
    k<<<1, 1>>>(SLIP(p, old));
  }
}
}

//= unknown|refuted ...
namespace freed_through_a_table {
__global__ void k(float* p) { *p = 0; }
void run() {
  float *p, **table;
  cudaMalloc(&p, 4), cudaMallocManaged(&table, sizeof p);
  *table = p;
  cudaFree(*table);
  k<<<1, 1>>>(p);
}
}

//= refuted
//: buffers.y = "2"
namespace a_destructor_runs_during_a_throw {
__global__ void put(int* y, int at) { y[at] = 0; }  //! out-of-bounds at n=-1
struct Flush {
  int *y, at;
  ~Flush() { put<<<1, 1>>>(y, at); }
};
void check(int n) { if (n < 0 || n > 1) throw n; }
void run(int* y, int n) {
  const Flush flush{y, n};
  check(n);
}
}

//= refuted
namespace a_throw_frees_twice {
struct Scratch {
  float* block;
  ~Scratch() { cudaFree(block); }  //! invalid-call at n=3
};
void run(int n) {
  Scratch scratch;
  cudaMalloc(&scratch.block, 4);
  if (n == 3) cudaFree(scratch.block), throw n;
}
}
