#include "world/brains/migrate_row.h"

#include "world/eval/messages.h"
#include "world/store/history.h"
#include "world/store/sparse_state.h"

#include <string.h>

typedef struct {
    const cw_renames *renames;
    const cw_block *old;
    cw_block *block;
    uint32_t old_lane, lane;
} move;

static void carry_timer(const move *at, uint32_t old_timer, const uint32_t *timers, uint32_t twin) {
    if (old_timer != CW_NONE && twin != CW_NONE && timers[twin] != CW_NONE) {
        at->block->timers[timers[twin]].lane[at->lane] =
            at->old->timers[old_timer].lane[at->old_lane];
    }
}

static void carry_timers(const move *at) {
    const cw_table *old = at->old->table;
    const cw_table *table = at->block->table;
    for (uint32_t sensor = 0; sensor < old->brain->sensor_count; sensor++) {
        carry_timer(at, old->sensor_timers[sensor], table->sensor_timers,
                    at->renames->sensors[sensor]);
    }
    for (uint32_t task = 0; task < old->brain->task_count; task++) {
        carry_timer(at, old->task_timers[task], table->task_timers, at->renames->tasks[task]);
    }
    for (uint32_t machine = 0; machine < old->brain->machine_count; machine++) {
        carry_timer(at, old->visit_timers[machine], table->visit_timers,
                    cw_renamed(at->renames, CW_TASK_MACHINE, machine));
    }
}

static void carry_machines(const move *at) {
    for (uint32_t machine = 0; machine < at->renames->from->machine_count; machine++) {
        const cw_machine_columns *old = &at->old->machines[machine];
        if (cw_has_lane(old->active, at->old_lane)) {
            cw_machine_columns *columns =
                &at->block->machines[cw_renamed(at->renames, CW_TASK_MACHINE, machine)];
            columns->state[at->lane] =
                (uint16_t)at->renames->states[machine][old->state[at->old_lane]];
            columns->entered.lane[at->lane] = old->entered.lane[at->old_lane];
            columns->active |= cw_lane_bit(at->lane);
        }
    }
}

static void carry_utility(const move *at, uint32_t utility, uint32_t twin) {
    const uint32_t *options = at->renames->options[utility];
    const cw_choice_columns *old = &at->old->choices[utility];
    cw_choice_columns *columns = &at->block->choices[twin];
    if (cw_has_lane(old->active, at->old_lane)) {
        columns->option[at->lane] = (uint16_t)options[old->option[at->old_lane]];
        columns->score[at->lane] = old->score[at->old_lane];
        columns->started.lane[at->lane] = old->started.lane[at->old_lane];
        columns->active |= cw_lane_bit(at->lane);
    }
    for (uint32_t option = 0; option < at->renames->from->utilities[utility].option_count;
         option++) {
        uint32_t from = at->old->table->utilities[utility].penalties[option];
        uint32_t to = options[option] == CW_NONE
                          ? CW_NONE
                          : at->block->table->utilities[twin].penalties[options[option]];
        if (from != CW_NONE && to != CW_NONE) {
            const cw_penalty_columns *penalty = &at->old->penalties[from];
            at->block->penalties[to].amount[at->lane] = penalty->amount[at->old_lane];
            at->block->penalties[to].since.lane[at->lane] = penalty->since.lane[at->old_lane];
        }
    }
}

static void carry_choices(const move *at) {
    const cw_brain *old = at->renames->from;
    const cw_brain *brain = at->renames->to;
    for (uint32_t utility = 0; utility < old->utility_count; utility++) {
        uint32_t twin = cw_renamed(at->renames, CW_TASK_UTILITY, utility);
        if (twin != CW_NONE) {
            carry_utility(at, utility, twin);
        }
    }
    for (uint32_t local = old->first_binding; local < old->local_count; local++) {
        uint32_t twin = at->renames->locals[local];
        if (twin == CW_NONE || twin < brain->first_binding) {
            continue;
        }
        cw_fact any = {.type = brain->locals[twin].type, .min = -DBL_MAX, .max = DBL_MAX};
        cw_value value = cw_binding_load(at->old, at->old_lane, local);
        if (cw_value_translate(old->locals[local].type, &any, &value)) {
            cw_binding_store(at->block, at->lane, twin, value);
        }
    }
}

static void carry_action(const move *at) {
    const cw_action_columns *old = at->old->actions;
    if (!old || old->action[at->old_lane] == CW_UNSET) {
        return;
    }
    cw_block *block = at->block;
    cw_action_columns *columns = block->actions;
    uint32_t from = at->old_lane;
    uint32_t lane = at->lane;
    columns->action[lane] = (uint16_t)cw_renamed(at->renames, CW_TASK_ACTION, old->action[from]);
    columns->outcome[lane] = old->outcome[from];
    columns->epoch[lane] = old->epoch[from];
    columns->duration[lane] = old->duration[from];
    columns->timeout[lane] = old->timeout[from];
    columns->started[lane] = old->started[from];
    columns->deadline[lane] = old->deadline[from];
    cw_set_lane(&block->running, lane, cw_has_lane(at->old->running, from));
    cw_set_lane(&block->walking, lane, cw_has_lane(at->old->walking, from));
    cw_set_lane(&block->finishing, lane, cw_has_lane(at->old->finishing, from));
    block->next_deadline = 0;
    if (block->aims) {
        block->aims->target[lane] = at->old->aims ? at->old->aims->target[from] : 0;
    }
    if (block->aims && at->old->aims) {
        block->aims->destination[lane] = at->old->aims->destination[from];
        block->aims->range[lane] = at->old->aims->range[from];
    }
}

