#include "server/load/game.h"

#include "server/os/files.h"
#include "json/read.h"

#include <errno.h>

enum { READ_BYTES = 1 << 16 };

// The ids of requests.
enum { SET = 1, REPORT, STEP, RESUME };

void cw_game_free(cw_game *game) {
    cw_client_close(&game->client);
    cw_fake_agents_destroy(game->fakes);
    cw_open_actions_free(&game->actions);
    cw_writer_free(&game->output);
    cw_writer_free(&game->input);
}

static uint64_t elapsed(const cw_game *game) {
    return cw_now() - game->start;
}

static uint64_t since_intended(const cw_game *game, int64_t frame, uint64_t now) {
    return now - cw_intended_time(game->tally->workload, game->index, (double)frame);
}

static cw_writer *begin_request(cw_game *game, int64_t id, const char *method) {
    cw_begin_request(&game->output, id, method);
    cw_put_object(&game->output, "params");
    cw_put_text(&game->output, "world", game->world);
    return &game->output;
}

static void end_request(cw_game *game) {
    CW_WRITE_LITERAL(&game->output, "}}");
}

void cw_game_resume_world(cw_game *game) {
    game->has_resumed = true;
    begin_request(game, RESUME, "world.resume");
    end_request(game);
    CW_WRITE_LITERAL(&game->output, "\n");
}

static void write_frame(cw_game *game) {
    cw_tally *tally = game->tally;
    cw_write_begin_array(&game->output);
    cw_writer *params = begin_request(game, SET, "agent.set");
    size_t facts = game->fakes ? cw_fake_agents_put_facts(game->fakes, params)
                               : cw_open_actions_put_facts(&game->actions, params);
    end_request(game);
    params = begin_request(game, REPORT, "action.report");
    if (game->fakes) {
        cw_fake_agents_put_reports(game->fakes, params);
    } else {
        cw_open_actions_put_reports(&game->actions, params);
    }
    end_request(game);
    if (!tally->workload->realtime) {
        begin_request(game, STEP, "world.step");
        end_request(game);
    }
    CW_WRITE_LITERAL(&game->output, "]\n");
    if (cw_is_measured(tally, game->written)) {
        cw_histogram_add(&tally->send_lag, since_intended(game, game->written, elapsed(game)));
        tally->facts += facts;
        tally->bytes_sent += game->output.length;
    }
    game->written++;
}

bool cw_game_send(cw_game *game, cw_error *error) {
    cw_writer *output = &game->output;
    if (!output->length && game->written < game->due) {
        write_frame(game);
    }
    if (!output->length) {
        return true;
    }
    ssize_t sent =
        cw_client_write(&game->client, output->bytes + game->sent, output->length - game->sent);
    if (sent < 0) {
        return errno == EAGAIN || errno == EINTR || cw_fail_system(error, "cannot send");
    }
    game->sent += (size_t)sent;
    if (game->sent == output->length) {
        game->sent = output->length = 0;
    }
    return true;
}

static bool hear_event(cw_game *game, const cJSON *event, cw_event_counts *counts) {
    const char *type = cJSON_GetStringValue(cw_json_member(event, "type"));
    if (!type) {
        return false;
    }
    counts->events++;
    counts->plans += strcmp(type, "plan") == 0;
    if (strcmp(type, "action.start") == 0) {
        counts->actions_started++;
        return game->fakes ? cw_fake_agents_start(game->fakes, event)
                           : cw_open_actions_start(&game->actions, event);
    }
    if (strcmp(type, "action.end") == 0) {
        counts->actions_ended++;
        return game->fakes ? cw_fake_agents_end(game->fakes, event)
                           : cw_open_actions_end(&game->actions, event);
    }
    return true;
}

static void hear(cw_game *game, const cJSON *events) {
    cw_tally *tally = game->tally;
    cw_event_counts unmeasured = {0};
    cw_event_counts *counts = cw_is_measured(tally, game->over) ? &tally->heard : &unmeasured;
    bool understood = cJSON_IsArray(events);
    for (const cJSON *event = understood ? events->child : NULL; event; event = event->next) {
        understood &= hear_event(game, event, counts);
    }
    if (!understood) {
        cw_tally_error(tally, game->index, "the daemon sent events that make no sense");
    }
}

static void read_reply(cw_game *game, const cJSON *reply) {
    cw_error error;
    const cJSON *result = cw_reply_result(reply, &error);
    size_t missing = cw_json_count(cw_json_member(result, "missing"));
    if (!result) {
        cw_tally_error(game->tally, game->index, "%s", error.message);
    } else if (missing && game->fakes) { // a scenario may remove its own
        cw_tally_error(game->tally, game->index, "the world has lost %zu of its agents", missing);
    } else if (cJSON_GetNumberValue(cw_json_member(reply, "id")) == STEP) {
        hear(game, cw_json_member(result, "events"));
    } else if (cw_is_measured(game->tally, game->replied)) {
        game->tally->stale += cw_json_count(cw_json_member(result, "stale"));
    }
}

