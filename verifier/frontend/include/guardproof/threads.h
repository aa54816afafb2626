// Thread indices, barriers, and what the lanes of a warp exchange.
#pragma once

#include <guardproof/vectors.h>

#include <type_traits>

// Each getter is the primitive itself under another name, so `threadIdx.x` is a single call.
#define GUARDPROOF_INDEX(name, base)                                                          \
  struct __guardproof_##name {                                                                \
    __declspec(property(get = __x)) unsigned x;                                               \
    __declspec(property(get = __y)) unsigned y;                                               \
    __declspec(property(get = __z)) unsigned z;                                               \
    static __device__ unsigned __x(int = base) noexcept __asm__("__guardproof_index");        \
    static __device__ unsigned __y(int = base + 1) noexcept __asm__("__guardproof_index");    \
    static __device__ unsigned __z(int = base + 2) noexcept __asm__("__guardproof_index");    \
    __device__ operator dim3() const { return {x, y, z}; }                                    \
    __device__ operator uint3() const { return {x, y, z}; }                                   \
  };                                                                                          \
  static constexpr __guardproof_##name name{};

GUARDPROOF_INDEX(threadIdx, 0)
GUARDPROOF_INDEX(blockIdx, 3)
GUARDPROOF_INDEX(blockDim, 6)
GUARDPROOF_INDEX(gridDim, 9)

static constexpr int warpSize = GUARDPROOF_WARP;

namespace __guardproof {
#ifdef __HIP__
using lane_mask = unsigned long long;
#else
using lane_mask = unsigned;
#endif

__device__ inline unsigned block_threads() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ inline unsigned thread_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__device__ inline dim3 cluster_blocks() {
  return {__guardproof_cluster_extent(0), __guardproof_cluster_extent(1), __guardproof_cluster_extent(2)};
}
__device__ inline unsigned cluster_size() { return cluster_blocks().x * cluster_blocks().y * cluster_blocks().z; }
__device__ inline dim3 in_clusters(dim3 blocks) {
  const dim3 each = cluster_blocks();
  return {blocks.x / each.x, blocks.y / each.y, blocks.z / each.z};
}
__device__ inline dim3 place_in_cluster() {
  const dim3 each = cluster_blocks();
  return {blockIdx.x % each.x, blockIdx.y % each.y, blockIdx.z % each.z};
}
__device__ inline unsigned rank_in_cluster() {
  const dim3 each = cluster_blocks(), place = place_in_cluster();
  return (place.z * each.y + place.y) * each.x + place.x;
}

__device__ inline unsigned lane() { return thread_rank() % warpSize; }
__device__ inline void barrier() { __guardproof_barrier(); }

// A warp is cut into segments of `width` lanes. A lane whose source is out of reach keeps its value.
__device__ inline int lane_at(int source, unsigned width) {
  return lane() / width * width + (source & (width - 1));
}
__device__ inline int lane_below(unsigned delta, unsigned width) {
  const unsigned self = lane();
  return delta <= self % width ? self - delta : self;
}
__device__ inline int lane_above(unsigned delta, unsigned width) {
  const unsigned self = lane();
  return delta < width - self % width ? self + delta : self;
}
__device__ inline int lane_across(int mask, unsigned width) {
  const unsigned self = lane(), other = self ^ mask;
  return other < (self / width + 1) * width ? other : self;
}

// The half types add overloads, which are found through the tag.
struct lanes {};

template <class _Type, std::enable_if_t<std::is_integral<_Type>::value || std::is_enum<_Type>::value, int> = 0>
__device__ inline auto shuffle(lanes, _Type value, int source) {
  return static_cast<decltype(+value)>(__guardproof_shuffle(value, source));
}
__device__ inline float shuffle(lanes, float value, int source) {
  return __guardproof_shuffle_float(value, source);
}
__device__ inline double shuffle(lanes, double value, int source) {
  return __guardproof_shuffle_float(value, source);
}
}  // namespace __guardproof

// HIP's masked shuffles keep a short type, which the others promote.
#ifdef __HIP__
#define GUARDPROOF_SHUFFLED static_cast<_Type>
#else
#define GUARDPROOF_SHUFFLED
#endif

