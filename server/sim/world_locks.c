#include "server/sim/world_locks.h"

#include "service/sorted.h"

#include <assert.h>

void cw_world_locks_init(cw_world_locks *locks) {
    *locks = (cw_world_locks){0};
    TAILQ_INIT(&locks->ready);
    TAILQ_INIT(&locks->library.waiters);
}

static void free_lock(cw_world_lock *lock) {
    free(lock->name);
    free(lock);
}

void cw_world_locks_free(cw_world_locks *locks) {
    for (size_t i = 0; i < locks->locks.count; i++) {
        free_lock(locks->locks.items[i]);
    }
    CW_FREE_VECTOR(locks->locks);
}

static const char *lock_name(const void *items, size_t index) {
    return ((cw_world_lock *const *)items)[index]->name;
}

static cw_world_lock *existing(const cw_world_locks *locks, const char *name) {
    size_t index = 0;
    return CW_SEARCH(locks->locks, lock_name, name, &index) ? locks->locks.items[index] : NULL;
}

cw_world_lock *cw_world_locks_find(cw_world_locks *locks, const char *name) {
    size_t index = 0;
    if (!CW_SEARCH(locks->locks, lock_name, name, &index)) {
        cw_world_lock *lock = cw_allocate(1, sizeof *lock);
        lock->name = cw_copy_text(name);
        TAILQ_INIT(&lock->waiters);
        CW_INSERT_AT(locks->locks, index, lock);
    }
    return locks->locks.items[index];
}

bool cw_world_lock_is_wanted(const cw_world_lock *lock) {
    return lock->woken || !TAILQ_EMPTY(&lock->waiters);
}

// Offers a free lock to its first waiter, or forgets it if nothing needs it.
static void pass_on(cw_world_locks *locks, cw_world_lock *lock) {
    if (lock->owner || lock->woken) {
        return;
    }
    cw_turn_task *first = TAILQ_FIRST(&lock->waiters);
    size_t index = 0;
    if (first) {
        TAILQ_REMOVE(&lock->waiters, first, entry);
        TAILQ_INSERT_HEAD(&locks->ready, first, entry); // it has waited its turn once
        first->woken_by = lock;
        lock->woken++;
    } else if (lock->name && !lock->serial &&
               CW_SEARCH(locks->locks, lock_name, lock->name, &index)) {
        assert(!lock->scheduled);
        CW_REMOVE_AT(locks->locks, index);
        free_lock(lock);
    }
}

void cw_world_locks_release(cw_world_locks *locks, cw_world_lock *lock) {
    assert(lock->owner);
    lock->owner = NULL;
    pass_on(locks, lock);
}

static cw_world_lock *longer_held(cw_world_lock *best, cw_world_lock *lock,
                                  const cw_turn_task *task) {
    bool busy = lock && lock->owner && lock->owner != task;
    return busy && (!best || lock->held_since < best->held_since) ? lock : best;
}

// The busy lock that is likely to keep the task waiting longest, or NULL.
static cw_world_lock *obstacle(cw_world_locks *locks, const cw_turn_task *task) {
    const cw_hold_set *holds = task->holds;
    cw_world_lock *found = longer_held(NULL, holds->library ? &locks->library : NULL, task);
    for (size_t i = 0; i < holds->worlds.count; i++) {
        found = longer_held(found, existing(locks, holds->worlds.items[i]), task);
    }
    return found;
}

static void take_all(cw_world_locks *locks, const cw_hold_set *holds, const void *owner,
                     uint64_t now, cw_lock_list *taken) {
    for (size_t i = 0; i < holds->worlds.count + holds->library; i++) {
        cw_world_lock *lock = i < holds->worlds.count
                                  ? cw_world_locks_find(locks, holds->worlds.items[i])
                                  : &locks->library;
        lock->owner = owner;
        lock->held_since = now;
        CW_PUSH(*taken, lock);
    }
}

// A task that needs several worlds holds none while it waits for the first, so a slow world does
// not stop the others. So that it ends even if one of them is always busy, it then keeps each lock
// that it has had to wait for. Only one task at a time does that, so there is no deadlock.
static void park(cw_world_locks *locks, cw_turn_task *task, cw_world_lock *busy,
                 cw_world_lock *offered, uint64_t now) {
    if (offered == busy) {
        TAILQ_INSERT_HEAD(&busy->waiters, task, entry);
        return;
    }
    if (offered && !offered->owner && (!locks->gatherer || locks->gatherer == task)) {
        locks->gatherer = task;
        offered->owner = task;
        offered->held_since = now;
    }
    TAILQ_INSERT_TAIL(&busy->waiters, task, entry);
}

cw_turn_task *cw_world_locks_start_next(cw_world_locks *locks, const void *owner, uint64_t now,
                                        cw_lock_list *taken) {
    cw_turn_task *task = TAILQ_FIRST(&locks->ready);
    TAILQ_REMOVE(&locks->ready, task, entry);
    cw_world_lock *offered = task->woken_by;
    task->woken_by = NULL;
    cw_world_lock *busy = obstacle(locks, task);
    if (busy) {
        park(locks, task, busy, offered, now);
    } else {
        take_all(locks, task->holds, owner, now, taken);
        locks->gatherer = locks->gatherer == task ? NULL : locks->gatherer;
    }
    if (offered) {
        offered->woken--;
        pass_on(locks, offered);
    }
    return busy ? NULL : task;
}

bool cw_world_locks_try(cw_world_locks *locks, const cw_hold_set *holds, bool small,
                        const void *owner, cw_lock_list *taken) {
    for (size_t i = 0; i < holds->worlds.count; i++) {
        const cw_world_lock *lock = existing(locks, holds->worlds.items[i]);
        if (lock && (lock->owner || cw_world_lock_is_wanted(lock) || (small && !lock->is_small))) {
            return false;
        }
    }
    assert(!holds->library);
    take_all(locks, holds, owner, UINT64_MAX, taken);
    return true;
}
