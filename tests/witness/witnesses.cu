// What a verdict and a witness may rest on.
#include <cuda_runtime.h>

#include <cstring>

//= refuted
//! out-of-bounds at s.n=104 s.pitch=0
//: positive = ["s.n"]
//: assume = ["s.n <= 300"]
//: buffers.y = "s.n"
namespace a_witness_that_only_a_run_confirms_is_shrunk {
struct Shape { int n, pitch; };
__global__ void k(float* y, int n) {
  for (int i = 0, a = 0, b = 0, c = 0; i < n; ++i) {
    y[a] = 0;
    a = b, b = c, c = i == 100 ? n : c;
  }
}
void run(float* y, Shape s) { k<<<1, 1>>>(y, s.n); }
}

//= unknown|vacuous
//: positive = ["n"]
namespace no_size_is_accepted_on_a_result_that_is_not_known {
bool run(int n) { char text[2] = {char(n % 8 + 'a'), 0}; return strcmp(text, "z") == 0; }
}

//= refuted
//! div-zero where m == 3; uncovered where m == 77
//: positive = ["n", "m"]
//: assume = ["n <= 64"]
//: buffers.y = { size = "n", written = true }
namespace a_gap_in_coverage_is_found_beside_sizes_that_have_another_fault {
__global__ void k(float* y, int n, int m) {
  if (int(threadIdx.x) < n - (m == 77)) y[threadIdx.x] = 100 / (m - 3);
}
void run(float* y, int n, int m) { k<<<1, 64>>>(y, n, m); }
}

//= refuted ...
//! overflow at rows=33554433
//: positive = ["rows"]
//: assume = ["rows < 2**30"]
//: buffers.y = "rows * 64"
//: buffers.next = "1"
namespace an_overflow_late_in_a_queue_where_each_thread_draws {
__global__ void k(float* y, int* next, int rows) {
  __shared__ int shared;
  while (true) {
    const int row = atomicAdd(next, 1);
    if (row >= rows) break;
    y[row * 64 + threadIdx.x] = 0;
  }
}
void run(float* y, int* next, int rows) {
  cudaMemset(next, 0, sizeof(int));
  k<<<1, 64>>>(y, next, rows);
}
}

//= refuted ...
//! overflow at rows=33554433
//: positive = ["rows"]
//: assume = ["rows < 2**30"]
//: buffers.y = "rows * 64"
//: buffers.next = "1"
namespace an_overflow_late_in_a_queue_where_one_thread_draws {
__global__ void k(float* y, int* next, int rows) {
  __shared__ int shared;
  while (true) {
    if (threadIdx.x == 0) shared = atomicAdd(next, 2);
    __syncthreads();
    const int row = shared;
    __syncthreads();
    if (row >= rows) break;
    y[row * 64 + threadIdx.x] = 0;
  }
}
void run(float* y, int* next, int rows) {
  cudaMemset(next, 0, sizeof(int));
  k<<<1, 64>>>(y, next, rows);
}
}

//= proved|unknown|vacuous
//: positive = ["rows"]
//: assume = ["rows < 2**30"]
//: buffers.y = "rows * 64"
//: buffers.next = "1"
namespace a_queue_that_stops_early_has_no_late_finding {
__global__ void k(float* y, int* next, int rows) {
  __shared__ int shared;
  while (true) {
    if (threadIdx.x == 0) shared = atomicAdd(next, 2);
    __syncthreads();
    const int row = shared;
    __syncthreads();
    if (row >= rows || row == 5000) break;
    y[row * 64 + threadIdx.x] = 0;
  }
}
void run(float* y, int* next, int rows) {
  cudaMemset(next, 0, sizeof(int));
  k<<<1, 64>>>(y, next, rows);
}
}
