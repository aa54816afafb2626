// With `judge_all`, a proof here also says that nothing was left unjudged.
#include <cooperative_groups.h>
#include <cuda_runtime.h>
#include <mma.h>

#include <cuda/atomic>

#ifdef WRONG
constexpr bool kWrong = true;
#else
constexpr bool kWrong = false;
#endif

//= proved
//~ race where window > stride
//: judge_all = true
//: positive = ["n", "window", "stride"]
//: buffers.y = "(n - 1) * stride + window"
namespace windows {
__global__ void k(float* y, int n, int window, int stride) {
  const long long i = blockIdx.x * 64LL + threadIdx.x;
  for (int j = 0; i < n && j < window; ++j) y[i * stride + j] += 1;
}
void run(float* y, int n, int window, int stride) {
  if (kWrong || window <= stride) k<<<(n - 1) / 64 + 1, 64>>>(y, n, window, stride);
}
}

//= proved
//~ race at n=17
//: judge_all = true
//: positive = ["n"]
//: buffers = { x = "n", y = "16" }
namespace tile_reloaded {
__global__ void k(const float* x, float* y, int n) {
  __shared__ float tile[16];
  float sum = 0;
  for (long long first = 0; first < n; first += 16) {
    tile[threadIdx.x] = first + threadIdx.x < n ? x[first + threadIdx.x] : 0;
    __syncthreads();
    for (int j = 0; j < 16; ++j) sum += tile[j];
    if (!kWrong) __syncthreads();
  }
  y[threadIdx.x] = sum;
}
void run(const float* x, float* y, int n) { k<<<1, 16>>>(x, y, n); }
}

//= proved
//~ race at n=3
//: judge_all = true
//: positive = ["n"]
//: buffers = { x = "n * 32", y = "32" }
namespace two_buffers_need_one_barrier {
__global__ void k(const float* x, float* y, int n) {
  __shared__ float tiles[2][32];
  float sum = 0;
  for (int i = 0; i < n; ++i) {
    const int side = kWrong && i == 2 ? 1 : i % 2;
    tiles[side][threadIdx.x] = x[i * 32LL + threadIdx.x];
    __syncthreads();
    sum += tiles[side][31 - threadIdx.x];
  }
  y[threadIdx.x] = sum;
}
void run(const float* x, float* y, int n) { k<<<1, 32>>>(x, y, n); }
}

//= proved
//~ race
//: judge_all = true
//: positive = ["rows"]
//: buffers = { x = "rows * 64", y = "rows" }
namespace last_warp_of_a_tree {
__global__ void k(const float* x, float* y) {
  __shared__ volatile float part[64];
  const int t = threadIdx.x;
  part[t] = x[blockIdx.x * 64LL + t];
  __syncthreads();
  if (t >= 32) return;
  for (int step = 32; step > 0; step /= 2) {
    if (t < step) part[t] = part[t] + part[t + step];
    if (!kWrong) __syncwarp();
  }
  if (t == 0) y[blockIdx.x] = part[0];
}
void run(const float* x, float* y, int rows) { k<<<rows, 64>>>(x, y); }
}

//= proved
//~ race
//: judge_all = true
//: buffers.y = "64"
namespace a_warp_barrier_orders_one_warp {
__global__ void k(float* y) {
  __shared__ float cells[64];
  cells[threadIdx.x] = y[threadIdx.x];
  __syncwarp();
  y[threadIdx.x] = cells[threadIdx.x ^ (kWrong ? 32 : 16)];
}
void run(float* y) { k<<<1, 64>>>(y); }
}

//= unknown
//: judge_all = true
//: buffers.y = "32"
namespace a_warp_barrier_that_half_the_lanes_skip {
__global__ void k(float* y) {
  __shared__ float cells[32];
  cells[threadIdx.x] = y[threadIdx.x];
  __syncthreads();
  if (threadIdx.x >= 16) cells[threadIdx.x] += 1;
  if (threadIdx.x < 16) {
    __syncwarp(0xffff);
    y[threadIdx.x] = cells[threadIdx.x + 16];
  }
}
void run(float* y) { k<<<1, 32>>>(y); }
}

