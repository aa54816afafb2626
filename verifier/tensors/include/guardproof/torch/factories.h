// The functions that make tensors, and PyTorch's operators as functions.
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
GUARDPROOF_ROW(arange) GUARDPROOF_ROW(as_strided)
#undef GUARDPROOF_ROW

#define GUARDPROOF_ROW(name)                                  \
  template <class... Arguments>                               \
  auto name(const Tensor& x, const Arguments&... arguments) { \
    return x.name(arguments...);                              \
  }
GUARDPROOF_TORCH_PAIR_OPERATIONS(GUARDPROOF_ROW)
GUARDPROOF_TORCH_LIST_OPERATIONS(GUARDPROOF_ROW)
GUARDPROOF_ROW(max) GUARDPROOF_ROW(min) GUARDPROOF_ROW(equal)
#undef GUARDPROOF_ROW

// The checks of ATen/TensorUtils.h.

using CheckedFrom = const char*;

struct TensorArg {
  const Tensor& tensor;
  const char* name;
  int pos;
  const Tensor* operator->() const { return &tensor; }
  const Tensor& operator*() const { return tensor; }
};

inline void checkContiguous(CheckedFrom, const TensorArg& x) { TORCH_CHECK(x->is_contiguous()); }
inline void checkDim(CheckedFrom, const TensorArg& x, int64_t dim) { TORCH_CHECK(x->dim() == dim); }
inline void checkScalarType(CheckedFrom, const TensorArg& x, ScalarType dtype) { TORCH_CHECK(x->dtype() == dtype); }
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
GUARDPROOF_ROW(SameGPU) GUARDPROOF_ROW(SameType) GUARDPROOF_ROW(SameSize)
#undef GUARDPROOF_ROW

// What an extension asks of PyTorch's global state. Each answer may go either way.
struct Context {
  void alertNotDeterministic(std::string_view) const {}
  bool deterministicAlgorithms() const { return __guardproof_any(0, 1); }
};
inline Context globalContext() { return {}; }
}  // namespace at

namespace torch::nn::functional {
struct PadFuncOptions {
  PadFuncOptions(std::vector<int64_t>) {}
  PadFuncOptions mode(__guardproof::torch::Any) const { return *this; }
  PadFuncOptions value(double) const { return *this; }
};
using at::pad;
}  // namespace torch::nn::functional
