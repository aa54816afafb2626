// The block and warp primitives of cub.
#pragma once

#include <guardproof/cub_combining.h>
#include <guardproof/cub_moving.h>
