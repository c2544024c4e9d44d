#include "planner/heuristic/levels.h"

enum { MOST_LABELS = 64, USES_PER_WORK = 2 };

// A range that ends further out than this is taken to have no end.
static const double widest_range = 1e15;

// A larger addend counts as unlimited.
static const double largest_addend = 1e6;

// The values that effects can give a fact.
typedef struct {
    double lowest, highest;
    bool known;
} reach;

typedef struct {
    cw_levels *levels;
    const cw_problem *problem;
    uint32_t *first_level; // by variable, and then that of the sums
    uint32_t *use_of;      // by level: its latest use, plus one
    bool *whole;           // by variable: it only ever holds whole numbers
    reach *reaches;        // by key, each found when it is first needed
    uint32_t operator_index;
} finder;

static uint32_t level_count(const cw_variable *variable) {
    switch (variable->kind) {
    case CW_BOOL:
    case CW_INT:
    case CW_NUMBER:
        return 2;
    case CW_ENUM:
        return variable->fact->type.labels->count <= MOST_LABELS
                   ? 2 * variable->fact->type.labels->count
                   : 0;
    case CW_VEC3:
    case CW_AGENT:
        break;
    }
    return 0;
}

// The lowest value that an effect can leave.
static double range_end(const cw_levels *levels, uint32_t index) {
    const cw_fact *fact = cw_level_variable(levels, index)->fact;
    bool positive = levels->items[index].sign > 0;
    if (!cw_level_is_quantity(levels, index)) {
        return positive ? 0 : -1;
    }
    double end = positive ? fact->min : -fact->max;
    return end < -widest_range ? -INFINITY : end;
}

static void list_levels(finder *state, cw_arena *arena) {
    cw_levels *levels = state->levels;
    const cw_domain *domain = state->problem->domain;
    levels->count = 0;
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        levels->count += state->problem->routes[i] == i ? level_count(&domain->variables[i]) : 0;
        state->first_level[i + 1] = levels->count;
    }
    levels->items =
        cw_arena_take(arena, (levels->count + 2 * domain->sum_count) * sizeof *levels->items);
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        for (uint32_t at = state->first_level[i]; at < state->first_level[i + 1]; at++) {
            uint32_t place = at - state->first_level[i];
            cw_amount_level *level = &levels->items[at];
            *level = (cw_amount_level){.variable = i,
                                       .label = domain->variables[i].kind == CW_ENUM ? place / 2
                                                                                     : CW_NONE,
                                       .sign = place % 2 ? -1 : 1};
            level->initial = cw_level_in(levels, at, cw_initial_state(state->problem));
            level->floor = fmin(range_end(levels, at), level->initial);
        }
    }
}

static bool is_whole(double number) {
    return number == floor(number);
}

// A number that starts whole and changes by whole amounts is as good as an int.
static void find_whole(finder *state) {
    const cw_problem *problem = state->problem;
    const cw_domain *domain = problem->domain;
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        const cw_variable *variable = &domain->variables[i];
        state->whole[i] = variable->kind != CW_NUMBER;
        if (state->whole[i] || problem->routes[i] != i) {
            continue;
        }
        const cw_writers *writers = &domain->writers[variable->key];
        bool whole = is_whole(cw_variable_get(variable, cw_initial_state(problem))) &&
                     is_whole(variable->fact->min) && is_whole(variable->fact->max);
        for (uint32_t at = 0; whole && at < writers->count; at++) {
            const cw_effect *effect = writers->items[at].effect;
            whole = effect->kind != CW_EFFECT_FORMULA &&
                    is_whole(cw_operand_value(effect->operand, problem->input));
        }
        state->whole[i] = whole;
    }
}

double cw_sum_in(const cw_problem *problem, const cw_sum *sum, const uint64_t *state) {
    double value = 0;
    for (const cw_summand *part = sum->items; part < sum->items + sum->count; part++) {
        value += part->factor * cw_problem_read(problem, part->variable, state);
    }
    return value;
}

// The level that the summand is a positive multiple of, in the sum's level of that sign.
static uint32_t level_of_summand(const finder *state, const cw_summand *part, double sign) {
    return state->first_level[state->problem->routes[part->variable]] + (part->factor * sign < 0);
}

