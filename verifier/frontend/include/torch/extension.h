#pragma once

#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <guardproof/torch/autograd.h>
#include <guardproof/torch/bindings.h>
