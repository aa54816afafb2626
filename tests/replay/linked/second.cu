#include "common.h"

#ifdef WIDTH
#error a macro of another source
#endif

void tail(float* x, int n, int extra = 1);
void run(float* x) { mark<<<1, 1>>>(x); }
bool fits(int n) { return n <= 40; }

namespace {
struct Tile {
  float cells[64];
};
int enrolled = ++registered();
}  // namespace
static __device__ int shift = 1;
static int padded(int n) { return (n + 31) / 32 * 32; }

static __global__ void fill(float* x, int n) {
  __shared__ Tile tile;
  tile.cells[63] = 1;
  x[span_of(n).count - shift] = tile.cells[63];  // past the end, unless n is a multiple of 32
}

void tail(float* x, int n, int extra) {
  run(x);
  fill<<<1, 1>>>(x, padded(n) + extra);
}
