#include "world/tick/long_searches.h"

#include "world/pass/parallel_pass.h"
#include "world/store/indexes/spatial_index.h"
#include "world/store/navigation.h"
#include "world/tasks/action_target.h"
#include "world/tasks/goal.h"
#include "world/tasks/goal_failures.h"
#include "world/tasks/search_request.h"
#include "world/tick/search_delivery.h"

#include <string.h>

enum { SLOTS = 4 };
// An applicant is compared with only so many, lest a crowd of unlike agents cost its square.
enum { NEWEST_COMPARED = 1024 };
// How many steps an agent is taken to have done, at most, while it waited for its plan.
enum { MOST_STEPS_DONE = 16 };

typedef struct {
    const cw_domain *domain;
    const uint64_t *input;
    cw_waiter waiter;
} long_request;

static size_t target_bytes(const cw_domain *domain) {
    return cw_domain_binding_count(domain) * sizeof(cw_value);
}

void cw_long_search_request(cw_worker *worker, const cw_frozen *frozen, uint64_t signature,
                            uint64_t retry_digest) {
    size_t input_bytes = cw_domain_input_words(frozen->domain) * sizeof(uint64_t);
    long_request request = {frozen->domain,
                            cw_arena_copy(&worker->kept, frozen->input, input_bytes),
                            {worker->scope.self, signature, retry_digest, NULL}};
    if (frozen->targets) {
        request.waiter.targets =
            cw_arena_copy(&worker->kept, frozen->targets, target_bytes(frozen->domain));
    }
    CW_PUSH(worker->searches, (cw_post){cw_entry_of(worker->block, worker->lane),
                                        cw_arena_copy(&worker->kept, &request, sizeof request)});
}

static uint64_t digest_of(const cw_domain *domain, const uint64_t *input) {
    uint64_t digest = 0;
    for (size_t word = 0; word < cw_domain_input_words(domain); word++) {
        digest = cw_hash_combine(digest, input[word]);
    }
    return digest;
}

cw_long_search *cw_long_search_add(cw_world *world, cw_table *table, uint32_t planner,
                                   uint32_t goal, const cw_domain *domain, const uint64_t *input) {
    cw_long_search job = {
        .table = table, .planner = (uint16_t)planner, .goal = (uint16_t)goal, .domain = domain};
    size_t words = cw_domain_input_words(domain);
    job.input = memcpy(cw_allocate(words, sizeof *input), input, words * sizeof *input);
    job.digest = digest_of(domain, input);
    CW_PUSH(world->searches.long_running, job);
    return &world->searches.long_running.items[world->searches.long_running.count - 1];
}

static cw_long_search *find_equal(cw_world *world, const cw_table *table, const cw_domain *domain,
                                  const uint64_t *input) {
    uint64_t digest = digest_of(domain, input);
    size_t count = world->searches.long_running.count;
    for (size_t index = count > NEWEST_COMPARED ? count - NEWEST_COMPARED : 0; index < count;
         index++) {
        cw_long_search *job = &world->searches.long_running.items[index];
        if (job->digest == digest && job->table == table && job->domain == domain &&
            memcmp(job->input, input, cw_domain_input_words(domain) * sizeof *input) == 0) {
            return job;
        }
    }
    return NULL;
}

void cw_long_search_admit(cw_world *world, const void *posted) {
    const long_request *request = posted;
    const cw_slot *slot = cw_living(world, request->waiter.agent);
    cw_goal_state *goal_state = &slot->block->goal_states[slot->lane];
    cw_table *table = slot->block->table;
    cw_long_search *job = find_equal(world, table, request->domain, request->input);
    if (!job) {
        job = cw_long_search_add(world, table, goal_state->sought_planner, goal_state->sought_goal,
                                 request->domain, request->input);
        world->searches.last_id += world->searches.last_id == UINT32_MAX ? 2 : 1; // never 0
        job->id = world->searches.last_id;
    }
    goal_state->job = job->id;
    cw_waiter waiter = request->waiter;
    if (waiter.targets) {
        size_t bytes = target_bytes(job->domain);
        waiter.targets = memcpy(cw_allocate(1, bytes), waiter.targets, bytes);
    }
    CW_PUSH(job->waiters, waiter);
    cw_wake(slot->block, slot->lane); // its old plan's next step no longer waits
}

