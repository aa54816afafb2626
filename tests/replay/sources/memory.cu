// Faults of memory that nothing wrote, that is gone, or that is another's. Marked as in faults.cu.
#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

struct Item {
  char tag;
  int count;
};

struct Pair {
  int first, second;
};

struct Layout {
  int sizes[4], rank;
  std::array<int, 2> pads;
  int rest[8];
};

struct Flags {
  unsigned low : 3, high : 5;
};

int host_table[4];

__host__ __device__ Pair pair_of(int n) {
  Pair pair;
  pair.first = 1;
  if (n) pair.second = 2;
  return pair;
}

__device__ int sum_of(const int* values, int count) {
  int sum = 0;
  for (const int* each = values; each != values + count; ++each) sum += *each;  //! out-of-bounds at which=22 n=5, not at n=4
  return sum;
}

__global__ void one_thread(int which, int n, int* out, float* view, Layout layout) {
  int scalar, local[4];
  __shared__ int tile[3][4];
  if (n) scalar = 1;
  for (int i = 0; i < n && i < 4; ++i) local[i] = 1;
  switch (which) {
    case 1: if (scalar > 0) out[0] = 1; break;  //! uninitialised at which=1 n=0, not at n=1
    case 2: out[local[3] & 1] = 1; break;  //! uninitialised at which=2 n=3, not at n=4
    case 3: out[0] = 2 * local[2] + 1; break;  //! uninitialised at which=3 n=2, not at n=3
    case 4: local[0] = 8 / (local[1] | 1); break;  //! uninitialised at which=4 n=1, not at n=2
    case 5: out[0] = pair_of(n).first; out[1] = max(scalar, 1); break;  //! uninitialised at which=5 n=0, not at n=1
    case 6: out[0] = pair_of(n).second; break;  //! uninitialised at which=6 n=0, not at n=1
    case 7: out[0] = layout.sizes[n]; break;  //! uninitialised at which=7 n=2, not at n=1
    case 99: out[0] = local[3] * (n - 1); break;  //! uninitialised at which=99 n=2, not at n=1
    case 20: tile[which / 20][n] = 1; break;  //! out-of-bounds at which=20 n=4, not at n=3
    case 21: tile[1][n] = 1; break;  //! out-of-bounds at which=21 n=4, not at n=3
    case 22: layout = {}; out[0] = sum_of(layout.sizes, n); break;
    case 23: view[n] = view[3]; break;  //! out-of-bounds at which=23 n=4, not at n=5
    case 24: (&tile[0][0])[n] = tile[0][n] = ((int*)tile)[n] = 1; break;  //! out-of-bounds at which=24 n=12, not at n=11
    case 25: {
      char* block = static_cast<char*>(malloc(n));
      block[0] = 1;  //! out-of-bounds at which=25 n=8388609, not at n=8388608
      free(block);
      break;
    }
    case 26: {
      int* block = new int[2]();
      if (n) delete[] block;
      out[0] = block[1];  //! out-of-bounds at which=26 n=1, not at n=0
    }
  }
}

__global__ void shuffle(int* out, int n) {
  __shared__ int values[32];
  if (threadIdx.x < n && blockIdx.x == 0) values[threadIdx.x] = 1;
  if (threadIdx.x < n && blockIdx.x == 1 && n != 32) values[threadIdx.x] = 1;
  __syncthreads();
  const int got = __shfl_down_sync(0xffffffff, values[threadIdx.x], 4);  //! uninitialised at which=8 n=4, not at n=5; uninitialised at which=9 n=32, not at n=31
  if (threadIdx.x == 0) out[0] = got;
}

__global__ void count(int* counter, int* out) { out[atomicAdd(counter, 1) % 8] = 1; }  //! uninitialised at which=10 n=3, not at n=4

__global__ void tally(int* counter) { atomicAdd(counter, 1); }  //! uninitialised at which=37 n=3, not at n=4

__global__ void first(const int* from, int* out) {
  out[0] = *from;  //! out-of-bounds at which=27 n=1, not at n=0; out-of-bounds at which=28 n=1, not at n=0; out-of-bounds at which=29 n=1, not at n=0; out-of-bounds at which=30 n=145, not at n=1
}

__global__ void hold(int bytes) {
  for (int pass = 0; pass < 3; ++pass) {
    char* const block = new char[bytes];
    *block = 1;  //! out-of-bounds at which=36 n=262145, not at n=262144
    delete[] block;
  }
}

