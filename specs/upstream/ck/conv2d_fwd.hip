#include <ck/tensor_operation/gpu/device/impl/device_grouped_conv_fwd_multiple_abd_xdl_cshuffle.hpp>

#include "convolution.hpp"

// The parameters of CK's generic fp16 instance.
using Operation = DeviceGroupedConvFwdMultipleABD_Xdl_CShuffle<
    2, NHWGC, GKYXC, ck::Tuple<>, NHWGK, F16, F16, float, F16, ck::Tuple<>, F16, PassThrough, PassThrough, PassThrough,
    ConvolutionForwardSpecialization::Default, GemmSpecialization::MNKPadding, 1, 64, 64, 64, 32, 8, 8, 32, 32, 2, 2,
    S<4, 16, 1>, S<1, 0, 2>, S<1, 0, 2>, 2, 1, 8, 1,
    S<4, 16, 1>, S<1, 0, 2>, S<1, 0, 2>, 2, 1, 8, 1, 1, 1, S<1, 16, 1, 4>, 1>;

bool conv2d_fwd(const F16* x, const F16* weight, F16* y, const Convolution<2>& p) {
  const auto in = p.x(), filter = p.weight(), out = p.y();
  return run_if_supported<Operation>(Operation::MakeArgument(
      x, weight, {}, y, in.lengths, in.strides, filter.lengths, filter.strides, {}, {}, out.lengths, out.strides,
      p.stride, p.dilation, p.pad, p.pad, {}, {}, {}));
}
