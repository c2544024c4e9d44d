#include "server/sim/simulation_state.h"

// A buffer that one large reply grew is not kept for small ones.
enum { KEPT_BYTES = 1 << 20 };

// A link's place in one list.
#define PLACE                                                                                      \
    struct {                                                                                       \
        TAILQ_ENTRY(cw_link) entry;                                                                \
        bool listed;                                                                               \
    }

// NOLINTBEGIN(bugprone-macro-parentheses): `list` is the name of a member
#define ENLIST(link, list)                                                                         \
    do {                                                                                           \
        if (!(link)->list.listed) {                                                                \
            TAILQ_INSERT_TAIL(&(link)->simulation->list, link, list.entry);                        \
            (link)->list.listed = true;                                                            \
        }                                                                                          \
    } while (0)

#define DELIST(link, list)                                                                         \
    do {                                                                                           \
        if ((link)->list.listed) {                                                                 \
            TAILQ_REMOVE(&(link)->simulation->list, link, list.entry);                             \
            (link)->list.listed = false;                                                           \
        }                                                                                          \
    } while (0)
// NOLINTEND(bugprone-macro-parentheses)

struct cw_link {
    cw_simulation *simulation;
    void *connection;
    _Atomic size_t unsent;

    // The baton holder's.
    cw_session *session;
    bool has_last_message;
    PLACE ready, woken;

    // Under the simulation's monitor.
    PLACE with_mail, with_news;
    cw_messages inbox;
    size_t inbox_bytes, session_bytes;
    cw_writer outbox;
    cw_link_state state;
    bool ended, closed;
    bool full;    // the network has stopped reading
    bool blocked; // the session waits for output to be sent
};

static void swap_writers(cw_writer *left, cw_writer *right) {
    cw_writer kept = *left;
    *left = *right;
    *right = kept;
}

static uint64_t input_limit(const cw_link *link) {
    return link->simulation->service->options.limits.input_bytes;
}

cw_link *cw_link_open(cw_simulation *simulation, void *connection) {
    cw_link *link = cw_allocate(1, sizeof *link);
    link->simulation = simulation;
    link->connection = connection;
    cw_monitor_enter(&simulation->monitor);
    ENLIST(link, with_mail);
    cw_monitor_leave(&simulation->monitor);
    return link;
}

void cw_link_close(cw_link *link) {
    cw_monitor *monitor = &link->simulation->monitor;
    cw_monitor_enter(monitor);
    link->closed = true;
    DELIST(link, with_news);
    ENLIST(link, with_mail);
    cw_monitor_leave(monitor);
}

bool cw_link_deliver(cw_link *link, cw_messages *messages, bool last) {
    cw_monitor_enter(&link->simulation->monitor);
    for (size_t i = 0; i < messages->count; i++) {
        link->inbox_bytes += cw_message_size(messages->items[i]);
        CW_PUSH(link->inbox, messages->items[i]);
    }
    link->ended |= last;
    bool full = link->inbox_bytes + link->session_bytes >= input_limit(link);
    link->full = full;
    ENLIST(link, with_mail);
    cw_monitor_leave(&link->simulation->monitor);
    messages->count = 0;
    return !full;
}

void cw_link_take_output(cw_link *link, cw_writer *output) {
    if (output->capacity > KEPT_BYTES) {
        cw_writer_free(output);
    }
    cw_monitor_enter(&link->simulation->monitor);
    if (link->outbox.length) {
        swap_writers(output, &link->outbox);
    }
    cw_monitor_leave(&link->simulation->monitor);
}

void cw_link_sent(cw_link *link, size_t bytes) {
    atomic_fetch_sub(&link->unsent, bytes);
    cw_monitor_enter(&link->simulation->monitor);
    if (link->blocked) {
        link->blocked = false;
        ENLIST(link, with_mail);
    }
    cw_monitor_leave(&link->simulation->monitor);
}

bool cw_simulation_next_news(cw_simulation *simulation, cw_link_news *news) {
    cw_monitor_enter(&simulation->monitor);
    cw_link *link = TAILQ_FIRST(&simulation->with_news);
    if (link) {
        DELIST(link, with_news);
        *news = (cw_link_news){link->connection, link->state, .has_room = !link->full};
    }
    cw_monitor_leave(&simulation->monitor);
    return link != NULL;
}