// A sum with fractions could round otherwise than its formula does.
static bool is_exact(const finder *state, const cw_sum *sum) {
    for (const cw_summand *part = sum->items; part < sum->items + sum->count; part++) {
        uint64_t route = state->problem->routes[part->variable];
        if (route == CW_NONE || !state->whole[route]) {
            return false;
        }
    }
    return true;
}

static void list_sums(finder *state) {
    cw_levels *levels = state->levels;
    const cw_domain *domain = state->problem->domain;
    for (const cw_sum *sum = domain->sums; sum < CW_END_OF(domain->sums, domain->sum_count);
         sum++) {
        for (uint32_t side = 0; side < 2 && is_exact(state, sum); side++) {
            cw_amount_level level = {sum, sum->items->variable, CW_NONE, .sign = side ? -1 : 1};
            for (const cw_summand *part = sum->items; part < sum->items + sum->count; part++) {
                const cw_amount_level *own =
                    &levels->items[level_of_summand(state, part, level.sign)];
                level.initial += fabs(part->factor) * own->initial;
                level.floor += fabs(part->factor) * own->floor;
            }
            levels->items[levels->count++] = level;
        }
    }
}

static uint32_t first_sum_level(const finder *state) {
    return state->first_level[state->problem->domain->variable_count];
}

// The current operator's use of the level. Valid until the next is asked for.
static cw_use *use_of(finder *state, uint32_t level) {
    cw_levels *levels = state->levels;
    uint32_t latest = state->use_of[level];
    if (!latest || levels->uses.items[latest - 1].operator_index != state->operator_index) {
        CW_PUSH(levels->uses, (cw_use){level, state->operator_index, levels->items[level].floor, 0,
                                       CW_NONE, false});
        latest = state->use_of[level] = (uint32_t)levels->uses.count;
    }
    return &levels->uses.items[latest - 1];
}

static void require(finder *state, uint32_t level, double need) {
    if (need > state->levels->items[level].floor) {
        cw_use *use = use_of(state, level);
        use->need = need > use->need ? need : use->need;
    }
}

static void add_enum_test(finder *state, uint32_t variable, uint32_t orders, double bound) {
    uint32_t first = state->first_level[variable];
    uint32_t accepted = 0;
    uint32_t last_accepted = 0;
    for (uint32_t label = 0; first + 2 * label < state->first_level[variable + 1]; label++) {
        if (cw_accepts(orders, label, bound)) {
            accepted++;
            last_accepted = label;
        }
    }
    if (accepted == 1) {
        require(state, first + 2 * last_accepted, 1);
        return;
    }
    for (uint32_t label = 0; first + 2 * label < state->first_level[variable + 1]; label++) {
        if (!cw_accepts(orders, label, bound)) {
            require(state, first + 2 * label + 1, 0);
        }
    }
}

// `first` is the first of the two levels of what the check compares.
static void add_comparison(finder *state, uint32_t first, const cw_check *check, bool whole) {
    double bound = cw_operand_value(check->bound, state->problem->input);
    for (uint32_t side = 0; side < 2; side++) {
        double need = side ? -bound : bound;
        double offset = side ? -check->offset : check->offset;
        bool lower_passes = check->orders & (side ? CW_ABOVE : CW_BELOW);
        if (lower_passes && state->levels->items[first + side].floor + offset < need) {
            continue;
        }
        if (whole) {
            need = check->orders & CW_LEVEL ? ceil(need) : floor(need) + 1;
        }
        require(state, first + side, need - offset);
    }
}

static void add_test(finder *state, const cw_check *test) {
    uint64_t variable = state->problem->routes[test->subject];
    if (variable == CW_NONE || state->first_level[variable] == state->first_level[variable + 1]) {
        return;
    }
    if (state->problem->domain->variables[variable].kind == CW_ENUM) {
        add_enum_test(state, (uint32_t)variable, test->orders,
                      cw_operand_value(test->bound, state->problem->input));
    } else {
        add_comparison(state, state->first_level[variable], test, state->whole[variable]);
    }
}

static void add_check(finder *state, const cw_check *check) {
    const cw_levels *levels = state->levels;
    if (check->kind == CW_CHECK_TEST) {
        add_test(state, check);
    }
    for (uint32_t at = first_sum_level(state); check->sum && at < levels->count; at += 2) {
        if (levels->items[at].sum == check->sum) {
            add_comparison(state, at, check, true);
        }
    }
}

