#include "core/world/fixture.h"

#include <stdio.h>

enum { KEYS = 600, SPELLING = 24 };

// A third of the keys are words. The rest are integers, given as numbers or spelt out.
static cw_id id_of(uint32_t key, bool spelt, char text[SPELLING]) {
    int number = (int)key - KEYS / 2;
    (void)snprintf(text, SPELLING, key % 3 ? "%d" : "agent %d", number);
    return key % 3 && !spelt ? (cw_id){.number = number} : (cw_id){.text = text};
}

static void check_all(const cw_world *world, const cw_handle *oracle, bool spelt) {
    char text[SPELLING];
    size_t living = 0;
    for (uint32_t key = 0; key < KEYS; key++) {
        cr_assert_eq(cw_agent_find(world, id_of(key, spelt, text)), oracle[key], "%s", text);
        living += oracle[key] != 0;
    }
    cr_assert_eq(cw_world_agent_count(world), living);
}

Test(ids, agree_with_a_plain_table_under_churn) {
    cw_world *world = world_of("{}", cw_world_default_settings());
    cw_handle oracle[KEYS] = {0};
    uint64_t draws = 0;
    for (int round = 0; round < 8000; round++) {
        char text[SPELLING];
        uint32_t key = roll(&draws, KEYS);
        cw_id id = id_of(key, roll(&draws, 2), text);
        cw_handle agent = oracle[key];
        if (agent) {
            cw_agents_remove(world, &agent, 1);
        }
        oracle[key] = agent ? 0 : spawn(world, &id);
        cr_assert_not(cw_agent_exists(world, agent));
        if (round % 100 == 0) {
            check_all(world, oracle, round % 200);
        }
    }
    cw_world_destroy(world);
}

Test(ids, are_echoed_as_spawned_and_other_spellings_are_other_agents) {
    cw_world *world = world_of("{}", cw_world_default_settings());
    cw_handle seven = spawn(world, &(cw_id){.text = "7"});
    cw_handle zero = spawn(world, &(cw_id){.number = 0});
    cr_assert_str_eq(cw_agent_id(world, seven).text, "7");
    cr_assert_null(cw_agent_id(world, zero).text);
    cr_assert_eq(cw_agent_find(world, (cw_id){.text = "0"}), zero);
    const char *others[] = {"07", "+7", "7.0", " 7", "7 ", "-0", "00", "-", ""};
    for (size_t index = 0; index < CW_COUNT_OF(others); index++) {
        cr_assert_eq(cw_agent_find(world, (cw_id){.text = others[index]}), 0, "%s", others[index]);
    }
    cw_world_destroy(world);
}

Test(ids, automatic_ones_pass_over_those_taken) {
    cw_world *world = world_of("{}", cw_world_default_settings());
    int64_t first = cw_agent_id(world, spawn(world, NULL)).number;
    spawn(world, &(cw_id){.number = first + 1});
    cr_assert_eq(cw_agent_id(world, spawn(world, NULL)).number, first + 2);
    cw_world_destroy(world);
}
