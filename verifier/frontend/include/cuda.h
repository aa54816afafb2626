// The driver API, as far as runtime code mentions it. A call that is only declared is reported by name.
#pragma once
#define __cuda_cuda_h__

#include <cuda_runtime.h>
#include <guardproof/modules.h>

#define CUDA_VERSION CUDART_VERSION
#define CUDAAPI

enum CUresult {
  CUDA_SUCCESS = 0, CUDA_ERROR_INVALID_VALUE = 1, CUDA_ERROR_OUT_OF_MEMORY = 2, CUDA_ERROR_NOT_INITIALIZED = 3,
  CUDA_ERROR_DEINITIALIZED = 4, CUDA_ERROR_INVALID_CONTEXT = 201, CUDA_ERROR_NOT_FOUND = 500,
  CUDA_ERROR_NOT_SUPPORTED = 801, CUDA_ERROR_UNKNOWN = 999,
};

using CUdevice = int;
using CUdeviceptr = unsigned long long;
using CUstream = __guardproof_stream;
using CUevent = __guardproof_event;
using CUfunction = __guardproof_function;
using CUcontext = struct CUctx_st*;
using CUmodule = struct CUmod_st*;
using cuuint32_t = uint32_t;
using cuuint64_t = uint64_t;

inline CUresult cuInit(unsigned) GUARDPROOF_DOES()
inline CUresult cuGetErrorString(CUresult, const char** text) GUARDPROOF_DOES(*text = "driver status")
inline CUresult cuGetErrorName(CUresult, const char** text) GUARDPROOF_DOES(*text = "driver status")

inline CUresult cuCtxGetDevice(CUdevice* device) GUARDPROOF_DOES(*device = 0)
inline CUresult cuDeviceGet(CUdevice* device, int number) { return *device = number, CUDA_SUCCESS; }
inline CUresult cuCtxCreate(CUcontext* context, unsigned, CUdevice) { return *context = nullptr, CUDA_SUCCESS; }
inline CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) { return *context = nullptr, CUDA_SUCCESS; }
inline CUresult cuCtxGetCurrent(CUcontext* context) { return *context = nullptr, CUDA_SUCCESS; }
inline CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }
inline CUresult cuCtxDestroy(CUcontext) { return CUDA_SUCCESS; }
inline CUresult cuCtxSynchronize() { return CUDA_SUCCESS; }
inline CUresult cuStreamSynchronize(CUstream) { return CUDA_SUCCESS; }
inline CUresult cuMemAlloc(CUdeviceptr* to, size_t bytes) {
  void* block;
  const int status = __guardproof_try_allocate(&block, bytes, __guardproof_device_memory);
  return *to = reinterpret_cast<CUdeviceptr>(block), CUresult(status);
}
inline CUresult cuMemFree(CUdeviceptr block) {
  return __guardproof_free(reinterpret_cast<void*>(block), __guardproof_device_memory), CUDA_SUCCESS;
}
inline CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  return __builtin_memcpy(reinterpret_cast<void*>(to), from, bytes), CUDA_SUCCESS;
}
inline CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  return __builtin_memcpy(to, reinterpret_cast<const void*>(from), bytes), CUDA_SUCCESS;
}

enum CUdevice_attribute {
  CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = cudaDevAttrMaxThreadsPerBlock,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = cudaDevAttrMaxSharedMemoryPerBlock,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = cudaDevAttrMaxSharedMemoryPerBlockOptin,
  CU_DEVICE_ATTRIBUTE_WARP_SIZE = cudaDevAttrWarpSize,
  CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = cudaDevAttrMultiProcessorCount,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = cudaDevAttrComputeCapabilityMajor,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = cudaDevAttrComputeCapabilityMinor,
};
inline CUresult cuDeviceGetAttribute(int* result, CUdevice_attribute attribute, CUdevice device)
    GUARDPROOF_DOES(cudaDeviceGetAttribute(result, cudaDeviceAttr(attribute), device))

