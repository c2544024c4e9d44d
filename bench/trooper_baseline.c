// workloads/trooper.json as a game programmer would write it by hand: an array of structs, and the
// tree as a chain of conditions. Every trooper senses and decides at every tick, as the brain asks.
//
// Usage: trooper_baseline AGENTS WARMUP TICKS. Prints JSON: the seconds that TICKS took, and how
// often each action started, warm-up included.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { TICK_RATE = 30, LOOK_COOLDOWN = 5 * TICK_RATE };

typedef enum { FLEE, SHOOT, RELOAD, HEAL, LOOK, REST, PATROL, ACTIONS, WAIT = ACTIONS } step;
typedef enum { FLEEING, FIGHTING, HEALING, LOOKING, RESTING, PATROLLING, NOTHING } branch;

static const char *const action_names[ACTIONS] = {"flee", "shoot", "reload", "heal",
                                                  "look", "rest",  "patrol"};
static const int32_t step_seconds[] = {3, 1, 2, 3, 2, 4, 4, [WAIT] = 1};
static const double dt = 1.0 / TICK_RATE;

typedef struct {
    double phase, threat, hp, fatigue;
    int32_t ammo, step_ends, may_look_from;
    branch branch;
    step step;
} trooper;

static uint64_t starts[ACTIONS + 1];

static double clamp(double value, double low, double high) {
    return value < low ? low : value > high ? high : value;
}

static void start(trooper *self, step next, int32_t tick) {
    self->step = next;
    self->step_ends = tick + step_seconds[next] * TICK_RATE;
    starts[next]++;
}

static void leave_branch(trooper *self, int32_t tick) {
    if (self->branch == LOOKING) {
        self->may_look_from = tick + LOOK_COOLDOWN;
    }
    self->branch = NOTHING;
}

static void finish_step(trooper *self, int32_t tick) {
    if (self->step == LOOK || self->step == PATROL) {
        start(self, WAIT, tick);
        return;
    }
    if (self->step == SHOOT) {
        self->ammo--;
        self->hp = clamp(self->hp - 12, 0, 100);
    } else if (self->step == RELOAD) {
        self->ammo = 4;
    } else if (self->step == HEAL) {
        self->hp = clamp(self->hp + 40, 0, 100);
    } else if (self->step == REST) {
        self->fatigue = clamp(self->fatigue - 60, 0, 100);
    }
    leave_branch(self, tick);
}

static void sense(trooper *self) {
    self->phase += 0.05 * dt;
    if (self->phase >= 1) {
        self->phase -= 1;
    }
    self->threat = fabs(2 * self->phase - 1);
    self->fatigue = clamp(self->fatigue + 2 * dt, 0, 100);
}

static branch choose(const trooper *self, int32_t tick) {
    if (self->hp < 30 && self->threat > 0.5) {
        return FLEEING;
    }
    if (self->threat > 0.7) {
        return FIGHTING;
    }
    if (self->branch == HEALING || self->hp < 60) {
        return HEALING;
    }
    if (self->branch == LOOKING || (self->threat > 0.5 && tick >= self->may_look_from)) {
        return LOOKING;
    }
    return self->branch == RESTING || self->fatigue > 80 ? RESTING : PATROLLING;
}

static void decide(trooper *self, int32_t tick) {
    static const step first_steps[] = {FLEE, SHOOT, HEAL, LOOK, REST, PATROL};
    branch chosen = choose(self, tick);
    if (chosen != self->branch) {
        leave_branch(self, tick);
        self->branch = chosen;
        start(self, chosen == FIGHTING && !self->ammo ? RELOAD : first_steps[chosen], tick);
    }
}

static void run_tick(trooper *troopers, size_t count, int32_t tick) {
    for (trooper *self = troopers; self < troopers + count; self++) {
        if (tick >= self->step_ends) {
            finish_step(self, tick);
        }
        sense(self);
        decide(self, tick);
    }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
    size_t count = argc == 4 ? strtoul(argv[1], NULL, 10) : 0;
    trooper *troopers = count ? calloc(count, sizeof *troopers) : NULL;
    if (!troopers) {
        fputs("usage: trooper_baseline AGENTS WARMUP TICKS\n", stderr);
        return 2;
    }
    int32_t warmup = (int32_t)strtol(argv[2], NULL, 10);
    int32_t ticks = (int32_t)strtol(argv[3], NULL, 10);

    srand48(1);
    for (trooper *self = troopers; self < troopers + count; self++) {
        *self = (trooper){.ammo = 4, .branch = NOTHING};
        self->phase = drand48();
        self->threat = fabs(2 * self->phase - 1);
        self->hp = 100 * drand48();
        self->fatigue = 100 * drand48();
        decide(self, 1);
    }
    int32_t tick = 2;
    for (; tick <= warmup; tick++) {
        run_tick(troopers, count, tick);
    }
    double began = now();
    for (; tick <= warmup + ticks; tick++) {
        run_tick(troopers, count, tick);
    }
    printf("{\"seconds\": %.9f, \"starts\": {", now() - began);
    for (step each = FLEE; each < ACTIONS; each++) {
        printf("%s\"%s\": %llu", each ? ", " : "", action_names[each],
               (unsigned long long)starts[each]);
    }
    puts("}}");
    free(troopers);
    return 0;
}
