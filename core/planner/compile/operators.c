// Compiles the cases and the goal into operators: checks and effects on variables.
#include "planner/compile/rewrite.h"
#include "planner/compile/stages.h"
#include "planner/compile/sums.h"

#include <stdio.h>

enum { NODES_PER_WORK = 4 };

typedef struct {
    uint32_t gate, operator_index;
    bool truth;
} gate_use;

typedef struct {
    cw_domain *domain;
    cw_rewriter rewriter;
    cw_terms gates;
    CW_VECTOR(gate_use) gate_uses;
    CW_VECTOR(cw_mention) mentions;
    cw_sum *sums;
    CW_VECTOR(cw_way) ways;
} compiler;

static const char *holder_name(const cw_brain *brain, const cw_expr *place) {
    if (place->op == CW_OP_WORLD) {
        return "world";
    }
    const cw_expr *agent = place->operands[0];
    if (agent->op == CW_OP_FACT) {
        return brain->facts[agent->index].name;
    }
    return agent->op == CW_OP_LOCAL ? brain->locals[agent->index].name : "target";
}

static cw_mention mention_of(cw_domain *domain, const cw_expr *place) {
    const char *name = cw_fact_of(domain->brain, place)->name;
    if (place->op != CW_OP_FACT) {
        const char *holder = holder_name(domain->brain, place);
        size_t size = strlen(holder) + strlen(name) + 2;
        char *path = cw_arena_take(&domain->arena, size);
        (void)snprintf(path, size, "%s.%s", holder, name);
        name = path;
    }
    return (cw_mention){cw_key_of(domain->brain, place), cw_names_add(&domain->names, name)};
}

static void collect_mentions(compiler *state, const cw_expr *expr, bool varying_only) {
    if (!expr || (varying_only && !cw_varies(&state->domain->relevance, expr))) {
        return;
    }
    if (cw_is_place(expr)) {
        CW_PUSH(state->mentions, mention_of(state->domain, expr));
        varying_only = true; // whose fact it is, is not what is missing
    }
    for (uint32_t i = 0; i < CW_COUNT_OF(expr->operands); i++) {
        collect_mentions(state, expr->operands[i], varying_only);
    }
}

static bool compile_test(compiler *state, cw_literal literal, uint32_t owner, cw_check *check) {
    for (uint32_t side = 0; side < 2; side++) {
        cw_comparison comparison;
        if (!cw_as_comparison(literal, side, &comparison) ||
            cw_varies(&state->domain->relevance, comparison.bound)) {
            continue;
        }
        check->subject = cw_rewrite_place(&state->rewriter, comparison.place, owner);
        if (check->subject != CW_NONE) {
            check->orders = comparison.orders;
            check->bound = cw_rewrite_operand(&state->rewriter, comparison.bound, owner);
            return true;
        }
    }
    return false;
}

static cw_check compile_check(compiler *state, cw_literal literal, uint32_t owner) {
    cw_check check = {.truth = literal.truth,
                      .reads_target = literal.expr->reads & CW_READS_TARGET};
    if (!cw_varies(&state->domain->relevance, literal.expr)) {
        check.kind = CW_CHECK_GATE;
        check.subject = cw_terms_add(&state->gates, literal.expr, owner);
    } else if (compile_test(state, literal, owner, &check)) {
        check.kind = CW_CHECK_TEST;
    } else {
        check.kind = CW_CHECK_FORMULA;
        check.formula = cw_rewrite_formula(&state->rewriter, literal.expr, owner);
        cw_recognise_sum(&state->rewriter, state->sums, literal, owner, &check);
    }
    state->mentions.count = 0;
    collect_mentions(state, literal.expr, check.kind != CW_CHECK_GATE);
    check.mentions = CW_KEEP(&state->domain->arena, state->mentions);
    check.mention_count = (uint32_t)state->mentions.count;
    return check;
}

