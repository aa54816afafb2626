#pragma once

#include <ATen/ATen.h>
#include <guardproof/torch/autograd.h>
#include <guardproof/torch/bindings.h>
