#include "methods/planning/solver.h"

#include "support/brains.h"

#include <criterion/criterion.h>

static cw_solver *climber(cw_question question) {
    const cw_brain *brain =
        test_brain("{\"facts\": {\"x\": {\"type\": \"int\", \"min\": 0, \"max\": 99}},"
                   " \"actions\": {\"up\": {\"effects\": [\"x += 1\"]}},"
                   " \"goals\": {\"top\": {\"wants\": \"x * x == 2500\"}}}");
    cw_error error;
    cw_solver *solver = cw_solver_create(brain, &question, &error);
    cr_assert(solver, "%s", error.message);
    cw_brain_release(brain);
    return solver;
}

Test(solver, a_second_run_does_all_the_work_again) {
    cw_solver *solver = climber((cw_question){0});
    cw_outcome first = *cw_solver_run(solver, NULL);
    cw_outcome second = *cw_solver_run(solver, NULL);
    cr_expect(first.status == CW_PLAN_FOUND && first.cost == 50 && first.work > 0);
    cr_expect(second.cost == 50 && second.work == first.work && second.expanded == first.expanded);
    cw_solver_destroy(solver);
}

Test(solver, stops_when_it_is_cancelled) {
    cw_solver *solver = climber((cw_question){0});
    atomic_bool cancelled = true;
    cr_expect_null(cw_solver_run(solver, &cancelled));
    cw_solver_destroy(solver);
}

Test(solver, the_limit_caps_the_default_nodes) {
    cw_solver *solver = climber((cw_question){.node_limit = 10});
    cr_expect_eq(cw_solver_run(solver, NULL)->status, CW_PLAN_BUDGET);
    cw_solver_destroy(solver);
}
