#include "methods/planning/options.h"

#include "utility/utility.h"

#include <stdlib.h>

enum { MOST_CONTEXTS = 256 };

static bool any_can_start(cw_scope *scope, const cw_option *option) {
    (void)scope;
    (void)option;
    return true;
}

static bool can_start(const cw_brain *brain, const cw_option *option, cw_scope *scope) {
    const cw_task *task = &brain->tasks[option->run];
    if (task->kind == CW_TASK_ACTION) {
        const cw_action *action = &brain->actions[task->index];
        return action->has_target || cw_holds(action->requires, scope);
    }
    const cw_goal *goal = task->kind == CW_TASK_GOAL ? &brain->goals[task->index] : NULL;
    return !goal || (cw_holds(goal->when, scope) && cw_holds(goal->keeps, scope) &&
                     !cw_holds(goal->wants, scope));
}

static int compare_options(const void *left, const void *right) {
    const cw_ranked_option *first = left;
    const cw_ranked_option *second = right;
    if (first->option->group != second->option->group) {
        return first->option->group < second->option->group ? -1 : 1;
    }
    if (first->score != second->score) {
        return first->score > second->score ? -1 : 1;
    }
    return first->option < second->option ? -1 : 1;
}

cw_ranked_options cw_rank_options(const cw_brain *brain, uint32_t utility, cw_scope *scope,
                                  cw_arena *arena) {
    const cw_utility *chosen = &brain->utilities[utility];
    cw_chooser chooser = {.scope = scope,
                          .running = CW_NONE,
                          .max_contexts = MOST_CONTEXTS,
                          .scratch = arena,
                          .can_start = any_can_start};
    uint32_t count = 0;
    const cw_option_report *reports =
        cw_utility_explain(cw_scorer_create(arena, brain, utility), &chooser, &count);
    double *best = CW_NEW(arena, double, chosen->option_count);
    for (const cw_option_report *report = reports; report < CW_END_OF(reports, count); report++) {
        best[report->option] = fmax(best[report->option], report->score);
    }
    cw_ranked_options ranked = {CW_NEW(arena, cw_ranked_option, chosen->option_count), 0};
    for (uint32_t index = 0; index < chosen->option_count; index++) {
        if (best[index] > 0 && can_start(brain, &chosen->options[index], scope)) {
            ranked.items[ranked.count++] = (cw_ranked_option){&chosen->options[index], best[index]};
        }
    }
    qsort(ranked.items, ranked.count, sizeof *ranked.items, compare_options);
    return ranked;
}

void cw_put_ranked_options(cw_writer *writer, const cw_brain *brain, cw_ranked_options options) {
    cw_put_array(writer, "options");
    for (uint32_t index = 0; index < options.count; index++) {
        const cw_option *option = options.items[index].option;
        cw_write_begin_object(writer);
        cw_put_text(writer, "name", option->name);
        cw_put_text(writer, "run", brain->tasks[option->run].name);
        cw_put_number(writer, "score", options.items[index].score);
        cw_write_end_object(writer);
    }
    cw_write_end_array(writer);
}
