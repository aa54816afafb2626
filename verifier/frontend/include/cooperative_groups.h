// Cooperative groups: the grid, the block, its tiles, and their collectives.
#pragma once

#include <guardproof/collectives.h>

namespace __guardproof {
// Of the threads of a grid, or of a group of any kind.
#ifdef __HIP__
using group_count = unsigned;
#else
using group_count = unsigned long long;
#endif

__device__ inline void sync_group(group_count size) {
  if (size <= warpSize) __syncwarp();
  else if (size == block_threads()) __guardproof_barrier();
  else __guardproof_partial_barrier();
}

template <class _Type>
__device__ inline _Type unmodelled_in_group(const char* what) {
  return __guardproof_unmodelled(what), _Type();
}

// Threads go on between the two halves, so no whole barrier at either stands for it.
struct split_barrier {
  static __device__ unsigned barrier_arrive() { return unmodelled_in_group<unsigned>("a split barrier"); }
  static __device__ void barrier_wait(unsigned = 0) { barrier_arrive(); }
};

// The alignment that the caller of `memcpy_async` promises.
template <class _Element, class _Count>
constexpr size_t copy_alignment = alignof(_Element);
template <class _Count>
constexpr size_t copy_alignment<void, _Count> = 1;
template <class _Element, template <size_t> class _Aligned, size_t _Bytes>
constexpr size_t copy_alignment<_Element, _Aligned<_Bytes>> = _Bytes < 16 ? _Bytes : 16;
template <template <size_t> class _Aligned, size_t _Bytes>
constexpr size_t copy_alignment<void, _Aligned<_Bytes>> = copy_alignment<char, _Aligned<_Bytes>>;

template <size_t _Alignment, class _Group>
__device__ inline void copy_in_group(const _Group& group, void* to, const void* from, size_t bytes) {
  struct alignas(_Alignment) word {};
  if (group.thread_rank() == 0) __builtin_memcpy(static_cast<word*>(to), static_cast<const word*>(from), bytes);
}
}  // namespace __guardproof

