// What world.create, world.get, world.list and world.load say about a world.
#pragma once

#include "command/create_world.h"
#include "service/summary.h"

#define CW_WORLD_RESULTS                                                                           \
    {"world", CW_IS_TEXT, "Its name.", .required = true},                                          \
        {"tick", CW_IS_INTEGER, "The ticks that it has run.", .required = true},                   \
        {"agents", CW_IS_INTEGER, "Their number.", .required = true},                              \
        {"seed", CW_IS_INTEGER, "Of its random numbers.", .required = true},                       \
        {"tick_rate", CW_IS_NUMBER, "Ticks in a simulated second.", .required = true},             \
        {"clock", CW_IS_TEXT, "Who ticks it.", .required = true, .choices = cw_clock_names},       \
        {"actions", CW_IS_TEXT, "Who performs them.", .required = true, .choices = cw_mode_names}, \
        {"level", CW_IS_TEXT, "The name of its level, if it has one."},                            \
        {"node", CW_IS_TEXT, "In a fleet: the address of its owner, unless it has none."},         \
        {"attached", CW_IS_BOOL, "Whether its game's connection is open.", .required = true},      \
        {"idle_seconds", CW_IS_INTEGER, "Since a game last used it; 0 while one is attached.",     \
         .required = true},                                                                        \
        {"expire_after", CW_IS_NUMBER, "The idle seconds after which it is deleted, if any."},     \
        {"rewind_seconds", CW_IS_NUMBER, "How much of its past it keeps, if any."},                \
        {"rewind_from", CW_IS_INTEGER, "With that: the first tick that it can be rewound to."},    \
        {"plan_budget", CW_IS_INTEGER, "Search work in one tick.", .required = true},              \
        {"history", CW_IS_INTEGER, "Entries kept for each agent.", .required = true}, {            \
        "paused", CW_IS_BOOL, "Whether its clock is stopped.", .required = true                    \
    }

#define CW_EXPIRE_AFTER_PARAM                                                                      \
    { "expire_after", CW_IS_NUMBER, "Deletes it once no game has used it for so many seconds." }

// Gives 0 without that parameter.
bool cw_read_expire_after(const cw_call *call, double *seconds, cw_error *error);
// All but `node`. `now` is the host's clock.
void cw_put_world_summary(cw_writer *writer, const cw_world_summary *world, uint64_t now);
void cw_put_world(const cw_call *call, const cw_hosted *hosted);
