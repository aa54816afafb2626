// AMD's buffer resources, at offsets that are too long for the prover to be asked about each.
#include <hip/hip_runtime.h>

#ifdef WRONG
constexpr int wrong = 1;
#else
constexpr int wrong = 0;
#endif

//= proved
//~ out-of-bounds
//: positive = ["a", "b", "c"]
//: assume = ["a <= 16", "b <= 16", "c <= 16"]
//: buffers.x = "a * b * c"
//: buffers.y = "64"
namespace the_range_check_keeps_a_load_in_its_resource {
__global__ void k(const int* x, int* y, int a, int b, int c) {
  const auto all = __builtin_amdgcn_make_buffer_rsrc((void*)x, 0, 4 * (a * b * c + wrong), 0x20000);
  const int t = threadIdx.x;
  const int at = (t / a / b % c * b + t / a % b) * a + t % a + t / 3 % a + t / 5 / c;
  y[t] = __builtin_amdgcn_raw_buffer_load_b32(all, 4 * at, 0, 0);
}
void run(const int* x, int* y, int a, int b, int c) { k<<<1, 64>>>(x, y, a, b, c); }
}
