// hipCUB's loads, stores, exchanges and sorts of a block's items.
#pragma once

#include <guardproof/amd/hipcub_common.h>
#include <guardproof/cub_sorting.h>

namespace __guardproof {
template <class _Type, int _Count>
struct items {
  _Type at[_Count];
};

// The vectorised algorithms move an even count of a thread's items in words of up to 16 bytes.
template <class _Iterator, int _Count>
constexpr size_t vector_bytes() {
  if constexpr (!std::is_pointer<_Iterator>::value) return 0;
  else {
    constexpr size_t each = sizeof(std::remove_pointer_t<_Iterator>), all = each * _Count;
    return _Count % 2 || each >= 16 || (each & (each - 1)) ? 0 : all % 16 == 0 ? 16 : all & -all;
  }
}

template <size_t _Bytes>
struct alignas(_Bytes) vector_word {};
}  // namespace __guardproof

namespace cub {
#define GUARDPROOF_MOVE_ALGORITHMS(name, prefix)                                                           \
  enum name {                                                                                              \
    prefix##DIRECT, prefix##STRIPED, prefix##VECTORIZE, prefix##TRANSPOSE, prefix##WARP_TRANSPOSE,         \
    prefix##WARP_TRANSPOSE_TIMESLICED                                                                      \
  };
GUARDPROOF_MOVE_ALGORITHMS(BlockLoadAlgorithm, BLOCK_LOAD_)
GUARDPROOF_MOVE_ALGORITHMS(BlockStoreAlgorithm, BLOCK_STORE_)

// The transposing algorithms stage a whole tile, which counts towards the limit on shared memory.
#define GUARDPROOF_STAGING(prefix)                                                                                  \
  __guardproof::collective<std::conditional_t<_Algorithm == prefix##TRANSPOSE || _Algorithm == prefix##WARP_TRANSPOSE, \
                                              __guardproof::items<_Type, _X * _Y * _Z * _Count>, NullType>>

template <class _Type, int _X, int _Count, BlockLoadAlgorithm _Algorithm = BLOCK_LOAD_DIRECT, int _Y = 1, int _Z = 1,
          int = 0>
struct BlockLoad : GUARDPROOF_STAGING(BLOCK_LOAD_) {
  using BlockLoad::collective::collective;

  template <class _Iterator>
  __device__ void Load(_Iterator tile, _Type (&items)[_Count]) {
    constexpr size_t bytes = _Algorithm == BLOCK_LOAD_VECTORIZE ? __guardproof::vector_bytes<_Iterator, _Count>() : 0;
    if constexpr (bytes != 0) {
      char first[bytes];
      __builtin_memcpy(first, (const __guardproof::vector_word<bytes>*)(tile + __position(0)), bytes);
    }
    for (int i = 0; i < _Count; ++i) items[i] = tile[__position(i)];
  }
  template <class _Iterator>
  __device__ void Load(_Iterator tile, _Type (&items)[_Count], int valid) {
    for (int i = 0; i < _Count; ++i)
      if (__position(i) < valid) items[i] = tile[__position(i)];
  }
  template <class _Iterator, class _Filler>
  __device__ void Load(_Iterator tile, _Type (&items)[_Count], int valid, _Filler filler) {
    for (_Type& item : items) item = filler;
    Load(tile, items, valid);
  }
  static __device__ int __position(int item) {
    return __guardproof::item_position<_X * _Y * _Z, _Count>(_Algorithm == BLOCK_LOAD_STRIPED, item);
  }
};

template <class _Type, int _X, int _Count, BlockStoreAlgorithm _Algorithm = BLOCK_STORE_DIRECT, int _Y = 1, int _Z = 1,
          int = 0>
struct BlockStore : GUARDPROOF_STAGING(BLOCK_STORE_) {
  using BlockStore::collective::collective;

  template <class _Iterator>
  __device__ void Store(_Iterator tile, _Type (&items)[_Count]) {
    constexpr size_t bytes = _Algorithm == BLOCK_STORE_VECTORIZE ? __guardproof::vector_bytes<_Iterator, _Count>() : 0;
    if constexpr (bytes != 0) {
      std::remove_pointer_t<_Iterator> converted[_Count];
      for (int i = 0; i < _Count; ++i) converted[i] = items[i];
      __builtin_memcpy((__guardproof::vector_word<bytes>*)(tile + __position(0)), converted, bytes);
    }
    for (int i = 0; i < _Count; ++i) tile[__position(i)] = items[i];
  }
  template <class _Iterator>
  __device__ void Store(_Iterator tile, _Type (&items)[_Count], int valid) {
    for (int i = 0; i < _Count; ++i)
      if (__position(i) < valid) tile[__position(i)] = items[i];
  }
  static __device__ int __position(int item) {
    return __guardproof::item_position<_X * _Y * _Z, _Count>(_Algorithm == BLOCK_STORE_STRIPED, item);
  }
};

template <class _Type, int _X, int _Count, bool = false, int _Y = 1, int _Z = 1, int = 0>
struct BlockExchange : __guardproof::collective<__guardproof::items<_Type, _X * _Y * _Z * _Count>> {
  using BlockExchange::collective::collective;
  using __items = _Type[_Count];

