// The dtype, sizes and strides that PyTorch's operators give their results.
//
// A rejection hides the rest of its path, so whatever is not certain to be refused is "not modelled".
#pragma once

#include <guardproof/torch/factories.h>

// Where the largest or the smallest of these integers of 4 or 8 bytes is. A check knows that it bounds the others.
extern "C" inline int64_t __guardproof_find_extreme(const void* data, int64_t count, int width, int is_largest) noexcept {
  const auto at = [&](int64_t i) { return width == 4 ? static_cast<const int*>(data)[i] : static_cast<const int64_t*>(data)[i]; };
  int64_t best = 0;
  for (int64_t i = 1; i < count; ++i)
    if (is_largest ? at(i) > at(best) : at(i) < at(best)) best = i;
  return best;
}

namespace __guardproof::torch {
using at::Tensor;

// A tensor or a number.
struct Operand {
  const Tensor* tensor = nullptr;
  ScalarType dtype;

  Operand(const Tensor& x) : tensor(&x), dtype(x.body().dtype) {}
  template <class Number, class = std::enable_if_t<std::is_convertible_v<Number, c10::Scalar>>>
  Operand(const Number& number) : dtype(c10::Scalar(number).inferred_dtype()) {}
  int weight() const { return !tensor ? 0 : tensor->dim() == 0 ? 1 : 2; }
};

// Sizes that are being put together.
struct Sizes {
  size_t rank = 0;
  int64_t of[max_rank];

