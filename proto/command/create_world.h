// Creating a world.
#pragma once

#include "command/command.h"

// A scenario has these keys too.
#define CW_WORLD_CREATE_PARAMS                                                                     \
    CW_WORLD_PARAM, {"seed", CW_IS_INTEGER, "Of its random numbers.", .fallback = "0"},            \
        {"tick_rate", CW_IS_NUMBER, "Ticks in a simulated second.", .fallback = "30"},             \
        {"clock", CW_IS_TEXT, "Whether the daemon ticks it, or world.step.",                       \
         .choices = cw_clock_names, .fallback = "\"realtime\""},                                   \
        {"actions", CW_IS_TEXT, "Whether the game performs them, or the daemon.",                  \
         .choices = cw_mode_names, .fallback = "\"external\""},                                    \
        {"level", CW_IS_TEXT, "A level of the library; in a scenario, the path of its file."},     \
        {"plan_budget", CW_IS_INTEGER, "The search work that one tick may do."},                   \
        {"history", CW_IS_INTEGER, "Entries of agent.history for each agent.", .fallback = "32"},  \
        {"rewind_seconds", CW_IS_NUMBER, "How much of its past it keeps for world.rewind.",        \
         .fallback = "0"},                                                                         \
        {"paused", CW_IS_BOOL, "Starts with its clock stopped.", .fallback = "false"}, {           \
        "facts", CW_IS_OBJECT, "Values of world facts, kept for the brains that declare them."     \
    }

// Indexed by `manual` and by `simulated`; each ends with NULL.
extern const char *const cw_clock_names[], *const cw_mode_names[];

// Whether the settings are within the limits; an error's path is a parameter of world.create.
bool cw_check_world_settings(const cw_limits *limits, const cw_world_settings *settings,
                             cw_error *error);

// Leaves `seconds` alone without that parameter.
bool cw_read_rewind_seconds(const cJSON *params, double *seconds, cw_error *error);

// Reads `params`, which have passed cw_check_params for CW_WORLD_CREATE_PARAMS, and adds the world
// to the service. It is one step because facts are checked against the new world. `level`, unless
// it is NULL, stands for the parameter of that name.
cw_hosted *cw_create_world(cw_service *service, const cJSON *params, const cw_level *level,
                           cw_arena *scratch, cw_error *error);
