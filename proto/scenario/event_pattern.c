#include "scenario/event_pattern.h"

#include "scenario/activity.h"
#include "json/tree.h"

#include <stdio.h>
#include <string.h>

#define KEY(key, ...) key,
#define KEYS(kind, name, format, description, ...)                                                 \
    (const char *const[]){"type", "tick", "agent", __VA_ARGS__ NULL},
static const char *const *const keys_by_kind[] = {CW_EVENTS(KEYS, KEY)};

static uint32_t find_kind(const char *name, cw_nearest *nearest) {
    for (cw_event_kind kind = 0; kind < CW_EVENT_KINDS; kind++) {
        if (strcmp(cw_event_kind_name(kind), name) == 0) {
            return kind;
        }
        cw_nearest_offer(nearest, cw_event_kind_name(kind));
    }
    return CW_NONE;
}

static const char *after_spaces(const char *text) {
    return text + strspn(text, " \t\r\n");
}

// A compiled brain has no list of what it emits, so this reads the statements' texts.
static void collect_emits(const cJSON *json, cw_arena *arena, cw_names *names) {
    const char *text = cJSON_GetStringValue(json);
    while (text && (text = strstr(text, "emit"))) {
        text = after_spaces(text + strlen("emit"));
        const char *quote = *text == '(' ? after_spaces(text + 1) : text;
        if (quote == text || *quote != '\'') {
            continue;
        }
        char *name = cw_arena_allocate(arena, strlen(quote), 1);
        char *end = name;
        for (text = quote + 1; *text && *text != '\''; text++) {
            text += *text == '\\' && text[1];
            *end++ = *text;
        }
        cw_names_add(names, name);
    }
    for (const cJSON *child = json->child; child; child = child->next) {
        collect_emits(child, arena, names);
    }
}

static bool check_emitted(const cw_world *world, cw_nearest *nearest, cw_arena *arena,
                          cw_error *error) {
    cw_names names = {0};
    for (size_t index = 0; index < cw_world_brain_count(world); index++) {
        const char *source = cw_world_brain_at(world, index, NULL)->source;
        cw_json_options options = {.max_depth = CW_JSON_DEPTH_CEILING};
        const cJSON *json = cw_json_parse(arena, source, strlen(source), options, error);
        if (json) {
            collect_emits(json, arena, &names);
        }
    }
    bool emitted = cw_names_find(&names, nearest->wanted) != CW_NONE;
    if (!emitted) {
        for (size_t index = 0; index < names.count; index++) {
            cw_nearest_offer(nearest, names.items[index]);
        }
        cw_fail_unknown(error, CW_NOT_FOUND, "emitted event", nearest->wanted, nearest->best);
    }
    cw_names_free(&names);
    return emitted;
}

static bool check_activity(const cw_world *world, const cJSON *pattern, const char *key,
                           cw_activity_kind kind, cw_arena *arena, cw_error *error) {
    cw_nearest nearest = {.wanted = cJSON_GetStringValue(cw_json_member(pattern, key))};
    if (!nearest.wanted) {
        return true;
    }
    for (size_t index = 0; index < cw_world_brain_count(world); index++) {
        cw_activities all = cw_brain_activities(cw_world_brain_at(world, index, NULL), kind, arena);
        for (size_t item = 0; item < all.count; item++) {
            if (strcmp(all.items[item].name, nearest.wanted) == 0) {
                return true;
            }
            cw_nearest_offer(&nearest, all.items[item].name);
        }
    }
    cw_fail_unknown(error, CW_NOT_FOUND, cw_activity_names[kind], nearest.wanted, nearest.best);
    return cw_fail_within(error, "%s", key);
}

static bool check_object(const cw_world *world, const cJSON *pattern, cw_arena *arena,
                         cw_error *error) {
    const char *name = NULL;
    cw_nearest type = {.wanted = "emit"};
    uint32_t result = 0;
    if (!cw_json_get_text(pattern, "name", &name, error) ||
        (!name && !cw_json_require(pattern, "type", error)) ||
        !cw_json_get_text(pattern, "type", &type.wanted, error)) {
        return false;
    }
    uint32_t kind = find_kind(type.wanted, &type);
    if (kind == CW_NONE) {
        cw_fail_unknown(error, CW_NOT_FOUND, "type of event", type.wanted, type.best);
        return cw_fail_within(error, "type");
    }
    if (name && kind == CW_EVENT_EMIT &&
        !check_emitted(world, &(cw_nearest){.wanted = name}, arena, error)) {
        return cw_fail_within(error, "name");
    }
    return cw_json_check_keys(pattern, keys_by_kind[kind], error) &&
           cw_json_get_choice(pattern, "result", CW_KEYS("done", "failed", "cancelled", "timeout"),
                              &result, error) &&
           check_activity(world, pattern, "action", CW_DOING_ACTION, arena, error) &&
           check_activity(world, pattern, "goal", CW_DOING_GOAL, arena, error) &&
           check_activity(world, pattern, "from", CW_DOING_STATE, arena, error) &&
           check_activity(world, pattern, "to", CW_DOING_STATE, arena, error);
}

bool cw_event_pattern_check(const cw_world *world, const cJSON *pattern, cw_arena *arena,
                            cw_error *error) {
    if (cJSON_IsObject(pattern)) {
        return check_object(world, pattern, arena, error);
    }
    cw_nearest nearest = {.wanted = pattern->valuestring};
    return find_kind(nearest.wanted, &nearest) != CW_NONE ||
           check_emitted(world, &nearest, arena, error);
}

static bool spells(const cJSON *text, const cJSON *number) {
    char digits[32];
    return cJSON_IsString(text) && cJSON_IsNumber(number) &&
           snprintf(digits, sizeof digits, "%.17g", number->valuedouble) > 0 &&
           strcmp(digits, text->valuestring) == 0;
}

bool cw_json_includes(const cJSON *found, const cJSON *wanted) {
    if (!found) {
        return cJSON_IsNull(wanted);
    }
    if (!cJSON_IsObject(found) || !cJSON_IsObject(wanted)) {
        return cw_json_equal(found, wanted) || spells(found, wanted) || spells(wanted, found);
    }
    const cJSON *member = wanted->child;
    while (member && cw_json_includes(cw_json_member(found, member->string), member)) {
        member = member->next;
    }
    return !member;
}

bool cw_event_matches(const cJSON *pattern, const cJSON *event) {
    const cJSON *type = cw_json_member(event, "type");
    bool emitted = strcmp(type->valuestring, cw_event_kind_name(CW_EVENT_EMIT)) == 0;
    if (cJSON_IsObject(pattern)) {
        return (emitted || cw_json_member(pattern, "type")) && cw_json_includes(event, pattern);
    }
    return cw_json_equal(type, pattern) ||
           (emitted && cw_json_equal(cw_json_member(event, "name"), pattern));
}
