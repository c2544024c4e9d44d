#include "methods/agents/agent_fields.h"

#include "command/names.h"
#include "methods/agents/perceive.h"
#include "methods/agents/tree_json.h"
#include "methods/common/lookup.h"
#include "methods/planning/plans.h"
#include "wire/collections.h"
#include "wire/values.h"
#include "world/api/fact_scan.h"
#include "world/api/level.h"

static void write_brain(cw_call *call, const cw_brain *brain, cw_handle agent) {
    (void)agent;
    cw_write_text(call->result, brain->name);
}

static void put_fact(cw_call *call, const cw_brain *brain, cw_handle agent, uint32_t index) {
    const cw_world *world = call->world->world;
    const cw_fact *fact = &brain->facts[index];
    cw_write_key(call->result, fact->name);
    cw_write_external(call->result,
                      cw_world_export(world, fact->type, cw_agent_get(world, agent, index)));
}

static void put_collection(cw_call *call, cw_handle agent, const cw_collection *collection) {
    cw_scanned_agent row = cw_scanned_agent_of(call->world->world, agent);
    cw_write_key(call->result, collection->name);
    cw_write_own_collection(call->result, call->world->world, collection, row.columns, row.lane);
}

static void write_facts(cw_call *call, const cw_brain *brain, cw_handle agent) {
    cw_write_begin_object(call->result);
    for (uint32_t fact = 0; fact < brain->fact_count; fact++) {
        const cw_collection *collection = brain->facts[fact].collection;
        if (!collection) {
            put_fact(call, brain, agent, fact);
        } else if (fact == collection->first) {
            put_collection(call, agent, collection);
        }
    }
    cw_write_end_object(call->result);
}

static void write_tags(cw_call *call, const cw_brain *brain, cw_handle agent) {
    (void)brain;
    const cw_world *world = call->world->world;
    cw_write_begin_array(call->result);
    uint32_t cursor = 0;
    for (const char *tag = cw_agent_next_tag(world, agent, &cursor); tag;
         tag = cw_agent_next_tag(world, agent, &cursor)) {
        cw_write_text(call->result, tag);
    }
    cw_write_end_array(call->result);
}

static void write_states(cw_call *call, const cw_brain *brain, cw_handle agent) {
    cw_write_begin_object(call->result);
    for (uint32_t index = 0; index < brain->machine_count; index++) {
        const cw_machine *machine = &brain->machines[index];
        uint32_t state = cw_agent_state(call->world->world, agent, index);
        if (state != CW_NONE) {
            cw_put_text(call->result, machine->name, machine->states[state].name);
        }
    }
    cw_write_end_object(call->result);
}

static void write_choices(cw_call *call, const cw_brain *brain, cw_handle agent) {
    cw_write_begin_object(call->result);
    for (uint32_t index = 0; index < brain->utility_count; index++) {
        const cw_utility *utility = &brain->utilities[index];
        uint32_t option = cw_agent_choice(call->world->world, agent, index);
        if (option != CW_NONE) {
            cw_put_text(call->result, utility->name, utility->options[option].name);
        }
    }
    cw_write_end_object(call->result);
}

static void write_goal(cw_call *call, const cw_brain *brain, cw_handle agent) {
    uint32_t goal = cw_agent_goal(call->world->world, agent);
    cw_write_text(call->result, goal == CW_NONE ? NULL : brain->goals[goal].name);
}

static void put_action(cw_writer *writer, const cw_event *start) {
    cw_put_text(writer, "name", start->name);
    cw_write_key(writer, "run");
    cw_write_run(writer, start->action.run);
    if (start->action.target.kind != CW_EXTERNAL_NULL) {
        cw_write_key(writer, "target");
        cw_write_external(writer, start->action.target);
    }
    if (start->action.has_position) {
        cw_write_key(writer, "position");
        cw_write_vec3(writer, start->action.position);
    }
    if (start->action.params.count) {
        cw_write_key(writer, "params");
        cw_write_fields(writer, start->action.params);
    }
}

static void write_action(cw_call *call, const cw_brain *brain, cw_handle agent) {
    (void)brain;
    cw_event start;
    if (!cw_agent_running(call->world->world, agent, CW_MAIN_CHANNEL, call->arena, &start)) {
        cw_write_null(call->result);
        return;
    }
    cw_write_begin_object(call->result);
    put_action(call->result, &start);
    cw_write_end_object(call->result);
}

static void write_actions(cw_call *call, const cw_brain *brain, cw_handle agent) {
    cw_write_begin_array(call->result);
    for (uint32_t channel = 0; channel < brain->channels.count; channel++) {
        cw_event start;
        if (cw_agent_running(call->world->world, agent, channel, call->arena, &start)) {
            cw_write_begin_object(call->result);
            put_action(call->result, &start);
            cw_put_text(call->result, "channel", brain->channels.names[channel]);
            cw_put_integer(call->result, "started",
                           cw_agent_action_start(call->world->world, agent, channel));
            cw_write_end_object(call->result);
        }
    }
    cw_write_end_array(call->result);
}

static void write_path(cw_call *call, const cw_brain *brain, cw_handle agent) {
    (void)brain;
    const cw_vec3 *points = NULL;
    size_t count = cw_agent_path(call->world->world, agent, call->arena, &points);
    cw_write_begin_array(call->result);
    for (size_t index = 0; index < count; index++) {
        cw_write_vec3(call->result, points[index]);
    }
    cw_write_end_array(call->result);
}

static void write_plan(cw_call *call, const cw_brain *brain, cw_handle agent) {
    (void)brain;
    cw_write_begin_object(call->result);
    cw_put_agent_plan(call, agent);
    cw_write_end_object(call->result);
}

