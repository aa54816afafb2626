// A packed, channels-last convolution, as the arrays that CK's MakeArgument takes.
#pragma once

#include <array>
#include <ck/ck.hpp>
#include <ck/tensor_operation/gpu/device/tensor_layout.hpp>
#include <ck/tensor_operation/gpu/element/element_wise_operation.hpp>

using F16 = ck::half_t;
using PassThrough = ck::tensor_operation::element_wise::PassThrough;
template <ck::index_t... Values>
using S = ck::Sequence<Values...>;
using namespace ck::tensor_layout::convolution;
using namespace ck::tensor_operation::device;

template <int Rank>
struct Convolution {
  using Spatial = std::array<int, Rank>;

  int g, n, c, k;
  Spatial input, filter, output, stride, dilation, pad;

  // CK lists both arrays as: groups, images or filters, channels, then the spatial dimensions.
  struct Tensor {
    std::array<int, Rank + 3> lengths, strides;
  };

  Tensor x() const { return packed(n, c, input, g * c); }
  Tensor y() const { return packed(n, k, output, g * k); }
  Tensor weight() const {
    Tensor tensor = packed(k, c, filter, c);
    tensor.strides[0] = k * tensor.strides[1];
    return tensor;
  }

  Tensor packed(int count, int channels, const Spatial& sides, int pixel_stride) const {
    Tensor tensor{{g, count, channels}, {channels, pixel_stride, 1}};
    for (int i = Rank - 1; i >= 0; --i) {
      tensor.lengths[3 + i] = sides[i];
      tensor.strides[3 + i] = tensor.strides[1];
      tensor.strides[1] *= sides[i];
    }
    return tensor;
  }
};

// The protocol of every CK operation: ask, then run.
template <class Operation, class Argument>
bool run_if_supported(const Argument& argument) {
  if (!Operation::IsSupportedArgument(argument)) return false;
  Operation::MakeInvoker().Run(argument, StreamConfig{});
  return true;
}
