#include "planner/compile/rewrite.h"

// An effect such as `foe = foe.leader` can reach any number of agents, and an input is finite.
enum { MOST_LINKED_AGENTS = 32 };
// What a question about the level counts as, in a formula's work.
enum { NODES_PER_PATH = 64 };

static bool varies(const cw_rewriter *rewriter, const cw_expr *expr) {
    return cw_varies(&rewriter->domain->relevance, expr);
}

// `flows` says that the value can end up in a varying agent value.
static void find_agents(cw_rewriter *rewriter, const cw_expr *expr, uint32_t owner, bool flows) {
    if (!expr) {
        return;
    }
    bool agent = expr->type.kind == CW_AGENT;
    if (!varies(rewriter, expr) && expr->op != CW_OP_ENTRIES) {
        if (agent && flows && expr->op != CW_OP_CONSTANT) {
            cw_terms_add(&rewriter->reachable, expr, owner);
        }
        return;
    }
    bool is_link = expr->op == CW_OP_OTHER || expr->op == CW_OP_PERCEIVED;
    if (agent && is_link && varies(rewriter, expr->operands[0])) {
        cw_terms_add(&rewriter->links, expr, owner);
    } else if (agent && cw_is_place(expr)) {
        cw_terms_add(&rewriter->reachable, expr, owner);
    }
    for (uint32_t i = 0; i < CW_COUNT_OF(expr->operands); i++) {
        find_agents(rewriter, expr->operands[i], owner,
                    expr->op == CW_OP_CHOOSE || expr->op == CW_OP_PICK ||
                        expr->op == CW_OP_ENTRIES);
    }
}

static const cw_expr *with_agent(cw_arena *arena, const cw_expr *expr, const cw_expr *agent) {
    cw_expr shape = *expr;
    shape.reads = 0;
    shape.operands[0] = agent;
    return cw_expr_build(arena, shape);
}

static void follow_links(cw_rewriter *rewriter) {
    cw_domain *domain = rewriter->domain;
    size_t most = rewriter->reachable.count * (1 + rewriter->links.count) + MOST_LINKED_AGENTS;
    for (size_t i = 0; i < rewriter->reachable.count && rewriter->reachable.count < most; i++) {
        for (size_t link = 0; link < rewriter->links.count; link++) {
            cw_term from = rewriter->reachable.items[i];
            const cw_expr *step = rewriter->links.items[link].expr;
            cw_terms_add(&rewriter->reachable, with_agent(&domain->arena, step, from.expr),
                         from.owner);
        }
    }
}

void cw_rewriter_find_agents(cw_rewriter *rewriter) {
    cw_domain *domain = rewriter->domain;
    rewriter->subject =
        cw_term_local(&domain->arena, (cw_type){CW_AGENT, NULL}, domain->local_count++);
    find_agents(rewriter, domain->wants, CW_NONE, false);
    for (uint32_t owner = 0; owner < domain->operator_count; owner++) {
        const cw_case *form = domain->operators[owner].form;
        find_agents(rewriter, form->guard, owner, false);
        find_agents(rewriter, form->requires, owner, false);
        find_agents(rewriter, form->cost, owner, false);
        for (uint32_t i = 0; i < form->effects.count; i++) {
            const cw_statement *effect = &form->effects.items[i];
            if (cw_effect_matters(&domain->relevance, effect)) {
                find_agents(rewriter, effect->place, owner, false);
                find_agents(rewriter, effect->result, owner, true);
            }
        }
    }
    follow_links(rewriter);
}

void cw_rewriter_finish(cw_rewriter *rewriter) {
    cw_domain *domain = rewriter->domain;
    domain->variables = CW_KEEP(&domain->arena, rewriter->variables);
    domain->variable_count = (uint32_t)rewriter->variables.count;
    domain->slots = CW_KEEP(&domain->arena, rewriter->slots);
    domain->slot_count = (uint32_t)rewriter->slots.count;
    cw_terms_free(&rewriter->places);
    cw_terms_free(&rewriter->frozen);
    cw_terms_free(&rewriter->reachable);
    cw_terms_free(&rewriter->links);
    cw_terms_free(&rewriter->asked);
    CW_FREE_VECTOR(rewriter->variables);
    CW_FREE_VECTOR(rewriter->slots);
    CW_FREE_VECTOR(rewriter->read);
    CW_FREE_VECTOR(rewriter->bindings);
    CW_FREE_VECTOR(rewriter->lookups);
}

