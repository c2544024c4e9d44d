// What a utility would choose for an agent in no world.
#pragma once

#include "brain/brain.h"
#include "expr/evaluate.h"
#include "json/writer.h"

typedef struct {
    const cw_option *option;
    double score; // in its best context
} cw_ranked_option;

typedef struct {
    cw_ranked_option *items;
    uint32_t count;
} cw_ranked_options;

// The options that score and could start: those of the most urgent group first, and then by score.
// Whether a goal has a plan is left to the caller.
cw_ranked_options cw_rank_options(const cw_brain *brain, uint32_t utility, cw_scope *scope,
                                  cw_arena *arena);
// Puts `options`.
void cw_put_ranked_options(cw_writer *writer, const cw_brain *brain, cw_ranked_options options);
