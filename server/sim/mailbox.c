#include "server/sim/simulation_state.h"

#include <assert.h>

// A buffer that one large reply grew is not kept for small ones.
enum { KEPT_BYTES = 1 << 20 };
// How long one session may go on while others wait.
enum { TURN_NANOSECONDS = 200000 };

// A mailbox's place in one list.
#define PLACE                                                                                      \
    struct {                                                                                       \
        TAILQ_ENTRY(cw_mailbox) entry;                                                             \
        bool listed;                                                                               \
    }

// NOLINTBEGIN(bugprone-macro-parentheses): `list` is the name of a member
#define ENLIST(mailbox, list)                                                                      \
    do {                                                                                           \
        if (!(mailbox)->list.listed) {                                                             \
            TAILQ_INSERT_TAIL(&(mailbox)->simulation->list, mailbox, list.entry);                  \
            (mailbox)->list.listed = true;                                                         \
        }                                                                                          \
    } while (0)

#define DELIST(mailbox, list)                                                                      \
    do {                                                                                           \
        if ((mailbox)->list.listed) {                                                              \
            TAILQ_REMOVE(&(mailbox)->simulation->list, mailbox, list.entry);                       \
            (mailbox)->list.listed = false;                                                        \
        }                                                                                          \
    } while (0)
// NOLINTEND(bugprone-macro-parentheses)

// Held output, up to an offset, that waits for one ticket.
typedef struct {
    size_t end;
    uint64_t ticket;
} held_part;

struct cw_mailbox {
    cw_turn_task task;
    cw_simulation *simulation;
    void *connection;
    _Atomic size_t unsent;

    PLACE with_input; // the network thread's own

    // Whoever has set `scheduled` owns these.
    cw_session *session;
    cw_messages arrivals;
    cw_background *job; // that has not come back yet
    bool has_last_message, has_ended;

    pthread_mutex_t lock; // guards these
    bool scheduled, woken, job_done;
    cw_messages inbox;
    size_t inbox_bytes, session_bytes;
    cw_writer outbox, held;
    CW_VECTOR(held_part) held_parts;
    cw_mailbox_state state;
    bool ended, closed;
    bool full;    // the network has stopped reading
    bool blocked; // the session waits for output to be sent

    PLACE with_output, with_held; // under the simulation's monitor
};

// The network thread looks for updates after its own turns, so those need not wake it.
static _Thread_local bool serving_here;

static void swap_writers(cw_writer *left, cw_writer *right) {
    cw_writer kept = *left;
    *left = *right;
    *right = kept;
}

static uint64_t input_limit(const cw_mailbox *mailbox) {
    return mailbox->simulation->service->options.limits.input_bytes;
}

// Under its lock.
static void announce(cw_mailbox *mailbox) {
    cw_simulation *simulation = mailbox->simulation;
    if (mailbox->closed) {
        return;
    }
    cw_monitor_enter(&simulation->monitor);
    bool first = TAILQ_EMPTY(&simulation->with_output);
    ENLIST(mailbox, with_output);
    cw_monitor_leave(&simulation->monitor);
    if (first && !serving_here) {
        simulation->notify(simulation->notify_user);
    }
}

static void move_bytes(cw_writer *to, cw_writer *from) {
    if (to->length) {
        cw_write_bytes(to, from->bytes, from->length);
    } else {
        swap_writers(to, from);
    }
    from->length = 0;
}

// Under its lock. It has an update once the store has come to its first held output.
static void await_store(cw_mailbox *mailbox) {
    cw_simulation *simulation = mailbox->simulation;
    uint64_t ticket = mailbox->held_parts.items[0].ticket;
    cw_monitor_enter(&simulation->monitor);
    bool settled = ticket <= simulation->committed || ticket <= simulation->abandoned;
    if (!settled && !mailbox->closed) {
        ENLIST(mailbox, with_held);
    }
    cw_monitor_leave(&simulation->monitor);
    if (settled) {
        announce(mailbox);
    }
}

static void hold(cw_mailbox *mailbox, cw_writer *lines, uint64_t ticket) {
    size_t count = mailbox->held_parts.count;
    move_bytes(&mailbox->held, lines);
    if (count && mailbox->held_parts.items[count - 1].ticket >= ticket) {
        mailbox->held_parts.items[count - 1].end = mailbox->held.length;
    } else {
        CW_PUSH(mailbox->held_parts, (held_part){mailbox->held.length, ticket});
    }
    if (!count) {
        await_store(mailbox);
    }
}