static void add_increment(finder *state, uint32_t index, double amount) {
    const cw_levels *levels = state->levels;
    bool is_int = cw_level_variable(levels, index)->kind == CW_INT;
    double end = range_end(levels, index);
    cw_use *use = use_of(state, index);
    use->exhausts = false;
    use->gain += levels->items[index].sign * (is_int ? floor(amount) : amount);
    if (end == -INFINITY || use->gain == INFINITY) {
        return;
    }
    if (is_int) {
        use->need = fmax(use->need, end - use->gain);
    } else {
        use->gain = fmax(use->gain, end - use->need); // a number stops at the end of its range
    }
}

static void add_limited_increment(finder *state, uint32_t index, const cw_effect *effect) {
    const cw_levels *levels = state->levels;
    double sign = levels->items[index].sign;
    double amount = cw_operand_value(effect->operand, state->problem->input);
    double limit = cw_operand_value(effect->limit, state->problem->input);
    if (sign == effect->stops) {
        add_increment(state, index, amount);
        return;
    }
    bool is_int = cw_level_variable(levels, index)->kind == CW_INT;
    double end = fmax(sign * (is_int ? floor(limit) : limit), range_end(levels, index));
    cw_use *use = use_of(state, index);
    use->exhausts = false;
    use->gain = fmax(use->gain + sign * (is_int ? floor(amount) : amount), end - use->need);
}

static void add_assignment(finder *state, uint32_t index, double number) {
    const cw_amount_level *level = &state->levels->items[index];
    cw_value value = {.number = number};
    cw_fact_fit(cw_level_variable(state->levels, index)->fact, &value);
    double result = level->label == CW_NONE ? value.number : value.number == level->label;
    cw_use *use = use_of(state, index);
    use->gain = level->sign * result - use->need;
    use->exhausts = use->gain < 0;
}

static reach reach_of(finder *state, const cw_variable *variable) {
    reach *found = &state->reaches[variable->key];
    if (found->known) {
        return *found;
    }
    *found = (reach){INFINITY, -INFINITY, true};
    const cw_writers *writers = &state->problem->domain->writers[variable->key];
    for (uint32_t i = 0; i < writers->count; i++) {
        const cw_effect *effect = writers->items[i].effect;
        cw_value value = {.number = cw_operand_value(effect->operand, state->problem->input)};
        if (effect->kind == CW_EFFECT_SET) {
            cw_fact_fit(variable->fact, &value);
            found->lowest = fmin(found->lowest, value.number);
            found->highest = fmax(found->highest, value.number);
            continue;
        }
        if (effect->kind == CW_EFFECT_FORMULA || value.number < 0) {
            found->lowest = variable->fact->min;
        }
        if (effect->kind == CW_EFFECT_FORMULA || value.number > 0) {
            found->highest = variable->fact->max;
        }
    }
    return *found;
}

// The level of the effect's addend, if the operator also sets that to a fixed value; or CW_NONE.
static uint32_t emptied_level(const finder *state, const cw_effect *effect) {
    const cw_operator *op = &state->problem->domain->operators[state->operator_index];
    uint64_t route = state->problem->routes[effect->addend];
    for (uint32_t i = 0; route != CW_NONE && i < op->effect_count; i++) {
        if (op->effects[i].kind == CW_EFFECT_SET && op->effects[i].variable == effect->addend) {
            return state->first_level[route];
        }
    }
    return CW_NONE;
}

// `gold += target.gold` adds no more than the target can ever hold.
static void add_transfer(finder *state, const cw_effect *effect, uint32_t index) {
    const cw_problem *problem = state->problem;
    const cw_variable *addend = &problem->domain->variables[effect->addend];
    reach range = reach_of(state, addend);
    double initial = cw_problem_read(problem, effect->addend, cw_initial_state(problem));
    bool raises = state->levels->items[index].sign * effect->operand.factor > 0;
    double best = raises ? fmax(range.highest, initial) : fmin(range.lowest, initial);
    if (fabs(best) > largest_addend) {
        use_of(state, index)->gain = INFINITY;
    } else {
        add_increment(state, index, best * effect->operand.factor);
    }
    use_of(state, index)->source = raises ? emptied_level(state, effect) : CW_NONE;
}

