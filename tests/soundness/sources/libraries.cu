// cub, libcu++, cooperative groups and wmma, as NVIDIA's headers have them.
#include <cooperative_groups.h>
#include <mma.h>

#include <cub/cub.cuh>
#include <cuda/cmath>
#include <cuda/std/array>
#include <cuda/std/bit>

using namespace nvcuda;

//= proved
//: assume = ["1 <= n <= 100000"]
//: buffers.x = "n"
//: buffers.y = "2"
namespace reduce_valid_items {
__global__ void k(const float* x, float* y, int n) {
  using Reduce = cub::BlockReduce<float, 256>;
  __shared__ Reduce::TempStorage storage;
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += 256) sum += x[i];
  const float total = Reduce(storage).Sum(sum, min(n, 256));
  __syncthreads();
  const float most = Reduce(storage).Reduce(sum, cub::Max());
  if (threadIdx.x == 0) y[0] = total, y[1] = most;
}
void run(const float* x, float* y, int n) { k<<<1, 256>>>(x, y, n); }
}

//= refuted out-of-bounds
//: assume = ["64 <= threads <= 1024"]
//: buffers.y = "1"
namespace more_warps_than_the_storage {
__global__ void k(float* y) {
  using Reduce = cub::BlockReduce<float, 64>;
  __shared__ Reduce::TempStorage storage;
  const float total = Reduce(storage).Sum(1.f);
  if (threadIdx.x == 0) *y = total;
}
void run(float* y, int threads) { k<<<1, threads>>>(y); }
}

//= proved
//: assume = ["1 <= n <= 100000"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace scan_of_a_partial_tile {
__global__ void k(const float* x, float* y, int n) {
  using Load = cub::BlockLoad<float, 128, 2, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Scan = cub::BlockScan<float, 128>;
  using Store = cub::BlockStore<float, 128, 2, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  __shared__ union {
    Load::TempStorage load;
    Scan::TempStorage scan;
    Store::TempStorage store;
  } storage;
  const int first = blockIdx.x * 256;
  float items[2];
  Load(storage.load).Load(x + first, items, n - first, 0.f);
  __syncthreads();
  Scan(storage.scan).InclusiveSum(items, items);
  __syncthreads();
  Store(storage.store).Store(y + first, items, n - first);
}
void run(const float* x, float* y, int n) { k<<<cuda::ceil_div(n, 256), 128>>>(x, y, n); }
}

//= proved
//: assume = ["1 <= n <= 100000"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace partial_tile_with_no_filler {
__global__ void k(const half* x, half* y, int n) {
  const int first = blockIdx.x * 512;
  half items[4];
  cub::BlockLoad<half, 128, 4, cub::BLOCK_LOAD_TRANSPOSE>().Load(x + first, items, n - first);
  cub::BlockStore<half, 128, 4, cub::BLOCK_STORE_TRANSPOSE>().Store(y + first, items, n - first);
}
void run(const half* x, half* y, int n) { k<<<(n + 511) / 512, 128>>>(x, y, n); }
}

//= proved
//: buffers.x = "128"
//: buffers.y = "128"
namespace scan_by_warps {
__global__ void k(const int* x, int* y) {
  using Scan = cub::BlockScan<int, 128, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage scan;
  __shared__ cub::WarpReduce<int>::TempStorage warps[4];
  int before, total;
  Scan(scan).ExclusiveSum(x[threadIdx.x], before, total);
  const int sum = cub::WarpReduce<int>(warps[threadIdx.x / 32]).Sum(x[threadIdx.x]);
  y[threadIdx.x] = threadIdx.x == 0 ? sum : before ^ total;
}
void run(const int* x, int* y) { k<<<1, 128>>>(x, y); }
}

//= proved
//: buffers.x = "128"
//: buffers.y = "1"
namespace best_pair {
__global__ void k(const float* x, int* y) {
  using Best = cub::BlockReduce<cub::KeyValuePair<int, float>, 128>;
  __shared__ Best::TempStorage best;
  const int key = Best(best).Reduce({int(threadIdx.x), x[threadIdx.x]}, cub::ArgMax()).key;
  if (threadIdx.x == 0) *y = key;
}
void run(const float* x, int* y) { k<<<1, 128>>>(x, y); }
}

