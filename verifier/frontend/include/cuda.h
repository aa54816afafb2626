// The driver API, as far as runtime code mentions it. A call that is only declared is reported by name.
#pragma once
#define __cuda_cuda_h__

#include <cuda_runtime.h>
#include <guardproof/modules.h>

#ifndef __HIP__
#define CUDA_VERSION CUDART_VERSION
#endif
#define CUDAAPI

enum CUresult : int {
  CUDA_SUCCESS = 0, CUDA_ERROR_INVALID_VALUE = 1, CUDA_ERROR_OUT_OF_MEMORY = 2, CUDA_ERROR_NOT_INITIALIZED = 3,
  CUDA_ERROR_DEINITIALIZED = 4, CUDA_ERROR_INVALID_CONTEXT = 201, CUDA_ERROR_NOT_FOUND = 500,
  CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES = 701, CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE = 720,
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

inline CUresult cuCtxGetDevice(CUdevice* device) GUARDPROOF_DOES(*device = __guardproof_device_number())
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

enum CUdevice_attribute : int {
  CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = cudaDevAttrMaxThreadsPerBlock,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = cudaDevAttrMaxSharedMemoryPerBlock,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = cudaDevAttrMaxSharedMemoryPerBlockOptin,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR = cudaDevAttrMaxSharedMemoryPerMultiprocessor,
  CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = cudaDevAttrMaxThreadsPerMultiProcessor,
  CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR = cudaDevAttrMaxBlocksPerMultiprocessor,
  CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK = cudaDevAttrMaxRegistersPerBlock,
  CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR = cudaDevAttrMaxRegistersPerMultiprocessor,
  CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH = cudaDevAttrCooperativeLaunch,
  CU_DEVICE_ATTRIBUTE_WARP_SIZE = cudaDevAttrWarpSize,
  CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = cudaDevAttrMultiProcessorCount,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = cudaDevAttrComputeCapabilityMajor,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = cudaDevAttrComputeCapabilityMinor,
};
inline CUresult cuDeviceGetAttribute(int* result, CUdevice_attribute attribute, CUdevice device)
    GUARDPROOF_DOES(cudaDeviceGetAttribute(result, cudaDeviceAttr(attribute), device))

enum CUfunction_attribute : int {
  CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0,
  CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
  CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES = 2,
  CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3,
  CU_FUNC_ATTRIBUTE_NUM_REGS = 4,
  CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = cudaFuncAttributeMaxDynamicSharedMemorySize,
  CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT = cudaFuncAttributePreferredSharedMemoryCarveout,
  CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED = cudaFuncAttributeNonPortableClusterSizeAllowed,
};
inline CUresult cuFuncSetAttribute(CUfunction kernel, CUfunction_attribute attribute, int value) noexcept {
  if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) return CUresult(__guardproof::set_carveout(value));
  __guardproof::set_cluster_attribute(kernel, attribute, value);
  const bool is_refused =
      attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && __guardproof_allow_shared(kernel, value);
  return is_refused ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

inline CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction kernel) noexcept {
  const auto give = [&](int which) { return *value = __guardproof_kernel_fact(kernel, which), CUDA_SUCCESS; };
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return give(__guardproof_max_threads);
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return give(__guardproof_static_shared);
    case CU_FUNC_ATTRIBUTE_NUM_REGS: return give(__guardproof_registers);
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return give(__guardproof_max_dynamic_shared);
    default: return *value = __guardproof_any(-1, __INT_MAX__), CUDA_SUCCESS;
  }
}

using CUoccupancyB2DSize = size_t (*)(int threads);

inline CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction kernel, int threads, size_t shared_bytes) {
  return CUresult(__guardproof::active_blocks(blocks, kernel, threads, shared_bytes));
}
inline CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, CUfunction kernel, int threads,
                                                                     size_t shared_bytes, unsigned) {
  return cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared_bytes);
}
inline CUresult cuOccupancyMaxPotentialBlockSize(int* grid, int* block, CUfunction kernel, CUoccupancyB2DSize bytes_for,
                                                 size_t shared_bytes, int limit) {
  if (bytes_for) return CUresult(__guardproof::potential_block_by(grid, block, kernel, bytes_for, limit));
  return CUresult(__guardproof::potential_block(grid, block, kernel, shared_bytes, limit));
}

enum CUpointer_attribute : int { CU_POINTER_ATTRIBUTE_RANGE_START_ADDR = 11, CU_POINTER_ATTRIBUTE_RANGE_SIZE };

extern "C" {
CUresult cuPointerGetAttribute(void* data, CUpointer_attribute attribute, CUdeviceptr pointer);
CUresult cuMemGetAddressRange(CUdeviceptr* base, size_t* bytes, CUdeviceptr pointer);
CUresult cuModuleGetGlobal(CUdeviceptr* pointer, size_t* bytes, CUmodule module, const char* name);
CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags);
CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags);
}

