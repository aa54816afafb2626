// Tables of pointers that the caller passes.
#include <cstdint>

//= proved
//: positive = ["count", "n"]
//: assume = ["count <= 1000"]
//: buffers.rows = { size = "count", pointee_bytes = "4 * n" }
namespace each_buffer_is_filled {
#ifdef WRONG
constexpr int kMore = 1;  //~ out-of-bounds at count=1 n=1
#else
constexpr int kMore = 0;
#endif
__global__ void k(float** rows, int n) {
  for (int64_t i = threadIdx.x; i < int64_t(n) + kMore; i += 32) rows[blockIdx.x][i] = 0;
}
void run(float** rows, int count, int n) { k<<<count, 32>>>(rows, n); }
}

//= refuted
//: buffers.addresses = { size = "2", pointee_bytes = "64" }
namespace an_integer_is_an_address {
__global__ void k(const int64_t* addresses) {
  *reinterpret_cast<float4*>(addresses[1] + 8) = {};  //! misaligned
}
void run(const int64_t* addresses) { k<<<1, 1>>>(addresses); }
}

//= unknown|refuted
//: buffers.rows = { size = "2", pointee_bytes = "4" }
namespace buffers_have_contents_of_their_own {
__global__ void k(int** rows) {
  *rows[0] = 0;
  rows[0][*rows[1]] = 0;
}
void run(int** rows) { k<<<1, 1>>>(rows); }
}

//= unknown|refuted
//: buffers.rows = { size = "1", pointee_bytes = "8" }
namespace two_places_may_be_one {
__global__ void k(int** rows) {
  *rows[0] = 0;
  *rows[blockIdx.x / 2] = 9;
  rows[0][*rows[0]] = 0;
}
void run(int** rows) { k<<<2, 1>>>(rows); }
}

//= unknown|refuted
//: positive = ["count"]
//: buffers.rows = { size = "count", pointee_bytes = "4" }
namespace each_iteration_has_another_address {
__global__ void k(const int64_t* rows, int count) {
  int64_t before = rows[0];
  for (int i = 0; i < count; ++i) {
    if (i > 2 && rows[i] != before) reinterpret_cast<int*>(rows[i])[1] = 0;
    before = rows[i];
  }
}
void run(const int64_t* rows, int count) { k<<<1, 1>>>(rows, count); }
}

//= unknown|refuted
//: buffers.rows = { size = "2", pointee_bytes = "4" }
namespace a_table_that_is_written_is_not_followed {
__global__ void k(int** rows) {
  if (threadIdx.x) rows[0] = rows[1] + 1;
  __syncthreads();
  *rows[0] = 0;
}
void run(int** rows) { k<<<1, 2>>>(rows); }
}