  __device__ void StripedToBlocked(const __items& items, __items& results) { __move(items, results, true); }
  __device__ void BlockedToStriped(const __items& items, __items& results) { __move(items, results, false); }
  __device__ void StripedToBlocked(__items& items) { __move(items, items, true); }
  __device__ void BlockedToStriped(__items& items) { __move(items, items, false); }

  __device__ void __move(const __items& items, __items& results, bool from_striped) {
    constexpr auto position = __guardproof::item_position<_X * _Y * _Z, _Count>;
    for (int i = 0; i < _Count; ++i) this->__storage.at[position(from_striped, i)] = items[i];
    __guardproof_barrier();
    for (int i = 0; i < _Count; ++i) results[i] = this->__storage.at[position(!from_striped, i)];
  }
};

template <class _Type, int _X, int _Y = 1, int _Z = 1, int = 0>
struct BlockAdjacentDifference : __guardproof::collective<__guardproof::items<_Type, 2 * _X * _Y * _Z>> {
  using BlockAdjacentDifference::collective::collective;

  // The block's first item is kept as it is, unless an item to go before it is given.
  template <int _Count, class _Result, class _Operation, class... _Before>
  __device__ void SubtractLeft(_Type (&items)[_Count], _Result (&results)[_Count], _Operation subtract,
                               _Before... before) {
    const unsigned rank = __guardproof::thread_rank();
    this->__storage.at[rank] = items[_Count - 1];
    __guardproof_barrier();
    for (int i = _Count - 1; i > 0; --i) results[i] = subtract(items[i], items[i - 1]);
    if (rank > 0) results[0] = subtract(items[0], this->__storage.at[rank - 1]);
    else if constexpr (sizeof...(before) > 0) results[0] = subtract(items[0], _Type(before)...);
    else results[0] = items[0];
  }
};

template <class _Type, int _X, int _Y = 1, int _Z = 1, int = 0>
struct BlockDiscontinuity : __guardproof::collective<__guardproof::items<_Type, 2 * _X * _Y * _Z>> {
  using BlockDiscontinuity::collective::collective;

  // The block's first item is a head, unless an item to go before it is given.
  template <int _Count, class _Flag, class _Operation, class... _Before>
  __device__ void FlagHeads(_Flag (&flags)[_Count], _Type (&items)[_Count], _Operation differ, _Before... before) {
    const unsigned rank = __guardproof::thread_rank();
    this->__storage.at[rank] = items[_Count - 1];
    __guardproof_barrier();
    for (int i = 1; i < _Count; ++i) flags[i] = differ(items[i - 1], items[i]);
    if (rank > 0) flags[0] = differ(this->__storage.at[rank - 1], items[0]);
    else if constexpr (sizeof...(before) > 0) flags[0] = differ(_Type(before)..., items[0]);
    else flags[0] = 1;
  }

  template <int _Count, class _Flag, class _Operation, class... _After>
  __device__ void FlagTails(_Flag (&flags)[_Count], _Type (&items)[_Count], _Operation differ, _After... after) {
    const unsigned rank = __guardproof::thread_rank();
    this->__storage.at[rank] = items[0];
    __guardproof_barrier();
    for (int i = 0; i + 1 < _Count; ++i) flags[i] = differ(items[i], items[i + 1]);
    if (rank + 1 < _X * _Y * _Z) flags[_Count - 1] = differ(items[_Count - 1], this->__storage.at[rank + 1]);
    else if constexpr (sizeof...(after) > 0) flags[_Count - 1] = differ(items[_Count - 1], _Type(after)...);
    else flags[_Count - 1] = 1;
  }
};

enum BlockHistogramAlgorithm { BLOCK_HISTO_SORT, BLOCK_HISTO_ATOMIC };

template <class _Type, int _X, int _Count, int _Bins, BlockHistogramAlgorithm = BLOCK_HISTO_SORT, int _Y = 1, int _Z = 1,
          int = 0>
struct BlockHistogram : __guardproof::collective<NullType> {
  using BlockHistogram::collective::collective;

  template <class _Counter>
  __device__ void InitHistogram(_Counter* counts) {
    for (int bin = __guardproof::thread_rank(); bin < _Bins; bin += _X * _Y * _Z) counts[bin] = 0;
  }
  template <class _Counter>
  __device__ void Composite(_Type (&items)[_Count], _Counter* counts) {
    for (int i = 0; i < _Count; ++i) atomicAdd(counts + items[i], _Counter(1));
  }
  template <class _Counter>
  __device__ void Histogram(_Type (&items)[_Count], _Counter* counts) {
    InitHistogram(counts);
    __guardproof_barrier();
    Composite(items, counts);
  }
};

template <class _Key, int _X, int _Count, class _Value = NullType>
using BlockRadixSort = __guardproof::block_sort<
    _Key, _X, _Count, _Value,
    Uninitialized<__guardproof::items<std::conditional_t<sizeof(_Key) < sizeof(_Value), _Value, _Key>, _X * _Count>>>;
}  // namespace cub
