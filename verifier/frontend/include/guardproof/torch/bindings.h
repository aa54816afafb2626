// PYBIND11_MODULE and TORCH_LIBRARY. Each block becomes a template that is parsed and never run.
#pragma once

#include <Python.h>
#include <guardproof/torch/operations.h>

#ifndef TORCH_EXTENSION_NAME
#define TORCH_EXTENSION_NAME extension
#endif

// A scan defines this anew, so that each block is emitted and shows what it registers.
#ifndef GUARDPROOF_TORCH_KEEP
#define GUARDPROOF_TORCH_KEEP(block)
#endif

#define GUARDPROOF_TORCH_NAMED_BLOCK(block, variable) \
  template <class Registry>                           \
  static void block(Registry&);                       \
  GUARDPROOF_TORCH_KEEP(block)                        \
  template <class Registry>                           \
  static void block(Registry& variable)
#define GUARDPROOF_TORCH_BLOCK(variable) \
  GUARDPROOF_TORCH_NAMED_BLOCK(C10_ANONYMOUS_VARIABLE(guardproof_registration_), variable)
#define PYBIND11_MODULE(name, variable, ...) GUARDPROOF_TORCH_BLOCK(variable)
#define TORCH_LIBRARY(name, variable) GUARDPROOF_TORCH_BLOCK(variable)
#define TORCH_LIBRARY_FRAGMENT(name, variable) GUARDPROOF_TORCH_BLOCK(variable)
#define TORCH_LIBRARY_IMPL(name, key, variable) GUARDPROOF_TORCH_BLOCK(variable)
#define TORCH_FN(...) (__VA_ARGS__)
#define TORCH_SELECTIVE_NAME(name) name
#define TORCH_SELECTIVE_SCHEMA(schema) schema

namespace __guardproof::torch {
// A registered lambda as a plain function. One that holds captured values is only made to be emitted.
template <class Lambda, class Result, class... Parameters>
Result thunk(Parameters... arguments) {
  if constexpr (std::is_empty_v<Lambda>) {
    char closure;
    return reinterpret_cast<Lambda&>(closure)(static_cast<Parameters&&>(arguments)...);
  } else {
    auto emitted = &Lambda::operator();
    unmodelled("a lambda's captures");
  }
}
template <class Lambda, class Result, class... Parameters>
auto thunk_for(Result (Lambda::*)(Parameters...) const) { return thunk<Lambda, Result, Parameters...>; }
template <class Lambda, class Result, class... Parameters>
auto thunk_for(Result (Lambda::*)(Parameters...)) { return thunk<Lambda, Result, Parameters...>; }
template <class Lambda>
auto emit(int) -> decltype(void(thunk_for(&Lambda::operator()))) { thunk_for(&Lambda::operator()); }
template <class>
void emit(long) {}

// Takes whatever is registered, wherever a module is passed by its type.
struct Registry {
  Registry(GUARDPROOF_TORCH_ARGUMENTS) {}
  template <class Function>
  Registry(const char*, Function&&) { emit<std::decay_t<Function>>(0); }
  Registry& operator=(Any) { return *this; }
  Registry& operator=(const char*) { return *this; }
  template <class Own>
  Registry& class_(Any) { return *this; }
  Registry& operator[](Any) { return *this; }
  template <class Type>
  Type cast() const GUARDPROOF_TORCH_UNMODELLED(value of a Python object)
#define GUARDPROOF_ROW(name)                 \
  template <class... Arguments>              \
  Registry& name(Arguments&&...) {           \
    (emit<std::decay_t<Arguments>>(0), ...); \
    return *this;                            \
  }
  GUARDPROOF_ROW(attr) GUARDPROOF_ROW(def) GUARDPROOF_ROW(def_property) GUARDPROOF_ROW(def_property_readonly)
  GUARDPROOF_ROW(def_readonly) GUARDPROOF_ROW(def_readwrite) GUARDPROOF_ROW(def_static) GUARDPROOF_ROW(def_submodule)
  GUARDPROOF_ROW(doc) GUARDPROOF_ROW(export_values) GUARDPROOF_ROW(impl) GUARDPROOF_ROW(noconvert)
  GUARDPROOF_ROW(append) GUARDPROOF_ROW(none) GUARDPROOF_ROW(op) GUARDPROOF_ROW(value) GUARDPROOF_ROW(add_object)
  GUARDPROOF_ROW(def_buffer) GUARDPROOF_ROW(def_cast) GUARDPROOF_ROW(def_pickle) GUARDPROOF_ROW(def_property_static)
  GUARDPROOF_ROW(def_property_readonly_static) GUARDPROOF_ROW(def_readonly_static) GUARDPROOF_ROW(def_readwrite_static)
  GUARDPROOF_ROW(fallback) GUARDPROOF_ROW(finalize) GUARDPROOF_ROW(set_python_module) GUARDPROOF_ROW(impl_abstract_pystub)
#undef GUARDPROOF_ROW
  static Registry import(Any) GUARDPROOF_TORCH_UNMODELLED(import of a Python module)
};

template <class...>
struct RegistryOf : Registry {
  using Registry::Registry;
};
}  // namespace __guardproof::torch

