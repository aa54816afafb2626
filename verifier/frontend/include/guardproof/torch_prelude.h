// The prelude for sources that use PyTorch. It leaves out the macros that code tests for, such as CHECK and CUDA_VERSION.
#pragma once

#include <guardproof/library_prelude.h>

#include <guardproof/torch/dispatch.h>
#include <guardproof/torch/generator.h>
#include <guardproof/torch/indexing.h>
