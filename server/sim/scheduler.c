#include "server/sim/scheduler.h"

#include "server/os/system.h"
#include "server/os/thread_pool.h"
#include "server/sim/schedule.h"
#include "service/fleet.h"

#include <assert.h>
#include <string.h>

enum {
    LONG_TURN_NANOSECONDS = 4000000,
    SPARE_RUNNERS = 64,
    // The same two for the ticks of worlds that cannot keep up.
    HEAVY_TURN_NANOSECONDS = 50000000,
    HEAVY_SPARE_RUNNERS = 16,
    // While ticks are overdue, requests get one part of the time for this many parts of ticking.
    TICK_SHARE = 4,
    // How far the requests of all worlds may get ahead of that share, and fall behind it.
    MOST_CREDIT_NANOSECONDS = 2000000,
    MOST_DEBT_NANOSECONDS = 10000000,
    // The network thread may step a world after so many ticks this short, in a row.
    SHORT_TICKS = 32,
    SHORT_TICK_NANOSECONDS = 250000,
    SMALL_WORLD_AGENTS = 2000,
};

// A held world as a turn leaves it.
typedef struct {
    uint64_t serial, period;
    int64_t tick;
    size_t agents;
    bool ticks_briefly; // last time; and it is small, with no timeline to change that
} world_state;

struct cw_runner {
    cw_scheduler *scheduler;
    cw_service *view;
    pthread_t thread;
    cw_monitor idling; // only its condition is used, with the scheduler's mutex
    uint64_t alarm;    // while it is idle: when it wakes by itself; 0 once it has been woken

    // Its turn.
    cw_turn_task *task; // NULL for a tick
    cw_lock_list taken;
    CW_VECTOR(world_state) states; // of `taken`
    uint64_t started, deadline;
    bool on_credit, is_heavy, again, steps;
};

typedef CW_VECTOR(cw_runner *) runner_list;

struct cw_scheduler {
    cw_view_source views;
    cw_thread_pool *pool;
    uint32_t workers;
    cw_runner here; // the network thread's

    cw_monitor monitor; // guards the rest
    cw_world_locks locks;
    cw_schedule schedule;
    runner_list runners, idle;
    runner_list active; // oldest turn first
    uint32_t heavy_ticks;
    size_t tasks;   // submitted and unfinished
    int64_t credit; // nanoseconds that requests may take although a tick is due
    bool stopping;
};

static uint64_t later(uint64_t left, uint64_t right) {
    return left > right ? left : right;
}

static void unlist(runner_list *list, const cw_runner *runner) {
    size_t index = list->count - 1;
    while (list->items[index] != runner) {
        index--;
    }
    memmove((void *)(list->items + index), (void *)(list->items + index + 1),
            (--list->count - index) * sizeof *list->items);
}

// When fewer short turns will be running than there are workers.
static uint64_t room_at(const cw_scheduler *scheduler) {
    const runner_list *active = &scheduler->active;
    if (active->count < scheduler->workers) {
        return 0;
    }
    return active->items[active->count - scheduler->workers]->started + LONG_TURN_NANOSECONDS;
}

// Worlds that cannot keep up gain nothing from spare runners, so they take turns on as many as
// there are workers. But one very long tick must not stop the rest of them.
static uint64_t heavy_room_at(const cw_scheduler *scheduler) {
    if (scheduler->heavy_ticks < scheduler->workers) {
        return 0;
    }
    if (scheduler->heavy_ticks >= scheduler->workers + HEAVY_SPARE_RUNNERS) {
        return CW_NEVER;
    }
    cw_runner *const *runner = scheduler->active.items + scheduler->active.count;
    for (uint32_t younger = 0; younger < scheduler->workers;) {
        younger += (*--runner)->is_heavy;
    }
    return (*runner)->started + HEAVY_TURN_NANOSECONDS;
}

static cw_world_lock *next_world(const cw_scheduler *scheduler, bool heavy) {
    return scheduler->stopping ? NULL : cw_schedule_first(&scheduler->schedule, heavy);
}

static uint64_t next_start(const cw_scheduler *scheduler) {
    if (!TAILQ_EMPTY(&scheduler->locks.ready)) {
        return room_at(scheduler);
    }
    const cw_world_lock *first = next_world(scheduler, true);
    uint64_t due = first ? first->due : CW_NEVER;
    if (first && first->is_heavy && due < heavy_room_at(scheduler)) {
        const cw_world_lock *light = next_world(scheduler, false);
        due = heavy_room_at(scheduler);
        due = light && light->due < due ? light->due : due;
    }
    return later(due, room_at(scheduler));
}

