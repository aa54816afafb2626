// Counting sorts: a histogram of keys, its padded prefix sums, and a cursor for each key.
#include <cuda_runtime.h>

#ifdef WRONG
constexpr bool wrong = true;
#else
constexpr bool wrong = false;
#endif

//= proved
//: positive = ["n", "kinds", "pad"]
//: assume = ["n <= 2**20", "kinds <= 32", "pad <= 64"]
//: buffers.keys = { size = "n", values = "0 <= value < kinds" }
//: buffers.sorted = "n + kinds * (pad - 1)"
//~ out-of-bounds
namespace atomic_counts_and_a_running_sum {
__global__ void k(const int* keys, int* sorted, int n, int kinds, int pad) {
  __shared__ int counts[32], cursors[32];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += 32) atomicAdd(&counts[keys[i]], 1);
  __syncthreads();
  if (threadIdx.x == 0)
    for (int e = 0, sum = 0; e < kinds; ++e) {
      cursors[e] = sum;
      sum += (counts[e] + pad - 1 + wrong) / pad * pad;
    }
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += 32) sorted[atomicAdd(&cursors[keys[i]], 1)] = i;
}
void run(const int* keys, int* sorted, int n, int kinds, int pad) { k<<<1, 32>>>(keys, sorted, n, kinds, pad); }
}

//= proved
//: positive = ["n", "kinds"]
//: assume = ["n <= 2**20", "kinds <= 1024"]
//: buffers.keys = { size = "n", values = "0 <= value < kinds" }
//: buffers.counts = "kinds"
//: buffers.starts = "kinds + 1"
//: buffers.sorted = "n"
//~ out-of-bounds
namespace a_kernel_for_each_step {
__global__ void count(const long* keys, int* counts, int n) {
  const int i = blockIdx.x * 32 + threadIdx.x;
  if (i < n) atomicAdd(counts + keys[i], 1);
}
__global__ void scan(const int* counts, int* starts, int kinds) {
  starts[0] = 0;
  for (int e = 1; e <= kinds; ++e) starts[e] = starts[e - 1] + counts[e - 1];
}
__global__ void place(const long* keys, int* starts, int* sorted, int n) {
  for (int i = blockIdx.x * 32 + threadIdx.x; i < n; i += gridDim.x * 32) sorted[atomicAdd(starts + keys[i], 1)] = i;
}
void run(const long* keys, int* counts, int* starts, int* sorted, int n, int kinds) {
  cudaMemset(counts, 0, kinds * sizeof(int));
  for (int pass = 0; pass <= wrong; ++pass) count<<<(n + 31) / 32, 32>>>(keys, counts, n);
  scan<<<1, 1>>>(counts, starts, kinds);
  place<<<2, 32>>>(keys, starts, sorted, n);
}
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.keys = { size = "n", values = "0 <= value < 4" }
//: buffers.sorted = "n"
//~ out-of-bounds
namespace a_row_of_counts_for_each_thread {
__global__ void k(const int* keys, int* sorted, int n, int kinds) {
  __shared__ int counts[9 * 4], starts[5];
  const int t = threadIdx.x;
  for (int e = 0; e < kinds; ++e) counts[(t + 1) * 4 + e] = 0;
  for (int i = t; i < n; i += 8) counts[(t + 1) * 4 + keys[i]] += 1;
  __syncthreads();
  if (t < 4) {
    counts[t] = 0;
    for (int row = 1; row <= 8; ++row) counts[row * 4 + t] += counts[(row - 1) * 4 + t];
  }
  __syncthreads();
  if (t == 0) {
    starts[0] = 0;
    for (int e = 0; e < kinds; ++e) starts[e + 1] = starts[e] + counts[8 * 4 + e];
  }
  __syncthreads();
  // The wrong threads take each other's elements, so that a cursor starts too late.
  for (int i = wrong ? 7 - t : t; i < n; i += 8) sorted[starts[keys[i]] + counts[t * 4 + keys[i]]++] = i;
}
void run(const int* keys, int* sorted, int n) { k<<<1, 8>>>(keys, sorted, n, 4); }
}

//= refuted out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 64"]
//: buffers.keys = { size = "n", values = "0 <= value < 2" }
//: buffers.sorted = "n"
namespace each_element_is_counted_by_two_threads {
__global__ void k(const int* keys, int* sorted, int n) {
  __shared__ int cursors[2];
  cursors[threadIdx.x] = 0;
  __syncthreads();
  for (int i = 0; i < n; ++i) sorted[atomicAdd(&cursors[keys[i]], 1)] = i;
}
void run(const int* keys, int* sorted, int n) { k<<<1, 2>>>(keys, sorted, n); }
}

//= refuted out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 32"]
//: buffers.keys = { size = "n", values = "0 <= value < 2" }
//: buffers.cursors = "2"
//: buffers.sorted = "n"
namespace one_cursor_is_never_cleared {
__global__ void k(const int* keys, int* cursors, int* sorted) { sorted[atomicAdd(cursors + keys[threadIdx.x], 1)] = 0; }
void run(const int* keys, int* cursors, int* sorted, int n) {
  cudaMemset(cursors, 0, sizeof(int));
  k<<<1, n>>>(keys, cursors, sorted);
}
}

// A thread that takes the first barrier is then one behind the others, so no barrier parts the steps.
//= unknown
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.keys = { size = "n", values = "0 <= value < 4" }
//: buffers.sorted = "n"
//: buffers.weights = "8"
namespace rows_of_counts_in_threads_that_may_be_out_of_step {
__global__ void k(const int* keys, const float* weights, int* sorted, int n, int kinds) {
  __shared__ int counts[9 * 4], starts[5];
  const int t = threadIdx.x;
  if (sinf(weights[t]) * weights[t] == 12345) __syncthreads();
  for (int e = 0; e < kinds; ++e) counts[(t + 1) * 4 + e] = 0;
  for (int i = t; i < n; i += 8) counts[(t + 1) * 4 + keys[i]] += 1;
  __syncthreads();
  if (t < 4) {
    counts[t] = 0;
    for (int row = 1; row <= 8; ++row) counts[row * 4 + t] += counts[(row - 1) * 4 + t];
  }
  __syncthreads();
  if (t == 0) {
    starts[0] = 0;
    for (int e = 0; e < kinds; ++e) starts[e + 1] = starts[e] + counts[8 * 4 + e];
  }
  __syncthreads();
  for (int i = t; i < n; i += 8) sorted[starts[keys[i]] + counts[t * 4 + keys[i]]++] = i;
}
void run(const int* keys, const float* weights, int* sorted, int n) { k<<<1, 8>>>(keys, weights, sorted, n, 4); }
}
