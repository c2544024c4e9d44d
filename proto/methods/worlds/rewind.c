// world.rewind: a copy of a world as it was at a recent tick. The host replays it on a background
// thread. The copy's log must replay without the original, so it gets a save of the result.
#include "methods/common/lookup.h"
#include "methods/handlers.h"
#include "methods/worlds/save_file.h"
#include "methods/worlds/worlds.h"
#include "scenario/timeline.h"
#include "world/api/costs.h"

#include <inttypes.h>

typedef struct {
    const cw_service *root;
    cw_rewind *rewind;
    cw_saved past;  // has no world after a failure, or once that is taken
    cw_writer save; // if the host keeps logs
    cw_error error;
} rewind_job;

static bool write_save(rewind_job *job, const cw_hosted *hosted) {
    cw_save_draft draft = cw_save_begin(hosted, NULL);
    return CW_WITHIN_LIMIT(&job->root->options.limits, save_bytes, cw_save_pack(&draft, &job->save),
                           "bytes in the copy's save", &job->error);
}

static void run_job(void *state, const atomic_bool *cancelled) {
    rewind_job *job = state;
    const cw_service_options *own = &job->root->options;
    cw_service *scratch = cw_service_create(&(cw_service_options){
        .methods = own->methods, .limits = own->limits, .world_options = own->world_options});
    if (!(cancelled && *cancelled) && own->host.play_rewind(job->rewind, scratch, &job->error) &&
        (!own->host.take_save || write_save(job, scratch->worlds.items[0]))) {
        cw_hosted *hosted = scratch->worlds.items[0];
        job->past = (cw_saved){hosted->world, hosted->timeline, .manual = hosted->manual};
        hosted->world = NULL;
        hosted->timeline = NULL;
    }
    cw_service_destroy(scratch);
}

static void destroy_job(void *state) {
    rewind_job *job = state;
    job->root->options.host.close_rewind(job->rewind);
    cw_timeline_destroy(job->past.timeline);
    cw_world_destroy(job->past.world);
    cw_writer_free(&job->save);
    free(job);
}

static bool check_tick(const cw_call *call, const cw_hosted *world, int64_t tick, cw_error *error) {
    if (world->rewind.seconds <= 0) {
        cw_fail(error, CW_WRONG_STATE, "world '%s' keeps no past: give it 'rewind_seconds'",
                world->name);
        return cw_fail_within(error, "world");
    }
    int64_t now = cw_world_tick(world->world);
    int64_t first =
        cw_rewind_start(&world->rewind, now, cw_world_get_settings(world->world)->tick_rate);
    if (tick >= first && tick <= now) {
        return true;
    }
    cw_put_integer(call->error_data, "rewind_from", first);
    cw_put_integer(call->error_data, "tick", now);
    cw_fail(error, CW_WRONG_STATE,
            "world '%s' can be rewound to ticks %" PRId64 " to %" PRId64 ", not to %" PRId64,
            world->name, first, now, tick);
    return cw_fail_within(error, "tick");
}

static rewind_job *begin_job(const cw_call *call, cw_error *error) {
    cw_service *service = call->service;
    const cw_hosted *world = cw_service_world(service, cw_world_param(call), error);
    if (!world) {
        cw_fail_within(error, "world");
        return NULL;
    }
    int64_t tick = 0;
    // The copy, and the stream that it is read from.
    uint64_t bytes = 2 * cw_world_bytes_of_agents(world->world);
    if (!cw_json_get_integer(call->params, "tick", 0, CW_JSON_MAX_INTEGER, &tick, error) ||
        !check_tick(call, world, tick, error) ||
        !cw_service_reserve_memory(service, CW_MEMORY_LASTING, bytes, "this copy", error)) {
        return NULL;
    }
    rewind_job *job = cw_allocate(1, sizeof *job);
    job->root = service->root;
    job->rewind = service->options.host.open_rewind(service->options.host.user, world, tick);
    return job;
}