//= proved
//~ race where n > 64
//: judge_all = true
//: positive = ["n"]
//: buffers = { x = "n", total = "1" }
namespace a_block_barrier_orders_one_block {
__global__ void k(const float* x, float* total, int n) {
  if (kWrong && blockIdx.x == 0 && threadIdx.x == 0) *total = 0;
  __syncthreads();
  if (blockIdx.x * 64LL + threadIdx.x < n) atomicAdd(total, x[blockIdx.x * 64LL + threadIdx.x]);
}
void run(const float* x, float* total, int n) { k<<<(n - 1) / 64 + 1, 64>>>(x, total, n); }
}

//= proved
//~ race
//: judge_all = true
//: positive = ["n"]
//: buffers = { x = "n", flag = "1" }
namespace a_flag {
__global__ void k(const float* x, int* flag, int n) {
  const long long i = blockIdx.x * 64LL + threadIdx.x;
  if (i < n && x[i] > 0) *flag = kWrong ? int(i) : 1;
}
void run(const float* x, int* flag, int n) { k<<<(n - 1) / 64 + 1, 64>>>(x, flag, n); }
}

//= proved
//~ race
//: judge_all = true
//: positive = ["rows"]
//: buffers = { x = "rows * 32", y = "rows" }
namespace every_thread_stores_one_result {
__global__ void k(const float* x, float* y) {
  __shared__ float part[32];
  part[threadIdx.x] = x[blockIdx.x * 32LL + threadIdx.x];
  __syncthreads();
  y[blockIdx.x] = 2 * part[kWrong ? threadIdx.x : 0];
}
void run(const float* x, float* y, int rows) { k<<<rows, 32>>>(x, y); }
}

//= proved
//~ race
//: judge_all = true
//: positive = ["n"]
//: buffers = { x = "n", counts = "256" }
namespace histogram {
__global__ void k(const unsigned char* x, unsigned* counts, int n) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (long long i = blockIdx.x * 256 + threadIdx.x; i < n; i += 256 * gridDim.x)
    kWrong ? own[x[i]]++ : atomicAdd(&own[x[i]], 1);
  __syncthreads();
  atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}
void run(const unsigned char* x, unsigned* counts, int n) { k<<<4, 256>>>(x, counts, n); }
}

//= proved
//~ race at n=2
//: judge_all = true
//: positive = ["n"]
//: buffers = { x = "n + 1", y = "n + 1" }
namespace shift_in_place {
__global__ void k(const float* x, float* y, int n) {
  for (long long i = blockIdx.x * 64 + threadIdx.x; i < n; i += 64 * gridDim.x) y[i] = x[i + 1];
}
void run(float* x, float* y, int n) { k<<<8, 64>>>(x, kWrong ? x : y, n); }
}

//= proved
//~ race
//: judge_all = true
//: positive = ["n", "c", "h", "w"]
//: assume = ["n * c * h * w < 2**30"]
//: buffers.y = "n * c * h * w"
namespace digits_of_an_index {
__global__ void k(float* y, int n, int c, int h, int w) {
  const int i = blockIdx.x * 128 + threadIdx.x;
  if (i >= n * c * h * w) return;
  const int x = i % w, row = i / w % h, plane = i / (w * h) % c, image = i / (w * h * c);
  y[((image * h + row) * w + (kWrong ? 0 : x)) * c + plane] += 1;
}
void run(float* y, int n, int c, int h, int w) { k<<<(n * c * h * w + 127) / 128, 128>>>(y, n, c, h, w); }
}

//= proved
//~ race where ld < cols
//: judge_all = true
//: positive = ["rows", "cols", "ld"]
//: assume = ["rows * (cols + ld) < 2**30"]
//: buffers.y = "(rows - 1) * ld + cols"
namespace remainder_by_hand {
__global__ void k(int* y, int rows, int cols, int ld) {
  const int i = blockIdx.x * 128 + threadIdx.x, row = i / cols;
  if (i < rows * cols) y[row * ld + (i - row * cols)] = i;
}
void run(int* y, int rows, int cols, int ld) {
  if (kWrong || ld >= cols) k<<<(rows * cols + 127) / 128, 128>>>(y, rows, cols, ld);
}
}

