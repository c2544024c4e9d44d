#include "server/load/setup.h"

#include "server/config/examples.h"
#include "json/read.h"
#include "json/tree.h"

#include <inttypes.h>

enum { AGENTS_FOR_A_SITE = 50 };

static const char *const sites[] = {"mine", "forge", "camp"};

// Sends the parameters, whose closing brace is missing, and frees them. Returns the result.
static const cJSON *ask_within(cw_load_setup *setup, cw_client *client, const char *method,
                               cw_writer *params, double patience, cw_error *error) {
    cw_write_end_object(params);
    const cJSON *reply = cw_client_ask(client, setup->endpoint, method, params, patience, error);
    const cJSON *result = reply ? cw_reply_result(reply, error) : NULL;
    cw_writer_free(params);
    setup->in_fleet |= cw_json_member(result, "node") != NULL;
    if (!result) {
        cw_fail(error, error->code, "%s: %s", method, error->message);
    }
    return result;
}

static bool ask(cw_load_setup *setup, cw_client *client, const char *method, cw_writer *params,
                cw_error *error) {
    return ask_within(setup, client, method, params, setup->endpoint->timeout, error) != NULL;
}

static cw_writer params_with(const char *key, const char *text) {
    cw_writer params = {0};
    cw_write_begin_object(&params);
    cw_put_text(&params, key, text);
    return params;
}

static bool connect_to(const cw_load_setup *setup, cw_client *client, cw_error *error) {
    return cw_client_open(client, setup->endpoint, NULL, NULL, error);
}

static bool put_brain(cw_load_setup *setup, cw_error *error) {
    const cw_embedded_file *file = cw_embedded_find(cw_example_files, "brains/miner.json");
    cw_arena *arena = &setup->control.arena;
    cJSON *brain =
        cw_json_parse(arena, file->bytes, file->size, (cw_json_options){.file = true}, error);
    if (!brain) {
        return false;
    }
    cw_json_detach(brain, cJSON_GetObjectItemCaseSensitive(brain, "name"));
    cw_json_insert(brain, NULL, "name", cw_json_new_text(arena, setup->name));
    cw_writer params = {0};
    cw_write_begin_object(&params);
    cw_write_key(&params, "brain");
    cw_write_tree(&params, brain);
    bool put = ask(setup, &setup->control, "brain.put", &params, error);
    setup->has_brain = put || error->code != CW_FORBIDDEN; // it may be there without an answer
    return put;
}

bool cw_setup_open(cw_load_setup *setup, cw_error *error) {
    (void)snprintf(setup->name, sizeof setup->name, "load_%016" PRIx64, cw_entropy());
    setup->games = cw_allocate((size_t)setup->tally->workload->games, sizeof *setup->games);
    return connect_to(setup, &setup->control, error) &&
           (setup->scenario || put_brain(setup, error));
}

static bool create_world(cw_load_setup *setup, cw_game *game, cw_error *error) {
    const cw_workload *workload = game->tally->workload;
    cw_writer params = params_with("world", game->world);
    cw_put_integer(&params, "seed", workload->seed + (int64_t)game->index);
    cw_put_number(&params, "tick_rate", workload->tick_rate);
    cw_put_text(&params, "clock", workload->realtime ? "realtime" : "manual");
    cw_put_bool(&params, "paused", workload->realtime);
    return ask(setup, &game->client, "world.create", &params, error);
}

static bool spawn_agents(cw_load_setup *setup, cw_game *game, cw_error *error) {
    cw_writer params = params_with("world", game->world);
    cw_put_text(&params, "brain", setup->name);
    cw_fake_agents_put_ids(game->fakes, &params);
    return ask(setup, &game->client, "agent.spawn", &params, error);
}

static bool spawn_sites(cw_load_setup *setup, cw_game *game, const char *tag, cw_error *error) {
    const cw_workload *workload = game->tally->workload;
    double extent = cw_fake_agents_extent(workload);
    cw_writer params = params_with("world", game->world);
    cw_put_text(&params, "brain", "marker");
    cw_put_integer(&params, "count", (workload->agents - 1) / AGENTS_FOR_A_SITE + 1);
    cw_write_format(&params, ",\"tags\":[\"%s\"],\"area\":{\"min\":[0,0,0],\"max\":[%f,0,%f]}", tag,
                    extent, extent);
    return ask(setup, &game->client, "agent.spawn", &params, error);
}

static bool ask_of_world(cw_load_setup *setup, cw_game *game, const char *method, cw_error *error) {
    cw_writer params = params_with("world", game->world);
    return ask(setup, &game->client, method, &params, error);
}

