// The timeline entry `spawn`.
#include "command/spawn.h"
#include "scenario/entry_agents.h"
#include "scenario/references.h"

static bool read_spawn(cw_timeline_entry *entry, cw_arena *arena, cw_error *error) {
    if (!cw_entry_read_count(entry, arena, error)) {
        return false;
    }
    return entry->rate > 0 || entry->count != CW_EVERY_MATCH ||
           cw_fail(error, CW_INVALID, "give 'ids' or 'count', or give the entry a 'rate'");
}

// It is read each time, because the brain may be upgraded and a fact may name an agent.
static bool read_command(cw_command_context context, const cw_timeline_entry *entry,
                         cw_spawn_command *command, cw_error *error) {
    return cw_check_declared_types(entry->body, cw_spawn_params, error) &&
           cw_spawn_read_template(context, entry->body, command, error);
}

static bool prepare_spawn(cw_command_context context, const cw_timeline_entry *entry,
                          cw_error *error) {
    cw_spawn_command command;
    if (!read_command(context, entry, &command, error)) {
        return false;
    }
    free(cw_spawn_apply(context, &command)); // adds the brain, and no agents
    for (size_t index = 0; index < command.tags.count; index++) {
        cw_world_reserve_tag(context.world, command.tags.items[index]);
    }
    return true;
}

// How many of `wanted` more agents the limit has room for. The rest are skipped.
static uint64_t admit(const cw_playback *playback, uint64_t wanted) {
    const cw_limits *limits = &playback->context.service->options.limits;
    uint64_t present = cw_world_agent_count(playback->context.world);
    cw_error cause;
    if (CW_WITHIN_LIMIT(limits, agents, present + wanted, "agents", &cause)) {
        return wanted;
    }
    uint64_t room = limits->agents > present ? limits->agents - present : 0;
    cw_playback_skip(playback, wanted - room, &cause);
    return room;
}

// The entry's ids that no agent has. The rest are skipped.
static const cw_id *free_ids(const cw_playback *playback, uint64_t *count) {
    cw_id *ids = CW_NEW(playback->context.arena, cw_id, (size_t)playback->entry->count);
    *count = 0;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, playback->entry->ids) {
        cw_id id = cw_entry_id(item);
        if (cw_agent_find(playback->context.world, id)) {
            cw_playback_skip_id(playback, id, "exists already");
        } else {
            ids[(*count)++] = id;
        }
    }
    return ids;
}

// The facts that name no agent yet. Those of an entry with `ids` can wait beyond this tick.
static void keep_waiting(const cw_playback *playback, const cw_handle *agents, size_t count) {
    const cw_missing_id *id = playback->context.missing->first;
    const cJSON *holders = id ? cw_holders_json(playback->context, agents, count) : NULL;
    for (; id; id = id->next) {
        if (id->json->string) {
            const cJSON *reference =
                cw_reference_new(&playback->hosted->timeline->tick_scratch, holders, id->json);
            CW_PUSH(
                *playback->waiting,
                (cw_waiting_reference){reference, playback->entry->ids ? NULL : playback->entry});
        }
    }
}

static uint64_t play_spawn(const cw_playback *playback, uint64_t due) {
    const cw_id *ids = playback->entry->ids ? free_ids(playback, &due) : NULL;
    uint64_t count = admit(playback, due);
    if (!count) {
        return 0;
    }
    cw_spawn_command command;
    cw_error cause;
    if (!read_command(playback->context, playback->entry, &command, &cause)) {
        cw_playback_skip(playback, count, &cause);
        return 0;
    }
    command.ids = ids;
    command.count = count;
    cw_handle *agents = cw_spawn_apply(playback->context, &command);
    keep_waiting(playback, agents, count);
    free(agents);
    return count;
}

const cw_entry_type cw_spawn_entry = {
    .key = "spawn",
    .total = "spawned",
    .keys = cw_spawn_keys,
    .read = read_spawn,
    .prepare = prepare_spawn,
    .play = play_spawn,
};