// The slot that holds the expression's value at the start of a search.
static cw_input_slot slot_of(cw_rewriter *rewriter, const cw_expr *expr, uint32_t owner) {
    cw_domain *domain = rewriter->domain;
    uint32_t index = cw_terms_add(&rewriter->frozen, expr, owner);
    if (index == rewriter->slots.count) {
        cw_input_slot slot = {rewriter->frozen.items[index], domain->input.words,
                              domain->local_count++};
        domain->input.words += expr->type.kind == CW_VEC3 ? 2 : 1;
        CW_PUSH(rewriter->slots, slot);
    }
    return rewriter->slots.items[index];
}

// Whose fact it is, is settled at the start of a search.
static uint32_t variable_of(cw_rewriter *rewriter, const cw_expr *place, uint32_t owner) {
    cw_domain *domain = rewriter->domain;
    uint32_t index = cw_terms_add(&rewriter->places, place, owner);
    if (index < rewriter->variables.count) {
        return index;
    }
    cw_variable variable = {
        .kind = place->type.kind,
        .fact = cw_fact_of(domain->brain, place),
        .place = place,
        .key = cw_key_of(domain->brain, place),
        .local = domain->local_count++,
        .owner = rewriter->places.items[index].owner,
    };
    if (place->op == CW_OP_OTHER) {
        cw_expr self = {.op = CW_OP_SELF, .type.kind = CW_AGENT};
        domain->self_word = slot_of(rewriter, cw_expr_build(&domain->arena, self), CW_NONE).word;
        variable.role = slot_of(rewriter, place->operands[0], owner).word;
    }
    CW_PUSH(rewriter->variables, variable);
    return index;
}

static bool is_assigned(const cw_rewriter *rewriter, const cw_expr *expr) {
    const cw_domain *domain = rewriter->domain;
    return cw_is_place(expr) && domain->relevance.usage[cw_key_of(domain->brain, expr)].assigned;
}

static bool agent_varies(const cw_rewriter *rewriter, const cw_expr *expr) {
    return (expr->op == CW_OP_OTHER || expr->op == CW_OP_HAS_TAG || expr->op == CW_OP_PERCEIVED) &&
           varies(rewriter, expr->operands[0]);
}

uint32_t cw_rewrite_place(cw_rewriter *rewriter, const cw_expr *place, uint32_t owner) {
    if (!is_assigned(rewriter, place) || agent_varies(rewriter, place)) {
        return CW_NONE;
    }
    return variable_of(rewriter, place, owner);
}

cw_operand cw_rewrite_operand(cw_rewriter *rewriter, const cw_expr *expr, uint32_t owner) {
    if (expr->op == CW_OP_CONSTANT) {
        return (cw_operand){expr->constant.number, 0};
    }
    return (cw_operand){1, slot_of(rewriter, expr, owner).word};
}

static const cw_expr *read_slot(cw_rewriter *rewriter, const cw_expr *expr, uint32_t owner) {
    return cw_term_local(&rewriter->domain->arena, expr->type,
                         slot_of(rewriter, expr, owner).local);
}

// For a fact or a tag of an agent that is settled at the start.
static const cw_expr *read_settled(cw_rewriter *rewriter, const cw_expr *expr, uint32_t owner) {
    if (!is_assigned(rewriter, expr)) {
        return read_slot(rewriter, expr, owner);
    }
    uint32_t variable = variable_of(rewriter, expr, owner);
    CW_PUSH(rewriter->read, variable);
    return cw_term_local(&rewriter->domain->arena, expr->type,
                         rewriter->variables.items[variable].local);
}

static const cw_expr *is_null(cw_arena *arena, const cw_expr *agent) {
    return cw_term_logic(arena, CW_OP_EQUAL, agent, cw_term_constant(arena, agent->type, 0));
}

static const cw_expr *rewrite(cw_rewriter *rewriter, const cw_expr *expr, uint32_t owner);

