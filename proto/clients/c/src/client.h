// What a clockwork_client is made of.
#pragma once

#include "game.h"

struct clockwork_client {
    cwc_link link;
    cwc_game game;
    struct cwc_delivery *first, *last;
    clockwork_on_notification *on_notification;
    void *notification_context;
    clockwork_json *last_reply; // to clockwork_call
    bool closed;
};
