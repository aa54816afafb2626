// PyTorch's own operators. Code that uses one compiles, and its verdict is unknown where that runs.
#pragma once

#include <guardproof/torch/errors.h>

#define GUARDPROOF_TORCH_ANY(name) ::__guardproof::torch::Any name = {}
#define GUARDPROOF_TORCH_ARGUMENTS                                                                      \
  GUARDPROOF_TORCH_ANY(), GUARDPROOF_TORCH_ANY(), GUARDPROOF_TORCH_ANY(), GUARDPROOF_TORCH_ANY(),       \
      GUARDPROOF_TORCH_ANY(), GUARDPROOF_TORCH_ANY(), GUARDPROOF_TORCH_ANY(), GUARDPROOF_TORCH_ANY()
#define GUARDPROOF_TORCH_UNMODELLED(name) { ::__guardproof::torch::unmodelled("PyTorch's " #name); }

// Each is a method, an in-place method, a function and an `_out` function.
#define GUARDPROOF_TORCH_OPERATIONS(row)                                                                        \
  row(abs) row(add) row(addcdiv) row(addcmul) row(addmm) row(all) row(amax) row(amin) row(any) row(argmax)      \
  row(argmin) row(argsort) row(baddbmm) row(bernoulli) row(bincount) row(bitwise_and) row(bitwise_not)          \
  row(bitwise_or) row(bmm) row(cat) row(ceil) row(clamp) row(clamp_max) row(clamp_min) row(constant_pad_nd)     \
  row(conv1d) row(conv2d) row(cos) row(cumprod) row(cumsum) row(diag) row(diagonal) row(diff) row(div) row(dot) \
  row(einsum) row(eq) row(exp) row(exponential) row(eye) row(flip) row(floor) row(floor_divide) row(gather)     \
  row(ge) row(gelu) row(gt) row(index) row(index_add) row(index_copy) row(index_fill) row(index_put)            \
  row(index_select) row(inverse) row(isfinite) row(isinf) row(isnan) row(layer_norm) row(le) row(linear)        \
  row(linspace) row(log) row(log2) row(log_softmax) row(logical_and) row(logical_not) row(logical_or)           \
  row(logsumexp) row(lt) row(masked_fill) row(masked_select) row(matmul) row(maximum) row(mean) row(minimum)    \
  row(mm) row(movedim) row(mul) row(multinomial) row(ne) row(neg) row(nonzero) row(norm) row(normal) row(pad)   \
  row(pow) row(prod) row(randint) row(randperm) row(reciprocal) row(relu) row(remainder) row(repeat)            \
  row(repeat_interleave) row(roll) row(round) row(rsqrt) row(scatter) row(scatter_add) row(searchsorted)        \
  row(set) row(sigmoid) row(sign) row(silu) row(sin) row(softmax) row(sqrt) row(square) row(stack) row(sub)     \
  row(sum) row(tanh) row(tensor) row(tile) row(tril) row(triu) row(unflatten) row(unfold) row(uniform) row(var) \
  row(view_as_complex) row(view_as_real) row(where)

// Each gives values and indices.
#define GUARDPROOF_TORCH_PAIR_OPERATIONS(row) row(cummax) row(kthvalue) row(sort) row(topk)
#define GUARDPROOF_TORCH_LIST_OPERATIONS(row) row(chunk) row(split) row(split_with_sizes) row(unbind)

#define GUARDPROOF_TORCH_OPERATORS(row) \
  row(+) row(-) row(*) row(/) row(%) row(&) row(|) row(^) row(==) row(!=) row(<) row(<=) row(>) row(>=)

namespace at::indexing {
constexpr struct EllipsisIndexType {} Ellipsis;
constexpr std::nullopt_t None = std::nullopt;
struct Slice {
  Slice(GUARDPROOF_TORCH_ANY(), GUARDPROOF_TORCH_ANY(), GUARDPROOF_TORCH_ANY()) {}
};
}  // namespace at::indexing