namespace cooperative_groups {
struct thread_block {
  struct arrival_token {};
  static __device__ void sync() { __guardproof_barrier(); }
  static __device__ arrival_token barrier_arrive() { return {}; }
  static __device__ void barrier_wait(arrival_token&&) { sync(); }
  static __device__ unsigned get_type() { return __guardproof::unmodelled_in_group<unsigned>("a group's type"); }
  static __device__ unsigned thread_rank() { return __guardproof::thread_rank(); }
  static __device__ unsigned num_threads() { return __guardproof::block_threads(); }
  static __device__ unsigned size() { return num_threads(); }
  static __device__ dim3 group_index() { return blockIdx; }
  static __device__ dim3 thread_index() { return threadIdx; }
  static __device__ dim3 dim_threads() { return blockDim; }
  static __device__ dim3 group_dim() { return blockDim; }
};

struct grid_group : __guardproof::split_barrier {
  using arrival_token = unsigned;
  using count = __guardproof::group_count;
  static __device__ void sync() { __guardproof_join_grid(), __guardproof_barrier(); }
  static __device__ bool is_valid() { return __guardproof_is_cooperative(); }
  static __device__ count num_blocks() { return count{gridDim.x} * gridDim.y * gridDim.z; }
  static __device__ count block_rank() { return (count{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
  static __device__ count num_threads() { return num_blocks() * thread_block::size(); }
  static __device__ count size() { return num_threads(); }
  static __device__ count thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
  static __device__ dim3 block_index() { return blockIdx; }
  static __device__ dim3 dim_blocks() { return gridDim; }
  static __device__ dim3 group_dim() { return gridDim; }
  static __device__ dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  static __device__ dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
  static __device__ unsigned get_type() { return thread_block::get_type(); }
  static __device__ count num_clusters() { return num_blocks() / __guardproof::cluster_size(); }
  static __device__ count cluster_rank() {
    const dim3 index = cluster_index(), clusters = dim_clusters();
    return (count{index.z} * clusters.y + index.y) * clusters.x + index.x;
  }
  static __device__ dim3 cluster_index() { return __guardproof::in_clusters(blockIdx); }
  static __device__ dim3 dim_clusters() { return __guardproof::in_clusters(gridDim); }
};

struct cluster_group {
  struct arrival_token {};
  static __device__ void sync() { __guardproof_join_cluster(), __guardproof_barrier(); }
  static __device__ unsigned get_type() { return thread_block::get_type(); }
  static __device__ unsigned block_rank() { return __guardproof::rank_in_cluster(); }
  static __device__ unsigned num_blocks() { return __guardproof::cluster_size(); }
  static __device__ dim3 block_index() { return __guardproof::place_in_cluster(); }
  static __device__ dim3 dim_blocks() { return __guardproof::cluster_blocks(); }
  static __device__ unsigned thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
  static __device__ unsigned num_threads() { return num_blocks() * thread_block::size(); }
  static __device__ unsigned size() { return num_threads(); }
  static __device__ dim3 thread_index() {
    const dim3 block = block_index();
    return {block.x * blockDim.x + threadIdx.x, block.y * blockDim.y + threadIdx.y, block.z * blockDim.z + threadIdx.z};
  }
  static __device__ dim3 dim_threads() {
    const dim3 blocks = dim_blocks();
    return {blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z};
  }
  // An address in another block has been reported where it was made.
  static __device__ unsigned query_shared_rank(const void*) { return block_rank(); }
  static __device__ arrival_token barrier_arrive() {
    return __guardproof::split_barrier::barrier_arrive(), arrival_token();
  }
  static __device__ void barrier_wait(arrival_token&& = {}) { barrier_arrive(); }
  template <class _Type>
  static __device__ _Type* map_shared_rank(_Type* address, int rank) {
    __guardproof_reach_block(rank);
    return address;
  }
};

template <unsigned _Size, class _Parent = void>
struct thread_block_tile {
  unsigned __parent_rank, __parent_size;

  template <class _Other>
  __device__ operator thread_block_tile<_Size, _Other>() const { return {__parent_rank, __parent_size}; }

  static constexpr unsigned num_threads() { return _Size; }
  static constexpr unsigned size() { return _Size; }
  static __device__ unsigned thread_rank() { return __guardproof::thread_rank() % _Size; }
  __device__ unsigned meta_group_rank() const { return __parent_rank / _Size; }
  __device__ unsigned meta_group_size() const { return (__parent_size + _Size - 1) / _Size; }
  static __device__ void sync() { __guardproof::sync_group(_Size); }
  static __device__ unsigned get_type() { return thread_block::get_type(); }

#define GUARDPROOF_TILE_SHUFFLE(name, argument_type, source)                         \
  template <class _Type>                                                             \
  static __device__ _Type name(_Type value, argument_type argument) {                \
    __require_one_warp();                                                            \
    return __guardproof::from_lane(value, __guardproof::source(argument, _Size));    \
  }
  GUARDPROOF_TILE_SHUFFLE(shfl, int, lane_at)
  GUARDPROOF_TILE_SHUFFLE(shfl_up, unsigned, lane_below)
  GUARDPROOF_TILE_SHUFFLE(shfl_down, unsigned, lane_above)
  GUARDPROOF_TILE_SHUFFLE(shfl_xor, int, lane_across)

  static __device__ __guardproof::lane_mask ballot(int predicate) {
    __require_one_warp();
    constexpr unsigned long long all = ~0ull >> (_Size < 64 ? 64 - _Size : 0);
    return __guardproof_ballot(predicate) >> __guardproof::lane() / _Size * _Size & all;
  }
  static __device__ int any(int predicate) { return ballot(predicate) != 0; }
  static __device__ int all(int predicate) { return ballot(!predicate) == 0; }

  template <class _Type>
  static __device__ __guardproof::lane_mask match_any(_Type value) {
    __guardproof::lane_mask same = 0;
    for (unsigned rank = 0; rank < _Size; ++rank) same |= __guardproof::lane_mask(shfl(value, rank) == value) << rank;
    return same;
  }
  template <class _Type>
  static __device__ __guardproof::lane_mask match_all(_Type value, int& are_same) {
    are_same = all(shfl(value, 0) == value);
    return are_same ? ballot(1) : 0;
  }

  static __device__ void __require_one_warp() {
    if (_Size > warpSize) __guardproof_unmodelled("a collective of a tile that is larger than a warp");
  }
};

// The lanes that are active where the group is made.
struct coalesced_group {
  unsigned long long __members;

  __device__ unsigned num_threads() const { return __popcll(__members); }
  __device__ unsigned size() const { return num_threads(); }
  __device__ unsigned thread_rank() const { return __popcll(__members & ((1ull << __guardproof::lane()) - 1)); }
  __device__ void sync() const { __syncwarp(); }
  __device__ int any(int predicate) const { return (__guardproof_ballot(predicate) & __members) != 0; }
  __device__ int all(int predicate) const { return !any(!predicate); }
  template <class _Type>
  __device__ _Type shfl(_Type value, unsigned rank) const {
    int source = __guardproof::lane();
    for (int lane = 0; lane < warpSize; ++lane)
      if ((__members >> lane & 1) && __popcll(__members & ((1ull << lane) - 1)) == rank) source = lane;
    return __guardproof::from_lane(value, source);
  }
  template <class _Type>
  __device__ _Type shfl_up(_Type value, unsigned delta) const {
    return shfl(value, delta <= thread_rank() ? thread_rank() - delta : thread_rank());
  }
  template <class _Type>
  __device__ _Type shfl_down(_Type value, unsigned delta) const { return shfl(value, thread_rank() + delta); }

  __device__ unsigned meta_group_rank() const { return __unmodelled<unsigned>(); }
  __device__ unsigned meta_group_size() const { return __unmodelled<unsigned>(); }
  __device__ __guardproof::lane_mask ballot(int) const { return __unmodelled<unsigned>(); }
  template <class _Type>
  __device__ __guardproof::lane_mask match_any(_Type) const { return __unmodelled<unsigned>(); }
  template <class _Type>
  __device__ __guardproof::lane_mask match_all(_Type, int&) const { return __unmodelled<unsigned>(); }
  static __device__ unsigned get_type() { return thread_block::get_type(); }

  template <class _Type>
  static __device__ _Type __unmodelled() {
    return __guardproof::unmodelled_in_group<_Type>("this operation of a coalesced group");
  }
};

// A block or a tile of it, with a size that is known only at run time.
struct thread_group {
  using count = __guardproof::group_count;
  count __rank, __size;

  __device__ thread_group(count rank, count size) : __rank(rank), __size(size) {}
  template <class _Group>
  __device__ thread_group(const _Group& group) : __rank(group.thread_rank()), __size(group.size()) {}
  __device__ count thread_rank() const { return __rank; }
  __device__ count num_threads() const { return __size; }
  __device__ count size() const { return __size; }
  __device__ void sync() const { __guardproof::sync_group(__size); }
  static __device__ unsigned get_type() { return thread_block::get_type(); }
};

template <unsigned _MostThreads = 1024>
struct block_tile_memory {};

__device__ inline thread_block this_thread_block() { return {}; }
template <unsigned _MostThreads>
__device__ inline thread_block this_thread_block(block_tile_memory<_MostThreads>&) { return {}; }
__device__ inline grid_group this_grid() { return {}; }
__device__ inline cluster_group this_cluster() { return {}; }
__device__ inline coalesced_group coalesced_threads() { return {__guardproof_ballot(1)}; }

template <unsigned _Size, class _Parent>
__device__ inline thread_block_tile<_Size, _Parent> tiled_partition(const _Parent& parent) {
  return {unsigned(parent.thread_rank()), unsigned(parent.size())};
}
__device__ inline thread_group tiled_partition(const thread_group& parent, unsigned size) {
  const auto left = parent.size() - parent.thread_rank() / size * size;  // the last tile may not be full
  return {parent.thread_rank() % size, left < size ? left : size};
}
__device__ inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned) {
  return parent.__unmodelled<coalesced_group>();
}

__device__ inline thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

// The members of a tile that have the same label.
template <unsigned _Size, class _Parent, class _Label>
__device__ inline coalesced_group labeled_partition(const thread_block_tile<_Size, _Parent>& tile, _Label label) {
  return {(unsigned long long)tile.match_any(label) << __guardproof::lane() / _Size * _Size};
}
template <unsigned _Size, class _Parent>
__device__ inline coalesced_group binary_partition(const thread_block_tile<_Size, _Parent>& tile, bool side) {
  return labeled_partition(tile, int(side));
}
template <class _Label>
__device__ inline coalesced_group labeled_partition(const coalesced_group&, _Label) {
  return coalesced_group::__unmodelled<coalesced_group>();
}
__device__ inline coalesced_group binary_partition(const coalesced_group& group, bool side) {
  return labeled_partition(group, side);
}

template <class _Group>
__device__ inline auto thread_rank(const _Group& group) { return group.thread_rank(); }
template <class _Group>
__device__ inline auto group_size(const _Group& group) { return group.size(); }
template <class _Group>
__device__ inline void sync(const _Group& group) { group.sync(); }

#define GUARDPROOF_GROUP_OPERATION(name, value)                                   \
  template <class _Type>                                                          \
  struct name {                                                                   \
    __device__ _Type operator()(_Type a, _Type b) const { return value; }         \
  };
GUARDPROOF_GROUP_OPERATION(plus, a + b)
GUARDPROOF_GROUP_OPERATION(less, b < a ? b : a)
GUARDPROOF_GROUP_OPERATION(greater, a < b ? b : a)
GUARDPROOF_GROUP_OPERATION(bit_and, a & b)
GUARDPROOF_GROUP_OPERATION(bit_or, a | b)
GUARDPROOF_GROUP_OPERATION(bit_xor, a ^ b)

template <unsigned _Size, class _Parent, class _Type, class _Operation>
__device__ inline _Type reduce(const thread_block_tile<_Size, _Parent>& tile, _Type value, _Operation combine) {
  tile.__require_one_warp();
  return tile.shfl(__guardproof::reduce_lanes<_Size>(value, combine, tile.thread_rank(), _Size), 0);
}

template <class _Type, class _Operation>
__device__ inline _Type reduce(const coalesced_group& group, _Type value, _Operation combine) {
  _Type total = value;
  const int self = __guardproof::lane();
  for (int lane = 0; lane < warpSize; ++lane) {
    const bool is_other = lane != self && (group.__members >> lane & 1);
    const _Type other = __guardproof::from_lane(value, is_other ? lane : self);
    if (is_other) total = combine(total, other);
  }
  return total;
}

template <unsigned _Size, class _Parent, class _Type, class _Operation = plus<_Type>>
__device__ inline _Type inclusive_scan(const thread_block_tile<_Size, _Parent>& tile, _Type value,
                                       _Operation combine = {}) {
  tile.__require_one_warp();
  return __guardproof::scan_lanes<_Size>(value, combine, tile.thread_rank());
}

template <unsigned _Size, class _Parent, class _Type, class _Operation = plus<_Type>>
__device__ inline _Type exclusive_scan(const thread_block_tile<_Size, _Parent>& tile, _Type value,
                                       _Operation combine = {}) {
  const _Type before = tile.shfl_up(inclusive_scan(tile, value, combine), 1);
  return tile.thread_rank() == 0 ? _Type{} : before;
}

#define GUARDPROOF_GROUP_SCAN(name)                                                          \
  template <class _Type, class _Operation = plus<_Type>>                                     \
  __device__ inline _Type name(const coalesced_group&, _Type, _Operation = {}) {             \
    return coalesced_group::__unmodelled<_Type>();                                           \
  }                                                                                          \
  template <class _Group, class _Holder, class _Type, class _Operation = plus<_Type>>        \
  __device__ inline _Type name##_update(const _Group&, _Holder&&, _Type, _Operation = {}) {  \
    return __guardproof::unmodelled_in_group<_Type>(#name "_update");                        \
  }
GUARDPROOF_GROUP_SCAN(inclusive_scan)
GUARDPROOF_GROUP_SCAN(exclusive_scan)

template <class _Group, class _Type, class _Value, class _Operation>
__device__ inline void reduce_store_async(const _Group& group, _Type* to, const _Value& value, _Operation combine) {
  const auto total = reduce(group, value, combine);
  if (group.thread_rank() == 0) *to = total;
}

template <class _Group, class _Holder, class _Value, class _Operation, class = decltype(&_Holder::store)>
__device__ inline void reduce_store_async(const _Group& group, const _Holder& to, const _Value& value,
                                          _Operation combine) {
  const auto total = reduce(group, value, combine);
  if (group.thread_rank() == 0) to.store(total);
}

#define GUARDPROOF_GROUP_UPDATE(operation, fetch)                                                      \
  template <class _Group, class _Holder, class _Value, class _Type>                                    \
  __device__ inline void reduce_update_async(const _Group& group, const _Holder& to, const _Value& value, \
                                             operation<_Type> combine) {                               \
    const auto total = reduce(group, value, combine);                                                  \
    if (group.thread_rank() == 0) to.fetch(total);                                                     \
  }
GUARDPROOF_GROUP_UPDATE(plus, fetch_add)
GUARDPROOF_GROUP_UPDATE(less, fetch_min)
GUARDPROOF_GROUP_UPDATE(greater, fetch_max)
GUARDPROOF_GROUP_UPDATE(bit_and, fetch_and)
GUARDPROOF_GROUP_UPDATE(bit_or, fetch_or)
GUARDPROOF_GROUP_UPDATE(bit_xor, fetch_xor)

// Any thread may be elected, and another by each call.
template <class _Group>
__device__ inline auto __elected(const _Group& group) {
  const unsigned first = __guardproof::thread_rank() - unsigned(group.thread_rank());
  return __guardproof_elect(group.size(), blockIdx.x, blockIdx.y, blockIdx.z, first);
}
template <unsigned _Size, class _Parent>
__device__ inline auto __elected(const thread_block_tile<_Size, _Parent>&) {
  return __guardproof_elect(_Size, blockIdx.x, blockIdx.y, blockIdx.z, __guardproof::thread_rank() / _Size);
}
__device__ inline auto __elected(const coalesced_group& group) {
  const unsigned first = __guardproof::thread_rank() - __guardproof::lane() + __ffsll(group.__members);
  return __guardproof_elect(group.size(), blockIdx.x, blockIdx.y, blockIdx.z, first);
}
__device__ inline auto __elected(const cluster_group& group) {
  const dim3 cluster = grid_group::cluster_index();
  return __guardproof_elect(group.size(), cluster.x, cluster.y, cluster.z, 0);
}
__device__ inline auto __elected(const grid_group& group) { return __guardproof_elect(group.size(), 0, 0, 0, 0); }

template <class _Group, class _Function, class... _Arguments>
__device__ inline void invoke_one(const _Group& group, _Function&& function, _Arguments&&... arguments) {
  if (group.thread_rank() == __elected(group)) function(static_cast<_Arguments&&>(arguments)...);
}

template <class _Group, class _Function, class... _Arguments>
__device__ inline auto invoke_one_broadcast(const _Group& group, _Function&& function, _Arguments&&... arguments) {
  __remove_cvref(decltype(function(static_cast<_Arguments&&>(arguments)...))) result{};
  const unsigned elected = __elected(group);
  if (group.thread_rank() == elected) result = function(static_cast<_Arguments&&>(arguments)...);
  return group.shfl(result, elected);
}

template <class _Group, class _Type, class _Count>
__device__ inline void memcpy_async(const _Group& group, _Type* to, const _Type* from, const _Count& bytes) {
  __guardproof::copy_in_group<__guardproof::copy_alignment<_Type, _Count>>(group, to, from, bytes);
}

// These counts are of elements, and the smaller is copied.
template <class _Group, class _Type, class _Room, class _Count>
__device__ inline void memcpy_async(const _Group& group, _Type* to, const _Room& room, const _Type* from,
                                    const _Count& count) {
  const size_t elements = size_t(room) < size_t(count) ? size_t(room) : size_t(count);
  __guardproof::copy_in_group<__guardproof::copy_alignment<_Type, _Count>>(group, to, from, elements * sizeof(_Type));
}

template <class _Group>
__device__ inline void wait(const _Group& group) { group.sync(); }
template <unsigned _Pending, class _Group>
__device__ inline void wait_prior(const _Group& group) { group.sync(); }
}  // namespace cooperative_groups
