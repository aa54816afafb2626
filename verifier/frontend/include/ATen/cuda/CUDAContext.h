#pragma once

#include <ATen/ATen.h>
#include <guardproof/torch/gpu.h>
