#include "world/tasks/utility.h"

#include "base/maths.h"
#include "world/store/history.h"
#include "world/store/sparse_state.h"
#include "world/tasks/action.h"
#include "world/tasks/dispatch.h"

static uint32_t running_index(const cw_mind *mind, uint32_t utility) {
    return cw_widen(mind->block->choices[utility].option[mind->lane]);
}

cw_bindings cw_bound_names(const cw_mind *mind) {
    cw_bindings bound = mind->trial_bindings;
    for (uint32_t utility = 0; utility < mind->brain->utility_count; utility++) {
        const cw_option *option = cw_running_option(mind, utility);
        bound |= option ? option->binds : 0;
    }
    return bound;
}

static double penalty_now(const cw_mind *mind, const cw_option *option, uint32_t columns) {
    const cw_penalty_columns *penalty = &mind->block->penalties[columns];
    return cw_penalty_after(option, penalty->amount[mind->lane],
                            cw_fading_seconds(mind->world, penalty->since.lane[mind->lane]));
}

static const double *penalties_of(cw_mind *mind, uint32_t index) {
    const cw_utility *utility = &mind->brain->utilities[index];
    const cw_utility_link *link = &mind->table->utilities[index];
    if (!link->penalised) {
        return NULL;
    }
    double *penalties = cw_arena_take(&mind->scratch, utility->option_count * sizeof *penalties);
    for (uint32_t option = 0; option < utility->option_count; option++) {
        uint32_t columns = link->penalties[option];
        penalties[option] =
            columns == CW_NONE ? 0 : penalty_now(mind, &utility->options[option], columns);
    }
    return penalties;
}

static const double *biases_of(cw_mind *mind, uint32_t utility) {
    if (!cw_note_find(mind, CW_NOTE_BIAS, utility, CW_NONE)) {
        return NULL;
    }
    double *biases = CW_NEW(&mind->scratch, double, mind->brain->utilities[utility].option_count);
    uint32_t count = 0;
    const cw_note *notes = cw_notes_of(mind, &count);
    for (const cw_note *note = notes; note < notes + count; note++) {
        if (note->kind == CW_NOTE_BIAS && note->subject == utility) {
            double sum = biases[note->detail] + cw_bias_left(mind->world, note);
            biases[note->detail] = cw_saturate(sum);
        }
    }
    return biases;
}

// The options that run the agent's forced goal; NULL without one.
static const bool *forced_of(cw_mind *mind, uint32_t index) {
    const cw_note *note = cw_note_find(mind, CW_FORCE_GOAL, CW_NONE, CW_NONE);
    if (!note) {
        return NULL;
    }
    const cw_utility *utility = &mind->brain->utilities[index];
    bool *forced = CW_NEW(&mind->scratch, bool, utility->option_count);
    for (uint32_t option = 0; option < utility->option_count; option++) {
        const cw_task *task = &mind->brain->tasks[utility->options[option].run];
        forced[option] = task->kind == CW_TASK_GOAL && task->index == note->subject;
    }
    return forced;
}

static bool can_start(cw_scope *scope, const cw_option *option) {
    cw_mind *mind = cw_mind_of(scope);
    cw_bindings outer = mind->trial_bindings;
    cw_value target = scope->locals[CW_LOCAL_TARGET];
    mind->trial_bindings |= option->binds;
    bool can = cw_task_can_start(mind, option->run);
    mind->trial_bindings = outer;
    scope->locals[CW_LOCAL_TARGET] = target;
    return can;
}

cw_chooser cw_chooser_of(cw_mind *mind, uint32_t utility) {
    const cw_choice_columns *columns = &mind->block->choices[utility];
    cw_chooser chooser = {.scope = &mind->scope,
                          .running = running_index(mind, utility),
                          .penalties = penalties_of(mind, utility),
                          .biases = biases_of(mind, utility),
                          .forced = forced_of(mind, utility),
                          .max_contexts = mind->world->settings.max_contexts,
                          .scratch = &mind->scratch,
                          .memo = &mind->memo,
                          .can_start = can_start};
    if (chooser.running != CW_NONE) {
        chooser.start_score = columns->score[mind->lane];
        chooser.running_seconds = cw_fading_seconds(mind->world, columns->started.lane[mind->lane]);
    }
    return chooser;
}

static cw_choice choose(cw_mind *mind, uint32_t utility) {
    cw_chooser chooser = cw_chooser_of(mind, utility);
    return cw_utility_choose(mind->table->utilities[utility].scorer, &chooser);
}

