#include "planner/heuristic/relaxed_plan.h"

enum { MOST_PRICING_ROUNDS = 64, DEEPEST = 256, LOOKS_PER_WORK = 4, STEPS_FOR_A_FAILURE = 100 };

// Of an operator whose needs nothing supplies. It is still the choice when there is no other.
static const double unreachable_price = 1e30;

static double step_cost(const cw_levels *levels, uint32_t index) {
    const cw_problem *problem = levels->problem;
    return fmin(cw_operand_value(problem->domain->operators[index].cost, problem->input), 1e20);
}

static double units_gained(const cw_use *use) {
    return use->gain == INFINITY ? 1 : use->gain;
}

// Room under a maximum comes and goes as a plan runs, so a bulk estimate cannot ask for it.
static bool is_passing_room(const cw_levels *levels, const cw_use *use) {
    const cw_amount_level *level = &levels->items[use->level];
    return level->sign < 0 && level->replenished && use->gain < 0 &&
           cw_level_is_quantity(levels, use->level);
}

static double price_of(const cw_levels *levels, uint32_t index, const double *unit_prices) {
    double price = 1 + step_cost(levels, index);
    cw_uses uses = levels->by_operator[index];
    for (const cw_use *use = uses.items; use < CW_END_OF(uses.items, uses.count); use++) {
        double lack = use->need - levels->items[use->level].initial;
        if (lack > 0 && !is_passing_room(levels, use)) {
            price += lack * unit_prices[use->level];
        }
    }
    return fmin(price, unreachable_price);
}

// Returns whether any level became cheaper.
static bool lower_prices(cw_relaxed_plan *plan, double *unit_prices) {
    const cw_levels *levels = plan->levels;
    bool lowered = false;
    for (uint32_t i = 0; i < levels->problem->domain->operator_count; i++) {
        cw_uses uses = levels->by_operator[i];
        plan->prices[i] = price_of(levels, i, unit_prices);
        for (const cw_use *use = uses.items; use < CW_END_OF(uses.items, uses.count); use++) {
            if (use->gain > 0 && plan->prices[i] < unreachable_price &&
                plan->prices[i] / units_gained(use) < unit_prices[use->level]) {
                unit_prices[use->level] = plan->prices[i] / units_gained(use);
                lowered = true;
            }
        }
    }
    return lowered;
}

void cw_relaxed_plan_begin(cw_relaxed_plan *plan, const cw_levels *levels, cw_arena *arena,
                           uint64_t *work) {
    const cw_domain *domain = levels->problem->domain;
    *plan = (cw_relaxed_plan){
        .levels = levels,
        .prices = CW_NEW(arena, double, domain->operator_count),
        .amounts = CW_NEW(arena, double, levels->count),
        .stamps = CW_NEW(arena, uint32_t, levels->count),
        .active = CW_NEW(arena, bool, domain->relevance.actions.count),
        .exhausted = CW_NEW(arena, bool, levels->count),
    };
    double *unit_prices = CW_NEW(arena, double, levels->count);
    for (uint32_t i = 0; i < levels->count; i++) {
        unit_prices[i] = INFINITY;
    }
    bool lowered = true;
    for (uint32_t round = 0; lowered && round < MOST_PRICING_ROUNDS; round++) {
        lowered = lower_prices(plan, unit_prices);
        *work += 1 + levels->uses.count / LOOKS_PER_WORK;
    }
}

static double *amount_of(cw_relaxed_plan *plan, uint32_t level) {
    if (plan->stamps[level] != plan->stamp) {
        plan->stamps[level] = plan->stamp;
        plan->amounts[level] = cw_level_in(plan->levels, level, plan->state);
    }
    return &plan->amounts[level];
}

// How many more times the operator can run on what nothing replenishes.
static double times_left(cw_relaxed_plan *plan, uint32_t index) {
    double times = INFINITY;
    cw_uses uses = plan->levels->by_operator[index];
    for (const cw_use *use = uses.items; use < CW_END_OF(uses.items, uses.count); use++) {
        if (plan->levels->items[use->level].replenished) {
            continue;
        }
        double spare = *amount_of(plan, use->level) - use->need;
        if (spare < 0) {
            return 0;
        }
        if (use->gain < 0) {
            times = fmin(times, use->exhausts ? 1 : 1 + floor(spare / -use->gain));
        }
    }
    return times;
}

static bool *activity_of(const cw_relaxed_plan *plan, uint32_t index) {
    return &plan->active[plan->levels->problem->domain->operators[index].form->source];
}

