#include "world/tick/search_queue.h"

#include "world/pass/parallel_pass.h"
#include "world/pass/prefetch.h"
#include "world/store/agent/failed_targets.h"
#include "world/store/claims.h"
#include "world/tasks/action_target.h"
#include "world/tasks/goal.h"
#include "world/tasks/search_request.h"
#include "world/tick/long_searches.h"
#include "world/tick/search_delivery.h"

#include <string.h>

// Each wave admits as many searches as the budget could afford at worst, and most take far less.
// Later waves also serve agents whose first goal had no plan.
enum { WAVES = 8 };
// What freezing an input and acting on a result are charged.
enum { OVERHEAD = 64 };
// A first slice counts paths for less than they take, so that small tasks end within it. The budget
// is charged nearer to their time.
enum { PATHS_SURCHARGE = 4 };
enum { USUAL_REQUESTS = 4096, CROWD = 64 };

// Targets that have failed are used only when there is no plan without them.
static cw_attempt search_briefly(cw_worker *worker, const cw_domain *domain,
                                 const cw_situation *situation) {
    cw_plan_cache *cache = worker->world->options.no_plan_cache ? NULL : worker->cache;
    cw_attempt attempt =
        cw_choose_targets(domain, situation, worker->search, cache, CW_FIRST_SLICE);
    if (attempt.outcome && attempt.outcome->status != CW_PLAN_FOUND &&
        cw_next_avoidance_end(worker, CW_NONE, worker->world->tick) != CW_NEVER) {
        uint64_t work = attempt.work;
        worker->tries_failed_targets = true;
        attempt = cw_choose_targets(domain, situation, worker->search, cache, CW_FIRST_SLICE);
        worker->tries_failed_targets = false;
        attempt.work += work;
    }
    return attempt;
}

static void first_slice(cw_worker *worker) {
    cw_goal_state *goal_state = cw_goal_state_of(worker);
    goal_state->flags &= ~CW_GOAL_FLAG_QUEUED;
    const cw_domain *domain =
        cw_table_domain(worker->table, goal_state->sought_planner, goal_state->sought_goal);
    cw_situation situation = cw_situation_of(worker, goal_state->sought_planner);
    cw_attempt attempt = search_briefly(worker, domain, &situation);
    cw_search_result searched = {goal_state->sought_planner, goal_state->sought_goal,
                                 attempt.outcome, attempt.frozen.targets,
                                 cw_domain_signature(domain, &worker->scope)};
    bool found = attempt.outcome && attempt.outcome->status == CW_PLAN_FOUND;
    uint64_t retry_digest = found ? 0 : cw_domain_retry_digest(domain, &situation).hash;
    worker->counters.searches++;
    worker->counters.search_work +=
        (OVERHEAD + attempt.work) * (cw_domain_has_terrain(domain) ? PATHS_SURCHARGE : 1);
    if (attempt.outcome) {
        cw_search_deliver(worker, &searched, retry_digest, attempt.cached);
    } else {
        cw_long_search_request(worker, &attempt.frozen, searched.signature, retry_digest);
    }
}

void cw_search_at_once(cw_worker *worker, size_t earlier_requests) {
    cw_outbox *requests = &worker->searches;
    for (uint32_t wave = 0; wave < WAVES && requests->count > earlier_requests; wave++) {
        bool is_long = requests->items[requests->count - 1].item != NULL;
        if (is_long || cw_goal_state_of(worker)->sought_goal == CW_UNSET) {
            return;
        }
        requests->count--;
        first_slice(worker);
    }
}

static void search_block(cw_worker *worker, cw_block *block) {
    if (worker->next_block) {
        cw_prefetch_scattered(worker->next_block, worker->next_block->searching);
    }
    cw_worker_open(worker, block);
    CW_EACH_LANE (lane, block->searching) {
        cw_arena_reset(&worker->scratch);
        cw_worker_focus(worker, lane);
        first_slice(worker);
    }
    block->searching = 0;
}

// Takes in, in spawn order, what the last pass asked for.
static void take_requests(cw_world *world) {
    cw_outbox *requests = &world->searches.requests;
    cw_outbox_sort(requests, &world->tick_scratch.spare);
    for (size_t index = 0; index < requests->count; index++) {
        const cw_post *post = &requests->items[index];
        if (post->item) {
            cw_long_search_admit(world, post->item);
        } else {
            CW_PUSH(world->searches.queue, cw_entry_agent(world, NULL, post->key));
        }
    }
    requests->count = 0;
}

