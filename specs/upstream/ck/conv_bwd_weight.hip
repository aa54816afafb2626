#include <ck/tensor_operation/gpu/device/impl/device_grouped_conv_bwd_weight_xdl_cshuffle.hpp>

#include "convolution.hpp"

// The parameters of CK's generic fp16 instance.
template <int Rank, class In, class Weight, class Out>
using Operation = DeviceGroupedConvBwdWeight_Xdl_CShuffle<
    Rank, In, Weight, Out, F16, F16, F16, float, PassThrough, PassThrough, PassThrough,
    ConvolutionBackwardWeightSpecialization::Default, 64, 64, 64, 4, 8, 32, 32, 2, 2,
    S<1, 4, 8, 2>, S<0, 3, 1, 2>, S<0, 2, 1, 3>, 2, 2, 4, true,
    S<1, 4, 8, 2>, S<0, 3, 1, 2>, S<0, 2, 1, 3>, 2, 2, 4, true, 1, 1, S<1, 16, 1, 4>, 2>;
using Operation2d = Operation<2, NHWGC, GKYXC, NHWGK>;
using Operation3d = Operation<3, NDHWGC, GKZYXC, NDHWGK>;

template <class Op, int Rank>
bool conv_bwd_weight(const F16* x, F16* weight, const F16* y, const Convolution<Rank>& p, int split_k) {
  const auto in = p.x(), filter = p.weight(), out = p.y();
  return run_if_supported<Op>(Op::MakeArgument(x, weight, y, in.lengths, in.strides, filter.lengths, filter.strides,
                                               out.lengths, out.strides, p.stride, p.dilation, p.pad, p.pad, {}, {},
                                               {}, split_k));
}
