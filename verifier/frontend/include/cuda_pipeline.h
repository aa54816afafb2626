// Asynchronous copies to shared memory, done at once.
#pragma once

#include <cuda_runtime.h>

// The copy is one access of 4, 8 or 16 bytes, aligned to its size. Its last `zeros` bytes are not read.
__device__ inline void __pipeline_memcpy_async(void* to, const void* from, size_t bytes, size_t zeros = 0) {
  const auto copy = [=](auto word) {
    using type = decltype(word);
    if (zeros == 0) word = *static_cast<const type*>(from);
    else __builtin_memcpy(&word, static_cast<const type*>(from), sizeof word - zeros);
    *static_cast<type*>(to) = word;
  };
  bytes == 16 ? copy(uint4{}) : bytes == 8 ? copy(uint2{}) : bytes == 4 ? copy(0u) : __builtin_trap();
}

__device__ inline void __pipeline_commit() {}
__device__ inline void __pipeline_wait_prior(size_t) {}