bool cw_choice_is_possible(cw_mind *mind, uint32_t utility) {
    return choose(mind, utility).option != CW_NONE;
}

// `context` is NULL to unbind the option's names.
static void bind_context(cw_mind *mind, const cw_option *option, const cw_value *context) {
    for (uint32_t index = 0; index < option->source_count + option->param_count; index++) {
        uint32_t local = index < option->source_count
                             ? option->sources[index].local
                             : option->params[index - option->source_count].local;
        cw_mind_bind(mind, local, context ? context[index] : (cw_value){.vector = {0}});
    }
}

// The option's task has ended or been cancelled.
static void end_choice(cw_mind *mind, uint32_t utility) {
    const cw_option *option = cw_running_option(mind, utility);
    uint32_t columns = mind->table->utilities[utility].penalties[running_index(mind, utility)];
    if (columns != CW_NONE) {
        cw_penalty_columns *penalty = &mind->block->penalties[columns];
        penalty->amount[mind->lane] =
            fmin(penalty_now(mind, option, columns) + option->repetition_penalty, DBL_MAX);
        penalty->since.lane[mind->lane] = mind->world->tick;
    }
    bind_context(mind, option, NULL);
    mind->block->choices[utility].option[mind->lane] = CW_UNSET;
    cw_set_lane(&mind->block->choices[utility].active, mind->lane, false);
}

static void drop_choice(cw_mind *mind, uint32_t utility) {
    const cw_option *option = cw_running_option(mind, utility);
    if (option) {
        cw_task_cancel(mind, option->run);
        end_choice(mind, utility);
    }
}

static void begin_choice(cw_mind *mind, uint32_t utility, const cw_choice *choice, uint32_t from) {
    cw_choice_columns *columns = &mind->block->choices[utility];
    columns->option[mind->lane] = (uint16_t)choice->option;
    columns->score[mind->lane] = choice->score;
    columns->started.lane[mind->lane] = mind->world->tick;
    columns->active |= cw_lane_bit(mind->lane);
    bind_context(mind, cw_running_option(mind, utility), choice->context);
    cw_history_record(mind, (cw_record){CW_HISTORY_CHOICE, 0, utility, from, choice->option, 0});
}

static void reconsider(cw_mind *mind, uint32_t utility) {
    uint32_t before = running_index(mind, utility);
    const cw_option *options = mind->brain->utilities[utility].options;
    bool running = before != CW_NONE;
    if (running && !cw_mind_holds(mind, options[before].keeps)) {
        drop_choice(mind, utility);
        running = false;
    }
    bool acts = mind->brain->tasks[mind->brain->utilities[utility].task].acts;
    cw_interruptible restraint = running && acts ? cw_interruptibility(mind) : CW_INTERRUPTIBLE;
    if (restraint == CW_UNINTERRUPTIBLE) {
        return;
    }
    cw_choice choice = choose(mind, utility);
    bool chosen = choice.option != CW_NONE;
    if (choice.same || (restraint == CW_URGENT_ONLY &&
                        (!chosen || options[choice.option].group >= options[before].group))) {
        return;
    }
    drop_choice(mind, utility);
    if (chosen) {
        begin_choice(mind, utility, &choice, before);
    }
}

static cw_status conclude(cw_mind *mind, uint32_t utility, cw_status status) {
    if (status != CW_RUNNING) {
        end_choice(mind, utility);
        cw_task_ended(mind, mind->brain->utilities[utility].task);
    }
    return status;
}

cw_status cw_choice_update(cw_mind *mind, uint32_t utility) {
    bool was_running = running_index(mind, utility) != CW_NONE;
    if (!mind->resuming || !was_running) {
        reconsider(mind, utility);
    }
    const cw_option *option = cw_running_option(mind, utility);
    if (option) {
        return conclude(mind, utility, cw_task_update(mind, option->run));
    }
    if (was_running) {
        cw_task_ended(mind, mind->brain->utilities[utility].task);
    }
    return CW_GAVE_UP;
}

cw_status cw_choice_settle(cw_mind *mind, uint32_t utility) {
    const cw_option *option = cw_running_option(mind, utility);
    return option ? conclude(mind, utility, cw_task_settle(mind, option->run)) : CW_RUNNING;
}

void cw_choice_cancel(cw_mind *mind, uint32_t utility) {
    if (cw_running_option(mind, utility)) {
        drop_choice(mind, utility);
        cw_task_ended(mind, mind->brain->utilities[utility].task);
    }
}
