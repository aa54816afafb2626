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

// Returns 0 or an error code. With counts_threads, g* is a global size in threads, not in blocks.
int __guardproof_launch(const void* __kernel, unsigned __gx, unsigned __gy, unsigned __gz, unsigned __bx,
                        unsigned __by, unsigned __bz, __SIZE_TYPE__ __shared_bytes, void** __args,
                        int __counts_threads) noexcept;

// The same with sizes that are not narrowed. With is_packed, the arguments lie side by side in so many bytes.
int __guardproof_launch_with(const void* __kernel, __SIZE_TYPE__ __gx, __SIZE_TYPE__ __gy, __SIZE_TYPE__ __gz,
                             __SIZE_TYPE__ __bx, __SIZE_TYPE__ __by, __SIZE_TYPE__ __bz,
                             __SIZE_TYPE__ __shared_bytes, void* __args, int __counts_threads, int __is_packed,
                             __SIZE_TYPE__ __packed_bytes) noexcept;

// A kernel that is compiled at run time. The words are keys and values, as verifier/jit/recipe.py reads them.
const void* __guardproof_compile(const char* const* __words, int __count) noexcept;

// Opts a kernel in to more dynamic shared memory. Non-zero past the target's limit.
int __guardproof_allow_shared(const void* __kernel, int __bytes) noexcept;

// Memory that both sides may touch, aligned to 256 bytes, from an allocator that throws when it has none.
void* __guardproof_allocate(__SIZE_TYPE__ __bytes) noexcept;

// Only kernels and the runtime's own calls may touch device memory. Both sides may touch the others.
enum { __guardproof_device_memory, __guardproof_managed_memory, __guardproof_pinned_memory };

// Stores a block aligned to 256 bytes, or null for no bytes. Returns 2 and stores null if the card has no room.
int __guardproof_try_allocate(void** __pointer, __SIZE_TYPE__ __bytes, int __memory) noexcept;

// An invalid-call unless the pointer is null, or the start of a live block. Device memory's call frees managed too.
void __guardproof_free(void* __pointer, int __memory) noexcept;

// An invalid-call unless it holds. The rule is a literal that says what is wrong otherwise.
GUARDPROOF_BOTH void __guardproof_require(bool __holds, const char* __rule) noexcept;

// 0: multiprocessors. 1: resident blocks a multiprocessor.
int __guardproof_device_fact(int __which) noexcept;

// An arbitrary value in the inclusive range, for what depends on the actual card.
GUARDPROOF_BOTH long long __guardproof_any(long long __low, long long __high) noexcept;

// A call that is not modelled. Reaching it makes the verdict unknown.
GUARDPROOF_BOTH int __guardproof_unmodelled(const char* __what) noexcept;

// 0-2: threadIdx. 3-5: blockIdx. 6-8: blockDim. 9-11: gridDim.
GUARDPROOF_DEVICE unsigned __guardproof_index(int __which) noexcept;

GUARDPROOF_DEVICE void __guardproof_barrier() noexcept;

// A barrier that returns how many threads of the block passed a non-zero predicate.
GUARDPROOF_DEVICE int __guardproof_barrier_count(int __predicate) noexcept;

// The value that a lane of this warp passed. The lane is in [0, warpSize).
GUARDPROOF_DEVICE unsigned long long __guardproof_shuffle(unsigned long long __bits, int __source_lane) noexcept;
GUARDPROOF_DEVICE double __guardproof_shuffle_float(double __value, int __source_lane) noexcept;

// One bit for each lane of this warp that passed a non-zero predicate.
GUARDPROOF_DEVICE unsigned long long __guardproof_ballot(int __predicate) noexcept;
}