static bool is_sought(const cw_goal_state *goal_state, const cw_long_search *job) {
    return goal_state->job == job->id && goal_state->sought_goal == job->goal &&
           goal_state->sought_planner == job->planner;
}

static bool still_waits(const cw_world *world, const cw_long_search *job, cw_waiter waiter) {
    const cw_slot *slot = cw_slot_of(world, waiter.agent);
    if (!slot || slot->block->table != job->table) {
        return false;
    }
    return is_sought(&slot->block->goal_states[slot->lane], job) ||
           cw_failure_in_background(slot->block, slot->lane, job->planner, job->goal);
}

static void drop_waiters(cw_long_search *job) {
    for (size_t index = 0; index < job->waiters.count; index++) {
        free(job->waiters.items[index].targets);
    }
    job->waiters.count = 0;
}

static void drop_waiters_that_left(const cw_world *world, cw_long_search *job) {
    size_t kept = 0;
    for (size_t index = 0; index < job->waiters.count; index++) {
        if (still_waits(world, job, job->waiters.items[index])) {
            job->waiters.items[kept++] = job->waiters.items[index];
        } else {
            free(job->waiters.items[index].targets);
        }
    }
    job->waiters.count = kept;
}

// Frees the searches that nobody waits for.
static void sweep(cw_world *world) {
    size_t kept = 0;
    for (size_t index = 0; index < world->searches.long_running.count; index++) {
        cw_long_search *job = &world->searches.long_running.items[index];
        if (job->waiters.count) {
            world->searches.long_running.items[kept++] = *job;
            continue;
        }
        if (job->search) {
            CW_PUSH(world->searches.spare, job->search);
        }
        CW_FREE_VECTOR(job->waiters);
        free(job->input);
    }
    world->searches.long_running.count = kept;
}

void cw_long_searches_drop(cw_world *world, const cw_table *table) {
    for (size_t index = 0; index < world->searches.long_running.count; index++) {
        if (!table || world->searches.long_running.items[index].table == table) {
            drop_waiters(&world->searches.long_running.items[index]);
        }
    }
    sweep(world);
}

static void run_slot(void *context, size_t index, uint32_t thread) {
    (void)thread;
    cw_long_search *job = (cw_long_search *)context + index;
    job->outcome = cw_search_run(job->search, job->granted);
}

static void take_slot(cw_world *world, cw_long_search *job) {
    job->search = world->searches.spare.count
                      ? world->searches.spare.items[--world->searches.spare.count]
                      : cw_search_create();
    cw_search_begin(job->search, job->domain, job->input);
}

void cw_long_searches_catch_up(cw_world *world) {
    for (size_t index = 0; index < world->searches.long_running.count && index < SLOTS; index++) {
        cw_long_search *job = &world->searches.long_running.items[index];
        if (job->granted) {
            take_slot(world, job);
            cw_search_run(job->search, job->granted);
        }
    }
}

// The step from which the plan holds now, passing over those that have been done; or CW_NONE.
static uint32_t step_to_resume_at(cw_worker *worker, const cw_domain *domain,
                                  const cw_search_result *searched) {
    uint32_t count = searched->outcome->step_count;
    cw_plan_step *steps = CW_NEW(&worker->scratch, cw_plan_step, count);
    for (uint32_t step = 0; step < count; step++) {
        steps[step] = cw_bind_step(searched->outcome->steps[step], searched->targets);
    }
    // The rest may hold without the step that opens a short cut, but that has not been done.
    uint32_t last = 0;
    while (last + 1 < count && last < MOST_STEPS_DONE &&
           !cw_domain_would_move_door(domain, &worker->scope, steps[last].action)) {
        last++;
    }
    for (uint32_t step = count ? last + 1 : 0; step--;) {
        cw_remainder rest = {.steps = steps + step,
                             .count = count - step,
                             .waived = cw_requires_waived,
                             .paths = cw_planning_paths(worker),
                             .check_ways = true};
        if (cw_domain_plan_holds(domain, &worker->scope, &rest)) {
            return step;
        }
    }
    return CW_NONE;
}

