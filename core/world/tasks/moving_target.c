#include "world/tasks/moving_target.h"

#include "world/eval/percept_ops.h"
#include "world/eval/queries.h"
#include "world/eval/visibility.h"
#include "world/tasks/action.h"
#include "world/tasks/utility.h"

// False when the agent has gone or been forgotten, or is the one that would follow.
static bool locate(cw_worker *worker, const cw_expr *followed, cw_vec3 *position) {
    if (followed->type.kind == CW_VEC3) {
        return cw_last_known_position(worker, followed, position);
    }
    cw_handle agent = cw_value_agent(cw_evaluate(followed, &worker->scope));
    const cw_slot *slot = agent == worker->scope.self ? NULL : cw_slot_of(worker->world, agent);
    if (slot) {
        *position = cw_visible_fact(worker, slot, CW_POSITION).vector;
    }
    return slot != NULL;
}

static bool locate_point(cw_worker *worker, const cw_action *action, cw_vec3 *position) {
    uint32_t point = worker->block->aims[action->channel].point[worker->lane];
    cw_vec3 centre;
    if (!point || !locate(worker, action->followed, &centre)) {
        return false;
    }
    cw_vec3 offset = worker->brain->queries[action->target_query].values[point - 1].vector;
    uint32_t hint = CW_NONE;
    return cw_point_around(worker->world, centre, offset, &hint, position);
}

static bool name_follows_an_agent(const cw_worker *worker, uint32_t local) {
    for (uint32_t utility = 0; utility < worker->brain->utility_count; utility++) {
        const cw_option *option = cw_running_option(worker, utility);
        for (uint32_t index = 0; option && index < option->source_count; index++) {
            const cw_context_source *source = &option->sources[index];
            if (source->local == local && worker->brain->queries[source->query].followed) {
                return true;
            }
        }
    }
    return false;
}

static bool locate_target(cw_worker *worker, const cw_action *action, cw_vec3 *position) {
    switch (action->following) {
    case CW_FOLLOWS_NOTHING:
        return false;
    case CW_FOLLOWS_MEMORY:
        return locate(worker, action->followed, position);
    case CW_FOLLOWS_POINT:
        return locate_point(worker, action, position);
    case CW_FOLLOWS_NAME:
        *position = worker->scope.locals[action->target->index].vector;
        return name_follows_an_agent(worker, action->target->index);
    }
    CW_UNREACHABLE();
}

bool cw_target_has_moved(cw_worker *worker, uint32_t channel, cw_vec3 *position) {
    const cw_action *action = cw_running_action(worker, channel);
    return action && locate_target(worker, action, position) &&
           cw_distance_squared(*position, worker->block->aims[channel].destination[worker->lane]) >
               0;
}
