#include "world/tick/think_filter.h"

#include "world/tasks/action.h"
#include "world/tasks/dispatch.h"

static cw_lanes filter_upkeep(cw_worker *worker, uint32_t channel, cw_lanes lanes) {
    CW_EACH_LANE (lane, lanes & cw_lanes_on(worker->block, channel)->running) {
        const cw_action *action = cw_action_on(worker->block, lane, channel);
        if (action->on_think.count) {
            cw_set_lane(&lanes, lane, false);
        } else if (action->keeps || action->until || action->following != CW_FOLLOWS_NOTHING) {
            cw_worker_focus(worker, lane);
            cw_set_lane(&lanes, lane, cw_action_would_go_on(worker, channel));
        }
    }
    return lanes;
}

cw_lanes cw_think_filter(cw_worker *worker, cw_lanes lanes) {
    worker->read_only = true;
    worker->needs_write = 0;
    if (worker->table->has_upkeep) {
        CW_EACH_CHANNEL (channel, worker->block) {
            lanes = filter_upkeep(worker, channel, lanes);
        }
    }
    for (uint32_t root = 0; root < worker->brain->roots.count; root++) {
        lanes = cw_task_filter(worker, worker->brain->roots.items[root], lanes);
    }
    worker->read_only = false;
    return lanes & ~worker->needs_write;
}