// Chooses among the reachable agents: each member's value, or with `numbered` its variable plus
// one. An agent outside the reachable reaches a world fact, which no other formula holds: the
// search is then lost.
static const cw_expr *choose_member(cw_rewriter *rewriter, const cw_expr *expr, bool numbered) {
    cw_arena *arena = &rewriter->domain->arena;
    cw_type type = numbered ? (cw_type){CW_NUMBER, NULL} : expr->type;
    const cw_expr *choice = cw_expr_build(arena, (cw_expr){.op = CW_OP_WORLD, .type = type});
    for (size_t i = rewriter->reachable.count; i-- > 0;) {
        cw_term member = rewriter->reachable.items[i];
        const cw_expr *read = with_agent(arena, expr, member.expr);
        const cw_expr *agent = read_slot(rewriter, member.expr, member.owner);
        const cw_expr *value =
            numbered ? cw_term_constant(arena, type, variable_of(rewriter, read, member.owner) + 1)
                     : read_settled(rewriter, read, member.owner);
        choice = cw_term_choose(arena, cw_term_logic(arena, CW_OP_EQUAL, rewriter->subject, agent),
                                value, choice);
    }
    double of_null =
        expr->op == CW_OP_PERCEIVED ? cw_unperceived(cw_percept_member(expr->index)).number : 0;
    return cw_term_choose(arena, is_null(arena, rewriter->subject),
                          cw_term_constant(arena, type, of_null), choice);
}

// The choice is as long as the reachable agents, so all formulas that need it share one.
static const cw_expr *lookup_of(cw_rewriter *rewriter, const cw_expr *expr, bool numbered) {
    cw_arena *arena = &rewriter->domain->arena;
    const cw_expr *key = with_agent(arena, expr, rewriter->subject);
    key = numbered ? cw_term_logic(arena, CW_OP_EQUAL, key, key) : key;
    uint32_t index = cw_terms_add(&rewriter->asked, key, CW_NONE);
    if (index == rewriter->lookups.count) {
        size_t before = rewriter->read.count;
        cw_lookup made = {.tree = choose_member(rewriter, expr, numbered)};
        made.variables.count = (uint32_t)(rewriter->read.count - before);
        if (made.variables.count) {
            made.variables.items = cw_arena_copy(arena, rewriter->read.items + before,
                                                 made.variables.count * sizeof(uint32_t));
        }
        CW_PUSH(rewriter->lookups, made);
    }
    cw_lookup lookup = rewriter->lookups.items[index];
    for (uint32_t i = 0; i < lookup.variables.count; i++) {
        CW_PUSH(rewriter->read, lookup.variables.items[i]);
    }
    rewriter->nodes += 2 * (uint32_t)rewriter->reachable.count;
    return lookup.tree;
}

// A local that holds the tree's value, so that it is worked out only once.
static const cw_expr *bind_value(cw_rewriter *rewriter, const cw_expr *tree) {
    uint32_t local = rewriter->domain->local_count++;
    CW_PUSH(rewriter->bindings, (cw_binding){local, tree});
    return cw_term_local(&rewriter->domain->arena, tree->type, local);
}

// A fact or a tag of an agent that varies, which has been rewritten already.
static const cw_expr *read_through(cw_rewriter *rewriter, const cw_expr *expr, const cw_expr *agent,
                                   bool numbered) {
    CW_PUSH(rewriter->bindings, (cw_binding){rewriter->subject->index, agent});
    return bind_value(rewriter, lookup_of(rewriter, expr, numbered));
}

// The formula's host finds the doors in their variables' locals.
static void read_doors(cw_rewriter *rewriter) {
    cw_domain *domain = rewriter->domain;
    const cw_terrain *terrain = domain->relevance.terrain;
    for (uint32_t fact = 0; terrain && fact < domain->brain->world_fact_count; fact++) {
        cw_expr place = {.op = CW_OP_WORLD, .index = fact, .type.kind = CW_BOOL};
        if (terrain->opens_door[fact] && is_assigned(rewriter, &place)) {
            read_settled(rewriter, cw_expr_build(&domain->arena, place), CW_NONE);
        }
    }
    rewriter->nodes += NODES_PER_PATH;
}

