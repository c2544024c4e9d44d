// What world.create, world.get, world.list and world.load say about a world.
#pragma once

#include "service/method.h"

#define CW_WORLD_RESULTS                                                                           \
    {"world", CW_IS_TEXT, "Its name.", .required = true},                                          \
        {"tick", CW_IS_INTEGER, "The ticks that it has run.", .required = true},                   \
        {"agents", CW_IS_INTEGER, "Their number.", .required = true},                              \
        {"seed", CW_IS_INTEGER, "Of its random numbers.", .required = true},                       \
        {"tick_rate", CW_IS_NUMBER, "Ticks in a simulated second.", .required = true},             \
        {"clock", CW_IS_TEXT, "Who ticks it.", .required = true, .choices = cw_clock_names},       \
        {"actions", CW_IS_TEXT, "Who performs them.", .required = true, .choices = cw_mode_names}, \
        {"plan_budget", CW_IS_INTEGER, "Search work in one tick.", .required = true},              \
        {"history", CW_IS_INTEGER, "Entries kept for each agent.", .required = true}, {            \
        "paused", CW_IS_BOOL, "Whether its clock is stopped.", .required = true                    \
    }

// A scenario has these keys too.
#define CW_WORLD_CREATE_PARAMS                                                                     \
    CW_WORLD_PARAM, {"seed", CW_IS_INTEGER, "Of its random numbers.", .fallback = "0"},            \
        {"tick_rate", CW_IS_NUMBER, "Ticks in a simulated second.", .fallback = "30"},             \
        {"clock", CW_IS_TEXT, "Whether the daemon ticks it, or world.step.",                       \
         .choices = cw_clock_names, .fallback = "\"realtime\""},                                   \
        {"actions", CW_IS_TEXT, "Whether the game performs them, or the daemon.",                  \
         .choices = cw_mode_names, .fallback = "\"external\""},                                    \
        {"plan_budget", CW_IS_INTEGER, "The search work that one tick may do."},                   \
        {"history", CW_IS_INTEGER, "Entries of agent.history for each agent.", .fallback = "32"},  \
        {"paused", CW_IS_BOOL, "Starts with its clock stopped.", .fallback = "false"}, {           \
        "facts", CW_IS_OBJECT, "Values of world facts, kept for the brains that declare them."     \
    }

// Indexed by `manual` and by `simulated`; each ends with NULL.
extern const char *const cw_clock_names[], *const cw_mode_names[];

// The parameter `world`, or its default.
const char *cw_world_param(const cw_call *call);
// Whether the settings are within the limits; an error's path is a parameter of world.create.
bool cw_check_world_settings(const cw_limits *limits, const cw_world_settings *settings,
                             cw_error *error);
void cw_put_world(cw_writer *writer, const cw_hosted *hosted);
