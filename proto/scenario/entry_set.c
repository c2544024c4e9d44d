// The timeline entry `set`.
#include "command/changes.h"
#include "command/world_facts.h"
#include "scenario/entry_agents.h"

const cw_rpc_param cw_set_keys[] = {
    {"facts", CW_IS_OBJECT, "New values for the agents that it chooses."},
    {"tags", CW_IS_ARRAY, "Replaces all of their tags.", .items = CW_IS_TEXT},
    {"add_tags", CW_IS_ARRAY, "Added after `tags`.", .items = CW_IS_TEXT},
    {"remove_tags", CW_IS_ARRAY, "Removed last.", .items = CW_IS_TEXT},
    {"world_facts", CW_IS_OBJECT, "New values of world facts."},
    CW_SELECTOR_KEYS("\"oldest\""),
    CW_DESCRIPTION_KEY,
    {0},
};

typedef struct {
    cw_tag_list all, added, removed;
} tag_changes;

static bool changes_agents(const cJSON *body) {
    return cw_optional_member(body, "facts") || cw_optional_member(body, "tags") ||
           cw_optional_member(body, "add_tags") || cw_optional_member(body, "remove_tags");
}

static bool read_set(cw_timeline_entry *entry, cw_arena *arena, cw_error *error) {
    if (!cw_entry_read_agents(entry, cw_set_keys, arena, error)) {
        return false;
    }
    return changes_agents(entry->body) || cw_optional_member(entry->body, "world_facts") ||
           cw_fail(error, CW_INVALID,
                   "give 'facts', 'tags', 'add_tags', 'remove_tags' or 'world_facts'");
}

static bool read_new_tags(cw_command_context context, const cJSON *body, const char *key,
                          cw_tag_list *tags, cw_error *error) {
    if (!cw_read_tags(context, body, key, tags, error)) {
        return false;
    }
    if (!cw_world_check_tags(context.world, tags->items, tags->count, error)) {
        return cw_fail_within(error, "%s", key);
    }
    for (size_t index = 0; index < tags->count; index++) {
        cw_world_reserve_tag(context.world, tags->items[index]);
    }
    return true;
}

static bool read_tags(cw_command_context context, const cJSON *body, tag_changes *tags,
                      cw_error *error) {
    return read_new_tags(context, body, "tags", &tags->all, error) &&
           read_new_tags(context, body, "add_tags", &tags->added, error) &&
           cw_read_tags(context, body, "remove_tags", &tags->removed, error);
}

static bool read_world_facts(cw_command_context context, const cJSON *body, cw_fields *fields,
                             cw_error *error) {
    if (cw_world_facts_read(context, cw_optional_member(body, "world_facts"), fields, error)) {
        return true;
    }
    cw_error cause = *error; // its path starts with "facts"
    error->path[0] = '\0';
    return cw_fail_within(error, "world_%s", cause.path);
}

static bool check_facts(cw_command_context context, const cw_timeline_entry *entry,
                        const cw_brain *brain, cw_error *error) {
    cw_fact_changes changes;
    if (cw_read_fact_changes(context, brain, entry->body, &changes, error)) {
        return true;
    }
    const char *name = strchr(error->path, '.');
    if (name && cw_names_find(&brain->world_fact_names, name + 1) != CW_NONE &&
        cw_names_find(&brain->fact_names, name + 1) == CW_NONE) {
        cw_error cause = *error;
        cw_fail(error, CW_INVALID, "'%s' is a world fact, so it goes in 'world_facts'",
                strchr(cause.path, '.') + 1);
        cw_fail_within(error, "%s", cause.path);
    }
    return false;
}

static bool prepare_set(cw_command_context context, const cw_timeline_entry *entry,
                        cw_error *error) {
    tag_changes tags;
    cw_fields fields;
    return read_tags(context, entry->body, &tags, error) &&
           read_world_facts(context, entry->body, &fields, error) &&
           cw_entry_check_brains(context, entry, check_facts, error);
}

static void apply_tags(cw_world *world, cw_handle agent, const tag_changes *tags) {
    if (tags->all.given) {
        cw_agent_clear_tags(world, agent);
    }
    cw_apply_tags(world, agent, tags->all, true);
    cw_apply_tags(world, agent, tags->added, true);
    cw_apply_tags(world, agent, tags->removed, false);
}

static uint64_t set_agents(const cw_playback *playback, uint64_t due) {
    cw_command_context context = playback->context;
    const cJSON *body = playback->entry->body;
    size_t count = 0;
    const cw_handle *agents = cw_entry_choose(playback, due, &count);
    cw_error cause;
    tag_changes tags;
    if (!read_tags(context, body, &tags, &cause)) {
        cw_playback_skip(playback, count, &cause);
        return 0;
    }
    const cw_brain *read_for = NULL;
    cw_fact_changes facts = {0};
    bool valid = false;
    uint64_t done = 0;
    for (size_t index = 0; index < count; index++) {
        const cw_brain *brain = cw_agent_brain(context.world, agents[index]);
        if (brain != read_for) {
            read_for = brain;
            valid = cw_read_fact_changes(context, brain, body, &facts, &cause);
        }
        if (valid) {
            cw_apply_fact_changes(context.world, agents[index], facts);
            apply_tags(context.world, agents[index], &tags);
            done++;
        } else {
            cw_playback_skip(playback, 1, &cause);
        }
    }
    return done;
}

static uint64_t play_set(const cw_playback *playback, uint64_t due) {
    cw_fields fields;
    cw_error cause;
    if (read_world_facts(playback->context, playback->entry->body, &fields, &cause)) {
        cw_world_facts_apply(playback->context.world, fields);
    } else {
        cw_playback_skip(playback, 0, &cause);
    }
    uint64_t done = changes_agents(playback->entry->body) ? set_agents(playback, due) : 0;
    cw_playback_warn_missing(playback);
    return done;
}

const cw_entry_type cw_set_entry = {
    .key = "set",
    .keys = cw_set_keys,
    .read = read_set,
    .prepare = prepare_set,
    .play = play_set,
};
