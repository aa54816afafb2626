// Cooperative groups. What is declared, but not modelled, counts only where it is reached.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/scan.h>

#include <cuda/pipeline>

namespace cg = cooperative_groups;

//= refuted misaligned
//: buffers.x = { size = "64", align = 16 }
//: assume = ["0 <= first", "first <= 8"]
//? misaligned at first=1
namespace a_copy_needs_the_alignment_that_it_promises {
__global__ void k(const float* x, int first) {
  alignas(16) __shared__ float tile[8];
  cg::memcpy_async(cg::this_thread_block(), tile, x + first, cuda::aligned_size_t<16>(32));
}
void run(const float* x, int first) { k<<<1, 32>>>(x, first); }
}

//= refuted out-of-bounds
//: buffers.x = "5"
//: positive = ["n"]
//? out-of-bounds at n=6
namespace a_copy_of_elements_takes_the_smaller_count {
__global__ void k(const float* x, int n) {
  __shared__ float tile[8];
  cg::memcpy_async(cg::this_thread_block(), tile, 8, x, n);
}
void run(const float* x, int n) { k<<<1, 32>>>(x, n); }
}

//= unknown
//: buffers.y = "32"
namespace a_write_between_the_halves_of_a_barrier_is_not_ordered {
__global__ void k(int* y) {
  __shared__ int shared;
  cg::this_cluster().barrier_arrive();
  if (threadIdx.x == 0) shared = 1;
  cg::this_cluster().barrier_wait();
  y[threadIdx.x] = shared;
}
void run(int* y) { k<<<1, 32>>>(y); }
}

//= proved
//: buffers.y = "32"
//: assume = ["n < 0"]
namespace a_scan_that_is_not_reached {
__global__ void k(int* y, int n) { y[threadIdx.x] = n < 0 ? 0 : cg::inclusive_scan(cg::coalesced_threads(), n); }
void run(int* y, int n) { k<<<1, 32>>>(y, n); }
}

//= refuted out-of-bounds
//: buffers.y = "1"
//: assume = ["4 <= n <= 32"]
//? out-of-bounds at n=5
namespace the_last_tile_may_not_be_full {
__global__ void k(int* y) {
  if (cg::tiled_partition(cg::this_thread_block(), 4).size() < 4) y[1] = 0;
}
void run(int* y, int n) { k<<<1, n>>>(y); }
}
