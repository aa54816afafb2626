#include <ck/tensor_operation/gpu/device/impl/device_grouped_conv_fwd_multiple_abd_xdl_cshuffle.hpp>

#include "convolution.hpp"

// The parameters of CK's generic fp16 instance.
using Operation = DeviceGroupedConvFwdMultipleABD_Xdl_CShuffle<
    2, NHWGC, GKYXC, ck::Tuple<>, NHWGK, F16, F16, float, F16, ck::Tuple<>, F16, PassThrough, PassThrough, PassThrough,
    ConvolutionForwardSpecialization::Default, GemmSpecialization::MNKPadding, 1, 64, 64, 64, 32, 8, 8, 32, 32, 2, 2,
    S<4, 16, 1>, S<1, 0, 2>, S<1, 0, 2>, 2, 1, 8, 1,
    S<4, 16, 1>, S<1, 0, 2>, S<1, 0, 2>, 2, 1, 8, 1, 1, 1, S<1, 16, 1, 4>, 1>;

bool conv2d_fwd(const F16* x, const F16* weight, F16* y, int g, int n, int c, int k, int h, int w, int fh, int fw,
                int stride, int dilation, int pad) {
  const Convolution<2> p(g, n, c, k, {h, w}, {fh, fw}, stride, dilation, pad);
  return run_if_supported<Operation>(Operation::MakeArgument(
      x, weight, {}, y, p.input.lengths, p.input.strides, p.weight.lengths, p.weight.strides, {}, {},
      p.output.lengths, p.output.strides, p.strides, p.dilations, p.pads, p.pads, {}, {}, {}));
}
