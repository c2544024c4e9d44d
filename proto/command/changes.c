#include "command/changes.h"

#include "command/names.h"
#include "wire/collections.h"
#include "wire/values.h"

const cJSON *cw_optional_member(const cJSON *object, const char *key) {
    const cJSON *member = cw_json_member(object, key);
    return cJSON_IsNull(member) ? NULL : member;
}

bool cw_read_value(const cw_command_context *context, const cJSON *json, const cw_fact *fact,
                   cw_value *value, cw_error *error) {
    cw_external_value external;
    if (!cw_read_external(json, &external, error) ||
        !cw_world_convert(context->world, external, fact, value, error)) {
        return false;
    }
    if (fact->type.kind == CW_AGENT && external.kind != CW_EXTERNAL_NULL && value->number == 0) {
        cw_missing_add(context->missing, context->arena, json);
    }
    return true;
}

bool cw_read_collection_changes(const cw_command_context *context, const cw_brain *brain,
                                const cw_collection *collection, const cJSON *json,
                                cw_fact_changes *changes, cw_error *error) {
    const cJSON *entries = cw_read_entries(context->arena, collection, json, error);
    if (!entries) {
        return false;
    }
    size_t count = changes->count;
    for (const cJSON *entry = entries->child; entry; entry = entry->next) {
        cw_fact_change *change = &changes->items[count++];
        change->fact = cw_names_find(&brain->fact_names, entry->string);
        if (!cw_read_value(context, entry, &brain->facts[change->fact], &change->value, error)) {
            error->path[0] = '\0';
            return cw_fail_within(
                error, "%s", entry->string + strlen(collection->name) + (collection->keys != NULL));
        }
    }
    changes->count = count;
    return true;
}

static size_t most_changes(const cw_brain *brain, const cJSON *facts) {
    size_t count = 0;
    for (const cJSON *member = facts->child; member; member = member->next) {
        count += 1 + (brain->collection_count ? cw_json_count(member) : 0);
    }
    return count;
}

static bool read_member(const cw_command_context *context, const cw_brain *brain,
                        const cJSON *member, cw_fact_changes *changes, cw_error *error) {
    const cw_collection *collection =
        brain->collection_count ? cw_own_collection(brain, member->string) : NULL;
    if (collection) {
        return cw_read_collection_changes(context, brain, collection, member, changes, error) ||
               cw_fail_within(error, "%s", member->string);
    }
    cw_fact_change *change = &changes->items[changes->count];
    change->fact = cw_find_fact(brain, member->string, error);
    if (change->fact == CW_NONE ||
        !cw_read_value(context, member, &brain->facts[change->fact], &change->value, error)) {
        return cw_fail_within(error, "%s", member->string);
    }
    changes->count++;
    return true;
}

bool cw_read_fact_changes(cw_command_context context, const cw_brain *brain, const cJSON *holder,
                          cw_fact_changes *changes, cw_error *error) {
    *changes = (cw_fact_changes){0};
    const cJSON *facts = cw_optional_member(holder, "facts");
    if (!facts) {
        return true;
    }
    if (!cw_json_expect_object(facts, error)) {
        cw_fail_within(error, "facts");
        return cw_reject(context.rejections, context.place, NULL, error);
    }
    changes->items =
        cw_arena_take(context.arena, most_changes(brain, facts) * sizeof(cw_fact_change));
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, facts) {
        if (read_member(&context, brain, member, changes, error)) {
            continue;
        }
        cw_fail_within(error, "facts");
        if (!cw_reject(context.rejections, context.place, member->string, error)) {
            return false;
        }
    }
    return true;
}

void cw_apply_fact_changes(cw_world *world, cw_handle agent, cw_fact_changes changes) {
    for (size_t index = 0; index < changes.count; index++) {
        cw_agent_set(world, agent, changes.items[index].fact, changes.items[index].value);
    }
}

bool cw_read_tags(cw_command_context context, const cJSON *holder, const char *key,
                  cw_tag_list *tags, cw_error *error) {
    const cJSON *list = cw_optional_member(holder, key);
    *tags = (cw_tag_list){.given = list != NULL};
    if (!list) {
        return true;
    }
    if (!cw_json_expect_array(list, error)) {
        tags->given = false;
        cw_fail_within(error, "%s", key);
        return cw_reject(context.rejections, context.place, NULL, error);
    }
    tags->items = CW_NEW(context.arena, const char *, cw_json_count(list));
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        if (!cw_json_as_text(item, &tags->items[tags->count], error)) {
            cw_fail_within(error, "%s[%zu]", key, tags->count);
            if (!cw_reject(context.rejections, context.place, NULL, error)) {
                return false;
            }
        }
        tags->count++;
    }
    return true;
}

void cw_apply_tags(cw_world *world, cw_handle agent, cw_tag_list tags, bool held) {
    for (size_t index = 0; index < tags.count; index++) {
        if (tags.items[index]) {
            cw_agent_set_tag(world, agent, tags.items[index], held);
        }
    }
}
