// The planner against plain Dijkstra, on seeded random brains.
#include "sandbox.h"

#include "planner/search/estimate.h"

#include <criterion/criterion.h>
#include <stdarg.h>
#include <stdio.h>

typedef enum { LOGIC, NUMBERS, AGENTS_TOO, CHORES } flavour;

typedef struct {
    uint64_t seed, draws;
    flavour kind;
    bool aimed; // the action being written has an agent target
    char text[16384];
    int length;
} author;

static uint32_t draw(author *pen, uint32_t below) {
    return (uint32_t)(cw_hash_combine(pen->seed, pen->draws++) % below);
}

__attribute__((format(printf, 2, 3))) static void say(author *pen, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    pen->length +=
        vsnprintf(pen->text + pen->length, sizeof pen->text - pen->length, format, arguments);
    va_end(arguments);
}

// Writes one of the forms, with a random digit for each `#` (0 to 3) and `$` (0 to 5), a random
// comparison for each `~` and a random agent for each `@`.
static void say_one_of(author *pen, const char *const *forms, uint32_t count) {
    static const char *const comparisons[] = {"==", "!=", "<", "<=", ">", ">="};
    static const char *const agents[] = {"foe", "world.boss", "target", "target"};
    for (const char *at = forms[draw(pen, count)]; *at; at++) {
        if (*at == '#' || *at == '$') {
            say(pen, "%u", draw(pen, *at == '#' ? 4 : 6));
        } else if (*at == '~') {
            say(pen, "%s", comparisons[draw(pen, 6)]);
        } else if (*at == '@') {
            say(pen, "%s", agents[draw(pen, pen->aimed ? 4 : 2)]);
        } else {
            say(pen, "%c", *at);
        }
    }
}

#define SAY_ONE_OF(pen, ...)                                                                       \
    do {                                                                                           \
        static const char *const forms[] = {__VA_ARGS__};                                          \
        say_one_of(pen, forms, CW_COUNT_OF(forms));                                                \
    } while (0)

static void say_atom(author *pen) {
    if (pen->kind == AGENTS_TOO && draw(pen, 3)) {
        SAY_ONE_OF(pen, "@.hp ~ #", "@.hp ~ #", "hp ~ #", "@.hp ~ hp", "@.b0", "not @.b0",
                   "foe == @", "foe != null", "has_tag(@, 'red')", "distance(@) < 4",
                   "@.foe.hp ~ #", "(b1 ? foe : self).hp ~ #", "spot.x ~ #");
    } else if (pen->kind != LOGIC && draw(pen, 2)) {
        SAY_ONE_OF(pen, "x ~ #", "y ~ #", "# ~ x", "x ~ y", "x + y ~ $", "level ~ #", "world.w ~ #",
                   "y ~ level", "e == 'v#'", "# ~ 2 * x - y + 1", "x + level ~ world.w",
                   "x + y ~ 2.5");
    } else {
        SAY_ONE_OF(pen, "b$", "b$", "b$", "not b$", "e == 'v#'", "e != 'v#'", "b$ == b$");
    }
}

static void say_condition(author *pen, uint32_t depth) {
    if (!depth || !draw(pen, 3)) {
        say_atom(pen);
        return;
    }
    SAY_ONE_OF(pen, "(", "(", "(", "(", "(", "not (");
    say_condition(pen, depth - 1);
    SAY_ONE_OF(pen, " and ", " and ", " or ");
    say_condition(pen, depth - 1);
    say(pen, ")");
}

