// Reads a request's params, and finds the agents that they name.
#pragma once

#include "command/command.h"
#include "command/names.h"

#define CW_ID_PARAM                                                                                \
    { "id", CW_IS_ID, "The agent.", .required = true }
#define CW_IDS_PARAM                                                                               \
    { "ids", CW_IS_ARRAY, "The agents.", .required = true, .items = CW_IS_ID }

// A parameter whose type the dispatcher has checked; NULL when it is absent.
const cJSON *cw_param_of(const cw_call *call, const char *name);
const char *cw_text_param(const cw_call *call, const char *name);

// The parameter `world`, or its default.
const char *cw_world_param(const cw_call *call);

// The agent in the parameter `id`, or 0 and an error with its path.
cw_handle cw_named_agent(const cw_call *call, const cw_world *world, cw_error *error);

// The agents that a request is about, in the call's arena.
typedef struct {
    size_t count;
    cw_handle *agents; // 0 for an id that has gone
    uint32_t *kinds;   // for each living agent, an index into `brains`
    const cw_brain **brains;
    uint32_t brain_count;
    const cJSON *ids;
    size_t missing;
} cw_crowd;

cw_crowd cw_empty_crowd(cw_call *call, size_t room);
// `agent` is 0 for an id that has gone.
void cw_add_to_crowd(cw_crowd *crowd, const cw_world *world, cw_handle agent);

// Those in the parameter `ids`, in its order, or without it all, in spawn order. Sets the path.
bool cw_read_crowd(cw_call *call, cw_crowd *crowd, cw_error *error);
void cw_put_missing(cw_writer *writer, const cw_crowd *crowd);
// The same as cw_read_crowd, but it adds the ids that have gone to the context's `missing`. With
// the context's `rejections`, a malformed id is rejected and stands for no agent.
bool cw_read_crowd_within(cw_call *call, cw_command_context context, cw_crowd *crowd,
                          cw_error *error);
