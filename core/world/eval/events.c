#include "world/eval/events.h"

#include "world/api/agents.h"

#include "world/store/channels.h"

#include <string.h>

const char *cw_event_kind_name(cw_event_kind kind) {
#define NAME(kind, name, ...) name,
    static const char *const names[] = {CW_EVENTS(NAME, CW_IGNORE_FIELD)};
    assert(kind < CW_EVENT_KINDS);
    return names[kind];
}

const char *cw_result_name(cw_result result) {
    static const char *const names[] = {"done", "failed", "cancelled", "timeout"};
    return names[result - CW_DONE];
}

cw_external_value cw_external_kept(const cw_world *world, cw_arena *arena, cw_type type,
                                   cw_value value) {
    cw_external_value external = cw_world_export(world, type, value);
    if (type.kind == CW_AGENT && external.kind == CW_EXTERNAL_TEXT) {
        external.text = cw_arena_text(arena, external.text, strlen(external.text));
    }
    return external;
}

cw_id cw_id_kept(const cw_world *world, cw_arena *arena, cw_handle agent) {
    cw_id id = cw_agent_id(world, agent);
    if (id.text) {
        id.text = cw_arena_text(arena, id.text, strlen(id.text));
    }
    return id;
}

// Requests keep their own order. In a tick, what follows an agent's start stays after it.
static uint64_t key_of(const cw_worker *worker) {
    if (worker->stage == CW_STAGE_REQUEST) {
        return 0;
    }
    bool started = false;
    CW_EACH_CHANNEL (channel, worker->block) {
        started |= worker->block->actions[channel].started[worker->lane] == worker->world->tick;
    }
    return cw_worker_key(worker, started ? CW_STAGE_START : worker->stage);
}

cw_event *cw_post_event(cw_worker *worker, cw_event_kind kind, const char *name) {
    bool counted = kind == CW_EVENT_EMIT && worker->world->published.listening_to_emits;
    if (!counted && !cw_is_heard(worker)) {
        return NULL;
    }
    cw_event *event = CW_NEW(&worker->kept, cw_event, 1);
    event->kind = kind;
    event->agent = cw_id_kept(worker->world, &worker->kept, worker->scope.self);
    event->name = name;
    CW_PUSH(worker->events, (cw_post){key_of(worker), event});
    return event;
}

cw_run cw_run_of(const cw_block *block, uint32_t lane, uint32_t channel) {
    return (cw_run){block->table->world->epochs.items[block->actions[channel].epoch[lane]],
                    block->serial[lane], cw_run_number(block, lane, channel)};
}

cw_event *cw_post_action_event(cw_worker *worker, cw_event_kind kind, uint32_t channel) {
    const cw_action *action = cw_action_on(worker->block, worker->lane, channel);
    cw_event *event = cw_post_event(worker, kind, action->name);
    if (event) {
        event->action.run = cw_run_of(worker->block, worker->lane, channel);
        event->action.channel = cw_channel_name(worker->brain, channel);
    }
    return event;
}

cw_fields cw_for_fields(const cw_world *world, cw_arena *arena, const cw_action *action,
                        const cw_value *values) {
    cw_field *fields = CW_NEW(arena, cw_field, action->name_count);
    for (uint32_t index = 0; index < action->name_count; index++) {
        const cw_for_name *name = &action->names[index];
        fields[index] = (cw_field){
            name->name, cw_external_kept(world, arena, name->value->type, values[index])};
    }
    return (cw_fields){fields, action->name_count};
}

void cw_post_emit(cw_worker *worker, const cw_statement *emit) {
    cw_event *event = cw_post_event(worker, CW_EVENT_EMIT, emit->name);
    cw_field *fields = event ? CW_NEW(&worker->kept, cw_field, emit->argument_count) : NULL;
    for (uint32_t index = 0; index < emit->argument_count; index++) {
        // Evaluated even unheard: it may draw, and listening must not change the run.
        const cw_argument *argument = &emit->arguments[index];
        cw_value value = cw_evaluate(argument->value, &worker->scope);
        if (fields) {
            event->numeric_data |= (uint64_t)cw_kind_is_numeric(argument->value->type.kind)
                                   << index;
            fields[index] =
                (cw_field){argument->name, cw_external_kept(worker->world, &worker->kept,
                                                            argument->value->type, value)};
        }
    }
    if (event) {
        event->data = (cw_fields){fields, emit->argument_count};
    }
}