  Sizes() = default;
  Sizes(IntArrayRef sizes) {
    for (int64_t size : sizes) add(size);
  }
  void add(int64_t size) {
    if (rank == max_rank) unmodelled("a tensor of more than 12 dimensions");
    of[rank++] = size;
  }
  operator IntArrayRef() const { return {of, rank}; }
};

inline Sizes broadcast(IntArrayRef a, IntArrayRef b) {
  if (a.size() < b.size()) std::swap(a, b);
  Sizes sizes(a);
  for (size_t dim = 0; dim < b.size(); ++dim) {
    int64_t& size = sizes.of[a.size() - b.size() + dim];
    if (size == b[dim] || b[dim] == 1) continue;
    require(size == 1);
    size = b[dim];
  }
  return sizes;
}

constexpr int category(ScalarType dtype) { return dtype == c10::kBool ? 0 : c10::isIntegralType(dtype, false) ? 1 : 2; }
inline ScalarType as_float(ScalarType dtype) { return category(dtype) == 2 ? dtype : c10::kFloat; }
inline ScalarType as_sum(ScalarType dtype) { return category(dtype) == 2 ? dtype : c10::kLong; }

// For the operators that refuse lower categories, or do on some devices.
inline ScalarType at_least(int least, ScalarType dtype) {
  if (category(dtype) < least) unmodelled("this operator of PyTorch on this dtype");
  return dtype;
}
inline ScalarType only_float(ScalarType dtype) { return at_least(2, dtype); }
inline ScalarType not_bool(ScalarType dtype) { return at_least(1, dtype); }

// A tensor with dimensions outranks one without, and that a number, unless its category is lower.
inline ScalarType common_dtype(const Operand& a, const Operand& b) {
  if (a.weight() == b.weight()) return c10::promoteTypes(a.dtype, b.dtype);
  const Operand &strong = a.weight() > b.weight() ? a : b, &weak = a.weight() > b.weight() ? b : a;
  return category(weak.dtype) > category(strong.dtype) ? weak.dtype : strong.dtype;
}

inline void read_operand(const Tensor& x) {
  if (c10::isComplexType(x.scalar_type())) unmodelled("an operator of PyTorch on complex numbers");
  read_all(x.body());
}

// A contiguous result, of which only the sizes are known.
inline Tensor computed(const Tensor& source, IntArrayRef sizes, ScalarType dtype) {
  read_operand(source);
  Tensor result = at::empty(sizes, source.options().dtype(dtype));
  write_unknown(result.body());
  return result;
}

// Some operators keep a permuted tensor's order in memory, and some do not.
inline const Tensor& in_order(const Tensor& x) {
  if (!x.body().shape.is_in_order()) unmodelled("the strides that an operator of PyTorch gives for permuted tensors");
  return x;
}

// Others make a channels-last result from what looks channels-last.
inline const Tensor& in_plain_format(const Tensor& x) {
  if (x.dim() < 4 || x.dim() > 5 || x.body().shape.is_standard || x.stride(1) > x.stride(2)) return x;
  unmodelled("the strides that an operator of PyTorch gives for channels-last tensors");
}

// Under broadcasting, even the stride of a dimension of one element can change the order.
inline void with_falling_strides(const Tensor& x) {
  const Shape& shape = x.body().shape;
  for (int dim = 1; dim < shape.rank && !shape.is_standard; ++dim)
    if (shape.sizes[dim] == 1 && shape.strides[dim] > shape.strides[dim - 1]) unmodelled("the strides that broadcasting gives for this view");
}

inline Tensor elementwise(const Tensor& x, ScalarType dtype) {
  if (x.body().shape.is_in_order()) return computed(x, x.sizes(), dtype);
  read_operand(x);
  Tensor result = at::empty_like(x, dtype);
  write_unknown(result.body());
  return result;
}

inline Tensor elementwise(const Operand& a, const Operand& b, ScalarType dtype) {
  if (!a.tensor || !b.tensor) return elementwise(a.tensor ? *a.tensor : *b.tensor, dtype);
  const Tensor &x = *a.tensor, &y = *b.tensor;
  const Sizes sizes = broadcast(x.sizes(), y.sizes());
  if (!x.body().shape.is_in_order() || !y.body().shape.is_in_order()) {
    const bool are_alike = x.sizes() == y.sizes() && x.strides() == y.strides();
    if (are_alike || y.dim() == 0) return read_operand(y), elementwise(x, dtype);
    in_order(x), in_order(y);
  }
  if (x.sizes() != y.sizes()) with_falling_strides(x), with_falling_strides(y);
  const bool is_placed_by_x = x.is_cuda() || !y.is_cuda();
  read_operand(is_placed_by_x ? y : x);
  return computed(is_placed_by_x ? x : y, sizes, dtype);
}

// The temporary of an in-place or `_out` operator is none of the entry's allocations.
template <class Compute>
Tensor& stored_in(const Tensor& out, bool may_resize, Compute compute) {
  const int reserving = std::exchange(last_reserved, 0);
  const Tensor result = compute();
  last_reserved = reserving;
  if (category(result.scalar_type()) > category(out.scalar_type())) unmodelled("a result stored in a lower dtype");
  if (may_resize) out.resize_(result.sizes());
  require(out.sizes() == result.sizes());
  return out.copy_(result);
}

// No dimension stands for all of them.
inline Sizes reduced(const Tensor& x, IntArrayRef dims, bool keeps, bool needs_elements = false) {
  bool is_reduced[max_rank] = {};
  for (int64_t dim : dims) {
    bool& flag = is_reduced[c10::maybe_wrap_dim(dim, x.dim())];
    require(!flag);
    flag = true;
  }
  Sizes sizes;
  for (int64_t dim = 0; dim < x.dim(); ++dim) {
    if (!dims.empty() && !is_reduced[dim]) {
      sizes.add(x.size(dim));
      continue;
    }
    require(!needs_elements || x.size(dim) > 0);
    if (keeps) sizes.add(1);
  }
  return sizes;
}

// Positions below `limit`, as a sort or an argmax gives them.
inline Tensor positions(const Tensor& model, IntArrayRef sizes, int64_t limit) {
  Tensor result = at::empty(sizes, model.options().dtype(c10::kLong));
  generate(result.body(), [&](int64_t) { return __guardproof_any(0, limit - 1); });
  return result;
}

// A contiguous result, each of whose elements is one of the source's.
inline Tensor picked(const Tensor& source, IntArrayRef sizes) {
  Tensor result = at::empty(sizes, source.options());
  read_operand(source);
  if (result.numel() > 0) pick_elements(result.body(), source.body());
  return result;
}

// The largest or the smallest element.
inline Tensor extreme(const Tensor& x, bool is_largest) {
  const Body& body = x.body();
  const Sizes none = reduced(x, {}, false, true);
  if (!holds_indices(body.dtype) || !body.shape.is_standard) return picked(x, none);
  const Tensor result = at::empty(none, x.options());
  read_operand(x);
  const int64_t position = __guardproof_find_extreme(body.data, body.shape.count, static_cast<int>(body.width()), is_largest);
  generate(result.body(), [&](int64_t) { return integer_at(body, position); });
  return result;
}

inline int64_t size_along(const Tensor& x, int64_t dim) {
  dim = c10::maybe_wrap_dim(dim, x.dim());
  return x.dim() == 0 ? 1 : x.size(dim);
}

inline Sizes with_size(const Tensor& x, int64_t dim, int64_t size) {
  if (x.dim() == 0) unmodelled("this operator of PyTorch on a scalar");
  Sizes sizes(x.sizes());
  sizes.of[c10::maybe_wrap_dim(dim, x.dim())] = size;
  return sizes;
}

// PyTorch's kernels assert that each index is in range.
inline void check_indices(const Tensor& indices, int64_t limit, bool counts_from_end = false) {
  const Body& body = indices.body();
  if (!body.shape.is_contiguous()) unmodelled("an operator of PyTorch on indices that are not contiguous");
  if (body.dtype != c10::kLong && body.dtype != c10::kInt) unmodelled("indices of this dtype");
  if (limit == 0 && body.shape.count > 0) unmodelled("indices into an empty dimension");
  for (int64_t number = 0; number < body.shape.count; ++number) {
    const int64_t index = integer_at(body, number);
    __builtin_assume((counts_from_end ? -limit : 0) <= index && index < limit);
  }
}

inline Tensor matrix_product(const Tensor& a, const Tensor& b) {
  require(a.dim() > 0 && b.dim() > 0);
  require(a.size(-1) == b.size(b.dim() == 1 ? 0 : -2));
  if (a.scalar_type() != b.scalar_type()) unmodelled("a product of matrices of different dtypes");
  const auto batch = [](const Tensor& x) { return x.sizes().slice(0, x.dim() > 2 ? x.dim() - 2 : 0); };
  Sizes sizes = broadcast(batch(a), batch(b));
  if (a.dim() > 1) sizes.add(a.size(-2));
  if (b.dim() > 1) sizes.add(b.size(-1));
  read_operand(b);
  return computed(a, sizes, not_bool(a.scalar_type()));
}

inline Tensor with_bias(const Tensor& product, const Tensor& bias) {
  require(product.sizes() == broadcast(product.sizes(), bias.sizes()));
  read_operand(bias);
  return product;
}
}  // namespace __guardproof::torch
