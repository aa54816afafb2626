// Uses of the bundled headers as kernels commonly write them, for both vendors.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_pipeline.h>
#include <curand_kernel.h>
#include <mma.h>

#include <cassert>
#include <cub/cub.cuh>
#include <cuda/atomic>
#include <cuda/cmath>
#include <cuda/std/limits>
#include <cuda_fp4.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp8.h>

namespace cg = cooperative_groups;

__global__ void small_floats(__nv_fp8_e4m3* one, __nv_fp8x4_e5m2* four, half2* pair, __nv_bfloat16* brain) {
  one[0] = __nv_fp8_e4m3(float(one[1]) * __half2float(pair->x));
  one[1] = __nv_fp8_e4m3(*brain);
  one[2].__x = __nv_cvt_float_to_fp8(float(__nv_fp4_e2m1(1.5f)), __NV_SATFINITE, __NV_E4M3);
  one[3].__x = __hip_fp8_e4m3_fnuz(hip_bfloat16(1.0f) + hip_bfloat16(2.0f)).__x;
  *four = __nv_fp8x4_e5m2(float4(four[1]));
  *pair = __hfma2(*pair, __shfl_xor_sync(~0u, *pair, 1), __float2half2_rn(1));
  *brain = __float2bfloat16(float(half(one[0]))) * brain[1];
  atomicAdd(&pair->x, half(1));
  if (pair->x > half(0.5f)) pair->y += 1.0f;
}

__global__ void groups(float* x, int* count) {
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<16> tile = cg::tiled_partition<16>(block);
  x[cg::this_grid().thread_rank()] = cg::reduce(tile, x[0], cg::plus<float>()) + tile.shfl_down(x[1], 1);
  count[tile.meta_group_rank()] = cg::exclusive_scan(tile, tile.any(x[0] > 0)) + cg::coalesced_threads().shfl(1, 0);
  cg::sync(block);
}

struct Running {
  int total;
  __device__ int operator()(int more) { return (total += more) - more; }
};

__global__ void collectives(int* data, float* x, int n) {
  using Pair = cub::KeyValuePair<int, float>;
  __shared__ union {
    cub::BlockReduce<Pair, 128>::TempStorage best;
    cub::BlockScan<int, 128>::TempStorage scan;
    cub::BlockLoad<int, 128, 2, cub::BLOCK_LOAD_TRANSPOSE>::TempStorage load;
    cub::BlockRadixSort<int, 128, 2, int>::TempStorage sort;
    cub::WarpScan<int>::TempStorage warp;
  } storage;
  int items[2], others[2], total;
  Running running{0};
  cub::BlockLoad<int, 128, 2, cub::BLOCK_LOAD_TRANSPOSE>(storage.load).Load(data, items, n, 0);
  cub::BlockScan<int, 128>(storage.scan).ExclusiveSum(items, others, total);
  cub::BlockScan<int, 128>(storage.scan).ExclusiveSum(total, total, running);
  cub::BlockScan<int, 128>(storage.scan).InclusiveScan(total, total, cub::Max());
  cub::BlockScan<int, 128>(storage.scan).ExclusiveScan(items, items, 0, cub::Max(), total);
  cub::BlockRadixSort<int, 128, 2, int>(storage.sort).SortDescending(items, others);
  cub::BlockExchange<int, 128, 2>().BlockedToStriped(items);
  cub::WarpScan<int>(storage.warp).ExclusiveSum(total, total);
  cub::BlockStore<int, 128, 2>().Store(data, items, n);
  data[0] = cub::BlockReduce<Pair, 128>(storage.best).Reduce({total, x[0]}, cub::ArgMax(), n).key;
  x[0] = cub::BlockReduce<float, 128>().Sum(x[1]);
}

__global__ void tensor_cores(const half* a, float* c, unsigned stride) {
  using namespace nvcuda;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0.0f);
  wmma::load_matrix_sync(left, a, stride);
  wmma::load_matrix_sync(right, a, stride);
  wmma::mma_sync(sum, left, right, sum);
  wmma::store_matrix_sync(c, sum, stride, wmma::mem_row_major);
}

__global__ void library(float* x, unsigned* count, int n, cuda::fast_mod_div<int> width) {
  __shared__ float4 staged;
  curandState state;
  curand_init(1, threadIdx.x, 0, &state);
  __pipeline_memcpy_async(&staged, x, sizeof staged);
  assert(n > 0 && "positive");
  printf("%d\n", n);
  x[n / width] = curand_uniform(&state) + cuda::std::numeric_limits<float>::lowest() + cuda::ceil_div(n, 4);
  x[1] = std::exp(x[0]) + __expf(x[0]) + rsqrtf(x[0]) + std::abs(n) + abs(n) + std::pow(x[0], 2) + isnan(x[0]);
  x[2] = std::max(x[0], 1.0f) + std::clamp(n, 0, 9) + std::sqrt(n) + erff(x[0]) + std::isinf(x[0]) + tanh(x[0]);
  std::swap(x[0], x[1]);
  memcpy(x, &staged, sizeof staged);
  new (x) float(1);
  delete[] new int[n];
  cuda::atomic_ref<unsigned, cuda::thread_scope_device>(*count).fetch_add(atomicInc(count, 9), cuda::memory_order_relaxed);
}

cudaError_t launch(float* x, int n, cudaStream_t stream) {
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  int blocks, *count;
  cudaMalloc(&count, n * sizeof(int));
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, groups, 128, 0);
  cudaFuncSetAttribute(groups, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024);
  cudaLaunchConfig_t config = {dim3(blocks * properties.multiProcessorCount), dim3(128), 1024, stream};
  return cudaLaunchKernelEx(&config, groups, x, count);
}
