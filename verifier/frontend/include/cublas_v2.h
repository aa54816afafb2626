// cuBLAS.
#pragma once

#include <cuda_bf16.h>
#include <library_types.h>

#define GUARDPROOF_BLAS(name) cublas##name
#define GUARDPROOF_BLAS_CONSTANT(name) CUBLAS_##name
#include <guardproof/blas.inc>
