#pragma once

#include <ATen/NumericUtils.h>
#include <guardproof/torch/dispatch.h>
#include <guardproof/torch/generator.h>
#include <guardproof/torch/indexing.h>
#include <guardproof/torch/logging.h>
