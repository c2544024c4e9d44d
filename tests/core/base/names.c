#include "base/names.h"

#include <criterion/criterion.h>

#define LONG "a_name_that_is_much_longer_than_the_part_that_is_compared_"

static void expect_offer(const char *wanted, const char *expected) {
    static const char *const names[] = {"brain.put", "agent.spawn", "hp",       "x",
                                        "health",    "name",        LONG "one", LONG "two"};
    cw_nearest nearest = {.wanted = wanted};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        cw_nearest_offer(&nearest, names[i]);
    }
    cr_expect_str_eq(nearest.best ? nearest.best : "(none)", expected, "for '%s'", wanted);
}

Test(names, a_near_name_is_offered) {
    expect_offer("brian.put", "brain.put");
    expect_offer("agent_spwan", "agent.spawn");
    expect_offer("spawn", "agent.spawn");
    expect_offer("HEALTH", "health");
    expect_offer("helth", "health");
    expect_offer("ph", "hp");
    expect_offer("X", "x");
    expect_offer(LONG "tow", LONG "two");
}

Test(names, a_far_name_is_not) {
    static const char *const far[] = {"nope", "", "y", "ok", "world.step", (LONG "something_else")};
    for (size_t i = 0; i < sizeof far / sizeof *far; i++) {
        expect_offer(far[i], "(none)");
    }
}
