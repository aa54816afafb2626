// The functions that make tensors, and those of PyTorch's operators that are not modelled.
#pragma once

#include <guardproof/torch/views.h>

namespace at {
inline Tensor empty(IntArrayRef sizes, TensorOptions options = {}, optional<MemoryFormat> format = {}) {
  MemoryFormat order = format.value_or(options.memory_format());
  if (order == MemoryFormat::Preserve) order = MemoryFormat::Contiguous;
  return Tensor(__guardproof::torch::allocate(__guardproof::torch::Shape::of(sizes, order), options));
}

inline Tensor empty_strided(IntArrayRef sizes, IntArrayRef strides, TensorOptions options = {}) {
  return Tensor(__guardproof::torch::allocate(__guardproof::torch::Shape::of(sizes, strides), options));
}

inline Tensor empty_like(const Tensor& model, TensorOptions options = {}, optional<MemoryFormat> format = {}) {
  const auto shape = model.body().shape.like(format.value_or(options.memory_format()));
  return Tensor(__guardproof::torch::allocate(shape, model.options().merge_in(options)));
}

#define GUARDPROOF_ROW(name, filled)                                                                     \
  inline Tensor name(IntArrayRef sizes, TensorOptions options = {}) {                                    \
    Tensor made = empty(sizes, options);                                                                 \
    return filled, made;                                                                                 \
  }                                                                                                      \
  inline Tensor name##_like(const Tensor& model, TensorOptions options = {}, optional<MemoryFormat> format = {}) { \
    Tensor made = empty_like(model, options, format);                                                    \
    return filled, made;                                                                                 \
  }
GUARDPROOF_ROW(zeros, made.zero_())
GUARDPROOF_ROW(ones, made.fill_(1))
GUARDPROOF_ROW(rand, __guardproof::torch::write_unknown(made.body()))
GUARDPROOF_ROW(randn, __guardproof::torch::write_unknown(made.body()))
#undef GUARDPROOF_ROW

inline Tensor full(IntArrayRef sizes, const Scalar& value, TensorOptions options = {}) {
  return empty(sizes, TensorOptions(value.inferred_dtype()).merge_in(options)).fill_(value);
}

inline Tensor full_like(const Tensor& model, const Scalar& value, TensorOptions options = {},
                        optional<MemoryFormat> format = {}) {
  return empty_like(model, options, format).fill_(value);
}

// A size is never symbolic in PyTorch's sense here.
#define GUARDPROOF_ROW(name) \
  inline Tensor name##_symint(IntArrayRef sizes, TensorOptions options = {}) { return name(sizes, options); }
GUARDPROOF_ROW(empty) GUARDPROOF_ROW(ones) GUARDPROOF_ROW(zeros)
#undef GUARDPROOF_ROW

inline Tensor scalar_tensor(const Scalar& value, TensorOptions options = {}) { return empty({}, options).fill_(value); }

inline Tensor from_blob(void* data, IntArrayRef sizes, TensorOptions options = {}) {
  const auto shape = __guardproof::torch::Shape::of(sizes);
  const ScalarType dtype = options.dtype().toScalarType();
  return Tensor(new __guardproof::torch::Body{static_cast<char*>(data), dtype, options.device().type(), false, 0, shape});
}

inline Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides, TensorOptions options = {}) {
  Tensor made = from_blob(data, sizes, options);
  made.body().shape = __guardproof::torch::Shape::of(sizes, strides);
  return made;
}

inline Tensor from_blob(void* data, IntArrayRef sizes, const std::function<void(void*)>&, TensorOptions options = {}) {
  return from_blob(data, sizes, options);
}

inline Tensor Tensor::new_empty(IntArrayRef sizes, TensorOptions options) const {
  return empty(sizes, this->options().merge_in(options));
}

inline Tensor Tensor::new_empty_strided(IntArrayRef sizes, IntArrayRef strides, TensorOptions options) const {
  return empty_strided(sizes, strides, this->options().merge_in(options));
}

