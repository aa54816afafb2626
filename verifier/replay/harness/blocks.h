// Runs the threads of one block on the CPU.
#pragma once

#include "checked.h"

// threadIdx, blockIdx, blockDim and gridDim.
extern "C" unsigned __guardproof_indices[12];

namespace guardproof {

// `first`, if any, is the thread to start with.
void run_block(void (*kernel)(void**), const Launch& launch, const Triple* first);

// Runs on the blocks that wait at a barrier of the grid, once each block has begun.
void finish_grid();

// Where the running thread's own stack ends, or null if it shares the host's.
const char* running_stack_top();

}  // namespace guardproof
