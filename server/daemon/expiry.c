#include "server/daemon/expiry.h"

#include "server/os/log.h"
#include "server/os/system.h"
#include "service/summary.h"

static void write_deletion(cw_writer *request, const char *world) {
    cw_write_begin_object(request);
    cw_put_text(request, "jsonrpc", "2.0");
    cw_put_text(request, "method", "world.delete");
    cw_put_object(request, "params");
    cw_put_text(request, "world", world);
    cw_write_end_object(request);
    cw_write_end_object(request);
}

// A game may have come back since the turn was posted.
static void delete_if_expired(void *argument, cw_service *view) {
    (void)argument;
    const cw_hosted *world = view->worlds.count ? view->worlds.items[0] : NULL;
    if (!world || !cw_has_expired(&world->usage, cw_now())) {
        return;
    }
    char *name = cw_copy_text(world->name);
    cw_writer text = {0};
    cw_writer request = {0};
    cw_error error;
    cw_write_format(&text, "world '%s' expired: no game has used it for %g s", name,
                    world->usage.expire_after);
    write_deletion(&request, name);
    bool deleted = cw_service_submit(view, request.bytes, request.length, &error);
    if (!deleted) {
        cw_write_format(&text, "; but it was not deleted: %s", error.message);
    }
    cw_log_fields(deleted ? CW_LOG_INFO : CW_LOG_ERROR, cw_writer_text(&text),
                  (const char *const[]){"event", "expired", "world", name, NULL});
    cw_writer_free(&request);
    cw_writer_free(&text);
    free(name);
}

void cw_expire_worlds(cw_simulation *simulation, const cw_service *root) {
    CW_VECTOR(char *) names = {0};
    uint64_t now = cw_now();
    cw_summaries worlds = cw_summaries_open(root);
    for (const cw_world_summary *world = NULL; (world = cw_summaries_next(&worlds));) {
        if (cw_has_expired(&world->usage, now)) {
            CW_PUSH(names, cw_copy_text(world->name));
        }
    }
    cw_summaries_close(&worlds);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        cw_simulation_post_turn(simulation, &(cw_hold_set){.worlds = {.items = &name, .count = 1}},
                                delete_if_expired, NULL);
        free(names.items[i]);
    }
    CW_FREE_VECTOR(names);
}
