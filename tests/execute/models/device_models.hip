// AMD's buffer resources drop what lies past them, and the rest must fit.

using Words = int __attribute__((ext_vector_type(4)));
__device__ float load(Words, int, int, int) __asm("llvm.amdgcn.raw.buffer.load.f32");
__device__ void store(float, Words, int, int, int) __asm("llvm.amdgcn.raw.buffer.store.f32");
__device__ Words describe(const float* base, int count) {
  union { Words words; struct { const float* base; int bytes, flags; } fields; } resource;
  resource.fields = {base, 4 * count, 0x20000};
  return resource.words;
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace a_resource_that_fits {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  int wave = __builtin_amdgcn_readfirstlane(i / 64), at = 4 * (64 * wave + threadIdx.x);
  asm volatile("s_waitcnt lgkmcnt(0) \n s_barrier");
  __builtin_amdgcn_sched_barrier(0);
  store(load(describe(x, n), at, 0, 0), describe(y, n), at, 0, 0);
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= refuted
//! out-of-bounds at n=1
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace a_resource_that_is_too_long {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  int wave = __builtin_amdgcn_readfirstlane(i / 64), at = 4 * (64 * wave + threadIdx.x);
  asm volatile("s_waitcnt lgkmcnt(0) \n s_barrier");
  __builtin_amdgcn_sched_barrier(0);
  store(load(describe(x, n), at, 0, 0), describe(y, n + 1), at, 0, 0);
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= refuted
//! out-of-bounds at n=1
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = false }
namespace a_scalar_offset_is_not_dropped {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  int wave = __builtin_amdgcn_readfirstlane(i / 64), at = 4 * (64 * wave + threadIdx.x);
  asm volatile("s_waitcnt lgkmcnt(0) \n s_barrier");
  __builtin_amdgcn_sched_barrier(0);
  store(load(describe(x, n), at, 0, 0), describe(y, n), at, 4, 0);
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= refuted
//! uncovered at n=1
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace a_resource_that_is_too_short {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  int wave = __builtin_amdgcn_readfirstlane(i / 64), at = 4 * (64 * wave + threadIdx.x);
  asm volatile("s_waitcnt lgkmcnt(0) \n s_barrier");
  __builtin_amdgcn_sched_barrier(0);
  store(load(describe(x, n), at, 0, 0), describe(y, n - 1), at, 0, 0);
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace a_resource_from_the_builtin {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  auto resource = __builtin_amdgcn_make_buffer_rsrc(y, 0, 4 * (n + 0), 0x20000);
  __builtin_amdgcn_raw_buffer_store_b32(0, resource, 4 * i, 0, 0);
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= refuted
//! out-of-bounds at n=1
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace a_resource_from_the_builtin_that_is_too_long {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  auto resource = __builtin_amdgcn_make_buffer_rsrc(y, 0, 4 * (n + 1), 0x20000);
  __builtin_amdgcn_raw_buffer_store_b32(0, resource, 4 * i, 0, 0);
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace a_resource_that_is_too_long_is_no_fault_while_no_access_gets_that_far {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  if (i < n) store(0, describe(y, n + 64), 4 * i, 0, 0);
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}
