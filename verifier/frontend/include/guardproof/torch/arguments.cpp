// Builds the objects that a check passes to an entry. It is linked with the user's source, so that
// one compilation serves every shape and dtype. Each function returns the size of what it built.
#include <guardproof/torch/adapter.h>

using namespace __guardproof::torch;

namespace {
template <class Value>
size_t put(void* place, Value value) {
  new (place) Value(std::move(value));
  return sizeof(Value);
}

template <class Item, class From>
size_t put_list(void* place, const From* first, size_t count, bool is_view) {
  if (!is_view) return put(place, std::vector<Item>(first, first + count));
  const auto* kept = new std::vector<Item>(first, first + count);
  return put(place, c10::ArrayRef<Item>(kept->data(), count));
}
}  // namespace

struct GuardproofElements {
#define GUARDPROOF_ROW(Type, name, number) Type* name;
  GUARDPROOF_TORCH_DTYPES(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW
};

extern "C" {
// Only its parameters' types are read.
void guardproof_types(GuardproofElements*, ScalarType, c10::DeviceType) {}

// `numbers` has the count of elements, the sizes and the strides.
size_t guardproof_tensor(void* place, void* data, ScalarType dtype, c10::DeviceType device, const int64_t* numbers,
                         size_t rank, bool is_contiguous, bool is_slice) {
  const int64_t* sizes = numbers + 1;
  const at::Tensor made = declared(data, dtype, device, {sizes, rank}, {sizes + rank, rank}, *numbers, is_contiguous);
  return put(place, is_slice ? sliced(made) : made);
}

void guardproof_drop_if_null(at::Tensor* tensor, bool* is_given, void* data) {
  *is_given = data != nullptr;
  if (!data) tensor->reset();
}

void guardproof_reserve(int number, at::Tensor* tensor) { reserve(number, *tensor); }
void guardproof_check_reserved(int number) { check_reserved(number); }

size_t guardproof_text(void* place, const char* text, size_t count, bool is_view) {
  return is_view ? put(place, std::string_view(text, count)) : put(place, std::string(text, count));
}

size_t guardproof_int_scalar(void* place, int64_t value) { return put(place, c10::Scalar(value)); }
size_t guardproof_float_scalar(void* place, double value) { return put(place, c10::Scalar(value)); }

size_t guardproof_ints(void* place, const int64_t* first, size_t count, bool is_view) {
  return put_list<int>(place, first, count, is_view);
}

size_t guardproof_longs(void* place, const int64_t* first, size_t count, bool is_view) {
  return put_list<int64_t>(place, first, count, is_view);
}

size_t guardproof_tensors(void* place, const at::Tensor* first, size_t count, bool is_view) {
  return put_list<at::Tensor>(place, first, count, is_view);
}

size_t guardproof_tensor_lists(void* place, const std::vector<at::Tensor>* first, size_t count, bool is_view) {
  return put_list<std::vector<at::Tensor>>(place, first, count, is_view);
}
}
