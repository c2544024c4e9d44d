// Any bytes as a connection's input. Every line out must be JSON, and a request that fails must
// leave every world as it was.
#include "fuzz.h"
#include "methods/table.h"
#include "mutator.h"
#include "session/session.h"

// Small enough for every input to be quick.
static cw_limits small_limits(void) {
    cw_limits limits = cw_default_limits();
    limits.line_bytes = 4096;
    limits.save_bytes = 1 << 20;
    limits.notification_bytes = 300;
    limits.worlds = limits.subscriptions = limits.backlog_ticks = 4;
    limits.batch_length = limits.step_ticks = limits.contexts = 16;
    limits.agents = limits.sends = 80;
    limits.search_nodes = 200;
    return limits;
}

static uint64_t hash_worlds(const cw_service *service) {
    uint64_t hash = service->library.count;
    for (size_t i = 0; i < service->worlds.count; i++) {
        hash = hash * 31 + cw_world_hash(service->worlds.items[i]->world);
    }
    return hash;
}

// Returns whether the last line was one error, outside a batch.
static bool check_output(cw_writer *output) {
    cw_arena arena = {0};
    bool failed = false;
    for (const char *line = cw_writer_text(output); *line;) {
        const char *end = strchr(line, '\n');
        require(end, "output is whole lines");
        cw_error error;
        cw_json_options options = {.max_depth = CW_JSON_DEPTH_CEILING};
        const cJSON *json = cw_json_parse(&arena, line, (size_t)(end - line), options, &error);
        require(json, "output is JSON");
        failed = cw_json_member(json, "error");
        line = end + 1;
    }
    output->length = 0;
    cw_arena_free(&arena);
    return failed;
}

static void run(const cw_service *service, cw_session *session, cw_message *message) {
    uint64_t before = hash_worlds(service);
    cw_session_submit(session, message);
    while (cw_session_run(session) == CW_SESSION_READY) {
    }
    if (check_output(cw_session_output(session))) {
        require(hash_worlds(service) == before, "a request that fails changes nothing");
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cw_service_options options = {.methods = cw_methods, .limits = small_limits()};
    cw_service *service = cw_service_create(&options);
    cw_session *session = cw_session_open(service, NULL, "a test");
    cw_framer *framer = cw_framer_create(&options);
    const char *bytes = (const char *)data;
    size_t piece_size = size % 509 + 1;
    while (size) {
        size_t piece = piece_size < size ? piece_size : size;
        size -= piece;
        for (cw_message *message = NULL; (message = cw_framer_next(framer, &bytes, &piece));) {
            run(service, session, message);
        }
    }
    cw_message *last = cw_framer_finish(framer);
    if (last) {
        run(service, session, last);
    }
    cw_framer_destroy(framer);
    cw_session_close(session);
    cw_service_destroy(service);
    return 0;
}
