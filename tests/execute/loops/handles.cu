// Loops that turn a tensor's handle to a new view in each iteration.
#include <torch/extension.h>

__global__ void clear(float* y, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = 0;
}

//= proved
//: free = ["rows", "columns"]
//: positive = ["rows", "columns", "groups", "passes"]
//: assume = ["rows * columns <= 1000000"]
//: tensors.y = { shape = ["rows", "columns"], dtype = "float32" }
//~ out-of-bounds
namespace grouped_and_back {
void run(at::Tensor y, int groups, int passes) {
  for (int pass = 0; pass < passes; ++pass) {
    clear<<<1, 32>>>(y.data_ptr<float>(), y.size(0) * y.size(1));
    y = y.view({groups, y.size(0) / groups, y.size(1)});
    y = y.view({y.size(0) * y.size(1), y.size(2)});
  }
#ifdef WRONG
  clear<<<1, 32>>>(y.data_ptr<float>(), y.size(0) * y.size(1) + (passes > 2));
#endif
}
}

// From the second pass on, the rows are fewer than the launch takes them to be.
//= unknown|refuted
//: positive = ["n", "passes"]
//: assume = ["n <= 1000", "passes <= n"]
//: tensors.y = { shape = ["n"], dtype = "float32" }
namespace shrinking {
void run(at::Tensor y, int n, int passes) {
  for (int pass = 0; pass < passes; ++pass) {
    clear<<<1, 32>>>(y.data_ptr<float>(), n);
    y = y.narrow(0, 1, y.size(0) - 1);
  }
}
}

// After a pass, `other` no longer shares the shape that `y` has.
//= refuted out-of-bounds
//: tensors.y = { shape = [4], dtype = "float32" }
//? out-of-bounds at passes=1
namespace parted_from_its_twin {
void run(at::Tensor y, int passes) {
  at::Tensor other = y;
  for (int pass = 0; pass < passes; ++pass) y = y.view({4});
  y.unsqueeze_(0);
  clear<<<1, 32>>>(y.data_ptr<float>(), 6 - other.dim());
}
}

// Both lead to one new object, so a change through one shows through the other.
//= unknown|refuted
//: positive = ["passes"]
//: tensors.y = { shape = [4], dtype = "float32" }
namespace joined_with_another {
void run(at::Tensor y, int passes) {
  at::Tensor other = y.view({4});
  for (int pass = 0; pass < passes; ++pass) other = y = y.view({4});
  y.unsqueeze_(0);
  clear<<<1, 32>>>(y.data_ptr<float>(), 3 + other.dim());
}
}

// `last` keeps the object of the pass before, which is not the one that `y` has.
//= unknown|refuted
//: positive = ["passes"]
//: assume = ["passes >= 2"]
//: tensors.y = { shape = [4], dtype = "float32" }
namespace kept_from_the_pass_before {
void run(at::Tensor y, int passes) {
  at::Tensor last = y;
  for (int pass = 0; pass < passes; ++pass) last = y, y = y.view({4});
  y.unsqueeze_(0);
  clear<<<1, 32>>>(y.data_ptr<float>(), 6 - last.dim());
}
}
