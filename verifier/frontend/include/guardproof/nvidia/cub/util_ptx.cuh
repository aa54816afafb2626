// The real header, with its shuffles on the primitives that a check follows and a replay runs.
#pragma once

#define ShuffleUp __ShuffleUpInPtx
#define ShuffleDown __ShuffleDownInPtx
#define ShuffleIndex __ShuffleIndexInWords
#include_next <cub/util_ptx.cuh>
#undef ShuffleUp
#undef ShuffleDown
#undef ShuffleIndex

#include <guardproof/collectives.h>

namespace cuda::std {
// Overloads for this operation are never chosen.
template <class = void>
struct __plus_in_ptx : plus<> {};
}  // namespace cuda::std

CUB_NAMESPACE_BEGIN
// A lane whose source lies before the first, or past the last, of its segment keeps its value.
template <int _Width, class _Type>
__device__ inline _Type ShuffleUp(_Type value, int distance, int first, unsigned) {
  const int self = __guardproof::lane();
  return __guardproof::from_lane(value, self % _Width - distance >= first % _Width ? self - distance : self);
}

template <int _Width, class _Type>
__device__ inline _Type ShuffleDown(_Type value, int distance, int last, unsigned) {
  const int self = __guardproof::lane();
  return __guardproof::from_lane(value, self % _Width + distance <= (last & (_Width - 1)) ? self + distance : self);
}

template <int _Width, class _Type>
__device__ inline _Type ShuffleIndex(_Type value, int source, unsigned) {
  return __guardproof::from_lane(value, __guardproof::lane_at(source, _Width));
}

#if CUDART_VERSION < 13000  // CUDA 13 dropped these
__device__ inline unsigned LaneId() { return __guardproof::lane(); }
__device__ inline unsigned WarpId() { return __guardproof::thread_rank() / warpSize; }
__device__ inline void CTA_SYNC() { __guardproof_barrier(); }
#endif
CUB_NAMESPACE_END