// Marks up to `most` agents from the head of the queue, and lists their blocks for a pass.
static void admit(cw_world *world, uint64_t most) {
    world->tick_scratch.pass.count = 0;
    while (most && world->searches.queue_head < world->searches.queue.count) {
        const cw_slot *slot =
            cw_slot_of(world, world->searches.queue.items[world->searches.queue_head++]);
        cw_block *block = slot ? slot->block : NULL;
        cw_goal_state *goal_state =
            block && block->goal_states ? &block->goal_states[slot->lane] : NULL;
        if (!goal_state || !(goal_state->flags & CW_GOAL_FLAG_QUEUED)) {
            continue;
        }
        if (goal_state->sought_goal == CW_UNSET) {
            goal_state->flags &= ~CW_GOAL_FLAG_QUEUED;
            continue;
        }
        if (!block->searching) {
            CW_PUSH(world->tick_scratch.pass, block);
        }
        block->searching |= cw_lane_bit(slot->lane);
        most--;
    }
}

static uint64_t work_done(const cw_world *world) {
    uint64_t work = 0;
    for (size_t thread = 0; thread < world->workers.count; thread++) {
        work += world->workers.items[thread]->counters.search_work;
    }
    return work;
}

// When a backlog begins, its requests are all in the queue and their outboxes can go.
static void trim_outboxes(cw_world *world) {
    size_t most = USUAL_REQUESTS + world->directory.agent_count / 8;
    cw_outbox_trim(&world->searches.requests, most);
    cw_outbox_trim(&world->tick_scratch.spare, most);
    for (size_t thread = 0; thread < world->workers.count; thread++) {
        cw_outbox_trim(&world->workers.items[thread]->searches, most);
    }
}

static void drop_served(cw_world *world) {
    size_t waiting = world->searches.queue.count - world->searches.queue_head;
    if (world->searches.queue_head > waiting) {
        memmove(world->searches.queue.items,
                world->searches.queue.items + world->searches.queue_head,
                waiting * sizeof(cw_handle));
        world->searches.queue.count = waiting;
        world->searches.queue_head = 0;
    }
    if (waiting && !world->searches.backlog) {
        trim_outboxes(world);
    }
    world->searches.backlog = waiting > 0;
}

void cw_searches_enqueue(cw_world *world) {
    if (world->workers.items[0]->searches.count) {
        cw_pass_gather(world);
        take_requests(world);
        drop_served(world);
    }
}

// A crowd too large for one tick's budget comes back to targets that are full by now. The first in
// the queue looks for its own beforehand, so that the rest can skip what it passed over.
static void mark_full_targets(cw_world *world) {
    cw_handle first = world->searches.queue.items[world->searches.queue_head];
    if (!cw_slot_of(world, first)) {
        return;
    }
    cw_worker *worker = cw_worker_select(world->workers.items[0], first);
    worker->read_only = world->claims.racing = true;
    for (uint32_t index = 0; index < worker->brain->action_count && !world->claims.full_for;
         index++) {
        const cw_action *action = &worker->brain->actions[index];
        cw_offer offer;
        if (action->claims && action->slots->op != CW_OP_CONSTANT) {
            cw_action_assess(worker, index, &offer);
        }
    }
    worker->read_only = world->claims.racing = false;
    worker->block = NULL;
}

void cw_searches_run(cw_world *world) {
    uint64_t budget = world->settings.plan_budget;
    // Long searches keep a quarter, so that a stream of short ones cannot starve them.
    uint64_t reserved = world->searches.long_running.count ? budget / 4 : 0;
    uint64_t start = work_done(world);
    uint64_t spent = 0;
    take_requests(world);
    if (world->searches.queue.count - world->searches.queue_head >= CROWD) {
        mark_full_targets(world);
    }
    for (uint32_t wave = 0; wave < WAVES && spent + reserved < budget; wave++) {
        uint64_t affordable = (budget - reserved - spent) / (CW_FIRST_SLICE + OVERHEAD);
        admit(world, affordable || wave ? affordable : 1);
        if (!world->tick_scratch.pass.count) {
            break;
        }
        cw_pass_run_frozen(world, search_block);
        take_requests(world);
        spent = work_done(world) - start;
    }
    cw_claims_forget_full(world);
    cw_long_searches_run(world, spent + reserved < budget ? budget - spent : reserved);
    take_requests(world);
    drop_served(world);
}

void cw_plan_caches_clear(cw_world *world) {
    cw_plan_cache_clear(world->request_worker->cache);
    for (size_t thread = 0; thread < world->workers.count; thread++) {
        cw_plan_cache_clear(world->workers.items[thread]->cache);
    }
}
