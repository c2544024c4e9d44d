#include "core/world/fixture.h"

#include <string.h>

static const char *const names[] = {"a", "a.b", "a.b.c", "a.b.d", "a.e", "ab", "ab.c", "z.y.x"};
enum { TAGS = CW_COUNT_OF(names), AGENTS = 70 };

static bool matches(uint32_t held, const char *wanted) {
    size_t length = strlen(wanted);
    for (uint32_t tag = 0; tag < TAGS; tag++) {
        if ((held >> tag & 1) && strncmp(names[tag], wanted, length) == 0 &&
            (names[tag][length] == '\0' || names[tag][length] == '.')) {
            return true;
        }
    }
    return false;
}

static void check(const cw_world *world, cw_handle agent, uint32_t held) {
    for (uint32_t tag = 0; tag < TAGS; tag++) {
        cr_assert_eq(cw_agent_has_tag(world, agent, names[tag]), matches(held, names[tag]));
    }
    cr_assert_eq(cw_agent_has_tag(world, agent, "z"), matches(held, "z"));
    int listed = 0;
    for (uint32_t cursor = 0; cw_agent_next_tag(world, agent, &cursor);) {
        listed++;
    }
    cr_assert_eq(listed, __builtin_popcount(held));
}

Test(tags, match_their_ancestors_and_do_not_outlive_their_agent) {
    cw_world *world = world_of("{}", cw_world_default_settings());
    cw_handle agents[AGENTS];
    uint32_t held[AGENTS] = {0};
    for (size_t index = 0; index < AGENTS; index++) {
        agents[index] = spawn(world, NULL);
    }
    uint64_t draws = 0;
    for (int round = 0; round < 4000; round++) {
        uint32_t index = roll(&draws, AGENTS);
        uint32_t tag = roll(&draws, TAGS);
        uint32_t move = roll(&draws, 20);
        if (move == 0) {
            cw_agent_clear_tags(world, agents[index]);
        } else if (move == 1) {
            cw_agents_remove(world, &agents[index], 1);
            agents[index] = spawn(world, NULL);
        } else {
            cw_agent_set_tag(world, agents[index], names[tag], move % 2);
        }
        held[index] = move < 2 ? 0 : (held[index] & ~(1U << tag)) | move % 2 << tag;
        check(world, agents[index], held[index]);
        check(world, agents[(index + 1) % AGENTS], held[(index + 1) % AGENTS]);
    }
    cw_world_destroy(world);
}

Test(tags, ancestors_count_towards_the_limit_and_empty_parts_are_refused) {
    cw_world_settings settings = cw_world_default_settings();
    settings.max_tags = 3;
    cw_world *world = world_of("{}", settings);
    cw_error error;
    cr_assert(cw_world_check_tags(world, names, 3, &error));
    const char *refused[] = {"a.b.c.d", "", ".a", "a.", "a..b"};
    for (size_t index = 0; index < CW_COUNT_OF(refused); index++) {
        cr_assert_not(cw_world_check_tags(world, &refused[index], 1, &error));
        cr_assert(strstr(error.message, index ? "empty" : "at most 3"), "%s", error.message);
    }
    cw_world_destroy(world);
}
