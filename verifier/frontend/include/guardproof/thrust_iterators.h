// Thrust's tuples, pointers, vectors and fancy iterators.
#pragma once

#include <functional>
#include <iterator>
#include <tuple>
#include <vector>

namespace thrust {
using std::advance, std::distance, std::get, std::make_pair, std::max, std::min, std::pair, std::swap;
using std::make_reverse_iterator, std::reverse_iterator, std::iterator_traits, std::tuple_element, std::tuple_size;
using std::divides, std::minus, std::modulus, std::multiplies, std::negate, std::plus;
using std::equal_to, std::greater, std::greater_equal, std::less, std::less_equal, std::not_equal_to;
using std::bit_and, std::bit_or, std::bit_xor, std::logical_and, std::logical_not, std::logical_or;

#define GUARDPROOF_ROW(name, second_wins)                                                  \
  template <class = void>                                                                  \
  struct name {                                                                            \
    template <class _Type>                                                                 \
    constexpr _Type operator()(const _Type& a, const _Type& b) const { return second_wins ? b : a; } \
  };
GUARDPROOF_ROW(maximum, a < b) GUARDPROOF_ROW(minimum, b < a)
#undef GUARDPROOF_ROW

template <class = void>
struct identity {
  template <class _Type>
  constexpr _Type operator()(const _Type& value) const { return value; }
};

template <class _Argument, class _Result>
struct unary_function {
  using argument_type = _Argument;
  using result_type = _Result;
};

template <class, class, class _Result>
struct binary_function {
  using result_type = _Result;
};

// std::tuple, but with assignments that device code may call before C++20.
template <class... _Items>
struct tuple : std::tuple<_Items...> {
  tuple() = default;
  constexpr tuple(const _Items&... items) : std::tuple<_Items...>(items...) {}
  template <class... _Others>
  constexpr tuple(const std::tuple<_Others...>& other) : std::tuple<_Items...>(other) {}
  tuple(const tuple&) = default;
  GUARDPROOF_INLINE tuple& operator=(const tuple& other) { return assign(other, std::index_sequence_for<_Items...>()); }
  template <class... _Others>
  GUARDPROOF_INLINE tuple& operator=(const std::tuple<_Others...>& other) {
    return assign(other, std::index_sequence_for<_Items...>());
  }

 private:
  template <class _Other, size_t... place>
  GUARDPROOF_INLINE tuple& assign(const _Other& other, std::index_sequence<place...>) {
    return ((std::get<place>(*this) = std::get<place>(other)), ...), *this;
  }
};

template <class... _Items>
constexpr tuple<_Items...> make_tuple(_Items... items) { return tuple<_Items...>(items...); }
template <class... _Items>
constexpr tuple<_Items&...> tie(_Items&... items) { return tuple<_Items&...>(items...); }
}  // namespace thrust

template <class... _Items>
struct std::tuple_size<thrust::tuple<_Items...>> : std::tuple_size<std::tuple<_Items...>> {};
template <size_t place, class... _Items>
struct std::tuple_element<place, thrust::tuple<_Items...>> : std::tuple_element<place, std::tuple<_Items...>> {};

namespace __guardproof {
// Whether an argument of an algorithm is an iterator into the host's memory.
template <class _Type, class = void>
constexpr bool has_category = std::is_pointer_v<_Type>;
template <class _Type>
constexpr bool has_category<_Type, std::void_t<typename _Type::iterator_category>> = true;
template <class _Type, class = void>
constexpr bool is_on_host = has_category<_Type>;
template <class _Type>
constexpr bool is_on_host<_Type, std::void_t<decltype(_Type::on_host)>> = _Type::on_host;
template <class _Base>
constexpr bool is_on_host<std::reverse_iterator<_Base>> = is_on_host<_Base>;

template <class _Iterator>
using item_of = typename std::iterator_traits<_Iterator>::value_type;

// All of an iterator but `at(position)`.
template <class _Self, class _Item, class _Reference, class... _Bases>
struct positioned {
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::remove_cv_t<_Item>;
  using difference_type = ptrdiff_t;
  using pointer = void;
  using reference = _Reference;
  static constexpr bool on_host = (is_on_host<_Bases> || ...);

