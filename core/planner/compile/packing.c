// Lays out states and inputs, and turns the simple checks and effects into masks and tables.
#include "planner/compile/stages.h"

enum { WIDEST_MASKED_FIELD = 0xFF, SLOW_PARTS_PER_WORK = 4, WORDS_PER_WORK = 6 };

typedef CW_VECTOR(cw_mask) mask_list;
typedef CW_VECTOR(cw_nibble) nibble_list;

static uint32_t bits_for(double values) {
    return values <= 2 ? 1 : 64 - (uint32_t)__builtin_clzll((uint64_t)values - 1);
}

// How many values a fact can be given.
static double value_count(const cw_fact *fact) {
    switch (fact->type.kind) {
    case CW_BOOL:
        return 2;
    case CW_ENUM:
        return fact->type.labels->count;
    case CW_INT:
        return fact->max - fact->min + 1;
    case CW_NUMBER:
    case CW_VEC3:
    case CW_AGENT:
        break;
    }
    return INFINITY;
}

static cw_bit_field take_field(uint32_t *used, uint32_t bits) {
    if (*used % 64 + bits > 64) {
        *used = cw_words_for(*used) * 64;
    }
    cw_bit_field field = {*used / 64, *used % 64,
                          bits < 64 ? ((uint64_t)1 << bits) - 1 : UINT64_MAX};
    *used += bits;
    return field;
}

// An int that is not the agent's own may have been declared with another range.
static bool may_be_any_int(const cw_variable *variable) {
    return variable->kind == CW_INT && variable->place->op != CW_OP_FACT;
}

static uint32_t width_of(const cw_variable *variable) {
    if (variable->kind == CW_VEC3) {
        return 128;
    }
    if (variable->kind == CW_NUMBER || variable->kind == CW_AGENT) {
        return 64;
    }
    return may_be_any_int(variable) ? 32 : bits_for(value_count(variable->fact));
}

static bool belongs_to_further_target(const cw_domain *domain, const cw_variable *variable) {
    return variable->owner != CW_NONE && domain->operators[variable->owner].rank;
}

static void lay_out_state(cw_domain *domain) {
    uint32_t used = 0;
    for (uint32_t wide = 0; wide < 2; wide++) {
        for (uint32_t i = 0; i < domain->variable_count; i++) {
            cw_variable *variable = &domain->variables[i];
            if ((width_of(variable) >= 32) == wide &&
                !belongs_to_further_target(domain, variable)) {
                variable->field = take_field(&used, width_of(variable));
            }
        }
        if (!wide && domain->stop_count) {
            domain->last_stop = take_field(&used, bits_for(domain->stop_count + 1));
            if (domain->relevance.terrain) {
                domain->stopped_short = take_field(&used, 1);
            }
        }
    }
    domain->narrow_words = used ? cw_words_for(used) : 1;
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        cw_variable *variable = &domain->variables[i];
        if (belongs_to_further_target(domain, variable)) {
            variable->field = take_field(&used, width_of(variable));
        }
    }
    domain->state_words = used ? cw_words_for(used) : 1;
}

// Returns whether any variable may be stored elsewhere than in its own field.
static bool describe_variables(cw_domain *domain) {
    bool routed = false;
    domain->state_bound = (domain->stop_count + 1) * (domain->relevance.terrain ? 2 : 1);
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        cw_variable *variable = &domain->variables[i];
        const cw_usage *usage = &domain->relevance.usage[variable->key];
        if (variable->kind == CW_INT) {
            variable->base = may_be_any_int(variable) ? INT32_MIN : (int32_t)variable->fact->min;
        }
        variable->counter = variable->kind == CW_INT && !usage->read && !usage->overwritten;
        routed |= variable->counter || variable->role;
        if (!variable->counter) {
            domain->state_bound *= value_count(variable->fact) + may_be_any_int(variable);
        }
    }
    return routed;
}