// An agent's members, after `id`.
static const struct {
    const char *name;
    void (*write)(cw_call *call, const cw_brain *brain, cw_handle agent);
    bool (*applies)(const cw_brain *brain); // NULL for all brains
    bool shares_name; // `fields` also takes its name for a fact, if some brain has one so called
    bool needs_level;
} members[] = {
    {"brain", write_brain},
    {"facts", write_facts},
    {"plan", write_plan, .shares_name = true},
    {"tags", write_tags},
    {"states", write_states},
    {"goal", write_goal},
    {"action", write_action},
    {"actions", write_actions, .shares_name = true},
    {"choices", write_choices},
    {"think", cw_write_pace, cw_is_tiered},
    {"perceptions", cw_write_perceptions, cw_has_senses},
    {"trees", cw_write_running_nodes, cw_has_trees, .shares_name = true},
    {"path", write_path, .shares_name = true, .needs_level = true},
};

enum { ALL_FACTS = 1 << 1, PLAN = 1 << 2 }; // the bits of `facts` and `plan`

cw_selection cw_select_members(const char *const *names) {
    cw_selection selected = {0};
    for (; *names; names++) {
        for (size_t member = 0; member < CW_COUNT_OF(members); member++) {
            selected.members |= (uint32_t)(strcmp(*names, members[member].name) == 0) << member;
        }
    }
    return selected;
}

static bool is_fact_in_world(const cw_world *world, const char *name) {
    for (size_t index = 0; index < cw_world_brain_count(world); index++) {
        size_t agents = 0;
        const cw_brain *brain = cw_world_brain_at(world, index, &agents);
        if (cw_readable_fact(brain, name) || cw_own_collection(brain, name)) {
            return true;
        }
    }
    return false;
}

static bool fail_unknown_field(const cw_world *world, const char *name, cw_error *error) {
    cw_nearest nearest = {.wanted = name};
    for (size_t member = 0; member < CW_COUNT_OF(members); member++) {
        cw_nearest_offer(&nearest, members[member].name);
    }
    for (size_t index = 0; index < cw_world_brain_count(world); index++) {
        size_t agents = 0;
        const cw_brain *brain = cw_world_brain_at(world, index, &agents);
        for (uint32_t fact = 0; fact < brain->fact_count; fact++) {
            cw_offer_fact(&nearest, &brain->facts[fact]);
        }
    }
    return cw_fail_unknown(error, CW_INVALID, "field", name, nearest.best);
}

static bool select_field(const cw_world *world, const char *name, cw_selection *selected,
                         cw_names *seen, cw_error *error) {
    for (size_t member = 0; member < CW_COUNT_OF(members); member++) {
        if (strcmp(name, members[member].name) == 0) {
            selected->members |= 1U << member;
            if (!members[member].shares_name || !is_fact_in_world(world, name)) {
                return true;
            }
        }
    }
    if (strcmp(name, "id") == 0) {
        return true;
    }
    const char *fact = strncmp(name, "facts.", strlen("facts.")) ? name : name + strlen("facts.");
    if (cw_names_find(seen, fact) != CW_NONE) {
        return true;
    }
    if (is_fact_in_world(world, fact)) {
        cw_names_add(seen, fact);
        selected->facts[selected->fact_count++] = fact;
        return true;
    }
    // Any name is accepted while the world has no brain to check it against.
    return cw_world_brain_count(world) == 0 || fail_unknown_field(world, fact, error);
}

bool cw_read_selection(cw_call *call, cw_selection *selected, cw_error *error) {
    const cJSON *fields = cw_param_of(call, "fields");
    if (!fields) {
        *selected = (cw_selection){.members = ~(uint32_t)PLAN};
        return true;
    }
    *selected = (cw_selection){.facts = CW_NEW(call->arena, const char *, cw_json_count(fields))};
    cw_names seen = {0};
    size_t index = 0;
    const cJSON *field = fields->child;
    while (field && select_field(call->world->world, field->valuestring, selected, &seen, error)) {
        field = field->next;
        index++;
    }
    cw_names_free(&seen);
    return !field || cw_fail_within(error, "fields[%zu]", index);
}

static void put_some_facts(cw_call *call, const cw_brain *brain, cw_handle agent,
                           const cw_selection *selected) {
    cw_put_object(call->result, "facts");
    for (size_t index = 0; index < selected->fact_count; index++) {
        const cw_fact *fact = cw_readable_fact(brain, selected->facts[index]);
        const cw_collection *collection =
            fact ? NULL : cw_own_collection(brain, selected->facts[index]);
        if (fact) {
            put_fact(call, brain, agent, (uint32_t)(fact - brain->facts));
        } else if (collection) {
            put_collection(call, agent, collection);
        }
    }
    cw_write_end_object(call->result);
}

void cw_put_agent(cw_call *call, cw_handle agent, const cw_selection *selected) {
    const cw_brain *brain = cw_agent_brain(call->world->world, agent);
    cw_write_key(call->result, "id");
    cw_write_id(call->result, cw_agent_id(call->world->world, agent));
    if (selected->fact_count && !(selected->members & ALL_FACTS)) {
        put_some_facts(call, brain, agent, selected);
    }
    for (size_t member = 0; member < CW_COUNT_OF(members); member++) {
        if (selected->members & (1U << member) &&
            (!members[member].applies || members[member].applies(brain)) &&
            (!members[member].needs_level || cw_world_level(call->world->world))) {
            cw_write_key(call->result, members[member].name);
            members[member].write(call, brain, agent);
        }
    }
}