static bool someone_wakes_by(const cw_scheduler *scheduler, uint64_t time) {
    for (size_t i = scheduler->idle.count; i-- > 0;) {
        if (scheduler->idle.items[i]->alarm <= time) {
            return true;
        }
    }
    return time == CW_NEVER;
}

static void *run_turns(void *argument);

// Makes sure that some runner is awake when the next turn can start.
static void arrange_next(cw_scheduler *scheduler) {
    if (someone_wakes_by(scheduler, next_start(scheduler))) {
        return;
    }
    if (scheduler->idle.count) {
        cw_runner *runner = scheduler->idle.items[scheduler->idle.count - 1];
        runner->alarm = 0;
        cw_monitor_wake(&runner->idling);
    } else if (scheduler->runners.count < scheduler->workers + SPARE_RUNNERS) {
        cw_runner *runner = cw_allocate(1, sizeof *runner);
        runner->scheduler = scheduler;
        cw_monitor_init(&runner->idling);
        CW_PUSH(scheduler->runners, runner);
        CW_PUSH(scheduler->idle, runner);
        runner->thread = cw_thread_start("cw-runner", run_turns, runner);
    }
}

static void take_tick(cw_runner *runner, cw_world_lock *world, uint64_t now) {
    cw_scheduler *scheduler = runner->scheduler;
    world->owner = runner;
    world->held_since = now;
    CW_PUSH(runner->taken, world);
    runner->task = NULL;
    runner->deadline = world->deadline;
    runner->is_heavy = world->is_heavy;
    scheduler->heavy_ticks += world->is_heavy;
}

static bool take_turn(cw_runner *runner, uint64_t now) {
    cw_scheduler *scheduler = runner->scheduler;
    if (now < room_at(scheduler)) {
        return false;
    }
    for (;;) {
        cw_world_lock *world = next_world(scheduler, now >= heavy_room_at(scheduler));
        bool due = world && world->due <= now;
        bool requests = !TAILQ_EMPTY(&scheduler->locks.ready);
        if (!due || (!requests && scheduler->credit > 0)) {
            scheduler->credit = 0;
        }
        if (due && scheduler->credit <= 0) {
            take_tick(runner, world, now);
            return true;
        }
        if (!requests) {
            return false;
        }
        runner->on_credit = due;
        runner->task = cw_world_locks_start_next(&scheduler->locks, runner, now, &runner->taken);
        if (runner->task) {
            return true;
        }
    }
}

static world_state state_of(const cw_hosted *world) {
    if (!world) {
        return (world_state){0};
    }
    cw_world_stats stats = cw_world_get_stats(world->world);
    size_t agents = cw_world_agent_count(world->world);
    uint64_t last_tick = 0;
    for (int phase = 0; phase < CW_PHASES; phase++) {
        last_tick += stats.phase_nanoseconds[phase];
    }
    return (world_state){.serial = world->serial,
                         .period = cw_period_of(world),
                         .tick = cw_world_tick(world->world),
                         .agents = agents,
                         .ticks_briefly = last_tick <= SHORT_TICK_NANOSECONDS &&
                                          agents <= SMALL_WORLD_AGENTS && !world->timeline};
}

static void tick(cw_runner *runner) {
    const char *name = runner->taken.items[0]->name;
    cw_service *view = runner->view;
    cw_view_begin_turn(view, &(cw_hold_set){.worlds = {.items = &name, .count = 1}});
    cw_hosted *world = view->worlds.items[0];
    cw_error error;
    const cw_fleet *fleet = view->options.fleet;
    // Nobody could be told of a tick that cannot be committed, so the world waits for the store.
    bool waits = fleet && !fleet->is_available(fleet->user, &error);
    if (!waits && !cw_service_tick(view, world, false, &error)) {
        cw_service_log(view, CW_LOG_ERROR, "world '%s' cannot tick: %s", name, error.message);
    }
    uint64_t now = cw_now();
    bool met = cw_advance_deadline(&runner->deadline, cw_period_of(world), runner->started, now);
    cw_service_note_deadline(view, world, met, runner->started, now);
}

// Outside the monitor.
static void run_turn(cw_runner *runner) {
    runner->again = false;
    if (runner->task) {
        cw_view_begin_turn(runner->view, runner->task->holds);
        runner->again = runner->task->run(runner->task, runner);
    } else {
        tick(runner);
    }
    runner->states.count = 0;
    for (size_t i = 0; i < runner->taken.count; i++) {
        const char *name = runner->taken.items[i]->name;
        CW_PUSH(runner->states, state_of(name ? cw_service_world(runner->view, name, NULL) : NULL));
    }
    cw_view_end_turn(runner->view);
}

