// `invoke_one` may elect any thread of its group, and another each time.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

//= unknown
//: buffers.y = "1"
namespace the_elected_thread_is_not_the_first {
__global__ void k(int* y) { cg::invoke_one(cg::this_thread_block(), [&] { y[threadIdx.x] = 0; }); }
void run(int* y) { k<<<1, 64>>>(y); }
}

//= unknown
//: buffers.y = "1"
namespace two_elections_differ {
__global__ void k(int* y) {
  const auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  const auto rank = [&] { return tile.thread_rank(); };
  if (cg::invoke_one_broadcast(tile, rank) != cg::invoke_one_broadcast(tile, rank)) y[1] = 0;
}
void run(int* y) { k<<<1, 32>>>(y); }
}

//= proved
//: assume = ["1 <= n <= 1000"]
//: buffers.y = { size = "n", written = true }
namespace one_thread_serves_its_block {
__global__ void k(int* y) {
  __shared__ int at;
  const auto block = cg::this_thread_block();
  cg::invoke_one(block, [&] { at = 7; });
  block.sync();
  const int value = at;
  cg::invoke_one(block, [&] { y[blockIdx.x] = value; });
}
void run(int* y, int n) { k<<<n, 64>>>(y); }
}

//= proved
//: buffers.y = "2"
namespace one_thread_serves_its_tile {
__global__ void k(int* y) {
  const auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  const int at = cg::invoke_one_broadcast(tile, [&] { return tile.meta_group_rank(); });
  cg::invoke_one(tile, [&] { y[at] = 0; });
}
void run(int* y) { k<<<1, 64>>>(y); }
}
