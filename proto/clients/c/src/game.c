#include "game.h"

#include "json.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TICKS_BEHIND = 60 };

struct clockwork_roster {
    cwc_buffer *output;
    bool begun;
};

static const clockwork_error no_memory = {.code = CLOCKWORK_NO_MEMORY, .message = "out of memory"};

static long long larger(long long first, long long second) {
    return first > second ? first : second;
}

static long long smaller(long long first, long long second) {
    return first < second ? first : second;
}

static bool set_text(cwc_buffer *buffer, const char *text) {
    buffer->length = 0;
    cwc_append_field(buffer, text);
    return cwc_commit(buffer, 0);
}

bool cwc_game_attach(cwc_game *game, const char *world, const char *const *types,
                     clockwork_error *error) {
    if (!game->detached.code) {
        return cwc_fail(error, CLOCKWORK_WRONG_STATE, "already the game of world '%s'",
                        game->world.bytes);
    }
    game->types.length = 0;
    cwc_write(&game->types, types ? "[\"action.start\",\"action.end\"" : "null");
    for (const char *const *type = types; type && *type; type++) {
        cwc_write(&game->types, ",\"%s\"", *type);
    }
    cwc_write(&game->types, types ? "]" : "");
    if (!cwc_commit(&game->types, 0) || !set_text(&game->world, world)) {
        return cwc_fail(error, CLOCKWORK_NO_MEMORY, "out of memory");
    }
    game->detached.code = game->refusal.code = 0;
    game->lease = 0;
    game->first_attach = true;
    game->outbox.gathered = 0;
    game->link->keep_open = true;
    return true;
}

static void unsubscribed(void *context, clockwork_json *reply, const clockwork_error *failure) {
    (void)failure;
    ((cwc_game *)context)->subscription = 0;
    free(reply);
}

// Attaching again by itself would take the world back from the game that replaced it.
void cwc_game_detach(cwc_game *game, const clockwork_error *reason) {
    game->detached = *reason;
    game->attached = game->link->keep_open = false;
    game->owed = game->asked = 0;
    if (game->subscription) {
        size_t start = game->link->output.length;
        cwc_write(&game->link->output, CWC_REQUEST "{\"subscription\":%lld}}", "unsubscribe",
                  game->subscription);
        cwc_link_send(game->link, start, unsubscribed, game);
    }
}

void cwc_game_leave(cwc_game *game) {
    if (game->outbox.lines_out || game->outbox.first_held || game->busy) {
        cwc_link_drop(game->link, CLOCKWORK_DISCONNECTED, "the game has detached");
    }
    clockwork_error reason;
    cwc_fail(&reason, CLOCKWORK_WRONG_STATE, "call attach before frame");
    if (!game->detached.code) {
        cwc_game_detach(game, &reason);
    }
    cwc_outbox_clear(&game->outbox);
    cwc_inbox_clear(&game->inbox);
    game->cursor.length = 0;
    game->refusal.code = 0;
    game->tick = 0;
    game->due = game->gap = game->withheld = false;
}

void cwc_game_lost(cwc_game *game, const clockwork_error *failure) {
    game->attached = false;
    game->subscription = 0;
    cwc_outbox_fail_calls(&game->outbox, failure);
    if (failure->code == CLOCKWORK_FORBIDDEN && !game->detached.code) {
        cwc_game_detach(game, failure);
    }
}

static bool begin(cwc_game *game, const clockwork_json *world, const char *cursor) {
    game->attached = true;
    if (game->first_attach) { // any so far are of a world that it has left
        game->outbox.rejected.length = 0;
        game->first_attach = false;
    }
    game->tick = cwc_integer_of(world, "tick");
    game->owed += larger(0, smaller(game->asked, game->goal - game->tick));
    game->gaps += game->gap;
    game->asked = 0;
    game->gap = false;
    if (!game->cursor.length) {
        if (!cwc_inbox_reconcile(&game->inbox, clockwork_json_get(world, "running"), game->tick)) {
            return false;
        }
        cwc_inbox_release(&game->inbox);
    }
    cwc_outbox_resume(&game->outbox, cwc_integer_of(world, "sequence"));
    // After a power cut, the daemon may have forgotten a report that it acknowledged.
    return cwc_inbox_repeat_reports(&game->inbox, &game->outbox.log) &&
           cwc_inbox_set_missing(&game->inbox, clockwork_json_get(world, "missing"), game->tick,
                                 &game->outbox.log) &&
           set_text(&game->cursor, cursor);
}

