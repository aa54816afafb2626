// The block-wide radix sort of cub and hipCUB, by what it computes.
#pragma once

#include <guardproof/launch.h>

namespace __guardproof {
// Where a thread's item lies among those of its block.
template <int _Threads, int _Count>
__device__ inline int item_position(bool is_striped, int item) {
  const int rank = thread_rank();
  return is_striped ? item * _Threads + rank : rank * _Count + item;
}

// Stable. Each item's place is the count of those that go before it.
template <class _Key, int _Threads, int _Count, class _Value, class _Storage>
struct block_sort {
  using TempStorage = _Storage;
  void* __tile;

  __device__ block_sort(TempStorage& storage) : __tile(&storage) {}
  __device__ block_sort() : block_sort(__own_storage()) {}
  static __device__ TempStorage& __own_storage() {
    __shared__ TempStorage storage;
    return storage;
  }

#define GUARDPROOF_SORT(name, descending, striped)                                                       \
  __device__ void name(_Key (&keys)[_Count], int first_bit = 0, int end_bit = 8 * sizeof(_Key)) {        \
    __sort(keys, descending, striped, first_bit, end_bit);                                               \
  }                                                                                                      \
  __device__ void name(_Key (&keys)[_Count], _Value (&values)[_Count], int first_bit = 0,                \
                       int end_bit = 8 * sizeof(_Key)) {                                                 \
    __sort(keys, descending, striped, first_bit, end_bit, values);                                       \
  }
  GUARDPROOF_SORT(Sort, false, false)
  GUARDPROOF_SORT(SortDescending, true, false)
  GUARDPROOF_SORT(SortBlockedToStriped, false, true)
  GUARDPROOF_SORT(SortDescendingBlockedToStriped, true, true)

  template <class... _Values>
  __device__ void __sort(_Key (&keys)[_Count], bool descending, bool striped, int first_bit, int end_bit,
                         _Values&... values) {
    if (first_bit != 0 || end_bit != 8 * sizeof(_Key)) __guardproof_unmodelled("a sort by some of a key's bits");
    _Key* all = static_cast<_Key*>(__tile);
    for (int i = 0; i < _Count; ++i) all[item_position<_Threads, _Count>(false, i)] = keys[i];
    __guardproof_barrier();
    int places[_Count] = {};
    for (int i = 0; i < _Count; ++i) {
      for (int other = 0; other < _Threads * _Count; ++other) {
        const bool is_earlier = other < item_position<_Threads, _Count>(false, i);
        const bool is_better = descending ? keys[i] < all[other] : all[other] < keys[i];
        places[i] += is_better || (is_earlier && all[other] == keys[i]);
      }
    }
    __scatter(keys, places, striped);
    (__scatter(values, places, striped), ...);
  }

  template <class _Item>
  __device__ void __scatter(_Item (&items)[_Count], const int (&places)[_Count], bool striped) {
    _Item* all = static_cast<_Item*>(__tile);
    __guardproof_barrier();
    for (int i = 0; i < _Count; ++i) all[::min(places[i], _Threads * _Count - 1)] = items[i];
    __guardproof_barrier();
    for (int i = 0; i < _Count; ++i) items[i] = all[item_position<_Threads, _Count>(striped, i)];
  }
};
}  // namespace __guardproof
