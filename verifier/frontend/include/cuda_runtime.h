// The CUDA runtime.
#pragma once

#include <guardproof/device_queries.h>
#include <guardproof/launch.h>

#define CUDART_VERSION 12080
#define CUDARTAPI
#define CUDART_CB
#define cudaStreamDefault 0

#define GUARDPROOF_API(name) cuda##name
#include <guardproof/runtime_types.inc>
#include <guardproof/runtime_calls.inc>
#undef GUARDPROOF_API

struct cudaDeviceProp : __guardproof::device_properties {};

enum cudaDeviceAttr {
#define GUARDPROOF_ROW(cuda, hip, value) cudaDevAttr##cuda,
  GUARDPROOF_DEVICE_ATTRIBUTES(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW
};

inline cudaError_t cudaDeviceGetAttribute(int* result, cudaDeviceAttr attribute, int) noexcept {
  switch (attribute) {
#define GUARDPROOF_ROW(cuda, hip, value) case cudaDevAttr##cuda: *result = value; return cudaSuccess;
    GUARDPROOF_DEVICE_ATTRIBUTES(GUARDPROOF_ROW)
#undef GUARDPROOF_ROW
  }
  *result = __guardproof_unmodelled("this attribute of cudaDeviceGetAttribute");
  return cudaSuccess;
}

__device__ inline void cudaGridDependencySynchronize() {}
__device__ inline void cudaTriggerProgrammaticLaunchCompletion() {}
