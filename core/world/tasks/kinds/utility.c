// A utility as a task.
#include "world/tasks/utility.h"
#include "base/maths.h"
#include "world/api/inspect.h"
#include "world/store/elapsed_time.h"
#include "world/tasks/dispatch.h"

// Turns the seconds since each penalty was set into what is left of it.
CW_KERNEL void fade_lanes(const cw_option *option, const double *restrict amounts,
                          double *restrict seconds) {
    for (uint32_t lane = 0; lane < CW_LANES; lane++) {
        seconds[lane] = cw_penalty_after(option, amounts[lane], seconds[lane]);
    }
}

CW_DISPATCH(fade, fade_lanes, (const cw_option *option, const double *amounts, double *seconds),
            (option, amounts, seconds))

static const cw_numbers *const *penalties_by_lane(cw_worker *worker, uint32_t index) {
    const cw_utility *utility = &worker->brain->utilities[index];
    const cw_numbers **penalties =
        CW_NEW(&worker->scratch, const cw_numbers *, utility->option_count);
    for (uint32_t option = 0; option < utility->option_count; option++) {
        uint32_t place = worker->table->utilities[index].penalties[option];
        if (place == CW_NONE) {
            continue;
        }
        const cw_penalty_columns *columns = &worker->block->penalties[place];
        cw_numbers *now =
            cw_arena_take_aligned(&worker->scratch, sizeof *now, _Alignof(cw_numbers));
        cw_fading_seconds_by_lane(worker->world, &columns->since, now);
        fade(worker->batch.portable, &utility->options[option], columns->amount, now->lane);
        penalties[option] = now;
    }
    return penalties;
}

static cw_lanes filter(cw_worker *worker, uint32_t index, cw_lanes lanes) {
    const cw_utility_link *link = &worker->table->utilities[index];
    const cw_choice_columns *columns = &worker->block->choices[index];
    lanes &= columns->active;
    if (!lanes) {
        return 0;
    }
    cw_numbers seconds;
    cw_fading_seconds_by_lane(worker->world, &columns->started, &seconds);
    cw_batch_chooser chooser = {
        &worker->batch, columns->option, columns->score, &seconds, penalties_by_lane(worker, index),
        &worker->memo};
    lanes = cw_utility_filter(link->scorer, &chooser, lanes);
    if (link->runs_only_actions && !link->has_while && !worker->block->channels) {
        return lanes & worker->block->running;
    }
    cw_lanes quiet = 0;
    while (lanes) {
        uint32_t number = 0;
        cw_lanes alike = cw_take_alike(columns->option, &lanes, &number);
        const cw_option *option = &worker->brain->utilities[index].options[number];
        quiet |= cw_task_filter(worker, option->run,
                                cw_batch_holds(option->keeps, &worker->batch, alike));
    }
    return quiet;
}

static bool binding_converts(const cw_worker *worker, uint32_t local, cw_type type) {
    cw_fact any = {.type = type, .min = -DBL_MAX, .max = DBL_MAX};
    cw_value value = cw_binding_load(worker->block, worker->lane, local);
    return cw_value_translate(worker->brain->locals[local].type, &any, &value);
}

static bool keeps_context(const cw_worker *worker, const cw_name_map *map, const cw_option *old,
                          const cw_option *option) {
    cw_bindings migrated = 0;
    for (uint32_t local = map->from->first_binding; local < map->from->local_count; local++) {
        uint32_t mapped = map->locals[local];
        if (((old->binds >> (local - map->from->first_binding)) & 1) && mapped != CW_NONE &&
            mapped >= map->to->first_binding &&
            binding_converts(worker, local, map->to->locals[mapped].type)) {
            migrated |= (cw_bindings)1 << (mapped - map->to->first_binding);
        }
    }
    return !(option->binds & ~migrated);
}

static void prune(cw_worker *worker, uint32_t index, const cw_next_version *next) {
    const cw_name_map *map = next->map;
    uint32_t task = cw_task_of(worker->brain, CW_TASK_UTILITY, index);
    uint32_t number = worker->block->choices[index].option[worker->lane];
    uint32_t mapped = number == CW_UNSET ? CW_NONE : map->options[index][number];
    const cw_utility *utility = &map->to->utilities[cw_map_task(map, CW_TASK_UTILITY, index)];
    const cw_option *old =
        mapped == CW_NONE ? NULL : &worker->brain->utilities[index].options[number];
    if (old && cw_runs_the_same(map, old->run, utility->options[mapped].run) &&
        keeps_context(worker, map, old, &utility->options[mapped])) {
        cw_task_prune(worker, old->run, next);
    } else {
        cw_task_cancel(worker, task);
    }
}

static cw_utility_report report_on(cw_worker *worker, uint32_t utility, cw_arena *arena) {
    cw_chooser chooser = cw_chooser_of(worker, utility);
    chooser.scratch = arena;
    uint32_t task = worker->brain->utilities[utility].task;
    cw_utility_report report = {.active = cw_task_is_selected(worker->block, worker->lane, task)};
    report.options = cw_utility_explain(worker->table->utilities[utility].scorer, &chooser,
                                        &report.option_count);
    return report;
}

static void explain(cw_worker *worker, uint32_t index, cw_arena *arena, void *report) {
    *(cw_utility_report *)report = report_on(worker, index, arena);
}

static uint32_t branch(const cw_block *block, uint32_t lane, uint32_t index, uint32_t from) {
    return from ? CW_NONE : cw_widen(block->choices[index].option[lane]);
}

const cw_task_ops cw_utility_ops = {
    .update = cw_choice_update,
    .settle = cw_choice_settle,
    .cancel = cw_choice_cancel,
    .can_start = cw_choice_is_possible,
    .filter = filter,
    .prune = prune,
    .explain = explain,
    .branch = branch,
};
