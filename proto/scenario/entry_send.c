// The timeline entry `send`.
#include "command/changes.h"
#include "command/send.h"
#include "scenario/entry_agents.h"

#define DATA_KEY                                                                                   \
    { "data", CW_IS_OBJECT, "Its fields; the rest take their defaults." }

const cw_rpc_param cw_send_keys[] = {
    {"event", CW_IS_TEXT, "One that a brain of the world names.", .required = true},
    DATA_KEY,
    CW_SELECTOR_KEYS("\"random\""),
    CW_DESCRIPTION_KEY,
    {0},
};

static bool read_send(cw_timeline_entry *entry, cw_arena *arena, cw_error *error) {
    return cw_entry_read_count(entry, arena, error) &&
           cw_json_require(entry->body, "event", error) &&
           cw_json_get_text(entry->body, "event", &entry->selector.event, error) &&
           cw_entry_read_selector(entry, CW_AT_RANDOM, arena, error);
}

static bool read_command(cw_command_context context, const cw_timeline_entry *entry,
                         const cw_brain *brain, cw_send_command *command, cw_error *error) {
    return cw_send_read(context, brain, entry->selector.event, cw_json_member(entry->body, "data"),
                        command, error);
}

static bool check_for_brain(cw_command_context context, const cw_timeline_entry *entry,
                            const cw_brain *brain, cw_error *error) {
    const char *only = entry->selector.brain;
    if (only && strcmp(only, brain->name) != 0) {
        return true;
    }
    cw_send_command command;
    if (!read_command(context, entry, brain, &command, error)) {
        return false;
    }
    if (only && command.event == CW_NONE) {
        cw_fail(error, CW_INVALID, "the brain '%s' does not name the event '%s'", brain->name,
                entry->selector.event);
        return cw_fail_within(error, "brain");
    }
    return true;
}

static bool prepare_send(cw_command_context context, const cw_timeline_entry *entry,
                         cw_error *error) {
    const char *event = entry->selector.event;
    if (!cw_entry_check_selector(context, entry, error) ||
        !cw_check_declared_types(entry->body, CW_PARAMS(DATA_KEY), error) ||
        !cw_send_check_event(context.world, event, error) ||
        !cw_send_check_data(context.world, event, cw_optional_member(entry->body, "data"), error)) {
        return false;
    }
    for (size_t index = 0; index < cw_world_brain_count(context.world); index++) {
        size_t agents = 0;
        if (!check_for_brain(context, entry, cw_world_brain_at(context.world, index, &agents),
                             error)) {
            return false;
        }
    }
    return true;
}

static bool names_missing_agent(cw_command_context context, const cw_timeline_entry *entry) {
    cw_missing missing = {0};
    for (size_t index = 0; !missing.first && index < cw_world_brain_count(context.world); index++) {
        cw_error ignored;
        check_for_brain(cw_noting_missing(context, &missing), entry,
                        cw_world_brain_at(context.world, index, NULL), &ignored);
    }
    return missing.first != NULL;
}

static uint64_t play_send(const cw_playback *playback, uint64_t due) {
    cw_world *world = playback->context.world;
    size_t count = 0;
    const cw_handle *agents = cw_entry_choose(playback, due, &count);
    cw_send_command command = {0};
    cw_error cause;
    bool valid = false;
    uint64_t sent = 0;
    for (size_t index = 0; index < count; index++) {
        const cw_brain *brain = cw_agent_brain(world, agents[index]);
        if (index == 0 || brain != command.brain) {
            valid = read_command(playback->context, playback->entry, brain, &command, &cause);
        }
        if (valid) {
            sent += cw_send_apply(world, agents[index], &command);
        } else {
            cw_playback_skip(playback, 1, &cause);
        }
    }
    cw_playback_warn_missing(playback);
    return sent;
}

const cw_entry_type cw_send_entry = {
    .key = "send",
    .total = "sent",
    .keys = cw_send_keys,
    .read = read_send,
    .prepare = prepare_send,
    .play = play_send,
    .names_missing_agent = names_missing_agent,
};
