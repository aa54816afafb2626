// Wraps that hide behind bit operations, stores and floats, and the ones that a hash means.
#include "everyday.cuh"

//= refuted narrowing
//: positive = ["n"]
//: buffers.y = "n"
namespace rounded_by_a_run_time_mask {
__global__ void k(float* y, int body) { if (body > 0) y[body - 1] = 0; }
void run(float* y, int64_t n, int64_t align) {
  if (align == 4 || align == 16) k<<<1, 1>>>(y, n & ~(align - 1));
}
}

//= refuted narrowing
//: positive = ["n"]
//: buffers.y = "n + 1"
namespace made_odd {
__global__ void k(float* y, unsigned pitch) { y[pitch - 1] = 0; }
void run(float* y, size_t n) { k<<<1, 1>>>(y, n | 1); }
}

//= refuted wrap
//: positive = ["rows", "cols"]
//: assume = ["cols <= 1024"]
//: buffers.y = "rows * cols + 8"
namespace swizzled_after_a_wrap {
__global__ void k(float* y, unsigned cols) { y[(blockIdx.x * cols + threadIdx.x) ^ (blockIdx.x & 7)] = 0; }
void run(float* y, int rows, int cols) { k<<<rows, cols>>>(y, cols); }
}

//= refuted wrap
//: positive = ["rows", "cols"]
//: assume = ["cols <= 1024"]
//: buffers.y = "cdiv(rows * cols, 8)"
namespace packed_nibbles {
__global__ void k(uint32_t* y, unsigned cols) { y[(blockIdx.x * cols + threadIdx.x) >> 3] = 0; }
void run(uint32_t* y, int rows, int cols) { k<<<rows, cols>>>(y, cols); }
}

//= proved
//: positive = ["rows", "cols"]
//: assume = ["cols <= 1024"]
//: buffers.y = "32"
//: allow = [{ kind = "race", function = "k", reason = "any thread may win" }]
namespace only_low_bits {
__global__ void k(float* y, unsigned cols) {
  const unsigned i = blockIdx.x * cols + threadIdx.x;
  y[i & 31] = y[(i >> 5) & 31] + y[(i ^ 1) % 32];
}
void run(float* y, int rows, int cols) { k<<<rows, cols>>>(y, cols); }
}

//= proved
//: positive = ["n", "slots"]
//: buffers = { y = "n", table = "slots" }
namespace generators {
__global__ void k(float* y, int* table, int n, unsigned seed, unsigned slots) {
  const unsigned i = blockIdx.x * 256 + threadIdx.x;
  if (i >= n) return;
  unsigned x = seed + i, state = seed * 9 + i;
  x ^= x << 13, x ^= x >> 17, x ^= x << 5;
  for (int round = 0; round < n; ++round) state = state * 214013u + 2531011u;
  uint64_t z = (uint64_t(seed) << 32 | i) + 0x9E3779B97F4A7C15ull;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ull;
  y[i] = x * 0x1p-32f + (state >> 16) + float(uint32_t(z >> 11)) + ((i << 7 | i >> 25) & 0xffff00);
  table[(i * 2654435761u) % slots] = state;
  if (i * 0x9E3779B1u < seed) table[x % slots] = int(z);
}
void run(float* y, int* table, int n, unsigned seed, int slots) { k<<<(n - 1) / 256 + 1, 256>>>(y, table, n, seed, slots); }
}

//= proved
//: positive = ["n", "slots"]
//: buffers = { text = "n", table = "slots", bytes = "256" }
namespace string_hash {
__global__ void k(const char* text, int* table, int* bytes, int n, unsigned slots) {
  unsigned h = 5381;
  for (int i = 0; i < n; ++i) h = h * 33 + text[i];
  table[h % slots] = bytes[uint8_t(h)] + bytes[uint8_t(text[0] + 1)];
}
void run(const char* text, int* table, int* bytes, int n, int slots) { k<<<1, 1>>>(text, table, bytes, n, slots); }
}

//= proved
//: positive = ["n"]
//: buffers.y = "2"
namespace split_into_words {
__global__ void k(uint32_t* y, uint64_t n) { y[0] = n, y[1] = n >> 32; }
void run(uint32_t* y, uint64_t n) { k<<<1, 1>>>(y, n); }
}

//= refuted narrowing
//: positive = ["n"]
//: assume = ["n <= 1000000"]
//: buffers.y = "n"
namespace short_index_stored {
__global__ void k(uint16_t* y) { y[blockIdx.x] = blockIdx.x; }
void run(uint16_t* y, int n) { k<<<n, 1>>>(y); }
}

