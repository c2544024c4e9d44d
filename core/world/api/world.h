// A world: agents, shared facts and the tick. One thread at a time calls these; only a tick spreads
// over the parallel-for. Changes come in two halves, a check that can fail and a write that cannot,
// so that a request can check everything before it changes anything.
#pragma once

#include "base/parallel.h"
#include "world/api/event.h"

typedef struct cw_world cw_world;

// What shapes the simulation; a save holds it.
typedef struct {
    uint64_t seed;
    double tick_rate;
    bool simulated;
    uint64_t plan_budget;  // search work in one tick
    uint32_t history;      // entries kept for each agent
    uint32_t max_contexts; // of one option
    uint32_t max_chain;    // transitions in a row
    uint32_t max_sends;    // events from `send` that one tick delivers; the rest are counted
    uint32_t max_nodes;    // caps every planner's
    uint32_t max_tags;     // different tags
} cw_world_settings;

// What a save does not hold. Only `drops_fractions` changes the world's course.
typedef struct {
    uint64_t epoch; // for run tokens; draw a new one for every create and load
    bool portable;  // no AVX2
    bool scalar;    // no batches at all
    bool no_plan_cache;
    bool validate;        // its owner calls cw_world_validate after every tick
    bool drops_fractions; // see cw_world_drop_fractions
} cw_world_options;

cw_world_settings cw_world_default_settings(void);
cw_world *cw_world_create(const cw_world_settings *settings, const cw_world_options *options);
void cw_world_destroy(cw_world *world);
const cw_world_settings *cw_world_get_settings(const cw_world *world);
// Actions that start from now on get tokens of this epoch.
void cw_world_set_epoch(cw_world *world, uint64_t epoch);
// Has every assignment to an int round down, as simulation version 1 did. A replay of that
// version's inputs needs it to reach the facts and the actions that the game was told of.
void cw_world_drop_fractions(cw_world *world, bool dropping);

// `parallel` may be NULL, to run on the calling thread.
void cw_world_step(cw_world *world, const cw_parallel *parallel);
int64_t cw_world_tick(const cw_world *world);
size_t cw_world_agent_count(const cw_world *world);

// Checks the invariants of the whole world between ticks: slots, ids, masks, claims, spatial
// indexes and pools. Says which is broken, or NULL. It takes time in proportion to the world's
// size.
const char *cw_world_validate(const cw_world *world);

// Ticks build events only while someone listens, which is the default. Those of requests are always
// kept for the next tick.
void cw_world_listen(cw_world *world, bool listening);
// Until the next call of that, ticks build this agent's events anyway, and those of a few others.
void cw_world_listen_to(cw_world *world, cw_handle agent);
// From now on, ticks build everyone's `emit` events anyway.
void cw_world_listen_to_emits(cw_world *world);
// The last tick's events, in order. Valid until the next tick.
const cw_event *const *cw_world_events(const cw_world *world, size_t *count);

// The version of that brain which the world holds, or NULL.
const cw_brain *cw_world_brain(const cw_world *world, const char *name);
size_t cw_world_brain_count(const cw_world *world);
const cw_brain *cw_world_brain_at(const cw_world *world, size_t index, size_t *agents);
// Whether the brain could enter, or replace the one of its name: no fact's type may clash.
bool cw_world_check_brain(const cw_world *world, const cw_brain *brain, cw_error *error);
// After the check: retains the brain, and upgrades the agents of an earlier version.
void cw_world_put_brain(cw_world *world, const cw_brain *brain);

// A world fact that no brain there declares is kept as given until one does.
bool cw_world_check_fact(const cw_world *world, cw_field field, cw_error *error);
void cw_world_set_fact(cw_world *world, cw_field field);
size_t cw_world_fact_count(const cw_world *world);
cw_field cw_world_fact_at(const cw_world *world, size_t index);

// cw_external_convert, which also finds agents; one that has gone is null.
bool cw_world_convert(const cw_world *world, cw_external_value external, const cw_fact *fact,
                      cw_value *value, cw_error *error);
cw_external_value cw_world_export(const cw_world *world, cw_type type, cw_value value);

typedef enum {
    CW_PHASE_ADVANCE,
    CW_PHASE_THINK,
    CW_PHASE_PLAN,
    CW_PHASE_COMMIT,
    CW_PHASES,
} cw_phase;

// Totals since the world was created or loaded. They are outside the hash.
typedef struct {
    uint64_t thinks, searches, cache_hits, search_work, actions_started;
    uint64_t plans[CW_PLAN_BUDGET + 1], actions_ended[CW_TIMEOUT + 1];
    uint64_t transitions, chains_capped, sends_dropped;
} cw_world_counters;

typedef struct {
    cw_world_counters total;
    size_t searches_waiting, searches_long;
    uint64_t phase_nanoseconds[CW_PHASES]; // of the last tick
} cw_world_stats;

cw_world_stats cw_world_get_stats(const cw_world *world);

typedef struct {
    uint64_t visits, transitions;
    uint64_t nanoseconds; // its share, by visits, of the time that its brain's agents thought
} cw_machine_stats;

cw_machine_stats cw_world_machine_stats(const cw_world *world, size_t brain, uint32_t machine);

typedef struct {
    cw_id agent;
    const char *goal;
    cw_plan_status status;
    double cost;
    uint32_t steps, expanded;
    bool cached;
} cw_search_trace;

// Has each tick list the searches that ended in it. Valid until the next tick.
void cw_world_trace(cw_world *world, bool tracing);
const cw_search_trace *cw_world_traces(const cw_world *world, size_t *count);
