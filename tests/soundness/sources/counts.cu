// Positions and counts that contents choose, and sums that are kept in memory.
#include "everyday.cuh"

//= proved
//~ narrowing
//: positive = ["n"]
//: buffers = { x = "n", y = "1" }
namespace position_by_scan {
__global__ void k(const int* x, unsigned char* y, int n) {
  int at = 0;
  while (at < n - 1 && x[at] != 0) ++at;
  *y = at;
}
void run(const int* x, unsigned char* y, int n) {
  if (n > SLIP(256, 257)) return;
  k<<<1, 1>>>(x, y, n);
}
}

//= proved
//~ narrowing
//: positive = ["n"]
//: buffers = { x = "n", y = "1" }
namespace pool_argmax_in_a_byte {
__global__ void k(const int* x, unsigned char* y, int n) {
  int best = x[0], at = 0;
  for (int i = 1; i < n; ++i)
    if (x[i] > best) best = x[i], at = i;
  *y = at;
}
void run(const int* x, unsigned char* y, int n) {
  if (n > SLIP(256, 257)) return;
  k<<<1, 1>>>(x, y, n);
}
}

//= proved
//~ narrowing
//: positive = ["n"]
//: buffers = { x = "n", y = "1" }
namespace count_in_a_byte {
__global__ void k(const int* x, unsigned char* y, int n) {
  int count = 0;
  for (int i = 0; i < n; ++i)
    if (x[i] > 0) ++count;
  *y = count;
}
void run(const int* x, unsigned char* y, int n) {
  if (n > SLIP(255, 256)) return;
  k<<<1, 1>>>(x, y, n);
}
}

//= proved
//: positive = ["n"]
//: buffers = { x = "n", y = "1", z = "1" }
//: allow = [{ kind = "race", function = "k", reason = "any thread may win" }]
namespace count_in_a_long {
__global__ void k(const float* x, long long* y, float* z, int n) {
  int c = 0;
  unsigned u = 0;
  for (int i = threadIdx.x; i < n - 32; i += 32) {
    if (x[i] > 0) ++c;
    u += x[i] < 0;
  }
  *y = c;
  *z = 1.f / u;
}
void run(const float* x, long long* y, float* z, int n) {
  if (n <= 1 << 30) k<<<1, 32>>>(x, y, z, n);
}
}

//= proved
//: positive = ["n"]
//: buffers = { x = "n", y = "1" }
namespace longest_run {
__global__ void k(const int* x, int* y, int n) {
  int run = 0, best = 0;
  for (int i = 0; i < n; ++i) {
    run = x[i] ? run + 1 : 0;
    best = max(best, run);
  }
  *y = best;
}
void run(const int* x, int* y, int n) { k<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers = { x = "n", y = "1" }
namespace balance {
__global__ void k(const char* x, int* y, int n) {
  int d = 0;
  for (int i = 0; i < n; ++i) {
    if (x[i] == 40)
      ++d;
    else if (x[i] == 41)
      --d;
  }
  *y = d;
}
void run(const char* x, int* y, int n) { k<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers = { x = "n", y = "1" }
namespace bits_by_contents {
__global__ void k(const float* x, unsigned* y, int n) {
  unsigned w = 0;
  for (int i = 0; i < n; ++i) w = w * 2 + (x[i] > 0);
  *y = w;
}
void run(const float* x, unsigned* y, int n) {
  if (n <= 32) k<<<1, 1>>>(x, y, n);
}
}

//= proved
//~ overflow
//: positive = ["n"]
//: buffers = { x = "n", y = "1" }
namespace sum_in_the_output {
__global__ void k(const uint8_t* x, int* y, int n) {
  *y = 0;
  for (int i = 0; i < n; ++i) *y += x[i];
}
void run(const uint8_t* x, int* y, int n) {
  if (n > SLIP(8000000, 9000000)) return;
  k<<<1, 1>>>(x, y, n);
}
}

//= proved
//~ overflow
//: positive = ["n"]
//: buffers = { x = "2 * n", y = "2" }
namespace sum_in_a_register_tile {
__global__ void k(const short* x, int* y, int n) {
  int s[2] = {};
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < 2; ++j) s[j] += x[2 * i + j];
  y[0] = s[0], y[1] = s[1];
}
void run(const short* x, int* y, int n) {
  if (n > SLIP(65536, 70000)) return;
  k<<<1, 1>>>(x, y, n);
}
}
