#pragma once

#include <guardproof/torch/dispatch.h>
#include <guardproof/torch/factories.h>
#include <guardproof/torch/generator.h>
