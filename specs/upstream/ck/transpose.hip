#include <ck/tensor_operation/gpu/device/impl/device_elementwise_dynamic_vector_dims_impl.hpp>
#include <ck/tensor_operation/gpu/element/element_wise_operation.hpp>

// Tiles of 64 by 64, with 4 by 4 elements a thread.
using Operation = ck::tensor_operation::device::DeviceElementwiseImpl<
    ck::Tuple<float>, ck::Tuple<float>, ck::tensor_operation::element_wise::PassThrough, 2, 256, 64, 64, 4, 4,
    ck::Sequence<1, 0>, ck::Sequence<4>, ck::Sequence<4>>;

bool transpose(const float* x, float* y, int rows, int cols) {
  const auto argument = Operation::MakeArgument({rows, cols}, {{{cols, 1}}}, {{{1, rows}}}, {x}, {y}, {});
  Operation operation;
  if (!operation.IsSupportedArgument(&argument)) return false;
  Operation::MakeInvoker().Run(argument, StreamConfig{});
  return true;
}
