// Custom autograd functions. `apply` runs the forward pass, and nothing runs the backward one.
#pragma once

#include <guardproof/torch/tensor.h>

namespace c10 {
// What a forward pass saves for the backward one.
struct IValue {
  IValue(::__guardproof::torch::Any = {}) {}
  template <class Type>
  IValue& operator=(const Type&) { return *this; }
  template <class Type>
  Type to() const GUARDPROOF_TORCH_UNMODELLED(IValue)
  template <class Own>
  intrusive_ptr<Own> toCustomClass() const { return to<intrusive_ptr<Own>>(); }
#define GUARDPROOF_ROW(name, ...) \
  __VA_ARGS__ name() const { return to<__VA_ARGS__>(); }
  GUARDPROOF_ROW(isNone, bool) GUARDPROOF_ROW(toBool, bool) GUARDPROOF_ROW(toDouble, double)
  GUARDPROOF_ROW(toInt, int64_t) GUARDPROOF_ROW(toSymInt, int64_t) GUARDPROOF_ROW(toScalar, Scalar)
  GUARDPROOF_ROW(toScalarType, ScalarType) GUARDPROOF_ROW(toStringRef, std::string) GUARDPROOF_ROW(toTensor, at::Tensor)
  GUARDPROOF_ROW(toIntList, List<int64_t>) GUARDPROOF_ROW(toIntVector, std::vector<int64_t>)
  GUARDPROOF_ROW(toList, List<IValue>)
#undef GUARDPROOF_ROW
};
}  // namespace c10

namespace torch::autograd {
using Variable = at::Tensor;
using variable_list = std::vector<Variable>;
using tensor_list = variable_list;

inline bool any_variable_requires_grad(const variable_list&) { return __guardproof_any(0, 1); }

struct AutogradContext {
  struct {
    c10::IValue operator[](::__guardproof::torch::Any) const { return {}; }
  } saved_data;

  void save_for_backward(const variable_list&) {}
  void mark_dirty(const variable_list&) {}
  void mark_non_differentiable(const variable_list&) {}
  void set_materialize_grads(bool) {}
  variable_list get_saved_variables() const GUARDPROOF_TORCH_UNMODELLED(saved variables)
  bool needs_input_grad(size_t) const { return __guardproof_any(0, 1); }
};

template <class Own>
struct Function {
  template <class... Arguments>
  static auto apply(Arguments&&... arguments) {
    AutogradContext context;
    return Own::forward(&context, std::forward<Arguments>(arguments)...);
  }

 private:
  // Has clang emit `backward`, which only autograd calls, so that a scan finds it.
  [[gnu::used]] static void keep_backward() { backward_of<Own>(0); }
  template <class Type>
  static auto backward_of(int) -> decltype(&Type::backward) { return &Type::backward; }
  template <class>
  static void backward_of(long) {}
};
}  // namespace torch::autograd
