// c10's macros and containers, and the standard headers that extensions get through PyTorch's.
#pragma once

#include <guardproof/torch/errors.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#if defined(__HIP__) && !defined(USE_ROCM)
#define USE_ROCM 1
#endif

#define TORCH_VERSION_MAJOR 2
#define TORCH_VERSION_MINOR 8
#define TORCH_VERSION_PATCH 0
#define TORCH_ABI_VERSION (((0ULL + TORCH_VERSION_MAJOR) << 56) | ((0ULL + TORCH_VERSION_MINOR) << 48))
#define TORCH_API
#define C10_API
#define C10_EXPORT
#define C10_HOST
#define C10_DEVICE GUARDPROOF_DEVICE
#define C10_HOST_DEVICE GUARDPROOF_BOTH
#define C10_ALWAYS_INLINE inline
#define C10_NOINLINE
#define C10_UNUSED [[maybe_unused]]
#define C10_NODISCARD [[nodiscard]]
#define C10_RESTRICT __restrict
#define C10_LIKELY(condition) (static_cast<bool>(condition))
#define C10_UNLIKELY(condition) (static_cast<bool>(condition))
#define C10_WARP_SIZE GUARDPROOF_WARP
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads)
#define C10_STRINGIZE_IMPL(text) #text
#define C10_STRINGIZE(text) C10_STRINGIZE_IMPL(text)
#define C10_CONCATENATE_IMPL(a, b) a##b
#define C10_CONCATENATE(a, b) C10_CONCATENATE_IMPL(a, b)
#define C10_ANONYMOUS_VARIABLE(prefix) C10_CONCATENATE(prefix, __COUNTER__)
#define C10_LAUNCH_BOUNDS_0 __launch_bounds__(256)
#define C10_MAX_THREADS_PER_BLOCK(threads) ((threads) <= 1024 ? (threads) : 256)
#define C10_LOG_API_USAGE_ONCE(...)
#define TORCH_CUDA_CPP_API
#define TORCH_CUDA_CU_API
#define RECORD_FUNCTION(...)

namespace c10 {
using std::make_optional;
using std::nullopt;
using std::nullopt_t;
using std::optional;
using std::string_view;

template <class Item>
class ArrayRef {
 public:
  using value_type = Item;
  using iterator = const Item*;
  using const_iterator = const Item*;

  constexpr ArrayRef() = default;
  constexpr ArrayRef(const Item& only) : __items_(&only), size_(1) {}
  constexpr ArrayRef(const Item* items, size_t size) : __items_(items), size_(size) {}
  constexpr ArrayRef(const Item* begin, const Item* end) : __items_(begin), size_(end - begin) {}
  constexpr ArrayRef(const std::initializer_list<Item>& items) : ArrayRef(items.begin(), items.size()) {}
  ArrayRef(const std::vector<Item>& items) : ArrayRef(items.data(), items.size()) {}
  template <size_t count>
  constexpr ArrayRef(const std::array<Item, count>& items) : ArrayRef(items.data(), count) {}
  template <size_t count>
  constexpr ArrayRef(const Item (&items)[count]) : __items_(items), size_(count) {}

  constexpr size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr const Item* data() const { return __items_; }
  constexpr iterator begin() const { return __items_; }
  constexpr iterator end() const { return __items_ + size_; }
  constexpr iterator cbegin() const { return begin(); }
  constexpr iterator cend() const { return end(); }
  constexpr auto rbegin() const { return std::make_reverse_iterator(end()); }
  constexpr auto rend() const { return std::make_reverse_iterator(begin()); }
  constexpr const Item& operator[](size_t index) const { return __items_[index]; }
  const Item& front() const { return at(0); }
  const Item& back() const { return empty() ? at(0) : at(size_ - 1); }
  ArrayRef slice(size_t start) const { return slice(start, start <= size_ ? size_ - start : 0); }
  std::vector<Item> vec() const { return std::vector<Item>(begin(), end()); }

  const Item& at(size_t index) const {
    TORCH_CHECK(index < size_);
    return __items_[index];
  }

  ArrayRef slice(size_t start, size_t count) const {
    TORCH_CHECK(start <= size_ && count <= size_ - start);
    return {__items_ + start, count};
  }