namespace __guardproof {
template <class _Word>
inline CUresult fill_words(CUdeviceptr to, size_t pitch, _Word value, size_t width, size_t height) {
  if (width == 0 || height == 0) return CUDA_SUCCESS;
  GUARDPROOF_RULE(to % sizeof value == 0 && (height == 1 || pitch % sizeof value == 0), CUDA_ERROR_INVALID_VALUE,
                  "the fill is refused: its rows are not aligned to its words");
  GUARDPROOF_RULE(height == 1 || width * sizeof value <= pitch, CUDA_ERROR_INVALID_VALUE,
                  "the fill is refused: the pitch is shorter than a row");
  for (size_t row = 0; row < height; ++row)
    for (size_t i = 0; i < width; ++i) __builtin_memcpy((char*)to + row * pitch + i * sizeof value, &value, sizeof value);
  return CUDA_SUCCESS;
}
}  // namespace __guardproof

#define GUARDPROOF_DRIVER_FILLS(bits, suffix, ...)                                                              \
  inline CUresult cuMemsetD##bits##suffix(CUdeviceptr to, uint##bits##_t value, size_t count, ##__VA_ARGS__) {  \
    return __guardproof::fill_words(to, 0, value, count, 1);                                                    \
  }                                                                                                             \
  inline CUresult cuMemsetD2D##bits##suffix(CUdeviceptr to, size_t pitch, uint##bits##_t value, size_t width,   \
                                            size_t height, ##__VA_ARGS__) {                                     \
    return __guardproof::fill_words(to, pitch, value, width, height);                                           \
  }
#define GUARDPROOF_DRIVER_FILL(bits) GUARDPROOF_DRIVER_FILLS(bits, ) GUARDPROOF_DRIVER_FILLS(bits, Async, CUstream)
GUARDPROOF_DRIVER_FILL(8)
GUARDPROOF_DRIVER_FILL(16)
GUARDPROOF_DRIVER_FILL(32)

using CUarray = struct CUarray_st*;
enum CUmemorytype : int { CU_MEMORYTYPE_HOST = 1, CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_ARRAY, CU_MEMORYTYPE_UNIFIED };

struct CUDA_MEMCPY2D {
  size_t srcXInBytes, srcY;
  CUmemorytype srcMemoryType;
  const void* srcHost;
  CUdeviceptr srcDevice;
  CUarray srcArray;
  size_t srcPitch, dstXInBytes, dstY;
  CUmemorytype dstMemoryType;
  void* dstHost;
  CUdeviceptr dstDevice;
  CUarray dstArray;
  size_t dstPitch, WidthInBytes, Height;
};

// A pitch of 0 means rows with no gaps.
inline CUresult cuMemcpy2D(const CUDA_MEMCPY2D* copy) {
  const auto& c = *copy;
  if (c.srcMemoryType == CU_MEMORYTYPE_ARRAY || c.dstMemoryType == CU_MEMORYTYPE_ARRAY)
    return CUresult(__guardproof_unmodelled("a copy to or from a texture array"));
  const void* to = c.dstMemoryType == CU_MEMORYTYPE_HOST ? c.dstHost : (void*)c.dstDevice;
  const void* from = c.srcMemoryType == CU_MEMORYTYPE_HOST ? c.srcHost : (void*)c.srcDevice;
  const int status = __guardproof::copy_box({to, c.dstPitch ? c.dstPitch : c.WidthInBytes, 0, c.dstXInBytes, c.dstY, 0},
                                            {from, c.srcPitch ? c.srcPitch : c.WidthInBytes, 0, c.srcXInBytes, c.srcY, 0},
                                            {c.WidthInBytes, c.Height, 1});
  return status ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}
inline CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream) { return cuMemcpy2D(copy); }
inline CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* copy) { return cuMemcpy2D(copy); }

// Tensor maps

struct alignas(__GUARDPROOF_CUDART < 13000 ? 64 : 128) CUtensorMap {
  cuuint64_t opaque[16];
};

enum CUtensorMapDataType : int {
  CU_TENSOR_MAP_DATA_TYPE_UINT8, CU_TENSOR_MAP_DATA_TYPE_UINT16, CU_TENSOR_MAP_DATA_TYPE_UINT32,
  CU_TENSOR_MAP_DATA_TYPE_INT32, CU_TENSOR_MAP_DATA_TYPE_UINT64, CU_TENSOR_MAP_DATA_TYPE_INT64,
  CU_TENSOR_MAP_DATA_TYPE_FLOAT16, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, CU_TENSOR_MAP_DATA_TYPE_FLOAT64,
  CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ, CU_TENSOR_MAP_DATA_TYPE_TFLOAT32,
  CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ, CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B, CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN16B,
  CU_TENSOR_MAP_DATA_TYPE_16U6_ALIGN16B,
};

