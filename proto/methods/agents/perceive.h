// What an agent perceives and how often it thinks, for the methods that show agents.
#pragma once

#include "service/method.h"

static inline bool cw_has_senses(const cw_brain *brain) {
    return brain->perception.sense_count > 0;
}

// An array with an object for each agent and sense that the agent remembers.
void cw_write_perceptions(cw_call *call, const cw_brain *brain, cw_handle agent);
extern const cw_rpc_param cw_perception_fields[];

// An object, for a brain that cw_is_tiered.
void cw_write_pace(cw_call *call, const cw_brain *brain, cw_handle agent);
extern const cw_rpc_param cw_pace_fields[];