// Copies of what is written in part, which are no fault.
__global__ void pad(Item* items, Item given) {
  Item item;
  item.tag = 1, item.count = 2;
  Flags flags;
  flags.low = 1;
  items[flags.low] = item;
  items[0] = given;
}

std::optional<int> half_of(int n) { return n % 2 ? std::nullopt : std::optional<int>(n / 2); }

int use_library(int n) {
  std::map<std::string, std::vector<Item>> lists;
  std::ostringstream name;
  name << "a name too long to lie within its string " << n;
  lists[name.str()].resize(3);
  std::vector<bool> seen(70);
  seen.push_back(true);
  int exponent, parsed;
  frexp(8.0, &exponent);
  sscanf("1", "%d", &parsed);
  return lists.begin()->second[2].count + seen[70] + half_of(n).value_or(0) + exponent + parsed;
}

int run(int which, int n, float* x, int* out, Item* items, float* view) {
  int *memory, *pinned, result, on_stack = 0;
  cudaMalloc(&memory, 4 * sizeof(int));
  cudaMallocHost(&pinned, sizeof(int));
  *pinned = 0;
  Layout layout;
  layout.sizes[0] = layout.sizes[1] = 1;
  Item item;
  item.tag = item.count = use_library(n % 8);
  pad<<<1, 1>>>(items, item);
  int* const block = static_cast<int*>(malloc(2 * sizeof(int)));
  switch (which) {
    case 8:
    case 9: shuffle<<<2, 32>>>(out, n); break;
    case 10: cudaMemset(memory, 0, n), count<<<1, 1>>>(memory, out); break;
    case 11: cudaMemset(memory, 0, n), cudaMemcpy(out, memory, 16, cudaMemcpyDefault); break;  //! uninitialised at which=11 n=12, not at n=16
    case 12: if (n) result = 0; return result;  //! uninitialised at which=12 n=0, not at n=1
    case 13: block[n] = 4, cudaMalloc(&memory, block[1]); break;  //! uninitialised at which=13 n=0, not at n=1
    case 14: block[n] = 1, first<<<block[1], 1>>>(pinned, out); break;  //! uninitialised at which=14 n=0, not at n=1
    case 15: cudaFree(n ? memory + 1 : memory); break;  //! invalid-call at which=15 n=1, not at n=0
    case 16: cudaFree(n ? pinned : nullptr); break;  //! invalid-call at which=16 n=1, not at n=0
    case 17: cudaFreeHost(n ? &on_stack : pinned); break;  //! invalid-call at which=17 n=1, not at n=0
    case 18: if (n) delete block; break;  //! invalid-call at which=18 n=1, not at n=0
    case 19: for (int i = 0; i < n; ++i) free(block); break;  //! invalid-call at which=19 n=2, not at n=1
    case 27: first<<<1, 1>>>(n ? host_table : pinned, out); break;
    case 28: *block = 0, first<<<1, 1>>>(n ? block : pinned, out); break;
    case 29: cudaMalloc(&memory, 4 - 4 * n), cudaMemset(memory, 0, 4 - 4 * n), first<<<1, 1>>>(memory, out); break;
    case 30:
      if (cudaMalloc(&memory, size_t(n) << 30) == cudaSuccess) cudaMemset(memory, 0, 4);
      first<<<1, 1>>>(memory, out);
      break;
    case 31: std::fill_n(n ? memory : pinned, 1, 0); break;  //! out-of-bounds at which=31 n=1, not at n=0
    case 32: block[n] = 0; break;  //! out-of-bounds at which=32 n=2, not at n=1
    case 33: cudaMemcpy(layout.pads.data(), out, n, cudaMemcpyDefault); break;  //! out-of-bounds at which=33 n=9, not at n=8
    case 34: memset(layout.sizes + 1, 0, n); break;  //! out-of-bounds at which=34 n=13, not at n=12
    case 35: cudaMemset(view, 0, n); break;  //! out-of-bounds at which=35 n=13, not at n=12
    case 36: hold<<<2, 32>>>(n); break;
    case 37: cudaMemset(memory, 0, n), tally<<<1, 1>>>(memory); break;
    default: one_thread<<<1, 1>>>(which, n, out, view, layout);
  }
  return 0;
}
