// The iterators of library GEMMs: packed predicates, residue tiles, rings of stages and unrolled stores.
#include <cuda_runtime.h>

#include <utility>

#ifdef WRONG
constexpr int wrong = 1;
#else
constexpr int wrong = 0;
#endif

template <class F, int... I> __device__ void each(F f, std::integer_sequence<int, I...>) { (f(I), ...); }
template <int N, class F> __device__ void unrolled(F f) { each(f, std::make_integer_sequence<int, N>{}); }

//= proved
//: positive = ["rows", "tiles"]
//: assume = ["rows <= 4096", "tiles <= 4096"]
//: buffers.x = "rows * tiles"
//: buffers.y = "1"
//~ out-of-bounds
namespace a_mask_that_is_cleared_after_the_last_tile {
__global__ void k(const float* x, float* y, int rows, int tiles) {
  unsigned mask = 0;
  for (int s = 0; s < 4; ++s)
    if (threadIdx.x + 8 * s < rows) mask |= 1u << 2 * s;
  float sum = 0;
  for (int left = tiles; left > -2; --left, ++x) {
    for (int s = 0; s < 4; ++s) sum += mask >> 2 * s & 1 ? x[(threadIdx.x + 8 * s) * tiles] : 0;
    if (left == 1 - wrong) mask = 0;
  }
  atomicAdd(y, sum);
}
void run(const float* x, float* y, int rows, int tiles) { k<<<1, 8>>>(x, y, rows, tiles); }
}

//= proved
//: positive = ["n"]
//: assume = ["n <= 2**24"]
//: buffers.x = "n"
//: buffers.y = "1"
//~ out-of-bounds
namespace a_residue_tile_in_the_first_iteration {
__global__ void k(const float* x, float* y, int n) {
  const int residue = n % 8 == 0 ? 8 : n % 8;
  bool is_first = true;
  for (int tile = 0; tile < (n + 7) / 8; ++tile) {
    if (!is_first || threadIdx.x < residue) atomicAdd(y, x[threadIdx.x]);
    x += is_first ? residue + wrong : 8;
    is_first = false;
  }
}
void run(const float* x, float* y, int n) { k<<<1, 8>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.y = "32"
//~ out-of-bounds|uninitialised
namespace a_pointer_that_is_set_back_at_the_end_of_a_ring {
__global__ void k(float* y, int n) {
  __shared__ float ring[3 * 32];
  float* to = ring + (threadIdx.x ^ threadIdx.x >> 3);
  for (int i = 0, stage = 0; i < n; ++i) {
    *to = i;
    y[threadIdx.x] = *to;
    to += 32;
    if (++stage == 3) stage = 0, to -= 32 * (3 - wrong);
  }
}
void run(float* y, int n) { k<<<1, 32>>>(y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.y = "32"
//~ uninitialised
namespace a_stage_is_filled_an_iteration_ahead {
__global__ void k(float* y, int n) {
  __shared__ float ring[3][32];
  ring[0][threadIdx.x] = 0;
  for (int i = 0; i < n; ++i) {
    __syncthreads();
    if (threadIdx.x < 32 - wrong) ring[(i + 1) % 3][threadIdx.x ^ 5] = i;
    y[threadIdx.x] += ring[i % 3][31 - threadIdx.x];
  }
}
void run(float* y, int n) { k<<<1, 32>>>(y, n); }
}

//= proved
//: positive = ["m", "n"]
//: assume = ["m <= 4096", "n <= 4096"]
//: buffers.y = { size = "m * n", written = true }
//~ uncovered
namespace stores_that_a_template_unrolls {
__global__ void k(float* y, int m, int n) {
  unrolled<4>([&](int i) {
    unrolled<4>([&](int j) {
      const int row = blockIdx.y * 4 + i, col = blockIdx.x * 16 + j / 2 * 8 + threadIdx.x * 2 + j % 2;
      if (row < m && col + (wrong && i == 2 && j == 3) < n) y[row * n + col] = 0;
    });
  });
}
void run(float* y, int m, int n) { k<<<dim3((n + 15) / 16, (m + 3) / 4), 4>>>(y, m, n); }
}

//= proved
//: positive = ["rows", "cols"]
//: assume = ["rows <= 4096", "cols <= 4096", "cols % 4 == 0"]
//: buffers.y = "rows * cols"
//~ out-of-bounds|misaligned
namespace a_bound_is_rounded_to_a_known_multiple {
__global__ void k(float* y, int cols) {
  const int col = (blockIdx.x * 32 + threadIdx.x) * (4 << wrong);
  if (col < cols) unrolled<1 + wrong>([&](int i) { *(float4*)(y + blockIdx.y * cols + col + 4 * i) = {}; });
}
void run(float* y, int rows, int cols) { k<<<dim3((cols + 127) / 128, rows), 32>>>(y, cols); }
}
