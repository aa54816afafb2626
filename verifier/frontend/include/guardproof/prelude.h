// What nvcc and hipcc put before every source file. It is precompiled.
#pragma once

// Instantiate std::string here, so that its bodies are in the IR and not in a library.
#define _LIBCPP___STRING_EXTERN_TEMPLATE_LISTS_H
#define _LIBCPP_STRING_COMMON_EXTERN_TEMPLATE_LIST(function, character)
#define _LIBCPP_STRING_V1_EXTERN_TEMPLATE_LIST(function, character)

// Virtual functions, and the operators that clang declares itself, must stay outside the pragma.
#include <__exception/exception.h>
#include <__new/exceptions.h>
#include <__new/global_new_delete.h>

// Device code may call the library's constexpr functions. Where those would throw, a kernel stops.
_LIBCPP_BEGIN_NAMESPACE_STD
#define GUARDPROOF_ROW(name, ...) \
  __attribute__((device, noreturn)) inline void __throw_##name(__VA_ARGS__) { __builtin_trap(); }
GUARDPROOF_ROW(out_of_range, const char*) GUARDPROOF_ROW(length_error, const char*)
GUARDPROOF_ROW(invalid_argument, const char*) GUARDPROOF_ROW(overflow_error, const char*)
GUARDPROOF_ROW(bad_optional_access) GUARDPROOF_ROW(bad_variant_access)
#undef GUARDPROOF_ROW
_LIBCPP_END_NAMESPACE_STD

// Device code may call the C library and the standard maths, as it may under the vendors' compilers.
#pragma clang force_cuda_host_device begin
#include <math.h>
#include <mm_malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmath>
#include <cstdlib>
#include <new>
#include <utility>
#pragma clang force_cuda_host_device end

#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>
#include <type_traits>

#include <guardproof/uncompiled.h>

#ifdef __HIP__
#include <hip/hip_runtime.h>
#else
#include <cuda_runtime.h>
#undef __CUDA__  // by which code tells clang from nvcc
#endif