enum CUfunction_attribute {
  CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = cudaFuncAttributeMaxDynamicSharedMemorySize,
  CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT = cudaFuncAttributePreferredSharedMemoryCarveout,
  CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED = cudaFuncAttributeNonPortableClusterSizeAllowed,
};
inline CUresult cuFuncSetAttribute(CUfunction kernel, CUfunction_attribute attribute, int value) noexcept {
  const bool is_refused =
      attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && __guardproof_allow_shared(kernel, value);
  return is_refused ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

enum CUpointer_attribute { CU_POINTER_ATTRIBUTE_RANGE_START_ADDR = 11, CU_POINTER_ATTRIBUTE_RANGE_SIZE };

extern "C" {
CUresult cuPointerGetAttribute(void* data, CUpointer_attribute attribute, CUdeviceptr pointer);
CUresult cuMemGetAddressRange(CUdeviceptr* base, size_t* bytes, CUdeviceptr pointer);
CUresult cuModuleGetGlobal(CUdeviceptr* pointer, size_t* bytes, CUmodule module, const char* name);
CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags);
CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags);
}

#define GUARDPROOF_DRIVER_FILL(bits)                                                                       \
  inline CUresult cuMemsetD##bits##Async(CUdeviceptr to, uint##bits##_t value, size_t count, CUstream)     \
      GUARDPROOF_DOES(for (size_t i = 0; i < count; ++i) reinterpret_cast<uint##bits##_t*>(to)[i] = value) \
  inline CUresult cuMemsetD##bits(CUdeviceptr to, uint##bits##_t value, size_t count)                      \
      GUARDPROOF_DOES(cuMemsetD##bits##Async(to, value, count, nullptr))
GUARDPROOF_DRIVER_FILL(8)
GUARDPROOF_DRIVER_FILL(16)
GUARDPROOF_DRIVER_FILL(32)

// Tensor maps

struct alignas(64) CUtensorMap {
  cuuint64_t opaque[16];
};

enum CUtensorMapDataType {
  CU_TENSOR_MAP_DATA_TYPE_UINT8, CU_TENSOR_MAP_DATA_TYPE_UINT16, CU_TENSOR_MAP_DATA_TYPE_UINT32,
  CU_TENSOR_MAP_DATA_TYPE_INT32, CU_TENSOR_MAP_DATA_TYPE_UINT64, CU_TENSOR_MAP_DATA_TYPE_INT64,
  CU_TENSOR_MAP_DATA_TYPE_FLOAT16, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, CU_TENSOR_MAP_DATA_TYPE_FLOAT64,
  CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ, CU_TENSOR_MAP_DATA_TYPE_TFLOAT32,
  CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ, CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B, CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN16B,
  CU_TENSOR_MAP_DATA_TYPE_16U6_ALIGN16B,
};

enum CUtensorMapInterleave { CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_INTERLEAVE_16B, CU_TENSOR_MAP_INTERLEAVE_32B };

enum CUtensorMapSwizzle {
  CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_SWIZZLE_32B, CU_TENSOR_MAP_SWIZZLE_64B, CU_TENSOR_MAP_SWIZZLE_128B,
  CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B, CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B_FLIP_8B, CU_TENSOR_MAP_SWIZZLE_128B_ATOM_64B,
};

enum CUtensorMapL2promotion {
  CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_L2_PROMOTION_L2_64B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
  CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
};

enum CUtensorMapFloatOOBfill { CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA };

namespace __guardproof {
// Reads what the driver reads. Only the hardware knows what a map holds.
inline CUresult encode_map(CUtensorMap* map, cuuint32_t rank, const cuuint64_t* lengths, const cuuint64_t* strides,
                           const cuuint32_t* steps) {
  [[maybe_unused]] volatile cuuint64_t seen;
  for (cuuint32_t i = 0; i < rank; ++i) seen = lengths[i], seen = steps[i], seen = i > 0 ? strides[i - 1] : 0;
  for (cuuint64_t& word : map->opaque) word = 2ull * __guardproof_any(0, __LONG_LONG_MAX__) + __guardproof_any(0, 1);
  return CUDA_SUCCESS;
}
}  // namespace __guardproof

#define GUARDPROOF_TENSOR_MAP(name, ...)                                                                             \
  inline CUresult name(CUtensorMap* map, CUtensorMapDataType, cuuint32_t rank, void*, const cuuint64_t* lengths,     \
                       const cuuint64_t* strides, __VA_ARGS__, const cuuint32_t* steps, CUtensorMapInterleave,       \
                       CUtensorMapSwizzle, CUtensorMapL2promotion, CUtensorMapFloatOOBfill) {                        \
    return __guardproof::encode_map(map, rank, lengths, strides, steps);                                             \
  }                                                                                                                  \
  using PFN_##name = decltype(&name);                                                                                \
  using PFN_##name##_v12000 = PFN_##name;
GUARDPROOF_TENSOR_MAP(cuTensorMapEncodeTiled, const cuuint32_t*)
GUARDPROOF_TENSOR_MAP(cuTensorMapEncodeIm2col, const int*, const int*, cuuint32_t, cuuint32_t)

// Libraries look these two up, so as not to link with the driver.
inline cudaError_t cudaGetDriverEntryPoint(const char* symbol, void** function, unsigned long long,
                                           cudaDriverEntryPointQueryResult* status) {
  if (status) *status = cudaDriverEntryPointSuccess;
  if (__builtin_strcmp(symbol, "cuTensorMapEncodeTiled") == 0) *function = (void*)&cuTensorMapEncodeTiled;
  else if (__builtin_strcmp(symbol, "cuTensorMapEncodeIm2col") == 0) *function = (void*)&cuTensorMapEncodeIm2col;
  else return cudaError_t(__guardproof_unmodelled("this symbol of cudaGetDriverEntryPoint"));
  return cudaSuccess;
}
inline cudaError_t cudaGetDriverEntryPointByVersion(const char* symbol, void** function, unsigned, unsigned long long flags,
                                                    cudaDriverEntryPointQueryResult* status) {
  return cudaGetDriverEntryPoint(symbol, function, flags, status);
}

GUARDPROOF_MODULES(cu, CUresult, CUmodule, CUfunction, CUjit_option)

#define CU_LAUNCH_PARAM_END ((void*)0)
#define CU_LAUNCH_PARAM_BUFFER_POINTER ((void*)1)
#define CU_LAUNCH_PARAM_BUFFER_SIZE ((void*)2)

inline CUresult cuLaunchKernel(CUfunction kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                               unsigned bz, unsigned shared_bytes, CUstream, void** args, void** extra) noexcept {
  if (extra) return CUresult(__guardproof::launch_packed(kernel, gx, gy, gz, bx, by, bz, shared_bytes, extra, 0));
  return __guardproof_launch(kernel, gx, gy, gz, bx, by, bz, shared_bytes, args, 0) ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

enum CUlaunchAttributeID {
  CU_LAUNCH_ATTRIBUTE_IGNORE = cudaLaunchAttributeIgnore,
  CU_LAUNCH_ATTRIBUTE_COOPERATIVE = cudaLaunchAttributeCooperative,
  CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION = cudaLaunchAttributeClusterDimension,
  CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE = cudaLaunchAttributeClusterSchedulingPolicyPreference,
  CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION = cudaLaunchAttributeProgrammaticStreamSerialization,
  CU_LAUNCH_ATTRIBUTE_PRIORITY = cudaLaunchAttributePriority,
};
enum CUclusterSchedulingPolicy { CU_CLUSTER_SCHEDULING_POLICY_DEFAULT, CU_CLUSTER_SCHEDULING_POLICY_SPREAD };

struct CUlaunchAttribute {
  CUlaunchAttributeID id;
  cudaLaunchAttributeValue value;
};

struct CUlaunchConfig {
  unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
  CUstream hStream;
  CUlaunchAttribute* attrs;
  unsigned numAttrs;
};

inline CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction kernel, void** args, void** extra) noexcept {
  for (unsigned i = 0; i < config->numAttrs; ++i) {
    const auto& [id, value] = config->attrs[i];
    if (id != CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) continue;
    if (value.clusterDim.x != 1 || value.clusterDim.y != 1 || value.clusterDim.z != 1)
      __guardproof_unmodelled("a launch in clusters");
  }
  return cuLaunchKernel(kernel, config->gridDimX, config->gridDimY, config->gridDimZ, config->blockDimX,
                        config->blockDimY, config->blockDimZ, config->sharedMemBytes, config->hStream, args, extra);
}

inline CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction, const CUlaunchConfig*)
    GUARDPROOF_DOES(*clusters = __guardproof::some_count())
