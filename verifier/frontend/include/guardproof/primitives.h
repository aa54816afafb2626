// The operations that the bundled runtime is built on. The verifier models each of them, and the
// CPU replay implements them natively. Everything else in these headers is ordinary C++.
#pragma once

#if defined(__CUDACC__) || defined(__HIP__)
#define GUARDPROOF_DEVICE __attribute__((device))
#define GUARDPROOF_BOTH __attribute__((host, device))
#else
#define GUARDPROOF_DEVICE
#define GUARDPROOF_BOTH
#endif

extern "C" {

// The modes of a launch. With the second, g* is a global size in threads, not in blocks.
enum { __guardproof_plain_launch, __guardproof_counts_threads, __guardproof_cooperative_launch };

// Returns 0 or an error code. The mode must be a constant.
int __guardproof_launch(const void* __kernel, unsigned __gx, unsigned __gy, unsigned __gz, unsigned __bx,
                        unsigned __by, unsigned __bz, __SIZE_TYPE__ __shared_bytes, void** __args,
                        int __mode) noexcept;

// The same with sizes that are not narrowed. With is_packed, the arguments lie side by side in so many bytes.
int __guardproof_launch_with(const void* __kernel, __SIZE_TYPE__ __gx, __SIZE_TYPE__ __gy, __SIZE_TYPE__ __gz,
                             __SIZE_TYPE__ __bx, __SIZE_TYPE__ __by, __SIZE_TYPE__ __bz,
                             __SIZE_TYPE__ __shared_bytes, void* __args, int __mode, int __is_packed,
                             __SIZE_TYPE__ __packed_bytes) noexcept;

// A kernel that is compiled at run time. The words are keys and values, as verifier/frontend/rtc/recipe.py reads them.
const void* __guardproof_compile(const char* const* __words, int __count) noexcept;

// Opts a kernel in to more dynamic shared memory. Non-zero past the target's limit.
int __guardproof_allow_shared(const void* __kernel, int __bytes) noexcept;

// Opts a kernel in to clusters of more blocks than every card has room for.
inline void __guardproof_allow_large_clusters(const void*, bool) noexcept {}

// What the compiler made of a kernel, and how much dynamic shared memory it may have now.
enum { __guardproof_static_shared, __guardproof_max_dynamic_shared, __guardproof_max_threads, __guardproof_registers };
int __guardproof_kernel_fact(const void* __kernel, int __which) noexcept;

// How many blocks of at least one thread a multiprocessor holds. It is 0 if such a block cannot run.
int __guardproof_occupancy(const void* __kernel, int __threads, __SIZE_TYPE__ __shared_bytes) noexcept;

// The block that the runtime suggests, or 0 if none can run. A limit of 0 is none.
int __guardproof_best_block(const void* __kernel, __SIZE_TYPE__ __shared_bytes, int __limit) noexcept;

// From now on a multiprocessor may give some of its shared memory to the L1 cache.
void __guardproof_prefer_cache() noexcept;

// Memory that both sides may touch, aligned to 256 bytes, from an allocator that throws when it has none.
void* __guardproof_allocate(__SIZE_TYPE__ __bytes) noexcept;

// Only kernels and the runtime's own calls may touch device memory, and no kernel may touch the host's.
enum { __guardproof_device_memory, __guardproof_managed_memory, __guardproof_pinned_memory, __guardproof_host_memory };

// Stores a block aligned to 256 bytes, or null for no bytes. Returns 2 and stores null if the card has no room.
int __guardproof_try_allocate(void** __pointer, __SIZE_TYPE__ __bytes, int __memory) noexcept;

// An invalid-call unless the pointer is null, or the start of a live block. Device memory's call frees managed too.
void __guardproof_free(void* __pointer, int __memory) noexcept;

// Whether it surely points into the host's own memory: its stack, its heap or its globals.
bool __guardproof_is_on_host(const void* __pointer) noexcept;

// From now on the pointer's object lies in that memory, as after cudaHostRegister.
void __guardproof_lies_in(const void* __pointer, int __memory) noexcept;

// The size of the heap of a kernel's malloc and new.
void __guardproof_limit_heap(__SIZE_TYPE__ __bytes) noexcept;

// What the hardware estimates: the nearest float, or one of its neighbours.
GUARDPROOF_BOTH inline float __guardproof_estimate(float __nearest) noexcept { return __nearest; }

// An invalid-call unless it holds. The rule is a literal that says what is wrong otherwise.
GUARDPROOF_BOTH void __guardproof_require(bool __holds, const char* __rule) noexcept;

// 0: multiprocessors. 1: resident blocks a multiprocessor.
int __guardproof_device_fact(int __which) noexcept;

// An arbitrary value in the inclusive range, for what depends on the actual card.
GUARDPROOF_BOTH long long __guardproof_any(long long __low, long long __high) noexcept;

// The rank that this call elects in a group of so many threads. The other numbers tell the groups apart.
GUARDPROOF_DEVICE inline unsigned long long __guardproof_elect(unsigned long long /*size*/, unsigned /*x*/, unsigned /*y*/,
                                                               unsigned /*z*/, unsigned /*part*/) noexcept {
  return 0;
}

// A call that is not modelled. Reaching it makes the verdict unknown.
GUARDPROOF_BOTH int __guardproof_unmodelled(const char* __what) noexcept;

// The next launch has clusters of so many blocks along each axis. A replay runs only those of one block.
inline void __guardproof_next_cluster(unsigned __x, unsigned __y, unsigned __z) noexcept {
  if (__x != 1 || __y != 1 || __z != 1) __guardproof_unmodelled("a launch in clusters");
}

GUARDPROOF_DEVICE inline unsigned __guardproof_cluster_extent(int /*axis*/) noexcept { return 1; }

// Goes before an access to the shared memory of the block that has this rank in the cluster.
GUARDPROOF_DEVICE inline void __guardproof_reach_block(unsigned __rank) noexcept {
  if (__rank != 0) __guardproof_unmodelled("another block's shared memory");
}

// Goes before the barrier of a block, where the other blocks of its cluster meet there too.
GUARDPROOF_DEVICE inline void __guardproof_join_cluster() noexcept {}

// 0-2: threadIdx. 3-5: blockIdx. 6-8: blockDim. 9-11: gridDim.
GUARDPROOF_DEVICE unsigned __guardproof_index(int __which) noexcept;

GUARDPROOF_DEVICE void __guardproof_barrier() noexcept;

// A barrier among some warps of a block. It runs as one among all, and orders nothing in a proof.
GUARDPROOF_DEVICE inline void __guardproof_partial_barrier() noexcept { __guardproof_barrier(); }

GUARDPROOF_DEVICE bool __guardproof_is_cooperative() noexcept;

// Goes before the barrier of a whole grid, which is a fault unless the launch is cooperative.
GUARDPROOF_DEVICE void __guardproof_join_grid() noexcept;

// A barrier that returns how many threads of the block passed a non-zero predicate.
GUARDPROOF_DEVICE int __guardproof_barrier_count(int __predicate) noexcept;

// The value that a lane of this warp passed. The lane is in [0, warpSize).
GUARDPROOF_DEVICE unsigned long long __guardproof_shuffle(unsigned long long __bits, int __source_lane) noexcept;
GUARDPROOF_DEVICE double __guardproof_shuffle_float(double __value, int __source_lane) noexcept;

// One bit for each lane of this warp that passed a non-zero predicate.
GUARDPROOF_DEVICE unsigned long long __guardproof_ballot(int __predicate) noexcept;
}