void cw_mailbox_send(cw_mailbox *mailbox, cw_writer *lines, uint64_t ticket) {
    pthread_mutex_lock(&mailbox->lock);
    uint64_t committed = mailbox->simulation->committed; // first: it passes `lost` only afterwards
    if (ticket && ticket <= mailbox->simulation->lost) {
        mailbox->state = CW_MAILBOX_DROPPED;
        announce(mailbox);
    }
    if (mailbox->state == CW_MAILBOX_OPEN && !mailbox->closed && lines->length) {
        atomic_fetch_add(&mailbox->unsent, lines->length);
        if (mailbox->held_parts.count || ticket > committed) {
            hold(mailbox, lines, ticket);
        } else {
            move_bytes(&mailbox->outbox, lines);
            announce(mailbox);
        }
    }
    lines->length = 0;
    pthread_mutex_unlock(&mailbox->lock);
}

// Under its lock: moves what the store has committed to the outbox.
static void release_held(cw_mailbox *mailbox) {
    uint64_t committed = mailbox->simulation->committed;
    held_part *parts = mailbox->held_parts.items;
    size_t count = mailbox->held_parts.count;
    if (parts[0].ticket <= mailbox->simulation->abandoned) {
        mailbox->state = CW_MAILBOX_DROPPED;
        return;
    }
    size_t ready = 0;
    while (ready < count && parts[ready].ticket <= committed) {
        ready++;
    }
    mailbox->held_parts.count -= ready;
    if (ready == count) {
        move_bytes(&mailbox->outbox, &mailbox->held);
        return;
    }
    size_t bytes = ready ? parts[ready - 1].end : 0;
    cw_write_bytes(&mailbox->outbox, mailbox->held.bytes, bytes);
    mailbox->held.length -= bytes;
    memmove(mailbox->held.bytes, mailbox->held.bytes + bytes, mailbox->held.length);
    for (size_t i = ready; i < count; i++) {
        parts[i - ready] = (held_part){parts[i].end - bytes, parts[i].ticket};
    }
    await_store(mailbox);
}

static void settle(cw_simulation *simulation, _Atomic uint64_t *mark, uint64_t ticket) {
    cw_monitor_enter(&simulation->monitor);
    *mark = ticket;
    bool any = !TAILQ_EMPTY(&simulation->with_held);
    while (!TAILQ_EMPTY(&simulation->with_held)) {
        cw_mailbox *mailbox = TAILQ_FIRST(&simulation->with_held);
        DELIST(mailbox, with_held);
        ENLIST(mailbox, with_output);
    }
    cw_monitor_leave(&simulation->monitor);
    if (any) {
        simulation->notify(simulation->notify_user);
    }
}

void cw_simulation_committed(cw_simulation *simulation, uint64_t ticket) {
    settle(simulation, &simulation->committed, ticket);
}

void cw_simulation_abandon(cw_simulation *simulation, uint64_t ticket) {
    settle(simulation, &simulation->abandoned, ticket);
}

void cw_simulation_lose(cw_simulation *simulation, uint64_t ticket) {
    cw_simulation_abandon(simulation, ticket);
    simulation->lost = ticket;
}

size_t cw_mailbox_unsent(const cw_mailbox *mailbox) {
    return atomic_load(&mailbox->unsent);
}

// Hands the session what has come for it.
static void collect(cw_mailbox *mailbox) {
    pthread_mutex_lock(&mailbox->lock);
    cw_messages emptied = mailbox->arrivals;
    mailbox->arrivals = mailbox->inbox;
    mailbox->inbox = emptied;
    mailbox->session_bytes += mailbox->inbox_bytes;
    mailbox->inbox_bytes = 0;
    mailbox->has_last_message = mailbox->ended;
    bool closed = mailbox->closed;
    bool job_done = mailbox->job_done;
    mailbox->woken = mailbox->job_done = false;
    pthread_mutex_unlock(&mailbox->lock);
    for (size_t i = 0; i < mailbox->arrivals.count; i++) {
        cw_session_submit(mailbox->session, mailbox->arrivals.items[i]);
    }
    mailbox->arrivals.count = 0;
    if (job_done) {
        cw_background *job = mailbox->job;
        mailbox->job = NULL;
        cw_background_finish(job);
    }
    if (closed && !mailbox->has_ended) {
        mailbox->has_ended = true;
        cw_session_end(mailbox->session);
    }
}

static cw_mailbox_state state_for(const cw_mailbox *mailbox, cw_session_state state) {
    if (state == CW_SESSION_DROPPED) {
        return CW_MAILBOX_DROPPED;
    }
    bool answered = state == CW_SESSION_IDLE && mailbox->has_last_message;
    return answered || state == CW_SESSION_CLOSING ? CW_MAILBOX_FINISHED : CW_MAILBOX_OPEN;
}

