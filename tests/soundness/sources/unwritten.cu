// Values that are used before anything wrote them, and some that only seem to be.
#include "everyday.cuh"

//= refuted uninitialised
//: positive = ["n"]
//: buffers = { x = "n", y = "1" }
namespace accumulator {
__global__ void k(const float* x, float* y, int n) {
  float sum;
  for (int i = 0; i < n; ++i) sum += x[i];
  *y = sum;
}
void run(const float* x, float* y, int n) { k<<<1, 1>>>(x, y, n); }
}

//= proved
//~ uninitialised
//: assume = ["0 <= n <= 100"]
//: buffers.y = "1"
namespace times_zero {
struct Shape { int depth, dilation; };
void run(int* y, int n) {
  Shape shape;
  shape.depth = n > 1 ? n : 1;
#ifdef WRONG
  if (n > 2) shape.dilation = 2;
#else
  if (n > 1) shape.dilation = 2;
#endif
  y[0] = (shape.depth - 1) * shape.dilation;
}
}

//= proved
//~ uninitialised
//: assume = ["n >= 0"]
//: buffers = { x = "n", y = "1" }
namespace set_in_the_first_iteration {
__global__ void k(const float* x, float* y, int n) {
  float best;
  for (int i = 0; i < n; ++i) best = i == 0 ? x[i] : fmaxf(best, x[i]);
#ifndef WRONG
  if (n == 0) return;
#endif
  *y = best;
}
void run(const float* x, float* y, int n) { k<<<1, 1>>>(x, y, n); }
}

//= proved
//~ uninitialised
//: positive = ["n"]
//: buffers = { x = "n", y = "n" }
namespace field_by_case {
struct Plan { int block; bool is_vector; float scale; };
__global__ void k(const float* x, float* y, Plan plan) { *y = plan.is_vector ? *x * plan.scale : *x; }
void run(const float* x, float* y, int n) {
  Plan plan;
  plan.is_vector = n % 4 == 0;
#ifdef WRONG
  if (n % 8 == 0) plan.scale = 2;
#else
  if (n % 2 == 0) plan.scale = 2;
#endif
  k<<<1, 1>>>(x, y, plan);
}
}

