// Indices into arrays that are members of a struct: one too many stays inside the object.
#include <algorithm>
#include <array>

#include "everyday.cuh"

#ifdef WRONG
constexpr int kSlip = 1;
#else
constexpr int kSlip = 0;
#endif

struct Shape {
  int sizes[4], strides[4], rank;
};

//= proved
//~ out-of-bounds
//: buffers.out = "1"
namespace rank_of_a_kernel_argument {
__global__ void k(Shape shape, int* out) {
  int any = 0;
  for (int axis = shape.rank - 1; axis >= 0; --axis) any |= shape.sizes[axis];
  *out = any;
}
void run(int* out, int rank) {
  if (rank >= 1 && rank <= 4 + kSlip) k<<<1, 1>>>(Shape{{1, 1, 1, 1}, {1, 1, 1, 1}, rank}, out);
}
}

//= proved
//~ out-of-bounds
namespace standard_array_behind_a_reference {
struct Argument {
  std::array<int, 2> in, out;
};
int lowest(const std::array<int, 2>& strides) {
  int least = strides[0];
  for (int axis = 0; axis < 2 + kSlip; ++axis) least = std::min(least, strides[axis]);
  return least;
}
int run(int n) { return lowest(Argument{{n, 1}, {1, n}}.in); }
}

//= proved
//~ out-of-bounds
//: buffers.out = "64"
namespace first_member_in_shared_memory {
__global__ void k(float* out) {
  __shared__ struct { float keys[32], values[32]; } storage;
  if (threadIdx.x < 32 + kSlip) storage.keys[threadIdx.x] = 1;
  out[threadIdx.x] = storage.values[threadIdx.x % 32] = 2;
}
void run(float* out) { k<<<1, 64>>>(out); }
}

//= proved
//~ out-of-bounds
namespace row_of_a_later_member_in_shared_memory {
__global__ void k() {
  __shared__ struct { int count; float2 tile[4][8]; float rest[64]; } storage[2];
  if (threadIdx.y < 4 + kSlip) storage[1].tile[threadIdx.y][threadIdx.x].y = 1;
}
void run() { k<<<1, dim3(8, 8)>>>(); }
}

//= proved
//~ out-of-bounds
//: positive = ["blocks"]
//: buffers.x = { bytes = "20 * blocks" }
namespace block_in_a_buffer {
struct Block {
  unsigned char quants[16];
  float scale;
};
__global__ void k(Block* x) { x[blockIdx.x].quants[threadIdx.x] = 0; }
void run(void* x, int blocks) { k<<<blocks, 16 + kSlip>>>(static_cast<Block*>(x)); }
}

//= proved
//~ out-of-bounds
namespace one_of_two_members {
int run(int n) {
  Shape shape{};
  if (n < 0 || n >= 8) return 0;
  int& chosen = n < 4 + kSlip ? shape.sizes[n] : shape.strides[n - 4];
  return chosen;
}
}

//= proved
namespace an_end_is_never_accessed {
struct Argument {
  std::array<int, 4> sizes;
  Shape shape;
};
int run(int n) {
  Argument argument{};
  if (n < 1 || n > 4) return 0;
  std::fill(&argument.sizes[0], &argument.sizes[n], 1);
  const int* end = &argument.shape.sizes[n];
  return end[-1];
}
}

//= proved
//: buffers.out = "1"
namespace rows_are_walked_across {
__global__ void k(float* out) {
  __shared__ float tile[8][8];
  __shared__ struct { float tile[8][8]; int count; } storage;
  tile[0][threadIdx.x] = storage.tile[0][threadIdx.x] = 1;
  *out = tile[0][threadIdx.x];
}
void run(float* out) { k<<<1, 64>>>(out); }
}

//= proved
//: positive = ["n"]
//: buffers.x = { bytes = "4 + 4 * n" }
namespace a_last_member_of_one_element_goes_on {
struct List {
  int count, items[1];
};
__global__ void k(List* list) { list->items[blockIdx.x] = 0; }
void run(void* x, int n) { k<<<n, 1>>>(static_cast<List*>(x)); }
}
