// PyTorch's common operators. A result has its real sizes and dtype, and its elements are not computed.
#pragma once

#include <guardproof/torch/results.h>

namespace at {
namespace _model = ::__guardproof::torch;

// Element by element

#define GUARDPROOF_ROW(name) \
  inline Tensor name(const Tensor& x) { return _model::elementwise(x, GUARDPROOF_DTYPE(x.scalar_type())); }
#define GUARDPROOF_DTYPE(own) own
GUARDPROOF_ROW(abs) GUARDPROOF_ROW(bitwise_not) GUARDPROOF_ROW(ceil) GUARDPROOF_ROW(floor) GUARDPROOF_ROW(neg)
GUARDPROOF_ROW(relu) GUARDPROOF_ROW(round) GUARDPROOF_ROW(sign) GUARDPROOF_ROW(silu) GUARDPROOF_ROW(trunc)
#undef GUARDPROOF_DTYPE
#define GUARDPROOF_DTYPE(own) _model::as_float(own)
GUARDPROOF_ROW(cos) GUARDPROOF_ROW(erf) GUARDPROOF_ROW(exp) GUARDPROOF_ROW(log) GUARDPROOF_ROW(log1p)
GUARDPROOF_ROW(log2) GUARDPROOF_ROW(reciprocal) GUARDPROOF_ROW(rsqrt) GUARDPROOF_ROW(sigmoid) GUARDPROOF_ROW(sin)
GUARDPROOF_ROW(sqrt) GUARDPROOF_ROW(tanh)
GUARDPROOF_ROW(acos) GUARDPROOF_ROW(acosh) GUARDPROOF_ROW(asin) GUARDPROOF_ROW(asinh) GUARDPROOF_ROW(atan)
GUARDPROOF_ROW(atanh) GUARDPROOF_ROW(cosh) GUARDPROOF_ROW(digamma) GUARDPROOF_ROW(erfc) GUARDPROOF_ROW(erfinv)
GUARDPROOF_ROW(exp2) GUARDPROOF_ROW(expm1) GUARDPROOF_ROW(lgamma) GUARDPROOF_ROW(log10) GUARDPROOF_ROW(sinc)
GUARDPROOF_ROW(sinh) GUARDPROOF_ROW(tan)
#undef GUARDPROOF_DTYPE
#define GUARDPROOF_DTYPE(own) kBool
GUARDPROOF_ROW(isfinite) GUARDPROOF_ROW(isinf) GUARDPROOF_ROW(isnan) GUARDPROOF_ROW(logical_not)
#undef GUARDPROOF_DTYPE
#undef GUARDPROOF_ROW

#define GUARDPROOF_ROW(name)                                                             \
  inline Tensor name(const Tensor& a, const _model::Operand& b, const Scalar& = 1) {     \
    return _model::elementwise(a, b, GUARDPROOF_DTYPE(_model::common_dtype(a, b)));      \
  }                                                                                      \
  inline Tensor name(const Scalar& a, const Tensor& b) { return name(b, a); }
#define GUARDPROOF_DTYPE(common) common
GUARDPROOF_ROW(add) GUARDPROOF_ROW(bitwise_and) GUARDPROOF_ROW(bitwise_or) GUARDPROOF_ROW(bitwise_xor)
GUARDPROOF_ROW(floor_divide) GUARDPROOF_ROW(fmod) GUARDPROOF_ROW(maximum) GUARDPROOF_ROW(minimum) GUARDPROOF_ROW(mul)
GUARDPROOF_ROW(pow) GUARDPROOF_ROW(remainder) GUARDPROOF_ROW(sub) GUARDPROOF_ROW(clamp_max) GUARDPROOF_ROW(clamp_min)
GUARDPROOF_ROW(bitwise_left_shift) GUARDPROOF_ROW(bitwise_right_shift) GUARDPROOF_ROW(fmax) GUARDPROOF_ROW(fmin)
GUARDPROOF_ROW(multiply) GUARDPROOF_ROW(subtract)
#undef GUARDPROOF_DTYPE
#define GUARDPROOF_DTYPE(common) _model::as_float(common)
GUARDPROOF_ROW(div) GUARDPROOF_ROW(true_divide) GUARDPROOF_ROW(atan2) GUARDPROOF_ROW(divide)
#undef GUARDPROOF_DTYPE
#define GUARDPROOF_DTYPE(common) kBool
GUARDPROOF_ROW(eq) GUARDPROOF_ROW(ge) GUARDPROOF_ROW(gt) GUARDPROOF_ROW(le) GUARDPROOF_ROW(lt) GUARDPROOF_ROW(ne)
GUARDPROOF_ROW(logical_and) GUARDPROOF_ROW(logical_or) GUARDPROOF_ROW(greater) GUARDPROOF_ROW(greater_equal)
GUARDPROOF_ROW(less) GUARDPROOF_ROW(less_equal) GUARDPROOF_ROW(logical_xor) GUARDPROOF_ROW(not_equal)
#undef GUARDPROOF_DTYPE
#undef GUARDPROOF_ROW

#define GUARDPROOF_ROW(op, name)                                                      \
  inline Tensor operator op(const Tensor& a, const Tensor& b) { return name(a, b); }  \
  inline Tensor operator op(const Tensor& a, const Scalar& b) { return name(a, b); }  \
  inline Tensor operator op(const Scalar& a, const Tensor& b) { return name(a, b); }
GUARDPROOF_ROW(+, add) GUARDPROOF_ROW(-, sub) GUARDPROOF_ROW(*, mul) GUARDPROOF_ROW(/, div) GUARDPROOF_ROW(%, remainder)
GUARDPROOF_ROW(&, bitwise_and) GUARDPROOF_ROW(|, bitwise_or) GUARDPROOF_ROW(^, bitwise_xor) GUARDPROOF_ROW(==, eq)
GUARDPROOF_ROW(!=, ne) GUARDPROOF_ROW(<, lt) GUARDPROOF_ROW(<=, le) GUARDPROOF_ROW(>, gt) GUARDPROOF_ROW(>=, ge)
#undef GUARDPROOF_ROW

inline Tensor operator-(const Tensor& x) { return neg(x); }
inline Tensor operator~(const Tensor& x) { return bitwise_not(x); }
inline Tensor& operator+=(const Tensor& a, const _model::Operand& b) { return a.add_(b); }
inline Tensor& operator-=(const Tensor& a, const _model::Operand& b) { return a.sub_(b); }
inline Tensor& operator*=(const Tensor& a, const _model::Operand& b) { return a.mul_(b); }
inline Tensor& operator/=(const Tensor& a, const _model::Operand& b) { return a.div_(b); }

inline Tensor square(const Tensor& x) { return pow(x, 2); }
inline Tensor gelu(const Tensor& x, std::string_view = {}) { return _model::elementwise(x, x.scalar_type()); }

inline Tensor div(const Tensor& a, const _model::Operand& b, optional<std::string_view> rounding) {
  return rounding ? floor_divide(a, b) : div(a, b);
}

inline Tensor clamp(const Tensor& x, const optional<Scalar>& low, const optional<Scalar>& high = {}) {
  TORCH_CHECK(low || high);
  ScalarType dtype = x.scalar_type();
  if (low) dtype = _model::common_dtype(x, *low);
  if (high) dtype = promoteTypes(dtype, _model::common_dtype(x, *high));
  return _model::elementwise(x, dtype);
}

inline Tensor clip(const Tensor& x, const optional<Scalar>& low, const optional<Scalar>& high = {}) { return clamp(x, low, high); }

inline Tensor masked_fill(const Tensor& x, const Tensor& mask, const _model::Operand&) {
  _model::read_operand(mask);
  return _model::computed(x, _model::broadcast(x.sizes(), mask.sizes()), x.scalar_type());
}

inline Tensor where(const Tensor& mask, const _model::Operand& a, const _model::Operand& b) {
  _model::Sizes sizes(_model::in_order(mask).sizes());
  for (const Tensor* each : {a.tensor, b.tensor})
    if (each) _model::read_operand(*each), sizes = _model::broadcast(sizes, _model::in_order(*each).sizes());
  bool broadcasts = false;
  for (const Tensor* each : {&mask, a.tensor, b.tensor}) broadcasts |= each && each->sizes() != IntArrayRef(sizes);
  for (const Tensor* each : {&mask, a.tensor, b.tensor})
    if (each && broadcasts) _model::with_falling_strides(*each);
  return _model::computed(mask, sizes, _model::common_dtype(a, b));
}

inline std::vector<int64_t> infer_size(IntArrayRef a, IntArrayRef b) { return IntArrayRef(_model::broadcast(a, b)).vec(); }
inline ScalarType result_type(const _model::Operand& a, const _model::Operand& b) { return _model::common_dtype(a, b); }

// Along a dimension

#define GUARDPROOF_ROW(name, own)                                                             \
  inline Tensor name(const Tensor& x, int64_t dim, optional<ScalarType> dtype = {}) {         \
    maybe_wrap_dim(dim, x.dim());                                                             \
    return _model::computed(x, x.sizes(), dtype ? *dtype : own(x.scalar_type()));             \
  }
GUARDPROOF_ROW(cumsum, _model::as_sum) GUARDPROOF_ROW(cumprod, _model::as_sum)
GUARDPROOF_ROW(softmax, _model::only_float) GUARDPROOF_ROW(log_softmax, _model::only_float)
#undef GUARDPROOF_ROW

#define GUARDPROOF_ROW(name, own)                                                                           \
  inline Tensor name(const Tensor& x, IntArrayRef dims, bool keeps = false, optional<ScalarType> dtype = {}) { \
    return _model::computed(x, _model::reduced(x, dims, keeps), dtype ? *dtype : own);                      \
  }                                                                                                         \
  inline Tensor name(const Tensor& x, optional<ScalarType> dtype = {}) { return name(x, {}, false, dtype); }
GUARDPROOF_ROW(sum, _model::as_sum(x.scalar_type())) GUARDPROOF_ROW(prod, _model::as_sum(x.scalar_type()))
GUARDPROOF_ROW(mean, _model::only_float(x.scalar_type())) GUARDPROOF_ROW(logsumexp, _model::as_float(x.scalar_type()))
GUARDPROOF_ROW(any, x.scalar_type() == kByte ? kByte : kBool) GUARDPROOF_ROW(all, x.scalar_type() == kByte ? kByte : kBool)
#undef GUARDPROOF_ROW

#define GUARDPROOF_ROW(name, pairwise)                                                                    \
  inline Tensor a##name(const Tensor& x, IntArrayRef dims = {}, bool keeps = false) {                     \
    return _model::picked(x, _model::reduced(x, dims, keeps, true));                                      \
  }                                                                                                       \
  inline Tensor arg##name(const Tensor& x, optional<int64_t> dim = {}, bool keeps = false) {              \
    const _model::Sizes sizes = _model::reduced(x, dim ? IntArrayRef(*dim) : IntArrayRef(), keeps, true); \
    _model::not_bool(x.scalar_type()), _model::read_operand(x);                                           \
    return _model::positions(x, sizes, dim ? _model::size_along(x, *dim) : x.numel());                    \
  }                                                                                                       \
  inline Tensor name(const Tensor& x) { return _model::extreme(x, #name[1] == 'a'); }                     \
  inline Tensor name(const Tensor& a, const Tensor& b) { return pairwise(a, b); }                         \
  inline std::tuple<Tensor, Tensor> name(const Tensor& x, int64_t dim, bool keeps = false) {              \
    return {a##name(x, dim, keeps), arg##name(x, dim, keeps)};                                            \
  }
GUARDPROOF_ROW(max, maximum) GUARDPROOF_ROW(min, minimum)
#undef GUARDPROOF_ROW

inline Tensor argsort(const Tensor& x, int64_t dim = -1, bool = false) {
  _model::read_operand(_model::in_order(x));
  return _model::positions(x, x.sizes(), _model::size_along(x, dim));
}

inline std::tuple<Tensor, Tensor> sort(const Tensor& x, int64_t dim = -1, bool = false) {
  return {_model::picked(x, x.sizes()), argsort(x, dim)};
}

// The first parameter says whether the sort is stable.
inline Tensor argsort(const Tensor& x, bool, int64_t dim, bool) { return argsort(x, dim); }
inline std::tuple<Tensor, Tensor> sort(const Tensor& x, optional<bool>, int64_t dim, bool) { return sort(x, dim); }

inline std::tuple<Tensor, Tensor> topk(const Tensor& x, int64_t count, int64_t dim = -1, bool = true, bool = true) {
  const _model::Sizes sizes = _model::with_size(x, dim, count);
  TORCH_CHECK(count <= x.size(dim));
  _model::not_bool(x.scalar_type());
  return {_model::picked(x, sizes), _model::positions(x, sizes, x.size(dim))};
}

// Selecting and joining

inline Tensor index_select(const Tensor& x, int64_t dim, const Tensor& indices) {
  const _model::Sizes sizes = _model::with_size(x, dim, indices.numel());
  TORCH_CHECK(indices.dim() <= 1);
  _model::check_indices(indices, x.size(dim));
  return _model::picked(x, sizes);
}

inline Tensor gather(const Tensor& x, int64_t dim, const Tensor& indices, bool = false) {
  _model::check_indices(indices, _model::size_along(x, dim));
  return _model::picked(x, indices.sizes());
}

inline Tensor flip(const Tensor& x, IntArrayRef dims) {
  _model::reduced(x, dims, true);  // checks the dimensions
  return _model::picked(_model::in_order(x), x.sizes());
}

inline Tensor repeat(const Tensor& x, IntArrayRef times) {
  const int64_t extra = static_cast<int64_t>(times.size()) - x.dim();
  TORCH_CHECK(extra >= 0);
  _model::Sizes sizes(times);
  for (int64_t dim = 0; dim < x.dim(); ++dim) {
    TORCH_CHECK(times[extra + dim] >= 0 || x.size(dim) == 0);
    sizes.of[extra + dim] = _model::checked_product(times[extra + dim], x.size(dim));
  }
  return _model::picked(x, sizes);
}

inline Tensor tile(const Tensor& x, IntArrayRef times) {
  _model::Sizes all;
  for (int64_t dim = times.size(); dim < x.dim(); ++dim) all.add(1);
  for (int64_t each : times) all.add(each);
  return repeat(x, all);
}

inline Tensor masked_select(const Tensor& x, const Tensor& mask) {
  _model::read_operand(mask);
  return _model::picked(x, __guardproof_any(0, multiply_integers(IntArrayRef(_model::broadcast(x.sizes(), mask.sizes())))));
}

inline Tensor cat(TensorList parts, int64_t dim = 0) {
  const Tensor& first = parts.front();
  ScalarType dtype = first.scalar_type();
  int64_t total = 0;
  for (const Tensor& each : parts) {
    if (each.dim() != first.dim() || first.dim() == 0) _model::unmodelled("cat of tensors of different ranks");
    if (each.dim() == 1 && each.numel() == 0 && (dim < -1 || dim > 0)) _model::unmodelled("cat of empty vectors");
    TORCH_CHECK(IntArrayRef(_model::with_size(each, dim, 0)) == _model::with_size(first, dim, 0));
    _model::read_operand(_model::in_plain_format(each));
    dtype = promoteTypes(dtype, each.scalar_type()), total += each.size(dim);
  }
  return _model::computed(first, _model::with_size(first, dim, total), dtype);
}

inline Tensor concat(TensorList parts, int64_t dim = 0) { return cat(parts, dim); }

inline Tensor stack(TensorList parts, int64_t dim = 0) {
  std::vector<Tensor> raised;
  for (const Tensor& each : parts) {
    TORCH_CHECK(each.sizes() == parts[0].sizes());
    raised.push_back(_model::in_plain_format(each).unsqueeze(dim));
  }
  return cat(raised, dim);
}

inline Tensor constant_pad_nd(const Tensor& x, IntArrayRef pads, const Scalar& = 0) {
  TORCH_CHECK(pads.size() % 2 == 0 && static_cast<int64_t>(pads.size()) <= 2 * x.dim());
  _model::Sizes sizes(_model::in_plain_format(x).sizes());
  for (size_t side = 0; side < pads.size(); ++side) {
    if (pads[side] < 0) _model::unmodelled("negative padding");
    sizes.of[sizes.rank - 1 - side / 2] += pads[side];
  }
  return _model::computed(x, sizes, x.scalar_type());
}

inline std::vector<Tensor> split_with_sizes(const Tensor& x, IntArrayRef lengths, int64_t dim = 0) {
  std::vector<Tensor> parts;
  int64_t start = 0;
  for (int64_t length : lengths) parts.push_back(x.narrow(dim, start, length)), start += length;
  TORCH_CHECK(start == x.size(dim));
  return parts;
}

inline std::vector<Tensor> chunk(const Tensor& x, int64_t count, int64_t dim = 0) {
  TORCH_CHECK(count > 0);
  if (x.size(dim) % count != 0) _model::unmodelled("chunks of different sizes");
  return split_with_sizes(x, std::vector<int64_t>(count, x.size(dim) / count), dim);
}

inline std::vector<Tensor> split(const Tensor& x, IntArrayRef lengths, int64_t dim = 0) {
  return split_with_sizes(x, lengths, dim);
}
inline std::vector<Tensor> split(const Tensor& x, std::initializer_list<int64_t> lengths, int64_t dim = 0) {
  return split_with_sizes(x, lengths, dim);
}
inline std::vector<Tensor> split(const Tensor&, int64_t, int64_t = 0) GUARDPROOF_TORCH_UNMODELLED(split by one size)

// Products of matrices

inline Tensor matmul(const Tensor& a, const Tensor& b) {
  if (b.dim() > 2 && a.dim() < 3) _model::unmodelled("the strides of a matrix times a batch");
  return _model::matrix_product(a, b);
}

inline Tensor mm(const Tensor& a, const Tensor& b) {
  TORCH_CHECK(a.dim() == 2 && b.dim() == 2);
  return matmul(a, b);
}

inline Tensor bmm(const Tensor& a, const Tensor& b) {
  TORCH_CHECK(a.dim() == 3 && b.dim() == 3 && a.size(0) == b.size(0));
  return matmul(a, b);
}

inline Tensor addmm(const Tensor& bias, const Tensor& a, const Tensor& b, const Scalar& = 1, const Scalar& = 1) {
  return _model::with_bias(mm(a, b), bias);
}

inline Tensor baddbmm(const Tensor& bias, const Tensor& a, const Tensor& b, const Scalar& = 1, const Scalar& = 1) {
  return _model::with_bias(bmm(a, b), bias);
}

inline Tensor linear(const Tensor& x, const Tensor& weight, const optional<Tensor>& bias = {}) {
  const Tensor product = matmul(x, weight.t());
  return bias && bias->defined() ? _model::with_bias(product, *bias) : product;
}

// Sequences

inline Tensor arange(const Scalar& start, const Scalar& end, const Scalar& step, TensorOptions options = {}) {
  if (!start.isIntegral() || !end.isIntegral() || !step.isIntegral()) _model::unmodelled("arange of floats");
  const int64_t first = start.toLong(), span = end.toLong() - first, each = step.toLong();
  if (each <= 0) _model::unmodelled("arange downwards");
  TORCH_CHECK(span >= 0);
  Tensor result = empty({span == 0 ? 0 : (span - 1) / each + 1}, TensorOptions(kLong).merge_in(options));
  _model::generate(result.body(), [&](int64_t number) { return first + number * each; });
  return result;
}

inline Tensor arange(const Scalar& start, const Scalar& end, TensorOptions options = {}) {
  return arange(start, end, 1, options);
}
inline Tensor arange(const Scalar& end, TensorOptions options = {}) { return arange(0, end, 1, options); }

inline Tensor _randomised(Tensor result, int64_t low, int64_t high) {
  TORCH_CHECK(low < high);
  if (result.scalar_type() == kInt) TORCH_CHECK(low >= INT32_MIN && high - 1 <= INT32_MAX);
  _model::generate(result.body(), [&](int64_t) { return __guardproof_any(low, high - 1); });
  return result;
}

inline Tensor randint(int64_t low, int64_t high, IntArrayRef sizes, TensorOptions options = kLong) {
  return _randomised(empty(sizes, options), low, high);
}

inline Tensor randint_like(const Tensor& model, int64_t low, int64_t high, TensorOptions options = {},
                           optional<MemoryFormat> format = {}) {
  return _randomised(empty_like(model, options, format), low, high);
}

inline Tensor randint_like(const Tensor& model, int64_t high, TensorOptions options = {},
                           optional<MemoryFormat> format = {}) {
  return randint_like(model, 0, high, options, format);
}

inline Tensor randint(int64_t high, IntArrayRef sizes, TensorOptions options = kLong) {
  return randint(0, high, sizes, options);
}

inline Tensor randperm(int64_t count, TensorOptions options = kLong) {
  Tensor result = empty({count}, options);
  _model::generate(result.body(), [&](int64_t) { return __guardproof_any(0, count - 1); });
  return result;
}

// In place, and into a given tensor

#define GUARDPROOF_ROW(name)                                                                        \
  template <class... Arguments>                                                                     \
  Tensor& name##_(const Tensor& x, const Arguments&... arguments) {                                 \
    return x.name##_(arguments...);                                                                 \
  }                                                                                                 \
  template <class... Arguments>                                                                     \
  Tensor& name##_out(const Tensor& out, const Arguments&... arguments) {                            \
    return _model::stored_in(out, true, [&] { return name(arguments...); });                        \
  }                                                                                                 \
  template <class... Arguments>                                                                     \
  Tensor& name##_out(const Tensor& out, const Tensor& x, std::initializer_list<int64_t> first, const Arguments&... rest) { \
    return name##_out(out, x, IntArrayRef(first), rest...);                                         \
  }
GUARDPROOF_TORCH_MODELLED(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW

inline Tensor& cat_out(const Tensor& out, TensorList parts, int64_t dim = 0) {
  return _model::stored_in(out, true, [&] { return cat(parts, dim); });
}

template <class... Arguments>
Tensor& arange_out(const Tensor& out, const Arguments&... arguments) {
  return _model::stored_in(out, true, [&] { return arange(arguments..., out.options()); });
}
}  // namespace at

namespace torch::nn::functional {
struct PadFuncOptions {
  std::vector<int64_t> pads;
  PadFuncOptions(std::vector<int64_t> pads) : pads(std::move(pads)) {}
  PadFuncOptions mode(__guardproof::torch::Any) const GUARDPROOF_TORCH_UNMODELLED(pad with a mode)
  PadFuncOptions value(double) const { return *this; }
};

inline Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias = {}) {
  return bias.defined() ? at::linear(x, weight, bias) : at::linear(x, weight);
}

inline Tensor pad(const Tensor& x, const PadFuncOptions& options) { return constant_pad_nd(x, options.pads); }
}  // namespace torch::nn::functional