  bool equals(ArrayRef other) const {
    if (size_ != other.size_) return false;
    bool same = true;
    for (size_t index = 0; index < size_; ++index) same = same && __items_[index] == other[index];
    return same;
  }

  friend bool operator==(ArrayRef a, ArrayRef b) { return a.equals(b); }
  friend bool operator!=(ArrayRef a, ArrayRef b) { return !a.equals(b); }
  friend std::ostream& operator<<(std::ostream& stream, ArrayRef) { return stream; }

 private:
  const Item* __items_ = nullptr;
  size_t size_ = 0;
};

template <class Item, unsigned = 0>
struct SmallVector : std::vector<Item> {
  using std::vector<Item>::vector;
  SmallVector() = default;
  SmallVector(ArrayRef<Item> items) : std::vector<Item>(items.begin(), items.end()) {}
  template <class Iterator, class = decltype(*Iterator())>
  void append(Iterator first, Iterator last) {
    for (; first != last; ++first) this->push_back(*first);
  }
  void append(size_t count, const Item& item) { this->insert(this->end(), count, item); }
  void append(ArrayRef<Item> items) { append(items.begin(), items.end()); }
  void append(std::initializer_list<Item> items) { append(items.begin(), items.end()); }
  const Item& get(size_t index) const { return this->at(index); }
  std::vector<Item> vec() const { return *this; }
};

template <class Item>
using List = SmallVector<Item>;
template <class Key, class Value>
using Dict = std::unordered_map<Key, Value>;
using DimVector = SmallVector<int64_t>;
using IntArrayRef = ArrayRef<int64_t>;
using IntList = IntArrayRef;
using SymInt = int64_t;
using SymIntArrayRef = IntArrayRef;
using OptionalIntArrayRef = optional<IntArrayRef>;

// It always holds a copy, since what it is used for is a handle.
template <class Handle>
struct MaybeOwned {
  Handle handle;
  static MaybeOwned borrowed(const Handle& handle) { return {handle}; }
  static MaybeOwned owned(const Handle& handle) { return {handle}; }
  const Handle& operator*() const { return handle; }
  const Handle* operator->() const { return &handle; }
};

template <class Integer>
struct integer_range {
  struct iterator {
    Integer value;
    constexpr Integer operator*() const { return value; }
    constexpr void operator++() { ++value; }
    constexpr bool operator!=(iterator last) const { return value < last.value; }
  };

  Integer first, last;
  constexpr iterator begin() const { return {first}; }
  constexpr iterator end() const { return {last}; }
};

template <class First, class Integer>
constexpr integer_range<Integer> irange(First first, Integer last) {
  return {static_cast<Integer>(first), last};
}

template <class Integer>
constexpr integer_range<Integer> irange(Integer last) {
  return {0, last};
}

template <class Iterator>
int64_t multiply_integers(Iterator begin, Iterator end) {
  int64_t product = 1;
  for (; begin != end; ++begin) product *= *begin;
  return product;
}

template <class Integers>
int64_t multiply_integers(const Integers& integers) {
  return multiply_integers(integers.begin(), integers.end());
}

inline int64_t size_to_dim_(int dim, IntArrayRef sizes) { return multiply_integers(sizes.slice(0, dim)); }
inline int64_t size_from_dim_(int dim, IntArrayRef sizes) { return multiply_integers(sizes.slice(dim)); }

template <class Target>
using intrusive_ptr = std::shared_ptr<Target>;
template <class Target, class... Arguments>
intrusive_ptr<Target> make_intrusive(Arguments&&... arguments) {
  return std::make_shared<Target>(std::forward<Arguments>(arguments)...);
}

template <class To, class From>
C10_HOST_DEVICE To convert(From value) { return static_cast<To>(value); }
template <class Type>
C10_HOST_DEVICE Type load(const Type* address) { return *address; }

inline int64_t maybe_wrap_dim(int64_t dim, int64_t rank, bool wraps_scalar = true) {
  if (rank == 0 && wraps_scalar) rank = 1;
  TORCH_CHECK(-rank <= dim && dim < rank);
  return dim < 0 ? dim + rank : dim;
}
}  // namespace c10

namespace at {
using namespace c10;
}

namespace torch {
using namespace at;
}
