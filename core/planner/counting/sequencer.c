#include "planner/counting/sequencer.h"

enum {
    VISIT_BITS = 11,
    TRIES = 256,
    TRIES_PER_STEP = 4,
    TRIES_FACTOR_WITH_TRAVEL = 8,
    COLUMNS_PER_WORK = 16,
    LONGEST_CHAIN = 64,
};

static const cw_operator_class *class_at(const cw_sequencer *sequencer, uint32_t column) {
    return &sequencer->equation->classes[column % sequencer->equation->class_count];
}

static uint64_t *state_at(const cw_sequencer *sequencer, size_t depth) {
    return sequencer->states.items + depth * sequencer->problem->state_words;
}

void cw_sequencer_prepare(cw_sequencer *sequencer, cw_arena *arena) {
    sequencer->visits = CW_NEW(arena, cw_sequence_visit, 1 << VISIT_BITS);
    sequencer->attempts = sequencer->expanded = 0;
}

void cw_sequencer_free(cw_sequencer *sequencer) {
    CW_FREE_VECTOR(sequencer->left);
    CW_FREE_VECTOR(sequencer->stuck_left);
    CW_FREE_VECTOR(sequencer->stuck_state);
    CW_FREE_VECTOR(sequencer->supply);
    CW_FREE_VECTOR(sequencer->frames);
    CW_FREE_VECTOR(sequencer->states);
}

static void add_steps(cw_sequencer *sequencer, uint32_t column, int32_t count) {
    const cw_operator_class *group = class_at(sequencer, column);
    sequencer->left.items[column] += (uint32_t)count;
    sequencer->cost_left += count * group->cost;
    sequencer->counts_hash += (uint64_t)(int64_t)count * cw_mix(column + 1);
    for (const cw_use *use = group->uses.items;
         use < CW_END_OF(group->uses.items, group->uses.count); use++) {
        if (use->gain > 0) {
            sequencer->supply.items[sequencer->equation->row_of[use->level]] += count * use->gain;
        }
    }
}

// Freezing left out the counters that a plan of so many steps cannot take out of their ranges.
static double most_steps(const cw_problem *problem) {
    const cw_domain *domain = problem->domain;
    double most = problem->max_nodes - 1.0;
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        if (domain->variables[i].counter && problem->routes[i] == i) {
            return most;
        }
    }
    return fmin(most, domain->state_bound);
}

bool cw_sequencer_begin(cw_sequencer *sequencer, const double *counts, uint32_t columns,
                        double enough) {
    const cw_problem *problem = sequencer->problem;
    double steps = 0;
    for (uint32_t i = 0; i < columns; i++) {
        steps += round(counts[i]);
    }
    sequencer->found = sequencer->stuck = false;
    if (steps > most_steps(problem)) {
        return false;
    }
    CW_RESERVE(sequencer->left, columns + 1);
    CW_RESERVE(sequencer->supply, sequencer->equation->row_count + 1);
    memset(sequencer->left.items, 0, columns * sizeof(uint32_t));
    memset(sequencer->supply.items, 0, sequencer->equation->row_count * sizeof(double));
    sequencer->left.count = columns;
    sequencer->cost_left = 0;
    sequencer->counts_hash = cw_mix(~(uint64_t)sequencer->attempts++);
    for (uint32_t i = 0; i < columns; i++) {
        add_steps(sequencer, i, (int32_t)round(counts[i]));
    }
    CW_RESERVE(sequencer->states, ((size_t)steps + 2) * problem->state_words);
    memcpy(state_at(sequencer, 0), cw_initial_state(problem),
           problem->state_words * sizeof(uint64_t));
    sequencer->frames.count = 0;
    CW_PUSH(sequencer->frames, (cw_sequence_frame){0});
    sequencer->enough = enough;
    sequencer->tries_left = (TRIES + TRIES_PER_STEP * (uint64_t)steps) *
                            (problem->distance_cost != 0 ? TRIES_FACTOR_WITH_TRAVEL : 1);
    return true;
}

// Whether the step has taken what another step needs and the steps left cannot make again.
static bool strands_a_step(const cw_sequencer *sequencer, uint32_t column, const uint64_t *after) {
    const cw_equation *equation = sequencer->equation;
    cw_uses uses = class_at(sequencer, column)->uses;
    for (const cw_use *use = uses.items; use < CW_END_OF(uses.items, uses.count); use++) {
        uint32_t row = equation->row_of[use->level];
        bool order_matters =
            equation->rows[row].has_tools || equation->levels->items[use->level].sign > 0;
        if (use->gain >= 0 || !order_matters) {
            continue;
        }
        double most =
            cw_level_in(equation->levels, use->level, after) + sequencer->supply.items[row];
        for (uint32_t other = 0; other < sequencer->left.count; other++) {
            if (sequencer->left.items[other] > (other == column) &&
                cw_class_need(class_at(sequencer, other), use->level) > most + 1e-6) {
                return true;
            }
        }
    }
    return false;
}

