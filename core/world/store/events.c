#include "world/store/events.h"

#include "world/api/agents.h"

#include <string.h>

const char *cw_event_kind_name(cw_event_kind kind) {
    static const char *const names[CW_EVENT_KINDS] = {"action.start", "action.end",  "plan",
                                                      "plan.failed",  "goal.done",   "state",
                                                      "emit",         "chain.capped"};
    return names[kind];
}

const char *cw_result_name(cw_result result) {
    static const char *const names[] = {"done", "failed", "cancelled", "timeout"};
    return names[result - CW_DONE];
}

cw_datum cw_datum_kept(const cw_world *world, cw_arena *arena, cw_type type, cw_value value) {
    cw_datum datum = cw_world_datum(world, type, value);
    if (type.kind == CW_AGENT && datum.kind == CW_DATUM_TEXT) {
        datum.text = cw_arena_text(arena, datum.text, strlen(datum.text));
    }
    return datum;
}

cw_id cw_id_kept(const cw_world *world, cw_arena *arena, cw_handle agent) {
    cw_id id = cw_agent_id(world, agent);
    if (id.text) {
        id.text = cw_arena_text(arena, id.text, strlen(id.text));
    }
    return id;
}

// Requests keep their own order. In a tick, what follows an agent's start stays after it.
static uint64_t key_of(const cw_mind *mind) {
    if (mind->stage == CW_STAGE_REQUEST) {
        return 0;
    }
    const cw_action_columns *actions = mind->block->actions;
    bool started = actions && actions->started[mind->lane] == mind->world->tick;
    return cw_mind_key(mind, started ? CW_STAGE_START : mind->stage);
}

cw_event *cw_announce(cw_mind *mind, cw_event_kind kind, const char *name) {
    if (!cw_is_heard(mind)) {
        return NULL;
    }
    cw_event *event = CW_NEW(&mind->kept, cw_event, 1);
    event->kind = kind;
    event->agent = cw_id_kept(mind->world, &mind->kept, mind->scope.self);
    event->name = name;
    CW_PUSH(mind->events, (cw_post){key_of(mind), event});
    return event;
}

void cw_announce_emit(cw_mind *mind, const cw_statement *emit) {
    cw_event *event = cw_announce(mind, CW_EVENT_EMIT, emit->name);
    cw_field *fields = event ? CW_NEW(&mind->kept, cw_field, emit->argument_count) : NULL;
    for (uint32_t index = 0; index < emit->argument_count; index++) {
        // Evaluated even unheard: it may draw, and listening must not change the run.
        const cw_argument *argument = &emit->arguments[index];
        cw_value value = cw_evaluate(argument->value, &mind->scope);
        if (fields) {
            fields[index] = (cw_field){argument->name, cw_datum_kept(mind->world, &mind->kept,
                                                                     argument->value->type, value)};
        }
    }
    if (event) {
        event->data = (cw_fields){fields, emit->argument_count};
    }
}
