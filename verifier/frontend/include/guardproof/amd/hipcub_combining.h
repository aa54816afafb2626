// hipCUB's reductions and scans. Every algorithm gives the same result, so one stands for all.
#pragma once

#include <guardproof/amd/hipcub_common.h>

namespace __guardproof {
template <class _Type, int _Count, class _Operation>
__device__ inline _Type fold(const _Type (&items)[_Count], _Operation combine) {
  _Type total = items[0];
  for (int i = 1; i < _Count; ++i) total = combine(total, items[i]);
  return total;
}

template <class _Type, int _Threads>
struct warp_totals {
  static constexpr int warps = (_Threads + warpSize - 1) / warpSize;
  _Type of[warps], prefix;
};
}  // namespace __guardproof

namespace cub {
enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

template <class _Type, int _Width = warpSize, int = 0>
struct WarpReduce {
  struct TempStorage {};
  __device__ WarpReduce(TempStorage&) {}

  template <class _Operation>
  __device__ _Type Reduce(_Type value, _Operation combine, int valid = _Width) {
    return __guardproof::reduce_lanes<_Width>(value, combine, LaneId() % _Width, ::min(valid, _Width));
  }
  __device__ _Type Sum(_Type value, int valid = _Width) { return Reduce(value, cub::Sum{}, valid); }
};

template <class _Type, int _Width = warpSize, int = 0>
struct WarpScan {
  struct TempStorage {};
  __device__ WarpScan(TempStorage&) {}

  __device__ _Type Broadcast(_Type value, unsigned rank) {
    return __guardproof::from_lane(value, LaneId() / _Width * _Width + rank);
  }
  template <class _Operation>
  __device__ void InclusiveScan(_Type value, _Type& result, _Operation combine) {
    result = __guardproof::scan_lanes<_Width>(value, combine, LaneId() % _Width);
  }
  template <class _Operation>
  __device__ void InclusiveScan(_Type value, _Type& result, _Operation combine, _Type& total) {
    InclusiveScan(value, result, combine);
    total = Broadcast(result, _Width - 1);
  }
  template <class _Operation, class... _Total>
  __device__ void ExclusiveScan(_Type value, _Type& result, _Type initial, _Operation combine, _Total&... total) {
    const int rank = LaneId() % _Width;
    InclusiveScan(value, value, combine, total...);
    const _Type before = __guardproof::from_previous_lane(value, rank);
    result = rank == 0 ? initial : _Type(combine(initial, before));
  }
  template <class... _Total>
  __device__ void InclusiveSum(_Type value, _Type& result, _Total&... total) {
    InclusiveScan(value, result, cub::Sum{}, total...);
  }
  template <class... _Total>
  __device__ void ExclusiveSum(_Type value, _Type& result, _Total&... total) {
    ExclusiveScan(value, result, _Type{}, cub::Sum{}, total...);
  }
};

// Only thread 0 gets the result.
template <class _Type, int _X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int _Y = 1, int _Z = 1, int = 0>
struct BlockReduce : __guardproof::collective<__guardproof::warp_totals<_Type, _X * _Y * _Z>> {
  using BlockReduce::collective::collective;
  static constexpr int __threads = _X * _Y * _Z;

  template <class _Operation>
  __device__ _Type Reduce(_Type value, _Operation combine, int valid = __threads) {
    const int rank = __guardproof::thread_rank(), lane = LaneId();
    valid = ::min(valid, __threads);
    value = __guardproof::reduce_lanes<warpSize>(value, combine, lane, ::min(valid - (rank - lane), warpSize));
    if (lane == 0) this->__storage.of[rank / warpSize] = value;
    __guardproof_barrier();
    if (rank == 0)
      for (int warp = 1; warp * warpSize < __threads; ++warp)
        if (warp * warpSize < valid) value = combine(value, this->__storage.of[warp]);
    return value;
  }
  template <int _Count, class _Operation>
  __device__ _Type Reduce(_Type (&items)[_Count], _Operation combine) {
    return Reduce(__guardproof::fold(items, combine), combine);
  }
  __device__ _Type Sum(_Type value, int valid = __threads) { return Reduce(value, cub::Sum{}, valid); }
  template <int _Count>
  __device__ _Type Sum(_Type (&items)[_Count]) { return Reduce(items, cub::Sum{}); }
};

// A scan's last argument, if any, receives the block's total, or is called with it to give a prefix.
template <class _Type, int _X, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int _Y = 1, int _Z = 1, int = 0>
struct BlockScan : __guardproof::collective<__guardproof::warp_totals<_Type, _X * _Y * _Z>> {
  using BlockScan::collective::collective;

