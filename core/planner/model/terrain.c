#include "planner/model/terrain.h"

#include "base/maths.h"
#include "planner/model/model.h"

void cw_terrain_read_doors(const cw_terrain *terrain, cw_scope *scope, const cw_door_set *present,
                           cw_door_set *closed) {
    *closed = present ? *present : (cw_door_set){0};
    for (uint32_t door = 0; door < terrain->level->door_count; door++) {
        uint32_t fact = terrain->door_facts[door];
        if (fact != CW_NONE) {
            cw_door_set_put(closed, door, scope->host->world_fact(scope, fact).number == 0);
        }
    }
}

double cw_planned_range(const cw_action *action, cw_scope *scope) {
    bool draws = action->range->reads & CW_READS_RANDOM;
    return draws ? 0 : cw_narrow(cw_max(cw_evaluate_number(action->range, scope), 0));
}

double cw_terrain_least_cost(const cw_terrain *terrain, cw_vec3 from, cw_vec3 to) {
    double height = terrain->level->high.y - terrain->level->low.y;
    double squared = cw_max(cw_distance_squared(from, to) - height * height, 0);
    to.y = from.y;
    return terrain->least_share * sqrt(cw_min(squared, cw_distance_squared(from, to)));
}

bool cw_domain_has_terrain(const cw_domain *domain) {
    return domain->relevance.terrain != NULL;
}

bool cw_domain_would_move_door(const cw_domain *domain, cw_scope *scope, uint32_t action) {
    const cw_statements *effects = &domain->brain->actions[action].effects;
    for (uint32_t i = 0; domain->relevance.doors_vary && i < effects->count; i++) {
        const cw_statement *effect = &effects->items[i];
        if (effect->place->op == CW_OP_WORLD && effect->result->op == CW_OP_CONSTANT &&
            domain->relevance.terrain->opens_door[effect->place->index] &&
            cw_evaluate_number(effect->place, scope) != effect->result->constant.number) {
            return true;
        }
    }
    return false;
}
