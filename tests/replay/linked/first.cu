// Each name here means something else in second.cu.
#include "common.h"

void tail(float* x, int n, int extra = 0);
extern "C" int step_in_c;

#define WIDTH 1
namespace {
struct Tile {
  float cells[2];
};
int enrolled = ++registered();
}  // namespace
static __device__ int shift = 0;
static int padded(int n) { return n; }

static __global__ void fill(float* x, int n) {
  __shared__ Tile tile;
  tile.cells[1] = 1;
  x[span_of(n).count - 1 + shift] = tile.cells[1];
}

void run(float* x, int n) {
  mark<<<1, WIDTH>>>(x);
  fill<<<1, WIDTH>>>(x, padded(n));
  if (registered() == 2 && step_in_c == 3) tail(x, n);
}
