// What is known of whole elements does not hold of the bytes across two of them.
#include <cuda_runtime.h>

#include <cstring>

struct __attribute__((packed)) Packed {
  int v;
};

//= refuted out-of-bounds
//: buffers.y = "4"
//: buffers.keys = { size = "2", values = "0 <= value < 4" }
namespace a_copy_across_two {
__global__ void k(const int* keys, int* y) { int v; memcpy(&v, (const char*)keys + 1, 4); y[v] = 0; }
void run(const int* keys, int* y) { k<<<1, 1>>>(keys, y); }
}

//= refuted out-of-bounds
//: buffers.y = "4"
//: assume = ["0 <= at", "at < 4"]
//: buffers.keys = { size = "2", values = "0 <= value < 4" }
namespace a_packed_read {
__global__ void k(const int* keys, int* y, int at) { y[((const Packed*)((const char*)keys + at))->v] = 0; }
void run(const int* keys, int* y, int at) { k<<<1, 1>>>(keys, y, at); }
}

//= unknown
//: buffers.y = "4"
//: buffers.keys = { size = "2", values = "0 <= value < 4" }
namespace a_packed_store {
__global__ void s(int* keys) { ((Packed*)((char*)keys + 1))->v = 1; }
__global__ void k(const int* keys, int* y) { y[keys[0]] = 0; }
void run(int* keys, int* y) { s<<<1, 1>>>(keys); k<<<1, 1>>>(keys, y); }
}

//= refuted out-of-bounds
//: positive = ["n"]
//: assume = ["n <= 32"]
//: buffers.keys = { size = "n" }
//: buffers.sorted = "n"
namespace more_keys_than_elements {
__global__ void k(const int* keys, int* sorted, int n) {
  __shared__ int c[2];
  c[0] = c[1] = 0;
  for (int i = 0; i < 4 * n - 3; ++i) {
    const int key = ((const Packed*)((const char*)keys + i))->v;
    if (key >= 0 && key < 2) sorted[atomicAdd(&c[key], 1)] = i;
  }
}
void run(const int* keys, int* sorted, int n) { k<<<1, 1>>>(keys, sorted, n); }
}

//= unknown
//: buffers.y = "2"
//: buffers.keys = { size = "1", values = "-1 <= value <= 0" }
namespace part_of_an_element_is_cleared {
__global__ void k(const int* keys, int* y) { y[keys[0] + 1] = 0; }
void run(int* keys, int* y) { cudaMemset(keys, 0, 1), k<<<1, 1>>>(keys, y); }
}

//= proved
//: buffers.y = "4"
//: assume = ["0 <= at", "at <= 4", "at % 4 == 0"]
//: buffers.keys = { size = "2", values = "0 <= value < 4" }
namespace a_packed_read_of_a_whole_element {
__global__ void k(const int* keys, int* y, int at) { y[((const Packed*)((const char*)keys + at))->v] = 0; }
void run(const int* keys, int* y, int at) { k<<<1, 1>>>(keys, y, at); }
}

//= refuted out-of-bounds
//: buffers.y = "4"
namespace a_store_across_two_cells {
__global__ void store(char* cells) { ((Packed*)(cells + 1))->v = 1; }
__global__ void k(const int* cells, int* y) { y[cells[0]] = 0; }
void run(int* y) {
  int* cells;
  cudaMalloc(&cells, 8), cudaMemset(cells, 0, 8);
  store<<<1, 1>>>((char*)cells), k<<<1, 1>>>(cells, y);
}
}

//= refuted out-of-bounds
//: buffers.y = "4"
namespace a_load_across_two_cells {
__global__ void k(int* y) {
  __shared__ int cells[2];
  cells[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 0) y[((Packed*)((char*)cells + 1))->v] = 0;
}
void run(int* y) { k<<<1, 2>>>(y); }
}
