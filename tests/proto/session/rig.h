// A service with the real methods and a host that only takes notes, driven without sockets.
#pragma once

#include "session/session.h"

#include <criterion/criterion.h>

typedef struct {
    cw_session *session;
    cw_framer *framer;
    size_t unsent, wakes;
} peer;

typedef struct {
    cw_service_options options; // change them before the first rig_connect
    cw_service *service;
    peer peers[4];
    size_t peer_count;
    cw_background *job; // the last one started
    cw_writer journal;  // "REQUEST ok;" or "REQUEST failed;" for each write, and "tick;"
    bool disk_full;
    cw_arena arena;
} test_rig;

extern test_rig rig;

void rig_start(void);
void rig_stop(void);
peer *rig_connect(void);
void rig_disconnect(peer *client);

// In what is sent and received, single quotes stand for double ones.
void rig_send(peer *client, const char *bytes);
// Queues a request with id 1.
void rig_request(peer *client, const char *method, const char *params);
// Runs the session while it is ready, and takes its output.
const char *rig_drain(peer *client);
const char *rig_call(peer *client, const char *method, const char *params);

#define ASSERT_HAS(text, part)                                                                     \
    do {                                                                                           \
        const char *found = (text);                                                                \
        cr_assert(strstr(found, part), "no %s in %s", part, found);                                \
    } while (0)
