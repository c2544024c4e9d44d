// Writes events as world/api/event_kinds.h describes them. Events are most of what the daemon
// writes, so their keys are literals rather than escaped texts.
#include "wire/values.h"

typedef struct {
    const char *bytes;
    size_t length;
} literal;

#define KEY(key) ((literal){",\"" key "\":", sizeof(",\"" key "\":") - 1})
// Inlined, so that each key is copied with a constant length.
#define FIELD_WRITER __attribute__((always_inline)) static inline void

FIELD_WRITER write_key(cw_writer *writer, literal key) {
    cw_write_bytes(writer, key.bytes, key.length);
}

FIELD_WRITER write_text(cw_writer *writer, literal key, const char *const *text) {
    write_key(writer, key);
    cw_write_text(writer, *text);
}

FIELD_WRITER write_nullable_text(cw_writer *writer, literal key, const char *const *text) {
    write_text(writer, key, text);
}

FIELD_WRITER write_optional_text(cw_writer *writer, literal key, const char *const *text) {
    if (*text) {
        write_text(writer, key, text);
    }
}

FIELD_WRITER write_number(cw_writer *writer, literal key, const double *number) {
    write_key(writer, key);
    cw_write_number(writer, *number);
}

FIELD_WRITER write_boolean(cw_writer *writer, literal key, const bool *value) {
    write_key(writer, key);
    cw_write_bool(writer, *value);
}

FIELD_WRITER write_run(cw_writer *writer, literal key, const cw_run *run) {
    write_key(writer, key);
    cw_write_run(writer, *run);
}

FIELD_WRITER write_result(cw_writer *writer, literal key, const cw_result *result) {
    write_key(writer, key);
    cw_write_text(writer, cw_result_name(*result));
}

FIELD_WRITER write_plan_status(cw_writer *writer, literal key, const cw_plan_status *status) {
    write_key(writer, key);
    cw_write_text(writer, cw_plan_status_text(*status));
}

FIELD_WRITER write_names(cw_writer *writer, literal key, const char *const *const *names,
                         const uint32_t *count) {
    write_key(writer, key);
    cw_write_begin_array(writer);
    for (uint32_t i = 0; i < *count; i++) {
        cw_write_text(writer, (*names)[i]);
    }
    cw_write_end_array(writer);
}

FIELD_WRITER write_optional_id(cw_writer *writer, literal key, const cw_external_value *id) {
    if (id->kind != CW_EXTERNAL_NULL) {
        write_key(writer, key);
        cw_write_external(writer, *id);
    }
}

FIELD_WRITER write_vec3(cw_writer *writer, literal key, const cw_vec3 *vector) {
    write_key(writer, key);
    cw_write_vec3(writer, *vector);
}

FIELD_WRITER write_optional_vec3(cw_writer *writer, literal key, const bool *present,
                                 const cw_vec3 *vector) {
    if (*present) {
        write_vec3(writer, key, vector);
    }
}

FIELD_WRITER write_optional_fields(cw_writer *writer, literal key, const cw_fields *fields) {
    if (fields->count) {
        write_key(writer, key);
        cw_write_fields(writer, *fields);
    }
}

FIELD_WRITER write_optional_field_lists(cw_writer *writer, literal key,
                                        const cw_fields *const *lists, const uint32_t *count) {
    if (*lists) {
        write_key(writer, key);
        cw_write_begin_array(writer);
        for (uint32_t i = 0; i < *count; i++) {
            cw_write_fields(writer, (*lists)[i]);
        }
        cw_write_end_array(writer);
    }
}

#define WRITE_FIELD(key, type, format, description, ...)                                           \
    write_##type(writer, KEY(key), __VA_ARGS__);
#define WRITE_EVENT(kind, name, format, description, ...)                                          \
    case CW_EVENT_##kind:                                                                          \
        __VA_ARGS__ break;

void cw_write_event(cw_writer *writer, const cw_event *event, int64_t tick) {
    static const char opening[] = "{\"type\":\"";
    const char *type = cw_event_kind_name(event->kind);
    cw_write_raw(writer, opening, sizeof opening - 1);
    cw_write_bytes(writer, type, strlen(type));
    CW_WRITE_LITERAL(writer, "\",\"tick\":");
    cw_write_integer(writer, tick);
    write_key(writer, KEY("agent"));
    cw_write_id(writer, event->agent);
    switch (event->kind) {
        CW_EVENTS(WRITE_EVENT, WRITE_FIELD)
    case CW_EVENT_KINDS:
        CW_UNREACHABLE();
    }
    cw_write_end_object(writer);
}
