// Being a world's game: attaching, frames, and taking both up again on a new connection.
#pragma once

#include "inbox.h"
#include "outbox.h"

typedef struct {
    cwc_link *link;
    cwc_inbox inbox;
    cwc_outbox outbox;
    cwc_buffer world, types, cursor; // texts, the second of JSON; no cursor has length 0
    clockwork_on_roster *on_roster;
    void *roster_context;
    // A code of 0 is none.
    clockwork_error detached; // why it is no world's game, nor about to be one again
    clockwork_error refusal;  // of a frame, not yet returned
    bool attached;            // on this connection
    bool busy;                // an attach or a frame awaits its reply
    bool due;                 // a frame waits to be sent
    bool gap;                 // the cursor was refused
    bool first_attach;        // since the game called clockwork_attach
    bool withheld;            // the last frame failed for a bad write, and kept events back
    int gaps;
    long long subscription; // or 0
    long long lease;        // or 0; so that a reconnect cannot oust a later game
    long long tick;
    long long owed;        // ticks not yet asked for
    long long asked, goal; // ticks asked for without an answer, and where they lead
} cwc_game;

void cwc_game_init(cwc_game *game, cwc_link *link);
bool cwc_game_attach(cwc_game *game, const char *world, const char *const *types,
                     clockwork_error *error);
void cwc_game_detach(cwc_game *game, const clockwork_error *reason);
// Detaches, and forgets the world with its writes and events.
void cwc_game_leave(cwc_game *game);
void cwc_game_ask(cwc_game *game, int ticks);
// Returns whether the frame has bad writes to report.
bool cwc_game_take_rejection(cwc_game *game, clockwork_error *error);
// Sends those of the outbox's calls that need not wait.
void cwc_game_send_calls(cwc_game *game);
// Sends the calls, and the attach or the frame, that are due. Returns whether it sent any.
bool cwc_game_advance(cwc_game *game);
bool cwc_game_owns(const cwc_game *game, const clockwork_json *notification);
// Keeps a notification that it owns. False for want of memory.
bool cwc_game_notify(cwc_game *game, clockwork_json *notification);
void cwc_game_lost(cwc_game *game, const clockwork_error *failure);
void cwc_game_free(cwc_game *game);