// Under its lock: tells the network thread of a new state, or of room for more input.
static void share(cw_mailbox *mailbox, cw_session_state state) {
    bool update = false;
    if (mailbox->state == CW_MAILBOX_OPEN) {
        mailbox->state = state_for(mailbox, state);
        update = mailbox->state != CW_MAILBOX_OPEN;
    }
    mailbox->blocked = state == CW_SESSION_BLOCKED;
    mailbox->session_bytes = cw_session_queued(mailbox->session);
    if (mailbox->full &&
        mailbox->inbox_bytes + mailbox->session_bytes <= input_limit(mailbox) / 2) {
        mailbox->full = false;
        update = true;
    }
    if (update) {
        announce(mailbox);
    }
}

static void destroy(cw_mailbox *mailbox) {
    cw_simulation *simulation = mailbox->simulation;
    cw_session_close(mailbox->session);
    CW_FREE_VECTOR(mailbox->inbox);
    CW_FREE_VECTOR(mailbox->arrivals);
    CW_FREE_VECTOR(mailbox->held_parts);
    cw_writer_free(&mailbox->outbox);
    cw_writer_free(&mailbox->held);
    pthread_mutex_destroy(&mailbox->lock);
    free(mailbox);
    cw_monitor_enter(&simulation->monitor);
    simulation->mailboxes--;
    cw_monitor_wake(&simulation->monitor);
    cw_monitor_leave(&simulation->monitor);
}

// For its owner. Returns what the session's next turn needs. If it wants none, the caller no longer
// owns the mailbox, which may be gone.
static const cw_turn *plan(cw_mailbox *mailbox) {
    cw_session_state state = CW_SESSION_IDLE;
    for (bool woken = true; woken && state != CW_SESSION_READY;) {
        collect(mailbox);
        // Under the lock, so that output which is sent later finds `blocked` set.
        pthread_mutex_lock(&mailbox->lock);
        state = cw_session_get_state(mailbox->session);
        share(mailbox, state);
        woken = mailbox->woken;
        bool over = mailbox->has_ended && !mailbox->job && state != CW_SESSION_READY;
        mailbox->scheduled = woken || over || state == CW_SESSION_READY;
        pthread_mutex_unlock(&mailbox->lock);
        if (over) {
            destroy(mailbox);
            return NULL;
        }
    }
    if (state != CW_SESSION_READY) {
        return NULL;
    }
    const cw_turn *turn = cw_session_plan(mailbox->session);
    mailbox->task.holds = &turn->holds;
    return turn;
}

static bool goes_on(cw_mailbox *mailbox, const cw_runner *runner) {
    const cw_turn *turn = cw_session_plan(mailbox->session);
    return cw_runner_allows(runner, &turn->holds, !turn->quick, turn->steps);
}

// It runs only messages that came before the turn began, since the view has the library of then.
static bool take_turn(cw_turn_task *task, cw_runner *runner) {
    cw_mailbox *mailbox = (cw_mailbox *)task;
    uint64_t until = cw_now() + TURN_NANOSECONDS;
    while (cw_session_run_in(mailbox->session, cw_runner_view(runner)) == CW_SESSION_READY &&
           cw_now() < until && goes_on(mailbox, runner)) {
    }
    return plan(mailbox) != NULL;
}

// Under its lock, which it leaves. True if the caller now owns the mailbox.
static bool claim(cw_mailbox *mailbox) {
    bool idle = !mailbox->scheduled;
    mailbox->scheduled = mailbox->woken = true;
    pthread_mutex_unlock(&mailbox->lock);
    return idle;
}

static void schedule(cw_mailbox *mailbox, bool here) {
    cw_scheduler *scheduler = mailbox->simulation->scheduler;
    const cw_turn *turn = plan(mailbox);
    if (turn &&
        !(here && turn->quick && cw_scheduler_run_here(scheduler, &mailbox->task, turn->steps))) {
        cw_scheduler_submit(scheduler, &mailbox->task);
    }
}

void cw_mailbox_wake(cw_mailbox *mailbox) {
    pthread_mutex_lock(&mailbox->lock);
    if (claim(mailbox)) {
        schedule(mailbox, false);
    }
}

static void run_job(void *argument) {
    cw_mailbox *mailbox = argument;
    cw_background_run(mailbox->job);
    pthread_mutex_lock(&mailbox->lock);
    mailbox->job_done = true;
    if (claim(mailbox)) {
        schedule(mailbox, false);
    }
}

