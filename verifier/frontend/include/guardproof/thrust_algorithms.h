// Thrust's common algorithms. Each is one thread's loop, so ranges and functors are checked like any kernel.
//
// Where the order or the count of the results depends on the data, an arbitrary one stands for it.
#pragma once

#include <guardproof/thrust_iterators.h>

#if defined(__CUDACC__) && !defined(__HIP__)  // as CUDA's back end does, through cub
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace __guardproof::algorithms {
template <class _Step>
__global__ void thrust_loop(ptrdiff_t count, _Step step) {
  for (ptrdiff_t index = 0; index < count; ++index) step(index);
}

// An execution policy: it runs `step` on each index.
struct here {
  template <class _Step>
  GUARDPROOF_INLINE void each(ptrdiff_t count, _Step step) const {
    for (ptrdiff_t index = 0; index < count; ++index) step(index);
  }
  template <class _Item>
  GUARDPROOF_INLINE _Item* cell(_Item& own) const { return &own; }
};

struct on_device {
  template <class _Step>
  void each(ptrdiff_t count, _Step step) const {
    struct algorithm : _Step {};  // a short name for reports
    thrust_loop<<<1, 1>>>(count, algorithm{step});
  }
  template <class _Item>
  _Item* cell(_Item& own) const { return new (__guardproof_allocate(sizeof own)) _Item(own); }
  template <class _Stream>
  on_device on(const _Stream&) const { return {}; }
  template <class _Allocator>
  on_device operator()(const _Allocator&) const { return {}; }
};

#define GUARDPROOF_STEP [=] __host__ __device__(ptrdiff_t i) mutable

GUARDPROOF_INLINE ptrdiff_t any_below(ptrdiff_t count) { return __guardproof_any(0, count - 1); }

template <class _Run, class _In, class _Function>
GUARDPROOF_INLINE _In for_each_n(_Run run, _In in, ptrdiff_t count, _Function function) {
  run.each(count, GUARDPROOF_STEP { function(in[i]); });
  return in + count;
}

template <class _Run, class _In, class _Function>
GUARDPROOF_INLINE _In for_each(_Run run, _In in, _In last, _Function function) {
  return algorithms::for_each_n(run, in, last - in, function);
}

template <class _Run, class _In, class _Out, class _Function>
GUARDPROOF_INLINE _Out transform(_Run run, _In in, _In last, _Out out, _Function function) {
  run.each(last - in, GUARDPROOF_STEP { out[i] = function(in[i]); });
  return out + (last - in);
}

template <class _Run, class _In, class _Other, class _Out, class _Function>
GUARDPROOF_INLINE _Out transform(_Run run, _In in, _In last, _Other other, _Out out, _Function function) {
  run.each(last - in, GUARDPROOF_STEP { out[i] = function(in[i], other[i]); });
  return out + (last - in);
}

template <class _Out, class = void>
constexpr bool only_appends = false;  // as an iterator of a stream does
template <class _Out>
constexpr bool only_appends<_Out, std::enable_if_t<std::is_same_v<typename _Out::iterator_category, std::output_iterator_tag>>> = true;

template <class _Run, class _In, class _Out>
GUARDPROOF_INLINE _Out copy_n(_Run run, _In in, ptrdiff_t count, _Out out) {
  if constexpr (only_appends<_Out>) {
    for (ptrdiff_t i = 0; i < count; ++i) *out++ = static_cast<typename std::iterator_traits<_In>::value_type>(in[i]);
    return out;
  } else {
    run.each(count, GUARDPROOF_STEP { out[i] = in[i]; });
    return out + count;
  }
}

template <class _Run, class _In, class _Out>
GUARDPROOF_INLINE _Out copy(_Run run, _In in, _In last, _Out out) { return algorithms::copy_n(run, in, last - in, out); }

template <class _Run, class _Out, class _Item>
GUARDPROOF_INLINE _Out fill_n(_Run run, _Out out, ptrdiff_t count, _Item value) {
  return algorithms::copy_n(run, thrust::make_constant_iterator(value), count, out);
}

template <class _Run, class _Out, class _Item>
GUARDPROOF_INLINE void fill(_Run run, _Out out, _Out last, _Item value) { algorithms::fill_n(run, out, last - out, value); }

template <class _Run, class _Out, class _Function>
GUARDPROOF_INLINE void tabulate(_Run run, _Out out, _Out last, _Function function) {
  run.each(last - out, GUARDPROOF_STEP { out[i] = function(i); });
}

template <class _Run, class _Out, class _Number = ptrdiff_t>
GUARDPROOF_INLINE void sequence(_Run run, _Out out, _Out last, _Number first = 0, converted<_Number> step = 1) {
  run.each(last - out, GUARDPROOF_STEP { out[i] = first + step * i; });
}

template <class _Run, class _Map, class _In, class _Out>
GUARDPROOF_INLINE _Out gather(_Run run, _Map map, _Map last, _In in, _Out out) {
  return algorithms::copy_n(run, thrust::make_permutation_iterator(in, map), last - map, out);
}

template <class _Run, class _In, class _Map, class _Out>
GUARDPROOF_INLINE void scatter(_Run run, _In in, _In last, _Map map, _Out out) {
  algorithms::copy(run, in, last, thrust::make_permutation_iterator(out, map));
}

template <class _Run, class _In, class _Function, class _Item, class _Combine>
GUARDPROOF_INLINE _Item transform_reduce(_Run run, _In in, _In last, _Function function, _Item first, _Combine combine) {
  _Item* total = run.cell(first);
  run.each(last - in, GUARDPROOF_STEP { *total = combine(*total, static_cast<_Item>(function(in[i]))); });
  return *total;
}

template <class _Run, class _In, class _Item = item_of<_In>, class _Combine = std::plus<>>
GUARDPROOF_INLINE _Item reduce(_Run run, _In in, _In last, _Item first = {}, _Combine combine = {}) {
  return algorithms::transform_reduce(run, in, last, thrust::identity<>(), first, combine);
}

template <class _Run, class _In, class _Out, class _Combine = std::plus<>>
GUARDPROOF_INLINE _Out inclusive_scan(_Run run, _In in, _In last, _Out out, _Combine combine = {}) {
  item_of<_In> total{};
  run.each(last - in, GUARDPROOF_STEP {
    const item_of<_In> item = in[i];
    out[i] = total = i == 0 ? item : static_cast<item_of<_In>>(combine(total, item));
  });
  return out + (last - in);
}

template <class _Run, class _In, class _Out, class _Item = item_of<_In>, class _Combine = std::plus<>>
GUARDPROOF_INLINE _Out exclusive_scan(_Run run, _In in, _In last, _Out out, _Item total = {}, _Combine combine = {}) {
  run.each(last - in, GUARDPROOF_STEP {
    const _Item item = in[i];
    out[i] = total;
    total = combine(total, item);
  });
  return out + (last - in);
}

template <class _Run, class _Keys, class _Less = std::less<>>
GUARDPROOF_INLINE void sort(_Run run, _Keys keys, _Keys last, _Less less = {}) {
  const ptrdiff_t count = last - keys;
  run.each(count, GUARDPROOF_STEP {
    const item_of<_Keys> own = keys[i], other = keys[any_below(count)];
    (void)less(own, other);
    keys[i] = other;
  });
}

template <class _Run, class _Keys, class _Values, class _Less = std::less<>>
GUARDPROOF_INLINE void sort_by_key(_Run run, _Keys keys, _Keys last, _Values values, _Less less = {}) {
  algorithms::sort(run, keys, last, less);
  algorithms::sort(run, values, values + (last - keys), [] __host__ __device__(const auto&, const auto&) { return false; });
}

template <class... _Arguments>
GUARDPROOF_INLINE void stable_sort(_Arguments... arguments) { algorithms::sort(arguments...); }
template <class... _Arguments>
GUARDPROOF_INLINE void stable_sort_by_key(_Arguments... arguments) { algorithms::sort_by_key(arguments...); }

template <class _Run, class _In, class _Test>
GUARDPROOF_INLINE ptrdiff_t count_if(_Run run, _In in, _In last, _Test test) {
  return algorithms::for_each(run, in, last, test), any_below(last - in + 1);
}

template <class _Run, class _In, class _Less = std::less<>>
GUARDPROOF_INLINE _In max_element(_Run run, _In in, _In last, _Less less = {}) {
  const ptrdiff_t count = last - in;
  run.each(count, GUARDPROOF_STEP {
    const item_of<_In> own = in[i], other = in[any_below(count)];
    (void)less(own, other);
  });
  return count == 0 ? last : in + any_below(count);
}

template <class... _Arguments>
GUARDPROOF_INLINE auto min_element(_Arguments... arguments) { return algorithms::max_element(arguments...); }

// These compile, and make the verdict unknown where they run. The result has the type of an argument.
#define GUARDPROOF_ROW(name, ...)                            \
  template <class _Run, class... _Arguments>                 \
  GUARDPROOF_INLINE auto name(_Run, _Arguments... arguments) { \
    __guardproof_unmodelled("thrust::" #name);               \
    const std::tuple<_Arguments...> all(arguments...);       \
    constexpr size_t count = sizeof...(_Arguments);          \
    return __VA_ARGS__;                                      \
  }
GUARDPROOF_ROW(copy_if, std::get<count - 2>(all))
GUARDPROOF_ROW(count, ptrdiff_t(count))
GUARDPROOF_ROW(find, std::get<0>(all))
GUARDPROOF_ROW(find_if, std::get<0>(all))
GUARDPROOF_ROW(lower_bound, std::get<count < 5 ? 0 : 4>(all))
GUARDPROOF_ROW(reduce_by_key, std::make_pair(std::get<3>(all), std::get<4>(all)))
GUARDPROOF_ROW(remove, std::get<0>(all))
GUARDPROOF_ROW(remove_if, std::get<0>(all))
GUARDPROOF_ROW(unique, std::get<0>(all))
GUARDPROOF_ROW(unique_by_key, std::make_pair(std::get<0>(all), std::get<2>(all)))
GUARDPROOF_ROW(upper_bound, std::get<count < 5 ? 0 : 4>(all))
GUARDPROOF_ROW(exclusive_scan_by_key, std::get<3>(all))
GUARDPROOF_ROW(inclusive_scan_by_key, std::get<3>(all))
#undef GUARDPROOF_ROW
#undef GUARDPROOF_STEP

template <class _Type>
constexpr bool is_policy = std::is_same_v<_Type, here> || std::is_same_v<_Type, on_device>;
template <class... _Arguments>
using policy_for = std::conditional_t<(is_on_host<_Arguments> || ...), here, on_device>;
}  // namespace __guardproof::algorithms

namespace thrust {
constexpr __guardproof::algorithms::here host, seq;
constexpr __guardproof::algorithms::on_device device;

namespace cuda {
constexpr __guardproof::algorithms::on_device par, par_nosync;
}
namespace hip = cuda;

// Called from a kernel, an algorithm runs in that thread whatever the policy. The device's side picks that
// overload in the host's lambdas too, so it also instantiates the kernel that the host would launch.
#define GUARDPROOF_ROW(name)                                                                  \
  template <class _First, class... _Rest>                                                     \
  __host__ __device__ auto __launch_##name(_First first, _Rest... rest) {                     \
    namespace own = ::__guardproof::algorithms;                                               \
    if constexpr (own::is_policy<_First>) return own::name(first, rest...);                   \
    else return own::name(own::policy_for<_First, _Rest...>(), first, rest...);               \
  }                                                                                           \
  template <class _First, class... _Rest>                                                     \
  __host__ auto name(_First first, _Rest... rest) { return __launch_##name(first, rest...); } \
  template <class _First, class... _Rest>                                                     \
  __device__ auto name(_First first, _Rest... rest) {                                         \
    namespace own = ::__guardproof::algorithms;                                               \
    using _Instantiated = decltype(__launch_##name(first, rest...));                          \
    if constexpr (own::is_policy<_First>) return own::name(own::here(), rest...);             \
    else return own::name(own::here(), first, rest...);                                       \
  }
GUARDPROOF_ROW(copy) GUARDPROOF_ROW(copy_if) GUARDPROOF_ROW(copy_n) GUARDPROOF_ROW(count) GUARDPROOF_ROW(count_if)
GUARDPROOF_ROW(exclusive_scan) GUARDPROOF_ROW(exclusive_scan_by_key) GUARDPROOF_ROW(fill) GUARDPROOF_ROW(fill_n)
GUARDPROOF_ROW(find) GUARDPROOF_ROW(find_if) GUARDPROOF_ROW(for_each) GUARDPROOF_ROW(for_each_n) GUARDPROOF_ROW(gather)
GUARDPROOF_ROW(inclusive_scan) GUARDPROOF_ROW(inclusive_scan_by_key) GUARDPROOF_ROW(lower_bound)
GUARDPROOF_ROW(max_element) GUARDPROOF_ROW(min_element) GUARDPROOF_ROW(reduce) GUARDPROOF_ROW(reduce_by_key)
GUARDPROOF_ROW(remove) GUARDPROOF_ROW(remove_if) GUARDPROOF_ROW(scatter) GUARDPROOF_ROW(sequence) GUARDPROOF_ROW(sort)
GUARDPROOF_ROW(sort_by_key) GUARDPROOF_ROW(stable_sort) GUARDPROOF_ROW(stable_sort_by_key) GUARDPROOF_ROW(tabulate)
GUARDPROOF_ROW(transform) GUARDPROOF_ROW(transform_reduce) GUARDPROOF_ROW(unique) GUARDPROOF_ROW(unique_by_key)
GUARDPROOF_ROW(upper_bound)
#undef GUARDPROOF_ROW
}  // namespace thrust