//= refuted wrap
//: positive = ["h", "w"]
//: buffers.y = "1"
namespace scale_on_the_host {
__global__ void k(float* y, float scale) { *y *= scale; }
void run(float* y, unsigned h, unsigned w) { k<<<1, 1>>>(y, 1.0f / (h * w)); }
}

//= refuted wrap
//: positive = ["n"]
//: buffers = { x = "n", y = "1" }
namespace bytes_in_a_short {
__global__ void k(const uint8_t* x, unsigned* y, int n) {
  unsigned sum = 0;
  for (int i = 0; i < n; ++i) sum += x[i];
  *y = sum;
}
void run(const uint8_t* x, unsigned* y, int n) { k<<<1, 1>>>(x, y, n); }
}

//= proved
//~ overflow
//: positive = ["n", "most"]
//: buffers = { lengths = { size = "n", values = "0 <= value <= most" }, y = "1" }
namespace bounded_lengths {
__global__ void k(const int* lengths, int* y, int n) {
  int sum = 0;
  for (int i = 0; i < n; ++i)
    if (lengths[i] > 3) sum += lengths[i];
  *y = sum;
}
void run(const int* lengths, int* y, int n, int most) {
#ifndef WRONG
  if (int64_t(n) * most > INT_MAX) return;
#endif
  k<<<1, 1>>>(lengths, y, n);
}
}

//= proved
//~ overflow
//: positive = ["h", "w"]
//: assume = ["h <= 30000", "w <= 30000"]
//: buffers = { x = "h * w", y = "1" }
namespace window_of_pixels {
__global__ void k(const uint8_t* x, float* y, int h, int w) {
  int sum = 0;
  for (int r = 0; r < h; ++r)
    for (int c = 0; c < w; ++c) sum += x[r * w + c];
  *y = sum;
}
void run(const uint8_t* x, float* y, int h, int w) {
#ifndef WRONG
  if (h * w > INT_MAX / 255) return;
#endif
  k<<<1, 1>>>(x, y, h, w);
}
}

//= proved
//~ overflow
//: positive = ["n"]
//: buffers = { x = "n", y = "1" }
namespace atomic_total {
__global__ void k(const uint8_t* x, int* y, int n) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n) atomicAdd(y, x[i]);
}
void run(const uint8_t* x, int* y, int n) {
#ifndef WRONG
  if (n > INT_MAX / 255) return;
#endif
  k<<<(n - 1) / 256 + 1, 256>>>(x, y, n);
}
}

//= proved
//: positive = ["n"]
//: buffers = { x = "n", y = "1" }
namespace unbounded_contents {
__global__ void k(const int* x, int* y, int n) {
  int sum = 0, count = 0;
  for (int i = 0; i < n; ++i) sum += x[i], count += x[i] > 0;
  *y = sum + count;
}
void run(const int* x, int* y, int n) { k<<<1, 1>>>(x, y, n); }
}

//= refuted out-of-bounds
//: assume = ["n == 10"]
//: buffers.y = "1"
namespace fused_across_statements {
__global__ void k(int* y, int n) {
  const float tenths = n * 0.1f;
  y[int(ceilf(tenths - 1))] = 1;
}
void run(int* y, int n) { k<<<1, 1>>>(y, n); }
}

//= proved
//: assume = ["n == 10"]
//: buffers.y = "1"
namespace never_fused {
__global__ void k(int* y, int n) { y[int(ceilf(__fmul_rn(n, 0.1f) - 1))] = 1; }
void run(int* y, int n) { k<<<1, 1>>>(y, n); }
}

//= proved
//~ wrap
//: positive = ["n", "m"]
//: buffers = { f = "n", y = "n" }
namespace size_plus_data_to_output {
__global__ void k(const size_t* f, size_t* y, unsigned m) { y[blockIdx.x] = f[blockIdx.x] + blockIdx.x * m; }
void run(const size_t* f, size_t* y, unsigned n, unsigned m) {
  if (n > 65536 || m > SLIP(65536, 70000)) return;
  k<<<n, 1>>>(f, y, m);
}
}

//= proved
//~ narrowing
//: positive = ["n"]
//: buffers = { f = "1", y = "1" }
namespace data_times_narrowed {
__global__ void k(const int* f, long* y, long n) {
  int count = n;
  *y = long(f[0]) * count;
}
void run(const int* f, long* y, long n) {
  if (n > SLIP(INT_MAX, 1l << 32)) return;
  k<<<1, 1>>>(f, y, n);
}
}
