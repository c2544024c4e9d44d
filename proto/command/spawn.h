// Adding agents to a world.
#pragma once

#include "command/area.h"
#include "command/changes.h"

#define CW_BRAIN_PARAM                                                                             \
    { "brain", CW_IS_TEXT, "A brain of the world or of the library.", .required = true }

#define CW_SPAWN_PARAMS                                                                            \
    CW_BRAIN_PARAM, {"ids", CW_IS_ARRAY, "Their ids.", .items = CW_IS_ID},                         \
        {"count", CW_IS_INTEGER, "Instead of ids: how many, to be numbered."},                     \
        {"facts", CW_IS_OBJECT, "Values in place of the defaults."},                               \
        {"tags", CW_IS_ARRAY, "The tags that they hold.", .items = CW_IS_TEXT},                    \
        {"zone", CW_IS_TEXT, "Instead of an area: a zone of the level."}, {                        \
        "area", CW_IS_OBJECT, "A box over which their positions are scattered.",                   \
            .fields = cw_area_keys                                                                 \
    }

// CW_SPAWN_PARAMS alone; and with `description`, as a scenario may write them.
extern const cw_rpc_param cw_spawn_params[], cw_spawn_keys[];

typedef struct {
    const cw_brain *brain; // retained until the command is applied
    size_t count;
    const cw_id *ids; // distinct and free; NULL to have the agents numbered
    cw_fact_changes facts;
    cw_tag_list tags;
    const cw_box *area; // to scatter them over, or NULL
    uint32_t zone;      // or else this, unless it is CW_NONE
    const cJSON *json;  // what was read; borrowed
} cw_spawn_command;

// Reads CW_SPAWN_PARAMS. A command that was read must be applied.
bool cw_spawn_read(cw_command_context context, const cJSON *json, cw_spawn_command *command,
                   cw_error *error);
// The same, but it ignores `ids` and `count`. The caller may set them, within limits.agents.
bool cw_spawn_read_template(cw_command_context context, const cJSON *json,
                            cw_spawn_command *command, cw_error *error);
// Gives the world the brain, even for no agents, and adds to the context's `missing`. Returns the
// new agents; the caller frees the list.
cw_handle *cw_spawn_apply(cw_command_context context, cw_spawn_command *command);

// The brain of that name, if the world has it or can take it. The caller releases it. An error's
// path is "brain".
const cw_brain *cw_find_usable_brain(cw_command_context context, const char *name, cw_error *error);
// Gives the world such a brain, unless it has it already.
void cw_ensure_brain(cw_world *world, const cw_brain *brain);

// None may be given twice, nor exist in the world unless that is NULL. An error's path is "ids[N]".
bool cw_read_distinct_ids(const cJSON *list, const cw_world *world, cw_id *ids, cw_error *error);

// For a request, never for a timeline: reserves the memory of so many agents, or else releases the
// brain and fails.
bool cw_reserve_agents(cw_command_context context, const cw_brain *brain, size_t count,
                       cw_error *error);
