// world.step. A session runs one tick a turn, so that others are served between ticks.
#include "session/session_state.h"
#include "wire/values.h"

// NULL when, since the last tick, the world was deleted, resumed or taken by another game.
static cw_hosted *steppable_world(const cw_service *service, const cw_session *session,
                                  const cw_stepping *step, cw_error *error) {
    for (size_t i = 0; i < service->worlds.count; i++) {
        cw_hosted *world = service->worlds.items[i];
        if (world->serial != step->world) {
            continue;
        }
        if (cw_session_is_fenced(session, world)) {
            cw_fail(error, CW_FENCED, "another connection has attached to world '%s'", world->name);
        } else if (!world->manual && !world->paused) {
            cw_fail(error, CW_WRONG_STATE, "world '%s' runs in real time; pause it to step it",
                    world->name);
        } else {
            return world;
        }
        return NULL;
    }
    cw_fail(error, CW_NOT_FOUND, "the world was deleted");
    return NULL;
}

static void end_step(cw_stepping *step, cw_writer *result) {
    step->world = 0;
    cw_write_end_array(result);
    cw_put_integer(result, "tick", step->tick);
    cw_put_integer(result, "stepped", step->stepped);
}

bool cw_step_advance(cw_service *service, cw_session *session, cw_stepping *step, cw_writer *result,
                     cw_error *error) {
    cw_hosted *world = steppable_world(service, session, step, error);
    if (!world || (step->wanted && !cw_service_tick(service, world, step->events, error))) {
        end_step(step, result); // the ticks so far have happened, so they are reported
        return step->stepped > 0;
    }
    world->usage.used_at = cw_service_now(service);
    step->stepped += step->wanted > 0;
    step->tick = cw_world_tick(world->world);
    if (step->events && step->wanted) {
        size_t count = 0;
        const cw_event *const *events = cw_world_events(world->world, &count);
        for (size_t i = 0; i < count; i++) {
            cw_write_event(result, events[i], step->tick);
        }
    }
    if (step->stepped == step->wanted ||
        result->length - step->start >= service->options.limits.reply_bytes) {
        end_step(step, result);
    }
    if (session) {
        session->ticked = true;
    }
    return true;
}

static bool step_world(cw_call *call, cw_error *error) {
    cw_session *session = call->session;
    cw_stepping step = {.world = call->world->serial, .wanted = 1, .events = true};
    if (!cw_json_get_integer(call->params, "ticks", 0, INT64_MAX, &step.wanted, error) ||
        !cw_json_get_bool(call->params, "events", &step.events, error)) {
        return false;
    }
    if (!CW_WITHIN_LIMIT(&call->service->options.limits, step_ticks, step.wanted, "ticks", error)) {
        return cw_fail_within(error, "ticks");
    }
    cw_put_array(call->result, "events");
    step.start = call->result->length;
    if (session) {
        step.events = step.events && !session->answer.silent;
        session->step = step;
        return session->ticked ||
               cw_step_advance(call->service, session, &session->step, call->result, error);
    }
    bool succeeded = true;
    while (step.world) {
        succeeded = cw_step_advance(call->service, NULL, &step, call->result, error);
    }
    return succeeded;
}

const cw_rpc_method cw_method_world_step = {
    .name = "world.step",
    .description = "Runs ticks of a manual or paused world. Others are served between them. It "
                   "stops early, at a tick's end, if its reply is full.",
    .handler = step_world,
    .access = CW_ACTS,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM, {"ticks", CW_IS_INTEGER, "How many.", .fallback = "1"},
                        {"events", CW_IS_BOOL, "Whether to list the events.", .fallback = "true"}),
    .result = CW_PARAMS({"tick", CW_IS_INTEGER, "The last tick run.", .required = true},
                        {"stepped", CW_IS_INTEGER, "The ticks that were run.", .required = true},
                        {"events", CW_IS_ARRAY, "Their events, in order.", .required = true,
                         .items = CW_IS_OBJECT, .component = "event"}),
};
