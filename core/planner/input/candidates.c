#include "planner/input/candidates.h"

// A target that ties with the known plan is kept, however the sums were rounded.
static const double rounding_margin = 1 + 1e-9;

static void make_room(cw_candidates *list) {
    uint32_t capacity = list->capacity ? list->capacity * 4 : 8;
    capacity = capacity < list->most ? capacity : list->most;
    cw_candidate *items = cw_arena_take(list->situation->scratch, capacity * sizeof *items);
    for (uint32_t i = 0; i < list->count; i++) {
        items[i] = list->items[i];
    }
    list->items = items;
    list->capacity = capacity;
}

static void omit(cw_candidates *list, double distance) {
    list->omitted = distance < list->omitted ? distance : list->omitted;
}

static bool insert(cw_candidates *list, cw_candidate added) {
    if (list->count == list->most) {
        double furthest = list->items[list->count - 1].distance;
        if (added.distance >= furthest) {
            omit(list, added.distance);
            return false;
        }
        omit(list, furthest);
        list->count--;
    } else if (list->count == list->capacity) {
        make_room(list);
    }
    uint32_t place = list->count++;
    for (; place && list->items[place - 1].distance > added.distance; place--) {
        list->items[place] = list->items[place - 1];
    }
    list->items[place] = added;
    return true;
}

bool cw_candidate_has_way(const cw_candidates *list, const cw_candidate *candidate,
                          const cw_door_set *closed) {
    cw_nav_query paths = list->situation->paths;
    paths.closed = closed;
    return !cw_action_walks(list->action) ||
           cw_nav_can_approach(&paths, cw_nav_point_of(list->origin),
                               cw_nav_point_of(candidate->position), candidate->range);
}

bool cw_candidates_add(cw_candidates *candidates, cw_value target, cw_vec3 position) {
    const cw_terrain *terrain = candidates->terrain;
    cw_candidate added = {.target = target, .position = position};
    added.distance = terrain ? cw_terrain_least_cost(terrain, candidates->origin, position)
                             : cw_distance(candidates->origin, position);
    if (added.distance > candidates->within) {
        omit(candidates, added.distance);
        return false;
    }
    cw_scope *scope = candidates->situation->scope;
    scope->locals[CW_LOCAL_TARGET] = target;
    bool passes = cw_holds(candidates->filter, scope);
    if (terrain) {
        added.range = cw_planned_range(candidates->action, scope);
        passes = passes && cw_candidate_has_way(candidates, &added, candidates->fixed);
    }
    if (!passes && candidates->count) {
        return true;
    }
    if (candidates->stand_in) {
        candidates->count = 0;
    }
    candidates->stand_in = !passes;
    return insert(candidates, added);
}

uint32_t cw_candidates_count(const cw_candidates *candidates) {
    return candidates->stand_in ? 0 : candidates->count;
}

// A Shell sort, since qsort may allocate.
void cw_candidates_sort_by_agent(cw_candidates *list) {
    static const uint32_t gaps[] = {301, 132, 57, 23, 10, 4, 1};
    for (size_t pass = 0; pass < CW_COUNT_OF(gaps); pass++) {
        uint32_t gap = gaps[pass];
        for (uint32_t i = gap; i < list->count; i++) {
            cw_candidate moved = list->items[i];
            uint32_t place = i;
            for (; place >= gap && list->items[place - gap].target.number > moved.target.number;
                 place -= gap) {
                list->items[place] = list->items[place - gap];
            }
            list->items[place] = moved;
        }
    }
}

static double radius_for(const cw_source *source, double ceiling, double distance_cost) {
    if (ceiling == INFINITY || distance_cost <= 0) {
        return INFINITY;
    }
    return (ceiling * rounding_margin - source->least_cost) / distance_cost;
}

static void list_source(const cw_domain *domain, const cw_source *source, cw_candidates *list) {
    const cw_situation *situation = list->situation;
    list->availability = situation->surroundings->availability(situation->scope, source->action);
    if (list->availability != CW_UNAVAILABLE && domain->brain->actions[source->action].has_target) {
        list->filter = list->availability == CW_WAIVED ? NULL : source->target_filter;
        situation->surroundings->list_targets(situation->scope, source->action, list);
    }
}

static void summarise(const cw_source *source, cw_candidates *list, cw_candidate_lists *all) {
    const cw_situation *situation = list->situation;
    if (list->count > all->longest) {
        all->longest = list->count;
    }
    if (list->omitted != INFINITY) {
        double cost = source->least_cost + situation->distance_cost * list->omitted;
        all->horizon = fmin(all->horizon, fmin(cost, DBL_MAX));
    }
    list->open = source->open && list->availability != CW_UNAVAILABLE &&
                 !cw_candidates_count(list) && !cw_holds(source->observations, situation->scope);
}

static const cw_door_set *fixed_doors(const cw_domain *domain, const cw_situation *situation) {
    if (!domain->relevance.terrain) {
        return NULL;
    }
    cw_door_set *fixed = CW_NEW(situation->scratch, cw_door_set, 1);
    cw_terrain_read_doors(domain->relevance.terrain, situation->scope, situation->paths.closed,
                          fixed);
    for (uint32_t i = 0; i < domain->door_count; i++) {
        cw_door_set_put(fixed, domain->doors[i].door, false);
    }
    return fixed;
}

cw_candidate_lists cw_list_candidates(const cw_domain *domain, const cw_situation *situation,
                                      cw_target_limits limits, bool outcomes_only) {
    uint32_t sources = domain->relevance.actions.count;
    uint32_t count = situation->restricted ? sources : domain->asked.count;
    cw_candidate_lists all = {.horizon = INFINITY};
    all.by_source = cw_arena_take(situation->scratch, sources * sizeof *all.by_source);
    cw_vec3 origin = cw_own_position(domain, situation->scope);
    const cw_door_set *fixed = fixed_doors(domain, situation);
    outcomes_only &= !domain->door_count; // one target may be behind a door, and another not
    uint32_t most = limits.most < domain->greatest_width ? limits.most : domain->greatest_width;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = situation->restricted ? i : domain->asked.items[i];
        const cw_source *source = &domain->sources[index];
        uint32_t room = most < source->most_targets ? most : source->most_targets;
        all.by_source[index] = (cw_candidates){
            .situation = situation,
            .terrain = domain->relevance.terrain,
            .action = &domain->brain->actions[source->action],
            .fixed = fixed,
            .most = outcomes_only && !source->target_matters ? 1 : room,
            .origin = origin,
            .within = radius_for(source, limits.ceiling, situation->distance_cost),
            .omitted = INFINITY,
        };
        list_source(domain, source, &all.by_source[index]);
    }
    if (domain->targets_vary && !cw_add_possible_targets(domain, situation, all.by_source)) {
        all.horizon = 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = situation->restricted ? i : domain->asked.items[i];
        summarise(&domain->sources[index], &all.by_source[index], &all);
    }
    return all;
}
