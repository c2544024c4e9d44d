// workloads/sentry.json as a game programmer would write it by hand: an array of structs and libm.
// Every sentry runs its sensors, machine and utility at every tick, as the brain asks.
//
// Usage: sentry_baseline AGENTS WARMUP TICKS. Prints JSON: the seconds that TICKS took, and how
// often each action started, warm-up included.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { TICK_RATE = 30 };

// The first four are also the utility's options.
typedef enum { WATCH, PACE, SIT, LISTEN, SEARCH, ACTIONS, NOTHING = ACTIONS } action;
typedef enum { CALM, ALERT } state;

static const char *const action_names[ACTIONS] = {"watch", "pace", "sit", "listen", "search"};
static const int32_t action_seconds[ACTIONS] = {3, 2, 4, 1, 5};
static const double dt = 1.0 / TICK_RATE;
static const double inertia = 0.5, inertia_time = 2;
static const double listen_penalty = 0.2, repetition_time = 2;
static const double log_of_1000_e = 7.907755278982137;

typedef struct {
    double phase, noise, fatigue, boredom;
    double start_score, penalty;
    int32_t state_since, action_since;
    state state;
    action action;
} sentry;

static uint64_t starts[ACTIONS];

static double clamp(double value, double low, double high) {
    return value < low ? low : value > high ? high : value;
}

static void start(sentry *self, action chosen, int32_t tick) {
    self->action = chosen;
    self->action_since = tick;
    starts[chosen]++;
}

static void stop(sentry *self) {
    if (self->action == LISTEN) {
        self->penalty += listen_penalty;
    }
    self->action = NOTHING;
}

static void advance(sentry *self, int32_t tick) {
    if (self->action == NOTHING ||
        tick - self->action_since < action_seconds[self->action] * TICK_RATE) {
        return;
    }
    if (self->action == PACE) {
        self->boredom = clamp(self->boredom - 40, 0, 100);
    } else if (self->action == SIT) {
        self->fatigue = clamp(self->fatigue - 40, 0, 100);
    }
    stop(self);
}

static void sense(sentry *self) {
    self->phase += 0.05 * dt;
    if (self->phase >= 1) {
        self->phase -= 1;
    }
    self->noise = fabs(2 * self->phase - 1);
    self->fatigue = clamp(self->fatigue + 2 * dt, 0, 100);
    self->boredom = clamp(self->boredom + 5 * dt, 0, 100);
    self->penalty = clamp(self->penalty - listen_penalty / repetition_time * dt, 0, INFINITY);
}

static void change_state(sentry *self, int32_t tick) {
    int leaves = self->state == CALM
                     ? self->noise > 0.95 && self->fatigue < 90
                     : self->noise < 0.85 || tick - self->state_since > 6 * TICK_RATE;
    if (leaves) {
        stop(self);
        self->state = self->state == CALM ? ALERT : CALM;
        self->state_since = tick;
    }
}

static void choose(sentry *self, int32_t tick) {
    double tired = self->fatigue * 0.01, bored = self->boredom * 0.01, noise = self->noise;
    double scores[] = {
        [WATCH] = 0.5 * (1 - tired) * (1 - bored) * (1 - bored),
        [PACE] = clamp((1 - tired) * 1.25, 0, 1) / (1 + exp(log_of_1000_e * (0.5 - bored))),
        [SIT] = (exp2(tired) - 1) * (1 - noise),
        [LISTEN] = noise * noise * noise * (1 - (tired + bored) * 0.5),
    };
    action best = self->action;
    double best_score = 0;
    if (best != LISTEN) {
        scores[LISTEN] -= self->penalty;
    }
    if (best != NOTHING) {
        double faded = (tick - self->action_since) * (dt / inertia_time);
        best_score = clamp(self->start_score * (1 - faded) + inertia, scores[best], INFINITY);
    }
    for (action option = WATCH; option <= LISTEN; option++) {
        if (scores[option] > best_score) {
            best = option;
            best_score = scores[option];
        }
    }
    if (best != self->action) {
        stop(self);
        start(self, best, tick);
        self->start_score = best_score;
    }
}

static void step(sentry *sentries, size_t count, int32_t tick) {
    for (sentry *self = sentries; self < sentries + count; self++) {
        advance(self, tick);
        sense(self);
        change_state(self, tick);
        if (self->state == CALM) {
            choose(self, tick);
        } else if (self->action == NOTHING) {
            start(self, SEARCH, tick);
        }
    }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
    size_t count = argc == 4 ? strtoul(argv[1], NULL, 10) : 0;
    sentry *sentries = count ? calloc(count, sizeof *sentries) : NULL;
    if (!sentries) {
        fputs("usage: sentry_baseline AGENTS WARMUP TICKS\n", stderr);
        return 2;
    }
    int32_t warmup = (int32_t)strtol(argv[2], NULL, 10);
    int32_t ticks = (int32_t)strtol(argv[3], NULL, 10);

    // The first tick: the sensors have run before `arrive` draws the facts, so the noise is 1.
    srand48(1);
    for (sentry *self = sentries; self < sentries + count; self++) {
        *self = (sentry){.noise = 1, .action = NOTHING};
        self->phase = drand48();
        self->fatigue = 100 * drand48();
        self->boredom = 100 * drand48();
        choose(self, 1);
    }
    int32_t tick = 2;
    for (; tick <= warmup; tick++) {
        step(sentries, count, tick);
    }
    double began = now();
    for (; tick <= warmup + ticks; tick++) {
        step(sentries, count, tick);
    }
    printf("{\"seconds\": %.9f, \"starts\": {", now() - began);
    for (action each = WATCH; each < ACTIONS; each++) {
        printf("%s\"%s\": %llu", each ? ", " : "", action_names[each],
               (unsigned long long)starts[each]);
    }
    puts("}}");
    free(sentries);
    return 0;
}
