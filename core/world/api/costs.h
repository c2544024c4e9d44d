// What a world costs: where its ticks go, what a request's queries may do, and the memory that its
// agents take. None of it changes the run.
#pragma once

#include "world/api/world.h"

// While it is on, ticks time each block and count what each query tests, which slows them a little.
// Turning it on forgets earlier figures.
void cw_world_profile(cw_world *world, bool on);

// Borrowed from the world's brains.
typedef struct {
    const char *brain; // whose agents took longest, or NULL
    const char *query; // that brain's which tested the most candidates, or NULL
    uint64_t nanoseconds, tested;
} cw_costliest;

cw_costliest cw_world_costliest(const cw_world *world);

// Counts the candidates that requests' queries test from now on. Once they are more than `most`,
// further queries are skipped, so that what is evaluated then means nothing. End it before the
// request changes anything.
void cw_world_begin_query_budget(cw_world *world, uint64_t most);
uint64_t cw_world_query_work(const cw_world *world);
bool cw_world_skipped_query(const cw_world *world);
void cw_world_end_query_budget(cw_world *world);

// About what its agents take.
uint64_t cw_world_bytes_of_agents(const cw_world *world);
// About what they will take besides, as their histories fill.
uint64_t cw_world_bytes_to_come(const cw_world *world);
// About what so many more agents of a brain take, which the world need not hold yet.
uint64_t cw_world_bytes_for_agents(const cw_world *world, const cw_brain *brain, uint64_t count);
// What the rows of so many would take in a new table.
uint64_t cw_world_bytes_of_rows(const cw_world *world, const cw_brain *brain, uint64_t count);