// The plan stays behind: the new version may have a cheaper one, or none.
static void carry_pursuit(const move *at) {
    if (!at->old->pursuits || !at->block->pursuits) {
        return;
    }
    const cw_pursuit *old = &at->old->pursuits[at->old_lane];
    cw_pursuit *pursuit = &at->block->pursuits[at->lane];
    pursuit->flags = old->flags & (CW_PURSUIT_ACTIVATED | CW_PURSUIT_QUEUED);
    if (old->goal != CW_UNSET) {
        pursuit->flags |= CW_PURSUIT_FORCED;
        pursuit->goal = (uint16_t)cw_renamed(at->renames, CW_TASK_GOAL, old->goal);
        if (old->planner != CW_UNSET) {
            pursuit->planner = (uint16_t)cw_renamed(at->renames, CW_TASK_PLANNER, old->planner);
        }
    }
}

static bool rename_field(const cw_renames *renames, cw_note *note, uint32_t event) {
    const cw_fact *old = &renames->from->events[note->subject].fields[note->detail].fact;
    const cw_event_type *type = &renames->to->events[event];
    for (note->detail = 0; note->detail < type->field_count; note->detail++) {
        const cw_fact *field = &type->fields[note->detail].fact;
        if (strcmp(field->name, old->name) == 0) {
            return cw_value_translate(old->type, field, &note->value);
        }
    }
    return false;
}

// CW_NONE for a note to drop: what was learnt by searching or querying may no longer hold.
static uint32_t rename_note(const cw_renames *renames, cw_note *note) {
    switch (note->kind) {
    case CW_BAN_GOAL:
    case CW_FORCE_GOAL:
    case CW_NOTE_PRIORITY:
        return cw_renamed(renames, CW_TASK_GOAL, note->subject);
    case CW_WAIVE_REQUIRES:
    case CW_DISABLE_ACTION:
    case CW_NOTE_RESTING:
        return cw_renamed(renames, CW_TASK_ACTION, note->subject);
    case CW_NOTE_BIAS:
        note->detail = renames->options[note->subject][note->detail];
        return note->detail == CW_NONE ? CW_NONE
                                       : cw_renamed(renames, CW_TASK_UTILITY, note->subject);
    case CW_NOTE_EVENT:
        return renames->events[note->subject];
    case CW_NOTE_FIELD: {
        uint32_t event = renames->events[note->subject];
        return event != CW_NONE && rename_field(renames, note, event) ? event : CW_NONE;
    }
    default:
        return CW_NONE;
    }
}

static void carry_notes(const move *at) {
    const cw_notes *notes = at->old->thoughts->notes[at->old_lane];
    for (uint32_t index = 0; notes && index < notes->count; index++) {
        cw_note note = notes->items[index];
        uint32_t subject = rename_note(at->renames, &note);
        if (subject != CW_NONE) {
            note.subject = (uint16_t)subject;
            *cw_note_add(at->block, at->lane, note.kind, subject, note.detail) = note;
        }
    }
}

static uint32_t rename_cause(const cw_renames *renames, uint32_t cause) {
    if (cause < CW_CAUSE_FIRST_EVENT) {
        return cause;
    }
    cause -= CW_CAUSE_FIRST_EVENT;
    bool is_event = cause < renames->from->event_count;
    uint32_t twin =
        is_event ? renames->events[cause] : renames->texts[cause - renames->from->event_count];
    return twin == CW_NONE
               ? CW_CAUSE_WHEN
               : CW_CAUSE_FIRST_EVENT + (is_event ? 0 : renames->to->event_count) + twin;
}

// False for a record that names something gone.
static bool rename_record(const cw_renames *renames, cw_record *record) {
    bool is_state = record->kind == CW_HISTORY_STATE;
    if (!is_state && record->kind != CW_HISTORY_CHOICE) {
        record->task = cw_renamed(renames, CW_TASK_GOAL, record->task);
        return record->task != CW_NONE;
    }
    const uint32_t *members = (is_state ? renames->states : renames->options)[record->task];
    bool has_origin = record->from != CW_NONE;
    record->task = cw_renamed(renames, is_state ? CW_TASK_MACHINE : CW_TASK_UTILITY, record->task);
    record->from = has_origin ? members[record->from] : CW_NONE;
    record->to = members[record->to];
    record->cause = rename_cause(renames, record->cause);
    return record->to != CW_NONE && has_origin == (record->from != CW_NONE);
}

void cw_carry_over(const cw_renames *renames, const cw_slot *from, const cw_slot *to) {
    move at = {renames, from->block, to->block, from->lane, to->lane};
    if (!at.old->thoughts || !at.block->thoughts) {
        return;
    }
    at.block->thoughts->thought.lane[at.lane] = at.old->thoughts->thought.lane[at.old_lane];
    at.block->thoughts->draws[at.lane] = at.old->thoughts->draws[at.old_lane];
    carry_timers(&at);
    carry_machines(&at);
    carry_choices(&at);
    carry_action(&at);
    carry_pursuit(&at);
    carry_notes(&at);
    for (uint32_t index = 0; index < cw_history_count(at.old, at.old_lane); index++) {
        cw_record record = cw_history_at(at.old, at.old_lane, index);
        if (rename_record(renames, &record)) {
            cw_history_append(at.block, at.lane, record);
        }
    }
}
