// The real sort only gives the storage its size, since its ranking is too hard to follow.
#pragma once

#define BlockRadixSort __RealBlockRadixSort
#include_next <cub/block/block_radix_sort.cuh>
#undef BlockRadixSort

#include <guardproof/cub_namespace.h>
#include <guardproof/cub_sorting.h>

GUARDPROOF_CUB_BEGIN
template <class _Key, int _X, int _Count, class _Value = NullType, int _Bits = 4, bool _Memoize = true,
          BlockScanAlgorithm _Scan = BLOCK_SCAN_WARP_SCANS, cudaSharedMemConfig _Banks = cudaSharedMemBankSizeFourByte,
          int _Y = 1, int _Z = 1>
using BlockRadixSort = __guardproof::block_sort<
    _Key, _X * _Y * _Z, _Count, _Value,
    typename __RealBlockRadixSort<_Key, _X, _Count, _Value, _Bits, _Memoize, _Scan, _Banks, _Y, _Z>::TempStorage>;
GUARDPROOF_CUB_END
