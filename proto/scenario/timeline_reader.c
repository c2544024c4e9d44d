#include "scenario/timeline_reader.h"

#include "scenario/entry_agents.h"
#include "json/tree.h"

enum { MOST_ENTRIES = 10000 };

static bool fail_without(const char *const *keys, cw_error *error) {
    cw_fail(error, CW_INVALID, "an entry needs '%s'", keys[0]);
    for (size_t index = 1; keys[index]; index++) {
        cw_fail(error, CW_INVALID, "%s%s '%s'", error->message, keys[index + 1] ? "," : " or",
                keys[index]);
    }
    return false;
}

// The index of the only one of the keys that the entry has.
static bool find_one_of(const cJSON *json, const char *const *keys, uint32_t *found,
                        cw_error *error) {
    *found = CW_NONE;
    for (uint32_t index = 0; keys[index]; index++) {
        if (!cw_json_member(json, keys[index])) {
            continue;
        }
        if (*found != CW_NONE) {
            cw_fail(error, CW_INVALID, "give either '%s' or '%s'", keys[*found], keys[index]);
            return cw_fail_within(error, "%s", keys[index]);
        }
        *found = index;
    }
    return *found != CW_NONE || fail_without(keys, error);
}

bool cw_refuse_beside(const cJSON *object, const char *const *keys, const char *other,
                      cw_error *error) {
    for (; *keys; keys++) {
        if (cw_json_member(object, *keys)) {
            cw_fail(error, CW_INVALID, "'%s' does not go with '%s'", *keys, other);
            return cw_fail_within(error, "%s", *keys);
        }
    }
    return true;
}

static int64_t nearest_tick(double seconds, double tick_rate) {
    return (int64_t)(seconds * tick_rate + 0.5);
}

static bool read_span(const cJSON *json, double tick_rate, cw_timeline_entry *entry,
                      cw_error *error) {
    double from = 0;
    double until = INFINITY;
    if (!cw_json_get_number(json, "from", 0, CW_LATEST_SECOND, &from, error) ||
        !cw_json_get_number(json, "until", 0, CW_LATEST_SECOND, &until, error)) {
        return false;
    }
    entry->first = nearest_tick(from, tick_rate);
    entry->end = isinf(until) ? INT64_MAX : nearest_tick(until, tick_rate);
    if (entry->end <= entry->first) {
        cw_fail(error, CW_INVALID, "'until' must be at least a tick after 'from', which is %g",
                from);
        return cw_fail_within(error, "until");
    }
    return true;
}

static bool read_timing(const cJSON *json, double tick_rate, cw_timeline_entry *entry,
                        cw_error *error) {
    enum { AT, EVERY, RATE };
    const char *const *keys = CW_KEYS("at", "every", "rate");
    uint32_t way = 0;
    double value = 0;
    if (!find_one_of(json, keys, &way, error) ||
        !cw_json_get_number(json, keys[way], 0, way == RATE ? CW_FASTEST_RATE : CW_LATEST_SECOND,
                            &value, error)) {
        return false;
    }
    int64_t ticks = nearest_tick(value, tick_rate);
    entry->period = way == EVERY && ticks ? ticks : 1;
    if (way == AT) {
        entry->first = ticks;
        entry->end = ticks + 1;
        return cw_refuse_beside(json, CW_KEYS("from", "until"), "at", error);
    }
    if (value == 0) {
        cw_fail(error, CW_INVALID, "'%s' must be above 0", keys[way]);
        return cw_fail_within(error, "%s", keys[way]);
    }
    entry->rate = way == RATE ? value : 0;
    return read_span(json, tick_rate, entry, error);
}

static bool read_entry(const cJSON *json, double tick_rate, cw_timeline_entry *entry,
                       cw_arena *arena, cw_error *error) {
    const char *kind_keys[CW_TIMELINE_KINDS + 1] = {0};
    for (int index = 0; index < CW_TIMELINE_KINDS; index++) {
        kind_keys[index] = cw_entry_types[index]->key;
    }
    uint32_t kind = 0;
    if (!cw_check_declared_keys(json, cw_timeline_keys, error) ||
        !find_one_of(json, kind_keys, &kind, error) ||
        !read_timing(json, tick_rate, entry, error)) {
        return false;
    }
    const cw_entry_type *type = cw_entry_types[kind];
    entry->kind = kind;
    entry->body = cw_json_member(json, type->key);
    return (cw_check_declared_keys(entry->body, type->keys, error) &&
            type->read(entry, arena, error)) ||
           cw_fail_within(error, "%s", type->key);
}

