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
  row(abs) row(add) row(addmm) row(all) row(amax) row(amin) row(any) row(argmax) row(argmin) row(argsort) \
  row(baddbmm) row(bitwise_and) row(bitwise_not) row(bitwise_or) row(bitwise_xor) row(bmm) row(ceil) row(chunk) \
  row(clamp) row(clamp_max) row(clamp_min) row(cos) row(cumprod) row(cumsum) row(div) row(eq) row(erf) row(exp) \
  row(flip) row(floor) row(floor_divide) row(fmod) row(gather) row(ge) row(gelu) row(gt) row(index_select) \
  row(isfinite) row(isinf) row(isnan) row(le) row(log) row(log1p) row(log2) row(log_softmax) row(logical_and) \
  row(logical_not) row(logical_or) row(logsumexp) row(lt) row(masked_fill) row(masked_select) row(matmul) row(max) \
  row(maximum) row(mean) row(min) row(minimum) row(mm) row(mul) row(ne) row(neg) row(pow) row(prod) row(reciprocal) \
  row(relu) row(remainder) row(repeat) row(round) row(rsqrt) row(sigmoid) row(sign) row(silu) row(sin) row(softmax) \
  row(sort) row(split) row(split_with_sizes) row(sqrt) row(square) row(sub) row(sum) row(tanh) row(topk) \
  row(true_divide) row(trunc)

// Code that uses one of these compiles, and its verdict is unknown where that runs.
#define GUARDPROOF_TORCH_OPERATIONS(row) \
  row(addcdiv) row(addcmul) row(addmv) row(as_strided) row(bernoulli) row(bincount) row(bucketize) row(conj) row(conv1d) \
  row(conv2d) row(conv3d) row(conv_transpose2d) row(cross) row(diag) row(diagonal) row(diff) row(dot) row(einsum) \
  row(exponential) row(eye) row(histc) row(imag) row(index) row(index_add) row(index_copy) row(index_fill) row(index_put) \
  row(inverse) row(layer_norm) row(lerp) row(linspace) row(masked_scatter) row(movedim) row(multinomial) row(mv) row(nan_to_num) \
  row(nonzero) row(norm) row(normal) row(one_hot) row(outer) row(pad) row(real) row(repeat_interleave) row(roll) row(scatter) \
  row(scatter_add) row(scatter_reduce) row(searchsorted) row(set) row(take) row(tensor) row(tile) row(tril) \
  row(triu) row(unflatten) row(unfold) row(uniform) row(var) row(view_as_complex) row(view_as_real)

// The same, with two or three results.
#define GUARDPROOF_TORCH_PAIR_OPERATIONS(row) row(_unique) row(aminmax) row(cummax) row(kthvalue) row(var_mean)
#define GUARDPROOF_TORCH_TRIPLE_OPERATIONS(row) row(_unique2) row(unique_consecutive) row(unique_dim)

namespace at {
class Tensor;
}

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

namespace at::indexing {
constexpr struct EllipsisIndexType {} Ellipsis;
constexpr std::nullopt_t None = std::nullopt;
struct Slice {
  Slice(GUARDPROOF_TORCH_ANY(), GUARDPROOF_TORCH_ANY(), GUARDPROOF_TORCH_ANY()) {}
};
}  // namespace at::indexing
