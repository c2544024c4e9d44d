#include "world/tick/search_queue.h"

#include "world/pass/parallel_pass.h"
#include "world/pass/prefetch.h"
#include "world/pass/think_tiers.h"
#include "world/store/events.h"
#include "world/tasks/action_target.h"
#include "world/tasks/goal.h"
#include "world/tick/long_searches.h"
#include "world/tick/think.h"

#include <string.h>

// Each wave admits as many searches as the budget could afford at worst, and most take far less.
// Later waves also serve agents whose first goal had no plan.
enum { WAVES = 8 };
// What freezing an input and acting on a result are charged.
enum { OVERHEAD = 64 };
enum { USUAL_REQUESTS = 4096 };

void cw_search_request(cw_mind *mind, uint32_t planner, uint32_t goal) {
    cw_pursuit *pursuit = cw_pursuit_of(mind);
    if (pursuit->sought_goal == goal && pursuit->sought_planner == planner) {
        return;
    }
    pursuit->sought_goal = (uint16_t)goal;
    pursuit->sought_planner = (uint16_t)planner;
    pursuit->job = 0;
    mind->block->awake |= cw_lane_bit(mind->lane);
    if (!(pursuit->flags & CW_PURSUIT_QUEUED)) {
        pursuit->flags |= CW_PURSUIT_QUEUED;
        CW_PUSH(mind->searches, (cw_post){cw_entry_of(mind->block, mind->lane), NULL});
    }
}

void cw_search_withdraw(cw_mind *mind) {
    cw_pursuit *pursuit = cw_pursuit_of(mind);
    pursuit->sought_goal = pursuit->sought_planner = CW_UNSET;
    pursuit->job = 0;
}

bool cw_search_is_imminent(const cw_mind *mind) {
    const cw_pursuit *pursuit = cw_pursuit_of(mind);
    bool backlog = mind->world->search_backlog;
    return pursuit->sought_goal != CW_UNSET && !pursuit->job && !backlog;
}

static void trace(cw_mind *mind, const cw_arrival *arrival, bool cached) {
    const cw_outcome *outcome = arrival->outcome;
    cw_search_trace entry = {cw_id_kept(mind->world, &mind->kept, mind->scope.self),
                             mind->brain->goals[arrival->goal].name,
                             outcome->status,
                             outcome->cost,
                             outcome->step_count,
                             outcome->expanded,
                             cached};
    CW_PUSH(mind->traces, (cw_post){0, cw_arena_copy(&mind->kept, &entry, sizeof entry)});
}

void cw_search_deliver(cw_mind *mind, const cw_arrival *arrival, uint64_t prospects, bool cached) {
    mind->counters.plans[arrival->outcome->status]++;
    mind->counters.cache_hits += cached;
    cw_set_lane(&mind->block->checked, mind->lane, false);
    if (mind->world->tracing) {
        trace(mind, arrival, cached);
    }
    cw_search_withdraw(mind);
    if (mind->table->paced && cw_mind_in(mind, cw_suspended(mind->block))) {
        cw_wake(mind->block, mind->lane); // it may start nothing, and searches again when it may
        return;
    }
    cw_goal_receive(mind, arrival, prospects);
    cw_set_lane(&mind->block->awake, mind->lane, cw_needs_regular_thinks(mind));
}

// NULL when the search needs more than a first slice.
static const cw_outcome *search_briefly(cw_mind *mind, const cw_domain *domain,
                                        const uint64_t *input, bool *cached) {
    bool caches = !mind->world->options.no_plan_cache;
    const cw_outcome *outcome = caches ? cw_plan_cache_find(mind->cache, domain, input) : NULL;
    *cached = outcome != NULL;
    if (!outcome) {
        cw_search_begin(mind->search, domain, input);
        outcome = cw_search_run(mind->search, CW_FIRST_SLICE);
        if (outcome && caches) {
            cw_plan_cache_store(mind->cache, domain, input, outcome);
        }
    }
    return outcome;
}

static void first_slice(cw_mind *mind) {
    cw_pursuit *pursuit = cw_pursuit_of(mind);
    pursuit->flags &= ~CW_PURSUIT_QUEUED;
    const cw_domain *domain =
        *cw_table_domain(mind->table, pursuit->sought_planner, pursuit->sought_goal);
    cw_situation situation = cw_situation_of(mind, pursuit->sought_planner);
    size_t input_bytes = cw_domain_input_words(domain) * sizeof(uint64_t);
    uint64_t *input = cw_arena_take(&mind->scratch, input_bytes);
    cw_value *targets = CW_NEW(&mind->scratch, cw_value, mind->brain->action_count);
    cw_domain_freeze(domain, &situation, input, targets);

    bool cached = false;
    cw_arrival arrival = {pursuit->sought_planner, pursuit->sought_goal,
                          search_briefly(mind, domain, input, &cached), targets,
                          cw_domain_signature(domain, &mind->scope)};
    bool found = arrival.outcome && arrival.outcome->status == CW_PLAN_FOUND;
    uint64_t prospects = found ? 0 : cw_domain_prospects(domain, &situation);
    mind->counters.searches++;
    mind->counters.search_work +=
        OVERHEAD + (arrival.outcome ? arrival.outcome->work : CW_FIRST_SLICE);
    if (arrival.outcome) {
        cw_search_deliver(mind, &arrival, prospects, cached);
    } else {
        cw_long_search_apply(mind, cw_arena_copy(&mind->kept, input, input_bytes),
                             (cw_waiter){mind->scope.self, arrival.signature, prospects});
    }
}

