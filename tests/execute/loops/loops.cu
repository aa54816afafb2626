// Loops are proved for every trip count, and a witness never skips an exit.
#include <cuda_runtime.h>
#include <cassert>
#include <climits>
#include <cstdint>

//= refuted
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_late_iteration {
__global__ void kernel(const int* x, int* y, int n) {
  for (int i = 0; i < n; ++i) y[i == 1000000007 ? n : i] = 0;  //! out-of-bounds at n=1000000008
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_break_before_the_fault {
__global__ void kernel(const int* x, int* y, int n) {
  for (int i = 0; i < n; ++i) { if (i == 50) break; if (i == 70) y[n] = 0; }
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_break_on_a_remainder {
__global__ void kernel(const int* x, int* y, int n) {
  for (int i = 1; i < n; ++i) { if (i % 9 == 0) break; if (i > 20) y[n] = 0; }
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_return_before_the_fault {
__global__ void kernel(const int* x, int* y, int n) {
  for (int i = 0; i < n; ++i) { if (i >= 5) return; }
  if (n > 5) y[n] = 0;
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace the_counter_afterwards {
__global__ void kernel(const int* x, int* y, int n) {
  int i = 0; while (i < n) ++i;
  y[i] = 0;  //! out-of-bounds
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace the_counter_less_one {
__global__ void kernel(const int* x, int* y, int n) {
  int i = 0; while (i < n) ++i;
  y[i - 1] = 0;
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace an_overshoot {
__global__ void kernel(const int* x, int* y, int n) {
  int64_t i = 0; while (i < n) i += 4;
  y[i - 3] = 0;  //! out-of-bounds
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_search {
__global__ void kernel(const int* x, int* y, int n) {
  int i = 0; while (i < n && x[i] != 0) ++i;
  if (i < n) y[i] = 0;
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_search_that_may_fail {
__global__ void kernel(const int* x, int* y, int n) {
  int i = 0; while (i < n && x[i] != 0) ++i;
  y[i] = 0;  //! out-of-bounds
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_search_with_no_bound {
__global__ void kernel(const int* x, int* y, int n) {
  int i = 0; while (x[i] != 0) ++i;  //! out-of-bounds
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_triangle {
__global__ void kernel(const int* x, int* y, int n) {
  for (int i = 0; i < n; ++i) for (int j = 0; j <= i; ++j) y[i - j] += x[j];
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace two_ends_that_meet {
__global__ void kernel(const int* x, int* y, int n) {
  for (int a = 0, b = n - 1; a < b; ++a, --b) y[a] = x[b];
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_step_that_misses_its_end {
__global__ void kernel(const int* x, int* y, int n) {
  for (int64_t i = 0; i != n; i += 2) y[i] = 0;  //! out-of-bounds
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_pointer_through_two_loops {
__global__ void kernel(const int* x, int* y, int n) {
  int* p = y; for (int i = 0; i < n / 7; ++i) for (int j = 0; j < 7; ++j) *p++ = 0;
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_counter_in_a_struct {
__global__ void kernel(const int* x, int* y, int n) {
  struct { int at; __device__ int next() { return at++; } } c{0};
  for (int i = 0; i < n; ++i) y[c.next()] = 0;
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_counter_in_an_array {
__global__ void kernel(const int* x, int* y, int n) {
  int at[2] = {0, 0}; for (int i = 0; i < n; ++i) at[1] += 1;
  y[at[1]] = 0;  //! out-of-bounds
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_flag {
__global__ void kernel(const int* x, int* y, int n) {
  bool seen = false; for (int i = 0; i < n; ++i) { if (seen) y[i - 1] = 0; seen = true; }
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace the_value_before {
__global__ void kernel(const int* x, int* y, int n) {
  int last = 0; for (int i = 0; i < n; ++i) { y[last] = 0; last = i; }
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace two_buffers_in_turn {
__global__ void kernel(const int* x, int* y, int n) {
  int a[2][4]; int t = 0; for (int i = 0; i < n; ++i) { a[t][i & 3] = i; t ^= 1; }
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_wrapping_counter {
__global__ void kernel(const int* x, int* y, int n) {
  int a[5]; int t = 0; for (int i = 0; i < n; ++i) { a[t] = i; t = (t + 1) % 5; }
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_merge_of_two_runs {
__global__ void kernel(const int* x, int* y, int n) {
  int i = 0, j = 0; while (i < n && j < n) { if (x[i] < x[j]) ++i; else ++j; }
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace an_insertion {
__global__ void kernel(const int* x, int* y, int n) {
  for (int i = 1; i < n; ++i) { int j = i; while (j > 0 && y[j - 1] > x[i]) { y[j] = y[j - 1]; --j; } y[j] = x[i]; }
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace the_digits_of_a_size {
__global__ void kernel(const int* x, int* y, int n) {
  int a[10]; int d = 0; for (int v = n; v > 0; v /= 10) a[d++] = v % 10;
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace too_many_digits {
__global__ void kernel(const int* x, int* y, int n) {
  int a[9]; int d = 0; for (int v = n; v > 0; v /= 10) a[d++] = v % 10;  //! out-of-bounds
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_walk_up_a_tree {
__global__ void kernel(const int* x, int* y, int n) {
  for (int i = n - 1; i > 0; i = (i - 1) / 2) y[i] = 0;
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_walk_down_a_tree {
__global__ void kernel(const int* x, int* y, int n) {
  for (int64_t i = 0; i < n; i = 2 * i + 1 + (x[i] > 0)) y[i] = 0;
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_sum_of_counters {
__global__ void kernel(const int* x, int* y, int n) {
  int s = 0; for (int i = 0; i < n; ++i) s += i;  //! overflow
  y[0] = s;
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_packed_triangle {
__global__ void kernel(const int* x, int* y, int n) {
  if (n > 30000) return;
  int64_t at = 0; for (int i = 0; i * (i + 1) / 2 + i < n; ++i) { y[at + i] = 0; at += i + 1; }
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_step_from_data {
__global__ void kernel(const int* x, int* y, int n) {
  for (int64_t i = 0; i < n; i += 1 + (x[i] & 3)) y[i] = 0;
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace bits_of_a_mask {
__global__ void kernel(const int* x, int* y, int n) {
  int a[32]; for (unsigned m = x[0] & 0x7fffffff; m; m &= m - 1) a[__ffs(m) - 1] = 0;
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.y = "n"
namespace a_best_few {
__global__ void kernel(const int* x, int* y, int n) {
  int best[4] = {}; for (int i = 0; i < n; ++i) if (x[i] > 0) best[i & 3] = i;
  for (int j = 0; j < 4; ++j) y[best[j]] = 0;
}
void run(const int* x, int* y, int n) { kernel<<<1, 1>>>(x, y, n); }
}

//= proved
//: positive = ["n"]
//: must_accept = "n <= 100"
namespace a_throw_in_a_loop_rejects {
int run(int n) {
  for (int i = 0; i < n; ++i)
    if (i == 100) throw 1;
  return n * 1000000;
}
}

// No thread gets past the first loop with a count over 8, so the second adds no finding and leaves nothing open.
//= refuted out-of-bounds
//: positive = ["n"]
//: buffers.x = "n"
namespace a_loop_that_overruns_an_array_bounds_what_follows {
__global__ void k(float* x, int n) {
  float best[8];
  for (int i = 0; i < n; ++i) best[i] = x[i];  //! out-of-bounds at n=9
  for (int child = 1; child < n; child = 2 * child + 1 + (best[child] > 0.f)) x[0] += 1.f;
}
void run(float* x, int n) { k<<<1, 1>>>(x, n); }
}
