// The macros by which code picks a toolkit and an architecture. verifier/frontend/sdk.py finds the build's own.
#pragma once

#ifndef __HIP__  // hipify leaves these undefined
#define CUDART_VERSION __GUARDPROOF_CUDART
#endif

// nvcc's tests for the lambdas that it wraps. clang wraps none.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
#define __CUDA_ARCH_HAS_FEATURE__(feature) __CUDA_ARCH_FEAT_##feature

// For a build that names the target with an `a`, as in sm_90a.
#if __CUDA_ARCH__ == 900 && defined(__GUARDPROOF_SM_90A)
#define __CUDA_ARCH_FEAT_SM90_ALL 1
#define GUARDPROOF_IS_SPECIFIC
#elif __CUDA_ARCH__ == 1000 && defined(__GUARDPROOF_SM_100A)
#define __CUDA_ARCH_FEAT_SM100_ALL 1
#define GUARDPROOF_IS_SPECIFIC
#elif (__CUDA_ARCH__ == 1030 && defined(__GUARDPROOF_SM_103A)) || \
    (__CUDA_ARCH__ == 1100 && defined(__GUARDPROOF_SM_110A)) || (__CUDA_ARCH__ == 1210 && defined(__GUARDPROOF_SM_121A))
#define GUARDPROOF_IS_SPECIFIC
#elif __CUDA_ARCH__ == 1200 && defined(__GUARDPROOF_SM_120A)
#define __CUDA_ARCH_FEAT_SM120_ALL 1
#define GUARDPROOF_IS_SPECIFIC
#endif

#if __GUARDPROOF_CUDART >= 12090 && defined(GUARDPROOF_IS_SPECIFIC)
#define __CUDA_ARCH_SPECIFIC__ __CUDA_ARCH__
#define __CUDA_ARCH_FAMILY_SPECIFIC__ __CUDA_ARCH__
#elif (__CUDA_ARCH__ == 1000 && defined(__GUARDPROOF_SM_100F)) || \
    (__CUDA_ARCH__ == 1030 && defined(__GUARDPROOF_SM_103F)) || (__CUDA_ARCH__ == 1100 && defined(__GUARDPROOF_SM_110F)) || \
    (__CUDA_ARCH__ == 1200 && defined(__GUARDPROOF_SM_120F)) || (__CUDA_ARCH__ == 1210 && defined(__GUARDPROOF_SM_121F))
#define __CUDA_ARCH_FAMILY_SPECIFIC__ __CUDA_ARCH__
#endif
