// What ends a run before its last tick: `--until` and `--until-empty`.
#pragma once

#include "scenario/world_condition.h"
#include "server/report/run_page.h"

// It never ends a run when zeroed.
typedef struct {
    cw_world_condition *until;
    bool until_empty;
    int64_t last_spawn; // the tick before which the timeline last spawns; -1 if it never does
} cw_stop_rule;

// `until` may be NULL. Fails if it does not compile for this world.
bool cw_stop_rule_begin(cw_stop_rule *rule, const cw_hosted *world, const char *until,
                        bool until_empty, cw_error *error);
// CW_ENDED_BY_LIMIT while the run should go on.
cw_run_end cw_stop_rule_read(cw_stop_rule *rule, const cw_world *world);
void cw_stop_rule_free(cw_stop_rule *rule);
