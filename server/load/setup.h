// What a load test puts into a daemon, and takes out again: a world for each game, and without a
// scenario one brain. All are named after a random number, so they cannot collide with other names.
#pragma once

#include "server/load/game.h"
#include "server/load/scenario_copies.h"

typedef struct {
    cw_endpoint *endpoint;            // borrowed
    const cw_load_scenario *scenario; // borrowed, or NULL
    cw_tally *tally;
    char name[CW_LOAD_NAME_BYTES / 2]; // of the brain, and the start of each world's
    cw_client control;
    bool has_brain, in_fleet;
    cw_game *games;
    size_t count; // of the games whose worlds may exist
} cw_load_setup;

// Connects, and puts any brain. Call cw_setup_clear whether or not this and the next succeed.
bool cw_setup_open(cw_load_setup *setup, cw_error *error);
// Connects the next game, and creates and fills its world.
bool cw_setup_add_game(cw_load_setup *setup, cw_error *error);
// After a game has lost its world in a fleet: one try to attach to it again, wherever it is now.
bool cw_setup_reattach(cw_load_setup *setup, cw_game *game, cw_error *error);
// Frees the setup. False when the daemon did not confirm that everything is removed.
bool cw_setup_clear(cw_load_setup *setup, cw_error *error);
