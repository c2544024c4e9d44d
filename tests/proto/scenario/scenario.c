#include "scenario/scenario.h"

#include "methods/table.h"
#include "methods/worlds/save_file.h"
#include "scenario/timeline.h"
#include "support/brains.h"
#include "world/api/agents.h"
#include "world/api/save.h"

#include <criterion/criterion.h>

static cw_arena arena;
static cw_service *service;
static cw_writer reported;

static void set_up(void) {
    service = cw_service_create(
        &(cw_service_options){.methods = cw_methods, .limits = cw_default_limits()});
}

static void tear_down(void) {
    cw_service_destroy(service);
    cw_arena_free(&arena);
    cw_writer_free(&reported);
}

TestSuite(scenario, .init = set_up, .fini = tear_down);
TestSuite(save_file, .init = set_up, .fini = tear_down);

static const cw_brain *load_brain(void *user, const char *path, cw_error *error) {
    (void)user;
    if (strcmp(path, "ant.json") == 0) {
        return test_brain(TEST_JSON(
            {"name" : "ant", "world_facts" : {"food" : 0, "queen" : {"type" : "agent"}}}));
    }
    if (strcmp(path, "new_ant.json") == 0) {
        return test_brain(TEST_JSON({"name" : "ant", "facts" : {"age" : 0}}));
    }
    cw_fail(error, CW_NOT_FOUND, "cannot read %s", path);
    return NULL;
}

static const cJSON *parse(const char *text) {
    cw_error error;
    const cJSON *json = cw_json_parse(&arena, text, strlen(text), (cw_json_options){0}, &error);
    cr_assert(json, "%s", error.message);
    return json;
}

static cw_hosted *start(const char *text, const uint64_t *seed, cw_error *error) {
    cw_scenario_options options = {.load_brain = load_brain, .seed = seed};
    return cw_scenario_start(service, parse(text), &options, error);
}

static const char nest[] =
    "{\"$schema\": \"scenario.json\", \"format\": 1, \"description\": \"A nest.\","
    " \"world\": \"nest\", \"seed\": 3, \"clock\": \"manual\", \"brains\": [\"ant.json\"],"
    " \"facts\": {\"food\": 2, \"queen\": \"q\"},"
    " \"spawn\": [{\"brain\": \"ant\", \"ids\": [\"q\"], \"description\": \"The queen.\"},"
    "             {\"brain\": \"marker\", \"count\": 4}]}";

Test(scenario, starts_its_world_and_fills_the_library) {
    cw_error error;
    cw_hosted *hosted = start(nest, NULL, &error);
    cr_assert(hosted, "%s", error.message);
    cr_expect(hosted->manual && hosted == cw_service_world(service, "nest", NULL));
    cr_expect_eq(cw_world_agent_count(hosted->world), 5);
    cr_expect_eq(cw_world_get_settings(hosted->world)->seed, 3);
    cr_expect(cw_service_brain(service, "ant", NULL));
}

Test(scenario, a_world_fact_may_name_one_of_its_agents) {
    cw_error error;
    cw_writer result = {0};
    cr_assert(start(nest, NULL, &error));
    cr_assert(
        cw_service_call(service, "world.get", parse("{\"world\": \"nest\"}"), &result, &error));
    cr_expect(strstr(cw_writer_text(&result), "\"queen\":\"q\""), "%s", result.bytes);
    cw_writer_free(&result);
}

Test(scenario, the_seed_can_be_replaced) {
    cw_error error;
    cr_expect_eq(cw_world_get_settings(start(nest, &(uint64_t){77}, &error)->world)->seed, 77);
}

Test(scenario, two_that_share_a_brain_share_its_version) {
    cw_error error;
    cr_assert(start(nest, NULL, &error));
    cr_assert(start("{\"brains\": [\"ant.json\"]}", NULL, &error));
    cr_expect_eq(cw_service_brain(service, "ant", NULL)->version, 1);
}