static void add_credit(cw_scheduler *scheduler, int64_t nanoseconds) {
    int64_t credit = scheduler->credit + nanoseconds;
    credit = credit > MOST_CREDIT_NANOSECONDS ? MOST_CREDIT_NANOSECONDS : credit;
    scheduler->credit = credit < -MOST_DEBT_NANOSECONDS ? -MOST_DEBT_NANOSECONDS : credit;
}

static void end_tick(cw_runner *runner, uint64_t now) {
    cw_scheduler *scheduler = runner->scheduler;
    cw_world_lock *world = runner->taken.items[0];
    uint64_t took = now - runner->started;
    scheduler->heavy_ticks -= runner->is_heavy;
    runner->is_heavy = false;
    add_credit(scheduler, (int64_t)(took / TICK_SHARE));
    world->is_heavy = took > later(runner->states.items[0].period, LONG_TURN_NANOSECONDS);
    world->deadline = runner->deadline;
    uint64_t share_ends = cw_world_lock_is_wanted(world) ? now + took / TICK_SHARE : 0;
    cw_schedule_set(&scheduler->schedule, world, later(world->deadline, share_ends));
}

// An upgrade, or many more agents, may make the next tick long.
static void note_tick_length(cw_world_lock *world, world_state state, bool upgraded) {
    if (upgraded || !state.ticks_briefly || state.agents > 2 * world->agents) {
        world->short_ticks = 0;
        world->agents = state.agents;
    } else if (state.tick != world->tick) {
        world->short_ticks++;
    }
    world->tick = state.tick;
    world->is_small = world->short_ticks >= SHORT_TICKS;
}

// A world that is new or was resumed is due one period from now.
static void note_world(cw_scheduler *scheduler, cw_world_lock *world, world_state state,
                       bool has_requests, uint64_t now) {
    bool starts = !world->scheduled || world->serial != state.serial;
    world->serial = state.serial;
    if (!state.period) {
        cw_schedule_set(&scheduler->schedule, world, CW_NEVER);
    } else if (starts) {
        world->deadline = now + state.period;
        world->is_heavy = false;
        cw_schedule_set(&scheduler->schedule, world, world->deadline);
    } else if (!has_requests) {
        cw_schedule_set(&scheduler->schedule, world, world->deadline);
    }
}

static void end_task(cw_runner *runner, uint64_t now) {
    cw_scheduler *scheduler = runner->scheduler;
    for (size_t i = 0; i < runner->taken.count; i++) {
        cw_world_lock *world = runner->taken.items[i];
        note_tick_length(world, runner->states.items[i], runner->view->holds_library);
        note_world(scheduler, world, runner->states.items[i],
                   runner->again || cw_world_lock_is_wanted(world), now);
    }
    if (runner->on_credit) {
        add_credit(scheduler, -(int64_t)(now - runner->started));
    }
    if (runner->again) {
        TAILQ_INSERT_TAIL(&scheduler->locks.ready, runner->task, entry);
    } else {
        scheduler->tasks--;
    }
}

static void end_turn(cw_runner *runner, uint64_t now) {
    (runner->task ? end_task : end_tick)(runner, now);
    while (runner->taken.count) {
        cw_world_locks_release(&runner->scheduler->locks,
                               runner->taken.items[--runner->taken.count]);
    }
}

static bool is_over(const cw_scheduler *scheduler) {
    return scheduler->stopping && !scheduler->tasks && !scheduler->active.count;
}

// One runner at a time needs an alarm.
static void idle(cw_runner *runner) {
    cw_scheduler *scheduler = runner->scheduler;
    uint64_t start = next_start(scheduler);
    runner->alarm = someone_wakes_by(scheduler, start) ? CW_NEVER : start;
    CW_PUSH(scheduler->idle, runner);
    cw_monitor_wait_with(&runner->idling, &scheduler->monitor, runner->alarm);
    unlist(&scheduler->idle, runner);
}

static void *run_turns(void *argument) {
    cw_runner *runner = argument;
    cw_scheduler *scheduler = runner->scheduler;
    runner->view = scheduler->views.open(scheduler->views.user);
    cw_monitor_enter(&scheduler->monitor);
    unlist(&scheduler->idle, runner);
    while (!is_over(scheduler)) {
        runner->started = cw_now();
        bool found = take_turn(runner, runner->started);
        if (found) {
            CW_PUSH(scheduler->active, runner);
        }
        cw_thread_pool_set_busy(scheduler->pool, (uint32_t)scheduler->active.count);
        if (!found) {
            idle(runner);
            continue;
        }
        arrange_next(scheduler);
        cw_monitor_leave(&scheduler->monitor);
        run_turn(runner);
        cw_monitor_enter(&scheduler->monitor);
        unlist(&scheduler->active, runner);
        end_turn(runner, cw_now());
    }
    cw_monitor_wake(&scheduler->monitor);
    cw_monitor_leave(&scheduler->monitor);
    return NULL;
}

