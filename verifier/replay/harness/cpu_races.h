// What the scheduler tells the race detector. A block is the running one.
#pragma once

namespace guardproof::races {

void begin_launch();
bool is_watching();
void end_block();
// These threads, by rank, have met at a barrier of their warp or of their block.
void pass_barrier(unsigned first_thread, unsigned threads, bool is_warps);
void pass_grid_barrier();

}  // namespace guardproof::races