static bool comes_before(const cw_move *left, const cw_move *right) {
    if (left->route != right->route) {
        return left->route < right->route;
    }
    if (left->column != right->column) {
        return left->column < right->column;
    }
    return left->operator_index < right->operator_index;
}

// False when the step cannot be taken, or cannot lead to a better plan. Leaves the state that it
// gives in the next frame's place.
static bool weigh_move(cw_sequencer *sequencer, cw_move *move, uint64_t *work) {
    cw_problem *problem = sequencer->problem;
    size_t depth = sequencer->frames.count - 1;
    const uint64_t *from = state_at(sequencer, depth);
    uint64_t *to = state_at(sequencer, depth + 1);
    const cw_operator *op = &problem->domain->operators[move->operator_index];
    *work += op->work;
    move->cost = cw_try_step(problem, move->operator_index, from, to);
    if (move->cost < 0 || strands_a_step(sequencer, move->column, to)) {
        return false;
    }
    *work += 2 + sequencer->tour->work;
    double travel = cw_step_travels(problem, op) ? cw_travel_cost(problem, from, op) : 0;
    double rest = cw_tour_estimate(sequencer->tour, to);
    move->route = travel > 0 ? travel + rest : 0;
    double total = sequencer->frames.items[depth].cost + move->cost + rest + sequencer->cost_left -
                   class_at(sequencer, move->column)->cost;
    // Counts that cannot beat the best plan are still ordered once, to tell why they fail.
    return rest != INFINITY && (!sequencer->found || total < sequencer->best->cost * (1 - 1e-12));
}

// The first move after the one that the frame tried last.
static bool next_move(cw_sequencer *sequencer, const cw_sequence_frame *frame, cw_move *next,
                      uint64_t *work) {
    bool any = false;
    *work += 1 + sequencer->left.count / COLUMNS_PER_WORK;
    for (uint32_t column = 0; column < sequencer->left.count; column++) {
        cw_indexes operators = class_at(sequencer, column)->operators;
        for (uint32_t i = 0; sequencer->left.items[column] && i < operators.count; i++) {
            cw_move move = {.column = column, .operator_index = operators.items[i]};
            if (weigh_move(sequencer, &move, work) &&
                (!frame->tried || comes_before(&frame->move, &move)) &&
                (!any || comes_before(&move, next))) {
                *next = move;
                any = true;
            }
        }
        if (any && next->route == 0) {
            break;
        }
    }
    return any;
}

// False when this state has been reached with these counts at no more cost.
static bool is_new(cw_sequencer *sequencer, const uint64_t *state, double cost) {
    uint64_t key = sequencer->counts_hash;
    for (uint32_t i = 0; i < sequencer->problem->state_words; i++) {
        key = cw_hash_combine(key, state[i]);
    }
    cw_sequence_visit *visit = &sequencer->visits[key >> (64 - VISIT_BITS)];
    if (visit->key == key && cost >= visit->cost * CW_NEARLY) {
        return false;
    }
    *visit = (cw_sequence_visit){key, cost};
    return true;
}

static void keep_plan(cw_sequencer *sequencer, double cost) {
    sequencer->found = true;
    if (cost >= sequencer->best->cost * CW_NEARLY) {
        return;
    }
    uint32_t count = (uint32_t)sequencer->frames.count;
    cw_step *steps = cw_best_plan_replace(sequencer->best, count);
    for (uint32_t i = 0; i < count; i++) {
        const cw_move *move = &sequencer->frames.items[i].move;
        steps[i] = cw_step_of(sequencer->problem->domain, move->operator_index, move->cost);
    }
    cw_best_plan_add_up(sequencer->best);
}

static void take_move(cw_sequencer *sequencer, cw_move move) {
    size_t depth = sequencer->frames.count - 1;
    cw_sequence_frame *frame = &sequencer->frames.items[depth];
    uint64_t *to = state_at(sequencer, depth + 1);
    double cost = cw_saturated_cost(frame->cost + move.cost);
    frame->move = move;
    frame->tried = true;
    frame->has_free_move |= move.route == 0;
    cw_try_step(sequencer->problem, move.operator_index, state_at(sequencer, depth), to);
    if (cw_is_goal(sequencer->problem, to)) {
        keep_plan(sequencer, cost);
        return;
    }
    add_steps(sequencer, move.column, -1);
    if (is_new(sequencer, to, cost)) {
        CW_PUSH(sequencer->frames, (cw_sequence_frame){.cost = cost});
        sequencer->expanded++;
    } else {
        add_steps(sequencer, move.column, 1);
    }
}

