#include "planner/model/model.h"

typedef CW_VECTOR(uint32_t) index_list;

static cw_indexes keep_indexes(cw_domain *domain, index_list *list) {
    cw_indexes indexes = {CW_KEEP(&domain->arena, *list), (uint32_t)list->count};
    CW_FREE_VECTOR(*list);
    return indexes;
}

static void index_operators(cw_domain *domain) {
    uint32_t *operator_of = CW_NEW(&domain->arena, uint32_t, domain->brain->action_count);
    for (uint32_t i = 0; i < domain->brain->action_count; i++) {
        operator_of[i] = CW_NONE;
    }
    index_list offered = {0};
    index_list priced = {0};
    domain->least_cost = DBL_MAX;
    for (uint32_t i = 0; i < domain->operator_count; i++) {
        const cw_operator *op = &domain->operators[i];
        const cw_action *action = &domain->brain->actions[op->action];
        operator_of[op->action] = i;
        if (action->has_target || action->needs) {
            CW_PUSH(offered, i);
        }
        if (op->cost.word) {
            CW_PUSH(priced, i);
        } else {
            domain->least_cost = fmin(domain->least_cost, op->cost.factor);
        }
    }
    domain->operator_of = operator_of;
    domain->offered = keep_indexes(domain, &offered);
    domain->priced = keep_indexes(domain, &priced);
}

static void index_values(cw_domain *domain) {
    index_list agent_words = {0};
    uint64_t *routes = CW_NEW(&domain->arena, uint64_t, domain->variable_count);
    for (uint32_t i = 0; i < domain->slot_count; i++) {
        if (domain->slots[i].term.expr->type.kind == CW_AGENT) {
            CW_PUSH(agent_words, domain->slots[i].word);
        }
    }
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        routes[i] = i;
        if (domain->variables[i].kind == CW_AGENT) {
            CW_PUSH(agent_words, domain->input.state + domain->variables[i].field.word);
        }
    }
    domain->identity_routes = routes;
    domain->agent_words = keep_indexes(domain, &agent_words);
}

static void index_flags(cw_domain *domain) {
    cw_flag *flags = CW_NEW(&domain->arena, cw_flag, 64);
    index_list others = {0};
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        const cw_variable *variable = &domain->variables[i];
        if (variable->kind == CW_BOOL && variable->place->op == CW_OP_FACT &&
            !variable->field.word) {
            flags[domain->flag_count++] = (cw_flag){variable->place->offset, variable->field.shift};
        } else {
            CW_PUSH(others, i);
        }
    }
    domain->flags = flags;
    domain->unflagged = keep_indexes(domain, &others);
}

static void index_writers(cw_domain *domain) {
    cw_writers *writers = CW_NEW(&domain->arena, cw_writers, domain->relevance.key_count);
    for (uint32_t i = 0; i < domain->operator_count; i++) {
        for (uint32_t effect = 0; effect < domain->operators[i].effect_count; effect++) {
            writers[domain->operators[i].effects[effect].mention.key].count++;
        }
    }
    for (uint32_t key = 0; key < domain->relevance.key_count; key++) {
        writers[key] = (cw_writers){CW_NEW(&domain->arena, cw_writer, writers[key].count), 0};
    }
    for (uint32_t i = 0; i < domain->operator_count; i++) {
        const cw_operator *op = &domain->operators[i];
        for (uint32_t effect = 0; effect < op->effect_count; effect++) {
            cw_writers *list = &writers[op->effects[effect].mention.key];
            list->items[list->count++] = (cw_writer){i, &op->effects[effect]};
        }
    }
    domain->writers = writers;
}

cw_domain *cw_domain_create(const cw_brain *brain, uint32_t goal, const cw_indexes *actions) {
    const cw_expr *wants = brain->goals[goal].wants;
    cw_domain *domain = cw_allocate(1, sizeof *domain);
    domain->brain = brain;
    domain->relevance = cw_relevance_find(&domain->arena, brain, wants, actions);
    cw_compile_operators(domain, wants);
    cw_pack_domain(domain);
    index_operators(domain);
    index_values(domain);
    index_flags(domain);
    index_writers(domain);
    domain->signature = cw_signature_compile(domain, wants);
    domain->plan_check = cw_plan_check_compile(domain, wants);
    return domain;
}

void cw_domain_destroy(cw_domain *domain) {
    if (domain) {
        cw_names_free(&domain->names);
        cw_arena_free(&domain->arena);
        free(domain);
    }
}

cw_indexes cw_domain_actions(const cw_domain *domain) {
    return domain->relevance.actions;
}

size_t cw_domain_input_words(const cw_domain *domain) {
    return domain->input.words;
}
