#include "reader/analysis/links.h"

#include "brain/variants.h"

enum { MOST_LINKS = 4096, MOST_STEPS = 1000000 };

// The ways in which a value can move, as a mask. A bool rises to true.
enum { FALLS = 1, RISES = 2, EITHER = 3 };

typedef struct {
    const cw_brain *brain;
    cw_effect_links *links;
    size_t steps;
    // The effect at hand.
    const cw_statement *effect;
    const cw_fact *fact;
    int moves;
} finder;

static int opposite(int way) {
    return way == RISES ? FALLS : way == FALLS ? RISES : way;
}

static bool is_constant(const cw_expr *expr) {
    return expr->op == CW_OP_CONSTANT && expr->type.kind != CW_VEC3;
}

static bool is_written(const finder *find, const cw_expr *expr) {
    return expr->op == find->effect->place->op && expr->index == find->effect->place->index;
}

static const cw_fact *fact_at(const cw_brain *brain, const cw_expr *place) {
    return &(place->op == CW_OP_WORLD ? brain->world_facts : brain->facts)[place->index];
}

// The way in which the fact must move to arrive at that value.
static int way_to(const cw_fact *fact, double value) {
    if (fact->type.kind == CW_BOOL) {
        return value != 0 ? RISES : FALLS;
    }
    bool ordered = fact->type.kind == CW_INT || fact->type.kind == CW_NUMBER;
    return ordered && value >= fact->max ? RISES : ordered && value <= fact->min ? FALLS : EITHER;
}

static int way_of(const cw_statement *effect, const cw_fact *fact) {
    if (!is_constant(effect->value) || effect->assignment == CW_SCALE) {
        return EITHER;
    }
    double value = effect->value->constant.number;
    if (effect->assignment == CW_SET) {
        return way_to(fact, value);
    }
    return value == 0 ? 0 : (value > 0) == (effect->assignment == CW_INCREASE) ? RISES : FALLS;
}

static bool compare(cw_op op, double left, double right) {
    switch (op) {
    case CW_OP_EQUAL:
        return left == right;
    case CW_OP_NOT_EQUAL:
        return left != right;
    case CW_OP_LESS:
        return left < right;
    case CW_OP_LESS_EQUAL:
        return left <= right;
    case CW_OP_GREATER:
        return left > right;
    case CW_OP_GREATER_EQUAL:
        return left >= right;
    default:
        CW_UNREACHABLE();
    }
}

// What the effect makes of a comparison between its fact and a constant; -1 for anything else, and
// where the operands' ways say as much.
static int way_of_comparison(const finder *find, const cw_expr *expr) {
    if (!cw_op_is_comparison(expr->op)) {
        return -1;
    }
    bool first = is_written(find, expr->operands[0]);
    const cw_expr *other = expr->operands[first];
    if (!is_written(find, expr->operands[!first]) || !is_constant(other)) {
        return -1;
    }
    double bound = other->constant.number;
    if (find->effect->assignment == CW_SET && is_constant(find->effect->value)) {
        cw_value value = find->effect->value->constant;
        cw_fact_fit(find->fact, &value);
        bool holds =
            first ? compare(expr->op, value.number, bound) : compare(expr->op, bound, value.number);
        return holds ? RISES : FALLS;
    }
    if (expr->op != CW_OP_EQUAL && expr->op != CW_OP_NOT_EQUAL) {
        return -1;
    }
    int towards = way_to(find->fact, bound);
    int way = (find->moves & towards ? RISES : 0) | (find->moves & opposite(towards) ? FALLS : 0);
    return expr->op == CW_OP_EQUAL ? way : opposite(way);
}

// How an operand must move for the result to move as wanted.
static int operand_way(cw_op op, size_t operand, int wanted) {
    switch (op) {
    case CW_OP_AND:
    case CW_OP_OR:
    case CW_OP_ADD:
    case CW_OP_MIN:
    case CW_OP_MAX:
    case CW_OP_FLOOR:
        return wanted;
    case CW_OP_NOT:
    case CW_OP_NEGATE:
        return opposite(wanted);
    case CW_OP_SUBTRACT:
    case CW_OP_GREATER:
    case CW_OP_GREATER_EQUAL:
        return operand == 0 ? wanted : opposite(wanted);
    case CW_OP_LESS:
    case CW_OP_LESS_EQUAL:
        return operand == 0 ? opposite(wanted) : wanted;
    case CW_OP_CHOOSE:
        return operand == 0 ? EITHER : wanted;
    default:
        return EITHER;
    }
}

