// Hashes and random generators, whose wraps are meant.
#include "everyday.cuh"

//= proved
//: positive = ["n"]
//: assume = ["n <= 2**30"]
//: buffers.y = "n"
namespace pcg_dropout {
__device__ unsigned pcg(unsigned v) {
  unsigned s = v * 747796405u + 2891336453u;
  unsigned w = ((s >> ((s >> 28u) + 4u)) ^ s) * 277803737u;
  return (w >> 22u) ^ w;
}
__global__ void k(float* y, int n, unsigned seed) {
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n) y[i] = pcg(seed + i) * 2.3283064e-10f < 0.1f ? 0 : y[i];
}
void run(float* y, int n, unsigned seed) { k<<<cdiv(n, 256), 256>>>(y, n, seed); }
}

//= proved
//: positive = ["n", "m"]
//: assume = ["n <= 2**30"]
//: buffers.y = "m"
namespace splitmix_slot {
__global__ void k(int* y, int n, int m) {
  unsigned long long z = blockIdx.x + 0x9e3779b97f4a7c15ull;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ull;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebull;
  y[(z ^ (z >> 31)) % m] = 1;
}
void run(int* y, int n, int m) { k<<<n, 1>>>(y, n, m); }
}

//= proved
//: positive = ["n"]
//: buffers.y = "n"
namespace small_lcg {
__global__ void k(int* y, int n) {
  unsigned s = blockIdx.x * 69069u + 1;
  s = s * 69069u + 1;
  y[blockIdx.x] = s >> 16 & 0x7fff;
}
void run(int* y, int n) { k<<<n, 1>>>(y, n); }
}

//= proved
//: positive = ["n", "m"]
//: assume = ["m <= 1024"]
//: buffers.y = "4096"
namespace spatial_hash {
__global__ void k(int* y) {
  unsigned h = (blockIdx.x * 73856093u) ^ (threadIdx.x * 19349663u);
  atomicAdd(&y[h & 4095], 1);
}
void run(int* y, int n, int m) { k<<<n, m>>>(y); }
}

//= proved
//: positive = ["n", "m"]
//: buffers.y = "m"
//: allow = [{ kind = "race", function = "k", reason = "any thread may win" }]
namespace xorshift_index {
__global__ void k(int* y, unsigned m) {
  unsigned s = blockIdx.x + 1;
  s ^= s << 13;
  s ^= s >> 17;
  s ^= s << 5;
  y[s % m] = s;
}
void run(int* y, int n, int m) { k<<<n, 1>>>(y, m); }
}

//= proved
//: positive = ["n"]
//: buffers.y = "1024"
namespace jenkins_hash {
__global__ void k(unsigned* y) {
  unsigned h = blockIdx.x;
  h += h << 10;
  h ^= h >> 6;
  h += h << 3;
  h ^= h >> 11;
  h += h << 15;
  y[h & 1023] = 1;
}
void run(unsigned* y, int n) { k<<<n, 1>>>(y); }
}

//= proved
//: positive = ["n"]
//: buffers.y = "4096"
namespace fibonacci_hash_top_bits {
__global__ void k(unsigned* y) { y[(blockIdx.x * 0x9E3779B97F4A7C15ull) >> 52] = 1; }
void run(unsigned* y, int n) { k<<<n, 1>>>(y); }
}

//= proved
//: positive = ["n", "m"]
//: buffers.y = "m"
namespace lemire_range {
__global__ void k(unsigned* y, unsigned m) {
  unsigned h = blockIdx.x * 2654435761u;
  y[(unsigned)(((unsigned long long)h * m) >> 32)] = 1;
}
void run(unsigned* y, int n, int m) { k<<<n, 1>>>(y, m); }
}

//= proved
//: positive = ["n", "m"]
//: buffers.y = "1"
namespace hash_combine {
void run(size_t* y, size_t n, size_t m) {
  size_t s = n;
  s ^= m + 0x9e3779b9 + (s << 6) + (s >> 2);
  *y = s;
}
}

//= proved
//: positive = ["n"]
//: buffers.y = "n"
namespace lcg_state_in_shared {
__global__ void k(unsigned* y) {
  __shared__ unsigned s;
  if (!threadIdx.x) s = blockIdx.x * 1103515245u + 12345u;
  __syncthreads();
  y[blockIdx.x] = s;
}
void run(unsigned* y, int n) { k<<<n, 32>>>(y); }
}

//= proved
//: positive = ["n", "m"]
//: assume = ["m <= 1000"]
//: buffers.y = "m"
namespace lcg_float_to_index {
__global__ void k(int* y, int m) {
  unsigned s = blockIdx.x * 1664525u + 1013904223u;
  int at = s * (1.f / 4294967296.f) * m;
  y[min(max(at, 0), m - 1)] = 1;
}
void run(int* y, int n, int m) { k<<<n, 1>>>(y, m); }
}
