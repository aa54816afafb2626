#include <ck/tensor_operation/gpu/device/impl/device_grouped_conv_bwd_data_multiple_d_xdl_cshuffle_v1.hpp>

#include "convolution.hpp"

// The parameters of CK's generic fp16 instance.
using Operation = DeviceGroupedConvBwdDataMultipleD_Xdl_CShuffle_v1<
    2, NHWGK, GKYXC, ck::Tuple<>, NHWGC, F16, F16, float, F16, ck::Tuple<>, F16, PassThrough, PassThrough, PassThrough,
    ConvolutionBackwardDataSpecialization::Default, true, true, 1, 64, 64, 64, 32, 8, 8, 32, 32, 2, 2,
    S<4, 16, 1>, S<1, 0, 2>, S<1, 0, 2>, 2, 1, 8, 1,
    S<4, 8, 1>, S<0, 2, 1>, S<0, 2, 1>, 1, 1, 8, 1, 1, 1, S<1, 16, 1, 4>, 1>;

bool conv2d_bwd_data(F16* dx, const F16* weight, const F16* dy, int g, int n, int c, int k, int h, int w, int fh,
                     int fw, int stride, int dilation, int pad) {
  const Convolution<2> p(g, n, c, k, {h, w}, {fh, fw}, stride, dilation, pad);
  return run_if_supported<Operation>(Operation::MakeArgument(
      dy, weight, {}, dx, p.output.lengths, p.output.strides, p.weight.lengths, p.weight.strides, {}, {},
      p.input.lengths, p.input.strides, p.strides, p.dilations, p.pads, p.pads, {}, {}, {}));
}