static void attach_answered(void *context, clockwork_json *reply, const clockwork_error *failure) {
    cwc_game *game = context;
    game->busy = false;
    if (failure || cwc_redirect_in(reply)) {
        free(reply);
        return;
    }
    clockwork_error error;
    const clockwork_json *subscription = cwc_result(reply, 1, &error);
    const clockwork_json *world = cwc_result(reply, 0, &error);
    game->subscription = cwc_integer_of(subscription, "subscription");
    game->lease = world ? cwc_integer_of(world, "lease") : game->lease;
    if (world && subscription) {
        if (!cwc_inbox_keep(&game->inbox, reply) ||
            !begin(game, world, cwc_text_of(subscription, "cursor"))) {
            cwc_game_detach(game, &no_memory);
        }
        return;
    }
    free(reply);
    if (world && game->cursor.length) {
        game->cursor.length = 0;
        game->gap = true;
    } else if (error.code == CLOCKWORK_INTERNAL && !game->first_attach) {
        cwc_link_drop(game->link, error.code, error.message); // its store is away; try again later
    } else {
        cwc_game_detach(game, &error);
    }
}

void clockwork_roster_add(clockwork_roster *roster, const char *agent) {
    cwc_write(roster->output, "%s\"%s\"", roster->begun ? "," : "", agent);
    roster->begun = true;
}

// One batch, so that no tick falls between `running` and the subscription.
static void write_attach(cwc_game *game, cwc_buffer *output) {
    cwc_write(output, "[" CWC_REQUEST "{\"world\":\"%s\"", "world.attach", game->world.bytes);
    if (game->lease) {
        cwc_write(output, ",\"lease\":%lld", game->lease);
    }
    if (game->on_roster) {
        cwc_write(output, ",\"roster\":[");
        game->on_roster(game->roster_context, &(clockwork_roster){output, false});
        cwc_write(output, "]");
    }
    cwc_write(output, "}}," CWC_REQUEST "{\"world\":\"%s\",\"types\":%s", "subscribe",
              game->world.bytes, game->types.bytes);
    if (game->cursor.length) {
        cwc_write(output, ",\"since\":\"%s\"", game->cursor.bytes);
    }
    cwc_write(output, "}}]");
}

static void refused(void *owner, const clockwork_error *error) {
    cwc_game *game = owner;
    if (!game->attached) { // the frame may be of a world that it has left
        return;
    }
    if (error->code == CLOCKWORK_FENCED || error->code == CLOCKWORK_NOT_FOUND) {
        cwc_game_detach(game, error);
    } else if (!game->refusal.code) {
        game->refusal = *error;
    }
}

void cwc_game_init(cwc_game *game, cwc_link *link) {
    game->link = link;
    game->outbox =
        (cwc_outbox){.link = link, .world = &game->world, .owner = game, .refused = refused};
    cwc_fail(&game->detached, CLOCKWORK_WRONG_STATE, "call attach before frame");
}

static void frame_answered(void *owner, const clockwork_json *reply, bool again) {
    cwc_game *game = owner;
    game->busy = false;
    game->due = game->due || !reply || again;
    if (!reply) {
        return;
    }
    clockwork_error error;
    if (again) {
        game->owed += game->asked;
    } else if (game->asked && !cwc_result(reply, clockwork_json_count(reply) - 1, &error)) {
        refused(game, &error);
    }
    game->asked = 0;
}

