#include "conv_bwd_weight.hpp"

bool conv2d_bwd_weight(const F16* x, F16* dw, const F16* dy, int g, int n, int c, int k, int h, int w, int fh, int fw,
                       int stride, int dilation, int pad, int split_k) {
  const Convolution<2> problem(g, n, c, k, {h, w}, {fh, fw}, stride, dilation, pad);
  return conv_bwd_weight<2, NHWGC, GKYXC, NHWGK>(x, dw, dy, problem, split_k);
}
