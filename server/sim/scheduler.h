// Runs ticks, earliest deadline first, and tasks between them, on threads called runners. Turns
// that hold different worlds run at the same time.
//
// As many runners work at once as the pool has workers. One whose turn has become long no longer
// counts, and a spare runner takes its place. So the system shares the cores between long turns and
// short ones, and the short ones never wait for the long ones to end.
#pragma once

#include "server/sim/world_locks.h"

typedef struct cw_scheduler cw_scheduler;

// Each runner has a view of its own, which the host may give its own `user`.
typedef struct {
    cw_service *(*open)(void *user);
    void (*close)(void *user, cw_service *view);
    void *user;
} cw_view_source;

// The service is being shared, and its parallel-for is a cw_thread_pool's.
cw_scheduler *cw_scheduler_create(cw_service *service, cw_view_source views);
void cw_scheduler_start(cw_scheduler *scheduler);
// Begins no more ticks, waits for every task, and frees the scheduler.
void cw_scheduler_stop(cw_scheduler *scheduler);

// From any thread.
void cw_scheduler_submit(cw_scheduler *scheduler, cw_turn_task *task);
// For the network thread alone: runs the task's first turn now, if its worlds are free, which
// spares a round trip two wake-ups. If the turn `steps`, they must also be small. False if it did
// nothing.
bool cw_scheduler_run_here(cw_scheduler *scheduler, cw_turn_task *task, bool steps);

// These are for a task's turn.

cw_service *cw_runner_view(const cw_runner *runner);
// Whether this turn could go on with work that needs those holds, and that may be `slow` or step.
bool cw_runner_allows(const cw_runner *runner, const cw_hold_set *holds, bool slow, bool steps);