// Ends a retry that ran in the background. False when the agent is free to take its plan at once.
static bool only_note_retry(cw_worker *worker, const cw_search_result *searched, cw_waiter waiter) {
    cw_failure_in_background(worker->block, worker->lane, searched->planner, searched->goal)
        ->failure.in_background = false;
    if (cw_goal_state_of(worker)->sought_goal == CW_UNSET) {
        return false;
    }
    if (searched->outcome->status == CW_PLAN_FOUND) {
        cw_search_withdraw(worker); // it asks again, for the better goal now
    }
    cw_goal_note_retry(worker, searched, waiter.retry_digest);
    cw_wake(worker->block, worker->lane);
    return true;
}

// The facts have moved on since the input was frozen, so a plan is checked before it is taken.
static void deliver(cw_worker *worker, const cw_long_search *job, cw_waiter waiter, bool shared) {
    cw_outcome outcome = *job->outcome;
    cw_search_result searched = {job->planner, job->goal, &outcome, waiter.targets,
                                 waiter.signature};
    if (!is_sought(cw_goal_state_of(worker), job) && only_note_retry(worker, &searched, waiter)) {
        return;
    }
    if (outcome.status == CW_PLAN_FOUND) {
        uint32_t done = step_to_resume_at(worker, job->domain, &searched);
        if (done == CW_NONE) {
            cw_search_withdraw(worker);
            cw_wake(worker->block, worker->lane);
            return;
        }
        for (; done; done--, outcome.step_count--, outcome.steps++) {
            outcome.cost -= outcome.steps->cost;
        }
    }
    cw_search_deliver(worker, &searched, waiter.retry_digest, shared);
}

static void deliver_to_all(cw_world *world, cw_long_search *job) {
    cw_worker *worker = world->workers.items[0];
    for (size_t index = 0; index < job->waiters.count; index++) {
        cw_waiter waiter = job->waiters.items[index];
        if (still_waits(world, job, waiter)) {
            deliver(cw_worker_select(worker, waiter.agent), job, waiter, index > 0);
            cw_spatial_touch(worker->block);
        }
    }
    drop_waiters(job);
    cw_pass_gather(world);
}

// Frees the slot, and moves the search ahead of those that go on: they keep their order, and the
// queue behind them is left alone.
static void retire(cw_world *world, cw_long_search *jobs, size_t index) {
    cw_long_search ended = jobs[index];
    CW_PUSH(world->searches.spare, ended.search);
    ended.search = NULL;
    memmove(jobs + 1, jobs, index * sizeof *jobs);
    jobs[0] = ended;
}

// Gives each slot an equal share, and returns the work that they used of it. The first `*ended`
// searches are over.
static uint64_t run_round(cw_world *world, size_t *ended, uint64_t budget) {
    cw_long_search *jobs = world->searches.long_running.items + *ended;
    size_t left = world->searches.long_running.count - *ended;
    size_t slots = left < SLOTS ? left : SLOTS;
    uint64_t share = budget / slots ? budget / slots : 1;
    for (size_t index = 0; index < slots; index++) {
        if (!jobs[index].search) {
            take_slot(world, &jobs[index]);
        }
        jobs[index].granted += share;
    }
    cw_parallel_for(world->tick_scratch.parallel, run_slot, jobs, slots);
    uint64_t used = 0;
    for (size_t index = 0, retired = 0; index < slots; index++) {
        cw_long_search *job = &jobs[index];
        uint64_t before = job->granted - share;
        bool early = job->outcome && job->outcome->work < job->granted;
        uint64_t own = early && job->outcome->work > before ? job->outcome->work - before : 1;
        used += early ? own : share;
        if (job->outcome) {
            deliver_to_all(world, job);
            retire(world, jobs + retired, index - retired);
            retired++;
            ++*ended;
        }
    }
    return used;
}

void cw_long_searches_run(cw_world *world, uint64_t budget) {
    for (size_t index = 0; index < world->searches.long_running.count; index++) {
        drop_waiters_that_left(world, &world->searches.long_running.items[index]);
    }
    sweep(world);
    if (!world->searches.long_running.count) {
        return;
    }
    uint64_t used = 0;
    size_t ended = 0;
    do {
        used += run_round(world, &ended, budget - used);
    } while (ended < world->searches.long_running.count && used + CW_FIRST_SLICE < budget);
    sweep(world);
    world->workers.items[0]->counters.search_work += used;
}