namespace pybind11 {
// Python's objects, and the attributes of a registration.
#define GUARDPROOF_ROW(name) using name = __guardproof::torch::Registry;
GUARDPROOF_ROW(args) GUARDPROOF_ROW(arithmetic) GUARDPROOF_ROW(arg_v) GUARDPROOF_ROW(bool_) GUARDPROOF_ROW(buffer)
GUARDPROOF_ROW(buffer_protocol) GUARDPROOF_ROW(bytearray) GUARDPROOF_ROW(bytes) GUARDPROOF_ROW(capsule)
GUARDPROOF_ROW(cpp_function) GUARDPROOF_ROW(dict) GUARDPROOF_ROW(doc) GUARDPROOF_ROW(dynamic_attr)
GUARDPROOF_ROW(ellipsis) GUARDPROOF_ROW(float_) GUARDPROOF_ROW(frozenset) GUARDPROOF_ROW(function)
GUARDPROOF_ROW(gil_scoped_acquire) GUARDPROOF_ROW(gil_scoped_release) GUARDPROOF_ROW(handle) GUARDPROOF_ROW(int_)
GUARDPROOF_ROW(is_final) GUARDPROOF_ROW(is_method) GUARDPROOF_ROW(is_operator) GUARDPROOF_ROW(iterable)
GUARDPROOF_ROW(iterator) GUARDPROOF_ROW(kw_only) GUARDPROOF_ROW(kwargs) GUARDPROOF_ROW(list) GUARDPROOF_ROW(memoryview)
GUARDPROOF_ROW(metaclass) GUARDPROOF_ROW(mod_gil_not_used) GUARDPROOF_ROW(module) GUARDPROOF_ROW(module_)
GUARDPROOF_ROW(module_local) GUARDPROOF_ROW(multiple_inheritance) GUARDPROOF_ROW(name) GUARDPROOF_ROW(none)
GUARDPROOF_ROW(object) GUARDPROOF_ROW(pickle) GUARDPROOF_ROW(pos_only) GUARDPROOF_ROW(prepend) GUARDPROOF_ROW(scope)
GUARDPROOF_ROW(sequence) GUARDPROOF_ROW(set) GUARDPROOF_ROW(sibling) GUARDPROOF_ROW(slice) GUARDPROOF_ROW(str)
GUARDPROOF_ROW(tuple) GUARDPROOF_ROW(weakref)
#undef GUARDPROOF_ROW

struct builtin_exception : std::runtime_error {
  using std::runtime_error::runtime_error;
  builtin_exception() : std::runtime_error("") {}
};
#define GUARDPROOF_ROW(name) struct name : builtin_exception { using builtin_exception::builtin_exception; };
GUARDPROOF_ROW(attribute_error) GUARDPROOF_ROW(buffer_error) GUARDPROOF_ROW(cast_error) GUARDPROOF_ROW(import_error)
GUARDPROOF_ROW(index_error) GUARDPROOF_ROW(key_error) GUARDPROOF_ROW(reference_cast_error)
GUARDPROOF_ROW(stop_iteration) GUARDPROOF_ROW(type_error) GUARDPROOF_ROW(value_error)
#undef GUARDPROOF_ROW

struct arg {
  explicit arg(const char*) {}
  template <class Default>
  arg operator=(const Default&) const { return *this; }
  arg noconvert(bool = true) const { return *this; }
  arg none(bool = true) const { return *this; }
};

template <class... Types>
using class_ = __guardproof::torch::RegistryOf<Types...>;
template <class... Types>
using enum_ = class_<Types...>;
template <class... Types>
using call_guard = class_<Types...>;
template <class... Types>
using init = class_<Types...>;
template <class... Types>
using init_alias = class_<Types...>;
template <class... Types>
using native_enum = class_<Types...>;
template <class... Types>
using register_exception = class_<Types...>;
template <class... Types>
using implicitly_convertible = class_<Types...>;
template <size_t, size_t>
using keep_alive = class_<>;

inline constexpr std::true_type const_{};
template <class... Parameters, class Result>
constexpr auto overload_cast(Result (*function)(Parameters...)) { return function; }
template <class... Parameters, class Result, class Own>
constexpr auto overload_cast(Result (Own::*method)(Parameters...)) { return method; }
template <class... Parameters, class Result, class Own>
constexpr auto overload_cast(Result (Own::*method)(Parameters...) const, std::true_type) { return method; }

// As in `.def(py::self == py::self)`.
inline constexpr struct Self {
  constexpr Self operator-() const { return {}; }
#define GUARDPROOF_ROW(op) \
  template <class Other>   \
  constexpr Self operator op(const Other&) const { return {}; }
  GUARDPROOF_ROW(==) GUARDPROOF_ROW(!=) GUARDPROOF_ROW(<) GUARDPROOF_ROW(<=) GUARDPROOF_ROW(>) GUARDPROOF_ROW(>=)
  GUARDPROOF_ROW(+) GUARDPROOF_ROW(-) GUARDPROOF_ROW(*) GUARDPROOF_ROW(/) GUARDPROOF_ROW(&) GUARDPROOF_ROW(|)
  GUARDPROOF_ROW(+=) GUARDPROOF_ROW(-=) GUARDPROOF_ROW(*=) GUARDPROOF_ROW(/=)
#undef GUARDPROOF_ROW
} self;

inline tuple make_tuple(GUARDPROOF_TORCH_ARGUMENTS) { return {}; }
inline object cast(__guardproof::torch::Any) { return {}; }

enum class return_value_policy {
  automatic, automatic_reference, take_ownership, copy, move, reference, reference_internal
};

namespace literals {
inline arg operator""_a(const char* name, size_t) { return arg(name); }
}  // namespace literals
}  // namespace pybind11

