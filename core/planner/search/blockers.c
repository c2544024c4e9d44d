#include "planner/search/blockers.h"

#include "planner/heuristic/relaxed_plan.h"
#include "planner/model/travel.h"

enum { WRITERS_PER_WORK = 4 };

typedef struct {
    cw_problem *problem;
    const uint64_t *start;
    bool *queued, *named; // by operator and by name
    uint32_t *queue;
    const char **names;
    uint32_t queue_count, name_count;
    uint64_t looks;
} tracer;

static void enqueue(tracer *trace, uint32_t operator_index) {
    if (!trace->queued[operator_index]) {
        trace->queued[operator_index] = true;
        trace->queue[trace->queue_count++] = operator_index;
    }
}

// Whether the effect can bring an unmet test nearer to holding.
static bool serves(const cw_problem *problem, const cw_effect *effect, const cw_check *test) {
    if (effect->variable == CW_NONE) {
        return true;
    }
    uint64_t route = problem->routes[test->subject];
    if (route == CW_NONE || problem->routes[effect->variable] != route) {
        return false;
    }
    double bound = cw_operand_value(test->bound, problem->input);
    cw_value operand = {.number = cw_operand_value(effect->operand, problem->input)};
    if (effect->kind == CW_EFFECT_SET) {
        return cw_fact_fit(problem->domain->variables[route].fact, &operand) &&
               cw_accepts(test->orders, operand.number, bound);
    }
    if (effect->kind == CW_EFFECT_ADD) {
        double value = cw_problem_read(problem, test->subject, cw_initial_state(problem));
        if (operand.number > 0) {
            return value < bound || (test->orders & CW_ABOVE);
        }
        return operand.number < 0 && (value > bound || (test->orders & CW_BELOW));
    }
    return true;
}

static void add_name(tracer *trace, uint32_t name) {
    if (!trace->named[name]) {
        trace->named[name] = true;
        trace->names[trace->name_count++] = trace->problem->domain->names.items[name];
    }
}

// Without a test, any change to the fact might help.
static void need(tracer *trace, cw_mention mention, const cw_check *test) {
    const cw_domain *domain = trace->problem->domain;
    const cw_writers *writers = &domain->writers[mention.key];
    bool supplied = false;
    for (uint32_t i = 0; i < writers->count; i++) {
        cw_writer writer = writers->items[i];
        if (cw_bit(trace->problem->input + domain->input.available, writer.operator_index) &&
            (!test || serves(trace->problem, writer.effect, test))) {
            supplied = true;
            enqueue(trace, writer.operator_index);
        }
    }
    trace->looks += 1 + writers->count;
    if (!supplied) {
        add_name(trace, mention.name);
    }
}

static void trace_check(tracer *trace, const cw_check *check) {
    trace->looks++;
    if (check->chosen || cw_check_holds(trace->problem, check, trace->start)) {
        return;
    }
    for (uint32_t i = 0; i < check->atom_count; i++) {
        trace_check(trace, &check->atoms[i]);
    }
    for (uint32_t i = 0; !check->atom_count && i < check->mention_count; i++) {
        need(trace, check->mentions[i], check->kind == CW_CHECK_TEST ? check : NULL);
    }
}

// An increment needs room in its int's range.
static void trace_range(tracer *trace, const cw_effect *effect) {
    const cw_problem *problem = trace->problem;
    if (effect->kind != CW_EFFECT_ADD || effect->variable == CW_NONE ||
        problem->routes[effect->variable] == CW_NONE) {
        return;
    }
    const cw_fact *fact = problem->domain->variables[effect->variable].fact;
    double amount = floor(cw_operand_value(effect->operand, problem->input));
    cw_check room = {
        .kind = CW_CHECK_TEST,
        .subject = effect->variable,
        .orders = CW_LEVEL | (amount > 0 ? CW_BELOW : CW_ABOVE),
        .bound = {(amount > 0 ? fact->max : fact->min) - amount, 0},
        .mentions = &effect->mention,
        .mention_count = 1,
    };
    if (fact->type.kind == CW_INT) {
        trace_check(trace, &room);
    }
}

static void need_open(tracer *trace, uint32_t door) {
    const cw_domain *domain = trace->problem->domain;
    for (uint32_t i = 0; i < domain->door_count; i++) {
        if (domain->doors[i].door == door) {
            uint32_t variable = domain->doors[i].variable;
            cw_check open = {.kind = CW_CHECK_TEST, .subject = variable, .orders = CW_ABOVE};
            need(trace, (cw_mention){domain->variables[variable].key, domain->door_names[door]},
                 &open);
            return;
        }
    }
    add_name(trace, domain->door_names[door]);
}

