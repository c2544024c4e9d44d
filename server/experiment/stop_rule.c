#include "server/experiment/stop_rule.h"

#include "scenario/timeline.h"

static int64_t last_spawn_of(const cw_timeline *timeline) {
    int64_t last = -1;
    for (size_t index = 0; timeline && index < timeline->count; index++) {
        const cw_timeline_entry *entry = &timeline->entries[index];
        if (entry->kind == CW_TIMELINE_SPAWN && cw_entry_last_tick(entry) > last) {
            last = cw_entry_last_tick(entry);
        }
    }
    return last;
}

bool cw_stop_rule_begin(cw_stop_rule *rule, const cw_hosted *world, const char *until,
                        bool until_empty, cw_error *error) {
    *rule =
        (cw_stop_rule){.until_empty = until_empty, .last_spawn = last_spawn_of(world->timeline)};
    if (until_empty && rule->last_spawn == INT64_MAX) {
        return cw_fail(error, CW_INVALID,
                       "--until-empty: the timeline spawns for ever; give that entry 'until'");
    }
    rule->until = until ? cw_world_condition_create(world->world, until, error) : NULL;
    return !until || rule->until || cw_fail(error, error->code, "--until: %s", error->message);
}

// Passive agents, such as exits and furniture, count only in a world where no brain thinks.
static bool is_empty(const cw_world *world) {
    bool some_think = false;
    for (size_t index = 0; index < cw_world_brain_count(world); index++) {
        size_t agents = 0;
        bool thinks = cw_world_brain_at(world, index, &agents)->roots.count > 0;
        if (thinks && agents) {
            return false;
        }
        some_think |= thinks;
    }
    return some_think || cw_world_agent_count(world) == 0;
}

cw_run_end cw_stop_rule_read(cw_stop_rule *rule, const cw_world *world) {
    if (rule->until && cw_world_condition_holds(rule->until, world)) {
        return CW_ENDED_BY_UNTIL;
    }
    bool emptied = rule->until_empty && cw_world_tick(world) > rule->last_spawn && is_empty(world);
    return emptied ? CW_ENDED_BY_EMPTY : CW_ENDED_BY_LIMIT;
}

void cw_stop_rule_free(cw_stop_rule *rule) {
    cw_world_condition_destroy(rule->until);
}
