// A table of lengths that a spec ties to a table of starts.
#include <cstdint>

//= proved
//: positive = ["n"]
//: buffers.x = "n"
//: buffers.starts = { size = "2", values = "0 <= value" }
//: buffers.lengths = { size = "2", values = "0 <= value", starts = "starts", limit = "n" }
namespace a_length_goes_with_its_own_start {
__global__ void k(float* x, const int* starts, const int64_t* lengths) {
#ifdef WRONG
  const int64_t length = lengths[1 - blockIdx.x];  //~ out-of-bounds at n=1
#else
  const int64_t length = lengths[blockIdx.x];
#endif
  if (length > 0) x[starts[blockIdx.x] + (length - 1)] = 0;
}
void run(float* x, const int* starts, const int64_t* lengths, int n) { k<<<2, 1>>>(x, starts, lengths); }
}

//= refuted
//: buffers.x = "4"
//: buffers.starts = { size = "1", values = "0 <= value" }
//: buffers.lengths = { size = "2", values = "0 <= value", starts = "starts", limit = "3" }
namespace a_length_with_no_start_has_no_limit {
__global__ void k(float* x, const int* lengths) { x[lengths[1]] = 0; }  //! out-of-bounds
void run(float* x, const int* starts, const int* lengths) { k<<<1, 1>>>(x, lengths); }
}
