// Scenarios: the parameters of world.create, the paths of some brains, a list of agent.spawn
// parameters and a timeline. The caller reads the files. An error's path leads into the scenario.
#pragma once

#include "service/method.h"

enum { CW_SCENARIO_FORMAT = 1 };

extern const cw_rpc_param cw_scenario_keys[];

typedef struct {
    void *user;
    // Reads and compiles the brain at `path`, as the scenario spells it, and hands over the
    // reference. A failure's message should name the file and the place in it: its path is replaced
    // with "brains[N]".
    const cw_brain *(*load_brain)(void *user, const char *path, cw_error *error);
    // The same for the scenario's level, whose error's path becomes "level".
    const cw_level *(*load_level)(void *user, const char *path, cw_error *error);
    const uint64_t *seed; // replaces the scenario's, unless it is NULL
} cw_scenario_options;

// Whether a parsed file is meant as a scenario, rather than as a brain or a config.
bool cw_is_scenario(const cJSON *json);

// Adds its brains to the library, and starts its world. A failure changes nothing. None of it
// passes the host's before_write.
cw_hosted *cw_scenario_start(cw_service *service, const cJSON *scenario,
                             const cw_scenario_options *options, cw_error *error);

typedef void cw_scenario_reporter(void *user, const cw_error *error);

// Starts it in a service of its own, and goes on past each faulty brain and spawn. Reports every
// error with `options->user`, and returns whether there was none.
bool cw_scenario_check(const cJSON *scenario, const cw_limits *limits,
                       const cw_scenario_options *options, cw_scenario_reporter *report);