static void add_effect_on(finder *state, const cw_effect *effect, uint32_t variable) {
    double operand = cw_operand_value(effect->operand, state->problem->input);
    for (uint32_t at = state->first_level[variable]; at < state->first_level[variable + 1]; at++) {
        if (effect->addend != CW_NONE && effect->variable != CW_NONE) {
            add_transfer(state, effect, at);
        } else if (effect->stops && effect->variable != CW_NONE) {
            add_limited_increment(state, at, effect);
        } else if (effect->kind == CW_EFFECT_FORMULA || effect->variable == CW_NONE) {
            use_of(state, at)->gain = INFINITY;
        } else if (effect->kind == CW_EFFECT_ADD) {
            add_increment(state, at, operand);
        } else {
            add_assignment(state, at, operand);
        }
    }
}

static void add_effect(finder *state, const cw_effect *effect) {
    const cw_problem *problem = state->problem;
    if (effect->variable != CW_NONE) {
        if (problem->routes[effect->variable] != CW_NONE) {
            add_effect_on(state, effect, (uint32_t)problem->routes[effect->variable]);
        }
        return;
    }
    for (uint32_t i = 0; i < problem->domain->variable_count; i++) {
        if (problem->domain->variables[i].key == effect->mention.key) {
            add_effect_on(state, effect, i);
        }
    }
}

// The current operator's use of the level, or NULL.
static const cw_use *current_use(const finder *state, uint32_t level) {
    uint32_t latest = state->use_of[level];
    const cw_use *use = latest ? &state->levels->uses.items[latest - 1] : NULL;
    return use && use->operator_index == state->operator_index ? use : NULL;
}

static bool starts_in_range(const finder *state, const cw_summand *part) {
    uint32_t level = level_of_summand(state, part, 1);
    return state->levels->items[level].initial >= range_end(state->levels, level);
}

// Whether all that the operator does to a sum of two is to empty the second into the first.
static bool only_carries(const finder *state, const cw_operator *op, const cw_sum *sum) {
    if (sum->count != 2 || sum->items[0].factor != 1 || sum->items[1].factor != 1 ||
        !starts_in_range(state, &sum->items[0]) || !starts_in_range(state, &sum->items[1])) {
        return false;
    }
    const cw_variable *variables = state->problem->domain->variables;
    uint32_t to = sum->items[0].variable;
    uint32_t from = sum->items[1].variable;
    uint32_t touches = 0;
    bool adds = false;
    bool empties = false;
    for (const cw_effect *effect = op->effects; effect < CW_END_OF(op->effects, op->effect_count);
         effect++) {
        double operand = cw_operand_value(effect->operand, state->problem->input);
        touches +=
            effect->mention.key == variables[to].key || effect->mention.key == variables[from].key;
        adds |= effect->variable == to && effect->addend == from && operand == 1;
        empties |= effect->variable == from && effect->kind == CW_EFFECT_SET && operand == 0;
    }
    return touches == 2 && adds && empties && variables[from].fact->min == 0;
}

// Comes after the operator's effects.
static void add_sum_gain(finder *state, const cw_operator *op, uint32_t index) {
    const cw_amount_level *level = &state->levels->items[index];
    const cw_sum *sum = level->sum;
    double gain = 0;
    for (const cw_summand *part = sum->items; part < sum->items + sum->count; part++) {
        const cw_use *use = current_use(state, level_of_summand(state, part, level->sign));
        gain += use ? fabs(part->factor) * use->gain : 0;
    }
    if (gain != 0 && !(level->sign > 0 && only_carries(state, op, sum))) {
        use_of(state, index)->gain = gain;
    }
}

// What a goal needs of the parts of a sum, it needs of the whole.
static void add_sum_needs(finder *state) {
    const cw_levels *levels = state->levels;
    for (uint32_t at = first_sum_level(state); at < levels->count; at++) {
        const cw_sum *sum = levels->items[at].sum;
        double need = 0;
        for (const cw_summand *part = sum->items; part < sum->items + sum->count; part++) {
            uint32_t own = level_of_summand(state, part, levels->items[at].sign);
            const cw_use *use = current_use(state, own);
            need += fabs(part->factor) * (use ? use->need : levels->items[own].floor);
        }
        require(state, at, need);
    }
}

