// The block and warp primitives of cub.
#pragma once

#include <guardproof/amd/hipcub_combining.h>
#include <guardproof/amd/hipcub_moving.h>