  GUARDPROOF_INLINE _Reference operator[](ptrdiff_t step) const { return static_cast<const _Self&>(*this).at(position + step); }
  GUARDPROOF_INLINE _Reference operator*() const { return (*this)[0]; }
  GUARDPROOF_INLINE _Self& operator+=(ptrdiff_t step) { return position += step, static_cast<_Self&>(*this); }
  GUARDPROOF_INLINE _Self& operator-=(ptrdiff_t step) { return *this += -step; }
  GUARDPROOF_INLINE _Self& operator++() { return *this += 1; }
  GUARDPROOF_INLINE _Self& operator--() { return *this -= 1; }
  GUARDPROOF_INLINE _Self operator++(int) { return ++*this - 1; }
  friend GUARDPROOF_INLINE _Self operator+(_Self start, ptrdiff_t step) { return start += step; }
  friend GUARDPROOF_INLINE _Self operator-(_Self start, ptrdiff_t step) { return start -= step; }
  friend GUARDPROOF_INLINE ptrdiff_t operator-(const _Self& a, const _Self& b) {
    return a.origin_from(b) + a.position - b.position;
  }
  friend GUARDPROOF_INLINE bool operator==(const _Self& a, const _Self& b) { return a - b == 0; }
  friend GUARDPROOF_INLINE bool operator!=(const _Self& a, const _Self& b) { return a - b != 0; }
  friend GUARDPROOF_INLINE bool operator<(const _Self& a, const _Self& b) { return a - b < 0; }

  ptrdiff_t position = 0;
};

struct discarded {
  template <class _Type>
  GUARDPROOF_INLINE void operator=(const _Type&) const {}
};
}  // namespace __guardproof

namespace thrust {
template <class _Item>
struct device_ptr : __guardproof::positioned<device_ptr<_Item>, _Item, _Item&> {
  GUARDPROOF_INLINE explicit device_ptr(_Item* first = nullptr) : first(first) {}
  template <class _Other>
  GUARDPROOF_INLINE device_ptr(const device_ptr<_Other>& other) : first(other.get()) {}
  GUARDPROOF_INLINE _Item* get() const { return first + this->position; }
  __device__ _Item& at(ptrdiff_t position) const { return first[position]; }
  // Thrust's own reference copies the element, so the host may use it.
  __host__ _Item& at(ptrdiff_t position) const {
    return __guardproof_lies_in(first, __guardproof_managed_memory), first[position];
  }
  GUARDPROOF_INLINE ptrdiff_t origin_from(const device_ptr& other) const { return first - other.first; }
  _Item* first;
};

template <class _Item>
GUARDPROOF_INLINE device_ptr<_Item> device_pointer_cast(_Item* raw) { return device_ptr<_Item>(raw); }
template <class _Item>
GUARDPROOF_INLINE _Item* raw_pointer_cast(const device_ptr<_Item>& pointer) { return pointer.get(); }
template <class _Item>
GUARDPROOF_INLINE _Item* raw_pointer_cast(_Item* raw) { return raw; }

template <class _Number>
struct counting_iterator : __guardproof::positioned<counting_iterator<_Number>, _Number, _Number> {
  GUARDPROOF_INLINE explicit counting_iterator(_Number first = 0) : first(first) {}
  GUARDPROOF_INLINE _Number at(ptrdiff_t position) const { return static_cast<_Number>(first + position); }
  GUARDPROOF_INLINE ptrdiff_t origin_from(const counting_iterator& other) const { return ptrdiff_t(first) - ptrdiff_t(other.first); }
  _Number first;
};

template <class _Item>
struct constant_iterator : __guardproof::positioned<constant_iterator<_Item>, _Item, _Item> {
  GUARDPROOF_INLINE explicit constant_iterator(_Item value) : value(value) {}
  GUARDPROOF_INLINE _Item at(ptrdiff_t) const { return value; }
  GUARDPROOF_INLINE ptrdiff_t origin_from(const constant_iterator&) const { return 0; }
  _Item value;
};

template <class = void>
struct discard_iterator : __guardproof::positioned<discard_iterator<>, __guardproof::discarded, __guardproof::discarded> {
  GUARDPROOF_INLINE __guardproof::discarded at(ptrdiff_t) const { return {}; }
  GUARDPROOF_INLINE ptrdiff_t origin_from(const discard_iterator&) const { return 0; }
};

template <class _Function, class _Base, class _Item = std::invoke_result_t<_Function, __guardproof::item_of<_Base>>>
struct transform_iterator : __guardproof::positioned<transform_iterator<_Function, _Base, _Item>, _Item, _Item, _Base> {
  GUARDPROOF_INLINE transform_iterator(_Base base, _Function function) : base(base), function(function) {}
  GUARDPROOF_INLINE _Item at(ptrdiff_t position) const { return function(base[position]); }
  GUARDPROOF_INLINE ptrdiff_t origin_from(const transform_iterator& other) const { return base - other.base; }
  _Base base;
  mutable _Function function;
};

template <class _Base, class _Indices>
struct permutation_iterator
    : __guardproof::positioned<permutation_iterator<_Base, _Indices>, __guardproof::item_of<_Base>,
                               typename std::iterator_traits<_Base>::reference, _Base, _Indices> {
  GUARDPROOF_INLINE permutation_iterator(_Base base, _Indices indices) : base(base), indices(indices) {}
  GUARDPROOF_INLINE decltype(auto) at(ptrdiff_t position) const { return base[indices[position]]; }
  GUARDPROOF_INLINE ptrdiff_t origin_from(const permutation_iterator& other) const { return indices - other.indices; }
  _Base base;
  _Indices indices;
};

template <class _Tuple>
struct zip_iterator;

template <class... _Bases>
struct zip_iterator<tuple<_Bases...>>
    : __guardproof::positioned<zip_iterator<tuple<_Bases...>>, tuple<__guardproof::item_of<_Bases>...>,
                               tuple<typename std::iterator_traits<_Bases>::reference...>, _Bases...> {
  using Row = tuple<typename std::iterator_traits<_Bases>::reference...>;
  GUARDPROOF_INLINE zip_iterator(tuple<_Bases...> bases) : bases(bases) {}
  GUARDPROOF_INLINE Row at(ptrdiff_t position) const { return row(position, std::index_sequence_for<_Bases...>()); }
  GUARDPROOF_INLINE ptrdiff_t origin_from(const zip_iterator& other) const { return get<0>(bases) - get<0>(other.bases); }
  template <size_t... place>
  GUARDPROOF_INLINE Row row(ptrdiff_t position, std::index_sequence<place...>) const {
    return Row(get<place>(bases)[position]...);
  }
  tuple<_Bases...> bases;
};

template <class _Number>
GUARDPROOF_INLINE auto make_counting_iterator(_Number first) { return counting_iterator<_Number>(first); }
template <class _Item>
GUARDPROOF_INLINE auto make_constant_iterator(_Item value) { return constant_iterator<_Item>(value); }
GUARDPROOF_INLINE discard_iterator<> make_discard_iterator() { return {}; }
template <class _Base, class _Function>
GUARDPROOF_INLINE auto make_transform_iterator(_Base base, _Function function) {
  return transform_iterator<_Function, _Base>(base, function);
}
template <class _Base, class _Indices>
GUARDPROOF_INLINE auto make_permutation_iterator(_Base base, _Indices indices) {
  return permutation_iterator<_Base, _Indices>(base, indices);
}
template <class... _Bases>
GUARDPROOF_INLINE auto make_zip_iterator(tuple<_Bases...> bases) { return zip_iterator<tuple<_Bases...>>(bases); }
template <class... _Bases>
GUARDPROOF_INLINE auto make_zip_iterator(_Bases... bases) { return make_zip_iterator(thrust::make_tuple(bases...)); }

// Its memory is never freed, so a pointer that outlives it is not reported.
template <class _Item, bool is_on_device>
class basic_vector {
 public:
  using value_type = _Item;
  using iterator = std::conditional_t<is_on_device, device_ptr<_Item>, _Item*>;
  using const_iterator = iterator;

