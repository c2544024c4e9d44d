// An agent's recent changes.
#include "world/store/agent/history.h"
#include "machine/machine.h"
#include "world/parts/part.h"

#include <string.h>

static void reset(cw_block *block, uint32_t lane) {
    block->thoughts->history_end[lane] = 0;
}

static float code_score(cw_codec *codec, float score) {
    uint32_t bits = 0;
    memcpy(&bits, &score, sizeof bits);
    bits = (uint32_t)cw_code_number(codec, bits >> 8, UINT32_MAX >> 8) << 8;
    memcpy(&score, &bits, sizeof score);
    return score;
}

static void code_action(cw_codec *codec, cw_history_entry *entry) {
    entry->result = (cw_result)cw_code_number(codec, entry->result, CW_TIMEOUT);
    entry->duration = cw_code_word(codec, entry->duration);
    entry->aim = (cw_history_aim)cw_code_number(codec, entry->aim, CW_AIMED_AT_POINT);
    if (entry->aim == CW_AIMED_AT_AGENT) {
        entry->target = cw_code_handle(codec, entry->target);
    } else if (entry->aim == CW_AIMED_AT_POINT) {
        entry->position = cw_code_vector(codec, entry->position);
    }
}

static void code_details(cw_codec *codec, cw_history_entry *entry) {
    entry->repeats = cw_code_word(codec, entry->repeats);
    entry->span = entry->repeats ? cw_code_word(codec, entry->span) : 0;
    if (entry->kind == CW_HISTORY_STATE) {
        entry->transition = cw_code_optional(codec, entry->transition, CW_NONE);
    } else if (entry->kind == CW_HISTORY_CHOICE) {
        entry->score = code_score(codec, entry->score);
        entry->rival = cw_code_optional(codec, entry->rival, UINT16_MAX);
        entry->rival_score = entry->rival == CW_NONE ? 0 : code_score(codec, entry->rival_score);
    } else if (entry->kind == CW_HISTORY_ACTION) {
        code_action(codec, entry);
    }
}

// Format 1 has no details, and `from`, `to` and `cause` in every kind.
static void code_entry(cw_codec *codec, cw_history_entry *entry) {
    bool detailed = codec->version >= 2;
    entry->kind = (cw_history_kind)cw_code_number(codec, entry->kind, CW_HISTORY_ACTION);
    entry->tick = cw_code_past(codec, entry->tick);
    entry->task = (uint32_t)cw_code_number(codec, entry->task, UINT16_MAX);
    if (!detailed || entry->kind == CW_HISTORY_STATE || entry->kind == CW_HISTORY_CHOICE) {
        entry->from = cw_code_optional(codec, entry->from, UINT16_MAX);
        entry->to = cw_code_optional(codec, entry->to, UINT16_MAX);
    }
    if (!detailed || entry->kind == CW_HISTORY_STATE) {
        entry->cause = cw_code_word(codec, entry->cause);
    }
    if (detailed) {
        code_details(codec, entry);
    }
}

static void code(cw_codec *codec, cw_block *block, uint32_t lane) {
    cw_history_cursor cursor = cw_history_open(block, lane);
    size_t count = cw_code_count(codec, cursor.left);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        cw_history_entry entry = codec->reading
                                     ? (cw_history_entry){.transition = CW_NONE, .rival = CW_NONE}
                                     : cw_history_next(&cursor);
        code_entry(codec, &entry);
        if (codec->reading &&
            cw_codec_require(codec, cw_history_entry_is_sound(block->table->brain, &entry))) {
            cw_history_append(block, lane, &entry);
        }
    }
}

static void copy(cw_block *block, cw_arena *arena) {
    if (block->history) {
        block->history =
            cw_arena_copy(arena, block->history, (size_t)CW_LANES * block->history_room);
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

static const char *condition_of(const cw_brain *brain, const cw_history_entry *entry,
                                cw_arena *arena) {
    bool has_one = entry->transition != CW_NONE && cw_history_entry_is_sound(brain, entry);
    const char *text =
        has_one ? cw_condition_text(arena, cw_machine_transition(&brain->machines[entry->task],
                                                                 entry->from, entry->transition)
                                               ->when)
                : NULL;
    return text ? text : "";
}

// Only if the transition in its place has the same condition.
static bool keeps_transition(const cw_name_map *map, const cw_history_entry *old,
                             const cw_history_entry *entry) {
    cw_arena arena = {0};
    const char *before = condition_of(map->from, old, &arena);
    bool same = *before && strcmp(before, condition_of(map->to, entry, &arena)) == 0;
    cw_arena_free(&arena);
    return same;
}

static bool migrate_move(const cw_name_map *map, cw_history_entry *entry) {
    const cw_history_entry old = *entry;
    bool is_state = old.kind == CW_HISTORY_STATE;
    const uint32_t *members = (is_state ? map->states : map->options)[old.task];
    entry->task = cw_map_task(map, is_state ? CW_TASK_MACHINE : CW_TASK_UTILITY, old.task);
    entry->from = old.from == CW_NONE ? CW_NONE : members[old.from];
    entry->to = members[old.to];
    if (is_state) {
        entry->cause = migrate_cause(map, old.cause);
        entry->transition = keeps_transition(map, &old, entry) ? old.transition : CW_NONE;
    } else if (old.rival != CW_NONE) {
        entry->rival = members[old.rival];
    }
    return entry->to != CW_NONE && (old.from == CW_NONE) == (entry->from == CW_NONE);
}

// False for an entry that names something gone.
static bool migrate_entry(const cw_name_map *map, cw_history_entry *entry) {
    if (entry->kind == CW_HISTORY_STATE || entry->kind == CW_HISTORY_CHOICE) {
        return migrate_move(map, entry);
    }
    entry->task = cw_map_task(map, entry->kind == CW_HISTORY_ACTION ? CW_TASK_ACTION : CW_TASK_GOAL,
                              entry->task);
    return entry->task != CW_NONE;
}

static void migrate(const cw_migration *move) {
    for (cw_history_cursor cursor = cw_history_open(move->old, move->old_lane); cursor.left;) {
        cw_history_entry entry = cw_history_next(&cursor);
        if (migrate_entry(move->map, &entry)) {
            cw_history_append(move->block, move->lane, &entry);
        }
    }
}

// The count is in the stream even when the world keeps no history.
static bool is_used(const cw_table *table) {
    return table->thinks;
}

const cw_part cw_history_part = {
    .is_used = is_used,
    .reset = reset,
    .code = code,
    .copy = copy,
    .migrate = migrate,
};