void cw_mailbox_start_background(cw_mailbox *mailbox, cw_background *job) {
    assert(!mailbox->job);
    mailbox->job = job;
    const cw_simulation *simulation = mailbox->simulation;
    cw_background_pool_submit(cw_background_is_search(job) ? simulation->searches
                                                           : simulation->background,
                              run_job, mailbox);
}

cw_mailbox *cw_mailbox_open(cw_simulation *simulation, void *connection, const char *peer) {
    cw_mailbox *mailbox = cw_allocate(1, sizeof *mailbox);
    mailbox->task.run = take_turn;
    mailbox->simulation = simulation;
    mailbox->connection = connection;
    mailbox->session = cw_session_open(simulation->service, mailbox, peer);
    pthread_mutex_init(&mailbox->lock, NULL);
    cw_monitor_enter(&simulation->monitor);
    simulation->mailboxes++;
    cw_monitor_leave(&simulation->monitor);
    return mailbox;
}

void cw_mailbox_close(cw_mailbox *mailbox) {
    DELIST(mailbox, with_input);
    pthread_mutex_lock(&mailbox->lock);
    mailbox->closed = true;
    cw_monitor_enter(&mailbox->simulation->monitor);
    DELIST(mailbox, with_output);
    DELIST(mailbox, with_held);
    cw_monitor_leave(&mailbox->simulation->monitor);
    if (claim(mailbox)) {
        schedule(mailbox, false);
    }
}

bool cw_mailbox_deliver(cw_mailbox *mailbox, cw_messages *messages, bool last) {
    pthread_mutex_lock(&mailbox->lock);
    for (size_t i = 0; i < messages->count; i++) {
        mailbox->inbox_bytes += cw_message_size(messages->items[i]);
        CW_PUSH(mailbox->inbox, messages->items[i]);
    }
    mailbox->ended |= last;
    bool full = mailbox->inbox_bytes + mailbox->session_bytes >= input_limit(mailbox);
    mailbox->full = full;
    pthread_mutex_unlock(&mailbox->lock);
    ENLIST(mailbox, with_input);
    messages->count = 0;
    return !full;
}

void cw_mailbox_take_output(cw_mailbox *mailbox, cw_writer *output) {
    assert(!output->length);
    if (output->capacity > KEPT_BYTES) {
        cw_writer_free(output);
    }
    pthread_mutex_lock(&mailbox->lock);
    if (mailbox->outbox.length) {
        swap_writers(output, &mailbox->outbox);
    }
    pthread_mutex_unlock(&mailbox->lock);
}

void cw_mailbox_sent(cw_mailbox *mailbox, size_t bytes) {
    assert(bytes <= atomic_load(&mailbox->unsent));
    atomic_fetch_sub(&mailbox->unsent, bytes);
    pthread_mutex_lock(&mailbox->lock);
    bool blocked = mailbox->blocked;
    mailbox->blocked = false;
    pthread_mutex_unlock(&mailbox->lock);
    if (blocked) {
        ENLIST(mailbox, with_input);
    }
}

bool cw_simulation_next_update(cw_simulation *simulation, cw_mailbox_update *update) {
    cw_monitor_enter(&simulation->monitor);
    cw_mailbox *mailbox = TAILQ_FIRST(&simulation->with_output);
    if (mailbox) {
        DELIST(mailbox, with_output);
    }
    cw_monitor_leave(&simulation->monitor);
    if (!mailbox) {
        return false;
    }
    pthread_mutex_lock(&mailbox->lock);
    if (mailbox->held_parts.count) {
        release_held(mailbox);
    }
    bool waits = mailbox->held_parts.count && mailbox->state == CW_MAILBOX_FINISHED;
    *update = (cw_mailbox_update){mailbox->connection, waits ? CW_MAILBOX_OPEN : mailbox->state,
                                  .has_room = !mailbox->full};
    pthread_mutex_unlock(&mailbox->lock);
    return true;
}

// Of several connections' requests, the runners get all but the last, and work on them meanwhile.
void cw_simulation_flush_input(cw_simulation *simulation, bool here) {
    serving_here = here;
    while (!TAILQ_EMPTY(&simulation->with_input)) {
        cw_mailbox *mailbox = TAILQ_FIRST(&simulation->with_input);
        DELIST(mailbox, with_input);
        pthread_mutex_lock(&mailbox->lock);
        if (claim(mailbox)) {
            schedule(mailbox, here && TAILQ_EMPTY(&simulation->with_input));
        }
    }
    serving_here = false;
}
