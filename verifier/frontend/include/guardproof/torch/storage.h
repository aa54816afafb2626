// What a Tensor points to, and the operations that allocate or touch its elements.
//
// Nothing is ever freed, so no reference count runs and the sizes of a replaced tensor stay readable.
#pragma once

#include <guardproof/torch/shape.h>

namespace __guardproof::torch {
using c10::ScalarType;

struct Body {
  char* data;  // the first element
  ScalarType dtype;
  c10::DeviceType device;
  bool is_whole;   // it has every element of its buffer, so touching its span touches no other tensor's
  int64_t offset;  // of `data` in what was allocated, in elements
  Shape shape;

  int64_t width() const { return static_cast<int64_t>(c10::elementSize(dtype)); }
  int64_t span_bytes() const { return shape.span() * width(); }
  bool owns_span() const { return is_whole || shape.is_contiguous(); }
  char* element(int64_t number) const { return data + shape.offset_of(number) * width(); }
  void advance(int64_t elements) { data += elements * width(), offset += elements, is_whole = false; }
};

// Buffers of the spec that stand for what the entry allocates, by the number of the allocation.
constexpr int max_reserved = 32;
inline const Body* reserved[max_reserved];
inline int allocations = 0, last_reserved = 0;

inline char* reserved_for(const Body& wanted) {
  if (allocations >= last_reserved) return nullptr;
  const Body* declared = reserved[allocations++];
  if (declared && (declared->dtype != wanted.dtype || declared->shape.count != wanted.shape.span()))
    unmodelled("an allocation whose dtype or size is not what the spec gives it");
  return declared ? declared->data : nullptr;
}

inline Body* allocate(const Shape& shape, c10::TensorOptions options) {
  const c10::DeviceType device = options.device().type();
  if (device != c10::kCPU && device != c10::kCUDA) unmodelled("a tensor on this kind of device");
  Body* body = new Body{nullptr, options.dtype().toScalarType(), device, true, 0, shape};
  const int64_t bytes = checked_product(shape.span(), body->width());
  body->data = reserved_for(*body);
  if (!body->data) body->data = static_cast<char*>(__guardproof_allocate(bytes));
  if (device == c10::kCUDA) __guardproof_lies_in(body->data, __guardproof_device_memory);
  else __guardproof_lies_in(body->data, options.pinned_memory() ? __guardproof_pinned_memory : __guardproof_host_memory);
  return body;
}

inline void set_bytes(const Body& body, int byte) {
  if (body.owns_span()) return (void)__builtin_memset(body.data, byte, body.span_bytes());
  for (int64_t number = 0; number < body.shape.count; ++number)
    __builtin_memset(body.element(number), byte, body.width());
}

// Every element is written, and the verifier knows nothing of its value. A replay writes zeros.
inline void write_unknown(const Body& body) { set_bytes(body, static_cast<int>(__guardproof_any(0, 1))); }

inline void read_all(const Body& body) {
  if (body.owns_span())
    return (void)__builtin_memcpy(__guardproof_allocate(body.span_bytes()), body.data, body.span_bytes());
  char scratch[16];
  for (int64_t number = 0; number < body.shape.count; ++number)
    __builtin_memcpy(scratch, body.element(number), body.width());
}

// The verifier follows what is stored in these, since they may be indices.
constexpr bool holds_indices(ScalarType dtype) { return dtype == c10::kInt || dtype == c10::kLong; }

inline int64_t integer_at(const Body& body, int64_t offset) {
  if (body.dtype == c10::kInt) return reinterpret_cast<const int*>(body.data)[offset];
  return reinterpret_cast<const int64_t*>(body.data)[offset];
}

// Stores `value(number)` in each element.
template <class Value>
void generate(const Body& body, Value value) {
  if (!holds_indices(body.dtype)) return write_unknown(body);
  for (int64_t number = 0; number < body.shape.count; ++number) {
    const int64_t offset = body.shape.offset_of(number);
    if (body.dtype == c10::kInt) reinterpret_cast<int*>(body.data)[offset] = static_cast<int>(value(number));
    else reinterpret_cast<int64_t*>(body.data)[offset] = value(number);
  }
}

// Each element becomes one of the source's, so that what holds of all those still holds.
inline void pick_elements(const Body& to, const Body& from) {
  if (!holds_indices(from.dtype) || !to.shape.is_standard) return write_unknown(to);
  const int64_t last = from.shape.span() - 1;
  generate(to, [&](int64_t) { return integer_at(from, __guardproof_any(0, last)); });
}

inline void fill(const Body& body, c10::Scalar value) {
  if (!c10::isIntegralType(body.dtype, true) || !value.isIntegral()) return write_unknown(body);
  if (value.toLong() == 0) return set_bytes(body, 0);
  switch (body.dtype) {
    case c10::kBool: return set_bytes(body, 1);
    case c10::kInt: value.toInt(); break;  // refuses what does not fit
    case c10::kLong: break;
    default: return write_unknown(body);
  }
  const int64_t each = value.toLong();
  each == -1 ? set_bytes(body, 0xff) : generate(body, [&](int64_t) { return each; });
}

inline void copy(const Body& to, const Body& from) {
  const int extra = to.shape.rank - from.shape.rank;
  if (extra < 0) unmodelled("a copy into a tensor of fewer dimensions");
  for (int dim = 0; dim < from.shape.rank; ++dim)
    require(from.shape.sizes[dim] == to.shape.sizes[extra + dim] || from.shape.sizes[dim] == 1);
  if (to.shape.count == 0) return;
  if (to.shape.is_standard && from.shape.is_standard && to.shape.count == from.shape.count) {
    if (holds_indices(to.dtype) && holds_indices(from.dtype))
      return generate(to, [&](int64_t number) { return integer_at(from, number); });
    if (to.dtype == from.dtype) return (void)__builtin_memmove(to.data, from.data, to.span_bytes());
  }
  read_all(from);
  pick_elements(to, from);
}

inline c10::Scalar only_element(const Body& body) {
  require(body.shape.count == 1);
  switch (body.dtype) {
#define GUARDPROOF_ROW(name) \
  case c10::k##name: return *reinterpret_cast<c10::impl::ScalarTypeToCPPTypeT<c10::k##name>*>(body.data);
    GUARDPROOF_ROW(Bool) GUARDPROOF_ROW(Byte) GUARDPROOF_ROW(Char) GUARDPROOF_ROW(Short) GUARDPROOF_ROW(Int)
    GUARDPROOF_ROW(Long) GUARDPROOF_ROW(UInt16) GUARDPROOF_ROW(UInt32) GUARDPROOF_ROW(Half)
    GUARDPROOF_ROW(BFloat16) GUARDPROOF_ROW(Float) GUARDPROOF_ROW(Double)
#undef GUARDPROOF_ROW
    default: unmodelled("item() of this dtype");
  }
}
}  // namespace __guardproof::torch