void cw_link_wake(cw_link *link) {
    ENLIST(link, woken);
}

size_t cw_link_unsent(const cw_link *link) {
    return atomic_load(&link->unsent);
}

static cw_link_state state_for(const cw_link *link, cw_session_state state) {
    if (state == CW_SESSION_DROPPED) {
        return CW_LINK_DROPPED;
    }
    bool answered = state == CW_SESSION_IDLE && link->has_last_message;
    return answered || state == CW_SESSION_CLOSING ? CW_LINK_FINISHED : CW_LINK_OPEN;
}

// Under the monitor. Returns whether the network thread should hear of it.
static bool share(cw_link *link, cw_session_state state) {
    cw_writer *output = cw_session_output(link->session);
    bool news = output->length > 0;
    if (link->state == CW_LINK_OPEN) {
        atomic_fetch_add(&link->unsent, output->length);
        if (link->outbox.length) {
            cw_write_bytes(&link->outbox, output->bytes, output->length);
        } else if (output->length) {
            swap_writers(&link->outbox, output);
        }
        link->state = state_for(link, state);
    }
    output->length = 0;
    link->blocked = state == CW_SESSION_BLOCKED;
    link->session_bytes = cw_session_queued(link->session);
    if (link->full && link->inbox_bytes + link->session_bytes <= input_limit(link) / 2) {
        link->full = false;
        news = true;
    }
    return !link->closed && (news || link->state != CW_LINK_OPEN);
}

static void publish(cw_link *link) {
    cw_simulation *simulation = link->simulation;
    DELIST(link, woken);
    cw_session_state state = cw_session_get_state(link->session);
    cw_monitor_enter(&simulation->monitor);
    bool news = share(link, state);
    if (news) {
        ENLIST(link, with_news);
    }
    cw_monitor_leave(&simulation->monitor);
    if (news && !simulation->borrowed) {
        simulation->notify(simulation->notify_user);
    }
    // The output may have gone out just before `blocked` was set, and then no mail will come.
    if (state == CW_SESSION_BLOCKED && cw_session_get_state(link->session) != state) {
        state = CW_SESSION_READY;
    }
    if (state == CW_SESSION_READY) {
        ENLIST(link, ready);
    }
}

void cw_links_publish(cw_simulation *simulation) {
    while (!TAILQ_EMPTY(&simulation->woken)) {
        publish(TAILQ_FIRST(&simulation->woken));
    }
}

void cw_links_serve(cw_simulation *simulation, uint64_t until) {
    cw_link *link = TAILQ_FIRST(&simulation->ready);
    DELIST(link, ready);
    while (cw_session_run(link->session) == CW_SESSION_READY && cw_now() < until) {
    }
    publish(link);
}

static void destroy(cw_link *link) {
    cw_session_close(link->session);
    DELIST(link, ready);
    DELIST(link, woken);
    CW_FREE_VECTOR(link->inbox);
    cw_writer_free(&link->outbox);
    free(link);
}

static void receive(cw_link *link, cw_messages *arrivals) {
    if (!link->session) {
        link->session = cw_session_open(link->simulation->service, link);
    }
    for (size_t i = 0; i < arrivals->count; i++) {
        cw_session_submit(link->session, arrivals->items[i]);
    }
    arrivals->count = 0;
    if (cw_session_get_state(link->session) == CW_SESSION_READY) {
        ENLIST(link, ready);
    } else {
        ENLIST(link, woken);
    }
}

void cw_links_collect(cw_simulation *simulation) {
    cw_monitor_enter(&simulation->monitor);
    while (!TAILQ_EMPTY(&simulation->with_mail)) {
        cw_link *link = TAILQ_FIRST(&simulation->with_mail);
        DELIST(link, with_mail);
        cw_messages emptied = simulation->arrivals;
        simulation->arrivals = link->inbox;
        link->inbox = emptied;
        link->session_bytes += link->inbox_bytes;
        link->inbox_bytes = 0;
        link->has_last_message = link->ended;
        bool closed = link->closed;
        cw_monitor_leave(&simulation->monitor);
        receive(link, &simulation->arrivals);
        if (closed) {
            destroy(link);
        }
        cw_monitor_enter(&simulation->monitor);
    }
    cw_monitor_leave(&simulation->monitor);
}