static void search_block(cw_mind *mind, cw_block *block) {
    if (mind->next_block) {
        cw_prefetch_scattered(mind->next_block, mind->next_block->searching);
    }
    cw_mind_open(mind, block);
    CW_EACH_LANE (lane, block->searching) {
        cw_arena_reset(&mind->scratch);
        cw_mind_focus(mind, lane);
        first_slice(mind);
    }
    block->searching = 0;
}

// Takes in, in spawn order, what the last pass asked for.
static void take_requests(cw_world *world) {
    cw_outbox *requests = &world->search_requests;
    cw_outbox_sort(requests, &world->spare);
    for (size_t index = 0; index < requests->count; index++) {
        const cw_post *post = &requests->items[index];
        if (post->item) {
            cw_long_search_admit(world, post->item);
        } else {
            CW_PUSH(world->search_queue, cw_entry_agent(world, NULL, post->key));
        }
    }
    requests->count = 0;
}

// Marks up to `most` agents from the head of the queue, and lists their blocks for a pass.
static void admit(cw_world *world, uint64_t most) {
    world->pass.count = 0;
    while (most && world->search_queue_head < world->search_queue.count) {
        const cw_slot *slot =
            cw_slot_of(world, world->search_queue.items[world->search_queue_head++]);
        cw_block *block = slot ? slot->block : NULL;
        cw_pursuit *pursuit = block && block->pursuits ? &block->pursuits[slot->lane] : NULL;
        if (!pursuit || !(pursuit->flags & CW_PURSUIT_QUEUED)) {
            continue;
        }
        if (pursuit->sought_goal == CW_UNSET) {
            pursuit->flags &= ~CW_PURSUIT_QUEUED;
            continue;
        }
        if (!block->searching) {
            CW_PUSH(world->pass, block);
        }
        block->searching |= cw_lane_bit(slot->lane);
        most--;
    }
}

static uint64_t work_done(const cw_world *world) {
    uint64_t work = 0;
    for (size_t worker = 0; worker < world->minds.count; worker++) {
        work += world->minds.items[worker]->counters.search_work;
    }
    return work;
}

// When a backlog begins, its requests are all in the queue and their outboxes can go.
static void trim_outboxes(cw_world *world) {
    size_t most = USUAL_REQUESTS + world->agent_count / 8;
    cw_outbox_trim(&world->search_requests, most);
    cw_outbox_trim(&world->spare, most);
    for (size_t worker = 0; worker < world->minds.count; worker++) {
        cw_outbox_trim(&world->minds.items[worker]->searches, most);
    }
}

static void drop_served(cw_world *world) {
    size_t waiting = world->search_queue.count - world->search_queue_head;
    if (world->search_queue_head > waiting) {
        memmove(world->search_queue.items, world->search_queue.items + world->search_queue_head,
                waiting * sizeof(cw_handle));
        world->search_queue.count = waiting;
        world->search_queue_head = 0;
    }
    if (waiting && !world->search_backlog) {
        trim_outboxes(world);
    }
    world->search_backlog = waiting > 0;
}

void cw_searches_run(cw_world *world) {
    uint64_t budget = world->settings.plan_budget;
    // Long searches keep a quarter, so that a stream of short ones cannot starve them.
    uint64_t reserved = world->long_searches.count ? budget / 4 : 0;
    uint64_t start = work_done(world);
    uint64_t spent = 0;
    take_requests(world);
    for (uint32_t wave = 0; wave < WAVES && spent + reserved < budget; wave++) {
        uint64_t affordable = (budget - reserved - spent) / (CW_FIRST_SLICE + OVERHEAD);
        admit(world, affordable || wave ? affordable : 1);
        if (!world->pass.count) {
            break;
        }
        cw_pass_run_frozen(world, search_block);
        take_requests(world);
        spent = work_done(world) - start;
    }
    cw_long_searches_run(world, spent + reserved < budget ? budget - spent : reserved);
    take_requests(world);
    drop_served(world);
}