static bool check_copy(const cw_call *call, double *expire_after, cw_error *error) {
    if (!cw_service_check_new_world(call->service, cw_text_param(call, "as"), error)) {
        error->path[0] = '\0';
        return cw_fail_within(error, "as");
    }
    return cw_read_expire_after(call, expire_after, error);
}

static bool prepare_rewind(cw_call *call, cw_error *error) {
    double expire_after = 0;
    rewind_job *job = check_copy(call, &expire_after, error) ? begin_job(call, error) : NULL;
    return job && cw_call_defer(
                      call, (cw_work){.state = job, .run = run_job, .destroy = destroy_job}, error);
}

static bool take_result(cw_service *service, rewind_job *job, cw_saved *past, cw_error *error) {
    const cw_service_host *host = &service->options.host;
    if (!job->past.world) {
        *error = job->error;
        return false;
    }
    if (host->take_save && !host->take_save(host->user, &job->save, error)) {
        return false;
    }
    *past = job->past;
    job->past = (cw_saved){0};
    cw_world_set_epoch(past->world, cw_service_world_options(service).epoch);
    return true;
}

// Inside a batch, where no tick may pass.
static bool rewind_in_place(const cw_call *call, cw_saved *past, cw_error *error) {
    rewind_job *job = begin_job(call, error);
    if (!job) {
        return false;
    }
    run_job(job, NULL);
    bool taken = take_result(call->service, job, past, error);
    destroy_job(job);
    return taken;
}

static bool read_from_log(cw_service *service, cw_saved *past, cw_error *error) {
    const cw_service_host *host = &service->options.host;
    if (!host->read_save) {
        return cw_fail(error, CW_WRONG_STATE, "only a daemon keeps its worlds' past");
    }
    cw_writer save = {0};
    bool read = host->read_save(host->user, "of a rewind", &save, error) &&
                cw_save_unpack(service, save.bytes, save.length, past, error);
    cw_writer_free(&save);
    return read;
}

static bool find_past(const cw_call *call, cw_saved *past, cw_error *error) {
    if (call->prepared) {
        return take_result(call->service, call->prepared, past, error);
    }
    return call->service->options.host.open_rewind ? rewind_in_place(call, past, error)
                                                   : read_from_log(call->service, past, error);
}

static bool world_rewind(cw_call *call, cw_error *error) {
    double expire_after = 0;
    cw_saved past = {0};
    if (!check_copy(call, &expire_after, error) || !find_past(call, &past, error)) {
        return false;
    }
    cw_hosted *hosted = cw_service_add_world(call->service, cw_text_param(call, "as"), past.world,
                                             past.manual, true);
    cw_timeline_attach(hosted, past.timeline);
    hosted->usage.expire_after = expire_after;
    call->audit_detail = cw_world_param(call);
    cw_put_world(call, hosted);
    return true;
}

static void hold_both(const cJSON *params, cw_hold_set *holds) {
    const char *copy = cJSON_GetStringValue(cw_json_member(params, "as"));
    cw_hold_named_world(params, holds);
    if (copy) {
        CW_PUSH(holds->worlds, copy);
    }
}

const cw_rpc_method cw_method_world_rewind = {
    .name = "world.rewind",
    .description = "Makes a paused copy of a world as it was at a recent tick. The world goes on.",
    .handler = world_rewind,
    .prepare = prepare_rewind,
    .holds = hold_both,
    .access = CW_WRITES,
    .creates_world = true,
    .new_world_param = "as",
    .params = CW_PARAMS(
        CW_WORLD_PARAM,
        {"tick", CW_IS_INTEGER, "From the world's `rewind_from` to its `tick`.", .required = true},
        {"as", CW_IS_TEXT, "The copy's name.", .required = true}, CW_EXPIRE_AFTER_PARAM),
    .result = CW_PARAMS(CW_WORLD_RESULTS),
};
