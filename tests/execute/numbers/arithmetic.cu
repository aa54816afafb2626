// Which integer operations are faults, and where.
#include <cuda_runtime.h>
#include <algorithm>
#include <cassert>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdlib>

//= refuted
//: ensure = ["result == result"]
namespace a_sum {
int run(int a, int b) { return a + b; }  //! overflow
}

//= refuted
//: ensure = ["result == result"]
namespace a_negation {
int run(int a) { return -a; }  //! overflow
}

//= refuted
//: ensure = ["result == result"]
namespace an_absolute_value {
int run(int a) { return std::abs(a); }  //! overflow
}

//= refuted
//: ensure = ["result == result"]
namespace the_least_value_by_minus_one {
int run(int a, int b) { return b ? a / b : 0; }  //! overflow
}

//= refuted
//: ensure = ["result == result"]
namespace its_remainder {
int run(int a, int b) { return b ? a % b : 0; }  //! overflow
}

//= refuted
//: ensure = ["result == result"]
namespace an_unsigned_divisor {
unsigned run(unsigned a, unsigned b) { return a % b; }  //! div-zero
}

//= refuted
//: ensure = ["result == result"]
namespace a_long_shift {
unsigned run(unsigned a) { return 1u << a; }  //! overflow
}

//= proved
//: ensure = ["result == result"]
namespace a_shift_into_the_sign_bit {
bool run(int a) { return a >= 0 && a < 32 && ((1 << a) & 5); }
}

//= refuted
//: ensure = ["result == result"]
namespace promoted_shorts {
int run(uint16_t a, uint16_t b) { return a * b; }  //! overflow
}

//= proved
//: ensure = ["result == result"]
namespace a_wide_product {
int64_t run(int a, int b) { return int64_t{a} * b; }
}

//= refuted
//: ensure = ["result == result"]
namespace a_product_that_widens_too_late {
int64_t run(int a, int b) { return a * b; }  //! overflow
}

//= proved
//: ensure = ["result == result"]
namespace a_checked_product {
bool run(int a, int b) { int c; return !__builtin_mul_overflow(a, b, &c) && c > 0; }
}

//= proved
//: ensure = ["result == result"]
namespace a_test_by_division {
int run(int a, int b) { return a > 0 && b > 0 && a <= INT_MAX / b ? a * b : 0; }
}

//= refuted
//: ensure = ["result == result"]
namespace a_narrowed_result {
int run(int64_t a) { return a; }  //! narrowing
}

//= proved
//: ensure = ["result == result"]
namespace a_round_trip {
int run(int64_t a) { return a == int(a) ? int(a) : 0; }
}

//= proved
//: ensure = ["result == result"]
namespace two_halves {
uint64_t run(uint64_t a) { unsigned l = a, h = a >> 32; return l + (uint64_t{h} << 32); }
}

//= proved
//: ensure = ["result == result"]
namespace a_wrap_that_is_undone {
unsigned run(unsigned a, unsigned b) { return a - b + b; }
}

//= refuted
//: ensure = ["result == result"]
namespace a_wrapped_condition {
bool run(unsigned a) { return a + 255 > 300; }  //! wrap
}

//= proved
//: ensure = ["result == result"]
namespace a_wrap_under_a_mask {
unsigned run(unsigned a) { return (a * 2654435761u) & 1023; }
}

//= refuted
//: ensure = ["result == result"]
namespace a_float_that_does_not_fit {
int run(int a) { return a * 2.0; }  //! overflow
}

//= proved
//: ensure = ["result == result"]
namespace a_float_that_fits {
int run(int a) { return a * 0.5; }
}

//= refuted
//: ensure = ["result == result"]
namespace a_sum_in_a_loop {
int run(int n) { int s = 0; for (int i = 0; i < n; ++i) s += 3; return s; }  //! overflow
}

//= refuted
//: ensure = ["result == result"]
namespace a_loop_up_to_the_limit {
int run(int n) { int s = 0; for (int i = 0; i <= n; ++i) s ^= 1; return s; }  //! overflow
}

//= refuted
//: ensure = ["result == result"]
namespace a_doubling_with_no_bound {
int run(int n) { int p = 1; while (p < n) p *= 2; return p; }  //! overflow
}

//= refuted
//: ensure = ["result == result"]
namespace an_unsigned_doubling {
unsigned run(unsigned n) { unsigned p = 1; while (p < n) p *= 2; return p; }  //! wrap
}

//= proved
//: ensure = ["result == result"]
namespace a_doubling_through_memory {
size_t run(size_t n) { size_t p = 64; while (p < n && p < 1024) p *= 2; return 4096 / std::max(p, size_t{1}) * p; }
}

//= proved
//: ensure = ["result == result"]
namespace an_equality_of_high_halves {
bool run(uint64_t a) { return a && uint64_t((__uint128_t{1} << 63) / a) != a; }
}