static void send_frame(cwc_game *game) {
    cwc_sending outcome = cwc_outbox_send_frame(&game->outbox, game->owed, frame_answered);
    if (outcome == CWC_NO_MEMORY) {
        game->refusal = no_memory;
    } else if (outcome == CWC_SENT) {
        game->asked = game->owed;
        game->goal = game->tick + game->owed;
        game->owed = 0;
        game->due = false;
        game->busy = true;
    }
}

static void send_attach(cwc_game *game) {
    size_t start = game->link->output.length;
    write_attach(game, &game->link->output);
    game->busy = cwc_link_send(game->link, start, attach_answered, game);
    if (!game->busy) {
        game->refusal = no_memory;
    }
}

void cwc_game_ask(cwc_game *game, int ticks) {
    if (!game->detached.code) {
        long long behind = game->attached ? smaller(game->owed + ticks, MOST_TICKS_BEHIND) : 0;
        game->owed = larger(larger(game->owed, ticks), behind);
        if (game->due) {
            game->outbox.merging = game->attached ? CWC_ACROSS_REPORTS : CWC_ACROSS_COMMANDS;
        }
        game->due = true;
    }
}

// A game that makes a bad write in every frame must still get its events.
bool cwc_game_take_rejection(cwc_game *game, clockwork_error *error) {
    bool found =
        !game->withheld && !game->first_attach && cwc_outbox_take_rejection(&game->outbox, error);
    game->withheld =
        found && (game->inbox.whole_events || clockwork_json_count(game->inbox.missing));
    return found;
}

// Writes need the attach, which finds a fence, so a call behind some waits for it.
void cwc_game_send_calls(cwc_game *game) {
    if (game->attached || game->detached.code ||
        !cwc_outbox_calls_are_behind_writes(&game->outbox)) {
        cwc_outbox_send_calls(&game->outbox, game->attached);
    }
}

bool cwc_game_advance(cwc_game *game) {
    cwc_link *link = game->link;
    size_t queued = link->output.length;
    cwc_game_send_calls(game);
    if (link->state == CWC_READY && !link->moving[0] && !game->busy && !game->detached.code) {
        if (!game->attached) {
            send_attach(game);
        } else if (game->due && !game->refusal.code) {
            send_frame(game);
        }
    }
    return link->output.length > queued;
}

bool cwc_game_owns(const cwc_game *game, const clockwork_json *notification) {
    const clockwork_json *params = clockwork_json_get(notification, "params");
    return game->subscription && cwc_integer_of(params, "subscription") == game->subscription;
}

bool cwc_game_notify(cwc_game *game, clockwork_json *notification) {
    const char *method = cwc_text_of(notification, "method");
    const clockwork_json *params = clockwork_json_get(notification, "params");
    bool ended = game->attached && strcmp(method, "unsubscribed") == 0;
    if (ended && *cwc_text_of(params, "address")) {
        cwc_link_move(game->link, cwc_text_of(params, "address"));
    } else if (ended) {
        clockwork_error error;
        cwc_fail(&error, CLOCKWORK_NOT_FOUND, "world '%s' was deleted", game->world.bytes);
        cwc_game_detach(game, &error);
    }
    if (!game->attached || strcmp(method, "tick") != 0) {
        free(notification);
        return true;
    }
    if (!cwc_inbox_keep(&game->inbox, notification) ||
        !cwc_inbox_add(&game->inbox, clockwork_json_get(params, "events")) ||
        !set_text(&game->cursor, cwc_text_of(params, "cursor"))) {
        game->cursor.length = 0;
        game->gap = true;
        return false;
    }
    if (!clockwork_json_bool(clockwork_json_get(params, "more"))) {
        game->tick = larger(game->tick, cwc_integer_of(params, "tick"));
        cwc_inbox_release(&game->inbox);
    }
    return true;
}

void cwc_game_free(cwc_game *game) {
    cwc_inbox_free(&game->inbox);
    cwc_outbox_free(&game->outbox);
    cwc_buffer_free(&game->world);
    cwc_buffer_free(&game->types);
    cwc_buffer_free(&game->cursor);
}