Test(scenario, a_failure_has_a_place_and_changes_nothing) {
    const char *const cases[][2] = {
        {"[]", ""},
        {"{\"format\": 2, \"future\": 1}", "format"},
        {"{\"spwan\": []}", "spwan"},
        {"{\"brains\": [\"new_ant.json\", \"none.json\"]}", "brains[1]"},
        {"{\"brains\": [\"new_ant.json\", \"ant.json\"]}", "brains[1]"},
        {"{\"brains\": [\"new_ant.json\"], \"tick_rate\": 0}", "tick_rate"},
        {"{\"brains\": [\"new_ant.json\"], \"world\": \"nest\"}", "world"},
        {"{\"facts\": {\"fod\": 1}}", "facts.fod"},
        {"{\"facts\": {\"food\": true}}", "facts.food"},
        {"{\"spawn\": [{\"brain\": \"ant\", \"count\": 1}, {\"count\": 1}]}", "spawn[1].brain"},
        {"{\"spawn\": [{\"brain\": \"ant\", \"count\": 1, \"world\": \"nest\"}]}",
         "spawn[0].world"},
    };
    cw_error error;
    cr_assert(start(nest, NULL, &error));
    const cw_brain *ant = cw_service_brain(service, "ant", NULL)->brain;
    for (size_t index = 0; index < CW_COUNT_OF(cases); index++) {
        cr_assert_not(start(cases[index][0], NULL, &error), "%s", cases[index][0]);
        cr_expect_str_eq(error.path, cases[index][1], "%s: %s", error.path, error.message);
        const cw_library_entry *entry = cw_service_brain(service, "ant", NULL);
        cr_expect(entry->brain == ant && entry->version == 1 && service->worlds.count == 1);
    }
}

static void note(void *user, const cw_error *error) {
    (void)user;
    cw_write_format(&reported, "%s;", error->path);
}

static const char *check(const char *text) {
    reported.length = 0;
    cw_scenario_options options = {.load_brain = load_brain};
    bool valid = cw_scenario_check(parse(text), &service->options.limits, &options, note);
    cr_expect_eq(valid, reported.length == 0);
    return cw_writer_text(&reported);
}

Test(scenario, a_check_reports_every_error) {
    cr_expect_str_eq(check(nest), "");
    cr_expect_str_eq(check("{\"brains\": [\"a\", 1], \"seed\": \"x\"}"),
                     "brains[0];brains[1];seed;");
    cr_expect_str_eq(check("{\"spawn\": [{\"brain\": \"ant\", \"count\": 1}, {\"cont\": 1}]}"),
                     "spawn[0].brain;spawn[1].cont;");
}

Test(scenario, is_told_from_brains_and_configs) {
    cr_expect(cw_is_scenario(parse(nest)));
    cr_expect_not(cw_is_scenario(parse("{\"name\": \"ant\", \"facts\": {}}")));
    cr_expect_not(cw_is_scenario(parse("{\"workers\": 2}")));
}

static size_t pack(const cw_hosted *hosted, cw_writer *save) {
    cw_save_draft draft = cw_save_begin(hosted, NULL);
    return cw_save_pack(&draft, save);
}

Test(save_file, notices_every_cut_and_every_changed_byte) {
    cw_error error;
    cw_hosted *hosted = start(nest, NULL, &error);
    cw_writer save = {0};
    pack(hosted, &save);
    cw_saved saved;
    for (size_t at = 0; at < save.length; at++) {
        cr_assert_not(cw_save_unpack(service, save.bytes, at, &saved, &error));
        cr_assert(at == 0 || strstr(error.message, "truncated"), "%s", error.message);
        save.bytes[at] ^= 1;
        cr_assert_not(cw_save_unpack(service, save.bytes, save.length, &saved, &error), "%zu", at);
        save.bytes[at] ^= 1;
    }
    cr_assert(cw_save_unpack(service, save.bytes, save.length, &saved, &error), "%s",
              error.message);
    cr_expect(saved.manual && !saved.paused);
    cr_expect_eq(cw_world_hash(saved.world), cw_world_hash(hosted->world));
    cw_world_destroy(saved.world);
    cw_writer_free(&save);
}

Test(save_file, checks_a_timeline_as_it_loads_it) {
    cw_error error;
    cw_hosted *hosted = start("{\"timeline\": [{\"at\": 1, \"remove\": {}}]}", NULL, &error);
    const char *const texts[] = {"", "[", "{}", "[{\"rate\": -1, \"remove\": {}}]"};
    for (size_t index = 0; index < CW_COUNT_OF(texts); index++) {
        cw_writer save = {0};
        cw_saved saved;
        hosted->timeline->text = texts[index];
        pack(hosted, &save);
        cr_assert_not(cw_save_unpack(service, save.bytes, save.length, &saved, &error));
        cr_expect(strstr(error.message, "timeline is corrupt"), "%s", error.message);
        cw_writer_free(&save);
    }
}

Test(save_file, refuses_a_size_over_the_limit_before_expanding_it) {
    cw_error error;
    cw_writer save = {0};
    service->options.limits.save_bytes = pack(start(nest, NULL, &error), &save) - 1;
    cw_saved saved;
    cr_assert_not(cw_save_unpack(service, save.bytes, save.length, &saved, &error));
    cr_expect_eq(error.code, CW_OVER_LIMIT);
    cw_writer_free(&save);
}
