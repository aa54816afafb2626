// The handle and status types of rocBLAS.
#pragma once

#include <hip/hip_runtime.h>

using rocblas_handle = struct _rocblas_handle*;
enum rocblas_status : int { rocblas_status_success = 0 };
