#include "world/tasks/utility.h"

#include "base/maths.h"
#include "world/store/agent/history.h"
#include "world/store/sparse_state.h"
#include "world/tasks/action.h"
#include "world/tasks/contexts.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/params.h"

static uint32_t running_index(const cw_worker *worker, uint32_t utility) {
    return cw_widen(worker->block->choices[utility].option[worker->lane]);
}

cw_bindings cw_bound_names(const cw_worker *worker) {
    cw_bindings bound = worker->trial_bindings | cw_params_bound(worker);
    for (uint32_t utility = 0; utility < worker->brain->utility_count; utility++) {
        const cw_option *option = cw_running_option(worker, utility);
        bound |= option ? option->binds : 0;
    }
    return bound;
}

static double penalty_now(const cw_worker *worker, const cw_option *option, uint32_t columns) {
    const cw_penalty_columns *penalty = &worker->block->penalties[columns];
    return cw_penalty_after(option, penalty->amount[worker->lane],
                            cw_fading_seconds(worker->world, penalty->since.lane[worker->lane]));
}

static const double *penalties_of(cw_worker *worker, uint32_t index) {
    const cw_utility *utility = &worker->brain->utilities[index];
    const cw_utility_link *link = &worker->table->utilities[index];
    if (!link->penalised) {
        return NULL;
    }
    double *penalties = cw_arena_take(&worker->scratch, utility->option_count * sizeof *penalties);
    for (uint32_t option = 0; option < utility->option_count; option++) {
        uint32_t columns = link->penalties[option];
        penalties[option] =
            columns == CW_NONE ? 0 : penalty_now(worker, &utility->options[option], columns);
    }
    return penalties;
}

static const double *biases_of(cw_worker *worker, uint32_t utility) {
    if (!cw_sparse_find(worker, CW_SPARSE_BIAS, utility, CW_NONE)) {
        return NULL;
    }
    double *biases =
        CW_NEW(&worker->scratch, double, worker->brain->utilities[utility].option_count);
    uint32_t count = 0;
    const cw_sparse_item *sparse = cw_sparse_items(worker, &count);
    for (const cw_sparse_item *item = sparse; item < CW_END_OF(sparse, count); item++) {
        if (item->kind == CW_SPARSE_BIAS && item->subject == utility) {
            double sum = biases[item->detail] + cw_bias_left(worker->world, item);
            biases[item->detail] = cw_saturate(sum);
        }
    }
    return biases;
}

// The options that run the agent's forced goal; NULL without one.
static const bool *forced_of(cw_worker *worker, uint32_t index) {
    const cw_sparse_item *item = cw_sparse_find(worker, CW_FORCE_GOAL, CW_NONE, CW_NONE);
    if (!item) {
        return NULL;
    }
    const cw_utility *utility = &worker->brain->utilities[index];
    bool *forced = CW_NEW(&worker->scratch, bool, utility->option_count);
    for (uint32_t option = 0; option < utility->option_count; option++) {
        const cw_task *task = &worker->brain->tasks[utility->options[option].run];
        forced[option] = task->kind == CW_TASK_GOAL && task->index == item->subject;
    }
    return forced;
}

static bool can_start(cw_scope *scope, const cw_option *option) {
    cw_worker *worker = cw_worker_of(scope);
    cw_bindings outer = worker->trial_bindings;
    cw_value target = scope->locals[CW_LOCAL_TARGET];
    worker->trial_bindings |= option->binds;
    bool can = cw_task_can_start(worker, option->run) && !cw_context_is_passed_over(worker, option);
    worker->trial_bindings = outer;
    scope->locals[CW_LOCAL_TARGET] = target;
    return can;
}

static bool yields_points(const cw_worker *worker, const cw_context_source *source) {
    return worker->brain->queries[source->query].kind == CW_QUERY_POINTS;
}

static const uint16_t *running_points_of(cw_worker *worker, const cw_option *option) {
    if (!worker->block->context_points) {
        return NULL;
    }
    uint16_t *points = CW_NEW(&worker->scratch, uint16_t, option->source_count);
    for (uint32_t index = 0; index < option->source_count; index++) {
        const cw_context_source *source = &option->sources[index];
        if (yields_points(worker, source)) {
            points[index] = *cw_context_point(worker->block, worker->lane, source->local);
        }
    }
    return points;
}

cw_chooser cw_chooser_of(cw_worker *worker, uint32_t utility) {
    const cw_choice_columns *columns = &worker->block->choices[utility];
    cw_chooser chooser = {.scope = &worker->scope,
                          .running = running_index(worker, utility),
                          .penalties = penalties_of(worker, utility),
                          .biases = biases_of(worker, utility),
                          .forced = forced_of(worker, utility),
                          .max_contexts = worker->world->settings.max_contexts,
                          .scratch = &worker->scratch,
                          .memo = &worker->memo,
                          .can_start = can_start};
    if (chooser.running != CW_NONE) {
        chooser.running_points = running_points_of(worker, cw_running_option(worker, utility));
        chooser.start_score = columns->score[worker->lane];
        chooser.running_seconds =
            cw_fading_seconds(worker->world, columns->started.lane[worker->lane]);
    }
    return chooser;
}

static cw_choice choose(cw_worker *worker, uint32_t utility) {
    cw_chooser chooser = cw_chooser_of(worker, utility);
    return cw_utility_choose(worker->table->utilities[utility].scorer, &chooser);
}

bool cw_choice_is_possible(cw_worker *worker, uint32_t utility) {
    return choose(worker, utility).option != CW_NONE;
}

