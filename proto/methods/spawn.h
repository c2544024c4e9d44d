// What agent.spawn shares with the spawns of a scenario and of its timeline.
#pragma once

#include "service/method.h"
#include "space/box.h"
#include "world/api/agents.h"

#define CW_DESCRIPTION_KEY                                                                         \
    { "description", CW_IS_TEXT, "A note for people." }

// The parameters of agent.spawn with `description` for `world`, and the members of its `area`.
extern const cw_rpc_param cw_spawn_keys[], cw_area_keys[];

// Fails unless it is an object with only these keys.
bool cw_check_declared_keys(const cJSON *object, const cw_rpc_param *keys, cw_error *error);
bool cw_read_area(const cJSON *area, cw_box *box, cw_error *error);
// None may be given twice, nor exist in the world unless that is NULL. An error's path is "ids[N]".
bool cw_read_distinct_ids(const cJSON *list, const cw_world *world, cw_id *ids, cw_error *error);
