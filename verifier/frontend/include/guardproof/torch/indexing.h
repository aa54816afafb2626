// Indexing, and the operators whose sizes or places depend on contents.
#pragma once

#include <guardproof/torch/operators.h>

namespace at::indexing {
constexpr struct EllipsisIndexType {} Ellipsis;
constexpr std::nullopt_t None = std::nullopt;

struct Slice {
  optional<int64_t> start, stop, step;
  Slice(optional<int64_t> start = {}, optional<int64_t> stop = {}, optional<int64_t> step = {})
      : start(start), stop(stop), step(step) {}
};

struct TensorIndex {
  enum Kind { new_axis, ellipsis, integer, range, tensor } kind;
  int64_t position = 0;
  Slice slice;
  Tensor indices;

  TensorIndex(std::nullopt_t) : kind(new_axis) {}
  TensorIndex(EllipsisIndexType) : kind(ellipsis) {}
  TensorIndex(const char*) : kind(ellipsis) {}  // "..."
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer> && !std::is_same_v<Integer, bool>, int> = 0>
  TensorIndex(Integer position) : kind(integer), position(position) {}
  TensorIndex(Slice slice) : kind(range), slice(slice) {}
  TensorIndex(Tensor indices) : kind(tensor), indices(indices) {}
};
}  // namespace at::indexing

namespace __guardproof::torch {
using at::indexing::TensorIndex;

// What integers, slices and new axes select. A tensor may index only alone.
inline Tensor indexed_view(Tensor x, c10::ArrayRef<TensorIndex> indices) {
  int64_t dim = 0, left = 0;
  for (const TensorIndex& each : indices) {
    if (each.kind == each.tensor) unmodelled("indexing by a tensor and by something else");
    left += each.kind == each.integer || each.kind == each.range;
  }
  require(left <= x.dim());
  for (const TensorIndex& each : indices) {
    if (each.kind == each.new_axis) x = x.unsqueeze(dim++);
    else if (each.kind == each.ellipsis) dim = x.dim() - left;
    else if (each.kind == each.integer) --left, x = x.select(dim, each.position);
    else --left, x = x.slice(dim++, each.slice.start, each.slice.stop, each.slice.step.value_or(1));
  }
  return x.detach();
}

// Some rows of `x`, by their numbers or by a mask of its first dimensions.
inline Tensor indexed_rows(const Tensor& x, const Tensor& indices) {
  const bool is_mask = indices.scalar_type() == c10::kBool;
  const int64_t used = is_mask ? indices.dim() : 1;
  if (indices.dim() == 0 || used > x.dim()) unmodelled("indexing by a scalar tensor, or by too many dimensions");
  Sizes sizes;
  if (is_mask) {
    require(x.sizes().slice(0, used) == indices.sizes());
    read_operand(indices), sizes.add(__guardproof_any(0, indices.numel()));
  } else {
    check_indices(indices, x.size(0), true), sizes = indices.sizes();
  }
  for (int64_t size : x.sizes().slice(used)) sizes.add(size);
  return picked(in_order(x), sizes);
}

// So many stores of unknown values, each to any element.
inline Tensor& scattered(const Tensor& x, int64_t count) {
  const Body& body = x.body();
  for (int64_t number = 0; number < count && body.shape.count > 0; ++number)
    __builtin_memset(body.element(__guardproof_any(0, body.shape.count - 1)), __guardproof_any(0, 1), body.width());
  return const_cast<Tensor&>(x);
}

inline int64_t some_distinct(int64_t count) { return count == 0 ? 0 : __guardproof_any(1, count); }

// How often each distinct value occurs. What was not asked for is empty on some devices only.
inline Tensor occurrences(const Tensor& x, int64_t distinct, int64_t count, bool is_asked) {
  const Tensor result = at::empty({is_asked ? distinct : __guardproof_any(0, distinct)}, x.options().dtype(c10::kLong));
  return generate(result.body(), [&](int64_t) { return __guardproof_any(1, count); }), result;
}

inline Tensor inverse(const Tensor& x, IntArrayRef sizes, int64_t distinct, bool is_asked) {
  return is_asked ? positions(x, sizes, distinct) : positions(x, __guardproof_any(0, c10::multiply_integers(sizes)), distinct);
}
}  // namespace __guardproof::torch

