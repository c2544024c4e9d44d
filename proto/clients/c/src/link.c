#include "link.h"

#include "json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_PAUSE 0.05
#define LONGEST_PAUSE 1.0
#define LONGEST_WAIT 0.25
#define LONGEST_GAP 1.0
#define MOVE_PAUSE 0.01 // more for each redirect in a row, as while a world is handed over
enum { READ_BYTES = 1 << 16 };

typedef struct cwc_request {
    struct cwc_request *next;
    double deadline;
    cwc_finish *finish;
    void *context;
} request;

static double least(double first, double second) {
    return first < second ? first : second;
}

double cwc_link_now(cwc_link *link) {
    double real = cwc_seconds();
    link->clock += least(real - link->clock_read, LONGEST_GAP);
    link->clock_read = real;
    return link->clock;
}

bool cwc_link_set_tls(cwc_link *link, const char *authorities, bool verify,
                      clockwork_error *error) {
    if (!link->addresses.secure) {
        return cwc_fail(error, CLOCKWORK_INVALID, "expected tls://HOST:PORT, found '%s'",
                        link->addresses.current->text);
    }
    if (link->state != CWC_IDLE) {
        return cwc_fail(error, CLOCKWORK_WRONG_STATE, "the client has connected already");
    }
    authorities = authorities ? authorities : getenv("CLOCKWORK_TLS_CA");
    cwc_tls *tls = cwc_tls_create(authorities && *authorities ? authorities : NULL, verify, error);
    if (tls) {
        cwc_tls_destroy(link->tls);
        link->tls = tls;
    }
    return tls != NULL;
}

bool cwc_link_open(cwc_link *link, const char *address, const char *token, clockwork_error *error) {
    link->peer = CWC_NO_SOCKET;
    link->pause = FIRST_PAUSE;
    link->clock_read = cwc_seconds();
    if (!cwc_addresses_open(&link->addresses, address, error)) {
        return false;
    }
    // It greets also without a token, since a daemon that is full answers whatever comes first.
    if (token && *token) {
        cwc_write(&link->greeting, CWC_REQUEST "{\"token\":\"%s\"}}\n", "server.auth", token);
    } else {
        cwc_write(&link->greeting, CWC_REQUEST "{}}\n", "server.info");
    }
    if (link->greeting.failed) {
        return cwc_fail(error, CLOCKWORK_NO_MEMORY, "out of memory");
    }
    return !link->addresses.secure || cwc_link_set_tls(link, NULL, true, error);
}

void cwc_link_move(cwc_link *link, const char *place) {
    snprintf(link->moving, sizeof link->moving, "%s", *place ? place : "?");
}

// Chooses the address and the time of the next connection. True if waiting requests may use it.
static bool choose_next(cwc_link *link, bool patient) {
    if (patient && link->untried) {
        return true;
    }
    link->untried = NULL;
    bool moved = link->moving[0] && cwc_addresses_redirect(&link->addresses, link->moving);
    link->moving[0] = '\0';
    if (moved) {
        link->retry_at = cwc_link_now(link) + least(link->moves++ * MOVE_PAUSE, LONGEST_WAIT);
        return false;
    }
    link->moves = 0;
    if (link->addresses.count && cwc_addresses_fall_back(&link->addresses) && patient) {
        return true;
    }
    link->retry_at = cwc_link_now(link) + link->pause;
    link->pause = least(2 * link->pause, LONGEST_PAUSE);
    return false;
}

// Ends the connection for the reason in `failure`. With `patient`, requests that were never sent
// may wait for another address.
static void drop(cwc_link *link, bool patient) {
    patient = patient && link->state != CWC_READY;
    if (link->peer != CWC_NO_SOCKET) {
        cwc_close(link->peer);
    }
    link->peer = CWC_NO_SOCKET;
    link->state = CWC_IDLE;
    link->input.length = link->written = 0;
    link->input.failed = false;
    link->has_next_address = choose_next(link, patient);
    if (link->has_next_address) {
        return;
    }
    link->output.length = 0;
    request *failed = link->first;
    link->first = link->last = NULL;
    while (failed) {
        request *next = failed->next;
        failed->finish(failed->context, NULL, &link->failure);
        free(failed);
        failed = next;
    }
    link->lost(link->owner, &link->failure);
}

