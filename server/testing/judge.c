#include "server/testing/judge.h"

#include "reader/brain.h"
#include "scenario/event_pattern.h"
#include "wire/collections.h"
#include "wire/values.h"
#include "world/api/agents.h"
#include "world/api/fact_scan.h"

static cw_external_value read_world_entry(const void *world, const cw_fact *fact) {
    for (size_t index = 0; index < cw_world_fact_count(world); index++) {
        if (strcmp(cw_world_fact_at(world, index).name, fact->name) == 0) {
            return cw_world_fact_at(world, index).value;
        }
    }
    return (cw_external_value){.kind = CW_EXTERNAL_NULL};
}

static void write_fact(cw_writer *writer, const cw_world *world, cw_handle agent,
                       const char *name) {
    if (agent) {
        const cw_brain *brain = cw_agent_brain(world, agent);
        uint32_t fact = cw_names_find(&brain->fact_names, name);
        if (fact < brain->fact_count) {
            cw_write_external(writer, cw_world_export(world, brain->facts[fact].type,
                                                      cw_agent_get(world, agent, fact)));
        } else if (cw_own_collection(brain, name)) {
            cw_scanned_agent row = cw_scanned_agent_of(world, agent);
            cw_write_own_collection(writer, world, cw_own_collection(brain, name), row.columns,
                                    row.lane);
        }
        return;
    }
    for (size_t index = 0; index < cw_world_brain_count(world); index++) {
        const cw_collection *collection =
            cw_collection_find(cw_world_brain_at(world, index, NULL), true, name);
        if (collection) {
            cw_write_collection(writer, collection, read_world_entry, world);
            return;
        }
    }
    for (size_t index = 0; index < cw_world_fact_count(world); index++) {
        cw_field field = cw_world_fact_at(world, index);
        if (strcmp(field.name, name) == 0) {
            cw_write_external(writer, field.value);
        }
    }
}

const cJSON *cw_fact_json(const cw_world *world, cw_handle agent, const char *name,
                          cw_arena *arena) {
    cw_writer text = {0};
    cw_error absent;
    write_fact(&text, world, agent, name);
    const cJSON *json =
        cw_json_parse(arena, cw_writer_text(&text), text.length, (cw_json_options){0}, &absent);
    cw_writer_free(&text);
    return json;
}

static cw_brain_filter *condition_for(cw_judge *judge, const cw_brain *brain) {
    for (size_t index = 0; index < judge->conditions.count; index++) {
        if (judge->conditions.items[index].brain == brain) {
            return &judge->conditions.items[index];
        }
    }
    cw_error ignored;
    const char *text = judge->entry->expectation->holds;
    CW_PUSH(judge->conditions,
            (cw_brain_filter){brain, cw_brain_condition(brain, text, &judge->arena, &ignored)});
    return &judge->conditions.items[judge->conditions.count - 1];
}

static bool holds_for(cw_judge *judge, cw_handle agent) {
    cw_filter filter = {.brains = condition_for(judge, cw_agent_brain(judge->world, agent)),
                        .brain_count = 1};
    return filter.brains->where && cw_agent_matches(judge->world, agent, &filter);
}

static bool has_facts(const cw_judge *judge, cw_handle agent, cw_arena *scratch) {
    const cJSON *wanted = NULL;
    cJSON_ArrayForEach (wanted, judge->entry->expectation->facts) {
        const cJSON *found = cw_fact_json(judge->world, agent, wanted->string, scratch);
        if (!found || !cw_json_includes(found, wanted)) {
            return false;
        }
    }
    return true;
}

static bool is_doing(cw_activities doing, const cJSON *names) {
    if (cJSON_IsNull(names)) {
        return doing.count == 0;
    }
    if (cJSON_IsString(names)) {
        return cw_activities_include(doing, names->valuestring);
    }
    const cJSON *name = names->child;
    while (name && cw_activities_include(doing, name->valuestring)) {
        name = name->next;
    }
    return !name;
}

