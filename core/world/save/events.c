// The events that wait for the next tick, in the world's stream.
#include "world/save/sections.h"
#include "world/store/worker.h"

#include <string.h>

static const char *keep(cw_codec *codec, const char *text) {
    return codec->reading && text
               ? cw_arena_text(&codec->world->request_worker->kept, text, strlen(text))
               : text;
}

static const char *code_name(cw_codec *codec, const char *name) {
    return keep(codec, cw_code_text(codec, name));
}

static void code_fields(cw_codec *codec, cw_fields *fields) {
    fields->count = (uint32_t)cw_code_count(codec, fields->count);
    if (codec->reading) {
        fields->items = CW_NEW(&codec->world->request_worker->kept, cw_field, fields->count);
    }
    for (uint32_t index = 0; index < fields->count; index++) {
        cw_field *field = (cw_field *)&fields->items[index];
        field->name = code_name(codec, field->name);
        field->value = cw_code_external(codec, field->value);
        if (field->value.kind == CW_EXTERNAL_TEXT) {
            field->value.text = keep(codec, field->value.text);
        }
    }
}

static void code_trail(cw_codec *codec, cw_event *event) {
    event->trail.count = (uint32_t)cw_code_count(codec, event->trail.count);
    const char **states = (const char **)event->trail.states;
    if (codec->reading) {
        states = CW_NEW(&codec->world->request_worker->kept, const char *, event->trail.count);
    }
    for (uint32_t index = 0; index < event->trail.count; index++) {
        states[index] = code_name(codec, states[index]);
    }
    event->trail.states = states;
}

static void code_end(cw_codec *codec, cw_event *event) {
    cw_run *run = &event->action.run;
    run->epoch = codec->hashing ? run->epoch : cw_code_bits(codec, run->epoch);
    run->agent = cw_code_number(codec, run->agent, codec->world->directory.last_serial);
    run->number = (uint32_t)cw_code_number(codec, run->number, UINT32_MAX);
    event->action.result =
        (cw_result)(CW_DONE +
                    cw_code_number(codec, event->action.result - CW_DONE, CW_TIMEOUT - CW_DONE));
}

static void code_event(cw_codec *codec, cw_event *event) {
    event->kind = (cw_event_kind)cw_code_number(codec, event->kind, CW_EVENT_KINDS - 1);
    event->agent = cw_code_id(codec, event->agent);
    event->agent.text = keep(codec, event->agent.text);
    event->name = code_name(codec, event->name);
    if (event->kind == CW_EVENT_ACTION_END) {
        code_end(codec, event);
    } else if (event->kind == CW_EVENT_STATE) {
        if (cw_code_bool(codec, event->state.from != NULL)) {
            event->state.from = code_name(codec, event->state.from);
        }
        event->state.to = code_name(codec, event->state.to);
        event->state.cause = code_name(codec, event->state.cause);
    } else if (event->kind == CW_EVENT_EMIT) {
        code_fields(codec, &event->data);
    } else if (event->kind == CW_EVENT_CHAIN_CAPPED) {
        code_trail(codec, event);
    } else {
        // No request starts an action or finds a plan.
        cw_codec_require(codec, event->kind == CW_EVENT_GOAL_DONE);
    }
}

void cw_code_pending_events(cw_codec *codec) {
    cw_worker *worker = codec->world->request_worker;
    size_t count = cw_code_count(codec, worker->events.count);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        if (codec->reading) {
            CW_PUSH(worker->events, (cw_post){0, CW_NEW(&worker->kept, cw_event, 1)});
        }
        code_event(codec, worker->events.items[index].item);
    }
}