// The cheapest that has not run out, or else any; NULL when there is none at all.
static const cw_use *best_supplier(cw_relaxed_plan *plan, uint32_t level, double need) {
    cw_uses uses = plan->levels->items[level].uses;
    const cw_use *best = NULL;
    double best_price = INFINITY;
    for (const cw_use *use = uses.items; use < CW_END_OF(uses.items, uses.count); use++) {
        if (use->gain <= 0 || use->need >= need || *activity_of(plan, use->operator_index)) {
            continue;
        }
        double price = plan->prices[use->operator_index] / units_gained(use);
        if (price < best_price && times_left(plan, use->operator_index) > 0) {
            best = use;
            best_price = price;
        } else if (!best) {
            best = use;
        }
    }
    plan->looks += uses.count;
    return best;
}

static void supply(cw_relaxed_plan *plan, uint32_t level, double need);

static void run_operator(cw_relaxed_plan *plan, uint32_t index, double times) {
    cw_uses uses = plan->levels->by_operator[index];
    *activity_of(plan, index) = true;
    plan->depth++;
    for (const cw_use *use = uses.items; use < CW_END_OF(uses.items, uses.count); use++) {
        double taken = use->gain < 0 ? -use->gain : 0;
        if (!is_passing_room(plan->levels, use)) {
            supply(plan, use->level, use->need + (times - 1) * taken);
        }
        double *amount = amount_of(plan, use->level);
        *amount = use->exhausts ? use->need - taken : *amount - times * taken;
    }
    for (const cw_use *use = uses.items; use < CW_END_OF(uses.items, uses.count); use++) {
        *amount_of(plan, use->level) += use->gain > 0 ? times * use->gain : 0;
    }
    plan->depth--;
    *activity_of(plan, index) = false;
    plan->cost += times * step_cost(plan->levels, index);
    plan->steps += times;
    plan->looks += 4 + 2 * (uint64_t)uses.count;
}

// What an operator carries from one level to another has to be gathered first.
static void gather_load(cw_relaxed_plan *plan, const cw_use *carrier, double load) {
    if (carrier->source != CW_NONE && plan->levels->items[carrier->source].replenished) {
        *activity_of(plan, carrier->operator_index) = true;
        plan->depth++;
        supply(plan, carrier->source, load);
        plan->depth--;
    }
}

static void supply(cw_relaxed_plan *plan, uint32_t level, double need) {
    double *amount = amount_of(plan, level);
    while (*amount < need && plan->tries_left && plan->depth < DEEPEST) {
        plan->tries_left--;
        const cw_use *supplier = best_supplier(plan, level, need);
        if (!supplier) {
            plan->exhausted[level] |= plan->depth && !plan->levels->items[level].replenished;
            plan->steps += STEPS_FOR_A_FAILURE;
            *amount = need;
            return;
        }
        double wanted = fmin(fmax(1, ceil((need - *amount) / supplier->gain)), 1e9);
        double left = times_left(plan, supplier->operator_index);
        double times = left > 0 ? fmin(wanted, left) : wanted;
        gather_load(plan, supplier, fmin(need - *amount, times * supplier->gain));
        run_operator(plan, supplier->operator_index, times);
    }
}

static void plan_for(cw_relaxed_plan *plan, cw_uses goal, uint64_t *work) {
    plan->stamp++;
    plan->cost = plan->steps = 0;
    plan->looks = 0;
    plan->tries_left = 256 + 4 * plan->levels->count;
    for (const cw_use *use = goal.items; use < CW_END_OF(goal.items, goal.count); use++) {
        supply(plan, use->level, use->need);
        // What the goal needs is set aside, so that later parts of it do not use it up.
        if (cw_level_is_quantity(plan->levels, use->level) &&
            plan->levels->items[use->level].sign > 0 && use->need > 0) {
            *amount_of(plan, use->level) -= use->need;
        }
    }
    *work += 1 + (plan->looks + goal.count) / LOOKS_PER_WORK;
}

void cw_relaxed_plan_make(cw_relaxed_plan *plan, const uint64_t *state, uint64_t *work) {
    uint32_t ways = plan->levels->way_count;
    plan->state = state;
    plan_for(plan, cw_way_uses(plan->levels, ways), work);
    for (uint32_t way = 1; way < ways; way++) {
        double cost = plan->cost;
        double steps = plan->steps;
        plan_for(plan, cw_way_uses(plan->levels, way), work);
        if (cost + steps < plan->cost + plan->steps) {
            plan->cost = cost;
            plan->steps = steps;
        }
    }
}