static bool load_world(cw_load_setup *setup, cw_game *game, cw_error *error) {
    cw_writer params = params_with("world", game->world);
    if (cw_load_scenario_put_save(setup->scenario, game->tally->workload, game->index, &params,
                                  error)) {
        return ask(setup, &game->client, "world.load", &params, error);
    }
    cw_writer_free(&params);
    return false;
}

static bool make_world(cw_load_setup *setup, cw_game *game, cw_error *error) {
    if (setup->scenario) {
        return load_world(setup, game, error);
    }
    bool made = create_world(setup, game, error) && spawn_agents(setup, game, error);
    for (size_t i = 0; made && i < CW_COUNT_OF(sites); i++) {
        made = spawn_sites(setup, game, sites[i], error);
    }
    return made;
}

bool cw_setup_add_game(cw_load_setup *setup, cw_error *error) {
    const cw_workload *workload = setup->tally->workload;
    size_t index = setup->count++;
    cw_game *game = &setup->games[index];
    *game = (cw_game){.index = index, .tally = setup->tally};
    game->fakes = setup->scenario ? NULL : cw_fake_agents_create(workload, index);
    game->actions.workload = workload;
    game->due = game->written = game->replied = game->over = cw_first_frame(workload, index);
    (void)snprintf(game->world, sizeof game->world, "%s_%zu", setup->name, index + 1);
    return (connect_to(setup, &game->client, error) && make_world(setup, game, error) &&
            ask_of_world(setup, game, "world.attach", error) &&
            (!workload->realtime || ask_of_world(setup, game, "subscribe", error))) ||
           cw_fail(error, error->code, "game %zu: %s", index + 1, error->message);
}

bool cw_setup_reattach(cw_load_setup *setup, cw_game *game, cw_error *error) {
    cw_writer params = params_with("world", game->world);
    const cJSON *result = connect_to(setup, &game->client, error)
                              ? ask_within(setup, &game->client, "world.attach", &params, 0, error)
                              : NULL;
    cw_writer_free(&params);
    if (result) {
        cw_game_restart(game, cw_json_member(result, "running"));
    }
    return result &&
           (!setup->tally->workload->realtime || ask_of_world(setup, game, "subscribe", error));
}

static bool send_removal(cw_client *client, const char *method, const char *key, const char *name,
                         cw_error *error) {
    cw_writer params = params_with(key, name);
    cw_write_end_object(&params);
    bool sent = cw_client_send(client, method, &params, error);
    cw_writer_free(&params);
    return sent;
}

static bool remove_from_fleet(cw_load_setup *setup, cw_error *error) {
    for (size_t i = 0; i < setup->count + setup->has_brain; i++) {
        bool world = i < setup->count;
        cw_writer params =
            world ? params_with("world", setup->games[i].world) : params_with("name", setup->name);
        if (!ask(setup, &setup->control, world ? "world.delete" : "brain.delete", &params, error) &&
            error->code != CW_NOT_FOUND) {
            return false;
        }
    }
    return true;
}

// Every request goes out before any reply is awaited, so a daemon that has only stalled removes
// everything when it wakes, even if that is after this process has gone.
static bool remove_all(cw_load_setup *setup, cw_error *error) {
    cw_client *client = &setup->control;
    if (setup->in_fleet) {
        return client->open && remove_from_fleet(setup, error);
    }
    for (size_t i = 0; i < setup->count; i++) {
        if (!send_removal(client, "world.delete", "world", setup->games[i].world, error)) {
            return false;
        }
    }
    if (setup->has_brain && !send_removal(client, "brain.delete", "name", setup->name, error)) {
        return false;
    }
    for (size_t i = 0; i < setup->count + setup->has_brain; i++) {
        const cJSON *reply = cw_client_receive(client, error);
        if (!reply || (!cw_reply_result(reply, error) && error->code != CW_NOT_FOUND)) {
            return false;
        }
    }
    return true;
}

// A daemon that has restarted from its --data has the worlds, but not the connection.
static bool remove_afresh(cw_load_setup *setup, cw_error *error) {
    return connect_to(setup, &setup->control, error) && remove_all(setup, error);
}

bool cw_setup_clear(cw_load_setup *setup, cw_error *error) {
    for (size_t i = 0; i < setup->count; i++) {
        cw_game_free(&setup->games[i]);
    }
    bool left_something = setup->has_brain || setup->count;
    bool removed = !left_something || remove_all(setup, error) || remove_afresh(setup, error);
    cw_client_close(&setup->control);
    free(setup->games);
    return removed;
}
