#pragma once

#include <ATen/native/cuda/Loops.cuh>
