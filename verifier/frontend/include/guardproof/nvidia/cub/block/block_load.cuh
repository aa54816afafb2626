// The real header. Its transposing loads pass unset items through shared memory, where a check could
// no longer tell them from the others, so here the items past the count are left alone.
#pragma once

#define BlockLoad __RealBlockLoad
#include_next <cub/block/block_load.cuh>
#undef BlockLoad

CUB_NAMESPACE_BEGIN
template <class _Type, int _X, int _Count, BlockLoadAlgorithm _Algorithm = BLOCK_LOAD_DIRECT, int _Y = 1, int _Z = 1>
struct BlockLoad : __RealBlockLoad<_Type, _X, _Count, _Algorithm, _Y, _Z> {
  using __base = __RealBlockLoad<_Type, _X, _Count, _Algorithm, _Y, _Z>;
  using __base::__RealBlockLoad;
  using __base::Load;

  template <class _Iterator>
  __device__ void Load(_Iterator tile, _Type (&items)[_Count], int count) {
    if constexpr (_Algorithm < BLOCK_LOAD_TRANSPOSE || !::std::is_default_constructible<_Type>::value) {
      __base::Load(tile, items, count);
    } else {
      _Type filled[_Count];
      __base::Load(tile, filled, count, _Type());
      for (int i = 0; i < _Count; ++i)
        if (int(__guardproof::thread_rank()) * _Count + i < count) items[i] = filled[i];
    }
  }
};
CUB_NAMESPACE_END
