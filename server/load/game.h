// One played game server: its connection, and the frames that are on their way. Nothing here waits.
#pragma once

#include "server/load/fake_agents.h"
#include "server/load/open_actions.h"
#include "server/load/tally.h"
#include "server/net/routed_client.h"

enum { CW_LOAD_NAME_BYTES = 48 };

typedef struct {
    size_t index;
    char world[CW_LOAD_NAME_BYTES];
    cw_client client;        // sets the world up; then only its socket and arena are used
    cw_fake_agents *fakes;   // NULL with a scenario
    cw_open_actions actions; // with a scenario
    cw_tally *tally;
    uint64_t start; // of the schedule, by cw_now

    // Frames below these numbers are due, were written, were replied to, and are over. In lock step
    // the reply ends a frame; in real time the next tick does.
    int64_t due, written, replied, over;
    cw_writer output, input;
    size_t sent; // of the output
    bool waits_to_send, has_resumed;
    uint64_t retry_at; // while it is looking for its world in a fleet; else 0
} cw_game;

void cw_game_free(cw_game *game);

static inline int cw_game_socket(const cw_game *game) {
    return game->client.socket;
}

// Has the next cw_game_send start its real-time world's clock.
void cw_game_resume_world(cw_game *game);
// Sends the frames that are due, without waiting for replies, as far as the socket takes them. The
// rest keep their intended times. Both fail when the connection is of no more use, with
// CW_ELSEWHERE if the world has moved.
bool cw_game_send(cw_game *game, cw_error *error);
bool cw_game_receive(cw_game *game, cw_error *error);
// On a new connection. The frames without a reply are sent anew, and the actions that world.attach
// lists as `running` begin again, since their reports may have been lost.
void cw_game_restart(cw_game *game, const cJSON *running);
// Counts the frames that are due and not over as unanswered.
void cw_game_give_up(cw_game *game);
