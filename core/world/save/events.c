// The events that wait for the next tick, in the world's stream.
#include "world/save/sections.h"
#include "world/store/worker.h"

#include <string.h>

static cw_arena *arena_of(const cw_codec *codec) {
    return &codec->world->request_worker->kept;
}

// A text that was read points into the stream, which the event outlives.
static const char *keep(cw_codec *codec, const char *text) {
    return codec->reading && text ? cw_arena_text(arena_of(codec), text, strlen(text)) : text;
}

// One function for each type of field in world/api/event_kinds.h. They work on a copy of the event,
// and write through its pointers only when reading.

static void code_text(cw_codec *codec, const char **text) {
    *text = keep(codec, cw_code_text(codec, *text));
}

static void code_nullable_text(cw_codec *codec, const char **text) {
    if (cw_code_bool(codec, *text != NULL)) {
        code_text(codec, text);
    }
}

static void code_optional_text(cw_codec *codec, const char **text) {
    code_nullable_text(codec, text);
}

static void code_number(cw_codec *codec, double *number) {
    *number = cw_code_real(codec, *number);
}

static void code_run(cw_codec *codec, cw_run *run) {
    run->epoch = codec->hashing ? run->epoch : cw_code_bits(codec, run->epoch);
    run->agent = cw_code_number(codec, run->agent, codec->world->directory.last_serial);
    run->number = (uint32_t)cw_code_number(codec, run->number, UINT32_MAX);
}

static void code_result(cw_codec *codec, cw_result *result) {
    *result = (cw_result)(CW_DONE + cw_code_number(codec, *result - CW_DONE, CW_TIMEOUT - CW_DONE));
}

static void code_boolean(cw_codec *codec, bool *value) {
    *value = cw_code_bool(codec, *value);
}

static void code_plan_status(cw_codec *codec, cw_plan_status *status) {
    *status = (cw_plan_status)cw_code_number(codec, *status, CW_PLAN_BUDGET);
}

static void code_names(cw_codec *codec, const char *const **names, uint32_t *count) {
    *count = (uint32_t)cw_code_count(codec, *count);
    if (!codec->reading) {
        for (uint32_t index = 0; index < *count; index++) {
            cw_code_text(codec, (*names)[index]);
        }
        return;
    }
    const char **read = CW_NEW(arena_of(codec), const char *, *count);
    for (uint32_t index = 0; index < *count; index++) {
        code_text(codec, &read[index]);
    }
    *names = read;
}

static void code_external(cw_codec *codec, cw_external_value *value) {
    *value = cw_code_external(codec, *value);
    if (value->kind == CW_EXTERNAL_TEXT) {
        value->text = keep(codec, value->text);
    }
}

static void code_optional_id(cw_codec *codec, cw_external_value *id) {
    code_external(codec, id);
}

static void code_vec3(cw_codec *codec, cw_vec3 *vector) {
    *vector = cw_code_vector(codec, *vector);
}

static void code_optional_vec3(cw_codec *codec, bool *present, cw_vec3 *vector) {
    *present = cw_code_bool(codec, *present);
    if (*present) {
        code_vec3(codec, vector);
    }
}

static void code_optional_fields(cw_codec *codec, cw_fields *fields) {
    fields->count = (uint32_t)cw_code_count(codec, fields->count);
    cw_field *read = NULL;
    if (codec->reading) {
        fields->items = read = CW_NEW(arena_of(codec), cw_field, fields->count);
    }
    for (uint32_t index = 0; index < fields->count; index++) {
        cw_field field = fields->items[index];
        code_text(codec, &field.name);
        code_external(codec, &field.value);
        if (read) {
            read[index] = field;
        }
    }
}

// Only events that are never saved have these.
static void code_optional_field_lists(cw_codec *codec, const cw_fields **lists,
                                      const uint32_t *count) {
    (void)lists;
    (void)count;
    cw_codec_require(codec, false);
}

static bool has_format(const cw_codec *codec, uint32_t format) {
    return format != CW_NEVER_SAVED && codec->version >= format;
}

#define CODE_FIELD(key, type, format, description, ...)                                            \
    if (has_format(codec, format)) {                                                               \
        code_##type(codec, __VA_ARGS__);                                                           \
    }
#define DEFINE_CODER(kind, name, format, description, ...)                                         \
    static void code_##kind(cw_codec *codec, cw_event *event) {                                    \
        __VA_ARGS__                                                                                \
    }
CW_EVENTS(DEFINE_CODER, CODE_FIELD)

#define LIST_CODER(kind, name, format, ...) {format, code_##kind},
static const struct {
    uint32_t format;
    void (*code_fields)(cw_codec *codec, cw_event *event);
} coders[] = {CW_EVENTS(LIST_CODER, CW_IGNORE_FIELD)};

static cw_event code_event(cw_codec *codec, cw_event event) {
    event.kind = (cw_event_kind)cw_code_number(codec, event.kind, CW_EVENT_KINDS - 1);
    event.agent = cw_code_id(codec, event.agent);
    event.agent.text = keep(codec, event.agent.text);
    bool can_be_saved = has_format(codec, coders[event.kind].format);
    assert(can_be_saved || codec->reading);
    if (cw_codec_require(codec, can_be_saved)) {
        coders[event.kind].code_fields(codec, &event);
    }
    return event;
}

void cw_code_pending_events(cw_codec *codec) {
    cw_worker *worker = codec->world->request_worker;
    size_t count = cw_code_count(codec, worker->events.count);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        if (codec->reading) {
            cw_event *event = CW_NEW(&worker->kept, cw_event, 1);
            *event = code_event(codec, *event);
            CW_PUSH(worker->events, (cw_post){0, event});
        } else {
            code_event(codec, *(const cw_event *)worker->events.items[index].item);
        }
    }
}
