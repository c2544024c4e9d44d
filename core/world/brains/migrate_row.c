#include "world/brains/migrate_row.h"

#include "world/eval/messages.h"
#include "world/store/history.h"
#include "world/store/sparse_state.h"

#include <string.h>

typedef struct {
    const cw_name_map *map;
    const cw_block *old;
    cw_block *block;
    uint32_t old_lane, lane;
} move;

static void migrate_timer(const move *at, uint32_t old_timer, const uint32_t *timers,
                          uint32_t mapped) {
    if (old_timer != CW_NONE && mapped != CW_NONE && timers[mapped] != CW_NONE) {
        at->block->timers[timers[mapped]].lane[at->lane] =
            at->old->timers[old_timer].lane[at->old_lane];
    }
}

static void migrate_timers(const move *at) {
    const cw_table *old = at->old->table;
    const cw_table *table = at->block->table;
    for (uint32_t sensor = 0; sensor < old->brain->sensor_count; sensor++) {
        migrate_timer(at, old->sensor_timers[sensor], table->sensor_timers,
                      at->map->sensors[sensor]);
    }
    for (uint32_t task = 0; task < old->brain->task_count; task++) {
        migrate_timer(at, old->task_timers[task], table->task_timers, at->map->tasks[task]);
    }
    for (uint32_t machine = 0; machine < old->brain->machine_count; machine++) {
        migrate_timer(at, old->visit_timers[machine], table->visit_timers,
                      cw_map_task(at->map, CW_TASK_MACHINE, machine));
    }
}

static void migrate_machines(const move *at) {
    for (uint32_t machine = 0; machine < at->map->from->machine_count; machine++) {
        const cw_machine_columns *old = &at->old->machines[machine];
        if (cw_has_lane(old->active, at->old_lane)) {
            cw_machine_columns *columns =
                &at->block->machines[cw_map_task(at->map, CW_TASK_MACHINE, machine)];
            columns->state[at->lane] = (uint16_t)at->map->states[machine][old->state[at->old_lane]];
            columns->entered.lane[at->lane] = old->entered.lane[at->old_lane];
            columns->active |= cw_lane_bit(at->lane);
        }
    }
}

static void migrate_utility(const move *at, uint32_t utility, uint32_t mapped) {
    const uint32_t *options = at->map->options[utility];
    const cw_choice_columns *old = &at->old->choices[utility];
    cw_choice_columns *columns = &at->block->choices[mapped];
    if (cw_has_lane(old->active, at->old_lane)) {
        columns->option[at->lane] = (uint16_t)options[old->option[at->old_lane]];
        columns->score[at->lane] = old->score[at->old_lane];
        columns->started.lane[at->lane] = old->started.lane[at->old_lane];
        columns->active |= cw_lane_bit(at->lane);
    }
    for (uint32_t option = 0; option < at->map->from->utilities[utility].option_count; option++) {
        uint32_t from = at->old->table->utilities[utility].penalties[option];
        uint32_t to = options[option] == CW_NONE
                          ? CW_NONE
                          : at->block->table->utilities[mapped].penalties[options[option]];
        if (from != CW_NONE && to != CW_NONE) {
            const cw_penalty_columns *penalty = &at->old->penalties[from];
            at->block->penalties[to].amount[at->lane] = penalty->amount[at->old_lane];
            at->block->penalties[to].since.lane[at->lane] = penalty->since.lane[at->old_lane];
        }
    }
}

static void migrate_choices(const move *at) {
    const cw_brain *old = at->map->from;
    const cw_brain *brain = at->map->to;
    for (uint32_t utility = 0; utility < old->utility_count; utility++) {
        uint32_t mapped = cw_map_task(at->map, CW_TASK_UTILITY, utility);
        if (mapped != CW_NONE) {
            migrate_utility(at, utility, mapped);
        }
    }
    for (uint32_t local = old->first_binding; local < old->local_count; local++) {
        uint32_t mapped = at->map->locals[local];
        if (mapped == CW_NONE || mapped < brain->first_binding) {
            continue;
        }
        cw_fact any = {.type = brain->locals[mapped].type, .min = -DBL_MAX, .max = DBL_MAX};
        cw_value value = cw_binding_load(at->old, at->old_lane, local);
        if (cw_value_translate(old->locals[local].type, &any, &value)) {
            cw_binding_store(at->block, at->lane, mapped, value);
        }
    }
}