inline const Tensor& Tensor::resize_(IntArrayRef sizes, optional<MemoryFormat> format) const {
  if (format.value_or(MemoryFormat::Contiguous) != MemoryFormat::Contiguous) GUARDPROOF_TORCH_UNMODELLED(resize_ to a format)
  if (this->sizes() == sizes && !format) return *this;
  const Shape wanted = Shape::of(sizes);
  if (shape().is_standard && wanted.count <= numel()) body().is_whole = body().is_whole && wanted.count == numel(), shape() = wanted;
  else if (body().is_whole && numel() == 0) body() = *__guardproof::torch::allocate(wanted, options());
  else GUARDPROOF_TORCH_UNMODELLED(resize_ of a view or to more elements)
  return *this;
}

inline Tensor Tensor::contiguous(MemoryFormat format) const { return is_contiguous(format) ? *this : clone(format); }

inline Tensor Tensor::to(TensorOptions options, bool, bool copies, optional<MemoryFormat> format) const {
  const TensorOptions wanted = this->options().merge_in(options);
  const MemoryFormat order = format.value_or(options.memory_format());
  if (!copies && wanted.dtype() == dtype() && wanted.device().type() == device().type()) {
    if (order == MemoryFormat::Preserve || order == suggest_memory_format()) return *this;
  }
  return empty_like(*this, wanted, order).copy_(*this);
}

#define GUARDPROOF_ROW(name)                                                       \
  inline Tensor name(GUARDPROOF_TORCH_ARGUMENTS) GUARDPROOF_TORCH_UNMODELLED(name) \
  inline Tensor& name##_out(GUARDPROOF_TORCH_ARGUMENTS) GUARDPROOF_TORCH_UNMODELLED(name##_out)