static void lay_out_input(cw_domain *domain, bool routed) {
    cw_input_layout *input = &domain->input;
    input->gates = input->words;
    input->state = input->gates + cw_words_for(domain->gate_count);
    input->words = input->state + domain->state_words;
    if (routed) {
        input->routes = input->words;
        input->words += domain->variable_count;
    }
    if (domain->stop_count) {
        input->bounds = input->words;
        input->travel = input->bounds + 2;
        input->words = input->travel + 1 + 2 * (domain->stop_count + 1);
    }
    if (domain->stop_count && domain->relevance.terrain) {
        input->ranges = input->words;
        input->words += domain->stop_count;
    }
}

// False when the masks already say otherwise.
static bool add_mask(mask_list *masks, cw_bit_field field, uint64_t bits) {
    cw_mask mask = {field.word, field.mask << field.shift, bits << field.shift};
    for (size_t i = 0; i < masks->count; i++) {
        cw_mask *known = &masks->items[i];
        if (known->word == mask.word) {
            if ((known->bits ^ mask.bits) & known->mask & mask.mask) {
                return false;
            }
            known->mask |= mask.mask;
            known->bits |= mask.bits;
            return true;
        }
    }
    CW_PUSH(*masks, mask);
    return true;
}

static bool is_maskable(const cw_variable *variable) {
    return !variable->role && !variable->counter && variable->field.mask <= WIDEST_MASKED_FIELD;
}

// A test that exactly one value passes is a mask.
static bool mask_check(const cw_domain *domain, const cw_check *check, mask_list *masks) {
    if (check->kind != CW_CHECK_TEST || check->bound.word ||
        !is_maskable(&domain->variables[check->subject])) {
        return false;
    }
    const cw_variable *variable = &domain->variables[check->subject];
    uint32_t passes = 0;
    uint32_t passing = 0;
    for (uint32_t bits = 0; bits < value_count(variable->fact); bits++) {
        if (cw_accepts(check->orders, (double)bits + variable->base, check->bound.factor)) {
            passes++;
            passing = bits;
        }
    }
    return passes == 1 && add_mask(masks, variable->field, passing);
}

static bool formula_reads(const cw_domain *domain, const cw_formula *formula, uint32_t key) {
    for (uint32_t i = 0; i < formula->variables.count; i++) {
        if (domain->variables[formula->variables.items[i]].key == key) {
            return true;
        }
    }
    return false;
}

// Masks apply before the other effects, so no earlier effect may touch the same fact.
static bool mask_effect(const cw_domain *domain, const cw_operator *op, const cw_effect *effect,
                        mask_list *masks) {
    if (effect->kind != CW_EFFECT_SET || effect->operand.word || effect->variable == CW_NONE) {
        return false;
    }
    const cw_variable *variable = &domain->variables[effect->variable];
    cw_value value = {.number = effect->operand.factor};
    if (!is_maskable(variable) || !cw_fact_fit(variable->fact, &value)) {
        return false;
    }
    for (const cw_effect *earlier = op->effects; earlier < effect; earlier++) {
        if (earlier->mention.key == variable->key ||
            formula_reads(domain, &earlier->formula, variable->key) ||
            formula_reads(domain, &earlier->chooser, variable->key)) {
            return false;
        }
    }
    return add_mask(masks, variable->field, (uint64_t)((int64_t)value.number - variable->base));
}

// Takes the mask of word 0 out of the list.
static cw_mask take_first(mask_list *masks) {
    for (size_t i = 0; i < masks->count; i++) {
        cw_mask mask = masks->items[i];
        if (mask.word == 0) {
            masks->items[i] = masks->items[--masks->count];
            return mask;
        }
    }
    return (cw_mask){0};
}

static void mask_checks(cw_domain *domain, cw_operator *op, mask_list *masks) {
    masks->count = 0;
    for (uint32_t i = 0; i < op->check_count; i++) {
        cw_check check = op->checks[i];
        if (i < op->guard_count ||
            (check.kind != CW_CHECK_GATE && !mask_check(domain, &check, masks))) {
            op->checks[i] = op->checks[op->slow_checks];
            op->checks[op->slow_checks++] = check;
        }
    }
    op->first_need = take_first(masks);
    op->needs = CW_KEEP(&domain->arena, *masks);
    op->need_count = (uint32_t)masks->count;
}

