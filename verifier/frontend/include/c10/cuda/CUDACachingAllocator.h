// Raw device memory from PyTorch's allocator. It is never freed.
#pragma once

#include <ATen/cuda/CUDAContext.h>

namespace c10 {
struct DataPtr {
  void* data = nullptr;
  void* get() const { return data; }
  void* mutable_get() { return data; }
};

struct Allocator {
  DataPtr allocate(size_t bytes) const { return {raw_allocate(bytes)}; }
  void* raw_allocate(size_t bytes) const { return bytes ? __guardproof_allocate(bytes) : nullptr; }
  void raw_deallocate(void*) const {}
};

namespace cuda::CUDACachingAllocator {
inline Allocator* get() { return new Allocator; }
inline void* raw_alloc(size_t bytes) { return get()->raw_allocate(bytes); }
inline void* raw_alloc_with_stream(size_t bytes, GUARDPROOF_NATIVE(Stream_t)) { return raw_alloc(bytes); }
inline void raw_delete(void*) {}
inline void emptyCache() {}
inline void recordStream(const DataPtr&, CUDAStream) {}
}  // namespace cuda::CUDACachingAllocator
}  // namespace c10

namespace c10::hip {
namespace HIPCachingAllocator = cuda::CUDACachingAllocator;
}

namespace at::cuda {
struct ThrustAllocator {};
inline Allocator* getCUDADeviceAllocator() { return CUDACachingAllocator::get(); }
}  // namespace at::cuda