static void note_spawned_ids(cw_timeline *timeline, const cw_timeline_entry *spawn) {
    const char *brain = cJSON_GetStringValue(cw_json_member(spawn->body, "brain"));
    const cJSON *id = NULL;
    cJSON_ArrayForEach (id, spawn->ids) {
        uint32_t index =
            cw_names_add(&timeline->spawned_ids, cw_id_text(&timeline->scratch, cw_entry_id(id)));
        if (index == timeline->spawned_brains.count) {
            CW_PUSH(timeline->spawned_brains, brain);
        }
        const char **known = &timeline->spawned_brains.items[index];
        *known = *known && brain && strcmp(*known, brain) == 0 ? brain : NULL;
    }
    cw_arena_reset(&timeline->scratch);
}

static bool read_entries(cw_timeline *timeline, const cJSON *list, double tick_rate,
                         cw_error *error) {
    size_t count = cw_json_count(list);
    if (count > MOST_ENTRIES) {
        return cw_fail(error, CW_OVER_LIMIT, "a timeline may have at most %d entries, not %zu",
                       MOST_ENTRIES, count);
    }
    timeline->entries = CW_NEW(&timeline->arena, cw_timeline_entry, count + 1);
    const cJSON *json = NULL;
    cJSON_ArrayForEach (json, list) {
        cw_timeline_entry *entry = &timeline->entries[timeline->count];
        entry->timeline = timeline;
        entry->selector.stream = timeline->count;
        if (!read_entry(json, tick_rate, entry, &timeline->arena, error)) {
            return cw_fail_within(error, "[%zu]", timeline->count);
        }
        if (entry->kind == CW_TIMELINE_SPAWN) {
            note_spawned_ids(timeline, entry);
        }
        timeline->count++;
    }
    return true;
}

cw_timeline *cw_timeline_read(const cJSON *list, double tick_rate, cw_error *error) {
    cw_timeline *timeline = cw_allocate(1, sizeof *timeline);
    if (!cw_json_expect_array(list, error) ||
        !read_entries(timeline, cw_json_copy(&timeline->arena, list), tick_rate, error)) {
        cw_timeline_destroy(timeline);
        return NULL;
    }
    cw_writer text = {0};
    cw_write_tree(&text, list);
    timeline->text = cw_arena_text(&timeline->arena, text.bytes, text.length);
    cw_writer_free(&text);
    return timeline;
}

void cw_timeline_keep_references(cw_timeline *timeline, const cJSON *references) {
    timeline->references = cw_json_copy(&timeline->arena, references);
    cw_writer text = {0};
    cw_write_bytes(&text, timeline->text, strlen(timeline->text) - strlen("]"));
    cw_write_begin_object(&text);
    cw_write_key(&text, "references");
    cw_write_tree(&text, references);
    cw_write_end_object(&text);
    cw_write_end_array(&text);
    timeline->text = cw_arena_text(&timeline->arena, text.bytes, text.length);
    cw_writer_free(&text);
}

// Takes them off the end of a stored list; NULL if it has none.
static const cJSON *detach_references(cJSON *list) {
    cJSON *last = cJSON_IsArray(list) ? list->child : NULL;
    while (last && last->next) {
        last = last->next;
    }
    const cJSON *references = cw_json_member(last, "references");
    if (references) {
        cw_json_detach(list, last);
    }
    return references;
}

cw_timeline *cw_timeline_parse(const char *text, size_t length, const cw_world *world,
                               cw_error *error) {
    cw_arena arena = {0};
    cw_json_options options = {.max_depth = CW_JSON_DEPTH_CEILING};
    cJSON *list = cw_json_parse(&arena, text, length, options, error);
    const cJSON *references = detach_references(list);
    cw_timeline *timeline =
        list ? cw_timeline_read(list, cw_world_get_settings(world)->tick_rate, error) : NULL;
    if (timeline && references) {
        cw_timeline_keep_references(timeline, references);
    }
    cw_arena_free(&arena);
    if (!timeline) {
        cw_fail(error, error->code, "its timeline is corrupt: %s", error->message);
    }
    return timeline;
}

cw_preparation cw_entry_preparation(const cw_timeline_entry *entry) {
    if (entry->kind == CW_TIMELINE_SPAWN) {
        return CW_PREPARE_SPAWNS;
    }
    return entry->kind == CW_TIMELINE_SET ? CW_PREPARE_SETS : CW_PREPARE_OTHERS;
}

bool cw_timeline_prepare(cw_command_context context, const cw_timeline_entry *entry,
                         cw_error *error) {
    return cw_entry_types[entry->kind]->prepare(context, entry, error);
}
