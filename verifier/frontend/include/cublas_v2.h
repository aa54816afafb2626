// cuBLAS.
#pragma once
#define CUBLAS_V2_H_

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <library_types.h>

#define GUARDPROOF_BLAS(name) cublas##name
#define GUARDPROOF_BLAS_CONSTANT(name) CUBLAS_##name
#define GUARDPROOF_BLAS_NUMBER(cuda, hip) cuda
#include <guardproof/blas.inc>

// The numbered algorithms.
#define GUARDPROOF_GEMM_ALGORITHM(number)                                   \
  constexpr cublasGemmAlgo_t CUBLAS_GEMM_ALGO##number = cublasGemmAlgo_t(number), \
                             CUBLAS_GEMM_ALGO##number##_TENSOR_OP = cublasGemmAlgo_t(100 + number);
#define GUARDPROOF_GEMM_ALGORITHMS(a, b, c, d) \
  GUARDPROOF_GEMM_ALGORITHM(a) GUARDPROOF_GEMM_ALGORITHM(b) GUARDPROOF_GEMM_ALGORITHM(c) GUARDPROOF_GEMM_ALGORITHM(d)
GUARDPROOF_GEMM_ALGORITHMS(0, 1, 2, 3)
GUARDPROOF_GEMM_ALGORITHMS(4, 5, 6, 7)
GUARDPROOF_GEMM_ALGORITHMS(8, 9, 10, 11)
GUARDPROOF_GEMM_ALGORITHMS(12, 13, 14, 15)
GUARDPROOF_GEMM_ALGORITHMS(16, 17, 18, 19)
GUARDPROOF_GEMM_ALGORITHMS(20, 21, 22, 23)
constexpr cublasGemmAlgo_t CUBLAS_GEMM_DFALT = CUBLAS_GEMM_DEFAULT;

using cublasDataType_t = cudaDataType_t;