static bool is_in_state(cw_judge *judge, cw_handle agent, cw_arena *scratch) {
    const cw_expectation *expected = judge->entry->expectation;
    for (cw_activity_kind kind = 0; kind < CW_ACTIVITY_KINDS; kind++) {
        if (expected->activities[kind] &&
            !is_doing(cw_agent_activities(judge->world, agent, kind, scratch),
                      expected->activities[kind])) {
            return false;
        }
    }
    return (!expected->holds || holds_for(judge, agent)) && has_facts(judge, agent, scratch);
}

static bool is_only_event(const cw_expectation *expected) {
    bool only = expected->event && !expected->holds && !expected->facts;
    for (cw_activity_kind kind = 0; kind < CW_ACTIVITY_KINDS; kind++) {
        only &= !expected->activities[kind];
    }
    return only;
}

// An agent that does not exist meets nothing, but the events that it had still count.
static bool meets(cw_judge *judge, const cw_names *seen, cw_handle agent, const char *id,
                  cw_arena *scratch) {
    const cw_expectation *expected = judge->entry->expectation;
    if (!agent && !is_only_event(expected)) {
        return false;
    }
    bool event = !expected->event || cw_names_find(seen, id) != CW_NONE;
    return (event && (!agent || is_in_state(judge, agent, scratch))) != expected->negated;
}

typedef struct {
    size_t chosen, meeting;
    const char *first[2]; // that does not meet it, and that does
} tally;

static void count_agent(tally *counted, const char *id, bool met) {
    counted->chosen++;
    counted->meeting += met;
    counted->first[met] = counted->first[met] ? counted->first[met] : id;
}

static tally count_agents(cw_judge *judge, const cw_names *seen, cw_arena *scratch) {
    const cw_timeline_entry *entry = judge->entry;
    tally counted = {0};
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, entry->ids) {
        cw_id id = {0};
        cw_error never;
        cw_read_id(item, &id, &never);
        const char *text = cw_id_text(scratch, id);
        count_agent(&counted, text,
                    meets(judge, seen, cw_agent_find(judge->world, id), text, scratch));
    }
    size_t count = 0;
    const cw_handle *agents =
        entry->ids ? NULL
                   : cw_agents_select(judge->world, &entry->selector, SIZE_MAX, scratch, &count);
    for (size_t index = 0; index < count; index++) {
        const char *text = cw_id_text(scratch, cw_agent_id(judge->world, agents[index]));
        count_agent(&counted, text, meets(judge, seen, agents[index], text, scratch));
    }
    return counted;
}

static cw_verdict judge_world(cw_judge *judge, const cw_names *seen) {
    const cw_expectation *expected = judge->entry->expectation;
    cw_error never; // it compiled when the scenario started
    if (expected->holds && !judge->on_world) {
        judge->on_world = cw_world_condition_create(judge->world, expected->holds, &never);
    }
    bool holds = (!expected->event || seen->count) &&
                 (!expected->holds || cw_world_condition_holds(judge->on_world, judge->world));
    return (cw_verdict){.met = holds != expected->negated,
                        .example = seen->count ? seen->items[0] : NULL};
}

cw_verdict cw_judge_now(cw_judge *judge, const cw_names *seen, cw_arena *scratch) {
    const cw_expectation *expected = judge->entry->expectation;
    if (!expected->of_agents) {
        return judge_world(judge, seen);
    }
    tally counted = count_agents(judge, seen, scratch);
    int64_t meeting = (int64_t)counted.meeting;
    cw_verdict verdict = {.chosen = counted.chosen, .meeting = counted.meeting};
    if (expected->count >= 0) {
        verdict.met = meeting == expected->count;
    } else if (expected->at_least >= 0) {
        verdict.met = meeting >= expected->at_least;
    } else {
        verdict.met = counted.chosen && counted.meeting == counted.chosen;
    }
    verdict.example = counted.first[expected->count >= 0 && meeting > expected->count];
    return verdict;
}

void cw_judge_free(cw_judge *judge) {
    CW_FREE_VECTOR(judge->conditions);
    cw_world_condition_destroy(judge->on_world);
    cw_arena_free(&judge->arena);
}
