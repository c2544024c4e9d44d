// The timeline entry `perceive`.
#include "command/perceive.h"
#include "scenario/entry_agents.h"
#include "wire/values.h"

const cw_rpc_param cw_perceive_keys[] = {
    {"of", CW_IS_ID, "The agent that is perceived.", .required = true},
    {"sense", CW_IS_TEXT,
     "One of the brain's `senses`. Without it, only the facts of a remembered pair are set."},
    {"position", CW_IS_ARRAY, "Where it is perceived; by default where it is.",
     .items = CW_IS_NUMBER},
    {"facts", CW_IS_OBJECT, "New values of `pair_facts`."},
    CW_SELECTOR_KEYS("\"oldest\""),
    CW_DESCRIPTION_KEY,
    {0},
};

static bool read_perceive(cw_timeline_entry *entry, cw_arena *arena, cw_error *error) {
    const cJSON *other = cw_json_require(entry->body, "of", error);
    cw_id id;
    return other && (cw_read_id(other, &id, error) || cw_fail_within(error, "of")) &&
           cw_entry_read_agents(entry, cw_perceive_keys, arena, error);
}

static bool check_for_brain(cw_command_context context, const cw_timeline_entry *entry,
                            const cw_brain *brain, cw_error *error) {
    cw_perceive_command command = {0};
    return cw_perceive_read(context, brain, entry->body, &command, error);
}

static bool prepare_perceive(cw_command_context context, const cw_timeline_entry *entry,
                             cw_error *error) {
    return cw_entry_check_brains(context, entry, check_for_brain, error);
}

static uint64_t play_perceive(const cw_playback *playback, uint64_t due) {
    cw_command_context context = playback->context;
    const cw_timeline_entry *entry = playback->entry;
    cw_id other_id = cw_entry_id(cw_json_member(entry->body, "of"));
    cw_handle other = cw_agent_find(context.world, other_id);
    if (!other) {
        cw_playback_skip_id(playback, other_id, "does not exist");
        return 0;
    }
    size_t count = 0;
    const cw_handle *agents = cw_entry_choose(playback, due, &count);
    uint64_t done = 0;
    for (size_t index = 0; index < count; index++) {
        cw_perceive_command command = {.agent = agents[index], .other = other};
        cw_error cause;
        if (command.agent == other && !entry->ids) {
            continue; // a group may hold the one that the rest of it perceive
        }
        if (cw_perceive_read(context, cw_agent_brain(context.world, command.agent), entry->body,
                             &command, &cause)) {
            cw_perceive_apply(context.world, &command);
            done++;
        } else {
            cw_playback_skip(playback, 1, &cause);
        }
    }
    cw_playback_warn_missing(playback);
    return done;
}

const cw_entry_type cw_perceive_entry = {
    .key = "perceive",
    .keys = cw_perceive_keys,
    .read = read_perceive,
    .prepare = prepare_perceive,
    .play = play_perceive,
};
