// Reductions and scans over a run of a warp's lanes, which cooperative groups and cub share.
#pragma once

#include <guardproof/launch.h>

namespace __guardproof {
template <class _Type>
__device__ inline auto exchange(const _Type& value, int source, int) -> decltype(_Type(shuffle(lanes{}, value, source))) {
  return _Type(shuffle(lanes{}, value, source));
}

// Any other type travels as words.
template <class _Type>
__device__ inline _Type exchange(const _Type& value, int source, long) {
  unsigned words[(sizeof(_Type) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof value);
  for (unsigned& word : words) word = shuffle(lanes{}, word, source);
  _Type result = value;
  __builtin_memcpy(&result, words, sizeof result);
  return result;
}

template <class _Type>
__device__ inline _Type from_lane(const _Type& value, int source) { return exchange(value, source, 0); }

// The lane of rank 0 gets the first `count` values, combined in order. `count` is at most `_Width`.
template <int _Width, class _Type, class _Operation>
__device__ inline _Type reduce_lanes(_Type value, _Operation combine, int rank, int count) {
  const int self = lane();
  for (int distance = 1; distance < _Width; distance *= 2) {
    const bool has_other = rank + distance < count;
    const _Type other = from_lane(value, has_other ? self + distance : self);
    if (has_other) value = combine(value, other);
  }
  return value;
}

// Each lane gets the values up to its own, combined in order.
template <int _Width, class _Type, class _Operation>
__device__ inline _Type scan_lanes(_Type value, _Operation combine, int rank) {
  const int self = lane();
  for (int distance = 1; distance < _Width; distance *= 2) {
    const _Type other = from_lane(value, rank >= distance ? self - distance : self);
    if (rank >= distance) value = combine(other, value);
  }
  return value;
}

template <class _Type>
__device__ inline _Type from_previous_lane(const _Type& value, int rank) {
  const int self = lane();
  return from_lane(value, rank > 0 ? self - 1 : self);
}
}  // namespace __guardproof