//= proved
//~ uninitialised
//: positive = ["n"]
//: assume = ["n <= 256"]
//: buffers = { x = "n", y = "1" }
namespace local_array {
__global__ void k(const float* x, float* y, int n) {
  float kept[256], sum = 0;
  for (int i = 0; i < n; ++i) kept[i] = x[i];
#ifdef WRONG
  n = (n + 3) / 4 * 4;
#endif
  for (int i = 0; i < n; ++i) sum += kept[i];
  *y = sum;
}
void run(const float* x, float* y, int n) { k<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers = { x = "n", y = { size = "n", written = true } }
namespace garbage_is_dropped {
__global__ void k(const float* x, float* y, int n) {
  __shared__ float tile[64];
  const int i = blockIdx.x * 64 + threadIdx.x;
  if (i < n) tile[threadIdx.x] = x[i];
  __syncthreads();
  const float doubled = 2 * tile[threadIdx.x] + tile[0];
  if (i < n) y[i] = doubled;
}
void run(const float* x, float* y, int n) { k<<<(n - 1) / 64 + 1, 64>>>(x, y, n); }
}

//= refuted out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 64"]
//: buffers.y = "n"
namespace fault_behind_an_unwritten_load {
__global__ void k(float* y, int n) {
  __shared__ int order[64];
  if (threadIdx.x < n) order[threadIdx.x] = threadIdx.x;
  __syncthreads();
  const int at = order[threadIdx.x];
  y[threadIdx.x < n ? at : n] = 0;
}
void run(float* y, int n) { k<<<1, 64>>>(y, n); }
}

//= proved
//~ uninitialised
//: positive = ["warps"]
//: assume = ["warps <= 32"]
//: buffers = { x = "warps * 32", y = "1" }
namespace sums_of_warps {
__device__ float across(float v) {
  for (int step = 16; step; step /= 2) v += __shfl_down_sync(~0u, v, step);
  return v;
}
__global__ void k(const float* x, float* y) {
  __shared__ float partial[32];
  const float own = across(x[threadIdx.x]);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x >= 32) return;
#ifdef WRONG
  const float all = across(partial[threadIdx.x]);
#else
  const float all = across(threadIdx.x < blockDim.x / 32 ? partial[threadIdx.x] : 0);
#endif
  if (threadIdx.x == 0) *y = all;
}
void run(const float* x, float* y, int warps) { k<<<1, 32 * warps>>>(x, y); }
}

//= proved
//~ uninitialised
//: positive = ["n"]
//: buffers.y = "n"
namespace copied_out {
__global__ void k(float* scratch, int n) {
  const int i = blockIdx.x * 4096 + threadIdx.x * 4;
  for (int j = 0; j < 4; ++j)
    if (i + j < n) scratch[i + j] = 1;
}
void run(float* y, int n) {
  float* scratch;
  if (n > 1 << 30 || cudaMalloc(&scratch, n * sizeof(float))) return;
#ifdef WRONG
  k<<<std::min((n - 1) / 4096 + 1, 1024), 1024>>>(scratch, n);
#else
  k<<<(n - 1) / 4096 + 1, 1024>>>(scratch, n);
#endif
  cudaMemcpy(y, scratch, n * sizeof(float), cudaMemcpyDeviceToDevice);
}
}

//= proved
//~ uninitialised
//: positive = ["tiles"]
//: assume = ["tiles <= 100000"]
//: buffers = { x = "tiles * 32", y = "32" }
namespace double_buffer {
__global__ void k(const float* x, float* y, int tiles) {
  __shared__ float stage[2][32];
  float sum = 0;
#ifndef WRONG
  stage[0][threadIdx.x] = x[threadIdx.x];
#endif
  for (int t = 0; t < tiles; ++t) {
    __syncthreads();
    if (t + 1 < tiles) stage[(t + 1) % 2][threadIdx.x] = x[(t + 1) * 32 + threadIdx.x];
    for (int j = 0; j < 32; ++j) sum += stage[t % 2][j];
  }
  y[threadIdx.x] = sum;
}
void run(const float* x, float* y, int tiles) { k<<<1, 32>>>(x, y, tiles); }
}

//= proved
//: positive = ["n"]
//: buffers.y = "1"
namespace padding_and_bit_fields {
struct Pair { float value; bool is_set; };
struct Flags { unsigned low : 3, high : 5; };
__global__ void k(Pair* y, int n) {
  __shared__ Pair best;
  Flags flags;
  flags.low = 1;
  best.value = n, best.is_set = flags.low;
  *y = best;
}
void run(Pair* y, int n) { k<<<1, 1>>>(y, n); }
}

//= unknown
//: buffers = { x = "32", y = "1" }
namespace garbage_in_slots_that_nothing_reads {
__global__ void k(const float* x, float* y) {
  __shared__ float s[64];
  s[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  const float sum = s[threadIdx.x] + s[threadIdx.x + 16];
  __syncthreads();
  s[threadIdx.x] = sum;
  if (threadIdx.x == 0) *y = s[0];
}
void run(const float* x, float* y) { k<<<1, 32>>>(x, y); }
}

//= proved
//~ uninitialised
//: positive = ["n"]
//: assume = ["n <= 64"]
//: buffers = { x = "n", y = "64" }
namespace drawn_slots {
__global__ void k(const int* x, int* y, int n) {
  __shared__ int list[64], count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  if (threadIdx.x < n && x[threadIdx.x] >= 0) {
    const int slot = atomicAdd(&count, 1);
    if (SLIP(slot < 64, threadIdx.x % 2)) list[slot] = threadIdx.x;
  }
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x) y[i] = list[i];
}
void run(const int* x, int* y, int n) { k<<<1, 64>>>(x, y, n); }
}

//= proved
//~ uninitialised
//: positive = ["n"]
//: assume = ["n <= 64"]
//: buffers = { x = "16 * n", y = "16" }
namespace gemm_tile_edge {
__global__ void k(const float* x, float* y, int n) {
  __shared__ float s[16][16];
  float acc = 0;
  for (int b = 0; b < n; b += 16) {
    int c = b + threadIdx.x;
    if (c < n) s[threadIdx.y][threadIdx.x] = x[threadIdx.y * n + c];
    SLIP(else s[threadIdx.y][threadIdx.x] = 0;, ) __syncthreads();
    for (int j = 0; j < 16; ++j) acc += s[threadIdx.y][j];
    __syncthreads();
  }
  if (!threadIdx.x) y[threadIdx.y] = acc;
}
void run(const float* x, float* y, int n) { k<<<1, dim3(16, 16)>>>(x, y, n); }
}

//= proved
//~ uninitialised
//: positive = ["n"]
//: assume = ["n <= 1024"]
//: buffers.y = "1"
namespace accumulated_workspace {
__global__ void k(float* w) { atomicAdd(w, 1.f); }
void run(float* y, int n) {
  float* w;
  cudaMalloc(&w, 4);
  if (n > SLIP(0, 1)) cudaMemset(w, 0, 4);
  k<<<n, 1>>>(w);
  cudaMemcpy(y, w, 4, cudaMemcpyDeviceToDevice);
}
}

//= proved
//~ uninitialised
//: positive = ["n"]
//: assume = ["n <= 32"]
//: buffers = { x = "n", y = "1" }
namespace unset_through_shuffle {
__global__ void k(const float* x, float* y, int n) {
  float v SLIP(= 0, );
  if (threadIdx.x < n) v = x[threadIdx.x];
  for (int o = 16; o; o /= 2) v += __shfl_down_sync(~0u, v, o);
  if (!threadIdx.x) *y = v;
}
void run(const float* x, float* y, int n) { k<<<1, 32>>>(x, y, n); }
}

//= proved
//~ uninitialised
//: positive = ["n"]
//: assume = ["n <= 1024"]
//: buffers.y = "1"
namespace fresh_in_each_iteration {
__global__ void b(const float* w, float* y) { *y = *w; }
void run(float* y, int n) {
  for (int i = 0; i < n; ++i) {
    float* w;
    cudaMalloc(&w, 4);
    if (SLIP(true, i == 0)) cudaMemset(w, 0, 4);
    b<<<1, 1>>>(w, y);
    cudaFree(w);
  }
}
}
