#include "server/report/capacity.h"

#include "base/random.h"

#include <criterion/criterion.h>
#include <math.h>

// A machine whose load is `fixed` and a power of the size, and reaches 1 at `capacity`.
typedef struct {
    double capacity, power, fixed, noise;
} machine;

static cw_capacity search_on(machine model, uint64_t first, uint64_t most, int *trials) {
    cw_capacity search = {.first = first};
    *trials = 0;
    for (uint64_t size; (size = cw_capacity_next(&search, most)); ++*trials) {
        cr_assert(size <= most && size > search.held.size);
        cr_assert(!search.missed.size || size < search.missed.size);
        cr_assert(!search.held.size || size <= 8 * search.held.size, "no leap in the dark");
        cr_assert_lt(*trials, 40);
        double load =
            model.fixed + (1 - model.fixed) * pow((double)size / model.capacity, model.power);
        cw_capacity_note(&search, size, load * (1 + model.noise * (2 * cw_random(size, 0) - 1)));
    }
    return search;
}

Test(capacity, is_found_within_the_tolerance_on_any_curve) {
    for (uint64_t seed = 0; seed < 2000; seed++) {
        machine model = {.capacity = floor(pow(10, 6 * cw_random(seed, 0))) + 0.5,
                         .power = 0.3 + 3 * cw_random(seed, 1),
                         .fixed = 0.95 * cw_random(seed, 2)};
        int trials = 0;
        uint64_t first = (uint64_t)pow(10, 6 * cw_random(seed, 3));
        cw_capacity search = search_on(model, first > 2 ? first : 2, 1 << 24, &trials);
        double held = (double)search.held.size;
        cr_assert_leq(held, model.capacity);
        cr_assert_geq(held * (1 + CW_CAPACITY_TOLERANCE), floor(model.capacity));
    }
}

Test(capacity, takes_few_trials_when_cost_follows_size) {
    int trials = 0;
    search_on((machine){.capacity = 234567, .power = 1.1}, 10000, 2000000, &trials);
    cr_expect_leq(trials, 6);
}

Test(capacity, stays_near_the_truth_under_noise) {
    for (uint64_t first = 1; first < 500; first++) {
        int trials = 0;
        machine model = {.capacity = 50000, .power = 1, .noise = 0.1};
        cr_assert_float_eq((double)search_on(model, first * 997, 1 << 24, &trials).held.size, 50000,
                           8000);
    }
}

Test(capacity, stops_at_the_ceiling_and_at_nothing) {
    int trials = 0;
    cw_capacity roomy = search_on((machine){.capacity = 1e9, .power = 1}, 7, 5000, &trials);
    cr_expect(roomy.held.size >= 5000 / (1 + CW_CAPACITY_TOLERANCE) && !roomy.missed.size);
    cw_capacity hopeless = search_on((machine){.capacity = 0.1, .power = 1}, 900, 5000, &trials);
    cr_expect(!hopeless.held.size && hopeless.missed.size == 1);
}