static void say_effect(author *pen) {
    if (pen->kind == AGENTS_TOO && pen->aimed && draw(pen, 3)) {
        SAY_ONE_OF(pen, "target.hp -= 1", "target.hp += 1", "target.hp = hp", "target.b0 = true",
                   "foe = target", "spot = target.position", "target.foe = self", "hp = @.hp",
                   "position = target.position", "target.score += 1");
    } else if (pen->kind == AGENTS_TOO && draw(pen, 2)) {
        SAY_ONE_OF(pen, "hp += 1", "hp -= 1", "foe = world.boss", "foe = null", "foe = self",
                   "world.boss = foe", "foe = foe.foe", "b0 = @.b0",
                   "b1 = distance(foe, world.boss) < 2");
    } else if (pen->kind != LOGIC && draw(pen, 2)) {
        SAY_ONE_OF(pen, "x += 1", "x -= 1", "y += #", "y -= 1", "x = $", "x = y", "y *= 2",
                   "x += y", "y += x\", \"x = 0", "x = 0\", \"world.w += x", "level += 1.5",
                   "level += 0.25", "level -= #", "world.w += 1", "world.w -= 2", "y = x / 2",
                   "score += 1", "score -= 1", "x = min(x + 2, #)", "y = max(#, y - 1.5)",
                   "level = min(level - 1, $)", "y = max(y + 1, 1.5)");
    } else {
        SAY_ONE_OF(pen, "b$ = true", "b$ = true", "b$ = true", "b$ = false", "e = 'v#'", "e = 'v#'",
                   "b$ = not b$");
    }
}

static void say_action(author *pen, uint32_t index) {
    say(pen, "%s\"a%u\": {", index ? "," : "", index);
    pen->aimed = false;
    if (!draw(pen, pen->kind == AGENTS_TOO ? 4 : 3) == (pen->kind != AGENTS_TOO)) {
        pen->aimed = pen->kind == AGENTS_TOO;
        say(pen, "\"target\": \"");
        if (pen->aimed) {
            SAY_ONE_OF(pen, "q0", "q0", "q1", "foe", "self", "world.boss", "b1 ? foe : self");
        } else {
            SAY_ONE_OF(pen, "q0", "q1", "vec3(#, 0, #)");
        }
        say(pen, "\",");
    }
    if (draw(pen, pen->kind == CHORES ? 2 : 4)) {
        say(pen, "\"requires\": \"");
        say_condition(pen, draw(pen, 3));
        say(pen, "\",");
    }
    say(pen, "\"effects\": [\"");
    for (uint32_t more = draw(pen, 3); more; more--) {
        say_effect(pen);
        say(pen, "\", \"");
    }
    say_effect(pen);
    say(pen, "\"], \"cost\": ");
    SAY_ONE_OF(pen, "1", "1", "#", "$", "0.$", "\"x - 1\"", "\"b$ ? 3 : 0.5\"",
               "\"1 + (y > # ? level : 2 - x) / 2\"");
    say(pen, "}");
}

static void say_brain(author *pen) {
    say(pen, "%s", TEST_JSON({
            "queries" :
                {"q0" : {"tag" : "red", "within" : 9}, "q1" : {"tag" : "blue", "within" : 9}},
            "world_facts" :
                {"w" : {"type" : "int", "min" : 0, "max" : 3}, "boss" : {"type" : "agent"}},
            "facts" : {
                "b0" : false,
                "b1" : false,
                "b2" : false,
                "b3" : false,
                "b4" : false,
                "b5" : false,
                "e" : {"type" : "enum", "values" : [ "v0", "v1", "v2", "v3" ]},
                "x" : {"type" : "int", "min" : 0, "max" : 3},
                "y" : {"type" : "int", "min" : -1, "max" : 4},
                "level" : {"type" : "number", "min" : 0, "max" : 3},
                "score" : {"type" : "int", "min" : 0, "max" : 2},
                "hp" : {"type" : "int", "min" : 0, "max" : 3},
                "foe" : {"type" : "agent"},
                "spot" : [ 0, 0, 0 ]
            }
        }));
    pen->length--;
    say(pen, ", \"actions\": {");
    for (uint32_t i = 0, count = pen->kind == CHORES ? 18 : 3 + draw(pen, 8); i < count; i++) {
        say_action(pen, i);
    }
    pen->aimed = false;
    say(pen, "}, \"goals\": {\"goal\": {\"wants\": \"");
    say_condition(pen, 1);
    for (uint32_t more = pen->kind == CHORES ? 5 : draw(pen, 2); more; more--) {
        say(pen, " and ");
        if (pen->kind == CHORES) {
            SAY_ONE_OF(pen, "b$", "b$", "b$", "x == #", "y >= #", "level > 1");
        } else {
            say_atom(pen);
        }
    }
    say(pen, "\"}}}");
}