  template <int _Count, class _Operation, class... _Last>
  __device__ void InclusiveScan(_Type (&items)[_Count], _Type (&results)[_Count], _Operation combine, _Last&... last) {
    __scan<true>(items, results, {}, combine, last...);
  }
  template <int _Count, class _Operation, class... _Total>
  __device__ auto ExclusiveScan(_Type (&items)[_Count], _Type (&results)[_Count], _Type initial, _Operation combine,
                                _Total&... total) {
    __scan<false>(items, results, {initial, true}, combine, total...);
  }
  template <int _Count, class _Operation, class... _Last, class = std::invoke_result_t<_Operation, _Type, _Type>>
  __device__ void ExclusiveScan(_Type (&items)[_Count], _Type (&results)[_Count], _Operation combine, _Last&... last) {
    __scan<false>(items, results, {}, combine, last...);
  }

#define GUARDPROOF_SCAN_OF_ONE(name)                                    \
  template <class... _Rest>                                             \
  __device__ void name(_Type value, _Type& result, _Rest&&... rest) {   \
    _Type items[] = {value};                                            \
    name(items, items, rest...);                                        \
    result = items[0];                                                  \
  }
  GUARDPROOF_SCAN_OF_ONE(InclusiveScan)
  GUARDPROOF_SCAN_OF_ONE(ExclusiveScan)
  GUARDPROOF_SCAN_OF_ONE(InclusiveSum)
  GUARDPROOF_SCAN_OF_ONE(ExclusiveSum)

  template <int _Count, class... _Last>
  __device__ void InclusiveSum(_Type (&items)[_Count], _Type (&results)[_Count], _Last&... last) {
    __scan<true>(items, results, {}, cub::Sum{}, last...);
  }
  template <int _Count, class... _Last>
  __device__ void ExclusiveSum(_Type (&items)[_Count], _Type (&results)[_Count], _Last&... last) {
    __scan<false>(items, results, {_Type{}, true}, cub::Sum{}, last...);
  }

 private:
  static constexpr int __threads = _X * _Y * _Z;

  // What comes before an item, which may be nothing: an operation need not have an identity.
  struct __prefix {
    _Type value;
    bool exists;

    template <class _Operation>
    __device__ void add(const _Type& next, _Operation combine) {
      value = exists ? _Type(combine(value, next)) : next;
      exists = true;
    }
  };

  template <bool _Inclusive, int _Count, class _Operation, class... _Last>
  __device__ void __scan(_Type (&items)[_Count], _Type (&results)[_Count], __prefix prefix, _Operation combine,
                         _Last&... last) {
    const int rank = __guardproof::thread_rank(), lane = LaneId();
    const _Type through = __guardproof::scan_lanes<warpSize>(__guardproof::fold(items, combine), combine, lane);
    const _Type before = __guardproof::from_previous_lane(through, lane);
    if (lane == warpSize - 1 || rank == __threads - 1) this->__storage.of[rank / warpSize] = through;
    __guardproof_barrier();
    (__use_total(__guardproof::fold(this->__storage.of, combine), prefix, last), ...);
    for (int warp = 0; warp * warpSize < __threads; ++warp)
      if (warp < rank / warpSize) prefix.add(this->__storage.of[warp], combine);
    if (lane > 0) prefix.add(before, combine);
    for (int i = 0; i < _Count; ++i) {
      const _Type excluded = prefix.value;
      prefix.add(items[i], combine);
      results[i] = _Inclusive ? prefix.value : excluded;
    }
  }

  __device__ void __use_total(const _Type& total, __prefix&, _Type& receiver) { receiver = total; }

  template <class _Callback>
  __device__ void __use_total(const _Type& total, __prefix& prefix, _Callback& callback) {
    if (WarpId() == 0) {
      const _Type start = callback(total);
      if (LaneId() == 0) this->__storage.prefix = start;
    }
    __guardproof_barrier();
    prefix = {this->__storage.prefix, true};
  }
};
}  // namespace cub
