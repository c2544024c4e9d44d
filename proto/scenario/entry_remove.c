// The timeline entry `remove`.
#include "scenario/entry_agents.h"

const cw_rpc_param cw_remove_keys[] = {CW_SELECTOR_KEYS("\"oldest\""), CW_DESCRIPTION_KEY, {0}};

static bool read_remove(cw_timeline_entry *entry, cw_arena *arena, cw_error *error) {
    return cw_entry_read_count(entry, arena, error) &&
           cw_entry_read_selector(entry, CW_OLDEST_FIRST, arena, error);
}

static uint64_t play_remove(const cw_playback *playback, uint64_t due) {
    size_t count = 0;
    const cw_handle *agents = cw_entry_choose(playback, due, &count);
    if (count) {
        cw_agents_remove(playback->context.world, agents, count);
    }
    return count;
}

const cw_entry_type cw_remove_entry = {
    .key = "remove",
    .total = "removed",
    .keys = cw_remove_keys,
    .read = read_remove,
    .prepare = cw_entry_check_selector,
    .play = play_remove,
};
