// Compiles a state machine.
#include "reader/reader.h"

#include <string.h>

static uint32_t read_state_name(const cw_place *place, const cJSON *json) {
    uint32_t state = json ? cw_names_find(place->states, json->valuestring) : CW_NONE;
    if (json && state == CW_NONE) {
        cw_refuse_unknown(place->reader->document, json, "state", json->valuestring, place->states);
    }
    return state;
}

static uint32_t read_destination(const cw_place *place, const cJSON *json) {
    return json && strcmp(json->valuestring, "remain") != 0 ? read_state_name(place, json)
                                                            : CW_NONE;
}

// Statements that run as the state changes.
static cw_statements read_hook(const cw_place *place, const cJSON *object, const char *key) {
    cw_place hook = *place;
    hook.may |= CW_MAY_READ_TRANSITION;
    return cw_read_statements(&hook, cw_json_member(object, key));
}

static void read_internal(cw_reader *reader, const cJSON *json) {
    for (const char *const *key = CW_KEYS("to", "else", "interrupt"); *key; key++) {
        if (cw_json_member(json, *key)) {
            cw_refuse(reader->document, cw_json_member(json, *key),
                      "an internal transition stays in its state, so it has no '%s'", *key);
        }
    }
}

static void read_transition(cw_place *place, const cJSON *json, cw_transition *transition) {
    cw_reader *reader = place->reader;
    const cJSON *name = cw_json_member(json, "name");
    if (name && cw_check_name(reader->document, name, name->valuestring)) {
        transition->name = cw_keep_text(reader, name->valuestring);
        transition->text = cw_add_text(reader, name->valuestring);
    }
    const cJSON *to = cw_json_member(json, "to");
    const cJSON *otherwise = cw_json_member(json, "else");
    transition->internal = cw_member_bool(json, "internal", false);
    transition->waits = !cw_member_bool(json, "interrupt", true);
    if (transition->internal) {
        read_internal(reader, json);
    } else if (!to && !otherwise && !cw_node_of(json)->pruned) {
        cw_refuse(reader->document, json, "missing key 'to'");
    }
    transition->on = cw_read_events(reader, cw_json_member(json, "on"));
    transition->when = cw_read_condition(place, json, "when");
    transition->to = read_destination(place, to);
    transition->otherwise = read_destination(place, otherwise);
    transition->then = read_hook(place, json, "then");
}

static cw_transitions read_transitions(cw_place *place, const cJSON *list) {
    cw_transition *items = CW_NEW(&place->reader->brain->arena, cw_transition, cw_json_count(list));
    uint32_t count = 0;
    const cJSON *json = NULL;
    cJSON_ArrayForEach (json, list) {
        read_transition(place, json, &items[count++]);
    }
    return (cw_transitions){items, count};
}

static bool picks_last(const cJSON *json, bool absent) {
    const char *pick = cw_member_text(json, "pick");
    return pick ? strcmp(pick, "last") == 0 : absent;
}

static cw_final read_final(cw_reader *reader, const cJSON *json) {
    cw_final final = (cw_final)cw_member_choice(json, "final", CW_KEYS("", "done", "failed"));
    for (const char *const *key = CW_KEYS("run", "next", "on_think", "transitions");
         final != CW_NOT_FINAL && *key; key++) {
        const cJSON *member = cw_json_member(json, *key);
        // An included state may have a `next` that this brain cannot take away.
        if (member && !cw_node_of(member)->included) {
            cw_refuse(reader->document, member,
                      "a final state ends its machine at once, so it has no '%s'", *key);
        }
    }
    return final;
}

static void read_state(cw_place *place, const cJSON *json, cw_state *state) {
    cw_reader *reader = place->reader;
    if (strcmp(json->string, "remain") == 0) {
        cw_refuse(reader->document, json,
                  "a state cannot be called 'remain', which means no change");
    }
    state->name = cw_keep_text(reader, json->string);
    state->text = cw_add_text(reader, json->string);
    state->run = cw_read_task_name(reader, cw_json_member(json, "run"));
    state->final = read_final(reader, json);
    state->run = state->final == CW_NOT_FINAL ? state->run : CW_NONE;
    state->params = cw_read_params(place, cw_json_member(json, "params"), true,
                                   reader->brain->outer_value_count);
    state->next = read_destination(place, cw_json_member(json, "next"));
    state->on_enter = read_hook(place, json, "on_enter");
    state->on_think = cw_read_statements(place, cw_json_member(json, "on_think"));
    state->on_leave = read_hook(place, json, "on_leave");
    state->transitions = read_transitions(place, cw_json_member(json, "transitions"));
}

static void read_clockwork(cw_reader *reader, const cJSON *json, cw_machine *machine) {
    cw_place place = {.reader = reader, .flags = CW_ALLOW_RANDOM};
    machine->per_tick = (uint32_t)cw_member_number(json, "per_tick", 0);
    machine->list = cw_read_condition(&place, json, "list");
    if (machine->list && !machine->per_tick && !cw_node_of(json)->pruned) {
        cw_refuse(reader->document, cw_json_member(json, "list"),
                  "only a machine with 'per_tick' has a 'list'");
    }
}

static bool any_waits(cw_transitions transitions) {
    for (uint32_t index = 0; index < transitions.count; index++) {
        if (transitions.items[index].waits) {
            return true;
        }
    }
    return false;
}

// The agent is in one state at a time, so the states' params share their outer values.
static void study_states(cw_brain *brain, cw_machine *machine) {
    uint32_t most_params = 0;
    machine->has_waiting_transitions = any_waits(machine->any);
    for (uint32_t index = 0; index < machine->state_count; index++) {
        const cw_state *state = &machine->states[index];
        machine->has_waiting_transitions |= any_waits(state->transitions);
        most_params = state->params.count > most_params ? state->params.count : most_params;
    }
    brain->outer_value_count += most_params;
}

static void compile_machine(cw_reader *reader, const cJSON *json, void *compiled) {
    cw_machine *machine = compiled;
    const cJSON *section = cw_json_member(json, "states");
    const cJSON *state = NULL;
    cw_names names = {0};
    cJSON_ArrayForEach (state, section) {
        cw_names_add(&names, state->string);
    }
    if (!names.count) {
        cw_refuse(reader->document, section, "a machine needs at least one state");
    }
    cw_place place = {.reader = reader,
                      .flags = CW_ALLOW_RANDOM | CW_ALLOW_GOTO,
                      .may = CW_MAY_READ_CONTEXT,
                      .states = &names};
    cw_state *states = CW_NEW(&reader->brain->arena, cw_state, cw_json_count(section));
    machine->states = states;
    bool pick_last = picks_last(json, false);
    cJSON_ArrayForEach (state, section) {
        states[machine->state_count].pick_last = picks_last(state, pick_last);
        read_state(&place, state, &states[machine->state_count++]);
    }
    const cJSON *initial = cw_json_member(json, "initial");
    machine->initial = initial ? read_state_name(&place, initial) : 0;
    machine->any = read_transitions(&place, cw_json_member(json, "any"));
    read_clockwork(reader, json, machine);
    machine->resumes = cw_member_bool(json, "resume", false);
    study_states(reader->brain, machine);
    cw_names_free(&names);
    uint32_t *branches = cw_make_branches(reader, machine->task, machine->state_count);
    for (uint32_t branch = 0; branch < machine->state_count; branch++) {
        branches[branch] = machine->states[branch].run;
    }
}

const cw_task_reader cw_machine_reader = {.compile = compile_machine, .branch_key = "states"};
