// The public functions, but for writes: they join the link and the game, and run the caller's
// callbacks.
#define _CRT_SECURE_NO_WARNINGS // NOLINT(bugprone-reserved-identifier): for getenv

#include "client.h"
#include "json.h"

#include <stdlib.h>
#include <string.h>

// A reply or a notification. Callbacks wait until the link is done, so that they can use it.
typedef struct cwc_delivery {
    struct cwc_delivery *next;
    clockwork_client *client;
    clockwork_on_reply *on_reply;
    void *context;
    clockwork_json *message;
    clockwork_error failure; // if a request has no message
    bool is_notification;
} delivery;

static void enqueue(delivery *item) {
    clockwork_client *client = item->client;
    *(client->last ? &client->last->next : &client->first) = item;
    client->last = item;
}

static bool notify(void *owner, clockwork_json *message) {
    clockwork_client *client = owner;
    if (cwc_game_owns(&client->game, message)) {
        return cwc_game_notify(&client->game, message);
    }
    delivery *item = malloc(sizeof *item);
    if (!item) {
        free(message);
        return false;
    }
    *item = (delivery){.client = client, .message = message, .is_notification = true};
    enqueue(item);
    return true;
}

static void lost(void *owner, const clockwork_error *failure) {
    cwc_game_lost(&((clockwork_client *)owner)->game, failure);
}

// NULL if the request failed, and then `failure` says why.
static const clockwork_json *outcome(delivery *item) {
    if (!item->message) {
        return NULL;
    }
    const clockwork_json *result = cwc_result(item->message, 0, &item->failure);
    item->failure.data = clockwork_json_get(clockwork_json_get(item->message, "error"), "data");
    return result;
}

static void deliver(clockwork_client *client) {
    while (client->first) {
        delivery *item = client->first;
        client->first = item->next;
        client->last = item->next ? client->last : NULL;
        if (item->is_notification && client->on_notification) {
            client->on_notification(client->notification_context,
                                    cwc_text_of(item->message, "method"),
                                    clockwork_json_get(item->message, "params"));
        } else if (item->on_reply) {
            const clockwork_json *result = outcome(item);
            item->on_reply(item->context, result, result ? NULL : &item->failure);
        }
        free(item->message);
        free(item);
    }
}

clockwork_client *clockwork_create(const char *address, const char *token, double timeout,
                                   clockwork_error *error) {
    if (!(timeout >= 0)) {
        cwc_fail(error, CLOCKWORK_INVALID, "the timeout cannot be %g", timeout);
        return NULL;
    }
    clockwork_client *client = calloc(1, sizeof *client);
    if (!client) {
        cwc_fail(error, CLOCKWORK_NO_MEMORY, "out of memory");
        return NULL;
    }
    client->link = (cwc_link){
        .owner = client, .notify = notify, .lost = lost, .timeout = timeout > 0 ? timeout : 10};
    cwc_game_init(&client->game, &client->link);
    if (!cwc_link_open(&client->link, address ? address : "127.0.0.1:7700",
                       token ? token : getenv("CLOCKWORK_TOKEN"), error)) {
        clockwork_destroy(client);
        return NULL;
    }
    return client;
}

bool clockwork_set_tls(clockwork_client *client, const char *ca_file, bool verify,
                       clockwork_error *error) {
    return cwc_link_set_tls(&client->link, ca_file, verify, error);
}

void clockwork_destroy(clockwork_client *client) {
    if (!client) {
        return;
    }
    client->closed = true;
    cwc_link_close(&client->link);
    client->game.detached = client->link.failure;
    deliver(client);
    cwc_game_free(&client->game);
    free(client->last_reply);
    free(client);
}

void clockwork_poll(clockwork_client *client, double seconds) {
    if (client->closed) {
        return;
    }
    cwc_link_pump(&client->link, seconds);
    if (cwc_game_advance(&client->game)) {
        cwc_link_pump(&client->link, 0);
    }
    deliver(client);
}

void clockwork_listen(clockwork_client *client, clockwork_on_notification *on_notification,
                      void *context) {
    client->on_notification = on_notification;
    client->notification_context = context;
}

static bool copy_error(clockwork_error *error, const clockwork_error *cause) {
    if (error) {
        *error = *cause;
    }
    return false;
}

static void note_reply(void *context, clockwork_json *reply, const clockwork_error *failure) {
    delivery *item = context;
    item->message = reply;
    if (failure) {
        item->failure = *failure;
    }
}

static void queue_reply(void *context, clockwork_json *reply, const clockwork_error *failure) {
    note_reply(context, reply, failure);
    enqueue(context);
}

static bool send_call(clockwork_client *client, const char *method, const char *params,
                      cwc_finish *finish, delivery *item, clockwork_error *error) {
    if (client->closed) {
        return copy_error(error, &client->link.failure);
    }
    if (!cwc_outbox_hold(&client->game.outbox, method, params ? params : "{}", finish, item)) {
        return cwc_fail(error, CLOCKWORK_NO_MEMORY, "out of memory");
    }
    cwc_game_send_calls(&client->game);
    return true;
}