namespace py = pybind11;

namespace c10 {
// An operator that is found by its name has no source here.
struct Dispatcher {
  template <class Function>
  struct Typed;
  template <class Result, class... Parameters>
  struct Typed<Result(Parameters...)> {
    Result call(Parameters...) const GUARDPROOF_TORCH_UNMODELLED(dispatcher)
  };

  static Dispatcher singleton() { return {}; }
  Dispatcher findSchemaOrThrow(const char*, const char*) const { return {}; }
  template <class Function>
  Typed<Function> typed() const { return {}; }
};

enum class DispatchKey { CPU, CUDA, HIP, Meta, Autocast, Autograd, AutogradCUDA, CompositeExplicitAutograd };
}

namespace at {
enum class Tag { flexible_layout, needs_exact_strides, needs_fixed_stride_order, pt2_compliant_tag };
}

namespace torch {
using Library = __guardproof::torch::Registry;
using RegisterOperators = Library;
using pybind11::class_;
using pybind11::init;
struct CustomClassHolder {};
template <class Function>
Function&& dispatch(__guardproof::torch::Any, Function&& function) { return static_cast<Function&&>(function); }
struct CppFunction {
  template <class Function>
  static Function&& makeFromUnboxedFunction(Function&& function) { return static_cast<Function&&>(function); }
  static CppFunction makeFallthrough() { return {}; }
};
template <class Function>
Function&& wrap_pybind_function(Function&& function) { return static_cast<Function&&>(function); }
}  // namespace torch
