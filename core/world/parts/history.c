// An agent's ring of recent changes.
#include "world/store/agent/history.h"
#include "world/parts/part.h"

static size_t size(const cw_table *table) {
    return (size_t)table->history.length * table->history.entry_bytes;
}

static void reset(cw_block *block, uint32_t lane) {
    block->thoughts->history_count[lane] = 0;
}

static cw_history_entry code_entry(cw_codec *codec, cw_history_entry entry) {
    entry.kind = (cw_history_kind)cw_code_number(codec, entry.kind, CW_HISTORY_PLAN_FAILED);
    entry.tick = cw_code_past(codec, entry.tick);
    entry.task = (uint32_t)cw_code_number(codec, entry.task, UINT16_MAX);
    entry.from = cw_code_optional(codec, entry.from, UINT16_MAX);
    entry.to = cw_code_optional(codec, entry.to, UINT16_MAX);
    entry.cause = cw_code_word(codec, entry.cause);
    return entry;
}

static void code(cw_codec *codec, cw_block *block, uint32_t lane) {
    size_t count = cw_code_count(codec, cw_history_count(block, lane));
    for (uint32_t index = 0; index < count && !codec->failed; index++) {
        cw_history_entry entry = code_entry(
            codec, codec->reading ? (cw_history_entry){0} : cw_history_at(block, lane, index));
        if (codec->reading &&
            cw_codec_require(codec, cw_history_entry_is_sound(block->table->brain, &entry))) {
            cw_history_append(block, lane, entry);
        }
    }
}

static uint32_t migrate_cause(const cw_name_map *map, uint32_t cause) {
    if (cause < CW_CAUSE_FIRST_EVENT) {
        return cause;
    }
    cause -= CW_CAUSE_FIRST_EVENT;
    bool is_event = cause < map->from->event_count;
    uint32_t mapped = is_event ? map->events[cause] : map->texts[cause - map->from->event_count];
    return mapped == CW_NONE
               ? CW_CAUSE_WHEN
               : CW_CAUSE_FIRST_EVENT + (is_event ? 0 : map->to->event_count) + mapped;
}

// False for an entry that names something gone.
static bool migrate_entry(const cw_name_map *map, cw_history_entry *entry) {
    bool is_state = entry->kind == CW_HISTORY_STATE;
    if (!is_state && entry->kind != CW_HISTORY_CHOICE) {
        entry->task = cw_map_task(map, CW_TASK_GOAL, entry->task);
        return entry->task != CW_NONE;
    }
    const uint32_t *members = (is_state ? map->states : map->options)[entry->task];
    bool has_origin = entry->from != CW_NONE;
    entry->task = cw_map_task(map, is_state ? CW_TASK_MACHINE : CW_TASK_UTILITY, entry->task);
    entry->from = has_origin ? members[entry->from] : CW_NONE;
    entry->to = members[entry->to];
    entry->cause = migrate_cause(map, entry->cause);
    return entry->to != CW_NONE && has_origin == (entry->from != CW_NONE);
}

static void migrate(const cw_migration *move) {
    for (uint32_t index = 0; index < cw_history_count(move->old, move->old_lane); index++) {
        cw_history_entry entry = cw_history_at(move->old, move->old_lane, index);
        if (migrate_entry(move->map, &entry)) {
            cw_history_append(move->block, move->lane, entry);
        }
    }
}

// The count is in the stream even when the world keeps no history.
static bool is_used(const cw_table *table) {
    return table->thinks;
}

const cw_part cw_history_part = {
    .size = size,
    .is_used = is_used,
    .placement = CW_PLACE_APART,
    .reset = reset,
    .code = code,
    .migrate = migrate,
};
