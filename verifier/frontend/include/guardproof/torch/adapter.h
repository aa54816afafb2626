// What a check and a replay build an entry's objects from.
#pragma once

#include <guardproof/torch/factories.h>

namespace __guardproof::torch {
template <class Function>
struct parts;

template <class Result, class... Parameters, bool never_throws>
struct parts<Result (*)(Parameters...) noexcept(never_throws)> {
  using result = Result;
  using parameters = std::tuple<Parameters...>;
};

template <class Function>
using result = typename parts<Function>::result;
template <class Function, size_t number>
using parameter = std::tuple_element_t<number, typename parts<Function>::parameters>;

template <class Type>
struct contents {
  using type = Type;
};

template <class Type>
struct contents<std::optional<Type>> {
  using type = std::remove_cv_t<Type>;
};

// A parameter's type without its reference and its std::optional.
template <class Parameter>
using value_of = typename contents<std::decay_t<Parameter>>::type;

// A list of integers that outlives the call, as an IntArrayRef needs.
struct Items {
  int64_t* first;
  size_t count;
};

inline Items items(std::initializer_list<int64_t> values) {
  Items kept{new int64_t[values.size()], 0};
  for (int64_t value : values) kept.first[kept.count++] = value;
  return kept;
}

// The same for a list of tensors.
template <class Item>
const std::vector<Item>* kept(std::vector<Item> items) {
  return new std::vector<Item>(std::move(items));
}

template <class Parameter, class Item>
std::decay_t<Parameter> pass(const std::vector<Item>* items) {
  return value_of<Parameter>(*items);
}

template <class Parameter>
std::decay_t<Parameter> pass() {
  return {};
}

template <class Parameter, class Value>
std::decay_t<Parameter> pass(Value value) {
  if constexpr (std::is_same_v<Value, Items>) return value_of<Parameter>(value.first, value.first + value.count);
  else return value_of<Parameter>(value);
}

template <class Parameter, class Value>
std::decay_t<Parameter> pass(bool is_given, Value value) {
  return is_given ? pass<Parameter>(value) : pass<Parameter>();
}

// The spec's assumptions make these numbers consistent, so nothing is computed or checked here.
inline at::Tensor declared(void* data, ScalarType dtype, c10::DeviceType device, IntArrayRef sizes, IntArrayRef strides,
                           int64_t count, bool is_contiguous) {
  Body* body = new Body{static_cast<char*>(data), dtype, device, true, 0, {}};
  Shape& shape = body->shape;
  shape.rank = static_cast<int>(sizes.size()), shape.count = count, shape.is_standard = is_contiguous;
  for (int dim = 0; dim < shape.rank; ++dim) shape.sizes[dim] = sizes.begin()[dim], shape.strides[dim] = strides.begin()[dim];
  return at::Tensor(body);
}

// Storage is aligned to 256 bytes, so a tensor that is not is a slice of it.
inline at::Tensor sliced(at::Tensor tensor) {
  Body& body = tensor.body();
  body.offset = static_cast<int64_t>(reinterpret_cast<uintptr_t>(body.data) % 256) / body.width();
  return tensor;
}

inline void reserve(int number, at::Tensor tensor) {
  reserved[number - 1] = &tensor.body();
  allocations = 0, last_reserved = std::max(last_reserved, number);
}

inline void check_reserved(int number) {
  if (allocations < number) unmodelled("a return before an allocation that the spec declares");
}
}  // namespace __guardproof::torch
