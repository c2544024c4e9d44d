// world.save and world.load: as a string, or by name through the host's storage.
#include "methods/common/lookup.h"
#include "methods/handlers.h"
#include "methods/worlds/fleet.h"
#include "methods/worlds/save_file.h"
#include "methods/worlds/worlds.h"
#include "scenario/timeline.h"
#include "service/copies.h"
#include "wire/base64.h"

// What a world.load request needs besides the save itself.
enum { REQUEST_ROOM = 1024 };

static bool fail_without_storage(cw_error *error) {
    cw_fail(error, CW_WRONG_STATE,
            "named saves need a daemon that was started with --data or --store");
    return cw_fail_within(error, "name");
}

typedef struct {
    cw_service *root;
    char *name; // NULL for a save that is sent
    char *world;
    cw_grant *grant; // of the caller
    cw_save_draft draft;
    size_t bytes;
    cw_writer text; // the save in base 64, quoted
    bool saved;
    cw_error error;
} save_job;

static bool write_text(save_job *job, const cw_writer *save) {
    if (!CW_WITHIN_LIMIT(
            &job->root->options.limits, line_bytes, cw_base64_length(save->length) + REQUEST_ROOM,
            "bytes to load this save from a string (give it a 'name' instead)", &job->error)) {
        return false;
    }
    CW_WRITE_LITERAL(&job->text, "\"");
    cw_base64_encode(save->bytes, save->length, &job->text);
    CW_WRITE_LITERAL(&job->text, "\"");
    return true;
}

static bool check_owner(const cw_grant *grant, const char *name, const cw_writer *save,
                        cw_error *error) {
    return cw_save_is_for(grant, save->bytes, save->length) ||
           cw_fail(error, CW_FORBIDDEN, "the save '%s' is not of a world that this token may use",
                   name);
}

static bool may_replace(save_job *job) {
    if (cw_grant_has_all_worlds(job->grant)) {
        return true;
    }
    const cw_service_host *host = &job->root->options.host;
    cw_writer old = {0};
    bool may = host->read_save(host->user, job->name, &old, &job->error)
                   ? check_owner(job->grant, job->name, &old, &job->error)
                   : job->error.code == CW_NOT_FOUND;
    cw_writer_free(&old);
    return may;
}

static bool write_named(save_job *job, const cw_writer *save) {
    const cw_service_host *host = &job->root->options.host;
    if (may_replace(job) &&
        host->write_save(host->user, job->name, save->bytes, save->length, &job->error)) {
        return true;
    }
    job->error.path[0] = '\0';
    return cw_fail_within(&job->error, "name");
}

static void run_save(void *state, const atomic_bool *cancelled) {
    (void)cancelled; // a save that was asked for is kept, even if nobody waits to hear of it
    save_job *job = state;
    cw_writer save = {0};
    size_t size = cw_save_pack(&job->draft, &save);
    cw_service_free_copy(job->root, job->draft.copy);
    job->bytes = save.length;
    job->saved = CW_WITHIN_LIMIT(&job->root->options.limits, save_bytes, size, "bytes in the save",
                                 &job->error) &&
                 (job->name ? write_named : write_text)(job, &save);
    cw_writer_free(&save);
}

static bool finish_save(void *state, cw_writer *result, cw_error *error) {
    const save_job *job = state;
    if (!job->saved) {
        *error = job->error;
        return false;
    }
    cw_put_integer(result, "bytes", (int64_t)job->bytes);
    if (job->name) {
        cw_put_text(result, "name", job->name);
    } else {
        cw_write_key(result, "save");
        cw_write_bytes(result, job->text.bytes, job->text.length);
    }
    return true;
}

static void destroy_save(void *state) {
    save_job *job = state;
    cw_writer_free(&job->text);
    cw_grant_release(job->grant);
    free(job->world);
    free(job->name);
    free(job);
}