  basic_vector() = default;
  explicit basic_vector(size_t count, const _Item& value = _Item()) { resize(count, value); }
  template <class _Iterator, class = __guardproof::item_of<_Iterator>>
  basic_vector(_Iterator first, _Iterator last) { assign(first, last); }
  basic_vector(const basic_vector& other) { assign(other.begin(), other.end()); }
  template <class _Other>
  basic_vector(const basic_vector<_Other, !is_on_device>& other) { assign(other.begin(), other.end()); }
  basic_vector(const std::vector<_Item>& other) { assign(other.begin(), other.end()); }
  basic_vector(std::initializer_list<_Item> items) { assign(items.begin(), items.end()); }
  basic_vector& operator=(const basic_vector& other) { return assign(other.begin(), other.end()), *this; }

  size_t size() const { return count_; }
  bool empty() const { return count_ == 0; }
  iterator data() const { return iterator(items_); }
  iterator begin() const { return data(); }
  iterator end() const { return data() + count_; }
  iterator cbegin() const { return begin(); }
  iterator cend() const { return end(); }
  _Item& operator[](size_t index) const { return items_[index]; }
  _Item& front() const { return items_[0]; }
  _Item& back() const { return items_[count_ - 1]; }

  template <class _Iterator>
  void assign(_Iterator first, _Iterator last) {
    count_ = last - first, items_ = allocate(count_);
    for (size_t index = 0; index < count_; ++index) items_[index] = first[index];
  }

  void resize(size_t count, const _Item& value = _Item()) {
    _Item* items = allocate(count);
    for (size_t index = 0; index < count; ++index) items[index] = index < count_ ? items_[index] : value;
    items_ = items, count_ = count;
  }

 private:
  static _Item* allocate(size_t count) { return static_cast<_Item*>(__guardproof_allocate(count * sizeof(_Item))); }

  _Item* items_ = nullptr;
  size_t count_ = 0;
};

template <class _Item>
using device_vector = basic_vector<_Item, true>;
template <class _Item>
using host_vector = basic_vector<_Item, false>;
}  // namespace thrust
