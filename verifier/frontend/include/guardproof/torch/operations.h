// The names of PyTorch's own operators.
#pragma once

#include <guardproof/torch/errors.h>

#define GUARDPROOF_TORCH_ANY(name) ::__guardproof::torch::Any name = {}
#define GUARDPROOF_TORCH_ARGUMENTS                                                                      \
  GUARDPROOF_TORCH_ANY(), GUARDPROOF_TORCH_ANY(), GUARDPROOF_TORCH_ANY(), GUARDPROOF_TORCH_ANY(),       \
      GUARDPROOF_TORCH_ANY(), GUARDPROOF_TORCH_ANY(), GUARDPROOF_TORCH_ANY(), GUARDPROOF_TORCH_ANY()
#define GUARDPROOF_TORCH_UNMODELLED(name) { ::__guardproof::torch::unmodelled("PyTorch's " #name); }

// Each is a method, an in-place method, a function and an `_out` function. operators.h models these.
#define GUARDPROOF_TORCH_MODELLED(row) \
  row(abs) row(acos) row(acosh) row(add) row(addmm) row(all) row(amax) row(amin) row(any) row(argmax) row(argmin) \
  row(argsort) row(asin) row(asinh) row(atan) row(atan2) row(atanh) row(baddbmm) row(bitwise_and) \
  row(bitwise_left_shift) row(bitwise_not) row(bitwise_or) row(bitwise_right_shift) row(bitwise_xor) row(bmm) \
  row(ceil) row(chunk) row(clamp) row(clamp_max) row(clamp_min) row(clip) row(cos) row(cosh) row(cumprod) \
  row(cumsum) row(digamma) row(div) row(divide) row(eq) row(erf) row(erfc) row(erfinv) row(exp) row(exp2) row(expm1) \
  row(flip) row(floor) row(floor_divide) row(fmax) row(fmin) row(fmod) row(gather) row(ge) row(gelu) row(greater) \
  row(greater_equal) row(gt) row(index_select) row(isfinite) row(isinf) row(isnan) row(le) row(less) row(less_equal) \
  row(lgamma) row(log) row(log10) row(log1p) row(log2) row(log_softmax) row(logical_and) row(logical_not) \
  row(logical_or) row(logical_xor) row(logsumexp) row(lt) row(masked_fill) row(masked_select) row(matmul) row(max) \
  row(maximum) row(mean) row(min) row(minimum) row(mm) row(mul) row(multiply) row(ne) row(neg) \
  row(not_equal) row(pow) row(prod) row(reciprocal) row(relu) row(remainder) row(repeat) row(round) row(rsqrt) \
  row(sigmoid) row(sign) row(silu) row(sin) row(sinc) row(sinh) row(softmax) row(sort) row(split) \
  row(split_with_sizes) row(sqrt) row(square) row(sub) row(subtract) row(sum) row(tan) row(tanh) row(topk) \
  row(tile) row(true_divide) row(trunc)

// Code that uses one of these compiles, and its verdict is unknown where that runs.
#define GUARDPROOF_TORCH_OPERATIONS(row) \
  row(absolute) row(addbmm) row(addcdiv) row(addcmul) row(addmv) row(addr) row(adjoint) row(angle) row(argwhere) \
  row(as_strided_scatter) row(bernoulli) row(bincount) row(bucketize) row(cholesky) row(cholesky_solve) \
  row(coalesce) row(col_indices) row(conj) row(conv1d) row(conv2d) row(conv3d) row(conv_transpose2d) row(copysign) \
  row(count_nonzero) row(cross) row(crow_indices) row(dequantize) row(det) row(diag) row(diag_embed) row(diagonal) \
  row(diff) row(dist) row(dot) row(einsum) row(exponential) row(eye) row(fliplr) row(flipud) row(frac) row(gcd) \
  row(histc) row(hypot) row(imag) row(index_add) row(index_copy) row(index_fill) row(index_reduce) row(indices) \
  row(int_repr) row(inverse) row(isclose) row(isneginf) row(isposinf) row(kron) row(layer_norm) row(lcm) row(ldexp) \
  row(lerp) row(linspace) row(logaddexp) row(logcumsumexp) row(logit) row(masked_scatter) row(moveaxis) row(movedim) \
  row(multinomial) row(mv) row(nan_to_num) row(nanmean) row(nansum) row(narrow_copy) row(norm) row(normal) \
  row(one_hot) row(outer) row(pad) row(put) row(quantile) row(ravel) row(real) row(renorm) row(repeat_interleave) \
  row(resolve_conj) row(roll) row(rot90) row(scatter_reduce) row(searchsorted) row(select_scatter) row(sgn) \
  row(signbit) row(slice_scatter) row(sum_to_size) row(swapdims) row(take) row(take_along_dim) \
  row(to_dense) row(to_sparse) row(trace) row(tril) row(triu) row(unflatten) row(unfold) row(uniform) row(values) \
  row(var) row(view_as_complex) row(view_as_real) row(xlogy)

// The same, for those that are no methods.
#define GUARDPROOF_TORCH_FUNCTIONS(row) \
  row(adaptive_avg_pool1d) row(adaptive_avg_pool2d) row(adaptive_avg_pool3d) row(atleast_1d) row(atleast_2d) \
  row(atleast_3d) row(avg_pool1d) row(avg_pool2d) row(avg_pool3d) row(batch_norm) row(cdist) row(col2im) \
  row(conv_transpose1d) row(conv_transpose3d) row(convolution) row(dropout) row(elu) row(embedding) \
  row(grid_sampler) row(group_norm) row(hardtanh) row(hstack) row(index) row(index_put) row(scatter) row(scatter_add) row(im2col) row(isin) row(leaky_relu) row(max_pool1d) \
  row(max_pool2d) row(max_pool3d) row(pixel_shuffle) row(rms_norm) row(rsub) \
  row(scaled_dot_product_attention) row(segment_reduce) row(softplus) row(tensordot) row(tril_indices) \
  row(triu_indices) row(upsample_bilinear2d) row(upsample_nearest2d) row(vstack)

// The same, with two or three results.
#define GUARDPROOF_TORCH_PAIR_OPERATIONS(row) \
  row(aminmax) row(cummax) row(cummin) row(frexp) row(kthvalue) row(qr) row(slogdet) row(std_mean) row(var_mean)
#define GUARDPROOF_TORCH_TRIPLE_OPERATIONS(row) \
  row(unique_consecutive)

namespace at {
class Tensor;
namespace indexing {
struct TensorIndex;
}
}  // namespace at

namespace __guardproof::torch {
// A method hides the function of its name, so it calls that through one of these.
#define GUARDPROOF_ROW(name)                          \
  template <class... Arguments>                       \
  auto call_##name(const Arguments&... arguments) {   \
    return name(arguments...);                        \
  }
GUARDPROOF_TORCH_MODELLED(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW

template <class Compute>
at::Tensor& stored_in(const at::Tensor& out, bool may_resize, Compute compute);
}  // namespace __guardproof::torch
