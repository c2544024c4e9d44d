// The user's scenario, as a saved world for each game. Its brains are changed so that each
// action.start tells the game how long the action takes; open_actions.h reads those params.
#pragma once

#include "server/config/config.h"
#include "server/load/workload.h"

#define CW_LOAD_DURATION "load_duration" // seconds after arriving; negative with `until`
#define CW_LOAD_FROM "load_from"         // these four only for an action with a target
#define CW_LOAD_DISTANCE "load_distance"
#define CW_LOAD_RANGE "load_range"
#define CW_LOAD_SPEED "load_speed"

typedef struct {
    const cw_config *config;
    cw_sources *sources;
    const cw_source_file *file;
} cw_load_scenario;

// Starts it once, to report its faults through `sources` and to learn the workload's agents. A
// tick rate of 0 and a negative seed become the scenario's.
bool cw_load_scenario_check(const cw_load_scenario *scenario, cw_workload *workload);
// Puts the member `save` of world.load, for that game.
bool cw_load_scenario_put_save(const cw_load_scenario *scenario, const cw_workload *workload,
                               size_t game, cw_writer *params, cw_error *error);
