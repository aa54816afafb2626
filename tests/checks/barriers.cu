// With `judge_all`, a proof here also says that nothing was left unjudged.
#include <cooperative_groups.h>
#include <cuda_runtime.h>

#ifdef WRONG
constexpr bool kWrong = true;
#else
constexpr bool kWrong = false;
#endif

//= proved
//~ divergence at n=1
//: judge_all = true
//: positive = ["n"]
namespace an_exit_counts_as_arrival {
__global__ void k(int n) {
  if (blockIdx.x * 64LL + threadIdx.x < n) __syncthreads();
  else if (!kWrong) return;
  __syncthreads();
}
void run(int n) { k<<<(n - 1) / 64 + 1, 64>>>(n); }
}

//= proved
//~ divergence where n % 64 != 0
//: judge_all = true
//: positive = ["n"]
namespace uneven_trips {
__global__ void k(int n) {
  for (long long i = threadIdx.x; i < n; i += 64) __syncthreads();
  __syncthreads();
}
void run(int n) {
  if (kWrong || n % 64 == 0) k<<<1, 64>>>(n);
}
}

//= proved
//: judge_all = true
namespace uneven_trips_and_then_an_exit {
__global__ void k(int n) {
  for (long long i = threadIdx.x; i < n; i += 64) __syncthreads();
}
void run(int n) { k<<<1, 64>>>(n); }
}

//= proved
//~ divergence
//: judge_all = true
namespace one_barrier_through_two_calls {
__device__ void wait() { __syncthreads(); }
__global__ void k() {
  if (kWrong ? threadIdx.x < 32 : blockIdx.x < 1) wait();
  else wait();
}
void run() { k<<<2, 64>>>(); }
}

//= proved
//~ divergence
//: judge_all = true
//: buffers.counts = { size = "64", values = "0 <= value < 100" }
namespace a_count_that_the_block_shares {
__global__ void k(const int* counts) {
  __shared__ int count[64];
  count[threadIdx.x] = counts[threadIdx.x];
  __syncthreads();
  const int trips = count[kWrong ? threadIdx.x : 0];
  for (int i = 0; i < trips; ++i) __syncthreads();
  __syncthreads();
}
void run(const int* counts) { k<<<1, 64>>>(counts); }
}

//= proved
//~ divergence
//: judge_all = true
namespace a_vote_of_the_block {
__global__ void k(int n) {
  const bool any = __syncthreads_or(threadIdx.x < n);
  if (kWrong ? threadIdx.x < n : any) __syncthreads();
  __syncthreads();
}
void run(int n) { k<<<1, 64>>>(n); }
}

//= proved
//~ divergence where n <= 32
//: judge_all = true
//: positive = ["n"]
//: assume = ["n <= 64", "device.multiprocessors >= 2"]
namespace an_idle_block_leaves_the_grid {
__global__ void k(int n) {
  if (blockIdx.x * 32 + threadIdx.x >= n) return;
  cooperative_groups::this_grid().sync();
}
void run(int n) {
  void* arguments[] = {&n};
  cudaLaunchCooperativeKernel((void*)k, kWrong ? 2 : (n + 31) / 32, 32, arguments);
}
}

// Blocks may reach a grid's barrier at different places, so long as they do so equally often.
//= unknown
//: judge_all = true
//: assume = ["device.multiprocessors >= 2"]
namespace blocks_meet_at_different_places {
__global__ void k() {
  if (blockIdx.x == 0) cooperative_groups::this_grid().sync();
  else cooperative_groups::this_grid().sync();
}
void run() { cudaLaunchCooperativeKernel((void*)k, 2, 32, nullptr); }
}
