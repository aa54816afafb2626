// Votes of 64 lanes that are cut to 32 bits.
#include <hip/hip_runtime.h>

#include <cstdint>

#ifdef WRONG
#define SLIP(right, wrong) wrong
#else
#define SLIP(right, wrong) right
#endif

//= proved
//~ narrowing
//: positive = ["n"]
//: assume = ["n <= 64"]
//: buffers = { x = "64", y = "1" }
namespace ballot_ffs {
__global__ void k(const int* x, int* y, int n) {
  SLIP(unsigned long long, unsigned) v = __ballot(threadIdx.x < n && x[threadIdx.x] == 3);
  if (v) *y = __ffsll((unsigned long long)v) - 1;
}
void run(const int* x, int* y, int n) { k<<<1, 64>>>(x, y, n); }
}

//= proved
//~ narrowing
//: positive = ["n"]
//: assume = ["n <= 64"]
//: buffers.y = "1"
namespace builtin_ballot {
__global__ void k(int* y, int n) {
  SLIP(uint64_t, unsigned) m = __builtin_amdgcn_ballot_w64(threadIdx.x < n);
  *y = __popcll(m);
}
void run(int* y, int n) { k<<<1, 64>>>(y, n); }
}
