// One block of agents with no world round them, for testing the deciders. Only queries of points
// and of values have results, and points lie about the agent.
#pragma once

#include "brain/brain.h"
#include "expr/batch.h"

typedef struct {
    cw_scope scope; // first, so that the host can find the rest
    cw_batch batch;
    const cw_brain *brain;
    unsigned char *columns;
    cw_lanes *tagged; // by tag
    cw_numbers seconds;
    uint64_t draws, queries_run;
    cw_arena arena, scratch;
} lone_block;

// The facts start at their defaults, and the scope is on lane 0.
lone_block *lone_block_create(const char *brain_json);
void lone_block_destroy(lone_block *block);
cw_scope *lone_block_focus(lone_block *block, uint32_t lane);
void lone_block_set(lone_block *block, uint32_t lane, const char *fact, double value);
void lone_block_place(lone_block *block, uint32_t lane, cw_vec3 position);
void lone_block_tag(lone_block *block, const char *tag, cw_lanes lanes);
