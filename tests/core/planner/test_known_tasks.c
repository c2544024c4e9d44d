// Tasks whose cheapest cost is known from other planners.
#include "sandbox.h"

#include "json/parse.h"

#include <cjson/cJSON.h>
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

// NULL when there is no such file.
static char *read_text(const char *folder, const char *name) {
    char path[1024];
    (void)snprintf(path, sizeof path, "%s/%s/%s", CLOCKWORK_SOURCE_DIR, folder, name);
    FILE *file = fopen(path, "rb");
    if (!file) {
        return NULL;
    }
    enum { MOST = 1 << 20 };
    char *text = cw_allocate(MOST, 1);
    cr_assert_lt(fread(text, 1, MOST - 1, file), MOST - 1);
    (void)fclose(file);
    return text;
}

// A negative cost stands for no plan.
static void expect_cost(const char *folder, const char *name, double cost) {
    char *text = read_text(folder, name);
    cr_assert_not_null(text, "%s", name);
    sandbox *box = sandbox_create(text);
    box->situation.max_nodes = 5000000;
    const cw_outcome *outcome = sandbox_plan(box);
    cr_expect_eq(outcome->status, cost < 0 ? CW_PLAN_IMPOSSIBLE : CW_PLAN_FOUND, "%s", name);
    cr_expect(cost < 0 || outcome->cost == cost, "%s costs %g", name, outcome->cost);
    sandbox_destroy(box);
    free(text);
}

Test(known_tasks, games) {
    expect_cost("bench/games", "soldier.json", 3);
    expect_cost("bench/games", "soldier_survives.json", 4);
    expect_cost("bench/games", "soldier_distracted.json", 4);
    expect_cost("bench/games", "chores.json", 12);
    expect_cost("bench/games", "chain.json", 63);
    expect_cost("bench/games", "blacksmith.json", 42);
}

Test(known_tasks, competition) {
    const char *folder = "../shared/planning";
    char *text = read_text(folder, "expected.json");
    if (!text) {
        cr_skip_test("skipping the competition tasks: %s is absent", folder);
    }
    cw_arena arena = {0};
    cw_error error;
    const cJSON *expected = cw_json_parse(&arena, text, strlen(text), (cw_json_options){0}, &error);
    cr_assert_gt(cJSON_GetArraySize(expected), 0);
    const cJSON *task = NULL;
    cJSON_ArrayForEach (task, expected) {
        const cJSON *cost = cJSON_GetObjectItemCaseSensitive(task, "cost");
        expect_cost(folder, task->string, cJSON_IsNull(cost) ? -1 : cost->valuedouble);
    }
    cw_arena_free(&arena);
    free(text);
}