//= proved
//: assume = ["512 <= pitch <= 4096"]
//: buffers.x = "2 * pitch"
//: buffers.y = "128"
//: allow = [{ kind = "race", function = "k", reason = "any thread may win" }]
namespace vector_load_tests_its_address {
__global__ void k(const float* x, float* y, int pitch) {
  float items[4];
  cub::BlockLoad<float, 128, 4, cub::BLOCK_LOAD_VECTORIZE>().Load(x + blockIdx.x * (pitch / 4 * 4), items);
  y[threadIdx.x] = items[3];
}
void run(const float* x, float* y, int pitch) { k<<<2, 128>>>(x, y, pitch); }
}

//= refuted launch
//: assume = ["0 <= bytes <= 49152 - 4096"]
namespace sort_needs_more_than_its_keys {
__global__ void k() {
  using Sort = cub::BlockRadixSort<int, 256, 4>;
  __shared__ Sort::TempStorage storage;
  if (threadIdx.x == 0) *reinterpret_cast<int*>(&storage) = 0;
}
void run(int bytes) { k<<<1, 256, bytes>>>(); }
}

//= proved
//: assume = ["0 <= n <= 4096"]
//: buffers.y = "4097"
namespace rounding_from_zero {
__global__ void k(int* y, unsigned n) {
  const cuda::std::array<unsigned, 3> places{cuda::ceil_div(n, 32u), cuda::std::bit_ceil(n), unsigned(cuda::std::bit_width(n))};
  for (unsigned place : places) y[place] = 0;
}
void run(int* y, unsigned n) { k<<<1, 1>>>(y, n); }
}

//= proved
//: assume = ["1 <= blocks <= 2**23"]
//: buffers.y = "blocks * 1024"
namespace rank_of_any_group {
__device__ size_t first_of(cooperative_groups::thread_group group) { return group.thread_rank() * 4; }
__global__ void k(char* y) { y[first_of(cooperative_groups::this_grid())] = 0; }
void run(char* y, int blocks) { k<<<blocks, 256>>>(y); }
}

//= refuted out-of-bounds
//: buffers.y = "32"
namespace nvcc_is_not_clang {
#if defined(__clang__) && defined(__CUDA__)
constexpr int threads = 32;
#else
constexpr int threads = 64;
#endif
__global__ void k(int* y) { y[threadIdx.x] = 0; }
void run(int* y) { k<<<1, threads>>>(y); }
}

//= proved
//~ misaligned
//: assume = ["16 <= pitch <= 1024"]
//: buffers.c = "16 * pitch"
namespace stored_tile_pitch {
__global__ void k(float* c, int pitch) {
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0.f);
  wmma::store_matrix_sync(c, sum, pitch, wmma::mem_col_major);
}
void run(float* c, int pitch) {
#ifndef WRONG
  if (pitch % 4 != 0) return;
#endif
  k<<<1, 32>>>(c, pitch);
}
}

//= proved
//~ misaligned
//: assume = ["0 <= column <= 48"]
//: buffers.a = "16 * 64"
namespace tile_start {
__global__ void k(const half* a, int column) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::load_matrix_sync(left, a + column, 64);
}
void run(const half* a, int column) {
#ifdef WRONG
  if (column % 8 == 0) k<<<1, 32>>>(a, column);
#else
  if (column % 16 == 0) k<<<1, 32>>>(a, column);
#endif
}
}

//= proved
//: buffers.a = "256"
//: buffers.c = { size = "256", written = true }
namespace tiles_in_shared_memory {
__global__ void k(const half* a, float* c) {
  __shared__ half left[16][24];
  __shared__ float result[256];
  extern __shared__ half right[];
  for (int i = threadIdx.x; i < 256; i += 32) left[i / 16][i % 16] = right[i] = a[i];
  __syncthreads();
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> x;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> y;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0.f);
  wmma::load_matrix_sync(x, &left[0][0], 24);
  wmma::load_matrix_sync(y, right, 16);
  wmma::mma_sync(sum, x, y, sum);
  wmma::store_matrix_sync(result, sum, 16, wmma::mem_row_major);
  __syncthreads();
  for (int i = threadIdx.x; i < 256; i += 32) c[i] = result[i];
}
void run(const half* a, float* c) { k<<<1, 32, 512>>>(a, c); }
}
