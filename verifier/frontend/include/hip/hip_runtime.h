// The HIP runtime, on AMD and NVIDIA targets alike.
#pragma once

#include <guardproof/attribute_numbers.h>
#include <guardproof/device_queries.h>
#include <guardproof/launch.h>
#include <guardproof/modules.h>

#ifdef __HIP__
#include <guardproof/hip_features.h>
#else
#define __HIP_PLATFORM_NVIDIA__ 1
#endif

#define HIP_VERSION_MAJOR __GUARDPROOF_HIP_MAJOR
#define HIP_VERSION_MINOR __GUARDPROOF_HIP_MINOR
#define HIP_VERSION_PATCH __GUARDPROOF_HIP_PATCH
#define HIP_VERSION (HIP_VERSION_MAJOR * 10000000 + HIP_VERSION_MINOR * 100000 + HIP_VERSION_PATCH)
#define hipStreamDefault 0
#define hipHostMallocDefault 0
#define hipDeviceMallocDefault 0
#define hipDeviceMallocFinegrained 1
#define hipDeviceMallocUncached 3

#define GUARDPROOF_API(name) hip##name
#define GUARDPROOF_RESERVED(cuda, hip) char __reserved[hip]
#include <guardproof/runtime_types.inc>
#undef GUARDPROOF_RESERVED
#include <guardproof/runtime_calls.inc>
GUARDPROOF_ALLOCATOR(HostMalloc, pinned, unsigned = 0)
GUARDPROOF_ALLOCATOR(ExtMallocWithFlags, device, unsigned)
#undef GUARDPROOF_API

static constexpr hipError_t hipErrorOutOfMemory = hipErrorMemoryAllocation;
static constexpr hipError_t hipErrorNotInitialized = hipErrorInitializationError;
static constexpr hipError_t hipErrorInvalidHandle = hipErrorInvalidResourceHandle;

using hipDevice_t = int;
using hipDeviceptr_t = void*;
using hipModule_t = struct ihipModule_t*;
struct hipDeviceProp_t : __guardproof::device_properties {
  char __reserved[1472 - sizeof(device_properties)];
};