static void note_failure(cwc_link *link, int code, const char *reason) {
    cwc_fail(&link->failure, code, "%s: %s", link->addresses.current->text, reason);
}

void cwc_link_drop(cwc_link *link, int code, const char *reason) {
    note_failure(link, code, reason);
    drop(link, false);
}

static void drop_because(cwc_link *link, int code, const char *reason) {
    note_failure(link, code, reason);
    drop(link, true);
}

static void drop_if(cwc_link *link, int problem) {
    if (problem == CWC_TLS_FAILED) {
        drop_because(link, CLOCKWORK_DISCONNECTED, cwc_tls_failure(link->tls));
    } else if (problem) {
        char reason[200];
        cwc_describe(problem, reason, sizeof reason);
        drop_because(link, CLOCKWORK_DISCONNECTED, reason);
    }
}

void cwc_link_time_out(cwc_link *link) {
    char reason[300];
    int length = snprintf(reason, sizeof reason, "no answer in %g s", link->timeout);
    if (link->failure.code && link->failure.code != CLOCKWORK_TIMEOUT) {
        snprintf(reason + length, sizeof reason - (size_t)length, " (%.200s)",
                 link->failure.message);
    }
    cwc_link_drop(link, CLOCKWORK_TIMEOUT, reason);
}

void cwc_link_close(cwc_link *link) {
    link->moving[0] = '\0';
    cwc_link_drop(link, CLOCKWORK_DISCONNECTED, "the client is closed");
    cwc_addresses_free(&link->addresses);
    cwc_tls_destroy(link->tls);
    cwc_buffer_free(&link->greeting);
    cwc_buffer_free(&link->output);
    cwc_buffer_free(&link->input);
}

bool cwc_link_send(cwc_link *link, size_t start, cwc_finish *finish, void *context) {
    cwc_buffer *output = &link->output;
    // Like a line break, a tab is a space between values and an error within a string.
    for (size_t index = start; index < output->length; index++) {
        if (output->bytes[index] == '\n') {
            output->bytes[index] = '\t';
        }
    }
    cwc_append(output, "\n", 1);
    request *made = malloc(sizeof *made);
    if (!cwc_commit(output, start) || !made) {
        output->length = start;
        free(made);
        return false;
    }
    *made = (request){NULL, cwc_link_now(link) + link->timeout, finish, context};
    *(link->last ? &link->last->next : &link->first) = made;
    link->last = made;
    return true;
}

static void begin_connect(cwc_link *link) {
    const struct addrinfo *address = link->untried ? link->untried : link->addresses.current->found;
    link->has_next_address = false;
    link->untried = cwc_next_address(address);
    link->state = CWC_CONNECTING;
    link->ready_by = cwc_link_now(link) + link->timeout;
    drop_if(link, cwc_begin_connect(address, &link->peer));
}

static int send_some(cwc_link *link, const char *bytes, size_t *count) {
    return link->tls ? cwc_tls_send(link->tls, bytes, count) : cwc_send(link->peer, bytes, count);
}

static int receive_some(cwc_link *link, char *bytes, size_t *count) {
    return link->tls ? cwc_tls_receive(link->tls, bytes, count)
                     : cwc_receive(link->peer, bytes, count);
}

// Returns whether bytes are left. Reading finds a broken connection, after the daemon's last words.
static bool flush(cwc_link *link) {
    cwc_buffer *output = link->state == CWC_READY ? &link->output : &link->greeting;
    for (size_t count = 1; count && link->written < output->length; link->written += count) {
        count = output->length - link->written;
        send_some(link, output->bytes + link->written, &count);
    }
    if (link->state == CWC_READY && link->written > output->length / 2) {
        cwc_erase_front(output, link->written);
        link->written = 0;
    }
    return link->written < output->length;
}

