#include "server/sim/simulation_state.h"

#include <assert.h>

// A buffer that one large reply grew is not kept for small ones.
enum { KEPT_BYTES = 1 << 20 };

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

struct cw_mailbox {
    cw_simulation *simulation;
    void *connection;
    _Atomic size_t unsent;

    // Guarded by the simulation lock.
    cw_session *session;
    bool has_last_message;
    PLACE ready, woken;

    // Under the simulation's monitor.
    PLACE with_input, with_output;
    cw_messages inbox;
    size_t inbox_bytes, session_bytes;
    cw_writer outbox;
    cw_mailbox_state state;
    bool ended, closed;
    bool full;    // the network has stopped reading
    bool blocked; // the session waits for output to be sent
};

static void swap_writers(cw_writer *left, cw_writer *right) {
    cw_writer kept = *left;
    *left = *right;
    *right = kept;
}

static uint64_t input_limit(const cw_mailbox *mailbox) {
    return mailbox->simulation->service->options.limits.input_bytes;
}

cw_mailbox *cw_mailbox_open(cw_simulation *simulation, void *connection) {
    cw_mailbox *mailbox = cw_allocate(1, sizeof *mailbox);
    mailbox->simulation = simulation;
    mailbox->connection = connection;
    cw_monitor_enter(&simulation->monitor);
    ENLIST(mailbox, with_input);
    cw_monitor_leave(&simulation->monitor);
    return mailbox;
}

void cw_mailbox_close(cw_mailbox *mailbox) {
    cw_monitor *monitor = &mailbox->simulation->monitor;
    cw_monitor_enter(monitor);
    mailbox->closed = true;
    DELIST(mailbox, with_output);
    ENLIST(mailbox, with_input);
    cw_monitor_leave(monitor);
}

bool cw_mailbox_deliver(cw_mailbox *mailbox, cw_messages *messages, bool last) {
    cw_monitor_enter(&mailbox->simulation->monitor);
    for (size_t i = 0; i < messages->count; i++) {
        mailbox->inbox_bytes += cw_message_size(messages->items[i]);
        CW_PUSH(mailbox->inbox, messages->items[i]);
    }
    mailbox->ended |= last;
    bool full = mailbox->inbox_bytes + mailbox->session_bytes >= input_limit(mailbox);
    mailbox->full = full;
    ENLIST(mailbox, with_input);
    cw_monitor_leave(&mailbox->simulation->monitor);
    messages->count = 0;
    return !full;
}

void cw_mailbox_take_output(cw_mailbox *mailbox, cw_writer *output) {
    assert(!output->length);
    if (output->capacity > KEPT_BYTES) {
        cw_writer_free(output);
    }
    cw_monitor_enter(&mailbox->simulation->monitor);
    if (mailbox->outbox.length) {
        swap_writers(output, &mailbox->outbox);
    }
    cw_monitor_leave(&mailbox->simulation->monitor);
}

void cw_mailbox_sent(cw_mailbox *mailbox, size_t bytes) {
    assert(bytes <= atomic_load(&mailbox->unsent));
    atomic_fetch_sub(&mailbox->unsent, bytes);
    cw_monitor_enter(&mailbox->simulation->monitor);
    if (mailbox->blocked) {
        mailbox->blocked = false;
        ENLIST(mailbox, with_input);
    }
    cw_monitor_leave(&mailbox->simulation->monitor);
}

bool cw_simulation_next_update(cw_simulation *simulation, cw_mailbox_update *update) {
    cw_monitor_enter(&simulation->monitor);
    cw_mailbox *mailbox = TAILQ_FIRST(&simulation->with_output);
    if (mailbox) {
        DELIST(mailbox, with_output);
        *update =
            (cw_mailbox_update){mailbox->connection, mailbox->state, .has_room = !mailbox->full};
    }
    cw_monitor_leave(&simulation->monitor);
    return mailbox != NULL;
}

void cw_mailbox_wake(cw_mailbox *mailbox) {
    ENLIST(mailbox, woken);
}

size_t cw_mailbox_unsent(const cw_mailbox *mailbox) {
    return atomic_load(&mailbox->unsent);
}

static cw_mailbox_state state_for(const cw_mailbox *mailbox, cw_session_state state) {
    if (state == CW_SESSION_DROPPED) {
        return CW_MAILBOX_DROPPED;
    }
    bool answered = state == CW_SESSION_IDLE && mailbox->has_last_message;
    return answered || state == CW_SESSION_CLOSING ? CW_MAILBOX_FINISHED : CW_MAILBOX_OPEN;
}

