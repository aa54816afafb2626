// hipBLAS.
#pragma once

#include <hip/hip_bf16.h>
#include <hip/hip_runtime.h>

enum hipDataType { HIP_R_32F = 0, HIP_R_64F = 1, HIP_R_16F = 2, HIP_R_8I = 3, HIP_R_32I = 10, HIP_R_16BF = 14 };

#define GUARDPROOF_BLAS(name) hipblas##name
#define GUARDPROOF_BLAS_CONSTANT(name) HIPBLAS_##name
#define GUARDPROOF_BLAS_NUMBER(cuda, hip) hip
#include <guardproof/blas.inc>
