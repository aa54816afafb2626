// The handle and status types of cuDNN.
#pragma once

#include <library_types.h>

using cudnnHandle_t = struct cudnnContext*;
enum cudnnStatus_t : int { CUDNN_STATUS_SUCCESS = 0 };
