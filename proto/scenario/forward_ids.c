#include "scenario/forward_ids.h"

#include "scenario/references.h"
#include "scenario/timeline_reader.h"
#include "json/tree.h"

static void note(cw_forward_ids *ids, cw_command_context context, const cJSON *holders, bool kept,
                 const char *place) {
    for (const cw_missing_id *id = context.missing->first; id; id = id->next) {
        // One without a key is a world fact's, which the scenario's `facts` account for. Each brain
        // that takes an event notes the same value.
        bool repeated = ids->count && ids->items[ids->count - 1].value == id->json;
        if (id->json->string && !repeated) {
            const cJSON *reference =
                kept ? cw_reference_new(context.arena, holders, id->json) : NULL;
            CW_PUSH(*ids, (cw_forward_id){id->json, reference,
                                          cw_arena_text(context.arena, place, strlen(place))});
        }
    }
    *context.missing = (cw_missing){0};
}

void cw_forward_facts(cw_forward_ids *ids, cw_command_context context, const cJSON *holders,
                      const char *place) {
    note(ids, context, holders, true, place);
}

void cw_forward_values(cw_forward_ids *ids, cw_command_context context, const char *place) {
    note(ids, context, NULL, false, place);
}

// The ids that a timeline spawns.
typedef struct {
    const cw_names *listed;
    double last_number; // no numbered agent gets a larger one
    cw_writer text;
} spawned_ids;

// So that 7 and "7" are alike.
static const char *text_of(const cJSON *id, cw_writer *text) {
    if (cJSON_IsString(id)) {
        return id->valuestring;
    }
    text->length = 0;
    cw_write_integer(text, (int64_t)id->valuedouble);
    return cw_writer_text(text);
}

static spawned_ids spawned_by(const cw_timeline *timeline, const cw_world *world) {
    static const cw_names none;
    spawned_ids spawned = {.listed = timeline ? &timeline->spawned_ids : &none};
    for (size_t index = 0; timeline && index < timeline->count; index++) {
        const cw_timeline_entry *entry = &timeline->entries[index];
        if (entry->kind == CW_TIMELINE_SPAWN && !entry->ids && spawned.last_number == 0) {
            spawned.last_number = (double)cw_world_agent_count(world) +
                                  cw_timeline_spawns(timeline, INT64_MAX / 2,
                                                     cw_world_get_settings(world)->tick_rate);
        }
    }
    return spawned;
}

static bool is_spawned(spawned_ids *spawned, const char *id) {
    bool digits = *id >= '1' && *id <= '9' && id[strspn(id, "0123456789")] == '\0';
    return cw_names_find(spawned->listed, id) != CW_NONE ||
           (digits && (double)strtoll(id, NULL, 10) <= spawned->last_number);
}

static void fail_never_spawned(const cw_world *world, const spawned_ids *spawned, const char *id,
                               cw_error *error) {
    cw_nearest nearest = {.wanted = id};
    cw_handle agent = 0;
    for (uint64_t cursor = 0; (agent = cw_agents_next(world, &cursor));) {
        const char *text = cw_agent_id(world, agent).text;
        if (text) {
            cw_nearest_offer(&nearest, text);
        }
    }
    for (size_t index = 0; index < spawned->listed->count; index++) {
        cw_nearest_offer(&nearest, spawned->listed->items[index]);
    }
    cw_fail(error, CW_NOT_FOUND, "the scenario never spawns the agent '%s'", id);
    if (nearest.best) {
        cw_fail(error, CW_NOT_FOUND, "%s; did you mean '%s'?", error->message, nearest.best);
    }
}

bool cw_check_spawned(const cw_world *world, const cw_timeline *timeline, const cJSON *id,
                      cw_error *error) {
    if (cw_agent_named(world, id)) {
        return true;
    }
    spawned_ids spawned = spawned_by(timeline, world);
    const char *text = text_of(id, &spawned.text);
    bool known = is_spawned(&spawned, text);
    if (!known) {
        fail_never_spawned(world, &spawned, text, error);
    }
    cw_writer_free(&spawned.text);
    return known;
}

void cw_forward_ids_settle(const cw_forward_ids *ids, cw_command_context context,
                           cw_timeline *timeline, bool (*fail)(void *user, const cw_error *error),
                           void *user) {
    enum { MOST_ERRORS = 100 }; // each looks at every agent for a near id
    spawned_ids spawned = spawned_by(timeline, context.world);
    cJSON *later = cw_json_new(context.arena, cJSON_Array);
    size_t errors = 0;
    for (size_t index = 0; index < ids->count && errors < MOST_ERRORS; index++) {
        const cw_forward_id *id = &ids->items[index];
        const char *text = text_of(id->value, &spawned.text);
        if (cw_agent_named(context.world, id->value)) {
            cw_reference_resolve(context.world, id->reference);
        } else if (!is_spawned(&spawned, text)) {
            cw_error error;
            fail_never_spawned(context.world, &spawned, text, &error);
            cw_fail_within(&error, "%s.%s", id->place, id->value->string);
            errors = fail(user, &error) ? errors + 1 : MOST_ERRORS;
        } else if (id->reference) {
            cw_json_insert(later, NULL, NULL, cw_json_copy(context.arena, id->reference));
        }
    }
    if (later->child) {
        cw_timeline_keep_references(timeline, later);
    }
    cw_writer_free(&spawned.text);
}
