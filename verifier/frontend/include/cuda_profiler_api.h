// The profiler is never running.
#pragma once

#include <cuda_runtime.h>

inline cudaError_t cudaProfilerStart() GUARDPROOF_DOES()
inline cudaError_t cudaProfilerStop() GUARDPROOF_DOES()
