// The real header. Its transposing stores pass their count through shared memory, where a proof
// would lose it, so here the count stays with the iterator.
#pragma once

#define BlockStore __RealBlockStore
#include_next <cub/block/block_store.cuh>
#undef BlockStore

namespace __guardproof {
// Drops what is stored from the count on.
template <class _Iterator>
struct bounded_output {
  _Iterator tile;
  int count, position;

  __device__ bounded_output operator+(int step) const { return {tile, count, position + step}; }
  __device__ bounded_output operator[](int step) const { return *this + step; }
  template <class _Type>
  __device__ void operator=(const _Type& item) {
    if (position < count) tile[position] = item;
  }
};
}  // namespace __guardproof

CUB_NAMESPACE_BEGIN
template <class _Type, int _X, int _Count, BlockStoreAlgorithm _Algorithm = BLOCK_STORE_DIRECT, int _Y = 1, int _Z = 1>
struct BlockStore : __RealBlockStore<_Type, _X, _Count, _Algorithm, _Y, _Z> {
  using __base = __RealBlockStore<_Type, _X, _Count, _Algorithm, _Y, _Z>;
  using __base::__RealBlockStore;
  using __base::Store;

  template <class _Iterator>
  __device__ void Store(_Iterator tile, _Type (&items)[_Count], int count) {
    if constexpr (_Algorithm < BLOCK_STORE_TRANSPOSE) {
      __base::Store(tile, items, count);
    } else {
      // Items past the count are dropped, so they need never have been set.
      if constexpr (::std::is_default_constructible<_Type>::value)
        for (int i = 0; i < _Count; ++i)
          if (int(__guardproof::thread_rank()) * _Count + i >= count) items[i] = _Type();
      __base::Store(__guardproof::bounded_output<_Iterator>{tile, count, 0}, items);
    }
  }
};
CUB_NAMESPACE_END
