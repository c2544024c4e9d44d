// An agent's sparse state: one row of `kinds` describes each kind of item.
#include "world/store/sparse_state.h"
#include "world/parts/part.h"
#include "world/tasks/goal_failures.h"

#include <assert.h>
#include <string.h>

typedef enum { A_GOAL = 1, AN_ACTION, A_UTILITY, AN_EVENT, A_QUERY } subject_kind;

typedef struct {
    subject_kind subject;
    // Codes what the item holds besides its kind, subject, detail and tick. May be NULL.
    void (*code)(cw_codec *codec, const cw_table *table, cw_sparse_item *item);
    // Brings that to the brain's next version; false drops the item. NULL keeps it as it is.
    bool (*migrate)(const cw_name_map *map, cw_sparse_item *item, uint32_t new_subject);
} item_kind;

static void code_failure(cw_codec *codec, const cw_table *table, cw_sparse_item *item) {
    uint32_t planner = cw_failure_planner(item);
    bool known = planner == CW_UNSET || planner < table->brain->planner_count;
    cw_codec_require(codec, known && cw_table_pursues(table, planner, item->subject));
    CW_CODE(cw_code_bits, codec, item->failure.retry_digest);
    CW_CODE(cw_code_word, codec, item->failure.reasons);
    CW_CODE(cw_code_number, codec, item->failure.status, CW_PLAN_BUDGET);
    if (codec->version >= 2) {
        CW_CODE(cw_code_bool, codec, item->failure.in_background);
    }
}

static void code_priority(cw_codec *codec, const cw_table *table, cw_sparse_item *item) {
    (void)table;
    CW_CODE(cw_code_real, codec, item->value.number);
}

static void code_bias(cw_codec *codec, const cw_table *table, cw_sparse_item *item) {
    cw_codec_require(codec, item->detail < table->brain->utilities[item->subject].option_count);
    CW_CODE(cw_code_real, codec, item->bias.amount);
    CW_CODE(cw_code_real, codec, item->bias.seconds);
}

static void code_item_value(cw_codec *codec, cw_type type, cw_sparse_item *item) {
    cw_value value = cw_code_value(codec, type, item->value);
    if (codec->reading) {
        item->value = value;
    }
}

static void code_field(cw_codec *codec, const cw_table *table, cw_sparse_item *item) {
    const cw_event_type *event = &table->brain->events[item->subject];
    if (cw_codec_require(codec, item->detail < event->field_count)) {
        code_item_value(codec, event->fields[item->detail].fact.type, item);
    }
}

static void code_result(cw_codec *codec, const cw_table *table, cw_sparse_item *item) {
    cw_codec_require(codec, item->detail <= table->brain->queries[item->subject].value_count);
    code_item_value(codec, table->brain->queries[item->subject].type, item);
}

static void code_failed_target(cw_codec *codec, const cw_table *table, cw_sparse_item *item) {
    const cw_action *action = &table->brain->actions[item->subject];
    if (cw_codec_require(codec, codec->version >= 2 && action->has_target)) {
        code_item_value(codec, action->target_type, item);
    }
}

// A changed action may succeed where the old one failed.
static bool migrate_failed_target(const cw_name_map *map, cw_sparse_item *item,
                                  uint32_t new_subject) {
    return map->from->actions[item->subject].fingerprint ==
           map->to->actions[new_subject].fingerprint;
}

// What was learnt by searching or querying may not hold under another version.
static bool drop(const cw_name_map *map, cw_sparse_item *item, uint32_t new_subject) {
    (void)map;
    (void)item;
    (void)new_subject;
    return false;
}

static bool migrate_bias(const cw_name_map *map, cw_sparse_item *item, uint32_t new_subject) {
    (void)new_subject;
    item->detail = map->options[item->subject][item->detail];
    return item->detail != CW_NONE;
}

static bool migrate_field(const cw_name_map *map, cw_sparse_item *item, uint32_t new_subject) {
    const cw_fact *old = &map->from->events[item->subject].fields[item->detail].fact;
    const cw_event_type *type = &map->to->events[new_subject];
    for (item->detail = 0; item->detail < type->field_count; item->detail++) {
        const cw_fact *field = &type->fields[item->detail].fact;
        if (strcmp(field->name, old->name) == 0) {
            return cw_value_translate(old->type, field, &item->value);
        }
    }
    return false;
}

static void code_held(cw_codec *codec, const cw_table *table, cw_sparse_item *item) {
    cw_codec_require(codec, item->detail < table->brain->machine_count);
}

static void code_held_field(cw_codec *codec, const cw_table *table, cw_sparse_item *item) {
    const cw_event_type *event = &table->brain->events[item->subject];
    uint32_t field = item->detail % CW_MOST_HELD_FIELDS;
    if (cw_codec_require(codec, field < event->field_count && item->detail / CW_MOST_HELD_FIELDS <
                                                                  table->brain->machine_count)) {
        code_item_value(codec, event->fields[field].fact.type, item);
    }
}

// The machine, if the next version still has it and it can hold an event; otherwise CW_NONE.
static uint32_t map_holder(const cw_name_map *map, uint32_t machine) {
    uint32_t mapped = cw_map_task(map, CW_TASK_MACHINE, machine);
    return mapped != CW_NONE && map->to->machines[mapped].has_waiting_transitions ? mapped
                                                                                  : CW_NONE;
}

static bool migrate_held(const cw_name_map *map, cw_sparse_item *item, uint32_t new_subject) {
    (void)new_subject;
    item->detail = map_holder(map, item->detail);
    return item->detail != CW_NONE;
}

