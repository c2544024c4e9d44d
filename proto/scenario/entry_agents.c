#include "scenario/entry_agents.h"

#include "command/spawn.h"
#include "wire/values.h"
#include "json/tree.h"

const char *const cw_order_names[] = {"oldest", "newest", "random", NULL};

static const char *ids_key(const cw_timeline_entry *entry) {
    return cw_json_member(entry->body, "id") ? "id" : "ids";
}

static bool read_one_id(cw_timeline_entry *entry, cw_arena *arena, cw_error *error) {
    const cJSON *json = cw_json_member(entry->body, "id");
    cw_id id;
    if (!cw_read_id(json, &id, error)) {
        return cw_fail_within(error, "id");
    }
    cJSON *list = cw_json_new(arena, cJSON_Array);
    cw_json_insert(list, NULL, NULL, cw_json_copy(arena, json));
    entry->ids = list;
    entry->count = 1;
    return cw_refuse_beside(entry->body, CW_KEYS("ids"), "id", error);
}

bool cw_entry_read_ids(cw_timeline_entry *entry, cw_arena *arena, cw_error *error) {
    entry->count = CW_EVERY_MATCH;
    if (cw_json_member(entry->body, "id")) {
        return read_one_id(entry, arena, error);
    }
    if (!cw_json_get_array(entry->body, "ids", &entry->ids, error)) {
        return false;
    }
    if (!entry->ids) {
        return true;
    }
    entry->count = (int64_t)cw_json_count(entry->ids);
    cw_id *ids = CW_NEW(arena, cw_id, (size_t)entry->count);
    return cw_read_distinct_ids(entry->ids, NULL, ids, error);
}

bool cw_entry_read_count(cw_timeline_entry *entry, cw_arena *arena, cw_error *error) {
    const cJSON *body = entry->body;
    if ((entry->rate > 0 &&
         !cw_refuse_beside(body, CW_KEYS("id", "ids", "count"), "rate", error)) ||
        !cw_entry_read_ids(entry, arena, error)) {
        return false;
    }
    if (entry->ids) {
        return cw_refuse_beside(body, CW_KEYS("count"), ids_key(entry), error);
    }
    return cw_json_get_integer(body, "count", 0, CW_MAX_AGENTS, &entry->count, error);
}

bool cw_entry_read_selector(cw_timeline_entry *entry, uint32_t order, cw_arena *arena,
                            cw_error *error) {
    const cJSON *body = entry->body;
    cw_selector *selector = &entry->selector;
    if (entry->ids) {
        return cw_refuse_beside(body, CW_KEYS("brain", "tag", "area", "zone", "order"),
                                ids_key(entry), error);
    }
    if (!cw_json_get_text(body, "brain", &selector->brain, error) ||
        !cw_json_get_text(body, "tag", &selector->tag, error) ||
        !cw_json_get_text(body, "zone", &selector->zone, error) ||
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
    return !selector->zone || cw_find_zone(world, selector->zone, error) != CW_NONE;
}

bool cw_entry_read_agents(cw_timeline_entry *entry, const cw_rpc_param *keys, cw_arena *arena,
                          cw_error *error) {
    return cw_entry_read_count(entry, arena, error) &&
           cw_entry_read_selector(entry, CW_OLDEST_FIRST, arena, error) &&
           cw_check_declared_types(entry->body, keys, error);
}

// NULL if the scenario does not say which it will be.
static const cw_brain *brain_of_id(cw_command_context context, const cw_timeline *timeline,
                                   cw_id id) {
    cw_handle agent = cw_agent_find(context.world, id);
    const cw_brain *now = agent ? cw_agent_brain(context.world, agent) : NULL;
    uint32_t index = cw_names_find(&timeline->spawned_ids, cw_id_text(context.arena, id));
    if (index == CW_NONE) {
        return now;
    }
    const char *name = timeline->spawned_brains.items[index];
    const cw_brain *later = name ? cw_world_brain(context.world, name) : NULL;
    return !now || now == later ? later : NULL;
}

// The error is that of the brain with the most facts and tasks, which is likeliest to help.
static bool check_some_brain(cw_command_context context, const cw_timeline_entry *entry,
                             cw_brain_check_of_entry *check, cw_error *error) {
    uint32_t largest = 0;
    for (size_t index = 0; index < cw_world_brain_count(context.world); index++) {
        const cw_brain *brain = cw_world_brain_at(context.world, index, NULL);
        cw_error refusal;
        if (check(context, entry, brain, &refusal)) {
            return true;
        }
        if (brain->fact_count + brain->task_count > largest) {
            largest = brain->fact_count + brain->task_count;
            *error = refusal;
        }
    }
    return largest == 0;
}

bool cw_entry_check_brains(cw_command_context context, const cw_timeline_entry *entry,
                           cw_brain_check_of_entry *check, cw_error *error) {
    if (!cw_entry_check_selector(context, entry, error)) {
        return false;
    }
    if (entry->selector.brain) {
        return check(context, entry, cw_world_brain(context.world, entry->selector.brain), error);
    }
    bool unknown = !entry->ids;
    const cw_brain *checked = NULL;
    const cJSON *id = NULL;
    cJSON_ArrayForEach (id, entry->ids) {
        const cw_brain *brain = brain_of_id(context, entry->timeline, cw_entry_id(id));
        if (brain && brain != checked && !check(context, entry, brain, error)) {
            return false;
        }
        checked = brain;
        unknown |= !brain;
    }
    return !unknown || check_some_brain(context, entry, check, error);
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
