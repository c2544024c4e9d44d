#include "planner/compile/stages.h"

// A domain is widened no further than this many operators, or than this width if a formula has to
// choose among all the agents that a fact could hold.
enum { MOST_OPERATORS = 8192, GREATEST_WIDTH_WITH_AGENT_FACTS = 128 };

typedef CW_VECTOR(uint32_t) index_list;

static cw_indexes keep_indexes(cw_domain *domain, index_list *list) {
    cw_indexes indexes = {CW_KEEP(&domain->arena, *list), (uint32_t)list->count};
    CW_FREE_VECTOR(*list);
    return indexes;
}

static bool is_always_asked(const cw_action *action) {
    return action->has_target || action->needs || action->is_conditional;
}

static void index_operators(cw_domain *domain) {
    index_list offered = {0};
    index_list priced = {0};
    domain->least_cost = DBL_MAX;
    for (uint32_t i = 0; i < domain->operator_count; i++) {
        const cw_operator *op = &domain->operators[i];
        if (is_always_asked(&domain->brain->actions[op->action])) {
            CW_PUSH(offered, i);
        }
        if (op->cost.word) {
            CW_PUSH(priced, i);
        } else {
            domain->least_cost = fmin(domain->least_cost, op->cost.factor);
        }
    }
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

static void compile_at_width(cw_domain *domain, uint32_t width) {
    domain->width = width;
    cw_compile_operators(domain);
    cw_compile_doors(domain);
    cw_pack_domain(domain);
    index_operators(domain);
    index_values(domain);
    index_flags(domain);
    index_writers(domain);
}

static void index_sources(cw_domain *domain) {
    index_list asked = {0};
    for (uint32_t i = 0; i < domain->relevance.actions.count; i++) {
        if (is_always_asked(&domain->brain->actions[domain->sources[i].action])) {
            CW_PUSH(asked, i);
        }
        domain->targets_vary |= domain->sources[i].target_varies;
    }
    domain->asked = keep_indexes(domain, &asked);
}

static uint32_t greatest_width(const cw_domain *domain) {
    uint32_t most = 1U << CW_MOST_WIDTH_DOUBLINGS;
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        most = domain->variables[i].kind == CW_AGENT ? GREATEST_WIDTH_WITH_AGENT_FACTS : most;
    }
    uint32_t width = 1;
    for (uint32_t count = domain->operator_count; width < most; width *= 2) {
        uint32_t wider = cw_count_operators(domain, width * 2);
        if (wider == count || wider > MOST_OPERATORS) {
            break;
        }
        count = wider;
    }
    return width;
}

cw_domain *cw_domain_create(const cw_brain *brain, const cw_terrain *terrain, uint32_t goal,
                            const cw_indexes *actions) {
    cw_domain *domain = cw_allocate(1, sizeof *domain);
    domain->brain = brain;
    domain->narrowest = domain;
    domain->wider = CW_NEW(&domain->arena, _Atomic(cw_domain *), CW_MOST_WIDTH_DOUBLINGS);
    domain->wants = brain->goals[goal].wants;
    domain->relevance = cw_relevance_find(&domain->arena, brain, terrain, domain->wants, actions);
    cw_compile_cases(domain);
    index_sources(domain);
    compile_at_width(domain, 1);
    domain->greatest_width = greatest_width(domain);
    cw_signature_compile(domain);
    cw_plan_check_compile(domain);
    return domain;
}

cw_domain *cw_domain_create_wider(const cw_domain *narrowest, uint32_t width) {
    cw_domain *domain = cw_allocate(1, sizeof *domain);
    *domain = (cw_domain){
        .brain = narrowest->brain,
        .narrowest = narrowest,
        .greatest_width = narrowest->greatest_width,
        .wants = narrowest->wants,
        .relevance = narrowest->relevance,
        .sources = narrowest->sources,
        .cases = narrowest->cases,
        .case_count = narrowest->case_count,
        .asked = narrowest->asked,
        .targets_vary = narrowest->targets_vary,
        .signature = narrowest->signature,
        .plan_check = narrowest->plan_check,
    };
    compile_at_width(domain, width);
    return domain;
}

void cw_domain_destroy(cw_domain *domain) {
    if (!domain) {
        return;
    }
    for (uint32_t i = 0; domain->wider && i < CW_MOST_WIDTH_DOUBLINGS; i++) {
        cw_domain_destroy(domain->wider[i]);
    }
    cw_names_free(&domain->names);
    cw_arena_free(&domain->arena);
    free(domain);
}

cw_indexes cw_domain_actions(const cw_domain *domain) {
    return domain->relevance.actions;
}

bool cw_domain_target_varies(const cw_domain *domain, uint32_t action) {
    const cw_action *declared = &domain->brain->actions[action];
    return cw_target_is_plannable(declared) && cw_varies(&domain->relevance, declared->target);
}

size_t cw_domain_input_words(const cw_domain *domain) {
    return domain->input.words;
}

uint32_t cw_domain_binding_count(const cw_domain *domain) {
    return domain->stop_count ? domain->operator_count : 0;
}

uint32_t cw_domain_binding_action(const cw_domain *domain, uint32_t binding) {
    return domain->operators[binding].action;
}

uint32_t cw_domain_width(const cw_domain *domain) {
    return domain->width;
}
