// The real header, and what it takes from the real Thrust.
#pragma once

#include <cuda/type_traits>

#define THRUST_NS_QUALIFIER ::thrust
#include_next <cub/util_type.cuh>
