// Inline PTX. With `which` = 0, each instruction is compared with C++; any other value has one fault.
#include <cuda_runtime.h>

#include <cassert>
#include <cstdint>

#define GIVES(expected, text, a, b, c)                                    \
  {                                                                       \
    uint32_t result;                                                      \
    asm volatile(text : "=r"(result) : "r"(a), "r"(b), "r"(c) : "memory"); \
    assert(result == uint32_t(expected));                                 \
  }

__device__ uint32_t permuted(uint64_t bytes, uint32_t selectors) {
  uint32_t result = 0;
  for (int at = 0; at < 4; ++at) {
    const uint32_t nibble = selectors >> 4 * at & 15, byte = bytes >> 8 * (nibble & 7) & 255;
    result |= (nibble & 8 ? (byte & 128 ? 255 : 0) : byte) << 8 * at;
  }
  return result;
}

__global__ void computes(uint32_t seed) {
  const uint32_t a = (seed + threadIdx.x) * 2654435761u, b = (a ^ a >> 13) * 2246822519u, c = a % 40;
  const int64_t product = int64_t(int32_t(a)) * int32_t(b);
  GIVES(a - b + 7, "{ .reg .u32 t; sub.u32 t, %1, %2; add.s32 %0, t, 7; }", a, b, c)
  GIVES(product >> 32, "mul.hi.s32 %0, %1, %2;", a, b, c)
  GIVES((uint64_t(a) * b >> 32) + c, "mad.hi.u32 %0, %1, %2, %3;", a, b, c)
  GIVES(product >> 32, "{ .reg .b64 t; .reg .b32 low; mul.wide.s32 t, %1, %2; mov.b64 {low, %0}, t; }", a, b, c)
  GIVES(c < 32 ? a << c : 0, "shl.b32 %0, %1, %3;", a, b, c)
  GIVES(int32_t(a) >> (c < 32 ? c : 31), "shr.s32 %0, %1, %3;", a, b, c)
  GIVES(c < 32 ? a >> c : 0, "shr.u32 %0, %1, %3;", a, b, c)
  GIVES(uint64_t(a) >> c & 31, "bfe.u32 %0, %1, %3, 5;", a, b, c)
  GIVES(int32_t(a) < int32_t(b) ? a : b, "min.s32 %0, %1, %2;", a, b, c)
  GIVES(a > b ? a : b, "max.u32 %0, %1, %2;", a, b, c)
  GIVES(-~a, "{ not.b32 %0, %1; neg.s32 %0, %0; }", a, b, c)
  GIVES((a & b) | c, "lop3.b32 %0, %1, %2, %3, 0xea;", a, b, c)
  GIVES(permuted(uint64_t(b) << 32 | a, a >> 7), "prmt.b32 %0, %1, %2, %3;", a, b, a >> 7)
  GIVES(a < b ? c : 1, "{ .reg .pred p; setp.lo.u32 p, %1, %2; selp.b32 %0, %3, 1, p; }", a, b, c)
  GIVES(int32_t(a) >= 0 ? b : c, "{ .reg .pred p; setp.lt.s32 p, %1, 0; mov.b32 %0, %3; @!p mov.b32 %0, %2; }", a, b, c)
  GIVES(int8_t(a), "cvt.s8.s32 %0, %1;", a, b, c)
  GIVES(max(-128, min(127, int32_t(a) >> 22)), "cvt.sat.s8.s32 %0, %1;", int32_t(a) >> 22, b, c)
  GIVES(c == 39 ? 127 : 2 * ((c + 1) / 2), "cvt.rni.sat.s8.f32 %0, %1;",
        __float_as_uint(c == 39 ? 1e9f : c % 2 ? c + 0.5f : c - 0.5f), b, c)
  GIVES(1u << 31, "{ .reg .b64 t; .reg .b32 low; cvt.rzi.s64.f32 t, %1; mov.b64 {low, %0}, t; }", 0x7fc00000u, b, c)
  GIVES(threadIdx.x % 32, "mov.u32 %0, %%laneid;", a, b, c)
  GIVES(__shfl_xor_sync(~0u, a, 9, 8), "shfl.sync.bfly.b32 %0, %1, 9, 0x181f, -1;", a, b, c)
  GIVES(__shfl_up_sync(~0u, a, 3, 16), "shfl.sync.up.b32 %0, %1, 3, 0x1000, -1;", a, b, c)
  GIVES(__shfl_down_sync(~0u, a, 3), "shfl.sync.down.b32 %0, %1, 3, 31, -1;", a, b, c)
  GIVES(__shfl_sync(~0u, a, c, 4), "shfl.sync.idx.b32 %0, %1, %3, 0x1c1f, -1;", a, b, c)
}

