#include "world/store/agent/failed_targets.h"

// The first avoidance must outlast a few attempts elsewhere, or two bad targets would take turns.
enum { ATTEMPTS_OUTLASTED = 5, SHORTEST_SECONDS = 10, LONGEST_SECONDS = 3600 };

static bool is_failure_of(const cw_sparse_item *item, uint32_t action) {
    return item->kind == CW_SPARSE_FAILED_TARGET && (action == CW_NONE || item->subject == action);
}

static bool is_at(const cw_worker *worker, const cw_sparse_item *item, cw_value target) {
    if (worker->brain->actions[item->subject].target_type.kind == CW_AGENT) {
        return item->value.number == target.number;
    }
    return cw_distance(item->value.vector, target.vector) < CW_CONTEXT_TOLERANCE;
}

static cw_sparse_item *find(const cw_worker *worker, uint32_t action, cw_value target) {
    uint32_t count = 0;
    cw_sparse_item *items = cw_sparse_items(worker, &count);
    for (uint32_t index = 0; index < count; index++) {
        if (is_failure_of(&items[index], action) && is_at(worker, &items[index], target)) {
            return &items[index];
        }
    }
    return NULL;
}

static cw_sparse_item *add(cw_worker *worker, uint32_t action) {
    uint32_t count = 0;
    uint32_t failures = 0;
    cw_sparse_item *items = cw_sparse_items(worker, &count);
    cw_sparse_item *soonest = NULL;
    for (uint32_t index = 0; index < count; index++) {
        if (is_failure_of(&items[index], CW_NONE)) {
            failures++;
            soonest = !soonest || items[index].tick < soonest->tick ? &items[index] : soonest;
        }
    }
    if (soonest && failures >= CW_MOST_FAILED_TARGETS) {
        cw_sparse_drop(worker, soonest);
    }
    return cw_sparse_add(worker->block, worker->lane, CW_SPARSE_FAILED_TARGET, action, 0);
}

void cw_target_failed(cw_worker *worker, uint32_t action, cw_value target, int64_t spent) {
    const cw_world *world = worker->world;
    cw_sparse_item *item = find(worker, action, target);
    item = item ? item : add(worker, action);
    double first = fmax(cw_ticks_of(world, SHORTEST_SECONDS), (double)spent * ATTEMPTS_OUTLASTED);
    double doubled = fmin(2.0 * item->detail, cw_ticks_of(world, LONGEST_SECONDS));
    item->detail = (uint32_t)fmin(fmax(first, doubled), INT32_MAX);
    item->tick = world->tick + item->detail;
    item->value = target;
}

void cw_target_succeeded(cw_worker *worker, uint32_t action, cw_value target) {
    const cw_sparse_item *item = find(worker, action, target);
    if (item) {
        cw_sparse_drop(worker, item);
    }
}

bool cw_item_avoids(const cw_worker *worker, const cw_sparse_item *item, cw_value target) {
    return is_failure_of(item, CW_NONE) && item->tick > worker->world->tick &&
           is_at(worker, item, target);
}

bool cw_avoids_target(const cw_worker *worker, uint32_t action, cw_value target, int64_t tick) {
    const cw_sparse_item *item = find(worker, action, target);
    return item && item->tick > tick;
}

int64_t cw_next_avoidance_end(const cw_worker *worker, uint32_t action, int64_t tick) {
    uint32_t count = 0;
    int64_t next = CW_NEVER;
    const cw_sparse_item *items = cw_sparse_items(worker, &count);
    for (uint32_t index = 0; index < count; index++) {
        if (is_failure_of(&items[index], action) && items[index].tick > tick &&
            items[index].tick < next) {
            next = items[index].tick;
        }
    }
    return next;
}
