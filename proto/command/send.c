#include "command/send.h"

#include "command/changes.h"
#include "world/api/control.h"

#include <assert.h>

static const cw_brain *brain_at(const cw_world *world, size_t index) {
    size_t agents = 0;
    return cw_world_brain_at(world, index, &agents);
}

// NULL unless the game may send it: `done` and `failed` come from tasks alone.
static const cw_event_type *find_event(const cw_brain *brain, const char *name) {
    uint32_t event = cw_names_find(&brain->event_names, name);
    return event == CW_NONE || event < CW_BUILT_IN_EVENTS ? NULL : &brain->events[event];
}

bool cw_send_check_event(const cw_world *world, const char *name, cw_error *error) {
    for (size_t index = 0; index < cw_world_brain_count(world); index++) {
        if (find_event(brain_at(world, index), name)) {
            return true;
        }
    }
    cw_nearest nearest = {.wanted = name};
    for (size_t index = 0; index < cw_world_brain_count(world); index++) {
        const cw_brain *brain = brain_at(world, index);
        for (uint32_t event = CW_BUILT_IN_EVENTS; event < brain->event_count; event++) {
            cw_nearest_offer(&nearest, brain->events[event].name);
        }
    }
    cw_fail_unknown(error, CW_INVALID, "event", name, nearest.best);
    return cw_fail_within(error, "event");
}

static bool check_field(const cw_world *world, const char *name, const char *field,
                        cw_error *error) {
    cw_nearest nearest = {.wanted = field};
    for (size_t index = 0; index < cw_world_brain_count(world); index++) {
        const cw_event_type *event = find_event(brain_at(world, index), name);
        for (uint32_t number = 0; event && number < event->field_count; number++) {
            if (strcmp(event->fields[number].fact.name, field) == 0) {
                return true;
            }
            cw_nearest_offer(&nearest, event->fields[number].fact.name);
        }
    }
    cw_fail_unknown(error, CW_INVALID, "event field", field, nearest.best);
    return cw_fail_within(error, "data.%s", field);
}

bool cw_send_check_data(const cw_world *world, const char *name, const cJSON *data,
                        cw_error *error) {
    const cJSON *field = NULL;
    cJSON_ArrayForEach (field, data) {
        if (!check_field(world, name, field->string, error)) {
            return false;
        }
    }
    return true;
}

bool cw_send_read(cw_command_context context, const cw_brain *brain, const char *name,
                  const cJSON *data, cw_send_command *command, cw_error *error) {
    const cw_event_type *event = find_event(brain, name);
    *command = (cw_send_command){.brain = brain, .event = CW_NONE};
    if (!event) {
        return true;
    }
    command->fields = CW_NEW(context.arena, cw_value, event->field_count);
    for (uint32_t index = 0; index < event->field_count; index++) {
        const cw_fact *fact = &event->fields[index].fact;
        const cJSON *given = cw_json_member(data, fact->name);
        command->fields[index] = fact->initial;
        if (given && !cw_read_value(&context, given, fact, &command->fields[index], error)) {
            return cw_fail_within(error, "data.%s", fact->name);
        }
    }
    command->event = (uint32_t)(event - brain->events);
    return true;
}

bool cw_send_apply(cw_world *world, cw_handle agent, const cw_send_command *command) {
    assert(cw_agent_brain(world, agent) == command->brain);
    if (command->event == CW_NONE) {
        return false;
    }
    cw_agent_deliver(world, agent, command->event, command->fields);
    return true;
}
