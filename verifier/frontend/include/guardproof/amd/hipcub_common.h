// hipCUB's operators and small types.
#pragma once

#include <guardproof/collectives.h>
#include <guardproof/cub_device_wide.h>
#include <guardproof/cub_operators.h>

#include <limits>

#define CUB_VERSION 200700
#define CUB_MAJOR_VERSION 2
#define CUB_MINOR_VERSION 7
#define CUB_PTX_WARP_THREADS GUARDPROOF_WARP

namespace cub {
struct NullType {};

template <class _Key, class _Value>
struct KeyValuePair {
  using Key = _Key;
  using Value = _Value;
  _Key key;
  _Value value;
  KeyValuePair() = default;
  constexpr KeyValuePair(const _Key& key, const _Value& value) : key(key), value(value) {}
};

// Of equal values, the one with the lower key wins.
#define GUARDPROOF_BEST_PAIR(name, better)                                          \
  struct name {                                                                     \
    template <class _Pair>                                                          \
    constexpr _Pair operator()(const _Pair& a, const _Pair& b) const {              \
      return b.value better a.value || (a.value == b.value && b.key < a.key) ? b : a; \
    }                                                                               \
  };
GUARDPROOF_BEST_PAIR(ArgMax, >)
GUARDPROOF_BEST_PAIR(ArgMin, <)

template <class _Type>
struct Traits {
  using UnsignedBits = std::conditional_t<
      sizeof(_Type) == 1, uint8_t,
      std::conditional_t<sizeof(_Type) == 2, uint16_t, std::conditional_t<sizeof(_Type) == 4, uint32_t, unsigned long long>>>;
  static constexpr _Type Max() { return std::numeric_limits<_Type>::max(); }
  static constexpr _Type Lowest() { return std::numeric_limits<_Type>::lowest(); }
};

template <class _Type>
using FpLimits = Traits<_Type>;

// Storage that may be `__shared__` even if its type has a constructor.
template <class _Type>
struct Uninitialized {
  alignas(_Type) unsigned char __bytes[sizeof(_Type)];
  GUARDPROOF_INLINE _Type& Alias() { return *reinterpret_cast<_Type*>(__bytes); }
};

__device__ inline unsigned LaneId() { return __guardproof::lane(); }
__device__ inline unsigned WarpId() { return __guardproof::thread_rank() / warpSize; }

template <int _Width, class _Type>
__device__ inline _Type ShuffleIndex(_Type value, int source, __guardproof::lane_mask) {
  return __guardproof::from_lane(value, __guardproof::lane_at(source, _Width));
}
}  // namespace cub

namespace __guardproof {
// Gives a collective the storage that its caller passes, or shared memory of its own.
template <class _Storage>
struct collective {
  using TempStorage = cub::Uninitialized<_Storage>;
  _Storage& __storage;

  __device__ collective(TempStorage& storage) : __storage(storage.Alias()) {}
  __device__ collective() : collective(__own_storage()) {}
  static __device__ TempStorage& __own_storage() {
    __shared__ TempStorage storage;
    return storage;
  }
};
}  // namespace __guardproof
