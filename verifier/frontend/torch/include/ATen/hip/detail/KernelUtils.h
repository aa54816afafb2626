#pragma once

#include <ATen/cuda/detail/KernelUtils.h>
