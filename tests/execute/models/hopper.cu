// Hopper's barriers, its bulk and tensor copies, and the operands of wgmma.
#include <cuda.h>
#include <cuda_runtime.h>

#include <cstdint>

#ifdef WRONG
constexpr int wrong = 1;
#else
constexpr int wrong = 0;
#endif

__device__ uint32_t shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ void expect(uint64_t& barrier, int bytes) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(shared(&barrier)));
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared(&barrier)), "r"(bytes));
}

__device__ void wait(uint64_t& barrier) {
  asm volatile("{ .reg .pred p; AGAIN%=: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], 0; @!p bra AGAIN%=; }"
               ::"r"(shared(&barrier)));
}

__device__ bool is_elected() {
  int elected = 0;
  asm volatile("{ .reg .pred p; .reg .b32 lane; elect.sync lane|p, 0xffffffff; @p mov.s32 %0, 1; }" : "+r"(elected));
  return elected;
}

CUtensorMap map_of(float* x, int rows, int cols) {
  CUtensorMap map;
  const cuuint64_t lengths[] = {cuuint64_t(cols), cuuint64_t(rows)}, strides[] = {cuuint64_t(cols + 3) / 4 * 16};
  const cuuint32_t box[] = {8, 4}, steps[] = {1, 1};
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, x, lengths, strides, box, steps,
                         CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                         CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

template <int Floats>
__global__ void copy_tiles(const __grid_constant__ CUtensorMap from, const __grid_constant__ CUtensorMap to, int shift) {
  __shared__ alignas(128) float tile[Floats];
  __shared__ uint64_t barrier;
  const int col = blockIdx.x * 8, row = blockIdx.y * 4;
  if (!is_elected()) return;
  expect(barrier, 128);
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
               ::"r"(shared(tile)), "l"(&from), "r"(col + shift), "r"(row), "r"(shared(&barrier)));
  wait(barrier);
  asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
               ::"l"(&to), "r"(col), "r"(row), "r"(shared(tile)));
}

//= proved
//: target = "sm_90"
//: positive = ["rows", "cols"]
//: assume = ["rows <= 4096", "cols <= 4096", "cols % 4 == 0"]
//: buffers.x = "rows * cols"
//: buffers.y = { size = "rows * cols", written = true }
//~ out-of-bounds
namespace boxes_are_clipped_to_the_lengths_of_their_map {
void run(float* x, float* y, int rows, int cols) {
  const dim3 grid((cols + 7) / 8, (rows + 3) / 4);
  copy_tiles<32><<<grid, 32>>>(map_of(x, rows + wrong, cols), map_of(y, rows, cols), -4);
}
}

//= refuted out-of-bounds
//: target = "sm_90"
//: buffers.x = "32"
namespace a_box_is_larger_than_its_tile {
void run(float* x) { copy_tiles<31><<<1, 32>>>(map_of(x, 1, 4), map_of(x, 1, 4), 0); }
}

//= refuted out-of-bounds
//: target = "sm_90"
//: buffers.x = "3"
namespace a_store_fills_the_last_chunk_of_a_row {
void run(float* x) { copy_tiles<32><<<1, 32>>>(map_of(x, 1, 3), map_of(x, 1, 3), 0); }
}

//= refuted misaligned
//: target = "sm_90"
//: buffers.x = "32"
namespace a_box_starts_inside_a_chunk {
void run(float* x) { copy_tiles<32><<<1, 32>>>(map_of(x, 4, 8), map_of(x, 4, 8), 1); }
}

//= proved
//: target = "sm_90"
//: positive = ["n"]
//: assume = ["n <= 64"]
//: buffers.x = "4 * n"
//: buffers.y = "1"
//~ misaligned
namespace a_bulk_copy_moves_whole_chunks {
__global__ void k(const float* x, float* y, int n) {
  __shared__ alignas(16) float row[256];
  __shared__ uint64_t barrier;
  expect(barrier, 16 * n);
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
               ::"r"(shared(row)), "l"(x), "r"(16 * n - 4 * wrong), "r"(shared(&barrier)));
  wait(barrier);
  *y = row[0];
}
void run(const float* x, float* y, int n) { k<<<1, 1>>>(x, y, n); }
}

//= refuted assertion
//: target = "sm_90"
//: assume = ["n >= 0"]
//! assertion at n=1048576
namespace a_barrier_counts_too_many_bytes {
__global__ void k(int n) {
  __shared__ uint64_t barrier;
  expect(barrier, n);
}
void run(int n) { k<<<1, 1>>>(n); }
}

//= proved
//: target = "sm_90"
//~ out-of-bounds
namespace a_descriptor_spans_its_rows {
__global__ void k() {
  __shared__ alignas(1024) uint32_t tile[64 * 32];
  for (int i = threadIdx.x; i < 64 * 32; i += 128) tile[i] = 0;
  __syncthreads();
  const uint64_t swizzled = 1ull << 62 | uint64_t(1024 + 1024 * wrong >> 4) << 32;
  const uint64_t first = swizzled | (shared(tile) & 0x3FFFF) >> 4;
  uint32_t a = 0, b = 0;
  for (int step = 0; step < 4; ++step)
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 {%0, %1}, %2, %2, 1, 1, 1, 0, 0;"
                 : "+r"(a), "+r"(b) : "l"(first + 2 * step));
}
void run() { k<<<1, 128>>>(); }
}