static void compile_atoms(compiler *state, cw_literal literal, uint32_t owner, cw_check *check) {
    cw_literals atoms = {0};
    cw_split_atoms(literal, &atoms);
    if (atoms.count > 1) {
        uint32_t nodes = state->rewriter.nodes; // a search never evaluates them
        cw_check *checks = CW_NEW(&state->domain->arena, cw_check, atoms.count);
        for (size_t i = 0; i < atoms.count; i++) {
            checks[i] = compile_check(state, atoms.items[i], owner);
        }
        check->atoms = checks;
        check->atom_count = (uint32_t)atoms.count;
        state->rewriter.nodes = nodes;
    }
    CW_FREE_VECTOR(atoms);
}

static void compile_condition(compiler *state, const cw_case *form, uint32_t owner) {
    cw_operator *op = &state->domain->operators[owner];
    cw_literals conjuncts = {0};
    cw_split_conjuncts((cw_literal){form->guard, true}, &conjuncts);
    op->guard_count = (uint32_t)conjuncts.count;
    cw_split_conjuncts((cw_literal){form->requires, true}, &conjuncts);
    size_t written = conjuncts.count;
    cw_split_conjuncts((cw_literal){form->alternative, true}, &conjuncts);
    op->checks = CW_NEW(&state->domain->arena, cw_check, conjuncts.count);
    for (size_t i = 0; i < conjuncts.count; i++) {
        cw_check *check = &op->checks[op->check_count++];
        *check = compile_check(state, conjuncts.items[i], owner);
        check->chosen = i >= written;
        if (check->kind == CW_CHECK_GATE && i >= op->guard_count) {
            CW_PUSH(state->gate_uses, (gate_use){check->subject, owner, check->truth});
        } else if (check->kind == CW_CHECK_FORMULA) {
            compile_atoms(state, conjuncts.items[i], owner, check);
        }
    }
    CW_FREE_VECTOR(conjuncts);
}

// Adds a way for each choice among the alternatives in `conjuncts`, or for as many of those as
// give no more than `room`.
static void compile_ways(compiler *state, const cw_literals *conjuncts, size_t room) {
    cw_domain *domain = state->domain;
    cw_literals options = {0};
    size_t at = 0;
    for (; at < conjuncts->count; at++) {
        options.count = 0;
        cw_split_alternatives(conjuncts->items[at], &options);
        if (options.count > 1 && options.count <= room &&
            cw_varies(&domain->relevance, conjuncts->items[at].expr)) {
            break;
        }
    }
    for (size_t option = 0; at < conjuncts->count && option < options.count; option++) {
        cw_literals chosen = {0};
        for (size_t i = 0; i < conjuncts->count; i++) {
            cw_split_conjuncts(i == at ? options.items[option] : conjuncts->items[i], &chosen);
        }
        compile_ways(state, &chosen, room / options.count);
        CW_FREE_VECTOR(chosen);
    }
    if (at == conjuncts->count && room < CW_MOST_WAYS) {
        cw_check *checks = CW_NEW(&domain->arena, cw_check, conjuncts->count);
        for (size_t i = 0; i < conjuncts->count; i++) {
            checks[i] = compile_check(state, conjuncts->items[i], domain->operator_count);
        }
        CW_PUSH(state->ways, (cw_way){checks, (uint32_t)conjuncts->count});
    }
    CW_FREE_VECTOR(options);
}

static void compile_goal_ways(compiler *state) {
    cw_domain *domain = state->domain;
    cw_literals conjuncts = {0};
    cw_split_conjuncts((cw_literal){domain->has_quantities ? domain->wants : NULL, true},
                       &conjuncts);
    compile_ways(state, &conjuncts, CW_MOST_WAYS);
    domain->ways = CW_KEEP(&domain->arena, state->ways);
    domain->way_count = (uint32_t)state->ways.count;
    CW_FREE_VECTOR(state->ways);
    CW_FREE_VECTOR(conjuncts);
}