void cw_scheduler_submit(cw_scheduler *scheduler, cw_turn_task *task) {
    cw_monitor_enter(&scheduler->monitor);
    assert(!is_over(scheduler));
    scheduler->tasks++;
    TAILQ_INSERT_TAIL(&scheduler->locks.ready, task, entry);
    arrange_next(scheduler);
    cw_monitor_leave(&scheduler->monitor);
}

bool cw_scheduler_run_here(cw_scheduler *scheduler, cw_turn_task *task, bool steps) {
    cw_runner *runner = &scheduler->here;
    cw_monitor_enter(&scheduler->monitor);
    bool taken = cw_world_locks_try(&scheduler->locks, task->holds, steps, runner, &runner->taken);
    scheduler->tasks += taken;
    cw_monitor_leave(&scheduler->monitor);
    if (!taken) {
        return false;
    }
    runner->task = task;
    runner->steps = steps;
    run_turn(runner);
    cw_monitor_enter(&scheduler->monitor);
    end_turn(runner, cw_now());
    arrange_next(scheduler);
    cw_monitor_leave(&scheduler->monitor);
    return true;
}

cw_service *cw_runner_view(const cw_runner *runner) {
    return runner->view;
}

bool cw_runner_allows(const cw_runner *runner, const cw_hold_set *holds, bool slow, bool steps) {
    if (runner == &runner->scheduler->here && (slow || (steps && !runner->steps))) {
        return false;
    }
    // With fewer holds the work might be long, and keep a world that it does not need.
    const cw_lock_list *taken = &runner->taken;
    bool same = holds->library == runner->view->holds_library &&
                holds->worlds.count + holds->library == taken->count;
    for (size_t i = 0; same && i < holds->worlds.count; i++) {
        same = strcmp(holds->worlds.items[i], taken->items[i]->name) == 0;
    }
    return same;
}

cw_scheduler *cw_scheduler_create(cw_service *service, cw_view_source views) {
    const cw_parallel *parallel = service->options.host.parallel;
    cw_scheduler *scheduler = cw_allocate(1, sizeof *scheduler);
    scheduler->views = views;
    scheduler->pool = parallel->pool;
    scheduler->workers = parallel->workers;
    scheduler->here = (cw_runner){.scheduler = scheduler, .view = views.open(views.user)};
    cw_monitor_init(&scheduler->monitor);
    cw_world_locks_init(&scheduler->locks);
    TAILQ_INIT(&scheduler->schedule);
    for (size_t i = 0; i < service->worlds.count; i++) {
        const cw_hosted *world = service->worlds.items[i];
        note_world(scheduler, cw_world_locks_find(&scheduler->locks, world->name), state_of(world),
                   false, cw_now());
    }
    return scheduler;
}

void cw_scheduler_start(cw_scheduler *scheduler) {
    cw_monitor_enter(&scheduler->monitor);
    arrange_next(scheduler);
    cw_monitor_leave(&scheduler->monitor);
}

static void clear_runner(cw_runner *runner) {
    const cw_view_source *views = &runner->scheduler->views;
    views->close(views->user, runner->view);
    CW_FREE_VECTOR(runner->taken);
    CW_FREE_VECTOR(runner->states);
}

void cw_scheduler_stop(cw_scheduler *scheduler) {
    cw_monitor_enter(&scheduler->monitor);
    scheduler->stopping = true;
    while (!is_over(scheduler)) {
        cw_monitor_wait(&scheduler->monitor, CW_NEVER);
    }
    for (size_t i = 0; i < scheduler->idle.count; i++) {
        cw_monitor_wake(&scheduler->idle.items[i]->idling);
    }
    cw_monitor_leave(&scheduler->monitor);
    for (size_t i = 0; i < scheduler->runners.count; i++) {
        cw_runner *runner = scheduler->runners.items[i];
        pthread_join(runner->thread, NULL);
        clear_runner(runner);
        cw_monitor_free(&runner->idling);
        free(runner);
    }
    clear_runner(&scheduler->here);
    cw_thread_pool_set_busy(scheduler->pool, 0);
    CW_FREE_VECTOR(scheduler->runners);
    CW_FREE_VECTOR(scheduler->idle);
    CW_FREE_VECTOR(scheduler->active);
    cw_world_locks_free(&scheduler->locks);
    cw_monitor_free(&scheduler->monitor);
    free(scheduler);
}
