// The handle and status types of cuSPARSE.
#pragma once

#include <library_types.h>

using cusparseHandle_t = struct cusparseContext*;
enum cusparseStatus_t : int { CUSPARSE_STATUS_SUCCESS = 0 };
