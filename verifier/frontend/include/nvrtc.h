// NVIDIA's run-time compiler, and the driver calls that its users need.
#pragma once

#include <cuda.h>
#include <guardproof/rtc.h>

enum CUfunction_attribute {
  CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
  CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT = 9,
};

GUARDPROOF_RTC(nvrtc, NVRTC)
GUARDPROOF_RTC_CODE(nvrtc, NVRTC, PTX)
GUARDPROOF_RTC_CODE(nvrtc, NVRTC, CUBIN)

inline CUresult cuFuncSetAttribute(CUfunction kernel, CUfunction_attribute attribute, int value) {
  const bool refused = attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && __guardproof_allow_shared(kernel, value);
  return refused ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

inline CUresult cuDeviceGet(CUdevice* device, int number) { return *device = number, CUDA_SUCCESS; }
inline CUresult cuCtxCreate(CUcontext* context, unsigned, CUdevice) { return *context = nullptr, CUDA_SUCCESS; }
inline CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) { return *context = nullptr, CUDA_SUCCESS; }
inline CUresult cuCtxGetCurrent(CUcontext* context) { return *context = nullptr, CUDA_SUCCESS; }
inline CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }
inline CUresult cuCtxDestroy(CUcontext) { return CUDA_SUCCESS; }
inline CUresult cuCtxSynchronize() { return CUDA_SUCCESS; }
inline CUresult cuStreamSynchronize(CUstream) { return CUDA_SUCCESS; }
inline CUresult cuMemAlloc(CUdeviceptr* to, size_t bytes) {
  return *to = reinterpret_cast<CUdeviceptr>(__guardproof_allocate(bytes)), CUDA_SUCCESS;
}
inline CUresult cuMemFree(CUdeviceptr block) { return __guardproof_release(reinterpret_cast<void*>(block)), CUDA_SUCCESS; }
inline CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  return __builtin_memcpy(reinterpret_cast<void*>(to), from, bytes), CUDA_SUCCESS;
}
inline CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  return __builtin_memcpy(to, reinterpret_cast<const void*>(from), bytes), CUDA_SUCCESS;
}
