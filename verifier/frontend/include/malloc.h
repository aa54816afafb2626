// The prelude declared these functions for host and device, and clang wants each declaration to agree.
#pragma once

#pragma clang force_cuda_host_device begin
#include_next <malloc.h>
#pragma clang force_cuda_host_device end
