// The element types that the maths libraries name.
#pragma once
#define __LIBRARY_TYPES_H__

#include <cuda_runtime.h>

enum cudaDataType_t : int {
  CUDA_R_32F = 0, CUDA_R_64F = 1, CUDA_R_16F = 2, CUDA_R_8I = 3, CUDA_C_32F = 4, CUDA_C_64F = 5, CUDA_C_16F = 6,
  CUDA_R_8U = 8, CUDA_R_32I = 10, CUDA_R_32U = 12, CUDA_R_16BF = 14, CUDA_R_64I = 24, CUDA_R_8F_E4M3 = 28,
  CUDA_R_8F_E5M2 = 29,
};
using cudaDataType = cudaDataType_t;

// The names are common ones, and HIP code does not expect them.
#ifndef __HIP__
enum libraryPropertyType_t { MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL };
using libraryPropertyType = libraryPropertyType_t;
#endif

enum cudaEmulationStrategy_t : int;
enum cudaEmulationMantissaControl_t : int;
enum cudaEmulationSpecialValuesSupport_t : int;
