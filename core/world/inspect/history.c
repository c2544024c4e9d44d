// An agent's history, with names for its indexes.
#include "world/store/agent/history.h"

#include "machine/machine.h"
#include "world/eval/events.h"
#include "world/store/channels.h"

static void describe_change(const cw_brain *brain, const cw_history_entry *entry, cw_arena *arena,
                            cw_history_report *report) {
    const cw_machine *machine = &brain->machines[entry->task];
    report->task = machine->name;
    report->from = entry->from == CW_NONE ? NULL : machine->states[entry->from].name;
    report->to = machine->states[entry->to].name;
    report->cause = cw_cause_name(brain, entry->cause);
    if (entry->transition != CW_NONE) {
        report->when = cw_condition_text(
            arena, cw_machine_transition(machine, entry->from, entry->transition)->when);
    }
}

static void describe_choice(const cw_utility *utility, const cw_history_entry *entry,
                            cw_history_report *report) {
    report->task = utility->name;
    report->from = entry->from == CW_NONE ? NULL : utility->options[entry->from].name;
    report->to = utility->options[entry->to].name;
    report->score = entry->score;
    report->runner_up = entry->rival == CW_NONE ? NULL : utility->options[entry->rival].name;
    report->runner_up_score = entry->rival_score;
}

static void describe_action(const cw_table *table, const cw_history_entry *entry, cw_arena *arena,
                            cw_history_report *report) {
    const cw_action *action = &table->brain->actions[entry->task];
    report->task = action->name;
    report->channel = cw_channel_name(table->brain, action->channel);
    report->result = entry->result;
    report->started = entry->tick - entry->duration;
    report->has_target = entry->aim != CW_AIMED_NOWHERE;
    if (report->has_target) {
        bool is_agent = entry->aim == CW_AIMED_AT_AGENT;
        report->target = cw_external_kept(
            table->world, arena, (cw_type){.kind = is_agent ? CW_AGENT : CW_VEC3},
            is_agent ? cw_agent_value(entry->target) : (cw_value){.vector = entry->position});
    }
}

static cw_history_report describe(const cw_table *table, const cw_history_entry *entry,
                                  cw_arena *arena) {
    cw_history_report report = {.kind = entry->kind,
                                .tick = entry->tick,
                                .repeats = entry->repeats,
                                .last_tick = entry->tick + entry->span};
    switch (entry->kind) {
    case CW_HISTORY_STATE:
        describe_change(table->brain, entry, arena, &report);
        break;
    case CW_HISTORY_CHOICE:
        describe_choice(&table->brain->utilities[entry->task], entry, &report);
        break;
    case CW_HISTORY_PLAN:
    case CW_HISTORY_PLAN_FAILED:
        report.task = table->brain->goals[entry->task].name;
        break;
    case CW_HISTORY_ACTION:
        describe_action(table, entry, arena, &report);
        break;
    }
    return report;
}

const cw_history_report *cw_agent_history(const cw_world *world, cw_handle agent, cw_arena *arena,
                                          uint32_t *count) {
    const cw_slot *slot = cw_living(world, agent);
    cw_history_cursor cursor = cw_history_open(slot->block, slot->lane);
    *count = cursor.left;
    cw_history_report *reports = CW_NEW(arena, cw_history_report, *count);
    for (uint32_t index = 0; index < *count; index++) {
        cw_history_entry entry = cw_history_next(&cursor);
        reports[index] = describe(slot->block->table, &entry, arena);
    }
    return reports;
}