static void end_replied_frames(cw_game *game, uint64_t now) {
    for (; game->over < game->replied; game->over++) {
        cw_tally_frame(game->tally, game->index, game->over, now, true);
    }
}

// A line that the daemon refuses as a whole gets one error instead of a list.
static bool read_frame_reply(cw_game *game, const cJSON *message, uint64_t now, cw_error *error) {
    if (game->replied == game->written) {
        return cw_fail(error, CW_INVALID, "the daemon answered a frame that was never sent");
    }
    if (!cJSON_IsArray(message)) {
        return cw_reply_result(message, error) &&
               cw_fail(error, CW_INVALID, "the daemon did not answer a batch with a list");
    }
    if (!cw_reply_result(message->child, error) && error->code == CW_ELSEWHERE) {
        return false;
    }
    for (const cJSON *reply = message->child; reply; reply = reply->next) {
        read_reply(game, reply);
    }
    if (cw_is_measured(game->tally, game->replied)) {
        cw_histogram_add(&game->tally->reply, since_intended(game, game->replied, now));
    }
    game->replied++;
    if (!game->tally->workload->realtime) {
        end_replied_frames(game, now);
    }
    return true;
}

// Replies and notifications share one stream, so a tick that follows a frame's reply ran after it.
static bool read_notification(cw_game *game, const char *method, const cJSON *params, uint64_t now,
                              cw_error *error) {
    if (strcmp(method, "unsubscribed") == 0) {
        return cw_json_member(params, "address")
                   ? cw_fail(error, CW_ELSEWHERE, "its world has moved")
                   : cw_fail(error, CW_NOT_FOUND, "its world was deleted");
    }
    if (strcmp(method, "tick") == 0) {
        hear(game, cw_json_member(params, "events"));
        if (!cJSON_IsTrue(cw_json_member(params, "more"))) {
            end_replied_frames(game, now);
        }
    }
    return true;
}

static bool read_line(cw_game *game, const char *line, size_t length, uint64_t now,
                      cw_error *error) {
    const cJSON *message = cw_client_parse(&game->client, line, length, error);
    if (!message) {
        return false;
    }
    game->tally->bytes_received += cw_is_measured(game->tally, game->over) ? length : 0;
    const char *method = cJSON_GetStringValue(cw_json_member(message, "method"));
    if (method) {
        return read_notification(game, method, cw_json_member(message, "params"), now, error);
    }
    if (cJSON_GetNumberValue(cw_json_member(message, "id")) == RESUME) {
        return cw_reply_result(message, error) != NULL;
    }
    return read_frame_reply(game, message, now, error);
}

bool cw_game_receive(cw_game *game, cw_error *error) {
    cw_writer *input = &game->input;
    char *fresh = cw_writer_reserve(input, READ_BYTES);
    ssize_t count = cw_client_read(&game->client, fresh, READ_BYTES);
    if (count <= 0) {
        return count ? errno == EAGAIN || errno == EINTR || cw_fail_system(error, "cannot receive")
                     : cw_fail(error, CW_WRONG_STATE, "the daemon closed the connection");
    }
    uint64_t now = elapsed(game);
    const char *line = input->bytes;
    const char *end = fresh + count;
    while ((fresh = memchr(fresh, '\n', (size_t)(end - fresh)))) {
        if (!read_line(game, line, (size_t)(++fresh - line), now, error)) {
            return false;
        }
        line = fresh;
    }
    input->length = (size_t)(end - line);
    if (line != input->bytes) {
        memmove(input->bytes, line, input->length);
    }
    return true;
}

void cw_game_restart(cw_game *game, const cJSON *running) {
    cw_event_counts unmeasured = {0};
    game->output.length = game->input.length = game->sent = 0;
    game->written = game->replied;
    game->waits_to_send = false;
    cw_open_actions_free(&game->actions);
    game->actions = (cw_open_actions){.workload = game->tally->workload};
    for (const cJSON *event = running ? running->child : NULL; event; event = event->next) {
        hear_event(game, event, &unmeasured);
    }
    if (game->has_resumed) {
        cw_game_resume_world(game);
    }
}

void cw_game_give_up(cw_game *game) {
    for (uint64_t now = elapsed(game); game->over < game->due; game->over++) {
        cw_tally_frame(game->tally, game->index, game->over, now, false);
    }
}
