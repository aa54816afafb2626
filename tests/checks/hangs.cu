// With `judge_all`, a proof here also says that nothing was left unjudged.
#include <cuda_runtime.h>

#include <algorithm>

#ifdef WRONG
constexpr bool kWrong = true;
#else
constexpr bool kWrong = false;
#endif

//= proved
//~ hang at rows=1 cols=257
//: judge_all = true
//: positive = ["rows", "cols"]
namespace a_step_of_zero {
__global__ void k(int rows, int cols) {
  for (long long row = 0; row < rows; row += 256 / cols) __syncthreads();
}
void run(int rows, int cols) {
  if (kWrong || cols <= 256) k<<<1, 256>>>(rows, cols);
}
}

//= proved
//~ hang where bytes > 2**20
//: judge_all = true
//: positive = ["n", "bytes"]
namespace an_empty_chunk_on_the_host {
__global__ void k() {}
void run(long long n, int bytes) {
  const long long most = std::max((1 << 20) / bytes, kWrong ? 0 : 1);
  while (n > 0) {
    k<<<1, 1>>>();
    n -= std::min(n, most);
  }
}
}

//= proved
//~ hang at n=2 tile=1
//: judge_all = true
//: positive = ["n", "tile"]
namespace a_reduction_that_does_not_shrink {
void run(int n, int tile) {
  if (tile < (kWrong ? 1 : 2)) return;
  while (n > 1) n = (n - 1) / tile + 1;
}
}

//= proved
//~ hang where n < 2 * parts
//: judge_all = true
//: positive = ["n", "parts"]
//: assume = ["n < 2**29"]
namespace doubling_from_zero {
int run(int n, int parts) {
  int width = n / parts + !kWrong;
  while (width < n) width *= 2;
  return width;
}
}

//= proved
//~ hang where n >= 3
//: judge_all = true
//: positive = ["n"]
namespace a_search_that_stalls_later {
int run(int n) {
  int low = 0, high = n;
  while (low < high) {
    const int middle = low + (high - low) / 2;
    if (middle < n / 3) low = middle + !kWrong;
    else high = middle;
  }
  return low;
}
}

//= proved
//~ hang
//: judge_all = true
namespace a_continue_that_skips_the_step {
__global__ void k(int n) {
  for (long long i = threadIdx.x; i < n;) {
    if (kWrong && i == 5) continue;
    i += 32;
  }
}
void run(int n) { k<<<1, 32>>>(n); }
}

//= unknown
//: judge_all = true
//: buffers.flag = "1"
namespace waiting_for_a_flag {
__global__ void k(volatile int* flag) {
  while (*flag == 0) {}
}
void run(int* flag) { k<<<1, 1>>>(flag); }
}

//= proved
//: buffers.flag = "1"
namespace waiting_leaves_a_proof_standing {
void run(int* flag) { waiting_for_a_flag::run(flag); }
}

//= proved
//~ hang at n=2147483649
//: judge_all = true
//: positive = ["n"]
namespace a_bit_that_is_shifted_out {
unsigned run(unsigned n) {
  unsigned power = 1;
  while (power < n && (kWrong || n <= 1u << 31)) power <<= 1;
  return power;
}
}