// `hp = min(hp + 30, 100)` is how an int stops at a limit.
static void recognise_limit(compiler *state, const cw_statement *statement, uint32_t owner,
                            cw_effect *effect) {
    const cw_relevance *relevance = &state->domain->relevance;
    const cw_expr *result = statement->result;
    for (uint32_t side = 0; side < 2 && (result->op == CW_OP_MIN || result->op == CW_OP_MAX);
         side++) {
        cw_statement inner = {.place = statement->place, .result = result->operands[side]};
        const cw_expr *limit = result->operands[1 - side];
        double sign = 1;
        const cw_expr *increment = cw_as_increment(&inner, &sign);
        if (increment && !cw_varies(relevance, increment) && !cw_varies(relevance, limit)) {
            effect->stops = result->op == CW_OP_MIN ? 1 : -1;
            effect->limit = cw_rewrite_operand(&state->rewriter, limit, owner);
            effect->operand = cw_rewrite_operand(&state->rewriter, increment, owner);
            effect->operand.factor *= sign;
        }
    }
}

static cw_effect compile_effect(compiler *state, const cw_statement *statement, uint32_t owner) {
    const cw_relevance *relevance = &state->domain->relevance;
    cw_effect effect = {
        .kind = CW_EFFECT_FORMULA,
        .variable = cw_rewrite_place(&state->rewriter, statement->place, owner),
        .addend = CW_NONE,
        .mention = mention_of(state->domain, statement->place),
    };
    double sign = 1;
    const cw_expr *increment = cw_as_increment(statement, &sign);
    if (effect.variable == CW_NONE) {
        effect.chooser = cw_rewrite_chooser(&state->rewriter, statement->place, owner);
    }
    if (increment && !cw_varies(relevance, increment)) {
        effect.kind = CW_EFFECT_ADD;
        effect.operand = cw_rewrite_operand(&state->rewriter, increment, owner);
        effect.operand.factor *= sign;
    } else if (statement->place->type.kind != CW_VEC3 && !cw_varies(relevance, statement->result)) {
        effect.kind = CW_EFFECT_SET;
        effect.operand = cw_rewrite_operand(&state->rewriter, statement->result, owner);
    } else {
        effect.formula = cw_rewrite_formula(&state->rewriter, statement->result, owner);
        if (increment && cw_is_place(increment)) {
            effect.addend = cw_rewrite_place(&state->rewriter, increment, owner);
            effect.operand.factor = sign;
        }
        if (effect.addend != CW_NONE) {
            cw_recognise_transfer(&state->rewriter, state->sums, &effect);
        }
        recognise_limit(state, statement, owner, &effect);
    }
    return effect;
}

static void compile_cost(compiler *state, uint32_t owner) {
    cw_domain *domain = state->domain;
    cw_operator *op = &domain->operators[owner];
    const cw_case *form = op->form;
    if (form->least_cost->op == CW_OP_CONSTANT) {
        op->cost = (cw_operand){fmax(form->least_cost->constant.number, 0), 0};
    } else {
        op->cost = (cw_operand){1, domain->input.words++};
    }
    if (form->cost != form->least_cost) {
        cw_formula formula = cw_rewrite_formula(&state->rewriter, form->cost, owner);
        op->cost_formula = cw_arena_copy(&domain->arena, &formula, sizeof formula);
    }
}

static void compile_operator(compiler *state, uint32_t owner) {
    cw_domain *domain = state->domain;
    cw_operator *op = &domain->operators[owner];
    const cw_case *form = op->form;
    compile_condition(state, form, owner);
    op->effects = CW_NEW(&domain->arena, cw_effect, form->effects.count);
    for (uint32_t i = 0; i < form->effects.count; i++) {
        if (cw_effect_matters(&domain->relevance, &form->effects.items[i])) {
            cw_effect effect = compile_effect(state, &form->effects.items[i], owner);
            domain->has_quantities |=
                effect.kind == CW_EFFECT_ADD || effect.addend != CW_NONE || effect.stops;
            op->effects[op->effect_count++] = effect;
        }
    }
    compile_cost(state, owner);
    if (domain->brain->actions[op->action].has_target && !form->open) {
        op->stop = ++domain->stop_count;
    }
}