static bool migrate_held_field(const cw_name_map *map, cw_sparse_item *item, uint32_t new_subject) {
    uint32_t machine = map_holder(map, item->detail / CW_MOST_HELD_FIELDS);
    item->detail %= CW_MOST_HELD_FIELDS;
    if (machine == CW_NONE || !migrate_field(map, item, new_subject)) {
        return false;
    }
    item->detail = cw_held_detail(machine, item->detail);
    return true;
}

static const item_kind kinds[CW_SPARSE_KINDS] = {
    [CW_BAN_GOAL] = {.subject = A_GOAL},
    [CW_FORCE_GOAL] = {.subject = A_GOAL},
    [CW_WAIVE_REQUIRES] = {.subject = AN_ACTION},
    [CW_DISABLE_ACTION] = {.subject = AN_ACTION},
    [CW_SPARSE_RESTING] = {.subject = AN_ACTION},
    [CW_SPARSE_NO_PLAN] = {A_GOAL, code_failure, drop},
    [CW_SPARSE_PRIORITY] = {A_GOAL, code_priority, NULL},
    [CW_SPARSE_BIAS] = {A_UTILITY, code_bias, migrate_bias},
    [CW_SPARSE_EVENT] = {.subject = AN_EVENT},
    [CW_SPARSE_FIELD] = {AN_EVENT, code_field, migrate_field},
    [CW_SPARSE_CACHE] = {A_QUERY, NULL, drop},
    [CW_SPARSE_RESULT] = {A_QUERY, code_result, drop},
    [CW_SPARSE_HELD] = {AN_EVENT, code_held, migrate_held},
    [CW_SPARSE_HELD_FIELD] = {AN_EVENT, code_held_field, migrate_held_field},
    [CW_SPARSE_FAILED_TARGET] = {AN_ACTION, code_failed_target, migrate_failed_target},
};

static uint32_t subject_count(const cw_brain *brain, subject_kind subject) {
    switch (subject) {
    case A_GOAL:
        return brain->goal_count;
    case AN_ACTION:
        return brain->variant_count;
    case A_UTILITY:
        return brain->utility_count;
    case AN_EVENT:
        return brain->event_count;
    case A_QUERY:
        return brain->query_count;
    }
    assert(!"every kind of item has a row");
    return 0;
}

static uint32_t map_subject(const cw_name_map *map, const cw_sparse_item *item) {
    switch (kinds[item->kind].subject) {
    case A_GOAL:
        return cw_map_task(map, CW_TASK_GOAL, item->subject);
    case AN_ACTION:
        return cw_map_action(map, item->subject);
    case A_UTILITY:
        return cw_map_task(map, CW_TASK_UTILITY, item->subject);
    case AN_EVENT:
        return map->events[item->subject];
    case A_QUERY:
        break;
    }
    return CW_NONE;
}

static bool is_used(const cw_table *table) {
    return table->thinks;
}

static void code_item(cw_codec *codec, const cw_table *table, cw_sparse_item *item) {
    CW_CODE(cw_code_number, codec, item->kind, CW_SPARSE_KINDS - 1);
    CW_CODE(cw_code_number, codec, item->subject, UINT16_MAX);
    CW_CODE(cw_code_number, codec, item->detail, INT32_MAX);
    CW_CODE(cw_code_future, codec, item->tick);
    const item_kind *kind = &kinds[item->kind];
    if (cw_codec_require(codec, item->subject < subject_count(table->brain, kind->subject)) &&
        kind->code) {
        kind->code(codec, table, item);
    }
}

static void code(cw_codec *codec, cw_block *block, uint32_t lane) {
    cw_sparse_state *sparse = block->thoughts->sparse[lane];
    size_t count = cw_code_count(codec, sparse ? sparse->count : 0);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        code_item(codec, block->table,
                  sparse ? &sparse->items[index] : cw_sparse_add(block, lane, 0, 0, 0));
    }
}

static void migrate(const cw_migration *move) {
    const cw_sparse_state *sparse = move->old->thoughts->sparse[move->old_lane];
    for (uint32_t index = 0; sparse && index < sparse->count; index++) {
        cw_sparse_item item = sparse->items[index];
        const item_kind *kind = &kinds[item.kind];
        uint32_t subject = map_subject(move->map, &item);
        if (subject != CW_NONE && (!kind->migrate || kind->migrate(move->map, &item, subject))) {
            item.subject = (uint16_t)subject;
            *cw_sparse_add(move->block, move->lane, item.kind, subject, item.detail) = item;
        }
    }
}

static const char *validate(const cw_block *block, uint32_t lane) {
    const cw_sparse_state *sparse = block->thoughts->sparse[lane];
    if (cw_has_lane(block->has_sparse, lane) != (sparse && sparse->count)) {
        return "the mask of sparse state disagrees with the lists";
    }
    return NULL;
}

static size_t records(const cw_block *block, uint32_t lane) {
    return block->thoughts->sparse[lane] != NULL;
}

static void copy(cw_block *block, cw_arena *arena) {
    CW_EACH_LANE (lane, block->alive) {
        cw_sparse_state **sparse = &block->thoughts->sparse[lane];
        if (*sparse) {
            size_t bytes = sizeof **sparse + (*sparse)->count * sizeof(cw_sparse_item);
            *sparse = cw_arena_copy(arena, *sparse, bytes);
        }
    }
}

const cw_part cw_sparse_part = {
    .is_used = is_used,
    .release = cw_sparse_clear,
    .code = code,
    .copy = copy,
    .migrate = migrate,
    .validate = validate,
    .records = records,
};
