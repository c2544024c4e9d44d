// world.attach and world.detach: which connection is a world's game.
#include "methods/handlers.h"
#include "methods/worlds/lease.h"
#include "service/summary.h"
#include "session/session_state.h"
#include "wire/values.h"
#include "world/api/agents.h"
#include "world/api/inspect.h"

// Among the worlds that the session has attached to; their count if it is not one.
static size_t place_of(const cw_session *session, uint64_t world) {
    size_t index = 0;
    while (index < session->attached.count && session->attached.items[index] != world) {
        index++;
    }
    return index;
}

// Also forgets worlds that were deleted, so the list stays within limits.worlds.
static void become_game(cw_call *call) {
    cw_session *session = call->session;
    CW_VECTOR(uint64_t) serials = {0};
    call->world->game = session->serial;
    cw_presence_assign(&call->world->usage.game, session->presence);
    cw_summaries worlds = cw_summaries_open(call->service);
    worlds.grant = NULL; // it may have had another token
    for (const cw_world_summary *world = NULL; (world = cw_summaries_next(&worlds));) {
        if (world->serial == call->world->serial ||
            place_of(session, world->serial) < session->attached.count) {
            CW_PUSH(serials, world->serial);
        }
    }
    cw_summaries_close(&worlds);
    session->attached.count = 0;
    for (size_t i = 0; i < serials.count; i++) {
        CW_PUSH(session->attached, serials.items[i]);
    }
    CW_FREE_VECTOR(serials);
}

static int compare_handles(const void *left, const void *right) {
    cw_handle first = *(const cw_handle *)left;
    cw_handle second = *(const cw_handle *)right;
    return (first > second) - (first < second);
}

static bool apply_roster(cw_call *call, const cJSON *roster, cw_error *error) {
    cw_world *world = call->world->world;
    cw_handle *kept = CW_NEW(call->arena, cw_handle, cw_json_count(roster));
    size_t count = 0;
    cw_put_array(call->result, "missing");
    for (const cJSON *item = roster->child; item; item = item->next, count++) {
        cw_id id;
        if (!cw_read_id(item, &id, error)) {
            return cw_fail_within(error, "roster[%zu]", count);
        }
        kept[count] = cw_agent_find(world, id);
        if (!kept[count]) {
            cw_write_id(call->result, id);
        }
    }
    cw_write_end_array(call->result);
    qsort(kept, count, sizeof *kept, compare_handles);

    cw_handle *unlisted = CW_NEW(call->arena, cw_handle, cw_world_agent_count(world));
    size_t unlisted_count = 0;
    uint64_t cursor = 0;
    for (cw_handle agent = 0; (agent = cw_agents_next(world, &cursor));) {
        if (!bsearch(&agent, kept, count, sizeof *kept, compare_handles)) {
            unlisted[unlisted_count++] = agent;
        }
    }
    cw_agents_remove(world, unlisted, unlisted_count);
    cw_put_integer(call->result, "removed", (int64_t)unlisted_count);
    return true;
}

static void put_running(cw_call *call) {
    cw_world *world = call->world->world;
    uint64_t cursor = 0;
    cw_put_array(call->result, "running");
    for (cw_handle agent = 0; (agent = cw_agents_next(world, &cursor));) {
        cw_event start;
        cw_arena_reset(call->arena);
        for (uint32_t channel = 0; channel < cw_agent_brain(world, agent)->channels.count;
             channel++) {
            if (cw_agent_running(world, agent, channel, call->arena, &start)) {
                cw_write_event(call->result, &start, cw_world_tick(world));
            }
        }
    }
    cw_write_end_array(call->result);
}

static bool attach(cw_call *call, cw_error *error) {
    const cJSON *roster = cw_json_member(call->params, "roster");
    int64_t lease = 0;
    if (!cw_choose_lease(call, &lease, error) || (roster && !apply_roster(call, roster, error))) {
        return false;
    }
    if (call->session) {
        become_game(call);
    }
    if (lease != call->world->lease) {
        call->world->sequence = 0;
    }
    call->world->lease = lease;
    cw_put_integer(call->result, "sequence", call->world->sequence);
    cw_put_integer(call->result, "lease", lease);
    cw_put_integer(call->result, "tick", cw_world_tick(call->world->world));
    put_running(call);
    return true;
}

// The lease stays, so that the games which this one replaced stay fenced.
static bool detach(cw_call *call, cw_error *error) {
    (void)error;
    cw_session *session = call->session;
    bool was_game = session && call->world->game == session->serial;
    if (was_game) {
        call->world->game = 0;
        call->world->usage.used_at = cw_service_now(call->service);
        cw_presence_assign(&call->world->usage.game, NULL);
        size_t index = place_of(session, call->world->serial);
        session->attached.items[index] = session->attached.items[--session->attached.count];
    }
    cw_put_bool(call->result, "detached", was_game);
    return true;
}

const cw_rpc_method cw_method_world_detach = {
    .name = "world.detach",
    .description =
        "Ends this connection's turn as the world's game. The world and its agents stay.",
    .handler = detach,
    .audited = true,
    .access = CW_ACTS,
    .in_world = true,
    .unfenced = true,
    .params = CW_PARAMS(CW_WORLD_PARAM),
    .result = CW_PARAMS({"detached", CW_IS_BOOL, "Whether it was the game.", .required = true}),
};

const cw_rpc_method cw_method_world_attach = {
    .name = "world.attach",
    .description = "Makes this connection the world's game. The last one is fenced: it can no "
                   "longer write to the world, unless it attaches again without `lease`.",
    .handler = attach,
    .access = CW_WRITES,
    .in_world = true,
    .unfenced = true,
    .audited = true,
    .params = CW_PARAMS(
        CW_WORLD_PARAM,
        {"roster", CW_IS_ARRAY, "The game's agents. All others are removed.", .items = CW_IS_ID},
        {"lease", CW_IS_INTEGER,
         "From this game's last attach, to carry on after a reconnect. Fails with -32005 if "
         "another game has attached since.",
         .min = 1, .max = CW_JSON_MAX_INTEGER}),
    .result = CW_PARAMS(
        {"tick", CW_IS_INTEGER, "The world's tick.", .required = true},
        {"lease", CW_IS_INTEGER, "To give when this game reconnects.", .required = true},
        {"sequence", CW_IS_INTEGER, "Of the last write under that lease that had one, or 0.",
         .required = true},
        {"running", CW_IS_ARRAY, "The open actions, each in the form of `action.start`.",
         .required = true, .items = CW_IS_OBJECT, .component = "event"},
        {"missing", CW_IS_ARRAY, "The ids in `roster` that the world does not have.",
         .items = CW_IS_ID},
        {"removed", CW_IS_INTEGER, "How many agents were not in `roster`.", .required = false}),
};