enum CUtensorMapInterleave : int { CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_INTERLEAVE_16B, CU_TENSOR_MAP_INTERLEAVE_32B };

enum CUtensorMapSwizzle : int {
  CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_SWIZZLE_32B, CU_TENSOR_MAP_SWIZZLE_64B, CU_TENSOR_MAP_SWIZZLE_128B,
  CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B, CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B_FLIP_8B, CU_TENSOR_MAP_SWIZZLE_128B_ATOM_64B,
};

enum CUtensorMapL2promotion : int {
  CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_L2_PROMOTION_L2_64B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
  CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
};

enum CUtensorMapFloatOOBfill : int { CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA };

#include <guardproof/tensor_maps.h>

inline CUresult cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank, void* address,
                                       const cuuint64_t* lengths, const cuuint64_t* strides, const cuuint32_t* box,
                                       const cuuint32_t* steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                       CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  const __guardproof::tensor_map asked{type, rank, address, lengths, strides, steps, interleave, swizzle, promotion, fill};
  return __guardproof::encode_map(map, asked, box, __guardproof::check_tiled(asked, box));
}

inline CUresult cuTensorMapEncodeIm2col(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank, void* address,
                                        const cuuint64_t* lengths, const cuuint64_t* strides, const int* lower,
                                        const int* upper, cuuint32_t channels, cuuint32_t pixels, const cuuint32_t* steps,
                                        CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                        CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  const __guardproof::tensor_map asked{type, rank, address, lengths, strides, steps, interleave, swizzle, promotion, fill};
  return __guardproof::encode_map(map, asked, nullptr, __guardproof::check_im2col(asked, lower, upper, channels, pixels));
}

inline CUresult cuTensorMapReplaceAddress(CUtensorMap* map, void* address) {
  return CUresult(__guardproof::replace_address(map, address));
}

using PFN_cuTensorMapEncodeTiled = decltype(&cuTensorMapEncodeTiled);
using PFN_cuTensorMapEncodeTiled_v12000 = PFN_cuTensorMapEncodeTiled;
using PFN_cuTensorMapEncodeIm2col = decltype(&cuTensorMapEncodeIm2col);
using PFN_cuTensorMapEncodeIm2col_v12000 = PFN_cuTensorMapEncodeIm2col;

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

namespace __guardproof {
template <int _Mode>
inline CUresult launch_by_driver(CUfunction kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                                 unsigned bz, unsigned shared_bytes, void** args, void** extra) noexcept {
  if (extra) return CUresult(launch_packed(kernel, gx, gy, gz, bx, by, bz, shared_bytes, extra, _Mode));
  return __guardproof_launch(kernel, gx, gy, gz, bx, by, bz, shared_bytes, args, _Mode) ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}
}  // namespace __guardproof

inline CUresult cuLaunchKernel(CUfunction kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                               unsigned bz, unsigned shared_bytes, CUstream, void** args, void** extra) noexcept {
  return __guardproof::launch_by_driver<__guardproof_plain_launch>(kernel, gx, gy, gz, bx, by, bz, shared_bytes, args, extra);
}

inline CUresult cuLaunchCooperativeKernel(CUfunction kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                                          unsigned by, unsigned bz, unsigned shared_bytes, CUstream, void** args) noexcept {
  return __guardproof::launch_by_driver<__guardproof_cooperative_launch>(kernel, gx, gy, gz, bx, by, bz, shared_bytes, args, nullptr);
}

enum CUlaunchAttributeID : int {
  CU_LAUNCH_ATTRIBUTE_IGNORE = cudaLaunchAttributeIgnore,
  CU_LAUNCH_ATTRIBUTE_COOPERATIVE = cudaLaunchAttributeCooperative,
  CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION = cudaLaunchAttributeClusterDimension,
  CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE = cudaLaunchAttributeClusterSchedulingPolicyPreference,
  CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION = cudaLaunchAttributeProgrammaticStreamSerialization,
  CU_LAUNCH_ATTRIBUTE_PRIORITY = cudaLaunchAttributePriority,
};
enum CUclusterSchedulingPolicy : int { CU_CLUSTER_SCHEDULING_POLICY_DEFAULT, CU_CLUSTER_SCHEDULING_POLICY_SPREAD };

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
  if (__guardproof::read_attributes(config->attrs, config->numAttrs))
    return __guardproof::launch_by_driver<__guardproof_cooperative_launch>(
        kernel, config->gridDimX, config->gridDimY, config->gridDimZ, config->blockDimX, config->blockDimY,
        config->blockDimZ, config->sharedMemBytes, args, extra);
  return cuLaunchKernel(kernel, config->gridDimX, config->gridDimY, config->gridDimZ, config->blockDimX,
                        config->blockDimY, config->blockDimZ, config->sharedMemBytes, config->hStream, args, extra);
}

inline CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction, const CUlaunchConfig*)
    GUARDPROOF_DOES(*clusters = __guardproof::some_count())