static void end_greeting(cwc_link *link, clockwork_json *reply) {
    if (cwc_result(reply, 0, &link->failure)) {
        link->state = CWC_READY;
        link->written = 0;
        link->pause = FIRST_PAUSE;
        link->failure.code = 0;
        link->addresses.untried = link->addresses.count - 1;
    } else {
        drop(link, true);
    }
    free(reply);
}

static void dispatch(cwc_link *link, clockwork_json *message) {
    bool single = clockwork_json_get(message, "jsonrpc") != NULL;
    bool batch = clockwork_json_kind_of(message) == CLOCKWORK_JSON_ARRAY;
    if (clockwork_json_get(message, "method")) {
        if (!link->notify(link->owner, message)) {
            drop_because(link, CLOCKWORK_NO_MEMORY, "out of memory");
        }
    } else if (single && link->state == CWC_GREETING) {
        end_greeting(link, message);
    } else if ((single || batch) && link->state == CWC_READY && link->first) {
        if (cwc_redirect_in(message)) {
            cwc_link_move(link, cwc_redirect_in(message));
        } else if (!link->moving[0]) {
            link->moves = 0;
        }
        request answered = *link->first;
        free(link->first);
        link->first = answered.next;
        link->last = answered.next ? link->last : NULL;
        answered.finish(answered.context, message, NULL);
    } else {
        free(message);
        drop_because(link, CLOCKWORK_DISCONNECTED, "what it sent is not Clockwork's protocol");
    }
}

static void receive(cwc_link *link) {
    cwc_buffer *input = &link->input;
    size_t scanned = input->length;
    int problem = 0;
    for (size_t count = 1; count && cwc_reserve(input, READ_BYTES); input->length += count) {
        count = input->capacity - input->length;
        problem = receive_some(link, input->bytes + input->length, &count);
    }
    if (input->failed) {
        drop_because(link, CLOCKWORK_NO_MEMORY, "out of memory");
        return;
    }
    size_t start = 0;
    for (char *end; (end = memchr(input->bytes + scanned, '\n', input->length - scanned));) {
        *end = '\0';
        scanned = (size_t)(end - input->bytes) + 1;
        dispatch(link, cwc_parse(input->bytes + start, scanned - 1 - start));
        if (link->state == CWC_IDLE) {
            return;
        }
        start = scanned;
    }
    cwc_erase_front(input, start);
    drop_if(link, problem);
}

static void exchange(cwc_link *link, double wait) {
    if (link->state == CWC_CONNECTING && cwc_await(link->peer, true, wait)) {
        int problem = cwc_end_connect(link->peer);
        link->state = link->tls ? CWC_HANDSHAKE : CWC_GREETING;
        link->untried = problem ? link->untried : NULL;
        if (link->tls) {
            cwc_tls_begin(link->tls, link->peer, cwc_addresses_place(&link->addresses));
        }
        drop_if(link, problem);
        wait = 0;
    }
    if (link->state == CWC_HANDSHAKE) {
        bool done = false;
        int problem = cwc_tls_shake_hands(link->tls, wait, &done);
        link->state = done ? CWC_GREETING : CWC_HANDSHAKE;
        drop_if(link, problem);
        wait = 0;
    }
    if (link->state >= CWC_GREETING && cwc_await(link->peer, flush(link), wait)) {
        receive(link);
    }
}

void cwc_link_pump(cwc_link *link, double wait) {
    wait = wait > 0 ? least(wait, LONGEST_WAIT) : 0;
    if (link->state == CWC_IDLE) {
        bool wanted = link->keep_open || link->first;
        double pause = wanted ? link->retry_at - cwc_link_now(link) : LONGEST_WAIT;
        if ((link->first && !link->moves) || link->has_next_address || pause <= 0) {
            begin_connect(link);
        } else if (wait > 0) {
            cwc_sleep(least(wait, pause));
        }
    }
    exchange(link, wait);
    if (link->moving[0] && !link->first) {
        cwc_link_drop(link, CLOCKWORK_MOVED, "the world has moved");
    }
    double now = cwc_link_now(link);
    bool opening = link->state != CWC_IDLE && link->state != CWC_READY;
    if ((opening && now >= link->ready_by) || (link->first && now >= link->first->deadline)) {
        cwc_link_time_out(link);
    }
}
