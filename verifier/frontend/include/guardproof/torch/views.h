// The tensors that share another's elements.
#pragma once

#include <guardproof/torch/tensor.h>

namespace at {
inline Tensor Tensor::view(IntArrayRef sizes) const {
  Tensor result = detach();
  result.shape() = shape().resized(sizes);
  TORCH_CHECK(shape().lend_strides(result.shape()));
  return result;
}

inline Tensor Tensor::reshape(IntArrayRef sizes) const {
  Shape wanted = shape().resized(sizes);
  return shape().lend_strides(wanted) ? view(sizes) : contiguous().view(sizes);
}

inline Tensor Tensor::view(ScalarType dtype) const {
  Tensor result = detach();
  Body& viewed = result.body();
  viewed.dtype = dtype;
  const int64_t from = element_size(), to = result.element_size(), last = dim() - 1;
  if (from == to) return result;
  TORCH_CHECK(last >= 0 && stride(last) == 1);
  const auto rescale = [&](int64_t count) {
    if (from > to) return __guardproof::torch::checked_product(count, from / to);
    TORCH_CHECK(count % (to / from) == 0);
    return count / (to / from);
  };
  for (int64_t dim = 0; dim < last; ++dim) viewed.shape.strides[dim] = rescale(stride(dim));
  viewed.offset = rescale(viewed.offset);
  viewed.shape.set_size(last, rescale(size(last)));
  viewed.shape.is_standard = shape().is_standard && numel() != 0;
  return result;
}

inline Tensor Tensor::flatten(int64_t first, int64_t last) const {
  first = maybe_wrap_dim(first, dim()), last = maybe_wrap_dim(last, dim());
  TORCH_CHECK(first <= last);
  if (dim() == 0) return reshape({1});
  if (first == last) return *this;
  Shape merged = shape();
  for (int64_t dim = last; dim > first; --dim) {
    merged.sizes[first] = __guardproof::torch::checked_product(merged.sizes[first], size(dim));
    merged.remove(dim);
  }
  return reshape(merged.all_sizes());
}

inline Tensor Tensor::permute(IntArrayRef dims) const {
  TORCH_CHECK(static_cast<int64_t>(dims.size()) == dim());
  Tensor result = detach();
  for (size_t place = 0; place < dims.size(); ++place) {
    const int64_t dim = shape().wrapped(dims[place]);
    for (size_t earlier = 0; earlier < place; ++earlier) TORCH_CHECK(shape().wrapped(dims[earlier]) != dim);
    result.shape().sizes[place] = size(dim), result.shape().strides[place] = stride(dim);
    if (dim != static_cast<int64_t>(place)) result.shape().is_standard = false;
  }
  return result;
}

inline Tensor& Tensor::transpose_(int64_t a, int64_t b) const {
  a = maybe_wrap_dim(a, dim()), b = maybe_wrap_dim(b, dim());
  if (a == b) return self();
  std::swap(shape().sizes[a], shape().sizes[b]);
  std::swap(shape().strides[a], shape().strides[b]);
  shape().is_standard = false;
  return self();
}

inline Tensor Tensor::t() const {
  TORCH_CHECK(dim() <= 2);
  return transpose(0, -1);
}

inline Tensor& Tensor::unsqueeze_(int64_t dim) const {
  shape().insert_one(maybe_wrap_dim(dim, this->dim() + 1));
  return self();
}

inline Tensor& Tensor::squeeze_(int64_t dim) const {
  dim = maybe_wrap_dim(dim, this->dim());
  if (this->dim() > 0 && size(dim) == 1) shape().remove(dim);
  return self();
}

inline Tensor Tensor::squeeze() const {
  Tensor result = detach();
  for (int64_t dim = this->dim() - 1; dim >= 0; --dim) result.squeeze_(dim);
  return result;
}

inline Tensor Tensor::select(int64_t dim, int64_t index) const {
  dim = shape().wrapped(dim);
  TORCH_CHECK(-size(dim) <= index && index < size(dim));
  Tensor result = narrow(dim, index, 1);
  result.shape().remove(dim);
  return result;
}

inline Tensor Tensor::narrow(int64_t dim, int64_t start, int64_t length) const {
  dim = shape().wrapped(dim);
  TORCH_CHECK(length >= 0 && -size(dim) <= start && start <= size(dim));
  if (start < 0) start += size(dim);
  TORCH_CHECK(length <= size(dim) - start);
  Tensor result = detach();
  result.body().advance(start * stride(dim));
  result.shape().set_size(dim, length);
  return result;
}

inline Tensor Tensor::slice(int64_t dim, optional<int64_t> start, optional<int64_t> end, int64_t step) const {
  dim = shape().wrapped(dim);
  TORCH_CHECK(step > 0);
  const int64_t whole = size(dim);
  const auto clamped = [&](int64_t place, int64_t least) {
    if (place < 0) place += whole;
    return place < least ? least : place <= whole ? place : whole;
  };
  const int64_t first = clamped(start.value_or(0), 0), length = clamped(end.value_or(whole), first) - first;
  Tensor result = narrow(dim, first, step == 1 || length == 0 ? length : (length - 1) / step + 1);
  if (step > 1) {
    result.shape().strides[dim] = __guardproof::torch::checked_product(stride(dim), step);
    result.shape().is_standard = false;
  }
  return result;
}

inline Tensor Tensor::expand(IntArrayRef sizes, bool) const {
  const int64_t extra = static_cast<int64_t>(sizes.size()) - dim();
  TORCH_CHECK(extra >= 0);
  Tensor result = detach();
  for (int64_t added = 0; added < extra; ++added) result.unsqueeze_(0);
  Shape& wide = result.shape();
  for (int64_t dim = wide.rank - 1; dim >= 0; --dim) {
    if (dim < extra) wide.strides[dim] = this->dim() == 0 ? 0 : wide.sizes[dim + 1] * wide.strides[dim + 1];
    if ((sizes[dim] == -1 && dim >= extra) || sizes[dim] == wide.sizes[dim]) continue;
    TORCH_CHECK(wide.sizes[dim] == 1 && sizes[dim] >= 0);
    wide.set_size(dim, sizes[dim]);
    wide.strides[dim] = 0;
  }
  wide.is_standard = false;
  return result;
}

// The storage may be larger than this tensor, so PyTorch may not refuse a view that passes its end.
inline Tensor Tensor::as_strided(IntArrayRef sizes, IntArrayRef strides, optional<int64_t> offset) const {
  Tensor result = detach();
  const int64_t step = offset.value_or(storage_offset()) - storage_offset();
  result.shape() = Shape::of(sizes, strides);
  if (step < 0 || step + result.shape().span() > shape().span()) GUARDPROOF_TORCH_UNMODELLED(as_strided beyond its tensor)
  result.body().advance(step);
  return result;
}

inline MemoryFormat Tensor::suggest_memory_format(bool) const {
  if (!shape().is_standard && (dim() == 4 || dim() == 5)) GUARDPROOF_TORCH_UNMODELLED(suggest_memory_format of a view)
  return MemoryFormat::Contiguous;
}

inline int64_t numel(const Tensor& x) { return x.numel(); }
inline int64_t size(const Tensor& x, int64_t dim) { return x.size(dim); }
inline int64_t stride(const Tensor& x, int64_t dim) { return x.stride(dim); }
inline bool is_floating_point(const Tensor& x) { return x.is_floating_point(); }
inline Tensor reshape(const Tensor& x, IntArrayRef sizes) { return x.reshape(sizes); }
inline Tensor as_strided(const Tensor& x, IntArrayRef sizes, IntArrayRef strides, optional<int64_t> offset = {}) {
  return x.as_strided(sizes, strides, offset);
}
inline Tensor permute(const Tensor& x, IntArrayRef dims) { return x.permute(dims); }

#define GUARDPROOF_ROW(name)                                       \
  template <class... Arguments>                                    \
  Tensor name(const Tensor& x, const Arguments&... arguments) {    \
    return x.name(arguments...);                                   \
  }
GUARDPROOF_ROW(clone) GUARDPROOF_ROW(flatten) GUARDPROOF_ROW(narrow) GUARDPROOF_ROW(select) GUARDPROOF_ROW(slice)
GUARDPROOF_ROW(squeeze) GUARDPROOF_ROW(t) GUARDPROOF_ROW(transpose) GUARDPROOF_ROW(unsqueeze)
#undef GUARDPROOF_ROW
}  // namespace at
