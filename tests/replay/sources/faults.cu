// One fault for each value of `which`, on a line that is marked with its kind, a size that shows it
// and a size that does not.
#include <cuda_runtime.h>

#include <array>
#include <cassert>
#include <cmath>
#include <cstdint>

struct Shape {
  int sizes[4], rank;
  std::array<int, 2> pads;
  int groups;
};

__constant__ int table[4] = {0, 1, 2, 3};

__device__ float read_at(const float* values, int i) {
  return values[i];  //! out-of-bounds at which=14 n=4, not at n=3; out-of-bounds at which=15 n=32, not at n=31
}

__global__ void one_thread(int which, int n, float* x, int* out) {
  const std::int64_t wide = std::int64_t{n} << 20;
  const unsigned bits = n;
  float local[4] = {1, 2, 3, 4};
  __shared__ float tile[32];
  __shared__ struct { float a[8], b[8]; } pair;
  extern __shared__ float dynamic[];
  switch (which) {
    case 1: out[0] = 7 / (n - 1); break;  //! div-zero at which=1 n=1, not at n=2
    case 2: out[0] = n * 65536; break;  //! overflow at which=2 n=32768, not at n=32767
    case 3: out[0] = 1 << n; break;  //! overflow at which=3 n=32, not at n=30
    case 4: out[0] = powf(2.0f, n); break;  //! overflow at which=4 n=32, not at n=30
    case 5: out[0] = (INT32_MIN + n - 1) / -n; break;  //! overflow at which=5 n=1, not at n=2
    case 6: x[bits * 65536u % 8] = 1; break;  //! wrap at which=6 n=65536, not at n=65535
    case 7: x[static_cast<int>(wide) % 8] = 1; break;  //! narrowing at which=7 n=2048, not at n=2047
    case 8: x[static_cast<int>(bits + bits) % 2] = 1; break;  //! narrowing at which=8 n=1073741824, not at n=1073741823
    case 9: x[static_cast<int>(float(n) / 4194304)] = 1; break;  //! narrowing at which=9 n=16777217, not at n=16777216
    case 10: x[n] = 1; break;  //! out-of-bounds at which=10 n=8, not at n=7
    case 11: x[0] = x[7 - n]; break;  //! out-of-bounds at which=11 n=8, not at n=7
    case 12: x[0] = local[n]; break;  //! out-of-bounds at which=12 n=4, not at n=3
    case 13: tile[n] = 1; break;  //! out-of-bounds at which=13 n=32, not at n=31
    case 14: x[0] = read_at(local, n); break;
    case 15: tile[31] = 1, x[0] = read_at(tile, n); break;
    case 16: dynamic[n] = 1; break;  //! out-of-bounds at which=16 n=16, not at n=15
    case 17: atomicAdd(out + n, 1); break;  //! out-of-bounds at which=17 n=1, not at n=0
    case 18: *reinterpret_cast<float4*>(x + n) = make_float4(x[0], 1, 2, 3); break;  //! misaligned at which=18 n=2, not at n=4
    case 19: assert(n < 5); break;  //! assertion at which=19 n=5, not at n=4
    case 20: __builtin_assume(n < 5); break;  //! assertion at which=20 n=5, not at n=4
    case 21: if (n == 5) __builtin_unreachable(); break;  //! assertion at which=21 n=5, not at n=4
    case 22: x[table[n]] = 1; break;  //! out-of-bounds at which=22 n=3, not at n=2
    case 34: out[0] = __builtin_clz(bits) + __clz(n / 2) + __builtin_ffs(n / 2); break;  //! assertion at which=34 n=0, not at n=1
    case 40: x[(n << 2) % 8] = 1; break;  //! overflow at which=40 n=536870912, not at n=536870911
    case 36: pair.a[n] = 1; break;  //! out-of-bounds at which=36 n=8, not at n=7
  }
}

// The index is right only if the threads really meet and exchange.
__global__ void __launch_bounds__(128) sum_as_index(float* x, int n) {
  __shared__ int partial[4];
  int sum = threadIdx.x < n;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
  const int count = __syncthreads_count(threadIdx.x < n);
  if (threadIdx.x == 0) x[(partial[0] + partial[1] + partial[2] + partial[3] + count) / 25] = 1;  //! out-of-bounds at which=23 n=100, not at n=99
}

__global__ void copy(const float* from, float* to, int count) {
  if (threadIdx.x < count) to[threadIdx.x] = from[threadIdx.x];  //! out-of-bounds at which=28 n=7, not at n=8
}

void run(int which, int n, float* x, int* out, const float* source, float* target) {
  const std::array<int, 4> sides{1, 2, 3, 4};
  const Shape shape{};
  const int last = 8;
  float* workspace;
  cudaMemcpyToSymbol(table, &last, sizeof last, 3 * sizeof last);
  copy<<<1, 8>>>(source, target, which == 32 ? n : 8);  //! uncovered at which=32 n=7, not at n=8
  switch (which) {
    case 23: sum_as_index<<<1, 128>>>(x, n); break;
    case 24: copy<<<n, 1>>>(source, x, 1); break;  //! launch at which=24 n=0, not at n=1
    case 25: copy<<<dim3(1, n), 1>>>(source, x, 1); break;  //! launch at which=25 n=65536, not at n=65535
    case 26: sum_as_index<<<1, n>>>(x, 0); break;  //! launch at which=26 n=160, not at n=128
    case 27: copy<<<1, 1, n>>>(source, x, 1); break;  //! launch at which=27 n=49153, not at n=49152
    case 28:
      cudaMalloc(&workspace, n * sizeof(float));
      copy<<<1, 8>>>(source, workspace, 8);
      cudaFree(workspace);
      break;
    case 29: cudaMemset(x, 0, n); break;  //! out-of-bounds at which=29 n=33, not at n=32
    case 30: copy<<<1 + 8 / n, 1>>>(source, x, 1); break;  //! div-zero at which=30 n=0, not at n=1
    case 31: copy<<<1, 1>>>(source, x, sides[n] > 0); break;  //! out-of-bounds at which=31 n=4, not at n=3
    case 33: copy<<<1, 1>>>(source, x, out[n]); break;  //! out-of-bounds at which=33 n=1, not at n=0
    case 35: copy<<<1, 1>>>(source, x, __builtin_ctzll(n)); break;  //! assertion at which=35 n=0, not at n=2
    case 37: copy<<<1, 1>>>(source, x, shape.sizes[n]); break;  //! out-of-bounds at which=37 n=4, not at n=3
    case 38: copy<<<1, 1>>>(source, x, shape.pads[n]); break;  //! out-of-bounds at which=38 n=2, not at n=1
    case 39: copy<<<1, 1>>>(source, x, *(&shape.sizes[n] - 1) + *(&shape.pads[2] - 1) + 4 / n); break;  //! div-zero at which=39 n=0, not at n=4
    default: one_thread<<<1, 1, 64>>>(which, n, x, out);
  }
}
