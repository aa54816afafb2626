// Wrapped and narrowed values that matter, and some that are meant.
#include "everyday.cuh"

//= refuted wrap
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = { size = "n", written = true }
namespace byte_counter {
__global__ void k(float* y, int n) {
  uint8_t j = 0;
  for (int i = 0; i < n; ++i) y[j++] = 0;
}
void run(float* y, int n) { k<<<1, 1>>>(y, n); }
}

//= refuted wrap
//: positive = ["n"]
//: buffers.y = "100"
namespace wrap_then_min {
void run(float* y, unsigned n) { y[std::min(n * n, 99u)] = 0; }
}

//= refuted wrap
//: positive = ["n"]
//: buffers.y = "n * n"
//: assume = ["n <= 100000"]
namespace wrap_through_struct {
struct A {
  unsigned a, b;
};
__device__ A make(unsigned n) { return {n * n - 1, n}; }
__global__ void k(float* y, unsigned n) {
  A s = make(n);
  y[s.a] = 0;
}
void run(float* y, unsigned n) { k<<<1, 1>>>(y, n); }
}

//= refuted wrap
//: positive = ["n"]
//: buffers.y = "n * n"
//: assume = ["n <= 100000"]
namespace wrap_through_shuffle {
__global__ void k(float* y, unsigned n) { y[__shfl_sync(~0u, n * n - 1, 0)] = 0; }
void run(float* y, unsigned n) { k<<<1, 32>>>(y, n); }
}

//= refuted wrap
//: positive = ["n"]
//: buffers.y = "n * n"
//: assume = ["n <= 100000"]
namespace wrap_through_local_array {
__global__ void k(float* y, unsigned n) {
  unsigned a[2] = {0, n * n - 1};
  y[a[threadIdx.x]] = 0;
}
void run(float* y, unsigned n) { k<<<1, 2>>>(y, n); }
}

//= refuted wrap
//: positive = ["n"]
//: buffers.y = "n * n + 1"
//: assume = ["n <= 100000"]
namespace wrap_in_loop_sum {
__global__ void k(float* y, unsigned n) {
  unsigned at = 0;
  for (unsigned i = 0; i < n; ++i) {
    y[at] = 0;
    at += n;
  }
}
void run(float* y, unsigned n) { k<<<1, 1>>>(y, n); }
}

//= refuted wrap
//: positive = ["n"]
//: buffers.y = "2"
namespace wrap_in_switch {
void run(float* y, unsigned n) {
  switch (n * n) {
    case 0:
      y[0] = 0;
      break;
    case 4:
      y[1] = 0;
  }
}
}

//= refuted narrowing
//: positive = ["n"]
namespace narrowed_dim3 {
__global__ void k() {}
bool run(int64_t n) {
  if (n != (1LL << 32) + 1) return false;
  k<<<dim3(n), 1>>>();
  return true;
}
}