enum hipDeviceAttribute_t {
#define GUARDPROOF_ROW(cuda, hip, value) hipDeviceAttribute##hip = int(__guardproof::hip_attribute::hip),
  GUARDPROOF_DEVICE_ATTRIBUTES(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW
};

inline hipError_t hipDeviceGetAttribute(int* result, hipDeviceAttribute_t attribute, int) noexcept {
  switch (attribute) {
#define GUARDPROOF_ROW(cuda, hip, value) case hipDeviceAttribute##hip: *result = value; return hipSuccess;
    GUARDPROOF_DEVICE_ATTRIBUTES(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW
  }
  *result = __guardproof_unmodelled("this attribute of hipDeviceGetAttribute");
  return hipSuccess;
}

using hipPointerAttribute_t = hipPointerAttributes;
enum hipPointer_attribute { HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR = 11, HIP_POINTER_ATTRIBUTE_RANGE_SIZE };
extern "C" hipError_t hipPointerGetAttribute(void* data, hipPointer_attribute attribute, hipDeviceptr_t pointer);

inline hipError_t hipHostFree(void* pointer) noexcept { return hipFreeHost(pointer); }

inline hipError_t hipMemcpyWithStream(void* to, const void* from, size_t bytes, hipMemcpyKind, hipStream_t) noexcept {
  return hipMemcpy(to, from, bytes);
}

#define GUARDPROOF_DIRECTED_COPY(name)                                                                    \
  inline hipError_t name(void* to, const void* from, size_t bytes) noexcept {                             \
    return hipMemcpy(to, from, bytes);                                                                    \
  }                                                                                                       \
  inline hipError_t name##Async(void* to, const void* from, size_t bytes, hipStream_t) noexcept {         \
    return hipMemcpy(to, from, bytes);                                                                    \
  }

GUARDPROOF_DIRECTED_COPY(hipMemcpyHtoD)
GUARDPROOF_DIRECTED_COPY(hipMemcpyDtoH)
GUARDPROOF_DIRECTED_COPY(hipMemcpyDtoD)

// Every multiprocessor is open to every stream.
inline hipError_t hipExtStreamGetCUMask(hipStream_t, uint32_t words, uint32_t* mask) noexcept {
  const uint32_t count = __guardproof_device_fact(0);
  for (uint32_t word = 0; word < words; ++word)
    mask[word] = count >= 32 * word + 32 ? ~0u : count > 32 * word ? (1u << (count - 32 * word)) - 1 : 0;
  return hipSuccess;
}

// Internals of ROCm's headers and device library that libraries use.
namespace __hip_internal = std;
#define __hip_assert assert
#define GUARDPROOF_OCML(name)                                                       \
  GUARDPROOF_UNARY(_Float16, __ocml_##name##_f16, _Float16, __builtin_##name##f(a)) \
  GUARDPROOF_UNARY(float, __ocml_##name##_f32, float, __builtin_##name##f(a))       \
  GUARDPROOF_UNARY(double, __ocml_##name##_f64, double, __builtin_##name(a))
GUARDPROOF_OCML(ceil)
GUARDPROOF_OCML(cos)
GUARDPROOF_OCML(exp)
GUARDPROOF_OCML(floor)
GUARDPROOF_OCML(sin)
GUARDPROOF_OCML(exp2)
GUARDPROOF_OCML(log)
GUARDPROOF_OCML(log2)
GUARDPROOF_OCML(sqrt)
GUARDPROOF_OCML(tanh)
GUARDPROOF_UNARY(float, __ocml_native_recip_f32, float, __guardproof::roughly(1 / a))
GUARDPROOF_INLINE float __ocml_fma_f32(float a, float b, float c) { return __builtin_fmaf(a, b, c); }

#define GUARDPROOF_OCKL(name, value) \
  __device__ inline size_t __ockl_get_##name(unsigned axis) { return axis == 0 ? value.x : axis == 1 ? value.y : value.z; }
GUARDPROOF_OCKL(local_id, threadIdx)
GUARDPROOF_OCKL(group_id, blockIdx)
GUARDPROOF_OCKL(local_size, blockDim)
GUARDPROOF_OCKL(num_groups, gridDim)

__device__ inline unsigned __bitextract_u32(unsigned word, unsigned first, unsigned count) {
  return word >> (first & 31) & ((1u << (count & 31)) - 1);
}

#define __CLK_LOCAL_MEM_FENCE 0x01
#define __CLK_GLOBAL_MEM_FENCE 0x02
__device__ inline void __work_group_barrier(unsigned) { __syncthreads(); }
__device__ inline void __barrier(int) { __syncthreads(); }

#ifdef __HIP__  // CUDA code often defines these for itself
__device__ inline uint64_t __lanemask_eq() { return uint64_t{1} << __lane_id(); }
__device__ inline uint64_t __lanemask_lt() { return __lanemask_eq() - 1; }
__device__ inline uint64_t __lanemask_gt() { return ~0ull >> (64 - warpSize) & ~(__lanemask_eq() | __lanemask_lt()); }
#endif

#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void*)1)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void*)2)
#define HIP_LAUNCH_PARAM_END ((void*)3)

namespace __guardproof {
inline hipError_t launch_function(hipFunction_t kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                                  unsigned by, unsigned bz, size_t shared_bytes, void** args, void** extra,
                                  int counts_threads) noexcept {
  if (extra) return hipError_t(launch_packed(kernel, gx, gy, gz, bx, by, bz, shared_bytes, extra, counts_threads));
  return hipError_t(remember(__guardproof_launch(kernel, gx, gy, gz, bx, by, bz, shared_bytes, args, counts_threads)));
}
}  // namespace __guardproof

inline hipError_t hipModuleLaunchKernel(hipFunction_t kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                                        unsigned by, unsigned bz, unsigned shared_bytes, hipStream_t, void** args,
                                        void** extra) noexcept {
  return __guardproof::launch_function(kernel, gx, gy, gz, bx, by, bz, shared_bytes, args, extra, 0);
}

inline hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                                                   unsigned by, unsigned bz, unsigned shared_bytes, hipStream_t,
                                                   void** args) noexcept {
  return hipLaunchCooperativeKernel(kernel, dim3(gx, gy, gz), dim3(bx, by, bz), args, shared_bytes);
}

inline hipError_t hipModuleOccupancyMaxPotentialBlockSize(int* grid, int* block, hipFunction_t kernel, size_t shared_bytes,
                                                          int limit) noexcept {
  return hipOccupancyMaxPotentialBlockSize(grid, block, kernel, shared_bytes, limit);
}

inline hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t kernel, int threads,
                                                                     size_t shared_bytes) noexcept {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared_bytes);
}

GUARDPROOF_MODULES(hip, hipError_t, hipModule_t, hipFunction_t, hipJitOption)

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(symbol) symbol
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];

#define GUARDPROOF_LAUNCH(kernel, grid, block, shared_bytes, stream, ...)   \
  do {                                                                      \
    kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__);     \
  } while (0)
#define hipLaunchKernelGGL(kernel, ...) GUARDPROOF_LAUNCH((kernel), __VA_ARGS__)

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
