// CCCL must see the compiler that really reads it, while the user's code sees nvcc.
#pragma once

#pragma push_macro("__NVCC__")
#pragma push_macro("__CUDA__")
#pragma push_macro("CUDA_VERSION")
#undef __NVCC__
#define __CUDA__ 1
#define CUDA_VERSION CUDART_VERSION
#define CCCL_IGNORE_DEPRECATED_CUDA_BELOW_12
#define CCCL_DISABLE_NVFP6_SUPPORT
#include_next <cuda/std/__cccl/compiler.h>
#pragma pop_macro("CUDA_VERSION")
#pragma pop_macro("__CUDA__")
#pragma pop_macro("__NVCC__")

#undef _CCCL_CUDACC
#define _CCCL_CUDACC() (__CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__)
