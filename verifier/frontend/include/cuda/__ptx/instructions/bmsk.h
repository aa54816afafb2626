#pragma once

#include <cuda/ptx>