//= refuted
//: ensure = ["result == result"]
namespace an_equality_that_has_lost_bits {
bool run(uint64_t a) { return uint32_t(a) == 5; }  //! narrowing
}

//= proved
//: ensure = ["result == result"]
namespace a_tail_call {
int f(int n, int s) { return n <= 0 ? s : f(n - 1, s + 1); }
int run(int n) { return f(n, 0); }
}

//= refuted
//: ensure = ["result == result"]
namespace a_sum_by_tail_calls {
int f(int n, int s) { return n <= 0 ? s : f(n - 1, s + 2); }  //! overflow
int run(int n) { return f(n, 0); }
}

//= refuted
//: ensure = ["result == result"]
namespace a_call_that_is_not_last {
int f(int n) { return n <= 0 ? 1 : f(n - 1) * 1024; }  //! overflow
int run(int n) { return n < 6 ? f(n) : 0; }
}

//= proved
//: ensure = ["result == result"]
namespace a_power_that_overflows_downwards {
int run(int a) { return std::pow(-10.0, 401.0) < 0 && std::pow(0.0, -1.0) > 0 ? 0 : 1 / (a - a); }
}

//= refuted
//: ensure = ["result == result"]
namespace a_fault_on_the_way_to_a_rejection {
bool run(int a) { if (100 / a > 3) throw 1; return true; }  //! div-zero
}

//= refuted
//: ensure = ["result == result"]
namespace an_unreachable_case {
int run(int a) { if (a == 7) __builtin_unreachable(); return a; }  //! assertion
}

//= proved
//: ensure = ["result == (a // 7 if a >= 0 else -(-a // 7))"]
namespace meaning_of_quotient {
int run(int a) { return a / 7; }
}

//= refuted
//! assertion at a=-9
//: ensure = ["result == (a // 7 if a >= 0 else -(-a // 7)) + (a == -9)"]
namespace wrong_meaning_of_quotient {
int run(int a) { return a / 7; }
}

//= proved
//: ensure = ["result == (a % 7 if a >= 0 else -(-a % 7))"]
namespace meaning_of_remainder {
int run(int a) { return a % 7; }
}

//= refuted
//! assertion at a=-9
//: ensure = ["result == (a % 7 if a >= 0 else -(-a % 7)) + (a == -9)"]
namespace wrong_meaning_of_remainder {
int run(int a) { return a % 7; }
}

//= proved
//: ensure = ["result == (-(a // 7) if a >= 0 else -a // 7)"]
namespace meaning_of_negative_divisor {
int run(int a) { return a / -7; }
}

//= refuted
//! assertion at a=-9
//: ensure = ["result == (-(a // 7) if a >= 0 else -a // 7) + (a == -9)"]
namespace wrong_meaning_of_negative_divisor {
int run(int a) { return a / -7; }
}

//= proved
//: ensure = ["result == (a // 8)"]
namespace meaning_of_right_shift {
int run(int a) { return a >> 3; }
}

//= refuted
//! assertion at a=-9
//: ensure = ["result == (a // 8) + (a == -9)"]
namespace wrong_meaning_of_right_shift {
int run(int a) { return a >> 3; }
}

//= proved
//: ensure = ["result == (a % 16)"]
namespace meaning_of_low_bits {
int run(int a) { return a & 15; }
}

//= refuted
//! assertion at a=-9
//: ensure = ["result == (a % 16) + (a == -9)"]
namespace wrong_meaning_of_low_bits {
int run(int a) { return a & 15; }
}

//= proved
//: ensure = ["result == (a // 16 * 16)"]
namespace meaning_of_high_bits {
int run(int a) { return a & -16; }
}

//= refuted
//! assertion at a=-9
//: ensure = ["result == (a // 16 * 16) + (a == -9)"]
namespace wrong_meaning_of_high_bits {
int run(int a) { return a & -16; }
}

//= proved
//: ensure = ["result == (a // 4 * 4 + 3)"]
namespace meaning_of_bitwise_or {
int run(int a) { return a | 3; }
}

//= refuted
//! assertion at a=-9
//: ensure = ["result == (a // 4 * 4 + 3) + (a == -9)"]
namespace wrong_meaning_of_bitwise_or {
int run(int a) { return a | 3; }
}

//= proved
//: ensure = ["result == (a + 1 if a % 2 == 0 else a - 1)"]
namespace meaning_of_bitwise_xor {
int run(int a) { return a ^ 1; }
}

//= refuted
//! assertion at a=-9
//: ensure = ["result == (a + 1 if a % 2 == 0 else a - 1) + (a == -9)"]
namespace wrong_meaning_of_bitwise_xor {
int run(int a) { return a ^ 1; }
}