#define GUARDPROOF_SHUFFLE(name, argument_type, source)                                                    \
  template <class _Type>                                                                                   \
  __device__ inline auto name(_Type value, argument_type argument, int width = warpSize) {                 \
    return shuffle(__guardproof::lanes{}, value, __guardproof::source(argument, width));                   \
  }                                                                                                        \
  template <class _Type>                                                                                   \
  __device__ inline auto name##_sync(__guardproof::lane_mask, _Type value, argument_type argument,         \
                                     int width = warpSize) {                                               \
    return GUARDPROOF_SHUFFLED(shuffle(__guardproof::lanes{}, value, __guardproof::source(argument, width))); \
  }

GUARDPROOF_SHUFFLE(__shfl, int, lane_at)
GUARDPROOF_SHUFFLE(__shfl_up, unsigned, lane_below)
GUARDPROOF_SHUFFLE(__shfl_down, unsigned, lane_above)
GUARDPROOF_SHUFFLE(__shfl_xor, int, lane_across)

// __syncthreads is a clang builtin on NVPTX, which cannot be redefined.
#define __syncthreads __guardproof_barrier

__device__ inline int __syncthreads_count(int predicate) { return __guardproof_barrier_count(predicate); }
__device__ inline int __syncthreads_or(int predicate) { return __guardproof_barrier_count(predicate) != 0; }
__device__ inline int __syncthreads_and(int predicate) { return __guardproof_barrier_count(!predicate) == 0; }

// A vote makes the lanes meet, which is all that __syncwarp does.
__device__ inline void __syncwarp(__guardproof::lane_mask = 0) { __guardproof_ballot(1); }
__device__ inline void __threadfence() {}
__device__ inline void __threadfence_block() {}
__device__ inline void __threadfence_system() {}
__device__ inline void __nanosleep(unsigned) {}

__device__ inline unsigned __lane_id() { return __guardproof::lane(); }
__device__ inline __guardproof::lane_mask __activemask() { return __guardproof_ballot(1); }
__device__ inline __guardproof::lane_mask __ballot(int predicate) { return __guardproof_ballot(predicate); }
__device__ inline int __any(int predicate) { return __guardproof_ballot(predicate) != 0; }
__device__ inline int __all(int predicate) { return __guardproof_ballot(!predicate) == 0; }

__device__ inline __guardproof::lane_mask __ballot_sync(__guardproof::lane_mask mask, int predicate) {
  return __guardproof_ballot(predicate) & mask;
}
__device__ inline int __any_sync(__guardproof::lane_mask mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0;
}
__device__ inline int __all_sync(__guardproof::lane_mask mask, int predicate) {
  return __ballot_sync(mask, !predicate) == 0;
}

__device__ inline int __uni_sync(__guardproof::lane_mask mask, int predicate) {
  return __all_sync(mask, predicate) | !__any_sync(mask, predicate);
}

template <class _Type>
__device__ inline __guardproof::lane_mask __match_any_sync(__guardproof::lane_mask mask, _Type value) {
  __guardproof::lane_mask same = 0;
  for (int source = 0; source < warpSize; ++source)
    if (shuffle(__guardproof::lanes{}, value, source) == value) same |= __guardproof::lane_mask{1} << source;
  return same & mask;
}

template <class _Type>
__device__ inline __guardproof::lane_mask __match_all_sync(__guardproof::lane_mask mask, _Type value, int* all) {
  *all = __match_any_sync(mask, value) == mask;
  return *all ? mask : 0;
}

#define GUARDPROOF_WARP_REDUCTION(name, result, combined)                    \
  template <class _Type>                                                     \
  __device__ inline auto name(__guardproof::lane_mask mask, _Type given) {   \
    const unsigned self = __guardproof::lane();                              \
    const result value = given;                                              \
    result a = value;                                                        \
    for (unsigned source = 0; source < warpSize; ++source) {                 \
      const result b = shuffle(__guardproof::lanes{}, value, source);        \
      if (source != self && (mask >> source & 1)) a = combined;              \
    }                                                                        \
    return a;                                                                \
  }

GUARDPROOF_WARP_REDUCTION(__reduce_add_sync, decltype(+given), a + b)
GUARDPROOF_WARP_REDUCTION(__reduce_min_sync, decltype(+given), b < a ? b : a)
GUARDPROOF_WARP_REDUCTION(__reduce_max_sync, decltype(+given), a < b ? b : a)
GUARDPROOF_WARP_REDUCTION(__reduce_and_sync, unsigned, a & b)
GUARDPROOF_WARP_REDUCTION(__reduce_or_sync, unsigned, a | b)
GUARDPROOF_WARP_REDUCTION(__reduce_xor_sync, unsigned, a ^ b)