static void shuffle_facts(author *pen, sandbox *box) {
    static const char *const small[] = {"e", "x", "y", "level", "hp"};
    static const char *const bools[] = {"b0", "b1", "b2", "b3", "b4", "b5"};
    for (cw_handle agent = SELF; agent <= AGENTS; agent++) {
        for (size_t i = 0; i < CW_COUNT_OF(small); i++) {
            sandbox_set(box, agent, small[i], draw(pen, 4));
        }
        for (size_t i = 0; i < CW_COUNT_OF(bools); i++) {
            sandbox_set(box, agent, bools[i], !draw(pen, 4));
        }
        sandbox_set(box, agent, "score", draw(pen, 3));
        sandbox_set(box, agent, "foe", draw(pen, AGENTS + 1));
        float x = (float)draw(pen, 5);
        sandbox_move(box, agent, x, (float)draw(pen, 3));
    }
    sandbox_set(box, 0, "w", draw(pen, 4));
    sandbox_set(box, 0, "boss", draw(pen, AGENTS + 1));
    box->results[0] = draw(pen, 8) << 2;
    box->results[1] = draw(pen, 8) << 2;
    box->situation.distance_cost = draw(pen, 3) * 0.5;
    box->situation.restricted = !draw(pen, 4);
    for (uint32_t i = 0; i < box->brain->action_count; i++) {
        box->disabled[i] = box->situation.restricted && !draw(pen, 8);
        box->waived[i] = box->situation.restricted && !draw(pen, 6);
    }
}

// Small searches never reach for a heuristic or for counting, so these are asked directly, with
// tables of all sizes.
static bool bounds_are_admissible(sandbox *box, uint32_t limit, double cheapest) {
    sandbox_begin(box);
    const cw_domain *domain = box->frozen.domain;
    cw_problem problem = {0};
    cw_heuristic patterns = {0};
    cw_levels levels = {0};
    cw_tour tour = {0};
    cw_counting counting = {0};
    cw_best_plan best = {.cost = INFINITY};
    uint64_t work = 0;
    cw_problem_begin(&problem, domain, box->frozen.input,
                     CW_NEW(&box->scratch, cw_value, domain->local_count));
    cw_heuristic_begin(&patterns, &problem, limit, &work);
    cw_heuristic_build(&patterns, &work, UINT64_MAX);
    cw_levels_find(&levels, &problem, &box->scratch, &work);
    if (problem.distance_cost != 0) {
        cw_tour_begin(&tour, &levels, limit, &box->scratch, &work);
        cw_tour_build(&tour, &work, UINT64_MAX);
    }
    cw_counting_begin(&counting, &problem, &levels, &tour, &best, &box->scratch, &work);
    cw_counting_run(&counting, true, &work, work + 20000);
    cw_estimator all = {&patterns, &counting, &tour, 0};
    bool admissible = !patterns.unsolvable && best.cost >= cheapest - 1e-9 &&
                      cw_estimate(&all, cw_initial_state(&problem)) <= cheapest + 1e-9 &&
                      (!counting.ended || cheapest == 0 ||
                       fmin(best.cost, cw_counting_proof(&counting)) <= cheapest + 1e-8);
    cw_heuristic_free(&patterns);
    cw_counting_free(&counting);
    CW_FREE_VECTOR(levels.uses);
    CW_FREE_VECTOR(tour.costs);
    CW_FREE_VECTOR(best.steps);
    return admissible;
}

// Any steps at all hold exactly when they replay.
static bool plan_check_agrees(author *pen, sandbox *box) {
    cw_indexes relevant = cw_domain_actions(box->domain);
    cw_plan_step steps[4];
    uint32_t count = 0;
    for (uint32_t tries = draw(pen, 5); relevant.count && tries; tries--) {
        uint32_t action = relevant.items[draw(pen, relevant.count)];
        cw_value targets[AGENTS];
        uint32_t choices = box->disabled[action] ? 0 : sandbox_targets(box, action, targets);
        if (choices) {
            steps[count++] = (cw_plan_step){
                .target = targets[draw(pen, choices)], .action = action, .bound = true};
        }
    }
    return sandbox_holds(box, steps, count, false) == (sandbox_replay(box, steps, count) >= 0);
}

