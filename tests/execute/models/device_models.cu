// Inline PTX.

//= proved
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace predicated_accesses_cover {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  float value = 0;
  asm volatile("griddepcontrol.wait;");
  asm volatile("{ .reg .pred p;\n setp.lt.s32 p, %2, %3;\n @p ld.global.nc.f32 %0, [%1];\n }"
               : "+f"(value) : "l"(x + i), "r"(i), "r"(n));
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(value));
  unsigned lane, warp = i / 32, at;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  asm("mad.lo.u32 %0, %1, 32, %2;" : "=r"(at) : "r"(warp), "r"(lane));
  if (at < n) asm volatile("st.global.f32 [%0], %1;" :: "l"(y + at), "f"(value));
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= refuted
//! out-of-bounds at n=1
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace a_wrong_predicate {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  float value = 0;
  asm volatile("griddepcontrol.wait;");
  asm volatile("{ .reg .pred p;\n setp.le.s32 p, %2, %3;\n @p ld.global.nc.f32 %0, [%1];\n }"
               : "+f"(value) : "l"(x + i), "r"(i), "r"(n));
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(value));
  unsigned lane, warp = i / 32, at;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  asm("mad.lo.u32 %0, %1, 32, %2;" : "=r"(at) : "r"(warp), "r"(lane));
  if (at < n) asm volatile("st.global.f32 [%0], %1;" :: "l"(y + at), "f"(value));
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace an_asynchronous_copy_reads_only_its_source_size {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  __shared__ float tile[64];
  unsigned to = static_cast<unsigned>(__cvta_generic_to_shared(tile + threadIdx.x));
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;"
               :: "r"(to), "l"(x + i), "n"(4), "r"(i < n ? 4 : 0));
  asm volatile("cp.async.commit_group;\n cp.async.wait_group 0;");
  __syncthreads();
  if (i < n) y[i] = tile[0];
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= refuted
//! out-of-bounds at n=1
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace an_asynchronous_copy_writes_shared_memory {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  __shared__ float tile[63];
  unsigned to = static_cast<unsigned>(__cvta_generic_to_shared(tile + threadIdx.x));
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;"
               :: "r"(to), "l"(x + i), "n"(4), "r"(i < n ? 4 : 0));
  asm volatile("cp.async.commit_group;\n cp.async.wait_group 0;");
  __syncthreads();
  if (i < n) y[i] = tile[0];
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = false }
namespace only_the_lanes_that_give_ldmatrix_a_row_are_checked {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  __shared__ __align__(16) float tile[16 * 4];
  tile[threadIdx.x] = 0;
  __syncthreads();
  unsigned row = __cvta_generic_to_shared(tile + threadIdx.x % 32 * 4), a, b;
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];" : "=r"(a), "=r"(b) : "r"(row));
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= refuted
//! out-of-bounds at n=1
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = false }
namespace a_row_of_ldmatrix_is_missing {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  __shared__ __align__(16) float tile[15 * 4];
  if (threadIdx.x < 15 * 4) tile[threadIdx.x] = 0;
  __syncthreads();
  unsigned row = __cvta_generic_to_shared(tile + threadIdx.x % 32 * 4), a, b;
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];" : "=r"(a), "=r"(b) : "r"(row));
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace exact_shifts {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  int at; asm("{ .reg .u32 a; shl.b32 a, %1, 3; shr.u32 %0, a, 3; }" : "=r"(at) : "r"(i)); if (i < n) y[at + 0] = 0;
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= refuted
//! out-of-bounds at n=1
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = false }
namespace exact_shifts_one_too_far {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  int at; asm("{ .reg .u32 a; shl.b32 a, %1, 3; shr.u32 %0, a, 3; }" : "=r"(at) : "r"(i)); if (i < n) y[at + 1] = 0;
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace exact_division {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  int at; asm("{ .reg .u32 a, b; div.u32 a, %1, 8; rem.u32 b, %1, 8; mad.lo.u32 %0, a, 8, b; }" : "=r"(at) : "r"(i)); if (i < n) y[at + 0] = 0;
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= refuted
//! out-of-bounds at n=1
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = false }
namespace exact_division_one_too_far {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  int at; asm("{ .reg .u32 a, b; div.u32 a, %1, 8; rem.u32 b, %1, 8; mad.lo.u32 %0, a, 8, b; }" : "=r"(at) : "r"(i)); if (i < n) y[at + 1] = 0;
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace exact_conversions {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  int at; asm("{ .reg .u64 a; cvt.s64.s32 a, %1; max.s64 a, a, -1; cvt.u32.u64 %0, a; }" : "=r"(at) : "r"(i)); if (i < n) y[at + 0] = 0;
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= refuted
//! out-of-bounds at n=1
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = false }
namespace exact_conversions_one_too_far {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  int at; asm("{ .reg .u64 a; cvt.s64.s32 a, %1; max.s64 a, a, -1; cvt.u32.u64 %0, a; }" : "=r"(at) : "r"(i)); if (i < n) y[at + 1] = 0;
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace exact_bit_field {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  int at; asm("bfe.u32 %0, %1, 0, 24;" : "=r"(at) : "r"(i)); if (i < n) y[at + 0] = 0;
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= refuted
//! out-of-bounds at n=1
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = false }
namespace exact_bit_field_one_too_far {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  int at; asm("bfe.u32 %0, %1, 0, 24;" : "=r"(at) : "r"(i)); if (i < n) y[at + 1] = 0;
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = false }
namespace a_shared_address_survives_its_conversion_to_32_bits {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  __shared__ float tile[64];
  unsigned at;
  asm("{ .reg .u64 p; cvta.to.shared.u64 p, %1; cvt.u32.u64 %0, p; }" : "=r"(at) : "l"(tile + threadIdx.x));
  asm volatile("st.shared.f32 [%0], %1;" :: "r"(at), "f"(1.0f));
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= refuted
//! out-of-bounds at n=1
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = false }
namespace a_converted_shared_address_is_checked {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  __shared__ float tile[63];
  unsigned at;
  asm("{ .reg .u64 p; cvta.to.shared.u64 p, %1; cvt.u32.u64 %0, p; }" : "=r"(at) : "l"(tile + threadIdx.x));
  asm volatile("st.shared.f32 [%0], %1;" :: "r"(at), "f"(1.0f));
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= refuted
//! assertion at n=1
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace a_thread_that_traps_goes_no_further {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  if (i >= n) asm volatile("trap;"); y[i] = 0;
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}

//= unknown
//: positive = ["n"]
//: assume = ["n <= 2**20"]
//: buffers.x = "n"
//: buffers.y = { size = "n", written = true }
namespace a_thread_that_exits_is_not_modelled {
__global__ void kernel(const float* x, float* y, int n) {
  int i = blockIdx.x * 64 + threadIdx.x;
  if (i >= n) asm volatile("exit;"); y[i] = 0;
}
void run(const float* x, float* y, int n) { kernel<<<(n + 63) / 64, 64>>>(x, y, n); }
}
