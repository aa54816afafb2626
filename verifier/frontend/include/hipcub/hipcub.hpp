// cub, under its name in ROCm.
#pragma once

#include <cub/cub.cuh>

namespace hipcub = cub;