bool clockwork_send(clockwork_client *client, const char *method, const char *params,
                    clockwork_on_reply *on_reply, void *context, clockwork_error *error) {
    delivery *item = malloc(sizeof *item);
    if (!item) {
        return cwc_fail(error, CLOCKWORK_NO_MEMORY, "out of memory");
    }
    *item = (delivery){.client = client, .on_reply = on_reply, .context = context};
    if (!send_call(client, method, params, queue_reply, item, error)) {
        free(item);
        return false;
    }
    return true;
}

const clockwork_json *clockwork_call(clockwork_client *client, const char *method,
                                     const char *params, clockwork_error *error) {
    delivery item = {.client = client};
    if (!client->closed) {
        cwc_link_pump(&client->link, 0); // so that a connection that broke while idle is replaced
    }
    if (!send_call(client, method, params, note_reply, &item, error)) {
        return NULL;
    }
    while (!item.message && !item.failure.code) {
        clockwork_poll(client, client->link.timeout);
    }
    free(client->last_reply);
    client->last_reply = item.message;
    const clockwork_json *result = outcome(&item);
    if (!result) {
        copy_error(error, &item.failure);
    }
    return result;
}

static bool is_attached(const cwc_game *game) {
    return game->attached;
}

static bool is_answered(const cwc_game *game) {
    return !game->due && !game->busy;
}

static bool wait_until(clockwork_client *client, bool (*done)(const cwc_game *game),
                       clockwork_waiting waiting, clockwork_error *error) {
    cwc_game *game = &client->game;
    double deadline = cwc_link_now(&client->link) + client->link.timeout;
    clockwork_poll(client, 0);
    while (waiting == CLOCKWORK_WAIT && !game->detached.code && !game->refusal.code &&
           !done(game)) {
        double left = deadline - cwc_link_now(&client->link);
        if (left <= 0) {
            cwc_link_time_out(&client->link);
            return copy_error(error, &client->link.failure);
        }
        clockwork_poll(client, left);
    }
    if (game->refusal.code) {
        copy_error(error, &game->refusal);
        game->refusal.code = 0;
        return false;
    }
    return !game->detached.code || copy_error(error, &game->detached);
}

bool clockwork_attach(clockwork_client *client, const char *world, clockwork_on_roster *on_roster,
                      void *context, const char *const *types, clockwork_waiting waiting,
                      clockwork_error *error) {
    if (client->closed) {
        return copy_error(error, &client->link.failure);
    }
    if (!cwc_game_attach(&client->game, world ? world : "default", types, error)) {
        return false;
    }
    client->game.on_roster = on_roster;
    client->game.roster_context = context;
    clockwork_error failure;
    if (!wait_until(client, is_attached, waiting, &failure)) {
        cwc_game_detach(&client->game, &failure);
        return copy_error(error, &failure);
    }
    return true;
}

bool clockwork_frame(clockwork_client *client, int ticks, clockwork_waiting waiting,
                     clockwork_events *events, clockwork_error *error) {
    *events = (clockwork_events){NULL, 0};
    if (ticks < 0) {
        return cwc_fail(error, CLOCKWORK_INVALID, "cannot run %d ticks", ticks);
    }
    cwc_game_ask(&client->game, ticks);
    if (!wait_until(client, is_answered, waiting, error)) {
        return false;
    }
    clockwork_error rejection;
    if (cwc_game_take_rejection(&client->game, &rejection)) {
        return copy_error(error, &rejection);
    }
    return cwc_inbox_take(&client->game.inbox, events) ||
           cwc_fail(error, CLOCKWORK_NO_MEMORY, "out of memory");
}

bool clockwork_detach(clockwork_client *client, clockwork_error *error) {
    cwc_game *game = &client->game;
    bool told = true;
    if (!game->detached.code) {
        game->due = false;
        game->owed = 0;
        cwc_buffer params = {0};
        cwc_write(&params, "{\"world\":\"%s\"}", game->world.bytes);
        told = params.failed ? cwc_fail(error, CLOCKWORK_NO_MEMORY, "out of memory")
                             : clockwork_call(client, "world.detach", params.bytes, error) != NULL;
        cwc_buffer_free(&params);
    }
    cwc_game_leave(game);
    return told;
}

bool clockwork_attached(const clockwork_client *client) {
    return client->game.attached;
}

const clockwork_error *clockwork_failure(const clockwork_client *client) {
    return client->link.failure.code ? &client->link.failure : NULL;
}

long long clockwork_tick(const clockwork_client *client) {
    return client->game.tick;
}

int clockwork_gaps(const clockwork_client *client) {
    return client->game.gaps;
}