// The slow effects keep their order.
static void mask_effects(cw_domain *domain, cw_operator *op, mask_list *masks) {
    masks->count = 0;
    for (uint32_t i = 0; i < op->effect_count; i++) {
        if (!mask_effect(domain, op, &op->effects[i], masks)) {
            cw_effect effect = op->effects[i];
            op->effects[i] = op->effects[op->slow_effects];
            op->effects[op->slow_effects++] = effect;
        }
    }
    op->first_set = take_first(masks);
    op->sets = CW_KEEP(&domain->arena, *masks);
    op->set_count = (uint32_t)masks->count;
}

static cw_nibble *nibble_at(nibble_list *nibbles, uint32_t word, uint32_t shift) {
    for (size_t i = 0; i < nibbles->count; i++) {
        if (nibbles->items[i].word == word && nibbles->items[i].shift == shift) {
            return &nibbles->items[i];
        }
    }
    cw_nibble nibble = {.word = word, .shift = shift};
    memset(nibble.by_value, 0xFF, sizeof nibble.by_value);
    CW_PUSH(*nibbles, nibble);
    return &nibbles->items[nibbles->count - 1];
}

static void tabulate(nibble_list *nibbles, const cw_mask *mask, uint64_t member, int set) {
    for (uint32_t shift = 0; shift < 64; shift += 4) {
        uint64_t cared = (mask->mask >> shift) & 15;
        if (!cared) {
            continue;
        }
        cw_nibble *nibble = nibble_at(nibbles, mask->word, shift);
        for (uint64_t value = 0; value < 16; value++) {
            if ((value ^ (mask->bits >> shift)) & cared) {
                nibble->by_value[value][set] &= ~member;
            }
        }
    }
}

static cw_operator_group group_from(cw_domain *domain, uint32_t first) {
    cw_operator_group group = {0};
    nibble_list nibbles = {0};
    for (uint32_t i = first; i < first + 64 && i < domain->operator_count; i++) {
        const cw_operator *op = &domain->operators[i];
        uint64_t member = (uint64_t)1 << (i - first);
        group.members |= member;
        group.masked |= op->slow_effects ? 0 : member;
        tabulate(&nibbles, &op->first_need, member, CW_ALLOWED);
        tabulate(&nibbles, &op->first_set, member, CW_IDLE);
        for (uint32_t need = 0; need < op->need_count; need++) {
            tabulate(&nibbles, &op->needs[need], member, CW_ALLOWED);
        }
        for (uint32_t set = 0; set < op->set_count; set++) {
            tabulate(&nibbles, &op->sets[set], member, CW_IDLE);
        }
    }
    group.nibbles = CW_KEEP(&domain->arena, nibbles);
    group.nibble_count = (uint32_t)nibbles.count;
    CW_FREE_VECTOR(nibbles);
    return group;
}

void cw_pack_domain(cw_domain *domain) {
    bool routed = describe_variables(domain);
    lay_out_state(domain);
    lay_out_input(domain, routed);
    domain->group_count = cw_words_for(domain->operator_count);
    domain->plain = domain->state_words == 1 && domain->group_count == 1;
    mask_list masks = {0};
    for (uint32_t i = 0; i <= domain->operator_count; i++) {
        cw_operator *op = &domain->operators[i];
        mask_checks(domain, op, &masks);
        mask_effects(domain, op, &masks);
        domain->plain &= !op->slow_checks && !op->slow_effects && !op->stop && !op->cost.word &&
                         !op->cost_formula;
        op->work += (op->slow_checks + op->slow_effects) / SLOW_PARTS_PER_WORK;
        op->work += i < domain->operator_count ? 1 + domain->state_words / WORDS_PER_WORK : 0;
    }
    CW_FREE_VECTOR(masks);
    cw_operator_group *groups = CW_NEW(&domain->arena, cw_operator_group, domain->group_count);
    for (uint32_t i = 0; i < domain->group_count; i++) {
        groups[i] = group_from(domain, i * 64);
        domain->nibble_count += groups[i].nibble_count;
    }
    domain->groups = groups;
}
