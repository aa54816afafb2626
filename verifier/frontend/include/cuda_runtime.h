// The CUDA runtime.
#pragma once

#include <guardproof/attribute_numbers.h>
#include <guardproof/device_queries.h>
#include <guardproof/launch.h>
#ifndef __HIP__  // ROCm lacks these, so HIP code defines its own
#include <guardproof/rare_intrinsics.h>
#endif

#include <guardproof/cuda_guards.h>
#include <guardproof/cuda_version.h>

#define CUDARTAPI
#define CUDART_CB
#define cudaStreamDefault 0

#define GUARDPROOF_API(name) cuda##name
#define GUARDPROOF_RESERVED(cuda, hip) char __reserved[cuda]
#include <guardproof/runtime_types.inc>
#undef GUARDPROOF_RESERVED
#include <guardproof/runtime_calls.inc>
#undef GUARDPROOF_API

using cudaKernel_t = struct CUkern_st*;

enum cudaRoundMode : int { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };

struct cudaDeviceProp : __guardproof::device_properties {
  char __reserved[(__GUARDPROOF_CUDART < 13000 ? 1032 : 1008) - sizeof(device_properties)];
};

enum cudaDeviceAttr : int {
#define GUARDPROOF_ROW(cuda, hip, value) cudaDevAttr##cuda = int(__guardproof::cuda_attribute::cuda),
  GUARDPROOF_DEVICE_ATTRIBUTES(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW
};

inline cudaError_t cudaDeviceGetAttribute(int* result, cudaDeviceAttr attribute, int) noexcept {
  switch (attribute) {
#define GUARDPROOF_ROW(cuda, hip, value) case cudaDevAttr##cuda: *result = value; return cudaSuccess;
    GUARDPROOF_DEVICE_ATTRIBUTES(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW
  }
  *result = __guardproof_any(-1, __INT_MAX__);
  return cudaSuccess;
}

template <class _Kernel>
inline cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, _Kernel*, const cudaLaunchConfig_t*)
    GUARDPROOF_DOES(*blocks = __guardproof_any(1, 16))

template <class _Kernel>
inline cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, _Kernel*, const cudaLaunchConfig_t*)
    GUARDPROOF_DOES(*clusters = __guardproof::some_count())

enum cudaDriverEntryPointQueryResult : int { cudaDriverEntryPointSuccess, cudaDriverEntryPointSymbolNotFound };
enum cudaGetDriverEntryPointFlags : int { cudaEnableDefault };

// cuda.h defines these.
extern "C" {
cudaError_t cudaGetDriverEntryPoint(const char* symbol, void** function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* status = nullptr);
cudaError_t cudaGetDriverEntryPointByVersion(const char* symbol, void** function, unsigned version,
                                             unsigned long long flags, cudaDriverEntryPointQueryResult* status = nullptr);
}

// An address is the same number in every space.
#define GUARDPROOF_ADDRESS_SPACE(space)                                                                              \
  __device__ inline size_t __cvta_generic_to_##space(const void* pointer) { return reinterpret_cast<size_t>(pointer); } \
  __device__ inline void* __cvta_##space##_to_generic(size_t address) { return reinterpret_cast<void*>(address); }
GUARDPROOF_ADDRESS_SPACE(shared)
GUARDPROOF_ADDRESS_SPACE(global)
GUARDPROOF_ADDRESS_SPACE(constant)
GUARDPROOF_ADDRESS_SPACE(local)
extern "C" __device__ inline unsigned __nvvm_get_smem_pointer(void* pointer) { return __cvta_generic_to_shared(pointer); }

#define GUARDPROOF_SPACE_TEST(name) \
  __device__ inline unsigned name(const void*) { return __guardproof_unmodelled(#name); }
GUARDPROOF_SPACE_TEST(__isGlobal)
GUARDPROOF_SPACE_TEST(__isShared)
GUARDPROOF_SPACE_TEST(__isConstant)
GUARDPROOF_SPACE_TEST(__isLocal)

__device__ inline dim3 __clusterDim() { return __guardproof::cluster_blocks(); }
__device__ inline dim3 __clusterIdx() { return __guardproof::in_clusters(blockIdx); }
__device__ inline dim3 __clusterGridDimInClusters() { return __guardproof::in_clusters(gridDim); }
__device__ inline dim3 __clusterRelativeBlockIdx() { return __guardproof::place_in_cluster(); }
__device__ inline unsigned __clusterRelativeBlockRank() { return __guardproof::rank_in_cluster(); }
__device__ inline unsigned __clusterSizeInBlocks() { return __guardproof::cluster_size(); }
__device__ inline void __cluster_barrier_arrive() {}
__device__ inline void __cluster_barrier_arrive_relaxed() {}
__device__ inline void __cluster_barrier_wait() { __guardproof_partial_barrier(); }
__device__ inline void __threadfence_cluster() {}
__device__ inline void __barrier_sync(unsigned) { __guardproof_barrier(); }

// CUDA 13's names for the vectors of four 8-byte elements.
#define GUARDPROOF_WIDE_VECTORS(name, type)                                                                 \
  struct alignas(16) name##4_16a { type x, y, z, w; };                                                      \
  struct alignas(32) name##4_32a { type x, y, z, w; };                                                      \
  GUARDPROOF_INLINE name##4_16a make_##name##4_16a(type x, type y, type z, type w) { return {x, y, z, w}; } \
  GUARDPROOF_INLINE name##4_32a make_##name##4_32a(type x, type y, type z, type w) { return {x, y, z, w}; }
#if __GUARDPROOF_CUDART >= 13000
GUARDPROOF_WIDE_VECTORS(long, long)
GUARDPROOF_WIDE_VECTORS(ulong, unsigned long)
GUARDPROOF_WIDE_VECTORS(longlong, long long)
GUARDPROOF_WIDE_VECTORS(ulonglong, unsigned long long)
GUARDPROOF_WIDE_VECTORS(double, double)
#endif

__device__ inline void cudaGridDependencySynchronize() {}
__device__ inline void cudaTriggerProgrammaticLaunchCompletion() {}