GUARDPROOF_TORCH_OPERATIONS(GUARDPROOF_ROW)
GUARDPROOF_TORCH_FUNCTIONS(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW

#define GUARDPROOF_ROW(name) \
  inline std::tuple<Tensor, Tensor> name(GUARDPROOF_TORCH_ARGUMENTS) GUARDPROOF_TORCH_UNMODELLED(name)
GUARDPROOF_TORCH_PAIR_OPERATIONS(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW
#define GUARDPROOF_ROW(name) \
  inline std::tuple<Tensor, Tensor, Tensor> name(GUARDPROOF_TORCH_ARGUMENTS) GUARDPROOF_TORCH_UNMODELLED(name)
GUARDPROOF_TORCH_TRIPLE_OPERATIONS(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW

inline bool equal(const Tensor& a, const Tensor& b) { return a.equal(b); }
inline std::vector<Tensor> unbind(const Tensor& x, int64_t dim = 0) { return x.unbind(dim); }

// The checks of ATen/TensorUtils.h.

using CheckedFrom = const char*;

struct TensorArg {
  const Tensor& tensor;
  const char* name;
  int pos;
  TensorArg(const Tensor& tensor, const char* name, int pos) : tensor(tensor), name(name), pos(pos) {}
  const Tensor* operator->() const { return &tensor; }
  const Tensor& operator*() const { return tensor; }
};

inline void checkContiguous(CheckedFrom, const TensorArg& x) { TORCH_CHECK(x->is_contiguous()); }
inline void checkDim(CheckedFrom, const TensorArg& x, int64_t dim) { TORCH_CHECK(x->dim() == dim); }
inline void checkDim(CheckedFrom, const Tensor& x, const char*, int, int64_t dim) { TORCH_CHECK(x.dim() == dim); }
inline void checkDefined(CheckedFrom, const TensorArg& x) { TORCH_CHECK(x->defined()); }
inline void checkAllDefined(CheckedFrom from, ArrayRef<TensorArg> tensors) {
  for (const TensorArg& each : tensors) checkDefined(from, each);
}
inline void checkLayout(CheckedFrom, const Tensor& x, Layout layout) { TORCH_CHECK(!x.defined() || x.layout() == layout); }
inline void checkLayout(CheckedFrom from, TensorList tensors, Layout layout) {
  for (const Tensor& each : tensors) checkLayout(from, each, layout);
}
inline void check_dim_size(const Tensor& x, int64_t rank, int64_t dim, int64_t size) { TORCH_CHECK(x.dim() == rank && x.size(dim) == size); }
inline void* maybe_data_ptr(const Tensor& x) { return x.defined() ? x.data_ptr() : nullptr; }
inline void* maybe_data_ptr(const TensorArg& x) { return maybe_data_ptr(*x); }
inline void checkDimRange(CheckedFrom, const TensorArg& x, int64_t least, int64_t end) { TORCH_CHECK(least <= x->dim() && x->dim() < end); }
inline void checkDeviceType(CheckedFrom, TensorList tensors, DeviceType type) {
  for (const Tensor& each : tensors) TORCH_CHECK(!each.defined() || each.device().type() == type);
}
inline void checkNumel(CheckedFrom, const TensorArg& x, int64_t count) { TORCH_CHECK(x->numel() == count); }
inline void checkSize(CheckedFrom, const TensorArg& x, IntArrayRef sizes) { TORCH_CHECK(x->sizes() == sizes); }
inline void checkSize(CheckedFrom, const TensorArg& x, int64_t dim, int64_t size) { TORCH_CHECK(x->size(dim) == size); }
inline void checkScalarType(CheckedFrom, const TensorArg& x, ScalarType dtype) { TORCH_CHECK(x->dtype() == dtype); }
inline void checkScalarTypes(CheckedFrom, const TensorArg& x, ArrayRef<ScalarType> dtypes) {
  for (const ScalarType each : dtypes)
    if (x->scalar_type() == each) return;
  TORCH_CHECK(false);
}
inline void checkSameDim(CheckedFrom, const TensorArg& a, const TensorArg& b) { TORCH_CHECK(a->dim() == b->dim()); }
inline void checkSameNumel(CheckedFrom, const TensorArg& a, const TensorArg& b) { TORCH_CHECK(a->numel() == b->numel()); }
inline void checkSameSize(CheckedFrom, const TensorArg& a, const TensorArg& b) { TORCH_CHECK(a->is_same_size(*b)); }
inline void checkSameType(CheckedFrom, const TensorArg& a, const TensorArg& b) { TORCH_CHECK(a->type() == b->type()); }
inline void checkSameGPU(CheckedFrom, const TensorArg& a, const TensorArg& b) { TORCH_CHECK(a->is_cuda() && b->is_cuda()); }

#define GUARDPROOF_ROW(name)                                                           \
  inline void checkAll##name(CheckedFrom from, ArrayRef<TensorArg> tensors) {          \
    const TensorArg* first = nullptr;                                                  \
    for (const TensorArg& each : tensors) {                                            \
      if (!each->defined()) continue;                                                  \
      if (first) check##name(from, *first, each);                                      \
      else first = &each;                                                              \
    }                                                                                  \
  }
GUARDPROOF_ROW(SameGPU) GUARDPROOF_ROW(SameType) GUARDPROOF_ROW(SameSize) GUARDPROOF_ROW(SameNumel)
#undef GUARDPROOF_ROW

inline void checkAllContiguous(CheckedFrom from, ArrayRef<TensorArg> tensors) {
  for (const TensorArg& each : tensors)
    if (each->defined()) checkContiguous(from, each);
}

// What an extension asks of PyTorch's global state. Each answer may go either way.
struct Context {
  void alertNotDeterministic(std::string_view) const {}
  bool deterministicAlgorithms() const { return __guardproof_any(0, 1); }
};
inline Context globalContext() { return {}; }
}  // namespace at
