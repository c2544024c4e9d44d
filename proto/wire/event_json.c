// Events are most of what the daemon writes, so their keys are literals rather than escaped texts.
#include "wire/values.h"

#define KEY(writer, key) CW_WRITE_LITERAL(writer, ",\"" key "\":")

static void write_names(cw_writer *writer, const char *const *names, uint32_t count) {
    cw_write_begin_array(writer);
    for (uint32_t i = 0; i < count; i++) {
        cw_write_text(writer, names[i]);
    }
    cw_write_end_array(writer);
}

static void write_action(cw_writer *writer, const cw_event *event) {
    KEY(writer, "action");
    cw_write_text(writer, event->name);
    KEY(writer, "run");
    cw_write_run(writer, event->action.run);
    if (event->kind == CW_EVENT_ACTION_END) {
        KEY(writer, "result");
        cw_write_text(writer, cw_result_name(event->action.result));
        return;
    }
    if (event->action.target.kind != CW_EXTERNAL_NULL) {
        KEY(writer, "target");
        cw_write_external(writer, event->action.target);
    }
    if (event->action.has_position) {
        KEY(writer, "position");
        cw_write_vec3(writer, event->action.position);
    }
    if (event->action.params.count) {
        KEY(writer, "params");
        cw_write_fields(writer, event->action.params);
    }
}

static void write_goal(cw_writer *writer, const cw_event *event) {
    KEY(writer, "goal");
    cw_write_text(writer, event->name);
    if (event->kind == CW_EVENT_PLAN) {
        KEY(writer, "steps");
        write_names(writer, event->plan.names, event->plan.count);
        KEY(writer, "cost");
        cw_write_number(writer, event->plan.cost);
    } else if (event->kind == CW_EVENT_PLAN_FAILED) {
        KEY(writer, "status");
        cw_write_text(writer, cw_plan_status_text(event->plan.status));
        KEY(writer, "blocked_by");
        write_names(writer, event->plan.names, event->plan.count);
    }
}

static void write_machine(cw_writer *writer, const cw_event *event) {
    KEY(writer, "machine");
    cw_write_text(writer, event->name);
    if (event->kind == CW_EVENT_CHAIN_CAPPED) {
        KEY(writer, "trail");
        write_names(writer, event->trail.states, event->trail.count);
        return;
    }
    KEY(writer, "from");
    cw_write_text(writer, event->state.from);
    KEY(writer, "to");
    cw_write_text(writer, event->state.to);
    KEY(writer, "cause");
    cw_write_text(writer, event->state.cause);
}

static void write_emit(cw_writer *writer, const cw_event *event) {
    KEY(writer, "name");
    cw_write_text(writer, event->name);
    if (event->data.count) {
        KEY(writer, "data");
        cw_write_fields(writer, event->data);
    }
}

void cw_write_event(cw_writer *writer, const cw_event *event, int64_t tick) {
    static const char opening[] = "{\"type\":\"";
    const char *type = cw_event_kind_name(event->kind);
    cw_write_raw(writer, opening, sizeof opening - 1);
    cw_write_bytes(writer, type, strlen(type));
    CW_WRITE_LITERAL(writer, "\",\"tick\":");
    cw_write_integer(writer, tick);
    KEY(writer, "agent");
    cw_write_id(writer, event->agent);
    switch (event->kind) {
    case CW_EVENT_ACTION_START:
    case CW_EVENT_ACTION_END:
        write_action(writer, event);
        break;
    case CW_EVENT_PLAN:
    case CW_EVENT_PLAN_FAILED:
    case CW_EVENT_GOAL_DONE:
        write_goal(writer, event);
        break;
    case CW_EVENT_STATE:
    case CW_EVENT_CHAIN_CAPPED:
        write_machine(writer, event);
        break;
    case CW_EVENT_EMIT:
        write_emit(writer, event);
        break;
    case CW_EVENT_KINDS:
        break;
    }
    cw_write_end_object(writer);
}
