#include "methods/planning/assumed_facts.h"

#include "methods/common/lookup.h"
#include "wire/values.h"

#include "wire/collections.h"
#include "json/tree.h"
#include <stdio.h>

// What follows the prefix, or NULL.
static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool find_among(const cw_brain *brain, const cw_fact *facts, uint32_t count,
                       const char *name, cw_assumptions *assumed, cw_error *error) {
    bool shared = assumed->owner == CW_WORLD_FACT;
    assumed->index = cw_names_find(shared ? &brain->world_fact_names : &brain->fact_names, name);
    if (assumed->index < count) {
        assumed->fact = &facts[assumed->index];
        return true;
    }
    cw_nearest nearest = {.wanted = name};
    for (uint32_t index = 0; index < count; index++) {
        cw_offer_fact(&nearest, &facts[index]);
    }
    return cw_fail_lacking(error, brain, shared ? "world fact" : "fact", &nearest);
}

static bool find_assumed(const cw_brain *brain, const char *key, cw_assumptions *assumed,
                         cw_error *error) {
    const char *name = after(key, "world.");
    if (name) {
        assumed->owner = CW_WORLD_FACT;
        return find_among(brain, brain->world_facts, brain->world_fact_count, name, assumed, error);
    }
    name = after(key, "target.");
    if (name) {
        assumed->owner = CW_OTHER_FACT;
        return find_among(brain, brain->facts, brain->all_fact_count, name, assumed, error);
    }
    assumed->owner = CW_OWN_FACT;
    if (find_among(brain, brain->facts, brain->fact_count, key, assumed, error)) {
        return true;
    }
    bool shared = cw_names_find(&brain->world_fact_names, key) != CW_NONE;
    if (shared || assumed->index != CW_NONE) {
        cw_fail(error, CW_INVALID, "'%s' is not one of the agent's own facts; write '%s.%s'", key,
                shared ? "world" : "target", key);
    }
    return false;
}

bool cw_read_assumptions(const cw_brain *brain, const cJSON *member, cw_assumptions *assumed,
                         cw_error *error) {
    return find_assumed(brain, member->string, assumed, error) &&
           cw_read_external(member, &assumed->value, error);
}

static const cw_collection *assumed_collection(const cw_brain *brain, const char *key,
                                               const char **name) {
    const char *shared = after(key, "world.");
    const char *others = after(key, "target.");
    *name = shared ? shared : others;
    if (*name) {
        return cw_collection_find(brain, shared != NULL, *name);
    }
    *name = key;
    return cw_own_collection(brain, key);
}

bool cw_flatten_assumptions(cw_arena *arena, const cw_brain *brain, const cJSON **facts,
                            cw_error *error) {
    cJSON *plain = cw_json_new(arena, cJSON_Object);
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, *facts) {
        const char *name = NULL;
        const cw_collection *collection = assumed_collection(brain, member->string, &name);
        if (!collection) {
            cw_json_insert(plain, NULL, member->string, cw_json_copy(arena, member));
            continue;
        }
        const cJSON *entries = cw_read_entries(arena, collection, member, error);
        if (!entries) {
            return cw_fail_within(error, "facts.%s", member->string);
        }
        int prefix = (int)(name - member->string);
        for (const cJSON *entry = entries->child; entry; entry = entry->next) {
            size_t size = (size_t)prefix + strlen(entry->string) + 1;
            char *key = cw_arena_take(arena, size);
            (void)snprintf(key, size, "%.*s%s", prefix, member->string, entry->string);
            cw_json_insert(plain, NULL, key, cw_json_copy(arena, entry));
        }
    }
    *facts = plain;
    return true;
}

bool cw_read_goal(const cw_brain *brain, const char *name, uint32_t *goal, cw_error *error) {
    if (brain->goal_count == 0) {
        cw_fail(error, CW_INVALID, "the brain '%s' has no goals", brain->name);
        return cw_fail_within(error, "goal");
    }
    *goal = name ? cw_find_task(brain, CW_TASK_GOAL, name, error) : CW_NONE;
    return !name || *goal != CW_NONE || cw_fail_within(error, "goal");
}
