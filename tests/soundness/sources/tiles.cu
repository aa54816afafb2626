// What the kernels of tiled libraries rest on: reused shared memory, predicated PTX, and moving coordinates.
#include "everyday.cuh"

__device__ uint32_t shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

//= proved
//~ out-of-bounds
//: positive = ["rows", "cols"]
//: assume = ["rows <= 4096", "cols <= 4096"]
//: buffers.x = "rows * cols"
//: buffers.pages = { size = "32", values = "0 <= value < rows" }
//: buffers.y = "32"
namespace offsets_in_memory_that_is_reused {
__global__ void k(const float* x, const int* pages, float* y, int cols) {
  extern __shared__ int table[];
  const int t = threadIdx.x;
  table[t] = pages[t] * cols + t % cols;
  table[32 + t] = -1;
  __syncthreads();
  const float value = x[table[SLIP(31, 32) - t]];
  __syncthreads();
  table[t] = -1;
  y[t] = value;
}
void run(const float* x, const int* pages, float* y, int cols, int rows) { k<<<1, 32, 256>>>(x, pages, y, cols); }
}

//= refuted out-of-bounds
//: buffers.y = "32"
namespace a_barrier_in_a_loop_parts_nothing {
__global__ void k(float* y, int n) {
  __shared__ int table[2];
  table[threadIdx.x] = threadIdx.x;
  for (int i = 0; i < n; ++i) {
    __syncthreads();
    y[table[1 - threadIdx.x]] = 0;
    __syncthreads();
    table[threadIdx.x] = 32;
  }
}
void run(float* y, int n) { k<<<1, 2>>>(y, n); }
}

//= refuted|unknown ...
//: buffers.y = "2"
namespace a_barrier_that_one_thread_meets_early_parts_nothing {
__global__ void k(float* y) {
  __shared__ int table[2];
  table[threadIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    __syncthreads();
    __syncthreads();
    y[table[1]] = 0;
    return;
  }
  __syncthreads();
  table[1] = 2;
  __syncthreads();
}
void run(float* y) { k<<<1, 2>>>(y); }
}

//= proved
//~ uninitialised
//: positive = ["n"]
//: assume = ["n <= 32"]
//: buffers.x = "n"
//: buffers.y = "32"
namespace a_predicated_load_keeps_what_was_unwritten {
__global__ void k(const short* x, short* y, int n) {
  const int t = threadIdx.x;
  short value;
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; mov.b16 %0, %3; @p ld.global.u16 %0, [%1]; }"
               : "=h"(value) : "l"(x + t), "r"(int(t < n)), "h"(value));
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p st.global.u16 [%0], %1; }"
               ::"l"(y + t), "h"(value), "r"(int(t < n + SLIP(0, 1))));
}
void run(const short* x, short* y, int n) { k<<<1, 32>>>(x, y, n); }
}

//= proved
//~ assertion
namespace dynamic_shared_memory_alone_starts_its_window {
__global__ void k() {
  extern __shared__ char tile[];
#ifdef WRONG
  __shared__ int first;
  if (threadIdx.x == 0) first = 0;
#endif
  assert(shared(tile) % 1024 == 0);
}
void run() { k<<<1, 1, 1024>>>(); }
}

struct Divisor {
  explicit Divisor(uint32_t value) : value(value) {
    while (shift < 31 && 1u << shift < value) ++shift;
    multiplier = (1ull << 32) * ((1ull << shift) - value) / value + 1;
  }
  __device__ int into(int n) const { return __umulhi(n, multiplier) + n >> shift; }
  uint32_t value, multiplier, shift = 0;
};

//= proved
//~ out-of-bounds
//: positive = ["rows", "cols"]
//: assume = ["rows <= 4096", "cols <= 4096"]
//: buffers.y = "rows"
namespace a_multiple_of_four_is_divided_by_magic {
__global__ void k(float* y, int rows, Divisor cols) {
  const int i = 4 * (blockIdx.x * 64 + threadIdx.x);
  if (i < rows * cols.value + SLIP(0, 1)) y[cols.into(i)] = 0;
}
void run(float* y, int rows, int cols) { k<<<cdiv(rows * cols, 256), 64>>>(y, rows, Divisor(cols)); }
}

