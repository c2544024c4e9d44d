// What world.create, world.get, world.list and world.load say about a world.
#pragma once

#include "command/create_world.h"

#define CW_WORLD_RESULTS                                                                           \
    {"world", CW_IS_TEXT, "Its name.", .required = true},                                          \
        {"tick", CW_IS_INTEGER, "The ticks that it has run.", .required = true},                   \
        {"agents", CW_IS_INTEGER, "Their number.", .required = true},                              \
        {"seed", CW_IS_INTEGER, "Of its random numbers.", .required = true},                       \
        {"tick_rate", CW_IS_NUMBER, "Ticks in a simulated second.", .required = true},             \
        {"clock", CW_IS_TEXT, "Who ticks it.", .required = true, .choices = cw_clock_names},       \
        {"actions", CW_IS_TEXT, "Who performs them.", .required = true, .choices = cw_mode_names}, \
        {"level", CW_IS_TEXT, "The name of its level, if it has one."},                            \
        {"plan_budget", CW_IS_INTEGER, "Search work in one tick.", .required = true},              \
        {"history", CW_IS_INTEGER, "Entries kept for each agent.", .required = true}, {            \
        "paused", CW_IS_BOOL, "Whether its clock is stopped.", .required = true                    \
    }

void cw_put_world(cw_writer *writer, const cw_hosted *hosted);
