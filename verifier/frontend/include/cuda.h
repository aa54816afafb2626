// The driver API, as far as runtime code mentions it. A call that is only declared is reported by name.
#pragma once

#include <cuda_runtime.h>
#include <guardproof/modules.h>

#define CUDA_VERSION CUDART_VERSION
#define CUDAAPI

enum CUresult {
  CUDA_SUCCESS = 0, CUDA_ERROR_INVALID_VALUE = 1, CUDA_ERROR_OUT_OF_MEMORY = 2, CUDA_ERROR_NOT_INITIALIZED = 3,
  CUDA_ERROR_NOT_SUPPORTED = 801, CUDA_ERROR_UNKNOWN = 999,
};

using CUdevice = int;
using CUdeviceptr = unsigned long long;
using CUstream = __guardproof_stream;
using CUevent = __guardproof_event;
using CUfunction = __guardproof_function;
using CUcontext = struct CUctx_st*;
using CUmodule = struct CUmod_st*;
using CUlaunchAttribute = cudaLaunchAttribute;
using cuuint32_t = uint32_t;
using cuuint64_t = uint64_t;

inline CUresult cuInit(unsigned) GUARDPROOF_DOES()
inline CUresult cuGetErrorString(CUresult, const char** text) GUARDPROOF_DOES(*text = "driver status")
inline CUresult cuGetErrorName(CUresult, const char** text) GUARDPROOF_DOES(*text = "driver status")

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

#define GUARDPROOF_TENSOR_MAP(name, ...)                                                                            \
  extern "C" CUresult name(CUtensorMap*, CUtensorMapDataType, cuuint32_t, void*, const cuuint64_t*, const cuuint64_t*, \
                           __VA_ARGS__, const cuuint32_t*, CUtensorMapInterleave, CUtensorMapSwizzle,               \
                           CUtensorMapL2promotion, CUtensorMapFloatOOBfill);                                        \
  using PFN_##name = decltype(&name);                                                                               \
  using PFN_##name##_v12000 = PFN_##name;
GUARDPROOF_TENSOR_MAP(cuTensorMapEncodeTiled, const cuuint32_t*)
GUARDPROOF_TENSOR_MAP(cuTensorMapEncodeIm2col, const int*, const int*, cuuint32_t, cuuint32_t)

GUARDPROOF_MODULES(cu, CUresult, CUmodule, CUfunction, CUjit_option)

#define CU_LAUNCH_PARAM_END ((void*)0)
#define CU_LAUNCH_PARAM_BUFFER_POINTER ((void*)1)
#define CU_LAUNCH_PARAM_BUFFER_SIZE ((void*)2)

inline CUresult cuLaunchKernel(CUfunction kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                               unsigned bz, unsigned shared_bytes, CUstream, void** args, void** extra) noexcept {
  if (extra) return CUresult(__guardproof::launch_packed(kernel, gx, gy, gz, bx, by, bz, shared_bytes, extra, 0));
  return __guardproof_launch(kernel, gx, gy, gz, bx, by, bz, shared_bytes, args, 0) ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}
