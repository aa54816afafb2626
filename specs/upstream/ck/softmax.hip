#include <ck/tensor_operation/gpu/device/impl/device_softmax_impl.hpp>
#include <ck/tensor_operation/gpu/element/element_wise_operation.hpp>

using ck::tensor_operation::element_wise::PassThrough;

// One of CK's fp32 instances: 8 rows a block, 32 threads a row, and vectors of 4.
using Operation = ck::tensor_operation::device::DeviceSoftmaxImpl<float, float, float, PassThrough, PassThrough, 2, 1,
                                                                  256, 8, 32, 1, 8, 1, 4, 4>;

bool softmax(const float* x, float* y, int rows, int cols) {
  const auto argument = Operation::MakeArgument({rows, cols}, {cols, 1}, {1}, 1.0, 0.0, x, y, {}, {});
  if (!Operation::IsSupportedArgument(argument)) return false;
  Operation::MakeInvoker().Run(argument, StreamConfig{});
  return true;
}