//= proved
//~ race where n > 4
//: judge_all = true
//: positive = ["n"]
//: buffers.y = "n + 4"
namespace vectors_overlap_a_tail {
__global__ void k(float* y, int n) {
  const long long i = blockIdx.x * 64LL + threadIdx.x;
  if (i < (n + (kWrong ? 3LL : 0)) / 4) reinterpret_cast<float4*>(y)[i] = {1, 1, 1, 1};
  if (i < n % 4) y[n / 4 * 4 + i] += 2;
}
void run(float* y, int n) {
  if (n > 4) k<<<(n - 1) / 64 + 1, 64>>>(y, n);
}
}

//= proved
//~ race
//: judge_all = true
//: positive = ["rows", "entries"]
//: buffers.y = "entries + 1"
//: buffers.starts = { size = "rows + 1", sorted = true, first = "0", last = "entries" }
//: free = ["entries"]
namespace segments {
__global__ void k(const int* starts, float* y) {
  const long long end = starts[blockIdx.x + 1LL];
  for (long long i = starts[blockIdx.x] + 0LL + threadIdx.x; i < end + kWrong; i += 32) y[i] *= 2;
}
void run(const int* starts, float* y, int rows) { k<<<rows, 32>>>(starts, y); }
}

//= proved
//~ race
//: judge_all = true
//: positive = ["n"]
//: buffers.y = "n"
//: buffers.index = { size = "n", values = "0 <= value < n", unique = true }
namespace scatter {
__global__ void k(const int* index, float* y) { y[index[blockIdx.x] / (kWrong ? 2 : 1)] += 1; }
void run(const int* index, float* y, int n) { k<<<n, 1>>>(index, y); }
}

//= proved
//~ race
//: judge_all = true
//: positive = ["n"]
//: buffers = { x = "n", y = "n" }
namespace drawn_slots {
__global__ void k(const float* x, float* y, unsigned* count, int n) {
  const long long i = blockIdx.x * 64LL + threadIdx.x;
  if (i >= n) return;
  const unsigned slot = atomicAdd(count, kWrong ? i % 2 : 1);
  if (slot < n) y[slot] += x[i];
}
void run(const float* x, float* y, int n) {
  unsigned* count;
  cudaMalloc(&count, 4);
  cudaMemset(count, 0, 4);
  k<<<(n - 1) / 64 + 1, 64>>>(x, y, count, n);
}
}

//= proved
//~ race where blocks > 1
//: judge_all = true
//: positive = ["blocks"]
//: assume = ["blocks <= device.multiprocessors"]
//: buffers.y = "blocks * 32"
namespace a_grid_barrier {
__global__ void k(float* y) {
  const int i = blockIdx.x * 32 + threadIdx.x;
  const float mirrored = y[gridDim.x * 32 - 1 - i];
  kWrong ? __syncthreads() : cooperative_groups::this_grid().sync();
  y[i] = mirrored;
}
void run(float* y, int blocks) {
  void* arguments[] = {&y};
  cudaLaunchCooperativeKernel((void*)k, blocks, 32, arguments);
}
}

//= proved
//~ race
//: judge_all = true
//: buffers.y = "1"
namespace atomic_loads_and_stores {
__global__ void k(int* y) {
  cuda::atomic_ref<int> cell(*y);
  if (threadIdx.x == 0) cell.store(1);
  else if (kWrong ? *y : cell.load()) atomicMax(y, 2);
}
void run(int* y) { k<<<1, 32>>>(y); }
}

//= proved
//~ race
//: judge_all = true
//: buffers.y = "64"
namespace a_barrier_in_assembly {
__global__ void k(float* y) {
  const float mirrored = y[63 - threadIdx.x];
  if (!kWrong) asm volatile("bar.sync 0;");
  y[threadIdx.x] = mirrored;
}
void run(float* y) { k<<<1, 64>>>(y); }
}

