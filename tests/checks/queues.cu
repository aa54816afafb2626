// Work queues: each thread draws tiles from a counter until it gets one too many.
#include <cuda_runtime.h>

#ifdef WRONG
constexpr int wrong = 1;
#else
constexpr int wrong = 0;
#endif

__global__ void set(int* counter, int value) { *counter = value; }

//= proved
//: positive = ["tiles"]
//: assume = ["tiles <= 2**30"]
//: buffers.y = "tiles"
//: buffers.counter = "1"
//~ out-of-bounds
namespace a_signed_counter {
__global__ void k(float* y, int* counter, int tiles) {
  for (int tile; (tile = atomicAdd(counter, 1)) < tiles + wrong;) atomicAdd(y + tile, 1);
}
void run(float* y, int* counter, int tiles) {
  cudaMemset(counter, 0, sizeof(int));
  k<<<2, 2>>>(y, counter, tiles);
}
}

//= proved
//: positive = ["tiles"]
//: buffers.y = "tiles"
//: buffers.counter = "1"
//~ out-of-bounds
namespace a_counter_that_runs_down {
__global__ void k(float* y, int* counter) {
  while (true) {
    const int left = atomicSub(counter, 1);
    if (left <= 0) return;
    atomicAdd(y + left - 1, 1);
  }
}
void run(float* y, int* counter, int tiles) {
  set<<<1, 1>>>(counter, tiles | wrong);
  k<<<2, 2>>>(y, counter);
}
}

//= proved
//: positive = ["tiles"]
//: assume = ["tiles <= 2**30"]
//: buffers.y = "tiles"
//: buffers.counter = "1"
namespace the_first_thread_draws_for_its_block {
__global__ void k(float* y, int* counter, int tiles) {
  __shared__ int tile;
  while (true) {
    if (threadIdx.x == 0) tile = atomicAdd(counter, 1);
    __syncthreads();
    const int mine = tile;
    __syncthreads();
    if (mine >= tiles) break;
    atomicAdd(y + mine, 1);
  }
}
void run(float* y, int* counter, int tiles) {
  cudaMemset(counter, 0, sizeof(int));
  k<<<2, 2>>>(y, counter, tiles);
}
}

//= proved
//: positive = ["tiles"]
//: assume = ["tiles <= 2**30"]
//: buffers.y = "tiles"
//: buffers.counter = "1"
namespace a_draw_before_the_loop_and_one_at_its_end {
__global__ void k(float* y, int* counter, int tiles) {
  for (int tile = atomicAdd(counter, 1); tile < tiles; tile = atomicAdd(counter, 1)) atomicAdd(y + tile, 1);
}
void run(float* y, int* counter, int tiles) {
  cudaMemset(counter, 0, sizeof(int));
  k<<<2, 2>>>(y, counter, tiles);
}
}

//= refuted out-of-bounds
//: buffers.y = "2**31 - 1"
//: buffers.counter = "1"
namespace the_last_draws_wrap {
__global__ void k(char* y, int* counter) {
  for (int tile; (tile = atomicAdd(counter, 1)) < 0x7fffffff;) {
    y[tile] = 0;
    if (tile < 0) return;
  }
}
void run(char* y, int* counter) {
  set<<<1, 1>>>(counter, 0x7ffffffe);
  k<<<1, 3>>>(y, counter);
}
}
