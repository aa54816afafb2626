// One fault for each value of `which`. The first size of a mark has it, and the second is clean.
#include <cooperative_groups.h>
#include <cuda_runtime.h>

__device__ int finished;

__global__ void between_blocks(int* x, int n) {
  x[blockIdx.x / n] = blockIdx.x;  //! race at which=1 n=2, not at n=1
}

__global__ void in_a_block(int* x, int n) {
  __shared__ int cells[64];
  cells[threadIdx.x] = 1;  //! race at which=2 n=32, not at n=16
  __syncwarp();
  x[threadIdx.x] = cells[threadIdx.x ^ n];
}

__global__ void one_value(int* x, int n) {
  x[0] = threadIdx.x / n;  //! race at which=3 n=63, not at n=64
  x[1 + threadIdx.x] = x[0];
}

__global__ void handed_over(int* x, int n) {
  x[blockIdx.x] = 1;  //! race at which=4 n=0, not at n=1
  if (n ? atomicAdd(&finished, 1) == 1 : blockIdx.x == 1) x[2] = x[0] + x[1];
}

__device__ void wait() { __syncthreads(); }  //! divergence at which=5 n=63, not at n=64

__global__ void two_calls(int n) {
  if (threadIdx.x < n) wait();
  else wait();
  if (threadIdx.x == 0) return;
  wait();
}

__global__ void whole_grid(int* x, int n) {
  __shared__ int own;
  if (blockIdx.x >= n) return;
  if (threadIdx.x == 0) own = x[blockIdx.x] = blockIdx.x;
  cooperative_groups::this_grid().sync();  //! divergence at which=6 n=1, not at n=2
  if (own != blockIdx.x || x[1 - blockIdx.x] != 1 - blockIdx.x) __builtin_trap();
}

__global__ void steps(int* x, int n) {
  for (int i = 0; i < 8; i += 8 / n) x[i] = 0;  //! hang at which=7 n=9, not at n=8
}

void run(int* x, int which, int n) {
  void* arguments[] = {&x, &n};
  if (which == 1) between_blocks<<<2, 1>>>(x, n);
  if (which == 2) in_a_block<<<1, 64>>>(x, n);
  if (which == 3) one_value<<<1, 64>>>(x, n);
  if (which == 4) handed_over<<<2, 1>>>(x, n);
  if (which == 5) two_calls<<<1, 64>>>(n);
  if (which == 6) cudaLaunchCooperativeKernel((void*)whole_grid, 2, 32, arguments);
  if (which == 7) steps<<<1, 1>>>(x, n);
}
