#include <ck/tensor_operation/gpu/device/impl/device_grouped_conv_bwd_weight_two_stage_xdl_cshuffle.hpp>

#include "convolution.hpp"

// The parameters of CK's generic fp16 instance.
using Operation = DeviceGroupedConvBwdWeightTwoStage_Xdl_CShuffle<
    2, NHWGC, GKYXC, NHWGK, F16, F16, F16, float, PassThrough, PassThrough, PassThrough,
    ConvolutionBackwardWeightSpecialization::Default, 64, 16, 16, 32, 8, 16, 16, 1, 1,
    S<4, 8, 1>, S<2, 0, 1>, S<1, 0, 2>, 1, 1, 4, false,
    S<4, 8, 1>, S<2, 0, 1>, S<1, 0, 2>, 1, 1, 4, false, 1, 1, S<1, 8, 1, 8>, 1>;

bool conv_bwd_weight(const F16* x, F16* weight, const F16* y, float* sums, const Convolution<2>& p, int split_k) {
  const auto in = p.x(), filter = p.weight(), out = p.y();
  auto argument = Operation::MakeArgument(x, weight, y, in.lengths, in.strides, filter.lengths, filter.strides,
                                          out.lengths, out.strides, p.stride, p.dilation, p.pad, p.pad, {}, {}, {},
                                          split_k);
  argument.p_workspace_ = sums;
  return run_if_supported<Operation>(argument);
}