// Formulas cannot ask where an agent is, so they measure between position facts.
static const cw_expr *rewrite_distance(cw_rewriter *rewriter, const cw_expr *expr, uint32_t owner) {
    cw_arena *arena = &rewriter->domain->arena;
    cw_expr shape = *expr;
    const cw_expr *absent = NULL;
    for (uint32_t i = 0; i < 2; i++) {
        const cw_expr *end = expr->operands[i];
        shape.operands[i] = rewrite(rewriter, end, owner);
        if (end->type.kind == CW_AGENT) {
            const cw_expr *agent = bind_value(rewriter, shape.operands[i]);
            const cw_expr *position =
                cw_term_other(arena, rewriter->domain->brain, end, CW_POSITION);
            const cw_expr *null = is_null(arena, agent);
            absent = absent ? cw_term_logic(arena, CW_OP_OR, absent, null) : null;
            shape.operands[i] = varies(rewriter, end)
                                    ? read_through(rewriter, position, agent, false)
                                    : rewrite(rewriter, position, owner);
        }
    }
    if (cw_reads_doors(expr)) {
        read_doors(rewriter);
    }
    const cw_expr *distance = cw_expr_build(arena, shape);
    if (!absent) {
        return distance;
    }
    return cw_term_choose(arena, absent,
                          cw_term_constant(arena, expr->type, cw_measure_of_null(expr)), distance);
}

static const cw_expr *rewrite(cw_rewriter *rewriter, const cw_expr *expr, uint32_t owner) {
    rewriter->nodes++;
    if (expr->op == CW_OP_CONSTANT) {
        return expr;
    }
    if (!varies(rewriter, expr) && expr->op != CW_OP_ENTRIES) {
        return read_slot(rewriter, expr, owner);
    }
    if (agent_varies(rewriter, expr)) {
        return read_through(rewriter, expr, rewrite(rewriter, expr->operands[0], owner), false);
    }
    if (cw_is_place(expr)) {
        return read_settled(rewriter, expr, owner);
    }
    if (cw_locates_operands(expr)) {
        return rewrite_distance(rewriter, expr, owner);
    }
    cw_expr shape = *expr;
    for (uint32_t i = 0; i < CW_COUNT_OF(expr->operands) && expr->operands[i]; i++) {
        shape.operands[i] = rewrite(rewriter, expr->operands[i], owner);
    }
    return cw_expr_build(&rewriter->domain->arena, shape);
}

static int compare_indexes(const void *left, const void *right) {
    uint32_t first = *(const uint32_t *)left;
    uint32_t second = *(const uint32_t *)right;
    return (first > second) - (first < second);
}

static void drop_repeated_reads(cw_rewriter *rewriter) {
    uint32_t *items = rewriter->read.items;
    if (rewriter->read.count < 2) {
        return;
    }
    qsort(items, rewriter->read.count, sizeof *items, compare_indexes);
    size_t kept = 1;
    for (size_t i = 1; i < rewriter->read.count; i++) {
        if (items[i] != items[kept - 1]) {
            items[kept++] = items[i];
        }
    }
    rewriter->read.count = kept;
}

static cw_formula close_formula(cw_rewriter *rewriter, const cw_expr *tree) {
    cw_arena *arena = &rewriter->domain->arena;
    drop_repeated_reads(rewriter);
    cw_formula formula = {
        .tree = tree,
        .variables = {CW_KEEP(arena, rewriter->read), (uint32_t)rewriter->read.count},
        .bindings = CW_KEEP(arena, rewriter->bindings),
        .binding_count = (uint32_t)rewriter->bindings.count,
    };
    rewriter->read.count = rewriter->bindings.count = 0;
    return formula;
}

cw_formula cw_rewrite_formula(cw_rewriter *rewriter, const cw_expr *expr, uint32_t owner) {
    return close_formula(rewriter, rewrite(rewriter, expr, owner));
}

cw_formula cw_rewrite_chooser(cw_rewriter *rewriter, const cw_expr *place, uint32_t owner) {
    const cw_expr *agent = rewrite(rewriter, place->operands[0], owner);
    return close_formula(rewriter, read_through(rewriter, place, agent, true));
}