//= proved
//~ race where n == 0
//: judge_all = true
//: buffers.y = "64"
namespace a_barrier_in_a_loop_that_may_not_run {
__global__ void k(float* y, int n) {
  const float mirrored = y[63 - threadIdx.x];
  for (int i = 0; i < n; ++i) __syncthreads();
  y[threadIdx.x] = mirrored;
}
void run(float* y, int n) {
  if (n > 0 || kWrong) k<<<1, 64>>>(y, n);
}
}

//= proved
//~ race where n > 3
//: judge_all = true
//: buffers.y = "64"
namespace a_barrier_that_one_iteration_skips {
__global__ void k(float* y, int n) {
  for (int i = 0; i < n; ++i) {
    const float mirrored = y[63 - threadIdx.x];
    __syncthreads();
    y[threadIdx.x] = mirrored;
    if (i + 1 < n && !(kWrong && i == 2)) __syncthreads();
  }
}
void run(float* y, int n) { k<<<1, 64>>>(y, n); }
}

//= proved
//~ race
//: judge_all = true
//: buffers.y = "512"
namespace a_matrix_store_by_each_warp {
using namespace nvcuda::wmma;
__global__ void k(float* y) {
  __shared__ __align__(32) float tiles[512];
  fragment<accumulator, 16, 16, 16, float> tile;
  load_matrix_sync(tile, y + threadIdx.x / 32 * 256, 16, mem_row_major);
  store_matrix_sync(tiles + threadIdx.x / 32 * 256, tile, 16, mem_col_major);
  y[threadIdx.x / 32 * 256 + threadIdx.x % 32] = tiles[(threadIdx.x / 32 ^ kWrong) * 256 + 31 - threadIdx.x % 32];
}
void run(float* y) { k<<<1, 64>>>(y); }
}

// What atomic operations order is not proved, and never a finding.
//= unknown
//: judge_all = true
//: positive = ["n"]
//: assume = ["n <= 100"]
//: buffers = { part = "n", total = "1" }
namespace the_last_block_sums {
__device__ unsigned finished;
__global__ void k(float* part, float* total) {
  part[blockIdx.x] = blockIdx.x;
  __threadfence();
  if (atomicInc(&finished, gridDim.x - 1) != gridDim.x - 1) return;
  float sum = 0;
  for (unsigned i = 0; i < gridDim.x; ++i) sum += part[i];
  *total = sum;
}
void run(float* part, float* total, int n) { k<<<n, 1>>>(part, total); }
}

//= unknown
//: judge_all = true
//: buffers.y = "1"
namespace volatile_is_not_atomic {
__global__ void k(volatile float* y) { *y = *y + 1; }
void run(float* y) { k<<<4, 1>>>(y); }
}

//= proved
//: buffers = { y = "1", held = "1" }
namespace a_lock {
__global__ void k(float* y, int* held) {
  while (atomicCAS(held, 0, 1) != 0) {}
  *y += 1;
  __threadfence();
  atomicExch(held, 0);
}
void run(float* y, int* held) { k<<<4, 1>>>(y, held); }
}

//= proved
//: buffers.y = "64"
namespace a_named_barrier {
__global__ void k(float* y) {
  const float mirrored = y[63 - threadIdx.x];
  asm volatile("bar.sync 1, 64;");
  y[threadIdx.x] = mirrored;
}
void run(float* y) { k<<<1, 64>>>(y); }
}

//= proved
//: buffers.y = "128"
namespace tiles_of_two_warps {
__global__ void k(float* y) {
  const auto tile = cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block());
  const float mirrored = y[threadIdx.x ^ 63];
  if (threadIdx.x < 64) tile.sync();
  else tile.sync();
  y[threadIdx.x] = mirrored;
}
void run(float* y) { k<<<1, 128>>>(y); }
}

//= proved
//: judge_all = true
//: buffers.y = "1"
//: allow = [{ kind = "race", function = "k", reason = "any winner will do" }]
namespace intended {
__global__ void k(int* y) { *y = threadIdx.x; }
void run(int* y) { k<<<1, 32>>>(y); }
}
