// What both vendors' runtimes and the driver answer about a kernel. Each function returns a status.
#pragma once

#include <guardproof/rules.h>

namespace __guardproof {

inline int active_blocks(int* blocks, const void* kernel, int threads, size_t shared_bytes) {
  GUARDPROOF_RULE(threads > 0, invalid_value, "the query is refused: its block has no threads");
  *blocks = __guardproof_occupancy(kernel, threads, shared_bytes);
  return 0;
}

inline int potential_block(int* grid, int* block, const void* kernel, size_t shared_bytes, int limit) {
  const int threads = *block = __guardproof_best_block(kernel, shared_bytes, limit);
  *grid = threads > 0 ? __guardproof_device_fact(0) * __guardproof_occupancy(kernel, threads, shared_bytes) : 0;
  return 0;
}

// The largest of the blocks that keep the most threads resident.
template <class _Function>
inline int potential_block_by(int* grid, int* block, const void* kernel, _Function shared_bytes_for, int limit) {
  const int own = __guardproof_kernel_fact(kernel, __guardproof_max_threads);
  const int largest = limit != 0 && limit < own ? limit : own;
  int best = 0, resident = 0;
  for (int warps = GUARDPROOF_MAX_THREADS / GUARDPROOF_WARP; warps > 0; --warps) {
    if ((warps - 1) * GUARDPROOF_WARP >= largest) continue;
    const int threads = warps * GUARDPROOF_WARP < largest ? warps * GUARDPROOF_WARP : largest;
    const int blocks = __guardproof_occupancy(kernel, threads, shared_bytes_for(threads));
    if (blocks * threads > resident * best) best = threads, resident = blocks;
  }
  *block = best, *grid = __guardproof_device_fact(0) * resident;
  return 0;
}

// The runtime forgets what it reserves for each block, so this many bytes may leave room for one block fewer.
inline int available_shared(size_t* bytes, const void* kernel, int blocks, int threads) {
  GUARDPROOF_RULE(threads > 0 && blocks > 0 && blocks <= __guardproof_occupancy(kernel, threads, 0), invalid_value,
                  "the query is refused: so many blocks cannot be resident");
  constexpr int granule = GUARDPROOF_MAJOR < 8 ? 256 : 128;
  const int share = (GUARDPROOF_OPT_IN_SHARED_BYTES + GUARDPROOF_RESERVED_SHARED_BYTES) / granule / blocks * granule;
  const int left = share - __guardproof_kernel_fact(kernel, __guardproof_static_shared);
  const int allowed = __guardproof_kernel_fact(kernel, __guardproof_max_dynamic_shared);
  *bytes = left < 0 ? 0 : left < allowed ? left : allowed;
  return 0;
}

inline int set_carveout(int percent) {
  GUARDPROOF_RULE(percent >= -1 && percent <= 100, invalid_value, "the carveout is refused: it is not from -1 to 100");
  if (percent != -1 && percent != 100) __guardproof_prefer_cache();
  return 0;
}

// 0 is no preference, and 1 is for shared memory.
inline void set_cache_preference(int preference) {
  if (preference > 1) __guardproof_prefer_cache();
}

}  // namespace __guardproof
