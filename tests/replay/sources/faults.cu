// One fault for each value of `which`, on the line that is marked with that value, its kind, a size
// that shows it and a size that does not.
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
  return values[i];  // 14 out-of-bounds 4 3, 15 out-of-bounds 32 31
}

__global__ void one_thread(int which, int n, float* x, int* out) {
  const std::int64_t wide = std::int64_t{n} << 20;
  const unsigned bits = n;
  float local[4] = {1, 2, 3, 4};
  __shared__ float tile[32];
  __shared__ struct { float a[8], b[8]; } pair;
  extern __shared__ float dynamic[];
  switch (which) {
    case 1: out[0] = 7 / (n - 1); break;  // 1 div-zero 1 2
    case 2: out[0] = n * 65536; break;  // 2 overflow 32768 32767
    case 3: out[0] = 1 << n; break;  // 3 overflow 32 30
    case 4: out[0] = powf(2.0f, n); break;  // 4 overflow 32 30
    case 5: out[0] = (INT32_MIN + n - 1) / -n; break;  // 5 overflow 1 2
    case 6: x[bits * 65536u % 8] = 1; break;  // 6 wrap 65536 65535
    case 7: x[static_cast<int>(wide) % 8] = 1; break;  // 7 narrowing 2048 2047
    case 8: x[static_cast<int>(bits + bits) % 2] = 1; break;  // 8 narrowing 1073741824 1073741823
    case 9: x[static_cast<int>(float(n) / 4194304)] = 1; break;  // 9 narrowing 16777217 16777216
    case 10: x[n] = 1; break;  // 10 out-of-bounds 8 7
    case 11: x[0] = x[7 - n]; break;  // 11 out-of-bounds 8 7
    case 12: x[0] = local[n]; break;  // 12 out-of-bounds 4 3
    case 13: tile[n] = 1; break;  // 13 out-of-bounds 32 31
    case 14: x[0] = read_at(local, n); break;
    case 15: tile[31] = 1, x[0] = read_at(tile, n); break;
    case 16: dynamic[n] = 1; break;  // 16 out-of-bounds 16 15
    case 17: atomicAdd(out + n, 1); break;  // 17 out-of-bounds 1 0
    case 18: *reinterpret_cast<float4*>(x + n) = make_float4(x[0], 1, 2, 3); break;  // 18 misaligned 2 4
    case 19: assert(n < 5); break;  // 19 assertion 5 4
    case 20: __builtin_assume(n < 5); break;  // 20 assertion 5 4
    case 21: if (n == 5) __builtin_unreachable(); break;  // 21 assertion 5 4
    case 22: x[table[n]] = 1; break;  // 22 out-of-bounds 3 2
    case 34: out[0] = __builtin_clz(bits) + __clz(n / 2) + __builtin_ffs(n / 2); break;  // 34 assertion 0 1
    case 36: pair.a[n] = 1; break;  // 36 out-of-bounds 8 7
  }
}

// The index is right only if the threads really meet and exchange.
__global__ void __launch_bounds__(128) sum_as_index(float* x, int n) {
  __shared__ int partial[4];
  int sum = threadIdx.x < n;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
  const int count = __syncthreads_count(threadIdx.x < n);
  if (threadIdx.x == 0) x[(partial[0] + partial[1] + partial[2] + partial[3] + count) / 25] = 1;  // 23 out-of-bounds 100 99
}

__global__ void copy(const float* from, float* to, int count) {
  if (threadIdx.x < count) to[threadIdx.x] = from[threadIdx.x];  // 28 out-of-bounds 7 8
}

void run(int which, int n, float* x, int* out, const float* source, float* target) {
  const std::array<int, 4> sides{1, 2, 3, 4};
  const Shape shape{};
  const int last = 8;
  float* workspace;
  cudaMemcpyToSymbol(table, &last, sizeof last, 3 * sizeof last);
  copy<<<1, 8>>>(source, target, which == 32 ? n : 8);  // 32 uncovered 7 8
  switch (which) {
    case 23: sum_as_index<<<1, 128>>>(x, n); break;
    case 24: copy<<<n, 1>>>(source, x, 1); break;  // 24 launch 0 1
    case 25: copy<<<dim3(1, n), 1>>>(source, x, 1); break;  // 25 launch 65536 65535
    case 26: sum_as_index<<<1, n>>>(x, 0); break;  // 26 launch 160 128
    case 27: copy<<<1, 1, n>>>(source, x, 1); break;  // 27 launch 49153 49152
    case 28:
      cudaMalloc(&workspace, n * sizeof(float));
      copy<<<1, 8>>>(source, workspace, 8);
      cudaFree(workspace);
      break;
    case 29: cudaMemset(x, 0, n); break;  // 29 out-of-bounds 33 32
    case 30: copy<<<1 + 8 / n, 1>>>(source, x, 1); break;  // 30 div-zero 0 1
    case 31: copy<<<1, 1>>>(source, x, sides[n] > 0); break;  // 31 out-of-bounds 4 3
    case 33: copy<<<1, 1>>>(source, x, out[n]); break;  // 33 out-of-bounds 1 0
    case 35: copy<<<1, 1>>>(source, x, __builtin_ctzll(n)); break;  // 35 assertion 0 2
    case 37: copy<<<1, 1>>>(source, x, shape.sizes[n]); break;  // 37 out-of-bounds 4 3
    case 38: copy<<<1, 1>>>(source, x, shape.pads[n]); break;  // 38 out-of-bounds 2 1
    case 39: copy<<<1, 1>>>(source, x, *(&shape.sizes[n] - 1) + *(&shape.pads[2] - 1) + 4 / n); break;  // 39 div-zero 0 4
    default: one_thread<<<1, 1, 64>>>(which, n, x, out);
  }
}