static bool can_move(finder *find, const cw_expr *expr, int wanted) {
    if (++find->steps > MOST_STEPS || !expr) {
        return false;
    }
    int way = is_written(find, expr) ? find->moves : way_of_comparison(find, expr);
    if (way >= 0) {
        return (way & wanted) != 0;
    }
    for (size_t index = 0; index < CW_COUNT_OF(expr->operands); index++) {
        if (can_move(find, expr->operands[index], operand_way(expr->op, index, wanted))) {
            return true;
        }
    }
    return false;
}

// An int with a `min` is a stock, which must be filled before it is spent. That spending also makes
// room below a `max` is left out: it would join every such pair both ways.
static bool restocks(const finder *find, const cw_statement *served) {
    const cw_fact *fact = find->fact;
    return fact->type.kind == CW_INT && fact->min > INT32_MIN && find->moves & RISES &&
           served->assignment != CW_SET && is_written(find, served->place) &&
           way_of(served, fact) == FALLS;
}

static void add(finder *find, cw_effect_link link, uint32_t task, cw_link_kind kind) {
    link.task = task;
    link.kind = kind;
    CW_PUSH(*find->links, link);
}

static bool is_spent(const finder *find) {
    return find->steps > MOST_STEPS || find->links->count >= MOST_LINKS;
}

// False when this variant has fewer effects, as a constant index can make it.
static bool consider(finder *find, uint32_t variant, uint32_t effect) {
    const cw_statements *effects = &find->brain->actions[variant].effects;
    find->steps++;
    if (effect >= effects->count || is_spent(find)) {
        return false;
    }
    find->effect = &effects->items[effect];
    find->fact = fact_at(find->brain, find->effect->place);
    find->moves = way_of(find->effect, find->fact);
    return true;
}

static uint32_t restocked_effect(finder *find, const cw_action *served) {
    find->steps += served->effects.count;
    for (uint32_t index = 0; index < served->effects.count; index++) {
        if (restocks(find, &served->effects.items[index])) {
            return index;
        }
    }
    return CW_NONE;
}

// One link of each kind stands for all pairs of the two actions' variants.
static void link_to_action(finder *find, cw_effect_link link, const cw_action *served) {
    const cw_action *actions = find->brain->actions;
    bool enables = false;
    uint32_t restocked = CW_NONE;
    CW_EACH_VARIANT (giver, &actions[link.action]) {
        if (!consider(find, giver, link.effect)) {
            continue;
        }
        CW_EACH_VARIANT (taker, served) {
            enables = enables || can_move(find, actions[taker].requires, RISES);
            restocked = restocked == CW_NONE ? restocked_effect(find, &actions[taker]) : restocked;
        }
    }
    if (enables) {
        add(find, link, served->task, CW_LINK_REQUIRES);
    }
    if (restocked != CW_NONE) {
        link.served_effect = restocked;
        add(find, link, served->task, CW_LINK_EFFECT);
    }
}

static void link_to_goal(finder *find, cw_effect_link link, const cw_goal *goal) {
    CW_EACH_VARIANT (giver, &find->brain->actions[link.action]) {
        if (consider(find, giver, link.effect) && can_move(find, goal->wants, RISES)) {
            add(find, link, goal->task, CW_LINK_WANTS);
            return;
        }
    }
}

static void link_effect(finder *find, cw_effect_link link) {
    const cw_brain *brain = find->brain;
    for (uint32_t action = 0; action < brain->action_count && !is_spent(find); action++) {
        if (action != link.action) {
            link_to_action(find, link, &brain->actions[action]);
        }
    }
    for (uint32_t goal = 0; goal < brain->goal_count && !is_spent(find); goal++) {
        link_to_goal(find, link, &brain->goals[goal]);
    }
}

bool cw_find_effect_links(const cw_brain *brain, cw_effect_links *links) {
    finder find = {.brain = brain, .links = links};
    for (uint32_t action = 0; action < brain->action_count; action++) {
        for (uint32_t effect = 0; effect < brain->actions[action].effects.count; effect++) {
            link_effect(&find, (cw_effect_link){.action = action, .effect = effect});
        }
    }
    return !is_spent(&find);
}
