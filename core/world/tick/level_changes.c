#include "world/tick/level_changes.h"

#include "base/maths.h"
#include "world/store/indexes/spatial_index.h"
#include "world/store/navigation.h"
#include "world/store/routes.h"
#include "world/store/sparse_state.h"
#include "world/tasks/plan.h"
#include "world/tasks/search_request.h"
#include "world/tick/commit.h"
#include "world/tick/long_searches.h"
#include "world/tick/search_queue.h"

// When more doors than this change at once, it is not worth asking whom they concern.
enum { FEW_DOORS = 32 };

// Metres by which a door may have been moved onto its walls.
static const double DOOR_SLACK = 0.02;

typedef struct {
    bool everywhere;
    bool narrows;      // a door has closed, or the level is another
    bool far_reaching; // a door has opened, and a link could lead to it from anywhere
    uint32_t count;
    const cw_level_door *doors[FEW_DOORS];
} change;

static double distance_to(const cw_level_door *door, cw_nav_point point) {
    double along_x = door->to.x - door->from.x;
    double along_z = door->to.z - door->from.z;
    double x = point.x - door->from.x;
    double z = point.z - door->from.z;
    double squared = along_x * along_x + along_z * along_z;
    double share = squared > 0 ? cw_max(cw_min((x * along_x + z * along_z) / squared, 1), 0) : 0;
    x -= along_x * share;
    z -= along_z * share;
    return sqrt(x * x + z * z);
}

// Whether a walk of that length between the two points could come near one of the doors.
static bool could_pass(const change *made, cw_nav_point from, cw_nav_point to, double length) {
    for (uint32_t index = 0; index < made->count; index++) {
        if (distance_to(made->doors[index], from) + distance_to(made->doors[index], to) <= length) {
            return true;
        }
    }
    return made->everywhere;
}

static bool concerns_route(const change *made, const cw_block *block, uint32_t lane, double reach) {
    const cw_route_columns *routes = block->routes;
    if (made->far_reaching || cw_has_lane(routes->linked | routes->arrived, lane)) {
        return true;
    }
    cw_nav_point at = cw_exact_position(block, lane);
    const cw_waypoint *next = &routes->next[lane];
    double x = next->x - at.x;
    double z = next->z - at.z;
    return could_pass(made, at, cw_nav_point_of(routes->goal[lane]),
                      sqrt(x * x + z * z) + next->beyond + reach);
}

static void reconsider_walkers(const change *made, cw_block *block) {
    double reach = 2 * (block->table->brain->body_radius + DOOR_SLACK);
    CW_EACH_LANE (lane, block->alive) {
        cw_nav_point at = cw_exact_position(block, lane);
        if (could_pass(made, at, at, reach)) {
            cw_put_on_floor_now(block, lane);
        }
    }
    const cw_route_columns *routes = block->routes;
    CW_EACH_LANE (lane, routes ? routes->routed & ~routes->on_link : 0) {
        if (concerns_route(made, block, lane, reach)) {
            cw_route_drop(block, lane);
        }
    }
}

// Goals that have no plan are due for another look. With `dropped`, so are those whose retry ran in
// the background.
static void hasten_retries(cw_block *block, uint32_t lane, bool dropped) {
    cw_sparse_state *sparse =
        cw_has_lane(block->has_sparse, lane) ? block->thoughts->sparse[lane] : NULL;
    for (uint32_t index = 0; sparse && index < sparse->count; index++) {
        cw_sparse_item *item = &sparse->items[index];
        if (item->kind == CW_SPARSE_NO_PLAN) {
            item->tick = block->table->world->tick;
            item->failure.in_background &= !dropped;
        }
    }
}

