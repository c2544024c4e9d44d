#include "rig.h"

#include "methods/table.h"

test_rig rig;

static void wake(void *user, void *connection) {
    (void)user;
    ((peer *)connection)->wakes++;
}

static size_t unsent(void *user, void *connection) {
    (void)user;
    return ((peer *)connection)->unsent;
}

static void start_background(void *user, void *connection, cw_background *job) {
    (void)user;
    (void)connection;
    rig.job = job;
}

static bool note(const char *text, size_t length, cw_error *error) {
    if (rig.disk_full) {
        return cw_fail(error, CW_INTERNAL, "the disk is full");
    }
    cw_write_bytes(&rig.journal, text, length);
    return true;
}

static bool before_write(void *user, const cw_change *change, cw_error *error) {
    (void)user;
    return note(change->request, change->length, error);
}

static void after_write(void *user, bool succeeded) {
    (void)user;
    cw_write_format(&rig.journal, " %s;", succeeded ? "ok" : "failed");
}

static bool before_tick(void *user, cw_hosted *world, cw_error *error) {
    (void)user;
    (void)world;
    return note("tick;", 5, error);
}

void rig_start(void) {
    rig.options = (cw_service_options){
        .methods = cw_methods,
        .limits = cw_default_limits(),
        .host = {.wake = wake,
                 .unsent = unsent,
                 .start_background = start_background,
                 .before_write = before_write,
                 .after_write = after_write,
                 .before_tick = before_tick},
    };
}

void rig_stop(void) {
    for (size_t i = 0; i < rig.peer_count; i++) {
        rig_disconnect(&rig.peers[i]);
    }
    cw_service_destroy(rig.service);
    cw_keyring_destroy(rig.options.keyring);
    cw_writer_free(&rig.journal);
    cw_arena_free(&rig.arena);
}

peer *rig_connect(void) {
    rig.service = rig.service ? rig.service : cw_service_create(&rig.options);
    cr_assert_lt(rig.peer_count, CW_COUNT_OF(rig.peers));
    peer *client = &rig.peers[rig.peer_count++];
    client->session = cw_session_open(rig.service, client, "a test");
    client->framer = cw_framer_create(&rig.options);
    return client;
}

void rig_disconnect(peer *client) {
    cw_session_close(client->session);
    cw_framer_destroy(client->framer);
    *client = (peer){0};
}

static const char *replaced(const char *text, char from, char to) {
    char *copy = cw_arena_text(&rig.arena, text, strlen(text));
    for (char *at = strchr(copy, from); at; at = strchr(at, from)) {
        *at = to;
    }
    return copy;
}

void rig_send(peer *client, const char *bytes) {
    bytes = replaced(bytes, '\'', '"');
    size_t length = strlen(bytes);
    for (cw_message *message = NULL; (message = cw_framer_next(client->framer, &bytes, &length));) {
        cw_session_submit(client->session, message);
    }
}

void rig_request(peer *client, const char *method, const char *params) {
    cw_writer line = {0};
    cw_write_format(&line, "{'jsonrpc':'2.0','id':1,'method':'%s','params':%s}\n", method, params);
    rig_send(client, cw_writer_text(&line));
    cw_writer_free(&line);
}

const char *rig_drain(peer *client) {
    while (cw_session_run(client->session) == CW_SESSION_READY) {
    }
    cw_writer *output = cw_session_output(client->session);
    const char *text = replaced(cw_writer_text(output), '"', '\'');
    output->length = 0;
    return text;
}

const char *rig_call(peer *client, const char *method, const char *params) {
    rig_request(client, method, params);
    return rig_drain(client);
}
