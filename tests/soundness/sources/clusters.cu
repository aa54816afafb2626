// Launches in clusters of blocks.
#include <cooperative_groups.h>

#include "everyday.cuh"

namespace cg = cooperative_groups;

template <class... Parameters>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 cluster, Parameters... arguments) {
  cudaLaunchAttribute attribute{cudaLaunchAttributeClusterDimension};
  attribute.val.clusterDim = {cluster.x, cluster.y, cluster.z};
  const cudaLaunchConfig_t config{grid, 32, 0, nullptr, &attribute, 1};
  cudaLaunchKernelEx(&config, kernel, arguments...);
}

__global__ void idle() {}

//= proved
//~ out-of-bounds
//: positive = ["rows"]
//: assume = ["rows <= 4096"]
//: buffers.y = { size = "rows * 128", written = true }
namespace a_cluster_shares_a_row {
__global__ void k(float* y) {
  const cg::cluster_group cluster = cg::this_cluster();
  unsigned row;
  asm("mov.u32 %0, %%clusterid.x;" : "=r"(row));
  y[row * cluster.num_threads() + cluster.thread_rank() + SLIP(0, cluster.block_rank() / 3)] = 0;
}
void run(float* y, int rows) { launch(k, 4 * rows, 4, y); }
}

//= refuted launch
//! launch at blocks=1
//: positive = ["blocks"]
namespace a_grid_is_made_of_whole_clusters {
void run(int blocks) { launch(idle, blocks, 2); }
}

//= proved
//~ launch
namespace a_large_cluster_needs_an_attribute {
void run() {
  cudaFuncSetAttribute(idle, cudaFuncAttributeNonPortableClusterSizeAllowed, SLIP(1, 0));
  launch(idle, 16, 16);
  idle<<<3, 1>>>();
}
}

//= unknown
//: target = "sm_120"
namespace not_every_card_has_room_for_a_large_cluster {
void run() {
  cudaFuncSetAttribute(idle, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
  launch(idle, 16, 16);
}
}

//= unknown
//: buffers.y = "2"
namespace another_block_changes_an_index {
__global__ void k(float* y) {
  __shared__ int at;
  const cg::cluster_group cluster = cg::this_cluster();
  if (threadIdx.x == 0) at = 0;
  cluster.sync();
  if (threadIdx.x == 0 && cluster.block_rank() == 0) *cluster.map_shared_rank(&at, 1) = 1;
  cluster.sync();
  if (threadIdx.x == 0) y[at + blockIdx.x] = 0;
}
void run(float* y) { launch(k, 2, 2, y); }
}

//= proved
//: buffers.y = "2"
namespace its_barrier_orders_the_blocks_of_a_cluster {
__global__ void k(float* y) {
  if (threadIdx.x == 0 && blockIdx.x == 0) y[0] = 1;
  cg::this_cluster().sync();
  if (threadIdx.x == 0 && blockIdx.x == 1) y[1] = y[0];
}
void run(float* y) { launch(k, 2, 2, y); }
}

//= proved
namespace a_cluster_does_not_outlast_its_launch {
void run() {
  static bool is_later = false;
  if (is_later) idle<<<3, 1>>>();
  is_later = true;
  launch(idle, 2, 2);
}
}
