// The handle and status types of cuSOLVER.
#pragma once

#include <cublas_v2.h>

using cusolverDnHandle_t = struct cusolverDnContext*;
enum cusolverStatus_t : int { CUSOLVER_STATUS_SUCCESS = 0 };
