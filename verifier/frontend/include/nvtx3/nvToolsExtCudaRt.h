// A profiler's names for the runtime's objects.
#pragma once

#include <cuda_runtime_api.h>
#include <nvtx3/nvToolsExt.h>

inline void nvtxNameCudaDeviceA(int, const char*) {}
inline void nvtxNameCudaStreamA(cudaStream_t, const char*) {}
inline void nvtxNameCudaEventA(cudaEvent_t, const char*) {}