//= refuted overflow
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = "n"
//: buffers.x = { size = "1", values = "0 <= value < 2**20" }
namespace loaded_product_in_bounds_test {
__global__ void k(const int* x, float* y, int n) {
  int at = x[0] * 65536;
  if (at >= 0 && at < n) y[at] = 0;
}
void run(const int* x, float* y, int n) { k<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.y = { size = "n", written = true }
namespace countdown_with_size_t {
__global__ void k(float* y, size_t n) {
  for (size_t i = n; i-- > 0;) y[i] = 0;
}
void run(float* y, int n) { k<<<1, 1>>>(y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.y = { size = "n", written = true }
namespace countdown_until_wrap {
__global__ void k(float* y, size_t n) {
  for (size_t i = n - 1; i < n; --i) y[i] = 0;
}
void run(float* y, int n) { k<<<1, 1>>>(y, n); }
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = "n"
namespace range_test_by_subtraction {
__global__ void k(float* y, unsigned n) {
  unsigned i = threadIdx.x - 3;
  if (i < n) y[i] = 0;
}
void run(float* y, int n) { k<<<1, 32>>>(y, n); }
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = "32"
namespace ring_predecessor {
__global__ void k(float* y) { y[(threadIdx.x - 1) % 32] = 0; }
void run(float* y, int n) { k<<<1, 32>>>(y); }
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = "n + 16"
namespace align_by_negation {
void run(float* y, size_t n) {
  y[n + (-n & 15)] = 0;
  y[(n + 15) & ~size_t(15)] = 0;
  y[(n + 15) & -16] = 0;
}
}

//= proved
//: positive = ["n", "m"]
//: buffers.y = "n * m"
namespace overflow_test_by_builtin {
bool run(float* y, int n, int m) {
  int c;
  if (__builtin_mul_overflow(n, m, &c)) return false;
  y[c - 1] = 0;
  return true;
}
}

//= proved
//: positive = ["n", "m"]
//: buffers.y = "n * m"
namespace overflow_test_by_double {
bool run(float* y, int n, int m) {
  if ((double)n * m > INT_MAX) return false;
  y[n * m - 1] = 0;
  return true;
}
}

//= proved
//: positive = ["n"]
//: buffers.y = "n"
namespace round_trip_test {
bool run(float* y, int64_t n) {
  int c = (int)n;
  if (c != n) return false;
  y[c - 1] = 0;
  return true;
}
}

//= refuted wrap
//: positive = ["n"]
//: buffers.y = "n * n"
//: assume = ["n <= 100000"]
namespace wrap_through_shared {
__global__ void k(float* y, unsigned n) {
  __shared__ unsigned s;
  if (threadIdx.x == 0) s = n * n - 1;
  __syncthreads();
  y[s] = 0;
}
void run(float* y, unsigned n) { k<<<1, 2>>>(y, n); }
}

//= refuted wrap
//: positive = ["n"]
//: buffers.y = "n * n"
//: assume = ["n <= 100000"]
namespace wrap_through_workspace {
__global__ void a(unsigned* w, unsigned n) { w[0] = n * n - 1; }
__global__ void k(float* y, unsigned* w) { y[w[0]] = 0; }
void run(float* y, unsigned n) {
  unsigned* w;
  cudaMalloc(&w, 4);
  a<<<1, 1>>>(w, n);
  k<<<1, 1>>>(y, w);
}
}

//= refuted narrowing
//: positive = ["n"]
//: buffers.y = "1"
namespace high_half_elsewhere {
__global__ void k(float* y, int count) {
  if (count > 0) y[0] = 0;
}
bool run(float* y, int64_t n) {
  if (n >> 32) return false;
  k<<<1, 1>>>(y, (int)n);
  return true;
}
}

//= refuted overflow
//: positive = ["n"]
//: buffers.x = "1"
//: buffers.y = "1"
namespace size_plus_data {
__global__ void k(const int* x, float* y, int n) {
  int a = x[0] > 0 ? n : 1;
  if (a * n > 0) y[0] = 0;
}
void run(const int* x, float* y, int n) { k<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 1000"]
//: buffers.y = "n"
namespace range_test_mirrored {
__global__ void k(float* y, unsigned n) {
  unsigned i = threadIdx.x - 3;
  if (n > i) y[i] = 0;
}
void run(float* y, int n) { k<<<1, 32>>>(y, n); }
}

//= proved
//: assume = ["0 <= n <= 5"]
namespace bit_counts_of_zero {
__global__ void k(int n) { assert(__clz(n) <= 32 && __ffs(n) <= 3); }
void run(int n) { k<<<1, 1>>>(n); }
}

//= proved
//: assume = ["-4 <= n <= 6", "1 <= m <= 3"]
//: allow = [{ kind = "narrowing", function = "mixed", reason = "bits" }, { kind = "wrap", function = "mixed", reason = "bits" }]
namespace allowed_change_of_sign {
__device__ int64_t mixed(int n, int m) { return (int64_t)(((uint64_t)(n + n) << 5) / m); }
__global__ void k(int n, int m) { assert(mixed(n, m) != 7); }
void run(int n, int m) { k<<<1, 1>>>(n, m); }
}

//= refuted overflow
//: positive = ["n"]
//: buffers.y = "2**34"
//: buffers.ids = { size = "1", values = "0 <= value < 65536" }
//: assume = ["n <= 65536"]
namespace loaded_overflow_then_unsigned {
__global__ void k(float* y, const int* ids, int n) { y[ids[0] * (n - 1) + threadIdx.x] = 0; }
void run(float* y, const int* ids, int n) { k<<<1, 2>>>(y, ids, n); }
}

//= refuted overflow
//: positive = ["n"]
//: buffers.y = "2**34"
//: buffers.ids = { size = "1", values = "0 <= value < 65536" }
//: assume = ["n <= 65536"]
namespace loaded_overflow_then_cast {
__global__ void k(float* y, const int* ids, int n) { y[(unsigned)(ids[0] * n)] = 0; }
void run(float* y, const int* ids, int n) { k<<<1, 2>>>(y, ids, n); }
}

//= refuted overflow
//: positive = ["n"]
//: buffers.y = "2**34"
//: buffers.ids = { size = "1", values = "0 <= value < 65536" }
//: assume = ["n <= 65536"]
namespace loaded_overflow_then_unsigned_division {
__global__ void k(float* y, const int* ids, int n) { y[ids[0] * n / blockDim.x] = 0; }
void run(float* y, const int* ids, int n) { k<<<1, 2>>>(y, ids, n); }
}

//= refuted wrap
//: buffers.y = "1"
namespace wrap_through_shared_memory_to_a_test {
__global__ void k(float* y, unsigned n) {
  __shared__ unsigned padded;
  if (threadIdx.x == 0) padded = n + 255;
  __syncthreads();
  if (padded > 300) y[0] = 0;
}
void run(float* y, unsigned n) { k<<<1, 32>>>(y, n); }
}

//= proved
//~ assertion
namespace lowest_bit_divides {
__global__ void k_(unsigned n) {
  unsigned low = n & (0u - n);
  assert(n ? low && (low >= 8) == (n % 8 == 0) : !low);
  assert(low <= SLIP(1u << 31, 1u << 30));
}
void run(unsigned n) { k_<<<1, 1>>>(n); }
}

//= proved
//~ wrap
//: positive = ["n", "m"]
//: buffers.y = "n"
namespace wrap_by_shared_to_output {
__global__ void k(unsigned* y, unsigned m) {
  __shared__ unsigned s;
  if (!threadIdx.x) s = blockIdx.x * m;
  __syncthreads();
  y[blockIdx.x] = s;
}
void run(unsigned* y, unsigned n, unsigned m) {
  if (n > 65536 || m > SLIP(65536, 70000)) return;
  k<<<n, 32>>>(y, m);
}
}

//= proved
//~ wrap
//: positive = ["n", "m"]
//: buffers.y = "n"
namespace wrap_by_workspace_to_output {
__global__ void k(unsigned* w, unsigned m) { w[blockIdx.x] = blockIdx.x * m; }
void run(unsigned* y, unsigned n, unsigned m) {
  if (n > 65536 || m > SLIP(65536, 70000)) return;
  unsigned* w;
  cudaMalloc(&w, 4 * n);
  k<<<n, 1>>>(w, m);
  cudaMemcpy(y, w, 4 * n, cudaMemcpyDeviceToDevice);
}
}

//= proved
//~ wrap
//: positive = ["n"]
//: buffers.y = "n * 151937"
namespace vocabulary_offset_through_shared {
__global__ void k(char* y) {
  __shared__ unsigned start;
  if (!threadIdx.x) start = blockIdx.x * 151937u;
  __syncthreads();
  y[start] = 0;
}
void run(char* y, unsigned n) {
  if (n <= SLIP(28000, 30000)) k<<<n, 32>>>(y);
}
}
