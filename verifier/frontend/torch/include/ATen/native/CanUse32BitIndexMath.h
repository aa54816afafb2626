#pragma once

#include <ATen/cuda/detail/IndexUtils.cuh>
