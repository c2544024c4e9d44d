// Checks an input that comes from outside, for all that a search takes on trust from freezing.
#include "planner/model/model.h"

#include <math.h>

static bool is_index(double number, double count) {
    return number >= 0 && number < count && number == floor(number);
}

static bool is_amount(uint64_t bits) {
    return !(bits >> 63) && isfinite(cw_bits_number(bits));
}

static bool value_is_valid(cw_type type, cw_value value) {
    switch (type.kind) {
    case CW_VEC3:
        return isfinite(value.vector.x) && isfinite(value.vector.y) && isfinite(value.vector.z);
    case CW_BOOL:
        return is_index(value.number, 2);
    case CW_ENUM:
        return is_index(value.number, type.labels->count);
    case CW_AGENT:
        return is_index(value.number, 0x1p53);
    case CW_INT:
    case CW_NUMBER:
        return isfinite(value.number);
    }
    return false;
}

static bool operators_are_valid(const cw_domain *domain, const uint64_t *input) {
    const cw_input_layout *layout = &domain->input;
    uint32_t goal = domain->operator_count;
    for (uint32_t i = 0; i < cw_words_for(goal + 1); i++) {
        uint64_t available = input[layout->available + i];
        uint64_t members = i < domain->group_count ? domain->groups[i].members : 0;
        uint64_t goal_bit = i == goal / 64 ? (uint64_t)1 << goal % 64 : 0;
        if ((available & ~members) || (input[layout->waived + i] & ~available) ||
            (input[layout->enabled + i] & ~(available | goal_bit))) {
            return false;
        }
    }
    for (uint32_t i = 0; i < domain->priced.count; i++) {
        if (!is_amount(input[domain->operators[domain->priced.items[i]].cost.word])) {
            return false;
        }
    }
    return true;
}

static bool route_is_valid(const cw_domain *domain, const uint64_t *routes, uint32_t index) {
    const cw_variable *variable = &domain->variables[index];
    uint64_t route = routes[index];
    if (route == CW_NONE) {
        return variable->role || variable->counter;
    }
    return route == index ||
           (variable->role && route < domain->variable_count && routes[route] == route &&
            domain->variables[route].key == variable->key);
}

static bool variable_is_valid(const cw_variable *variable, const uint64_t *state) {
    cw_value value = cw_variable_load(variable, state);
    if (variable->kind == CW_INT && variable->place->op == CW_OP_FACT) {
        return value.number <= variable->fact->max;
    }
    return value_is_valid(variable->fact->type, value);
}

static bool travel_is_valid(const cw_domain *domain, const uint64_t *input) {
    const uint64_t *travel = input + domain->input.travel;
    for (size_t i = 0; i <= domain->stop_count; i++) {
        cw_stop stop;
        memcpy(&stop, travel + 1 + 2 * i, sizeof stop);
        if (stop.first > i ||
            !value_is_valid((cw_type){.kind = CW_VEC3}, (cw_value){.vector = stop.position})) {
            return false;
        }
    }
    for (uint32_t i = 0; i < 2; i++) {
        uint64_t bound = input[domain->input.bounds + i];
        if (!is_amount(bound) && bound != cw_number_bits(INFINITY)) {
            return false;
        }
    }
    for (uint32_t i = 0; domain->input.ranges && i < domain->stop_count; i++) {
        if (!is_amount(input[domain->input.ranges + i])) {
            return false;
        }
    }
    return is_amount(*travel) && !cw_field_get(domain->last_stop, input + domain->input.state);
}

static bool doors_are_valid(const cw_domain *domain, const uint64_t *input) {
    uint32_t count = domain->relevance.terrain ? domain->relevance.terrain->level->door_count : 0;
    return count % 64 == 0 || !(input[domain->input.doors + count / 64] >> count % 64);
}

bool cw_domain_input_is_sound(const cw_domain *domain, const uint64_t *input, uint32_t max_nodes) {
    const cw_input_layout *layout = &domain->input;
    for (uint32_t i = 0; i < domain->slot_count; i++) {
        cw_type type = domain->slots[i].term.expr->type;
        if (!value_is_valid(type, cw_words_load(input + domain->slots[i].word, type.kind))) {
            return false;
        }
    }
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        if (!variable_is_valid(&domain->variables[i], input + layout->state) ||
            (layout->routes && !route_is_valid(domain, input + layout->routes, i))) {
            return false;
        }
    }
    return input[0] <= max_nodes && operators_are_valid(domain, input) &&
           doors_are_valid(domain, input) && (!layout->travel || travel_is_valid(domain, input));
}
