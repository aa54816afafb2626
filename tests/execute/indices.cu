// Indices whose structure is lost when they are multiplied out.
#include <cuda_runtime.h>
#include <cassert>
#include <climits>
#include <cstdint>

//= proved
//: positive = ["h", "w"]
//: buffers.y = { size = "h * w", written = true }
namespace a_multiplication_by_a_reciprocal_is_a_division {
struct Divider {
  explicit Divider(int by) : divisor(by) {
    while ((1u << shift) < unsigned(by)) ++shift;
    factor = (((uint64_t{1} << shift) - by) << 32) / by + 1;
  }
  __device__ int quotient(int of) const { return (of + __umulhi(of, factor)) >> shift; }
  int divisor;
  unsigned shift = 0, factor;
};

__global__ void transpose(float* y, Divider width, int height, int total) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (i >= total) return;
  const int row = width.quotient(i), column = i - row * width.divisor;
  y[column * height + row] = 0;
}

bool run(float* y, int h, int w) {
  if (int64_t{h} * w > 1 << 30) return false;
  transpose<<<(h * w + 255) / 256, 256>>>(y, Divider(w), h, h * w);
  return true;
}
}

//= proved
//: positive = ["channels", "length", "window", "stride"]
//: buffers.taps = "channels * window * ((length - window) // stride + 1)"
//: buffers.y = { size = "channels * length", written = true }
namespace digits_that_share_a_loop_counter {
__global__ void gather(const float* taps, float* y, int length, int window, int stride, int steps) {
  const int64_t channel = blockIdx.y, at = blockIdx.x * 64LL + threadIdx.x;
  if (at >= length) return;
  float sum = 0;
  const int64_t end = min(at / stride + 1, int64_t{steps});
  for (int64_t step = at < window ? 0 : (at - window) / stride + 1; step < end; ++step)
    sum += taps[(channel * window + (at - step * stride)) * steps + step];
  y[channel * length + at] = sum;
}
bool run(const float* taps, float* y, int channels, int length, int window, int stride) {
  if (channels > 65535 || window > length) return false;
  const int steps = (length - window) / stride + 1;
  gather<<<dim3((length - 1) / 64 + 1, channels), 64>>>(taps, y, length, window, stride, steps);
  return true;
}
}

//= proved
//: positive = ["n"]
//: assume = ["n % 32 == 0"]
//: buffers.y = { size = "n", written = true }
namespace coverage_by_a_number_plus_its_high_digit {
__global__ void kernel(float* y, int n) {
  const int64_t i = blockIdx.x * 64LL + threadIdx.x;
  if (i < n / 2) { y[i + i / 16 * 16] = 0; y[i + i / 16 * 16 + 16] = 0; }
}
void run(float* y, int n) { kernel<<<(n - 1) / 128 + 1, 64>>>(y, n); }
}

//= proved
//: positive = ["n"]
//: assume = ["n % 32 == 0"]
//: buffers.y = { size = "n", written = true }
namespace coverage_by_a_number_less_its_low_digit {
__global__ void kernel(float* y, int n) {
  const int64_t i = blockIdx.x * 64LL + threadIdx.x;
  if (i < n / 2) { y[2 * i - i % 16] = 0; y[2 * i - i % 16 + 16] = 0; }
}
void run(float* y, int n) { kernel<<<(n - 1) / 128 + 1, 64>>>(y, n); }
}

//= proved
//: positive = ["n"]
//: assume = ["n % 32 == 0"]
//: buffers.y = { size = "n", written = true }
namespace coverage_by_a_narrow_copy {
__global__ void kernel(float* y, int n) {
  const int64_t i = blockIdx.x * 64LL + threadIdx.x;
  int64_t g = i; for (int j = g; g < n; g += gridDim.x * 64LL, j = g) y[j] = 0;
}
void run(float* y, int n) { kernel<<<(n - 1) / 128 + 1, 64>>>(y, n); }
}

//= refuted
//! out-of-bounds at h=2 w=3
//: positive = ["h", "w"]
//: assume = ["w == 3", "h <= 8"]
//: buffers.y = "h * w"
namespace a_reciprocal_that_is_rounded_down_is_no_division {
struct Divider {
  explicit Divider(int by) : divisor(by) {
    while ((1u << shift) < unsigned(by)) ++shift;
    factor = (((uint64_t{1} << shift) - by) << 32) / by + 0;
  }
  __device__ int quotient(int of) const { return (of + __umulhi(of, factor)) >> shift; }
  int divisor;
  unsigned shift = 0, factor;
};

__global__ void transpose(float* y, Divider width, int height, int total) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (i >= total) return;
  const int row = width.quotient(i), column = i - row * width.divisor;
  y[column * height + row] = 0;
}

bool run(float* y, int h, int w) {
  if (int64_t{h} * w > 1 << 30) return false;
  transpose<<<(h * w + 255) / 256, 256>>>(y, Divider(w), h, h * w);
  return true;
}
}