//= proved
//~ overflow
//: positive = ["images", "pixels", "channels", "taps"]
//: assume = ["pixels <= 2**16", "channels <= 4096", "taps <= 7", "(images + 64) * pixels * channels <= 2**30"]
//: buffers.y = "1"
namespace an_offset_moves_by_the_digits_of_a_counter {
__global__ void k(int* y, int images, int pixels, int channels, int taps, Divisor by) {
  const int row = blockIdx.x * 64 + threadIdx.x;
  int position = 0, tap = 0, channel = 0, offset = (row / pixels * SLIP(1, 3) * pixels + row % pixels) * channels;
  do {
    if (offset < 0) *y = 0;
    position += 8;
    const int next_tap = by.into(position), next_channel = position - next_tap * channels;
    offset += (next_tap - tap) * 2 * channels + next_channel - channel;
    tap = next_tap, channel = next_channel;
  } while (position < taps * channels);
}
void run(int* y, int images, int pixels, int channels, int taps) {
  k<<<cdiv(images * pixels, 64), 64>>>(y, images, pixels, channels, taps, Divisor(channels));
}
}

template <int Group>
__global__ void in_groups(float* y, int rows, int cols) {
  const int row = blockIdx.x / cols, col = blockIdx.x % cols;
  const int height = row < rows - rows % Group ? 8 : rows % 8, place = col + row % 8 * cols;
  y[(place % height + row / 8 * 8) * cols + place / height] = row;
}

//= proved
//: positive = ["rows", "cols"]
//: assume = ["rows <= 4096", "cols <= 4096"]
//: buffers.y = { size = "rows * cols", written = true }
//: judge_all = true
namespace tiles_in_groups_of_rows {
void run(float* y, int rows, int cols) { in_groups<8><<<rows * cols, 1>>>(y, rows, cols); }
}

//= refuted uncovered
//: positive = ["rows", "cols"]
//: assume = ["rows <= 64", "cols <= 64"]
//: buffers.y = { size = "rows * cols", written = true }
namespace two_blocks_have_one_tile {
__global__ void k(float* y, int rows, int cols) {
  const int group = blockIdx.x / (8 * cols), height = min(rows - 8 * group, 8), place = blockIdx.x % (8 * cols) / 2 * 2;
  y[(8 * group + place % height) * cols + place / height] = 0;
}
void run(float* y, int rows, int cols) { k<<<rows * cols, 1>>>(y, rows, cols); }
}

//= refuted ...
//? out-of-bounds
//: positive = ["rows", "cols"]
//: assume = ["rows <= 4096", "cols <= 4096"]
//: buffers.y = "rows * cols"
namespace the_last_group_is_taken_for_a_whole_one {
void run(float* y, int rows, int cols) { in_groups<4><<<rows * cols, 1>>>(y, rows, cols); }
}

//= refuted race
//: positive = ["cols"]
//: assume = ["cols <= 64"]
//: buffers.y = "4096"
namespace a_choice_that_turns_inside_a_group {
__global__ void k(float* y) {
  const int row = blockIdx.x;
  y[row / 8 * 16 + row % 8 + (row < 12 ? 1 : 0)] = row;
}
void run(float* y, int cols) { k<<<cols, 1>>>(y); }
}

//= proved
//~ race
//: buffers.y = "32 * 16"
namespace unrolled_stores_are_judged_together {
template <int... Steps>
__device__ void fill(float* row, std::integer_sequence<int, Steps...>) {
  ((row[Steps] = threadIdx.x), ...);
}
__global__ void k(float* y) { fill(y + threadIdx.x * SLIP(16, 15), std::make_integer_sequence<int, 16>()); }
void run(float* y) { k<<<1, 32>>>(y); }
}

//= proved
//~ out-of-bounds
//: positive = ["rows", "cols"]
//: assume = ["rows <= 4096", "cols <= 4096"]
//: buffers.x = "rows * (cols + 1)"
//: buffers.y = "1"
namespace half_of_a_block_moves_a_window_that_holds_its_data {
struct Window {
  float data[64];
  int position, row, col, offset;
  float more[64];
  __device__ void step(int cols) {
    position += 32;
    offset += (position / cols - row) * (cols + SLIP(1, 2)) + position % cols - col;
    row = position / cols, col = position % cols;
  }
  template <int... Cells>
  __device__ void add(float value, std::integer_sequence<int, Cells...>) {
    ((data[Cells] += value, more[Cells] += value), ...);
  }
};
__global__ void k(const float* x, float* y, int rows, int cols) {
  const int t = threadIdx.x;
  Window window{{}, t, t / cols, t % cols, t / cols * (cols + 1) + t % cols};
  for (int i = 0; i < rows * cols; i += 32) {
    if (t < 32 && window.row < rows) window.add(x[window.offset], std::make_integer_sequence<int, 64>());
    if (t < 32) window.step(cols);
  }
  if (t == 0) *y = window.data[63];
}
void run(const float* x, float* y, int rows, int cols) { k<<<1, 64>>>(x, y, rows, cols); }
}
