#pragma once

#include <ATen/ceil_div.h>
#include <ATen/cuda/DeviceUtils.cuh>

#define THCCeilDiv ::at::ceil_div
#define THCRoundUp ::at::round_up
