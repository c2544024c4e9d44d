#include "world/store/agent/history.h"

enum { KINDS = CW_HISTORY_PLAN_FAILED + 1 };

static uint64_t larger(uint64_t left, uint64_t right) {
    return left > right ? left : right;
}

static uint32_t cause_count(const cw_brain *brain) {
    return CW_CAUSE_FIRST_EVENT + brain->event_count + brain->texts.count;
}

cw_history_shape cw_history_shape_of(const cw_brain *brain, uint32_t length) {
    cw_history_shape shape = {
        .tasks = larger(brain->machine_count, larger(brain->utility_count, brain->goal_count)),
        .subjects = 1,
        .causes = brain->machine_count ? cause_count(brain) : 1};
    for (uint32_t machine = 0; machine < brain->machine_count; machine++) {
        shape.subjects = larger(shape.subjects, brain->machines[machine].state_count + 1);
    }
    for (uint32_t utility = 0; utility < brain->utility_count; utility++) {
        shape.subjects = larger(shape.subjects, brain->utilities[utility].option_count + 1);
    }
    double codes = KINDS * (double)shape.tasks * (double)(shape.subjects * shape.subjects) *
                   (double)shape.causes;
    shape.length = shape.tasks && codes < 0x1p64 ? length : 0;
    shape.narrow = codes <= 0x1p16;
    shape.entry_bytes = CW_LANES * (sizeof(uint32_t) + (shape.narrow ? 2 : 8));
    return shape;
}

const char *cw_cause_name(const cw_brain *brain, uint32_t cause) {
    static const char *const names[CW_CAUSE_FIRST_EVENT] = {"initial", "when", "else",
                                                            "goto",    "next", "request"};
    if (cause < CW_CAUSE_FIRST_EVENT) {
        return names[cause];
    }
    cause -= CW_CAUSE_FIRST_EVENT;
    return cause < brain->event_count ? brain->events[cause].name
                                      : brain->texts.names[cause - brain->event_count];
}

static bool moves_within(const cw_history_entry *record, uint32_t count) {
    return record->to < count && (record->from == CW_NONE || record->from < count);
}

bool cw_history_entry_is_sound(const cw_brain *brain, const cw_history_entry *record) {
    if (record->kind == CW_HISTORY_STATE) {
        return record->task < brain->machine_count && record->cause < cause_count(brain) &&
               moves_within(record, brain->machines[record->task].state_count);
    }
    if (record->kind == CW_HISTORY_CHOICE) {
        return record->task < brain->utility_count && !record->cause &&
               moves_within(record, brain->utilities[record->task].option_count);
    }
    return record->task < brain->goal_count && !record->cause && record->from == CW_NONE &&
           record->to == CW_NONE;
}

// An agent's entries lie together: all of its ticks, then all of its codes.
static uint32_t *ticks_of(const cw_block *block, uint32_t lane) {
    return (uint32_t *)block->history + (size_t)lane * block->table->history.length;
}

static void *codes_of(const cw_block *block, uint32_t lane) {
    const cw_history_shape *shape = &block->table->history;
    size_t before = CW_LANES * sizeof(uint32_t) + (size_t)lane * (shape->narrow ? 2 : 8);
    return block->history + before * shape->length;
}

static uint32_t next_place(const cw_block *block, uint32_t lane) {
    uint32_t count = block->thoughts->history_count[lane];
    return count < block->table->history.length ? count : count - block->table->history.length;
}

void cw_history_prefetch(const cw_block *block, uint32_t lane) {
    if (block->history) {
        size_t place = next_place(block, lane);
        cw_prefetch(ticks_of(block, lane) + place);
        cw_prefetch((char *)codes_of(block, lane) + place * (block->table->history.narrow ? 2 : 8));
    }
}

void cw_history_append(cw_block *block, uint32_t lane, cw_history_entry record) {
    const cw_history_shape *shape = &block->table->history;
    if (!shape->length) {
        return;
    }
    uint64_t code = record.cause;
    code = code * shape->subjects + (uint32_t)(record.to + 1);
    code = code * shape->subjects + (uint32_t)(record.from + 1);
    code = (code * shape->tasks + record.task) * KINDS + record.kind;
    // Once the ring is full, the count goes round between one and two lengths.
    uint32_t *count = &block->thoughts->history_count[lane];
    uint32_t place = next_place(block, lane);
    *count = *count + 1 == 2 * shape->length ? shape->length : *count + 1;
    ticks_of(block, lane)[place] = (uint32_t)record.tick;
    if (shape->narrow) {
        ((uint16_t *)codes_of(block, lane))[place] = (uint16_t)code;
    } else {
        ((uint64_t *)codes_of(block, lane))[place] = code;
    }
}

void cw_history_record(cw_worker *worker, cw_history_entry record) {
    record.tick = worker->world->tick + (worker->stage == CW_STAGE_REQUEST);
    cw_history_append(worker->block, worker->lane, record);
}

uint32_t cw_history_count(const cw_block *block, uint32_t lane) {
    uint32_t length = block->table->history.length;
    uint32_t count = length ? block->thoughts->history_count[lane] : 0;
    return count < length ? count : length;
}

static uint32_t take_digit(uint64_t *code, uint64_t radix) {
    uint32_t digit = (uint32_t)(*code % radix);
    *code /= radix;
    return digit;
}

cw_history_entry cw_history_at(const cw_block *block, uint32_t lane, uint32_t index) {
    const cw_history_shape *shape = &block->table->history;
    uint32_t count = block->thoughts->history_count[lane];
    uint32_t place = count < shape->length ? index : (count + index) % shape->length;
    uint64_t code = shape->narrow ? ((const uint16_t *)codes_of(block, lane))[place]
                                  : ((const uint64_t *)codes_of(block, lane))[place];
    int64_t latest = block->table->world->tick + 1;
    cw_history_entry record = {.tick = latest -
                                       (uint32_t)((uint32_t)latest - ticks_of(block, lane)[place])};
    record.kind = (cw_history_kind)take_digit(&code, KINDS);
    record.task = take_digit(&code, shape->tasks);
    record.from = take_digit(&code, shape->subjects) - 1;
    record.to = take_digit(&code, shape->subjects) - 1;
    record.cause = (uint32_t)code;
    return record;
}

static cw_history_report spell_out(const cw_brain *brain, cw_history_entry record) {
    cw_history_report entry = {.kind = record.kind, .tick = record.tick};
    bool has_origin = record.from != CW_NONE;
    if (record.kind == CW_HISTORY_STATE) {
        const cw_machine *machine = &brain->machines[record.task];
        entry.task = machine->name;
        entry.from = has_origin ? machine->states[record.from].name : NULL;
        entry.to = machine->states[record.to].name;
        entry.cause = cw_cause_name(brain, record.cause);
    } else if (record.kind == CW_HISTORY_CHOICE) {
        const cw_utility *utility = &brain->utilities[record.task];
        entry.task = utility->name;
        entry.from = has_origin ? utility->options[record.from].name : NULL;
        entry.to = utility->options[record.to].name;
    } else {
        entry.task = brain->goals[record.task].name;
    }
    return entry;
}

const cw_history_report *cw_agent_history(const cw_world *world, cw_handle agent, cw_arena *arena,
                                          uint32_t *count) {
    const cw_slot *slot = cw_living(world, agent);
    *count = cw_history_count(slot->block, slot->lane);
    cw_history_report *entries = CW_NEW(arena, cw_history_report, *count);
    for (uint32_t index = 0; index < *count; index++) {
        entries[index] =
            spell_out(slot->block->table->brain, cw_history_at(slot->block, slot->lane, index));
    }
    return entries;
}