static void go_back(cw_sequencer *sequencer) {
    if (!sequencer->stuck) {
        uint32_t words = sequencer->problem->state_words;
        sequencer->stuck = true;
        CW_RESERVE(sequencer->stuck_left, sequencer->left.count + 1);
        CW_RESERVE(sequencer->stuck_state, words);
        memcpy(sequencer->stuck_left.items, sequencer->left.items,
               sequencer->left.count * sizeof(uint32_t));
        memcpy(sequencer->stuck_state.items, state_at(sequencer, sequencer->frames.count - 1),
               words * sizeof(uint64_t));
    }
    if (--sequencer->frames.count) {
        add_steps(sequencer, sequencer->frames.items[sequencer->frames.count - 1].move.column, 1);
    }
}

bool cw_sequencer_advance(cw_sequencer *sequencer, uint64_t *work) {
    const cw_sequence_frame *frame = &sequencer->frames.items[sequencer->frames.count - 1];
    // Once there is a plan, only another route can better it.
    bool settled = sequencer->found && frame->has_free_move;
    cw_move move = {0};
    if (!settled && next_move(sequencer, frame, &move, work)) {
        take_move(sequencer, move);
    } else {
        go_back(sequencer);
    }
    sequencer->tries_left -= !settled;
    *work += 1;
    return sequencer->frames.count && sequencer->tries_left &&
           sequencer->best->cost > sequencer->enough;
}

// A need of the column's class that was not met where the run got stuck, or NULL.
static const cw_use *unmet_need(const cw_sequencer *sequencer, uint32_t column) {
    const cw_levels *levels = sequencer->equation->levels;
    cw_uses uses = class_at(sequencer, column)->uses;
    for (const cw_use *use = uses.items; use < CW_END_OF(uses.items, uses.count); use++) {
        if (cw_level_in(levels, use->level, sequencer->stuck_state.items) < use->need) {
            return use;
        }
    }
    return NULL;
}

// A column with steps left that raise the level, or any with steps left for CW_NONE.
static uint32_t waiting_supplier(const cw_sequencer *sequencer, uint32_t level) {
    for (uint32_t column = 0; column < sequencer->left.count; column++) {
        cw_uses uses = class_at(sequencer, column)->uses;
        for (uint32_t i = 0; sequencer->stuck_left.items[column] && i < uses.count; i++) {
            if (level == CW_NONE || (uses.items[i].level == level && uses.items[i].gain > 0)) {
                return column;
            }
        }
    }
    return CW_NONE;
}

static bool could_be_milestone(const cw_levels *levels, const cw_schedule *schedule,
                               const cw_use *need) {
    for (uint32_t i = 0; i < schedule->milestone_count; i++) {
        if (schedule->milestones[i].level == need->level &&
            schedule->milestones[i].amount == need->need) {
            return false;
        }
    }
    return need->need > levels->items[need->level].initial;
}

// Each waiting step waits for another. Following them ends in a cycle, where the fault lies; of its
// needs, one that the step does not use up is the likeliest cause.
bool cw_sequencer_find_cause(const cw_sequencer *sequencer, const cw_schedule *schedule,
                             cw_threshold *cause) {
    const cw_levels *levels = sequencer->equation->levels;
    const cw_use *chain[LONGEST_CHAIN];
    uint32_t length = 0;
    uint32_t column = sequencer->stuck ? waiting_supplier(sequencer, CW_NONE) : CW_NONE;
    while (column != CW_NONE && length < LONGEST_CHAIN) {
        const cw_use *need = unmet_need(sequencer, column);
        if (!need) {
            break;
        }
        chain[length++] = need;
        column = waiting_supplier(sequencer, need->level);
    }
    const cw_use *chosen = NULL;
    for (uint32_t i = length; i-- > 0 && (i == length - 1 || chain[i] != chain[length - 1]);) {
        bool is_tool =
            chain[i]->need + fmin(chain[i]->gain, 0) > levels->items[chain[i]->level].floor;
        if (levels->items[chain[i]->level].label != CW_NONE) {
            return false; // a label, such as a place, comes and goes: when it first holds says
                          // little
        }
        if (could_be_milestone(levels, schedule, chain[i]) && (is_tool || !chosen)) {
            chosen = chain[i];
        }
    }
    if (chosen) {
        *cause = (cw_threshold){chosen->level, chosen->need};
    }
    return chosen != NULL;
}
