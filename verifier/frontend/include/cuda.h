// The types of the driver API that runtime code mentions.
#pragma once

#include <cuda_runtime.h>

#define CUDA_VERSION CUDART_VERSION

enum CUresult { CUDA_SUCCESS = 0, CUDA_ERROR_INVALID_VALUE = 1, CUDA_ERROR_OUT_OF_MEMORY = 2, CUDA_ERROR_UNKNOWN = 999 };

using CUdevice = int;
using CUdeviceptr = unsigned long long;
using CUstream = __guardproof_stream;
using CUevent = __guardproof_event;
using CUfunction = __guardproof_function;
using CUcontext = struct CUctx_st*;
using CUmodule = struct CUmod_st*;
using cuuint32_t = uint32_t;
using cuuint64_t = uint64_t;
