#include <ck/tensor_operation/gpu/device/impl/device_grouped_conv_bwd_data_multiple_d_xdl_cshuffle_v1.hpp>

#include "convolution.hpp"

// The parameters of CK's generic fp16 instance.
using Operation = DeviceGroupedConvBwdDataMultipleD_Xdl_CShuffle_v1<
    2, NHWGK, GKYXC, ck::Tuple<>, NHWGC, F16, F16, float, F16, ck::Tuple<>, F16, PassThrough, PassThrough, PassThrough,
    ConvolutionBackwardDataSpecialization::Default, true, true, 1, 64, 64, 64, 32, 8, 8, 32, 32, 2, 2,
    S<4, 16, 1>, S<1, 0, 2>, S<1, 0, 2>, 2, 1, 8, 1,
    S<4, 8, 1>, S<0, 2, 1>, S<0, 2, 1>, 1, 1, 8, 1, 1, 1, S<1, 16, 1, 4>, 1>;

bool conv2d_bwd_data(F16* x, const F16* weight, const F16* y, const Convolution<2>& p) {
  const auto in = p.x(), filter = p.weight(), out = p.y();
  return run_if_supported<Operation>(Operation::MakeArgument(
      y, weight, {}, x, out.lengths, out.strides, filter.lengths, filter.strides, {}, {}, in.lengths, in.strides,
      p.stride, p.dilation, p.pad, p.pad, {}, {}, {}));
}