extern "C" __device__ uint32_t __nvvm_get_smem_pointer(void*);
__device__ uint32_t in_shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__global__ void moves(int* x) {
  __shared__ int4 first[2], second[2];
  x[0] = 5, x[1] = -2, x[2] = 7, x[3] = 8;
  asm volatile("cp.async.cg.shared.global [%0+16], [%1], %2, %3;" ::"r"(in_shared(second)), "l"(x), "n"(16), "r"(8));
  asm volatile("cp.async.commit_group; cp.async.wait_group 0;" ::: "memory");
  assert(second[1].x == 5 && second[1].y == -2 && second[1].z == 0);
  asm volatile("st.shared.v2.u32 [%0], {%1, 4};" ::"r"(in_shared(first)), "r"(3) : "memory");
  assert(first[0].x == 3 && first[0].y == 4);
  GIVES(-2, "ld.shared.s8 %0, [%1+20];", in_shared(second), 0, 0)
  GIVES(254, "ld.volatile.shared.u8 %0, [%1+20];", __nvvm_get_smem_pointer(second), 0, 0)
  GIVES(3, "atom.shared.max.u32 %0, [%1], %2;", in_shared(first), -1, 0)
  asm volatile("red.relaxed.gpu.global.add.s32 [%0+8], -9;" ::"l"(x) : "memory");
  int sum = 1;
  asm volatile("{ .reg .s32 t; ld.acquire.gpu.global.b32 t, [%1+8]; add.s32 %0, %0, t; }" : "+r"(sum) : "l"(x) : "memory");
  assert(first[0].x == -1 && sum == -1);
}

__global__ void faults(int* x, int which, int n) {
  __shared__ int4 tile[32], other[32];
  int4 got = other[threadIdx.x] = tile[threadIdx.x] = {};
  __syncthreads();
  const uint32_t row = in_shared(tile + threadIdx.x + n);
  if (which == 1) asm volatile("ld.global.nc.v2.u32 {%0, %1}, [%2];" : "=r"(got.x), "=r"(got.y) : "l"(x + n));  //! misaligned at which=1 n=1, not at n=2
  if (which == 2) asm volatile("{ .reg .pred p; setp.ne.b32 p, %1, 0; @p ld.global.u32 %0, [%2]; }" : "+r"(got.x) : "r"(n), "l"(x + 128));  //! out-of-bounds at which=2 n=1, not at n=0
  if (which == 3) asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(row), "l"(x));  //! out-of-bounds at which=3 n=1, not at n=0
  if (which == 4) asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;" ::"r"(in_shared(other + threadIdx.x)), "l"(x + 128), "r"(n));  //! out-of-bounds at which=4 n=4, not at n=0
  if (which == 5) asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(got.x) : "r"(row));  //! out-of-bounds at which=5 n=25, not at n=24
  if (which == 6) asm volatile("st.shared.u32 [%0], %1;" ::"r"(in_shared(tile + threadIdx.x / n)), "r"(threadIdx.x));  //! race at which=6 n=2, not at n=1
  if (which == 7) asm volatile("{ .reg .pred p; setp.gt.s32 p, %0, 3; @p trap; }" ::"r"(n));  //! assertion at which=7 n=4, not at n=3
}

void run(int* x, int which, int n) {
  if (which) return faults<<<1, 32>>>(x, which, n);
  computes<<<1, 256>>>(n);
  moves<<<1, 1>>>(x);
}
