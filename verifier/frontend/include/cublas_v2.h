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

#define GUARDPROOF_ROW(type, name, number) constexpr cublas##type##_t CUBLAS_##name = cublas##type##_t(number);
GUARDPROOF_ROW(GemmAlgo, GEMM_DFALT_TENSOR_OP, 99) GUARDPROOF_ROW(GemmAlgo, GEMM_AUTOTUNE, 999)
GUARDPROOF_ROW(FillMode, FILL_MODE_FULL, 2) GUARDPROOF_ROW(Operation, OP_HERMITAN, 2) GUARDPROOF_ROW(Operation, OP_CONJG, 3)
GUARDPROOF_ROW(Math, PEDANTIC_MATH, 2) GUARDPROOF_ROW(Math, FP32_EMULATED_BF16X9_MATH, 4)
GUARDPROOF_ROW(Math, FP64_EMULATED_FIXEDPOINT_MATH, 8) GUARDPROOF_ROW(Math, MATH_DISALLOW_REDUCED_PRECISION_REDUCTION, 16)
GUARDPROOF_ROW(ComputeType, COMPUTE_16F_PEDANTIC, 65) GUARDPROOF_ROW(ComputeType, COMPUTE_32F_PEDANTIC, 69)
GUARDPROOF_ROW(ComputeType, COMPUTE_64F_PEDANTIC, 71) GUARDPROOF_ROW(ComputeType, COMPUTE_32I_PEDANTIC, 73)
GUARDPROOF_ROW(ComputeType, COMPUTE_32F_EMULATED_16BFX9, 78) GUARDPROOF_ROW(ComputeType, COMPUTE_64F_EMULATED_FIXEDPOINT, 79)
#undef GUARDPROOF_ROW

enum cublasAtomicsMode_t { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED };
enum cublasEmulationStrategy_t {
  CUBLAS_EMULATION_STRATEGY_DEFAULT, CUBLAS_EMULATION_STRATEGY_PERFORMANT, CUBLAS_EMULATION_STRATEGY_EAGER
};
using cublasDataType_t = cudaDataType_t;
using cublasLogCallback = void (*)(const char*);

#define cublasCreate_v2 cublasCreate
#define cublasDestroy_v2 cublasDestroy
#define cublasSetPointerMode_v2 cublasSetPointerMode
#define cublasSetStream_v2 cublasSetStream
#define cublasSetWorkspace_v2 cublasSetWorkspace
extern "C" size_t cublasGetCudartVersion();
extern "C" void cublasXerbla(const char*, int);