//= proved
//: ensure = ["result == (-a - 1)"]
namespace meaning_of_complement {
int run(int a) { return ~a; }
}

//= refuted
//! assertion at a=-9
//: ensure = ["result == (-a - 1) + (a == -9)"]
namespace wrong_meaning_of_complement {
int run(int a) { return ~a; }
}

//= proved
//: ensure = ["result == (cdiv(a, 3))"]
namespace meaning_of_ceiling {
int run(int a) { return __builtin_ceil(a / 3.0); }
}

//= refuted
//! assertion at a=-9
//: ensure = ["result == (cdiv(a, 3)) + (a == -9)"]
namespace wrong_meaning_of_ceiling {
int run(int a) { return __builtin_ceil(a / 3.0); }
}

//= proved
//: ensure = ["result == (1 if a == 1 or a == 2 or a == 4 or a == 8 else 0)"]
namespace meaning_of_power_of_two_test {
int run(int a) { return a > 0 && a < 9 && (a & (a - 1)) == 0; }
}

//= refuted
//! assertion at a=-9
//: ensure = ["result == (1 if a == 1 or a == 2 or a == 4 or a == 8 else 0) + (a == -9)"]
namespace wrong_meaning_of_power_of_two_test {
int run(int a) { return a > 0 && a < 9 && (a & (a - 1)) == 0; }
}