static uint32_t binding_count(const cw_domain *domain, const cw_case *form, uint32_t width) {
    uint32_t most = form->open ? 1 : domain->sources[form->source].most_targets;
    return most < width ? most : width;
}

uint32_t cw_count_operators(const cw_domain *domain, uint32_t width) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < domain->case_count; i++) {
        count += binding_count(domain, &domain->cases[i], width);
    }
    return count;
}

// Nearer targets come first, so the variables of those that a search lacks are last in a state.
static void list_operators(cw_domain *domain) {
    domain->operator_count = cw_count_operators(domain, domain->width);
    domain->operators = CW_NEW(&domain->arena, cw_operator, domain->operator_count + 1);
    cw_operator *next = domain->operators;
    for (uint32_t rank = 0; rank < domain->width; rank++) {
        for (uint32_t i = 0; i < domain->case_count; i++) {
            const cw_case *form = &domain->cases[i];
            if (rank < binding_count(domain, form, domain->width)) {
                *next++ = (cw_operator){
                    .action = domain->sources[form->source].action, .rank = rank, .form = form};
            }
        }
    }
    domain->goal = next;
}

static void finish_gates(compiler *state) {
    cw_domain *domain = state->domain;
    cw_gate *gates = CW_NEW(&domain->arena, cw_gate, state->gates.count);
    for (size_t i = 0; i < state->gate_uses.count; i++) {
        gates[state->gate_uses.items[i].gate].needs[state->gate_uses.items[i].truth].count++;
    }
    for (size_t i = 0; i < state->gates.count; i++) {
        gates[i].term = state->gates.items[i];
        for (uint32_t truth = 0; truth < 2; truth++) {
            cw_indexes *needs = &gates[i].needs[truth];
            *needs = (cw_indexes){CW_NEW(&domain->arena, uint32_t, needs->count), 0};
        }
    }
    for (size_t i = 0; i < state->gate_uses.count; i++) {
        gate_use use = state->gate_uses.items[i];
        cw_indexes *needs = &gates[use.gate].needs[use.truth];
        ((uint32_t *)needs->items)[needs->count++] = use.operator_index;
    }
    domain->gates = gates;
    domain->gate_count = (uint32_t)state->gates.count;
}

void cw_compile_operators(cw_domain *domain) {
    list_operators(domain);
    uint32_t count = domain->operator_count;
    uint32_t words = cw_words_for(count + 1);
    domain->input = (cw_input_layout){
        .available = 1, .waived = 1 + words, .enabled = 1 + 2 * words, .words = 1 + 3 * words};
    compiler state = {.domain = domain, .rewriter = {.domain = domain}};
    domain->sums = state.sums = CW_NEW(&domain->arena, cw_sum, CW_MOST_SUMS);
    cw_rewriter_find_agents(&state.rewriter);
    for (uint32_t i = 0; i <= count; i++) {
        state.rewriter.nodes = 0;
        if (i < count) {
            compile_operator(&state, i);
        } else {
            compile_condition(&state, &(cw_case){.requires = domain->wants}, i);
        }
        cw_operator *op = &domain->operators[i];
        op->work = (state.rewriter.nodes + NODES_PER_WORK - 1) / NODES_PER_WORK;
        domain->size += 1 + op->check_count + op->effect_count;
    }
    compile_goal_ways(&state);
    finish_gates(&state);
    cw_rewriter_finish(&state.rewriter);
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        domain->variables[i].name = mention_of(domain, domain->variables[i].place).name;
    }
    cw_terms_free(&state.gates);
    CW_FREE_VECTOR(state.gate_uses);
    CW_FREE_VECTOR(state.mentions);
}
