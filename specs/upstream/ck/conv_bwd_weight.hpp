#pragma once

#include <ck/tensor_operation/gpu/device/impl/device_grouped_conv_bwd_weight_xdl_cshuffle.hpp>

#include "convolution.hpp"

template <int Rank, class In, class Weight, class Out>
bool conv_bwd_weight(const F16* x, F16* dw, const F16* dy, const Convolution<Rank>& p, int split_k) {
  // The parameters of CK's generic fp16 instance.
  using Operation = DeviceGroupedConvBwdWeight_Xdl_CShuffle<
      Rank, In, Weight, Out, F16, F16, F16, float, PassThrough, PassThrough, PassThrough,
      ConvolutionBackwardWeightSpecialization::Default, 64, 64, 64, 4, 8, 32, 32, 2, 2,
      S<1, 4, 8, 2>, S<0, 3, 1, 2>, S<0, 2, 1, 3>, 2, 2, 4, true,
      S<1, 4, 8, 2>, S<0, 3, 1, 2>, S<0, 2, 1, 3>, 2, 2, 4, true, 1, 1, S<1, 16, 1, 4>, 2>;
  return run_if_supported<Operation>(Operation::MakeArgument(
      x, dw, dy, p.input.lengths, p.input.strides, p.weight.lengths, p.weight.strides, p.output.lengths,
      p.output.strides, p.strides, p.dilations, p.pads, p.pads, {}, {}, {}, split_k));
}