//= proved
//: positive = ["n"]
//: buffers.y = "n"
namespace a_negative_column {
__global__ void kernel(int* y, int n) {
  int c = blockIdx.x * 32 + threadIdx.x - 5; if (c >= 0 && c < n) y[c] = 0;
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.y = "n"
namespace an_unsigned_bound {
__global__ void kernel(int* y, int n) {
  int c = int(threadIdx.x) - 5; if (unsigned(c) < unsigned(n)) y[c] = 0;
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.y = "n"
namespace an_unsigned_difference {
__global__ void kernel(int* y, int n) {
  if (threadIdx.x - 5 < unsigned(n)) y[threadIdx.x - 5] = 0;
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.y = "n"
namespace a_bound_that_wraps {
__global__ void kernel(int* y, int n) {
  if (threadIdx.x < n - 2u && threadIdx.x < n) y[threadIdx.x] = 0;  //! wrap
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.y = "n"
namespace data_that_is_only_stored {
__global__ void kernel(int* y, int n) {
  if (threadIdx.x < n) y[threadIdx.x] = y[threadIdx.x] * 1000003 + n * 1u;
}
void run(int* y, int n) { kernel<<<1, 32>>>(y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.y = "n"
namespace data_in_a_condition {
__global__ void kernel(int* y, int n) {
  if (y[0] * 31 + 7 > 5) y[0] = 0;
}
void run(int* y, int n) { kernel<<<1, 1>>>(y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.y = "n"
namespace data_in_a_divisor {
__global__ void kernel(int* y, int n) {
  y[0] = n / y[0];  //! div-zero
}
void run(int* y, int n) { kernel<<<1, 1>>>(y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.y = "n"
namespace data_in_a_loops_bound {
__global__ void kernel(int* y, int n) {
  for (int i = 0; i < y[0] * 2; ++i) __nanosleep(1);  //! overflow
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.y = "n"
namespace data_in_an_address {
__global__ void kernel(int* y, int n) {
  int a[4] = {}; a[y[0]] = 1;  //! out-of-bounds
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.y = "n"
namespace masked_data_in_an_address {
__global__ void kernel(int* y, int n) {
  int a[4] = {}; a[y[0] & 3] = 1;
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.y = "n"
namespace a_signed_remainder_of_data {
__global__ void kernel(int* y, int n) {
  int a[4] = {}; a[y[0] % 4] = 1;  //! out-of-bounds
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.y = "n"
namespace a_constant_table {
__global__ void kernel(int* y, int n) {
  const int at[4] = {0, 0, 0, 1}; y[at[blockIdx.x]] = 1;  //! out-of-bounds
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.y = "n"
namespace an_assert {
__global__ void kernel(int* y, int n) {
  assert(threadIdx.x < n);  //! assertion
  y[threadIdx.x] = 0;
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.y = "n"
namespace an_assumption {
__global__ void kernel(int* y, int n) {
  __builtin_assume(n % 4 == 0);  //! assertion
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.y = "n"
namespace a_direction {
__global__ void kernel(int* y, int n) {
  int d = threadIdx.x & 1 ? -1 : 1; unsigned o = threadIdx.x + d; if (o < n) y[o] = 0;
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.y = "n"
namespace a_sentinel {
__global__ void kernel(int* y, int n) {
  unsigned at = threadIdx.x < n ? threadIdx.x : ~0u; if (at != ~0u) y[at] = 0;
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.y = "n"
namespace a_signed_sentinel {
__global__ void kernel(int* y, int n) {
  int at = threadIdx.x < n ? int(threadIdx.x) : -1; if (at >= 0) y[at] = 0;
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.y = "n"
namespace a_short_counter {
__global__ void kernel(int* y, int n) {
  for (short i = 0; i < n; ++i) y[i] = 0;  //! narrowing
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.y = "n"
namespace an_unsigned_countdown {
__global__ void kernel(int* y, int n) {
  for (unsigned i = n - 1; i >= 0; --i) y[i] = 0;  //! out-of-bounds
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.y = "n"
namespace a_vector {
__global__ void kernel(int* y, int n) {
  if (n >= 8) *reinterpret_cast<int4*>(y + blockIdx.x) = int4{};  //! misaligned
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.y = "n"
namespace a_vector_in_a_local_array {
__global__ void kernel(int* y, int n) {
  short a[8], *p = a; *(int4*)p = int4{};
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.y = "n"
namespace vectors_in_shared_rows {
__global__ void kernel(int* y, int n) {
  __shared__ int t[32][36]; *(int4*)&t[threadIdx.x % 32][4] = int4{};
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.y = "n"
namespace padded_shared_rows {
__global__ void kernel(int* y, int n) {
  __shared__ int t[32][33]; *(int4*)t[threadIdx.x % 32] = int4{};  //! misaligned
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.y = "n"
namespace a_long_in_a_shared_array {
__global__ void kernel(int* y, int n) {
  __shared__ int t[4]; y[0] = *(long*)&t[1];  //! misaligned
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= refuted
//: positive = ["n"]
//: buffers.y = "n"
namespace a_vector_astray_in_one {
__global__ void kernel(int* y, int n) {
  short a[12], *p = a; *(int4*)(p + 4) = int4{};  //! misaligned
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.y = "n"
//: allow = [{ kind = "race", function = "kernel", reason = "any thread may win" }]
namespace data_in_a_large_local_array_is_not_checked {
__global__ void kernel(int* y, int n) {
  int a[100] = {}; for (int i = 0; i < 100; ++i) a[i] += y[0] * 3;
  y[0] = a[threadIdx.x] * a[1];
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= proved
//: positive = ["n"]
//: buffers.y = "n"
namespace a_large_constant_table_bounds_its_elements {
__global__ void kernel(int* y, int n) {
  static const int at[256] = {0, 7, 1, 8, 2, 9, 3, 10, 4, 11, 5, 12, 6, 0, 7, 1, 8, 2, 9, 3, 10, 4, 11, 5, 12, 6, 0, 7, 1, 8, 2, 9, 3, 10, 4, 11, 5, 12, 6, 0, 7, 1, 8, 2, 9, 3, 10, 4, 11, 5, 12, 6, 0, 7, 1, 8, 2, 9, 3, 10, 4, 11, 5, 12, 6, 0, 7, 1, 8, 2, 9, 3, 10, 4, 11, 5, 12, 6, 0, 7, 1, 8, 2, 9, 3, 10, 4, 11, 5, 12, 6, 0, 7, 1, 8, 2, 9, 3, 10, 4, 11, 5, 12, 6, 0, 7, 1, 8, 2, 9, 3, 10, 4, 11, 5, 12, 6, 0, 7, 1, 8, 2, 9, 3, 10, 4, 11, 5, 12, 6, 0, 7, 1, 8, 2, 9, 3, 10, 4, 11, 5, 12, 6, 0, 7, 1, 8, 2, 9, 3, 10, 4, 11, 5, 12, 6, 0, 7, 1, 8, 2, 9, 3, 10, 4, 11, 5, 12, 6, 0, 7, 1, 8, 2, 9, 3, 10, 4, 11, 5, 12, 6, 0, 7, 1, 8, 2, 9, 3, 10, 4, 11, 5, 12, 6, 0, 7, 1, 8, 2, 9, 3, 10, 4, 11, 5, 12, 6, 0, 7, 1, 8, 2, 9, 3, 10, 4, 11, 5, 12, 6, 0, 7, 1, 8, 2, 9, 3, 10, 4, 11, 5, 12, 6, 0, 7, 1, 8, 2, 9, 3, 10, 4, 11, 5, 12, 6, 0, 7, 1, 8, 2, 9, 3, 10, 4}; int a[13]; a[at[y[0] & 255]] = 0;
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}

//= refuted|unknown|vacuous
//: positive = ["n"]
//: buffers.y = "n"
namespace sizes_in_a_large_local_array_are_not_taken_for_data {
__global__ void kernel(int* y, int n) {
  int a[100]; for (int i = 0; i < 100; ++i) a[i] = n;
  y[0] = a[threadIdx.x] * a[blockIdx.x];
}
void run(int* y, int n) { kernel<<<4, 32>>>(y, n); }
}
