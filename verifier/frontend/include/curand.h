// The handle and status types of cuRAND.
#pragma once

#include <cuda_runtime.h>

using curandGenerator_t = struct curandGenerator_st*;
enum curandStatus_t : int { CURAND_STATUS_SUCCESS = 0 };
