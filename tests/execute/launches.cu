// Launch limits, contracts and the verdicts that are neither proof nor finding.
#include <cuda_runtime.h>
#include <cassert>
#include <climits>
#include <cstdint>

//= refuted
//! launch at n=231425
//: positive = ["n"]
namespace an_opt_in_raises_the_shared_limit_only_where_it_succeeds {
__global__ void kernel() { __shared__ int fixed[256]; fixed[threadIdx.x] = 0; }
void run(int n) {
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, n);
  kernel<<<1, 1, n>>>();
}
}

//= refuted
//! launch at n=97
//: assume = ["1 <= n <= 1024"]
namespace launch_bounds_limit_the_block {
__global__ void __launch_bounds__(96) kernel() {}
void run(int n) { kernel<<<1, n>>>(); }
}

//= refuted
//: must_accept = "1 <= n <= 100"
namespace a_rejected_size_that_must_be_accepted_names_its_test {
bool run(int n) {
  if (n > 4096) return false;
  if (n % 64 == 63) return false;  //! assertion at n=63
  return true;
}
}

//= refuted
//: guard = "fits"
namespace an_entry_may_not_refuse_what_its_guard_accepts {
bool fits(int n) { return n <= 100; }
void run(int n) {
  assert(n < 100);  //! assertion at n=100
}
}

//= refuted
//: positive = ["n"]
//: buffers.ids = { size = "1", values = "0 <= value < n" }
namespace a_store_must_keep_the_values {
__global__ void kernel(int* ids, int n) { ids[threadIdx.x] += 1; }  //! assertion
void run(int* ids, int n) { kernel<<<1, 1>>>(ids, n); }
}

//= refuted
namespace a_workspace_is_not_used_after_it_is_freed {
__global__ void kernel(float* y) { y[0] = 0; }  //! out-of-bounds at n=3
void run(int n) {
  float* y;
  cudaMalloc(&y, 4);
  if (n == 3) cudaFree(y);
  kernel<<<1, 1>>>(y);
}
}

//= proved
//: positive = ["n"]
namespace code_that_no_size_reaches_needs_no_model {
int elsewhere(int);
int run(int n) { return n < 0 ? elsewhere(n) : 0; }
}

//= vacuous
namespace a_guard_that_accepts_nothing_is_vacuous {
bool run(int n) { return n % 4 == 2 && n % 6 == 3; }
}

//= refuted
//? launch at n=1025
//: target = "sm_90"
//: positive = ["n"]
namespace the_limit_on_block_x {
__global__ void kernel() {}
void run(int n) { kernel<<<1, n>>>(); }  //! launch where n >= 1025
}

//= refuted
//? launch at n=65
//: target = "sm_90"
//: positive = ["n"]
namespace the_limit_on_block_z {
__global__ void kernel() {}
void run(int n) { kernel<<<1, dim3(1, 1, n)>>>(); }  //! launch where n >= 65
}

//= refuted
//? launch at n=1025
//: target = "gfx942"
//: positive = ["n"]
namespace the_limit_on_block_z_on_amd {
__global__ void kernel() {}
void run(int n) { kernel<<<1, dim3(1, 1, n)>>>(); }  //! launch where n >= 1025
}

//= refuted
//? launch at n=33
//: target = "sm_90"
//: positive = ["n"]
namespace the_limit_on_threads_of_a_block {
__global__ void kernel() {}
void run(int n) { kernel<<<1, dim3(32, n)>>>(); }  //! launch where n >= 33
}

//= refuted
//? launch at n=65536
//: target = "sm_90"
//: positive = ["n"]
namespace the_limit_on_grid_y {
__global__ void kernel() {}
void run(int n) { kernel<<<dim3(1, n), 1>>>(); }  //! launch where n >= 65536
}

//= refuted
//? launch at n=4194304
//: target = "gfx942"
//: positive = ["n"]
namespace the_limit_on_threads_of_a_grid_on_amd {
__global__ void kernel() {}
void run(int n) { kernel<<<n, 1024>>>(); }  //! launch where n >= 4194304
}

//= refuted
//? launch at n=49153
//: target = "sm_80"
//: positive = ["n"]
namespace the_limit_on_shared_bytes {
__global__ void kernel() {}
void run(int n) { kernel<<<1, 1, n>>>(); }  //! launch where n >= 49153
}

//= refuted
//? launch at n=163841
//: target = "gfx950"
//: positive = ["n"]
namespace the_limit_on_shared_bytes_on_amd {
__global__ void kernel() {}
void run(int n) { kernel<<<1, 1, n>>>(); }  //! launch where n >= 163841
}

//= proved|unknown|vacuous
//: buffers.y = "1"
namespace an_overwritten_value_is_no_finding {
__global__ void kernel(float* y) {
  __shared__ int at[32];
  at[threadIdx.x] = 1000;
  __syncthreads();
  at[threadIdx.x] = 0;
  __syncthreads();
  y[at[31 - threadIdx.x]] = 0;
}
void run(float* y) { kernel<<<1, 32>>>(y); }
}

//= unknown
namespace no_finding_rests_on_a_call_with_no_source {
void validate(int);
int run(int n) { validate(n); return 1 / n; }
}