static bool slices_agree(author *pen, sandbox *box, cw_outcome whole) {
    cw_step *steps = CW_NEW(&box->arena, cw_step, whole.step_count);
    for (uint32_t i = 0; i < whole.step_count; i++) {
        steps[i] = whole.steps[i];
    }
    cw_search_begin(box->search, box->frozen.domain, box->frozen.input);
    const cw_outcome *sliced = NULL;
    for (uint64_t work = 0; !sliced; work += 1 + draw(pen, 40)) {
        sliced = cw_search_run(box->search, work);
        if (!sliced && work >= whole.work) {
            return false;
        }
    }
    bool same = sliced->status == whole.status && sliced->work == whole.work &&
                sliced->expanded == whole.expanded && sliced->step_count == whole.step_count &&
                sliced->blocked_count == whole.blocked_count;
    for (uint32_t i = 0; same && i < whole.step_count; i++) {
        same = sliced->steps[i].action == steps[i].action;
    }
    return same;
}

typedef struct {
    uint32_t plans, impossible, long_searches;
} tally;

static const char *disagreement(author *pen, sandbox *box, tally *seen) {
    double cheapest = sandbox_dijkstra(box, pen->kind == CHORES ? 1500 : 400);
    cw_outcome outcome = *sandbox_plan(box);
    if (isnan(cheapest)) {
        return NULL;
    }
    seen->plans += outcome.step_count > 1;
    seen->impossible += outcome.status == CW_PLAN_IMPOSSIBLE;
    seen->long_searches += outcome.work > 2000;
    if (outcome.status != (cheapest < 0 ? CW_PLAN_IMPOSSIBLE : CW_PLAN_FOUND)) {
        return "the status";
    }
    if (cheapest >= 0 && (fabs(outcome.cost - cheapest) > 1e-9 || !outcome.optimal)) {
        return "the cost";
    }
    if (!slices_agree(pen, box, outcome)) {
        return "a sliced search";
    }
    if (cheapest >= 0 && !bounds_are_admissible(box, 4U << draw(pen, 8), cheapest)) {
        return "a bound";
    }
    return plan_check_agrees(pen, box) ? NULL : "whether steps hold";
}

static tally compare(flavour kind, uint32_t brains) {
    tally seen = {0};
    for (uint32_t i = 0; i < brains; i++) {
        author pen = {.seed = cw_hash_combine(kind, i), .kind = kind};
        say_brain(&pen);
        sandbox *box = sandbox_create(pen.text);
        for (uint32_t start = 0; start < 2; start++) {
            shuffle_facts(&pen, box);
            const char *fault = disagreement(&pen, box, &seen);
            if (fault) {
                cr_assert_fail("%s is wrong for brain %u, start %u: %s", fault, i, start, pen.text);
            }
        }
        sandbox_destroy(box);
    }
    return seen;
}

Test(random_brains, bools_and_enums) {
    tally seen = compare(LOGIC, 1000);
    cr_assert(seen.plans > 100 && seen.impossible > 100, "%u, %u", seen.plans, seen.impossible);
}

Test(random_brains, ints_and_numbers) {
    tally seen = compare(NUMBERS, 1500);
    cr_assert(seen.plans > 100 && seen.impossible > 100, "%u, %u", seen.plans, seen.impossible);
}

Test(random_brains, facts_of_other_agents) {
    tally seen = compare(AGENTS_TOO, 1500);
    cr_assert(seen.plans > 50 && seen.impossible > 100, "%u, %u", seen.plans, seen.impossible);
}

Test(random_brains, searches_long_enough_for_a_heuristic) {
    tally seen = compare(CHORES, 150);
    cr_assert(seen.plans > 20 && seen.long_searches > 20, "%u, %u", seen.plans, seen.long_searches);
}
