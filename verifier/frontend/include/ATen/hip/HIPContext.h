#pragma once

#include <ATen/cuda/CUDAContext.h>
#include <hip/hip_runtime.h>
