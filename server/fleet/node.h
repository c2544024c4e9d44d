// A daemon as one node of a fleet. Nodes share nothing but a PostgreSQL database, which is their
// store, and which says who is alive and who owns each world. docs/fleet.md has the rules.
#pragma once

#include "server/sim/simulation.h"
#include "server/storage/logs.h"
#include "service/fleet.h"

typedef struct cw_node cw_node;

typedef struct {
    const cw_config *config;
    const char *listening, *http; // HOST:PORT as bound; `http` may be NULL
    cw_simulation *simulation;
    cw_service *service;
    cw_file_digests *digests;
    // Called once, from a thread of the node's, when cw_node_retire has done what it can.
    void (*retired)(void *user);
    void *user;
} cw_node_options;

// Joins the fleet and locks its library, so that nodes start one at a time. The logs own the node,
// which leaves the fleet when they are closed.
cw_node *cw_node_join(const cw_node_options *options, cw_logs **logs, cw_error *error);
// Before turns are taken. These three come between cw_recover and cw_logs_begin, in this order.
void cw_node_note_library(cw_node *node);
bool cw_node_has_world(cw_node *node, const char *name, bool *found, cw_error *error);
// Logs what the scenarios have done to the library since it was noted, if that is `wanted`. A new
// library has no checkpoint for it to follow.
void cw_node_log_library(cw_node *node, bool wanted);

// Once turns are taken: unlocks the library, and begins to take worlds.
void cw_node_start(cw_node *node);
// From any thread: drains the node, and then calls `retired`.
void cw_node_retire(cw_node *node);
// Before the simulation stops: the node posts no more turns of its own accord.
void cw_node_stop_work(cw_node *node);

// The rest are for any thread.

const cw_fleet *cw_node_fleet(const cw_node *node);
// Whether a change would be committed now, as far as the node knows.
bool cw_node_is_available(cw_node *node, cw_error *error);
// Why it should be sent no new games, or NULL.
const char *cw_node_unready(cw_node *node);
// Before a new world's first input is appended, so that all nodes list it once that is committed.
void cw_node_describe_new_world(cw_node *node, const cw_hosted *world);

typedef struct {
    uint64_t commits, input_bytes, stored_input_bytes, stored_checkpoint_bytes;
    uint64_t worlds_taken, worlds_given, times_fenced;
} cw_node_counters;

cw_node_counters cw_node_count(cw_node *node);
