// The macros that PyTorch takes from glog. Code may define its own first.
#pragma once

#include <guardproof/torch/basics.h>

#ifndef CHECK
#define CHECK(condition) GUARDPROOF_TORCH_STREAMED(condition)
#endif
#ifndef LOG
#define GUARDPROOF_TORCH_IS_FATAL_INFO false
#define GUARDPROOF_TORCH_IS_FATAL_WARNING false
#define GUARDPROOF_TORCH_IS_FATAL_ERROR false
#define GUARDPROOF_TORCH_IS_FATAL_FATAL true
#define LOG(severity) GUARDPROOF_TORCH_STREAMED(!GUARDPROOF_TORCH_IS_FATAL_##severity)
#endif
