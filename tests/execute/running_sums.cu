// Tables of counts with a stated sum, which kernels add up to find a segment.
#include <cassert>
#include <cstdint>

#ifdef WRONG
#define SLIP(right, wrong) (wrong)
#else
#define SLIP(right, wrong) (right)
#endif

//= proved
//: positive = ["b"]
//: assume = ["n <= 1000000"]
//: free = ["n"]
//: buffers.counts = { size = "b", sum = "n" }
//: buffers.y = "3 * n"
namespace start_of_a_segment {
__global__ void k(const int* counts, float* y) {
  int start = 0;
  for (int i = 0; i < SLIP(blockIdx.x, blockIdx.x + 1); ++i) start += counts[i];
  for (int i = threadIdx.x; i < counts[blockIdx.x]; i += 32) y[3 * (start + i) + 2] = 0;  //~ out-of-bounds at b=1 n=1
}
void run(const int* counts, float* y, int b) { k<<<b, 32>>>(counts, y); }
}

//= proved
//: positive = ["b", "n"]
//: buffers.counts = { size = "b", sum = "n" }
//: buffers.scales = "b"
//: buffers.y = "n"
namespace segment_of_a_row {
__global__ void k(const int* counts, const float* scales, float* y, int b) {
  const int row = blockIdx.x;
  int segment = 0;
  for (int end = 0; segment < b; ++segment) {
    end += counts[segment];
    if (row + SLIP(0, 1) < end) break;
  }
  y[row] = scales[segment];  //~ out-of-bounds at b=1 n=1
}
void run(const int* counts, const float* scales, float* y, int b, int n) { k<<<n, 1>>>(counts, scales, y, b); }
}

//= proved
//: positive = ["b"]
//: free = ["n"]
//: buffers.counts = { size = "b", sum = "n" }
//: buffers.y = "n"
namespace moving_pointer {
__global__ void k(const int64_t* counts, float* y, int b) {
  for (int i = 0; i < b; y += counts[i++])
    if (SLIP(counts[i] > 0, true)) *y = 0;  //~ out-of-bounds at b=1 n=0
}
void run(const int64_t* counts, float* y, int b) { k<<<1, 1>>>(counts, y, b); }
}

//= refuted overflow
//: positive = ["b"]
//: free = ["n"]
//: buffers.counts = { size = "b", sum = "n" }
//: buffers.y = "n + 1"
namespace sum_beyond_its_type {
__global__ void k(const int* counts, char* y, int b) {
  int end = 0;
  for (int i = 0; i < b; ++i) end += counts[i];  //! overflow where b == 2 and n == 2**31
  y[end] = 0;
}
void run(const int* counts, char* y, int b) { k<<<1, 1>>>(counts, y, b); }
}

//= refuted assertion
//: positive = ["b"]
//: buffers.counts = { size = "b", sum = "7" }
namespace only_a_part_is_summed {
__global__ void k(const int* counts, int b) {
  int end = 0;
  for (int i = 1; i < b; ++i) end += counts[i];
  assert(end == 7);
}
void run(const int* counts, int b) { k<<<1, 1>>>(counts, b); }
}

//= refuted|unknown ...
//: positive = ["b"]
//: buffers.counts = { size = "b", sum = "7" }
namespace counts_that_are_changed {
__global__ void bump(int* counts) { counts[0] += 1; }
__global__ void k(const int* counts, int b) {
  int end = 0;
  for (int i = 0; i < b; ++i) end += counts[i];
  assert(end <= 7);
}
void run(int* counts, int b) { bump<<<1, 1>>>(counts), k<<<1, 1>>>(counts, b); }
}

//= proved
//: positive = ["b"]
//: buffers.counts = { size = "b", sum = "2000000000" }
//: buffers.y = "1"
namespace some_counts_cannot_overflow {
__global__ void k(const int* counts, int* y, int b) {
  int odd = 0;
  for (int i = 0; i < b; ++i)
    if (i % 2) odd += counts[i];
  *y = odd;
}
void run(const int* counts, int* y, int b) { k<<<1, 1>>>(counts, y, b); }
}

//= refuted overflow
//: positive = ["b", "n"]
//: free = ["n"]
//: buffers.counts = { size = "b", sum = "n" }
//: buffers.y = "1"
namespace every_other_count_overflows {
__global__ void k(const int* counts, int* y, int b) {
  int even = 0;
  for (int64_t i = 0; i < b; i += 2) even += counts[i];
  *y = even;
}
void run(const int* counts, int* y, int b) { k<<<1, 1>>>(counts, y, b); }
}

//= refuted overflow
//: positive = ["b"]
//: buffers.counts = { size = "b", sum = "2000000000" }
//: buffers.y = "1"
namespace counts_added_twice_overflow {
__global__ void k(const int* counts, int* y, int b) {
  int twice = 0;
  for (int64_t i = 0; i < 2 * int64_t{b}; ++i) twice += counts[i / 2];
  *y = twice;
}
void run(const int* counts, int* y, int b) { k<<<1, 1>>>(counts, y, b); }
}
