// Telling an agent what it perceives of another.
#pragma once

#include "command/changes.h"

typedef struct {
    cw_handle agent, other; // set by the caller
    uint32_t sense;         // CW_NONE when only facts are given
    cw_vec3 position;
    bool has_position;
    cw_fact_changes facts;
} cw_perceive_command;

// Reads `sense`, `position` and `facts` for the perceiver's brain. With a NULL brain, for an agent
// that has gone, it checks only their types.
bool cw_perceive_read(cw_command_context context, const cw_brain *brain, const cJSON *json,
                      cw_perceive_command *read, cw_error *error);
// Both agents must live.
void cw_perceive_apply(cw_world *world, const cw_perceive_command *read);

// CW_NONE, and an error whose path is "sense", if the brain lacks it.
uint32_t cw_find_sense(const cw_brain *brain, const char *name, cw_error *error);
