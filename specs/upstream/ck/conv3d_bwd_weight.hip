#include "conv_bwd_weight.hpp"

bool conv3d_bwd_weight(const F16* x, F16* dw, const F16* dy, int g, int n, int c, int k, int d, int h, int w, int fd,
                       int fh, int fw, int stride, int dilation, int pad, int split_k) {
  const Convolution<3> problem(g, n, c, k, {d, h, w}, {fd, fh, fw}, stride, dilation, pad);
  return conv_bwd_weight<3, NDHWGC, GKZYXC, NDHWGK>(x, dw, dy, problem, split_k);
}