namespace at {
inline Tensor Tensor::index(ArrayRef<indexing::TensorIndex> indices) const {
  const bool is_by_tensor = indices.size() == 1 && indices[0].kind == indexing::TensorIndex::tensor;
  return is_by_tensor ? _model::indexed_rows(*this, indices[0].indices) : _model::indexed_view(*this, indices);
}
inline Tensor Tensor::index(std::initializer_list<indexing::TensorIndex> indices) const {
  return index(ArrayRef<indexing::TensorIndex>(indices));
}

inline Tensor& Tensor::index_put_(std::initializer_list<indexing::TensorIndex> indices, const Tensor& source) const {
  return _model::indexed_view(*this, indices).copy_(source), self();
}
inline Tensor& Tensor::index_put_(std::initializer_list<indexing::TensorIndex> indices, const Scalar& value) const {
  return _model::indexed_view(*this, indices).fill_(value), self();
}

// On a GPU the result is the transpose of a contiguous tensor.
inline Tensor Tensor::nonzero() const {
  if (dim() == 0 || (dim() > 1 && !is_cuda())) _model::unmodelled("nonzero of a scalar, or of a matrix on the CPU");
  _model::read_operand(*this);
  const int64_t count = __guardproof_any(0, numel());
  const Tensor rows = empty({dim(), count}, options().dtype(kLong));
  for (int64_t each = 0; each < dim(); ++each)
    _model::generate(rows[each].body(), [&](int64_t) { return __guardproof_any(0, size(each) - 1); });
  return is_cuda() ? rows.t() : rows.view({count, 1});
}
inline Tensor nonzero(const Tensor& x) { return x.nonzero(); }

inline Tensor& Tensor::scatter_(int64_t dim, const Tensor& indices, const Scalar&) const {
  _model::check_indices(indices, _model::size_along(*this, dim));
  return _model::scattered(*this, indices.numel());
}
inline Tensor& Tensor::scatter_(int64_t dim, const Tensor& indices, const Tensor& source) const {
  return _model::read_operand(source), scatter_(dim, indices, 0);
}
inline Tensor& Tensor::scatter_add_(int64_t dim, const Tensor& indices, const Tensor& source) const {
  return _model::read_operand(*this), scatter_(dim, indices, source);
}

inline std::tuple<Tensor, Tensor, Tensor> _unique2(const Tensor& x, bool = true, bool has_inverse = false, bool has_counts = false) {
  const int64_t distinct = _model::some_distinct(x.numel());
  return {_model::picked(x, distinct), _model::inverse(x, x.sizes(), distinct, has_inverse),
          _model::occurrences(x, distinct, x.numel(), has_counts)};
}

inline std::tuple<Tensor, Tensor> _unique(const Tensor& x, bool = true, bool has_inverse = false) {
  const int64_t distinct = _model::some_distinct(x.numel());
  return {_model::picked(x, distinct), _model::inverse(x, x.sizes(), distinct, has_inverse)};
}

inline std::tuple<Tensor, Tensor, Tensor> unique_dim(const Tensor& x, int64_t dim, bool = true, bool has_inverse = false,
                                                     bool has_counts = false) {
  if (x.dim() == 0 || maybe_wrap_dim(dim, x.dim()) != 0) _model::unmodelled("unique_dim of any dimension but the first");
  const int64_t rows = x.size(0), distinct = _model::some_distinct(rows);
  return {_model::picked(x, _model::with_size(x, 0, distinct)), _model::inverse(x, rows, distinct, has_inverse),
          _model::occurrences(x, distinct, rows, has_counts)};
}

// at::tensor and torch::tensor infer different dtypes, and here they are one function.
template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
Tensor tensor(ArrayRef<Number> values, TensorOptions options = {}) {
  if (!options.has_dtype()) _model::unmodelled("a tensor from values, with no dtype");
  const Tensor result = empty({static_cast<int64_t>(values.size())}, options);
  if constexpr (std::is_integral_v<Number>) _model::generate(result.body(), [&](int64_t at) { return int64_t(values[at]); });
  else _model::write_unknown(result.body());
  return result;
}
template <class Number>
Tensor tensor(std::initializer_list<Number> values, TensorOptions options = {}) { return tensor(ArrayRef<Number>(values), options); }
template <class Number>
Tensor tensor(const std::vector<Number>& values, TensorOptions options = {}) { return tensor(ArrayRef<Number>(values), options); }
inline Tensor tensor(const Scalar&, TensorOptions = {}) GUARDPROOF_TORCH_UNMODELLED(tensor of one value)
}  // namespace at
