// Which turn has which world, and who waits for it. A lock goes by name, so a turn can hold a world
// that it is about to make. Nothing here blocks: a task that cannot have all its locks is parked,
// and comes back to the ready queue when the one that stopped it is free. The scheduler's monitor
// guards all of it.
#pragma once

#include "service/view.h"

#include <sys/queue.h>

typedef struct cw_turn_task cw_turn_task;
typedef struct cw_world_lock cw_world_lock;
typedef struct cw_runner cw_runner;
typedef TAILQ_HEAD(, cw_turn_task) cw_turn_tasks;

struct cw_turn_task {
    const cw_hold_set *holds; // sorted; read until the task starts
    // Runs one turn. With true the task is queued again, with the holds that it then has. With
    // false the scheduler never touches it again.
    bool (*run)(cw_turn_task *task, cw_runner *runner);

    // Zero at first.
    TAILQ_ENTRY(cw_turn_task) entry;
    cw_world_lock *woken_by;
};

struct cw_world_lock {
    char *name;        // NULL for the library's
    const void *owner; // NULL when it is free
    uint64_t held_since;
    cw_turn_tasks waiters;
    uint32_t woken; // tasks that it has sent to the ready queue

    // What its last holder knew of the world.
    uint64_t serial; // 0 if there is none
    int64_t tick;
    uint64_t short_ticks; // in a row
    size_t agents;        // before the first of those
    bool is_small;        // so the network thread may step it

    // See schedule.h.
    TAILQ_ENTRY(cw_world_lock) entry;
    uint64_t deadline, due;
    bool scheduled;
    bool is_heavy; // its last tick was longer than its period
};

typedef CW_VECTOR(cw_world_lock *) cw_lock_list;

typedef struct {
    cw_lock_list locks; // by name
    cw_world_lock library;
    cw_turn_tasks ready;
    const cw_turn_task *gatherer; // the one task that may keep locks while it waits for others
} cw_world_locks;

void cw_world_locks_init(cw_world_locks *locks);
void cw_world_locks_free(cw_world_locks *locks);
// Makes one if there is none. It lasts until a release leaves it unused.
cw_world_lock *cw_world_locks_find(cw_world_locks *locks, const char *name);

// Takes the first ready task off the queue. Returns it if `owner` now has its locks, which are
// appended to `taken` in the order of its holds. Otherwise the task is parked.
cw_turn_task *cw_world_locks_start_next(cw_world_locks *locks, const void *owner, uint64_t now,
                                        cw_lock_list *taken);
// Takes them only if all are free and nobody waits for them. With `small`, their worlds must be.
bool cw_world_locks_try(cw_world_locks *locks, const cw_hold_set *holds, bool small,
                        const void *owner, cw_lock_list *taken);
void cw_world_locks_release(cw_world_locks *locks, cw_world_lock *lock);
bool cw_world_lock_is_wanted(const cw_world_lock *lock);