static bool world_save(cw_call *call, cw_error *error) {
    cw_service *service = call->service;
    const char *name = cw_text_param(call, "name");
    if (name && !service->options.host.write_save) {
        return fail_without_storage(error);
    }
    cw_world_copy *copy =
        cw_call_is_last(call) ? cw_service_copy_world(service, call->world, CW_COPY_TO_SAVE) : NULL;
    save_job *job = cw_allocate(1, sizeof *job);
    job->root = service->root;
    job->name = name ? cw_copy_text(name) : NULL;
    job->world = cw_copy_text(call->world->name);
    job->grant = call->caller ? cw_grant_retain(call->caller->grant) : NULL;
    job->draft = cw_save_begin(call->world, copy);
    job->draft.owner = name ? job->world : NULL;
    cw_put_integer(call->result, "tick", cw_world_tick(call->world->world));
    cw_work work = {job, run_save, finish_save, .destroy = destroy_save};
    return copy || name ? cw_call_defer_last(call, work, error) : cw_call_run(call, work, error);
}

static bool unpack_text(cw_service *service, const char *text, cw_saved *saved, cw_error *error) {
    cw_writer save = {0};
    bool unpacked = cw_base64_decode(text, strlen(text), &save)
                        ? cw_save_unpack(service, save.bytes, save.length, saved, error)
                        : cw_fail(error, CW_INVALID,
                                  "the save is truncated or corrupt, or not from world.save");
    cw_writer_free(&save);
    if (!unpacked) {
        error->path[0] = '\0';
    }
    return unpacked || cw_fail_within(error, "save");
}

static bool unpack_named(cw_service *service, const char *name, cw_saved *saved, cw_error *error) {
    const cw_service_host *host = &service->options.host;
    if (!host->read_save) {
        return fail_without_storage(error);
    }
    cw_writer save = {0};
    bool unpacked = host->read_save(host->user, name, &save, error) &&
                    check_owner(cw_service_grant(service), name, &save, error) &&
                    (cw_save_unpack(service, save.bytes, save.length, saved, error) ||
                     cw_fail(error, error->code, "cannot load '%s': %s", name, error->message));
    cw_writer_free(&save);
    if (!unpacked) {
        error->path[0] = '\0';
    }
    return unpacked || cw_fail_within(error, "name");
}

static bool world_load(cw_call *call, cw_error *error) {
    const char *world = cw_world_param(call);
    const char *text = cw_text_param(call, "save");
    const char *name = cw_text_param(call, "name");
    if (!text == !name) {
        cw_fail(error, CW_INVALID, "give either 'save' or 'name'");
        return cw_fail_within(error, name ? "name" : "save");
    }
    if (!cw_service_check_new_world(call->service, world, error)) {
        error->path[0] = '\0';
        return cw_fail_within(error, "world");
    }
    double expire_after = 0;
    if (!cw_read_expire_after(call, &expire_after, error)) {
        return false;
    }
    cw_saved saved = {0};
    if (text ? !unpack_text(call->service, text, &saved, error)
             : !unpack_named(call->service, name, &saved, error)) {
        return false;
    }
    cw_hosted *hosted =
        cw_service_add_world(call->service, world, saved.world, saved.manual, saved.paused);
    cw_timeline_attach(hosted, saved.timeline);
    hosted->usage.expire_after = expire_after;
    return cw_place_new_world(call, hosted, error);
}

const cw_rpc_method cw_method_world_save = {
    .name = "world.save",
    .description = "Saves a world, with its brains, clock, pause and timeline.",
    .handler = world_save,
    .access = CW_ACTS,
    .in_world = true,
    .unfenced = true,
    .params = CW_PARAMS(
        CW_WORLD_PARAM,
        {"name", CW_IS_TEXT, "Keeps the save under --data or --store instead of sending it."}),
    .result = CW_PARAMS({"tick", CW_IS_INTEGER, "At which it was saved.", .required = true},
                        {"bytes", CW_IS_INTEGER, "Its compressed size.", .required = true},
                        {"save", CW_IS_TEXT, "The save, unless it has a name."},
                        {"name", CW_IS_TEXT, "As it was given."}),
};

const cw_rpc_method cw_method_world_load = {
    .name = "world.load",
    .description = "Makes a new world from a save. The library is left alone.",
    .handler = world_load,
    .access = CW_WRITES,
    .creates_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM, {"save", CW_IS_TEXT, "From world.save."},
                        {"name", CW_IS_TEXT, "Instead: that of a save that was kept."},
                        CW_EXPIRE_AFTER_PARAM),
    .result = CW_PARAMS(CW_WORLD_RESULTS),
};
