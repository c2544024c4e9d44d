#include "server/load/runner.h"

#include "server/os/files.h"
#include "server/report/progress.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum { EVENTS_AT_ONCE = 64 };

// How long frames that are on their way get, once the test has been cut short.
static const uint64_t grace = CW_SECOND;

// Between tries to find a world again.
static const uint64_t retry_pause = 100 * CW_MILLISECOND;

// When a game starts its real-time world.
typedef struct {
    uint64_t time;
    cw_game *game;
} resumption;

typedef struct {
    const cw_workload *workload;
    cw_load_setup *setup;
    cw_tally *tally;
    cw_game *games;
    size_t count;
    int poller, timer, signals;
    uint64_t start;
    uint64_t deadline; // after the start; set once it is cut short
    int64_t frame;     // with `turn`, the next slot of the schedule
    size_t turn;
    CW_VECTOR(resumption) resumptions; // those to come, the next one last
    cw_progress progress;
} runner;

static sigset_t ending_signals(void) {
    sigset_t set;
    struct sigaction hang_up;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) { // as by nohup
        sigaddset(&set, SIGHUP);
    }
    return set;
}

int cw_hold_signals(void) {
    sigset_t set = ending_signals();
    sigprocmask(SIG_BLOCK, &set, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
    return signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
}

static bool was_signalled(int signals) {
    struct signalfd_siginfo taken[3];
    return read(signals, taken, sizeof taken) > 0;
}

void cw_release_signals(int signals) {
    sigset_t set = ending_signals();
    was_signalled(signals);
    close(signals);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
}

static uint64_t elapsed(const runner *run) {
    return cw_now() - run->start;
}

static uint64_t next_slot(const runner *run) {
    return cw_intended_time(run->workload, run->turn, (double)run->frame);
}

static int compare_latest_first(const void *left, const void *right) {
    uint64_t one = ((const resumption *)left)->time;
    uint64_t other = ((const resumption *)right)->time;
    return (one < other) - (one > other);
}

// A world keeps the phase in which it is started, within the period before its game's first frame.
static void plan_resumptions(runner *run) {
    for (size_t game = 0; game < run->count; game++) {
        double frame = (double)cw_first_frame(run->workload, game) - 1 + cw_tick_wait(game);
        CW_PUSH(run->resumptions,
                (resumption){cw_intended_time(run->workload, game, frame), &run->games[game]});
    }
    qsort(run->resumptions.items, run->count, sizeof(resumption), compare_latest_first);
}

static uint64_t next_resume(const runner *run) {
    size_t left = run->resumptions.count;
    return left ? run->resumptions.items[left - 1].time : CW_NEVER;
}

// Returns the game whose slot it was.
static cw_game *pass_slot(runner *run) {
    cw_game *game = &run->games[run->turn];
    if (!run->tally->cut_short && run->frame == game->due &&
        run->frame < cw_end_frame(run->workload)) {
        run->tally->end_frame = ++game->due;
    }
    run->turn = (run->turn + 1) % run->count;
    run->frame += run->turn == 0;
    return game;
}

// Frames that were due by now stay due, also if this thread had not got round to them.
static void cut_short(runner *run, const char *why) {
    uint64_t now = elapsed(run);
    if (!run->tally->cut_short) {
        while (next_slot(run) <= now) {
            pass_slot(run);
        }
        run->tally->cut_short = why;
        run->deadline = now + grace;
    }
}

static void lose(runner *run, cw_game *game, const char *why, const cw_error *error) {
    cw_tally_error(run->tally, game->index, "%s", error->message);
    cut_short(run, why);
    cw_game_give_up(game);
    game->retry_at = 0;
    cw_client_close(&game->client);
}

static bool poll_for(const runner *run, int operation, int descriptor, bool room, void *owner) {
    struct epoll_event wanted = {.events = EPOLLIN | (room ? EPOLLOUT : 0), .data.ptr = owner};
    return epoll_ctl(run->poller, operation, descriptor, &wanted) == 0;
}

static bool watch_socket(const runner *run, cw_game *game, cw_error *error) {
    return (fcntl(cw_game_socket(game), F_SETFL, O_NONBLOCK) == 0 &&
            poll_for(run, EPOLL_CTL_ADD, cw_game_socket(game), false, game)) ||
           cw_fail_system(error, "cannot wait for a socket");
}

// In a fleet, a world that has moved or lost its node is on another. Its frames are late meanwhile.
static void find_world(runner *run, cw_game *game) {
    cw_error error;
    if (cw_setup_reattach(run->setup, game, &error) && watch_socket(run, game, &error)) {
        game->retry_at = 0;
    } else if (error.code == CW_NOT_FOUND) {
        lose(run, game, "a game could not go on", &error);
    } else {
        cw_client_close(&game->client);
        game->retry_at = cw_now() + retry_pause;
    }
}

// One frame and one read at a time, so that no game keeps the others waiting.
static void serve(runner *run, cw_game *game, bool readable) {
    cw_error error;
    if (game->retry_at && cw_now() >= game->retry_at) {
        find_world(run, game);
    }
    if (!game->client.open) {
        return;
    }
    if ((readable && !cw_game_receive(game, &error)) || !cw_game_send(game, &error)) {
        if (run->setup->in_fleet && error.code != CW_NOT_FOUND) {
            find_world(run, game);
        } else {
            lose(run, game, "a game could not go on", &error);
        }
        return;
    }
    bool waits = game->output.length || game->written < game->due;
    if (waits != game->waits_to_send) {
        game->waits_to_send = waits;
        poll_for(run, EPOLL_CTL_MOD, cw_game_socket(game), waits, game);
    }
}

static void check_patience(runner *run, cw_game *game, uint64_t now) {
    const cw_workload *workload = run->workload;
    if (game->over < game->due && !run->tally->cut_short &&
        now > cw_intended_time(workload, game->index, (double)game->over) +
                  cw_frame_budget(workload) + cw_nanoseconds_of(workload->timeout)) {
        cw_error error;
        cw_fail(&error, CW_WRONG_STATE, "a frame is more than %g s late (--timeout)",
                workload->timeout);
        lose(run, game, "a frame timed out", &error);
    }
}

static void keep_schedule(runner *run) {
    uint64_t now = elapsed(run);
    while (next_resume(run) <= now) {
        cw_game *game = run->resumptions.items[--run->resumptions.count].game;
        cw_game_resume_world(game);
        serve(run, game, false);
    }
    for (size_t slots = 0; slots < run->count && next_slot(run) <= now; slots++) {
        cw_game *game = pass_slot(run);
        serve(run, game, false);
        check_patience(run, game, now);
    }
}

static bool is_over(const runner *run) {
    if (!run->tally->cut_short && run->frame < cw_end_frame(run->workload)) {
        return false;
    }
    for (size_t i = 0; i < run->count; i++) {
        if (run->games[i].over < run->games[i].due) {
            return elapsed(run) >= run->deadline;
        }
    }
    return true;
}

static void wait_and_serve(runner *run) {
    uint64_t next = next_slot(run) < next_resume(run) ? next_slot(run) : next_resume(run);
    uint64_t alarm = run->start + (next < run->deadline ? next : run->deadline);
    struct itimerspec when = {.it_value = {(time_t)(alarm / CW_SECOND), (long)(alarm % CW_SECOND)}};
    timerfd_settime(run->timer, TFD_TIMER_ABSTIME, &when, NULL);
    struct epoll_event events[EVENTS_AT_ONCE];
    int count = epoll_wait(run->poller, events, EVENTS_AT_ONCE, -1);
    for (int i = 0; i < count; i++) {
        if (events[i].data.ptr == &run->signals && was_signalled(run->signals)) {
            cut_short(run, "it was interrupted");
        } else if (events[i].data.ptr != &run->signals && events[i].data.ptr != &run->timer) {
            serve(run, events[i].data.ptr, (events[i].events & ~EPOLLOUT) != 0);
        }
    }
}

// Until measuring begins, the figures are those of the latest interval.
static void show_progress(runner *run) {
    const cw_tally *tally = run->tally;
    int64_t frame = tally->end_frame - 1;
    bool measuring = tally->frames.latency.count > 0;
    const cw_frames *frames = &tally->frames;
    if (!measuring) {
        frames = &tally->timeline[frame > 0 ? (frame - 1) / tally->interval_frames : 0];
        frames -= frames > tally->timeline && !frames->latency.count;
    }
    int64_t games = cw_games_at(run->workload, frame);
    cw_progress_draw(&run->progress, (double)frame / (double)cw_end_frame(run->workload),
                     "%s%" PRId64 " games, p99 %.1f ms, %" PRIu64 " late, %" PRIu64 " errors",
                     measuring                      ? ""
                     : games < run->workload->games ? "ramp: "
                                                    : "warm-up: ",
                     games, cw_milliseconds_at(&frames->latency, 0.99), frames->overruns,
                     tally->errors);
}

static void play(runner *run) {
    if (run->workload->realtime) {
        plan_resumptions(run);
    }
    uint64_t cpu = cw_cpu_nanoseconds();
    run->progress = cw_progress_begin();
    run->start = cw_now();
    for (size_t i = 0; i < run->count; i++) {
        run->games[i].start = run->start;
    }
    while (!is_over(run)) {
        wait_and_serve(run);
        keep_schedule(run);
        if (cw_progress_due(&run->progress)) {
            show_progress(run);
        }
    }
    for (size_t i = 0; i < run->count; i++) {
        cw_game_give_up(&run->games[i]);
    }
    run->tally->generator_cpus = (double)(cw_cpu_nanoseconds() - cpu) / (double)elapsed(run);
}

static bool set_up(runner *run, cw_load_setup *setup, cw_error *error) {
    if (!poll_for(run, EPOLL_CTL_ADD, run->timer, false, &run->timer) ||
        !poll_for(run, EPOLL_CTL_ADD, run->signals, false, &run->signals)) {
        cw_fail_system(error, "cannot wait for timers and signals");
        return false;
    }
    if (!cw_setup_open(setup, error)) {
        return false;
    }
    run->games = setup->games;
    for (cw_game *game = run->games; game < CW_END_OF(run->games, run->count); game++) {
        if (was_signalled(run->signals)) {
            return cw_fail(error, CW_WRONG_STATE, "interrupted before the first frame");
        }
        cw_progress_draw(&run->progress, (double)setup->count / (double)run->count,
                         "creating worlds");
        if (!cw_setup_add_game(setup, error) || !watch_socket(run, game, error)) {
            return false;
        }
    }
    cw_progress_clear(&run->progress);
    return true;
}

bool cw_load_run(cw_load_setup *setup, int signals, cw_error *error) {
    runner run = {.workload = setup->tally->workload,
                  .setup = setup,
                  .tally = setup->tally,
                  .count = (size_t)setup->tally->workload->games,
                  .poller = epoll_create1(EPOLL_CLOEXEC),
                  .timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC),
                  .signals = signals,
                  .deadline = CW_NEVER,
                  .frame = 1,
                  .progress = cw_progress_begin()};
    bool ready = set_up(&run, setup, error);
    if (ready) {
        play(&run);
    }
    cw_progress_clear(&run.progress);
    CW_FREE_VECTOR(run.resumptions);
    close(run.timer);
    close(run.poller);
    return ready;
}
