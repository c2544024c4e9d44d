// Runs a function over the blocks in the world's `pass`, in parallel, and gathers what they post.
#pragma once

#include "world/store/worker.h"

typedef void (*cw_block_work)(cw_worker *worker, cw_block *block);

void cw_pass_run(cw_world *world, cw_block_work work);
// For work that writes facts while other blocks read them: those see shadows until cw_pass_thaw.
void cw_pass_run_frozen(cw_world *world, cw_block_work work);
void cw_pass_thaw(cw_world *world);
// Moves every worker's posts to the world.
void cw_pass_gather(cw_world *world);
