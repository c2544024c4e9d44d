#include "scenario/entry_agents.h"

#include "command/spawn.h"
#include "wire/values.h"

const char *const cw_order_names[] = {"oldest", "newest", "random", NULL};

static bool read_ids(cw_timeline_entry *entry, cw_arena *arena, cw_error *error) {
    entry->count = (int64_t)cw_json_count(entry->ids);
    cw_id *ids = CW_NEW(arena, cw_id, (size_t)entry->count);
    return cw_read_distinct_ids(entry->ids, NULL, ids, error);
}

bool cw_entry_read_count(cw_timeline_entry *entry, cw_arena *arena, cw_error *error) {
    const cJSON *body = entry->body;
    entry->count = CW_EVERY_MATCH;
    if (entry->rate > 0) {
        return cw_refuse_beside(body, CW_KEYS("ids", "count"), "rate", error);
    }
    if (!cw_json_get_array(body, "ids", &entry->ids, error) ||
        !cw_json_get_integer(body, "count", 0, CW_MAX_AGENTS, &entry->count, error)) {
        return false;
    }
    if (entry->ids) {
        return cw_refuse_beside(body, CW_KEYS("count"), "ids", error) &&
               read_ids(entry, arena, error);
    }
    return true;
}

bool cw_entry_read_selector(cw_timeline_entry *entry, uint32_t order, cw_arena *arena,
                            cw_error *error) {
    const cJSON *body = entry->body;
    cw_selector *selector = &entry->selector;
    if (entry->ids) {
        return cw_refuse_beside(body, CW_KEYS("brain", "tag", "area", "order"), "ids", error);
    }
    if (!cw_json_get_text(body, "brain", &selector->brain, error) ||
        !cw_json_get_text(body, "tag", &selector->tag, error) ||
        !cw_json_get_choice(body, "order", cw_order_names, &order, error)) {
        return false;
    }
    selector->order = order;
    const cJSON *area = cw_json_member(body, "area");
    cw_box *box = area ? CW_NEW(arena, cw_box, 1) : NULL;
    selector->area = box;
    return !area || cw_read_area(area, box, error) || cw_fail_within(error, "area");
}

bool cw_entry_check_selector(cw_command_context context, const cw_timeline_entry *entry,
                             cw_error *error) {
    const cw_world *world = context.world;
    const cw_selector *selector = &entry->selector;
    if (selector->brain && !cw_world_brain(world, selector->brain)) {
        cw_nearest nearest = {.wanted = selector->brain};
        for (size_t index = 0; index < cw_world_brain_count(world); index++) {
            size_t agents = 0;
            cw_nearest_offer(&nearest, cw_world_brain_at(world, index, &agents)->name);
        }
        cw_fail_unknown(error, CW_NOT_FOUND, "spawned brain", selector->brain, nearest.best);
        return cw_fail_within(error, "brain");
    }
    const cw_names *tags = cw_world_tags(world);
    if (selector->tag && cw_names_find(tags, selector->tag) == CW_NONE) {
        cw_fail_unknown(error, CW_NOT_FOUND, "tag", selector->tag,
                        cw_names_nearest(tags, selector->tag));
        return cw_fail_within(error, "tag");
    }
    return true;
}

cw_id cw_entry_id(const cJSON *item) {
    cw_id id = {0};
    cw_error never;
    cw_read_id(item, &id, &never);
    return id;
}

cw_handle *cw_entry_choose(const cw_playback *playback, uint64_t due, size_t *count) {
    const cw_world *world = playback->context.world;
    if (!playback->entry->ids) {
        return cw_agents_select(world, &playback->entry->selector, due, playback->context.arena,
                                count);
    }
    cw_handle *agents = CW_NEW(playback->context.arena, cw_handle, due);
    *count = 0;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, playback->entry->ids) {
        cw_handle agent = cw_agent_find(world, cw_entry_id(item));
        if (agent) {
            agents[(*count)++] = agent;
        } else {
            cw_playback_skip_id(playback, cw_entry_id(item), "does not exist");
        }
    }
    return agents;
}