// Binds the context's points where they now are, and notes which they are. NULL unbinds them.
static void bind_points(cw_worker *worker, const cw_option *option, const cw_value *context) {
    for (uint32_t index = 0; index < option->source_count; index++) {
        const cw_context_source *source = &option->sources[index];
        if (yields_points(worker, source)) {
            cw_value point = context ? context[index] : (cw_value){.point = {{0}, 0}};
            cw_worker_bind(worker, source->local, point);
            *cw_context_point(worker->block, worker->lane, source->local) =
                (uint16_t)point.point.number;
        }
    }
}

// `context` is NULL to unbind the option's names.
static void bind_context(cw_worker *worker, const cw_option *option, const cw_value *context) {
    for (uint32_t index = 0; index < option->source_count + option->param_count; index++) {
        uint32_t local = index < option->source_count
                             ? option->sources[index].local
                             : option->params[index - option->source_count].local;
        cw_worker_bind(worker, local, context ? context[index] : (cw_value){.vector = {0}});
    }
    bind_points(worker, option, context);
}

static void clear_choice(cw_worker *worker, uint32_t utility) {
    bind_context(worker, cw_running_option(worker, utility), NULL);
    worker->block->choices[utility].option[worker->lane] = CW_UNSET;
    cw_set_lane(&worker->block->choices[utility].active, worker->lane, false);
}

// The option's task has ended or been cancelled.
static void end_choice(cw_worker *worker, uint32_t utility) {
    const cw_option *option = cw_running_option(worker, utility);
    uint32_t columns = worker->table->utilities[utility].penalties[running_index(worker, utility)];
    if (columns != CW_NONE) {
        cw_penalty_columns *penalty = &worker->block->penalties[columns];
        penalty->amount[worker->lane] =
            fmin(penalty_now(worker, option, columns) + option->repetition_penalty, DBL_MAX);
        penalty->since.lane[worker->lane] = worker->world->tick;
    }
    clear_choice(worker, utility);
}

static void drop_choice(cw_worker *worker, uint32_t utility) {
    const cw_option *option = cw_running_option(worker, utility);
    if (option) {
        cw_task_cancel(worker, option->run);
        end_choice(worker, utility);
    }
}

static void begin_choice(cw_worker *worker, uint32_t utility, const cw_choice *choice,
                         uint32_t from) {
    cw_choice_columns *columns = &worker->block->choices[utility];
    columns->option[worker->lane] = (uint16_t)choice->option;
    columns->score[worker->lane] = choice->score;
    columns->started.lane[worker->lane] = worker->world->tick;
    columns->active |= cw_lane_bit(worker->lane);
    bind_context(worker, cw_running_option(worker, utility), choice->context);
    cw_history_record(worker,
                      &(cw_history_entry){.kind = CW_HISTORY_CHOICE,
                                          .task = utility,
                                          .from = from,
                                          .to = choice->option,
                                          .score = cw_narrow(choice->score),
                                          .rival = choice->runner_up,
                                          .rival_score = cw_narrow(choice->runner_up_score)});
}

static void reconsider(cw_worker *worker, uint32_t utility) {
    uint32_t before = running_index(worker, utility);
    const cw_option *options = worker->brain->utilities[utility].options;
    bool running = before != CW_NONE;
    if (running && !cw_worker_holds(worker, options[before].keeps)) {
        drop_choice(worker, utility);
        running = false;
    }
    cw_interruptible restraint =
        running ? cw_restraint(worker, worker->brain->tasks[options[before].run].channels)
                : CW_INTERRUPTIBLE;
    if (restraint == CW_UNINTERRUPTIBLE) {
        return;
    }
    cw_choice choice = choose(worker, utility);
    bool chosen = choice.option != CW_NONE;
    if (choice.same) {
        bind_points(worker, &options[before], choice.context);
        return;
    }
    if (restraint == CW_URGENT_ONLY &&
        (!chosen || options[choice.option].group >= options[before].group)) {
        return;
    }
    drop_choice(worker, utility);
    if (chosen) {
        begin_choice(worker, utility, &choice, before);
    }
}

static cw_status conclude(cw_worker *worker, uint32_t utility, cw_status status) {
    if (status != CW_RUNNING) {
        end_choice(worker, utility);
        cw_task_ended(worker, worker->brain->utilities[utility].task);
    }
    return status;
}

// A choice of something that another agent has claimed first never began, so it has no penalty.
static void withdraw_if_lost(cw_worker *worker, uint32_t utility) {
    const cw_option *option = cw_running_option(worker, utility);
    if (option && cw_context_has(worker, option, worker->lost_target)) {
        cw_task_cancel(worker, option->run);
        clear_choice(worker, utility);
    }
}

cw_status cw_choice_update(cw_worker *worker, uint32_t utility) {
    if (worker->lost_target) {
        withdraw_if_lost(worker, utility);
    }
    bool was_running = running_index(worker, utility) != CW_NONE;
    if (!worker->resuming || !was_running) {
        reconsider(worker, utility);
    }
    const cw_option *option = cw_running_option(worker, utility);
    if (option) {
        return conclude(worker, utility, cw_task_update(worker, option->run));
    }
    if (was_running) {
        cw_task_ended(worker, worker->brain->utilities[utility].task);
    }
    return CW_GAVE_UP;
}

cw_status cw_choice_settle(cw_worker *worker, uint32_t utility) {
    const cw_option *option = cw_running_option(worker, utility);
    return option ? conclude(worker, utility, cw_task_settle(worker, option->run)) : CW_RUNNING;
}

void cw_choice_cancel(cw_worker *worker, uint32_t utility) {
    if (cw_running_option(worker, utility)) {
        drop_choice(worker, utility);
        cw_task_ended(worker, worker->brain->utilities[utility].task);
    }
}