static void add_operator(finder *state, uint32_t index) {
    const cw_operator *op = &state->problem->domain->operators[index];
    state->operator_index = index;
    for (uint32_t i = 0; i < cw_checks_in_force(state->problem, index); i++) {
        add_check(state, &op->checks[i]);
    }
    // As in a search, the masked effects, which are last, come first.
    for (uint32_t i = 0; i < op->effect_count; i++) {
        add_effect(state, &op->effects[(op->slow_effects + i) % op->effect_count]);
    }
    for (uint32_t at = first_sum_level(state); at < state->levels->count; at++) {
        add_sum_gain(state, op, at);
    }
    if (op == state->problem->domain->goal) {
        add_sum_needs(state);
    }
}

static void add_way(finder *state, const cw_way *way) {
    const cw_problem *problem = state->problem;
    const cw_check *end = way->checks + way->check_count;
    for (const cw_check *check = way->checks; check < end; check++) {
        if (check->kind == CW_CHECK_GATE && !cw_gate_holds(problem, check)) {
            return;
        }
    }
    state->operator_index = problem->domain->operator_count + ++state->levels->way_count;
    for (const cw_check *check = way->checks; check < end; check++) {
        add_check(state, check);
    }
    add_sum_needs(state);
}

static void index_uses(cw_levels *levels, cw_arena *arena) {
    uint32_t goal = levels->problem->domain->operator_count;
    const cw_use *end = levels->uses.items + levels->uses.count;
    for (const cw_use *use = levels->uses.items; use < end; use++) {
        cw_uses *own = &levels->by_operator[use->operator_index];
        own->items = own->count++ ? own->items : use;
        levels->items[use->level].uses.count++;
        levels->items[use->level].replenished |= use->gain > 0;
    }
    cw_use *sorted = cw_arena_take(arena, levels->uses.count * sizeof *sorted);
    for (uint32_t i = 0; i < levels->count; i++) {
        cw_uses *uses = &levels->items[i].uses;
        uses->items = sorted;
        sorted += uses->count;
        uses->count = 0;
    }
    for (const cw_use *use = levels->uses.items; use < end && use->operator_index < goal; use++) {
        cw_uses *uses = &levels->items[use->level].uses;
        ((cw_use *)uses->items)[uses->count++] = *use;
    }
}

static cw_capacity capacity_of(const cw_levels *levels, uint32_t index) {
    cw_capacity capacity = {cw_problem_enables(levels->problem, index) ? INFINITY : 0, CW_NONE};
    cw_uses uses = levels->by_operator[index];
    for (uint32_t place = 0; place < uses.count; place++) {
        const cw_use *use = &uses.items[place];
        const cw_amount_level *level = &levels->items[use->level];
        double times = INFINITY;
        if (!level->replenished && level->initial < use->need) {
            times = 0;
        } else if (!level->replenished && use->gain < 0) {
            times = use->exhausts ? 1 : 1 + floor((level->initial - use->need) / -use->gain + 1e-6);
        }
        if (times < capacity.times) {
            capacity = (cw_capacity){times, use->level};
        }
    }
    return capacity;
}

void cw_levels_find(cw_levels *levels, const cw_problem *problem, cw_arena *arena, uint64_t *work) {
    const cw_domain *domain = problem->domain;
    finder state = {.levels = levels,
                    .problem = problem,
                    .first_level = CW_NEW(arena, uint32_t, domain->variable_count + 1),
                    .reaches = CW_NEW(arena, reach, domain->relevance.key_count),
                    .whole = CW_NEW(arena, bool, domain->variable_count)};
    levels->problem = problem;
    levels->uses.count = 0;
    CW_RESERVE(levels->uses, 1);
    list_levels(&state, arena);
    find_whole(&state);
    list_sums(&state);
    state.use_of = CW_NEW(arena, uint32_t, levels->count);
    for (uint32_t i = 0; i <= domain->operator_count; i++) {
        if (cw_problem_enables(problem, i)) {
            add_operator(&state, i);
        }
    }
    levels->way_count = 0;
    for (uint32_t i = 0; i < domain->way_count; i++) {
        add_way(&state, &domain->ways[i]);
    }
    levels->by_operator = CW_NEW(arena, cw_uses, domain->operator_count + 1 + levels->way_count);
    levels->capacities = cw_arena_take(arena, domain->operator_count * sizeof(cw_capacity));
    index_uses(levels, arena);
    for (uint32_t i = 0; i < domain->operator_count; i++) {
        levels->capacities[i] = capacity_of(levels, i);
    }
    *work += 4 + (levels->count + levels->uses.count) / USES_PER_WORK;
}