// Needs the closed doors on the way to the target: those that a plan could open, if they would do.
static void trace_way(tracer *trace, const cw_operator *op) {
    const cw_problem *problem = trace->problem;
    const cw_domain *domain = problem->domain;
    if (!problem->legs || !op->stop || cw_leg_to(problem, trace->start, op).cost != INFINITY) {
        return;
    }
    cw_door_set closed;
    cw_doors_in(problem, trace->start, &closed);
    cw_door_set fixed = closed;
    for (uint32_t i = 0; i < domain->door_count; i++) {
        cw_door_set_put(&fixed, domain->doors[i].door, false);
    }
    cw_nav_point from = cw_nav_point_of(cw_stop_at(problem, 0).position);
    cw_nav_point to = cw_nav_point_of(cw_stop_at(problem, op->stop).position);
    double range = cw_bits_number(problem->input[domain->input.ranges + op->stop - 1]);
    cw_nav_query paths = cw_problem_paths(problem, &fixed);
    paths.closed = cw_nav_can_approach(&paths, from, to, range) ? &fixed : NULL;
    if (!cw_nav_can_approach(&paths, from, to, range)) {
        add_name(trace, domain->door_names[domain->relevance.terrain->level->door_count]);
        return;
    }
    cw_nav_path path = cw_nav_find_path(&paths, from, to);
    const uint32_t *doors = NULL;
    size_t count = cw_nav_path_doors(&paths, &path, &doors);
    for (size_t i = 0; i < count; i++) {
        if (cw_door_set_has(&closed, doors[i])) {
            need_open(trace, doors[i]);
        }
    }
}

// Adds the quantities, and the facts of targets, that nothing replenishes and that a rough plan
// runs out of.
static void trace_shortages(tracer *trace, const cw_levels *levels, cw_arena *arena,
                            uint64_t *work) {
    cw_relaxed_plan plan;
    cw_relaxed_plan_begin(&plan, levels, arena, work);
    cw_relaxed_plan_make(&plan, trace->start, work);
    for (uint32_t i = 0; i < levels->count; i++) {
        bool is_stock = cw_level_is_quantity(levels, i) || cw_level_variable(levels, i)->role;
        if (plan.exhausted[i] && is_stock && !levels->items[i].sum) {
            add_name(trace, cw_level_variable(levels, i)->name);
        }
    }
}

const char *const *cw_find_blockers(cw_problem *problem, const cw_levels *levels, cw_arena *arena,
                                    uint32_t *count, uint64_t *work) {
    const cw_domain *domain = problem->domain;
    tracer trace = {
        .problem = problem,
        .start = problem->input + domain->input.state,
        .queued = CW_NEW(arena, bool, domain->operator_count + 1),
        .named = CW_NEW(arena, bool, domain->names.count),
        .queue = CW_NEW(arena, uint32_t, domain->operator_count + 1),
        .names = CW_NEW(arena, const char *, domain->names.count),
    };
    enqueue(&trace, domain->operator_count);
    for (uint32_t at = 0; at < trace.queue_count; at++) {
        const cw_operator *op = &domain->operators[trace.queue[at]];
        for (uint32_t i = 0; i < cw_checks_in_force(problem, trace.queue[at]); i++) {
            trace_check(&trace, &op->checks[i]);
        }
        for (uint32_t i = 0; i < op->effect_count; i++) {
            trace_range(&trace, &op->effects[i]);
        }
        trace_way(&trace, op);
    }
    if (levels) {
        trace_shortages(&trace, levels, arena, work);
    }
    *work += 1 + trace.looks / WRITERS_PER_WORK;
    *count = trace.name_count;
    return trace.names;
}

// Whether the check could hold at some target, if only the `usable` operators ever run.
static bool could_hold(cw_problem *problem, const cw_check *check, const bool *usable,
                       uint64_t *looks) {
    const cw_domain *domain = problem->domain;
    if (check->reads_target || check->kind == CW_CHECK_FORMULA ||
        cw_check_holds(problem, check, cw_initial_state(problem))) {
        return true;
    }
    if (check->kind == CW_CHECK_GATE) {
        return false;
    }
    const cw_variable *subject = &domain->variables[check->subject];
    const cw_writers *writers = &domain->writers[subject->key];
    *looks += writers->count;
    for (const cw_writer *writer = writers->items;
         writer < CW_END_OF(writers->items, writers->count); writer++) {
        const cw_effect *effect = writer->effect;
        bool depends_on_target = effect->operand.word || effect->variable == CW_NONE ||
                                 domain->variables[effect->variable].role || subject->role;
        if (usable[writer->operator_index] &&
            (depends_on_target || serves(problem, effect, check))) {
            return true;
        }
    }
    return false;
}

static bool could_run(cw_problem *problem, uint32_t index, const bool *usable, uint64_t *looks) {
    const cw_domain *domain = problem->domain;
    const cw_operator *op = &domain->operators[index];
    if (op != domain->goal && !cw_bit(problem->input + domain->input.available, index)) {
        // Further targets of other actions could give this one a target.
        return domain->sources[op->form->source].target_varies;
    }
    for (uint32_t i = 0; i < cw_checks_in_force(problem, index); i++) {
        if (!could_hold(problem, &op->checks[i], usable, looks)) {
            return false;
        }
    }
    return true;
}

bool cw_fails_at_any_target(cw_problem *problem, cw_arena *arena, uint64_t *work) {
    const cw_domain *domain = problem->domain;
    bool *usable = CW_NEW(arena, bool, domain->operator_count);
    uint64_t looks = 0;
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t i = 0; i < domain->operator_count && !domain->operators[i].rank; i++) {
            if (!usable[i] && could_run(problem, i, usable, &looks)) {
                usable[i] = grew = true;
            }
            looks++;
        }
    }
    bool fails = !could_run(problem, domain->operator_count, usable, &looks);
    *work += 1 + looks / WRITERS_PER_WORK;
    return fails;
}