// Under the monitor. Returns whether the network thread should be told.
static bool share(cw_mailbox *mailbox, cw_session_state state) {
    cw_writer *output = cw_session_output(mailbox->session);
    bool update = output->length > 0;
    if (mailbox->state == CW_MAILBOX_OPEN) {
        atomic_fetch_add(&mailbox->unsent, output->length);
        if (mailbox->outbox.length) {
            cw_write_bytes(&mailbox->outbox, output->bytes, output->length);
        } else if (output->length) {
            swap_writers(&mailbox->outbox, output);
        }
        mailbox->state = state_for(mailbox, state);
    }
    output->length = 0;
    mailbox->blocked = state == CW_SESSION_BLOCKED;
    mailbox->session_bytes = cw_session_queued(mailbox->session);
    if (mailbox->full &&
        mailbox->inbox_bytes + mailbox->session_bytes <= input_limit(mailbox) / 2) {
        mailbox->full = false;
        update = true;
    }
    return !mailbox->closed && (update || mailbox->state != CW_MAILBOX_OPEN);
}

static void publish(cw_mailbox *mailbox) {
    cw_simulation *simulation = mailbox->simulation;
    DELIST(mailbox, woken);
    cw_session_state state = cw_session_get_state(mailbox->session);
    cw_monitor_enter(&simulation->monitor);
    bool update = share(mailbox, state);
    if (update) {
        ENLIST(mailbox, with_output);
    }
    cw_monitor_leave(&simulation->monitor);
    if (update && !simulation->on_network_thread) {
        simulation->notify(simulation->notify_user);
    }
    // The output may have gone out just before `blocked` was set, and then no input will wake it.
    if (state == CW_SESSION_BLOCKED && cw_session_get_state(mailbox->session) != state) {
        state = CW_SESSION_READY;
    }
    if (state == CW_SESSION_READY) {
        ENLIST(mailbox, ready);
    }
}

void cw_mailboxes_publish(cw_simulation *simulation) {
    while (!TAILQ_EMPTY(&simulation->woken)) {
        publish(TAILQ_FIRST(&simulation->woken));
    }
}

void cw_mailboxes_serve(cw_simulation *simulation, uint64_t until) {
    cw_mailbox *mailbox = TAILQ_FIRST(&simulation->ready);
    assert(mailbox && mailbox->session);
    DELIST(mailbox, ready);
    while (cw_session_run(mailbox->session) == CW_SESSION_READY && cw_now() < until) {
    }
    publish(mailbox);
}

static void destroy(cw_mailbox *mailbox) {
    cw_session_close(mailbox->session);
    DELIST(mailbox, ready);
    DELIST(mailbox, woken);
    CW_FREE_VECTOR(mailbox->inbox);
    cw_writer_free(&mailbox->outbox);
    free(mailbox);
}

static void receive(cw_mailbox *mailbox, cw_messages *arrivals) {
    if (!mailbox->session) {
        mailbox->session = cw_session_open(mailbox->simulation->service, mailbox);
    }
    for (size_t i = 0; i < arrivals->count; i++) {
        cw_session_submit(mailbox->session, arrivals->items[i]);
    }
    arrivals->count = 0;
    if (cw_session_get_state(mailbox->session) == CW_SESSION_READY) {
        ENLIST(mailbox, ready);
    } else {
        ENLIST(mailbox, woken);
    }
}

void cw_mailboxes_collect(cw_simulation *simulation) {
    cw_monitor_enter(&simulation->monitor);
    while (!TAILQ_EMPTY(&simulation->with_input)) {
        cw_mailbox *mailbox = TAILQ_FIRST(&simulation->with_input);
        DELIST(mailbox, with_input);
        cw_messages emptied = simulation->arrivals;
        simulation->arrivals = mailbox->inbox;
        mailbox->inbox = emptied;
        mailbox->session_bytes += mailbox->inbox_bytes;
        mailbox->inbox_bytes = 0;
        mailbox->has_last_message = mailbox->ended;
        bool closed = mailbox->closed;
        cw_monitor_leave(&simulation->monitor);
        receive(mailbox, &simulation->arrivals);
        if (closed) {
            destroy(mailbox);
        }
        cw_monitor_enter(&simulation->monitor);
    }
    cw_monitor_leave(&simulation->monitor);
}