static void reconsider_plans(const change *made, cw_block *block) {
    block->checked = 0;
    CW_EACH_LANE (lane, block->goal_states ? block->alive : 0) {
        cw_goal_state *state = &block->goal_states[lane];
        if (state->plan &&
            cw_domain_has_terrain(cw_table_domain(block->table, state->planner, state->goal))) {
            state->flags |= CW_GOAL_FLAG_CHANGED | (made->narrows ? CW_GOAL_FLAG_WAYS_IN_DOUBT : 0);
        }
        hasten_retries(block, lane, false);
    }
}

static void reconsider(cw_world *world, const change *made) {
    for (size_t number = 0; number < world->tables.count; number++) {
        const cw_table *table = world->tables.items[number];
        for (size_t index = 0; index < table->blocks.count; index++) {
            cw_block *block = table->blocks.items[index];
            reconsider_plans(made, block);
            if (table->aims && world->settings.simulated) {
                reconsider_walkers(made, block);
            }
        }
    }
}

void cw_doors_heed(cw_world *world) {
    cw_navigation *navigation = world->navigation;
    if (!navigation) {
        return;
    }
    cw_doors_read(world);
    if (memcmp(&navigation->closed, &navigation->heeded, sizeof navigation->closed) == 0) {
        return;
    }
    change made = {0};
    for (uint32_t door = 0; door < navigation->level->door_count; door++) {
        bool closed = cw_door_set_has(&navigation->closed, door);
        if (closed == cw_door_set_has(&navigation->heeded, door)) {
            continue;
        }
        made.narrows |= closed;
        made.far_reaching |= !closed && navigation->level->link_count;
        made.everywhere |= made.count == FEW_DOORS;
        if (!made.everywhere) {
            made.doors[made.count++] = &navigation->level->doors[door];
        }
    }
    navigation->heeded = navigation->closed;
    reconsider(world, &made);
    cw_spatial_sync(world);
}

static void drop_routes(cw_block *block) {
    CW_EACH_LANE (lane, block->routes ? block->routes->routed : 0) {
        cw_route_drop(block, lane);
    }
}

// An action that opened a door of the old level may not matter on the new one.
static bool has_foreign_step(const cw_worker *worker) {
    const cw_plan *plan = cw_goal_state_of(worker)->plan;
    for (uint32_t step = 0; plan && step < plan->count; step++) {
        if (!cw_indexes_contain(cw_domain_actions(cw_active_domain(worker)),
                                plan->steps[step].action)) {
            return true;
        }
    }
    return false;
}

// Its long search has been dropped with the old domains.
static void leave_old_domains(cw_worker *worker) {
    cw_goal_state *state = cw_goal_state_of(worker);
    if (state->job) {
        cw_search_withdraw(worker);
        cw_wake(worker->block, worker->lane);
    }
    hasten_retries(worker->block, worker->lane, true);
    if (has_foreign_step(worker)) {
        cw_plan_abandon(worker);
        state->flags |= CW_GOAL_FLAG_FORCED;
    }
}

static void join_new_level(cw_table *table) {
    const cw_brain *brain = table->brain;
    cw_table_join_level(table);
    for (size_t use = 0; use < (size_t)(brain->planner_count + 1) * brain->goal_count; use++) {
        table->goal_uses[use].stability = CW_STABILITY_UNKNOWN;
    }
    for (size_t index = 0; index < table->blocks.count; index++) {
        cw_block *block = table->blocks.items[index];
        drop_routes(block);
        CW_EACH_LANE (lane, block->goal_states ? block->alive : 0) {
            leave_old_domains(cw_worker_for_request(table->world, block->handle[lane]));
        }
    }
}

void cw_level_changed(cw_world *world) {
    cw_doors_read(world);
    world->navigation->heeded = world->navigation->closed;
    cw_long_searches_drop(world, NULL);
    cw_plan_caches_clear(world);
    for (size_t number = 0; number < world->tables.count; number++) {
        join_new_level(world->tables.items[number]);
    }
    cw_commit(world->request_worker);
    reconsider(world, &(change){.everywhere = true, .narrows = true});
}
