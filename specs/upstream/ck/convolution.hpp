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

  // CK lists both arrays as: groups, images or filters, channels, then the spatial dimensions.
  struct Tensor {
    std::array<int, Rank + 3> lengths, strides;
  };

  Tensor input, weight, output;
  Spatial strides, dilations, pads;

  Convolution(int g, int n, int c, int k, Spatial in, Spatial filter, int stride, int dilation, int pad) {
    Spatial out;
    for (int i = 0; i < Rank; ++i) out[i] = (in[i] + 2 * pad - dilation * (filter[i] - 1) - 1) / stride + 1;
    input = packed(g, n, c, in, g * c);
    output = packed(g, n, k, out, g * k);
    weight = packed(g, k, c, filter, c);
    weight.strides[0] = k * weight.strides[1];
    strides.fill(stride), dilations.fill(dilation), pads.fill(pad);
  }

  static Tensor packed(int groups, int count, int channels, Spatial sides, int pixel_stride) {
    Tensor tensor{{groups, count, channels}, {channels, pixel_stride, 1}};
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
