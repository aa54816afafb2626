// What a spec says of buffers, and of functions that have no source.

//= proved
//: positive = ["rows"]
//: assume = ["2 <= cols <= 512", "step >= cols"]
//: buffers.y = { shape = ["rows", "cols"], strides = ["step", 1], written = true }
namespace a_strided_buffer_spans_its_view_and_owes_no_gap {
__global__ void fill(float* y, long step) { y[blockIdx.x * step + threadIdx.x] = 0; }
void run(float* y, int rows, int cols, int step) { fill<<<rows, cols>>>(y, step); }
}

//= refuted
//! out-of-bounds at rows=1 cols=2 step=2
//: positive = ["rows"]
//: assume = ["2 <= cols <= 512", "step >= cols"]
//: buffers.y = { shape = ["rows", "cols"], strides = ["step", 1], written = true }
namespace a_strided_buffer_is_overrun {
__global__ void fill(float* y, long step) { y[blockIdx.x * step + threadIdx.x] = 0; }
void run(float* y, int rows, int cols, int step) { fill<<<rows, cols + 1>>>(y, step); }
}

//= refuted
//! uncovered at rows=1 cols=2 step=2
//: positive = ["rows"]
//: assume = ["2 <= cols <= 512", "step >= cols"]
//: buffers.y = { shape = ["rows", "cols"], strides = ["step", 1], written = true }
namespace a_strided_buffer_is_left_short {
__global__ void fill(float* y, long step) { y[blockIdx.x * step + threadIdx.x] = 0; }
void run(float* y, int rows, int cols, int step) { fill<<<rows, cols - 1>>>(y, step); }
}

//= proved
//: positive = ["n"]
//: contract = [{ function = "pick", reason = "closed source", parameters = ["int a", "long b"], ensure = ["result >= 1"] }]
namespace a_contract_bounds_a_result {
namespace lib { int pick(int, long); }
int run(int n) { return 64 / lib::pick(n, 2); }
}

//= refuted
//! div-zero at n=2
//: positive = ["n"]
//: contract = [{ function = "pick", reason = "closed source", parameters = ["int a", "long b"], returns = "a - b" }]
namespace a_contract_gives_a_result {
namespace lib { int pick(int, long); }
int run(int n) { return 64 / lib::pick(n, 2); }
}

//= unknown
//: positive = ["n"]
//: contract = [{ function = "pick", reason = "closed source", parameters = ["int a", "long b"] }]
namespace a_contract_leaves_a_result_open {
namespace lib { int pick(int, long); }
int run(int n) { return 64 / lib::pick(n, 2); }
}