static void migrate_action(const move *at) {
    const cw_action_columns *old = at->old->actions;
    if (!old || old->action[at->old_lane] == CW_UNSET) {
        return;
    }
    cw_block *block = at->block;
    cw_action_columns *columns = block->actions;
    uint32_t from = at->old_lane;
    uint32_t lane = at->lane;
    columns->action[lane] = (uint16_t)cw_map_task(at->map, CW_TASK_ACTION, old->action[from]);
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
static void migrate_goal_state(const move *at) {
    if (!at->old->goal_states || !at->block->goal_states) {
        return;
    }
    const cw_goal_state *old = &at->old->goal_states[at->old_lane];
    cw_goal_state *goal_state = &at->block->goal_states[at->lane];
    goal_state->flags = old->flags & (CW_GOAL_FLAG_ACTIVATED | CW_GOAL_FLAG_QUEUED);
    if (old->goal != CW_UNSET) {
        goal_state->flags |= CW_GOAL_FLAG_FORCED;
        goal_state->goal = (uint16_t)cw_map_task(at->map, CW_TASK_GOAL, old->goal);
        if (old->planner != CW_UNSET) {
            goal_state->planner = (uint16_t)cw_map_task(at->map, CW_TASK_PLANNER, old->planner);
        }
    }
}

static bool migrate_field(const cw_name_map *map, cw_sparse_item *item, uint32_t event) {
    const cw_fact *old = &map->from->events[item->subject].fields[item->detail].fact;
    const cw_event_type *type = &map->to->events[event];
    for (item->detail = 0; item->detail < type->field_count; item->detail++) {
        const cw_fact *field = &type->fields[item->detail].fact;
        if (strcmp(field->name, old->name) == 0) {
            return cw_value_translate(old->type, field, &item->value);
        }
    }
    return false;
}

// CW_NONE for an item to drop: what was learnt by searching or querying may no longer hold.
static uint32_t migrate_item(const cw_name_map *map, cw_sparse_item *item) {
    switch (item->kind) {
    case CW_BAN_GOAL:
    case CW_FORCE_GOAL:
    case CW_SPARSE_PRIORITY:
        return cw_map_task(map, CW_TASK_GOAL, item->subject);
    case CW_WAIVE_REQUIRES:
    case CW_DISABLE_ACTION:
    case CW_SPARSE_RESTING:
        return cw_map_task(map, CW_TASK_ACTION, item->subject);
    case CW_SPARSE_BIAS:
        item->detail = map->options[item->subject][item->detail];
        return item->detail == CW_NONE ? CW_NONE : cw_map_task(map, CW_TASK_UTILITY, item->subject);
    case CW_SPARSE_EVENT:
        return map->events[item->subject];
    case CW_SPARSE_FIELD: {
        uint32_t event = map->events[item->subject];
        return event != CW_NONE && migrate_field(map, item, event) ? event : CW_NONE;
    }
    default:
        return CW_NONE;
    }
}

static void migrate_sparse_state(const move *at) {
    const cw_sparse_state *sparse = at->old->thoughts->sparse[at->old_lane];
    for (uint32_t index = 0; sparse && index < sparse->count; index++) {
        cw_sparse_item item = sparse->items[index];
        uint32_t subject = migrate_item(at->map, &item);
        if (subject != CW_NONE) {
            item.subject = (uint16_t)subject;
            *cw_sparse_add(at->block, at->lane, item.kind, subject, item.detail) = item;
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

// False for a record that names something gone.
static bool migrate_history_entry(const cw_name_map *map, cw_history_entry *record) {
    bool is_state = record->kind == CW_HISTORY_STATE;
    if (!is_state && record->kind != CW_HISTORY_CHOICE) {
        record->task = cw_map_task(map, CW_TASK_GOAL, record->task);
        return record->task != CW_NONE;
    }
    const uint32_t *members = (is_state ? map->states : map->options)[record->task];
    bool has_origin = record->from != CW_NONE;
    record->task = cw_map_task(map, is_state ? CW_TASK_MACHINE : CW_TASK_UTILITY, record->task);
    record->from = has_origin ? members[record->from] : CW_NONE;
    record->to = members[record->to];
    record->cause = migrate_cause(map, record->cause);
    return record->to != CW_NONE && has_origin == (record->from != CW_NONE);
}

void cw_migrate_row(const cw_name_map *map, const cw_slot *from, const cw_slot *to) {
    move at = {map, from->block, to->block, from->lane, to->lane};
    if (!at.old->thoughts || !at.block->thoughts) {
        return;
    }
    at.block->thoughts->thought.lane[at.lane] = at.old->thoughts->thought.lane[at.old_lane];
    at.block->thoughts->draws[at.lane] = at.old->thoughts->draws[at.old_lane];
    migrate_timers(&at);
    migrate_machines(&at);
    migrate_choices(&at);
    migrate_action(&at);
    migrate_goal_state(&at);
    migrate_sparse_state(&at);
    for (uint32_t index = 0; index < cw_history_count(at.old, at.old_lane); index++) {
        cw_history_entry record = cw_history_at(at.old, at.old_lane, index);
        if (migrate_history_entry(map, &record)) {
            cw_history_append(at.block, at.lane, record);
        }
    }
}
