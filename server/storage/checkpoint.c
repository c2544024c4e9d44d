#include "server/storage/checkpoint.h"

#include "methods/worlds/compressor.h"
#include "scenario/timeline_reader.h"
#include "server/storage/library_records.h"
#include "service/feed/recovery.h"
#include "world/api/save.h"
#include "json/read.h"

#include <assert.h>
#include <zstd.h>

enum { COMPRESSION_LEVEL = 1 };

typedef struct {
    char *name;
    cw_world_copy *state;
    cw_writer fields, timeline;
    cw_writer stream; // compressed, instead of a `state`
    cw_writer lease;  // a whole record
    cw_writer feed;
} world_copy;

struct cw_checkpoint {
    cw_writer records; // all that come before the worlds
    CW_VECTOR(world_copy) worlds;
    bool without_events;
};

static void write_start(cw_writer *writer, const cw_limits *limits) {
    cw_writer json = {0};
    cw_limits_write(&json, limits);
    cw_record_write_preamble(writer);
    size_t mark = cw_record_begin(writer);
    cw_write_word(writer, CW_SIMULATION_VERSION);
    cw_write_terminated(writer, cw_writer_text(&json));
    cw_record_end(writer, mark, CW_RECORD_START);
    cw_writer_free(&json);
}

static world_copy copy_world(const cw_checkpoint *checkpoint, const cw_hosted *hosted) {
    world_copy copy = {.name = cw_copy_text(hosted->name)};
    cw_write_terminated(&copy.fields, hosted->name);
    cw_write_word(&copy.fields, hosted->manual);
    cw_write_word(&copy.fields, hosted->paused);
    cw_write_word(&copy.fields, hosted->epoch);
    if (hosted->timeline) {
        cw_write_terminated(&copy.timeline, hosted->timeline->text);
    }
    size_t mark = cw_record_begin(&copy.lease);
    cw_write_terminated(&copy.lease, hosted->name);
    cw_write_word(&copy.lease, (uint64_t)hosted->lease);
    cw_write_word(&copy.lease, hosted->has_plain_leases);
    cw_write_word(&copy.lease, (uint64_t)hosted->sequence);
    cw_write_word(&copy.lease, (uint64_t)llround(hosted->usage.expire_after * 1e6));
    cw_write_word(&copy.lease, (uint64_t)llround(hosted->rewind.seconds * 1e6));
    cw_record_end(&copy.lease, mark, CW_RECORD_LEASE);
    if (!checkpoint->without_events) {
        cw_feed_save(hosted->feed, &copy.feed);
    }
    return copy;
}

void cw_checkpoint_write_digests(cw_writer *records, const cw_file_digests *digests) {
    size_t mark = cw_record_begin(records);
    cw_file_digests_save(digests, records);
    cw_record_end(records, mark, CW_RECORD_FILES);
}

cw_checkpoint *cw_checkpoint_begin(const cw_limits *limits) {
    cw_checkpoint *checkpoint = cw_allocate(1, sizeof *checkpoint);
    write_start(&checkpoint->records, limits);
    return checkpoint;
}

void cw_checkpoint_add_library(cw_checkpoint *checkpoint, const cw_service *service,
                               const cw_file_digests *digests) {
    cw_write_library_difference(&checkpoint->records, NULL, service->snapshot);
    if (digests) {
        cw_checkpoint_write_digests(&checkpoint->records, digests);
    }
}

void cw_checkpoint_add_world(cw_checkpoint *checkpoint, const cw_hosted *world,
                             const cw_parallel *parallel) {
    world_copy copy = copy_world(checkpoint, world);
    copy.state = cw_world_copy_take(world->world, CW_COPY_TO_SAVE, parallel);
    CW_PUSH(checkpoint->worlds, copy);
}

void cw_checkpoint_add_encoded_world(cw_checkpoint *checkpoint, const cw_hosted *world) {
    world_copy copy = copy_world(checkpoint, world);
    cw_compressor *compressor = cw_compressor_create();
    cw_world_save(world->world, cw_compressor_sink(compressor));
    cw_compressor_finish(compressor, &copy.stream);
    CW_PUSH(checkpoint->worlds, copy);
}

static bool compress(cw_writer *writer, const cw_writer *plain, cw_error *error) {
    size_t room = ZSTD_compressBound(plain->length);
    size_t size = ZSTD_compress(cw_writer_reserve(writer, room), room, plain->bytes, plain->length,
                                COMPRESSION_LEVEL);
    if (ZSTD_isError(size)) {
        return cw_fail(error, CW_INTERNAL, "cannot compress: %s", ZSTD_getErrorName(size));
    }
    writer->length += size;
    return true;
}

static void write_stream(cw_writer *writer, world_copy *copy) {
    if (!copy->state) {
        cw_write_bytes(writer, copy->stream.bytes, copy->stream.length);
        cw_writer_free(&copy->stream);
        return;
    }
    cw_compressor *compressor = cw_compressor_create();
    cw_world_copy_save(copy->state, cw_compressor_sink(compressor));
    cw_world_copy_free(copy->state);
    copy->state = NULL;
    cw_compressor_finish(compressor, writer);
}

static bool write_world(cw_writer *writer, world_copy *copy, cw_error *error) {
    size_t mark = cw_record_begin(writer);
    cw_write_bytes(writer, copy->fields.bytes, copy->fields.length);
    write_stream(writer, copy);
    cw_write_bytes(writer, copy->timeline.bytes, copy->timeline.length);
    cw_record_end(writer, mark, CW_RECORD_WORLD);
    cw_write_bytes(writer, copy->lease.bytes, copy->lease.length);
    if (!copy->feed.length) {
        return true;
    }
    mark = cw_record_begin(writer);
    cw_write_terminated(writer, copy->name);
    if (!compress(writer, &copy->feed, error)) {
        return false;
    }
    cw_record_end(writer, mark, CW_RECORD_FEED);
    return true;
}

static void free_copy(world_copy *copy) {
    free(copy->name);
    cw_writer_free(&copy->fields);
    cw_world_copy_free(copy->state);
    cw_writer_free(&copy->timeline);
    cw_writer_free(&copy->stream);
    cw_writer_free(&copy->lease);
    cw_writer_free(&copy->feed);
}

void cw_checkpoint_leave_out_events(cw_checkpoint *checkpoint) {
    checkpoint->without_events = true;
}

void cw_checkpoint_discard(cw_checkpoint *checkpoint) {
    if (!checkpoint) {
        return;
    }
    for (size_t i = 0; i < checkpoint->worlds.count; i++) {
        free_copy(&checkpoint->worlds.items[i]);
    }
    CW_FREE_VECTOR(checkpoint->worlds);
    cw_writer_free(&checkpoint->records);
    free(checkpoint);
}

bool cw_checkpoint_encode(cw_checkpoint *checkpoint, cw_writer *records, cw_error *error) {
    *records = checkpoint->records;
    bool done = true;
    for (size_t i = 0; i < checkpoint->worlds.count; i++) {
        done = done && write_world(records, &checkpoint->worlds.items[i], error);
        free_copy(&checkpoint->worlds.items[i]);
    }
    cw_record_end(records, cw_record_begin(records), CW_RECORD_READY);
    CW_FREE_VECTOR(checkpoint->worlds);
    free(checkpoint);
    return done;
}

static bool fail_corrupt(cw_error *error) {
    return cw_fail(error, CW_INVALID, "its checkpoint is truncated or corrupt");
}

static uint64_t *limit_in(cw_limits *limits, const cw_limit *limit) {
    return (uint64_t *)((char *)limits + limit->offset);
}

// Limits come and go between releases, so unknown ones are passed over.
static bool read_start(cw_cursor *fields, cw_checkpoint_info *info, cw_error *error) {
    info->simulation_version = cw_cursor_word(fields);
    info->limits = cw_default_limits();
    const char *text = cw_cursor_text(fields);
    cw_arena arena = {0};
    const cJSON *json = cw_json_parse(&arena, text, strlen(text), (cw_json_options){0}, error);
    for (const cw_limit *limit = cw_limit_table; limit->name; limit++) {
        int64_t value = 0;
        if (cw_json_as_integer(cw_json_member(json, limit->name), (int64_t)limit->min,
                               (int64_t)limit->max, &value, error)) {
            *limit_in(&info->limits, limit) = (uint64_t)value;
        }
    }
    cw_arena_free(&arena);
    return json || fail_corrupt(error);
}

// Memory follows what the frame yields, not what it claims.
static bool decompress(cw_cursor *fields, cw_writer *stream) {
    ZSTD_DStream *context = ZSTD_createDStream();
    ZSTD_inBuffer input = {.src = fields->next, .size = fields->left};
    size_t pending = 1;
    bool progress = context != NULL;
    while (progress && pending && !ZSTD_isError(pending)) {
        size_t room = ZSTD_DStreamOutSize();
        ZSTD_outBuffer output = {.dst = cw_writer_reserve(stream, room), .size = room};
        pending = ZSTD_decompressStream(context, &output, &input);
        stream->length += output.pos;
        progress = output.pos > 0 || input.pos < input.size;
    }
    ZSTD_freeDStream(context);
    cw_cursor_take(fields, input.pos);
    return pending == 0;
}

static bool restore_world(cw_cursor *fields, cw_service *service, cw_source_cache *cache,
                          cw_error *error) {
    const char *name = cw_cursor_text(fields);
    bool manual = cw_cursor_word(fields);
    bool paused = cw_cursor_word(fields);
    cw_world_options options = service->options.world_options;
    options.epoch = cw_cursor_word(fields);
    cw_writer stream = {0};
    cw_world *world = NULL;
    if (fields->overrun || cw_service_world(service, name, NULL) || !decompress(fields, &stream)) {
        fail_corrupt(error);
    } else {
        cw_brain_compiler compiler = {.user = cache,
                                      .compile = cw_source_cache_brain,
                                      .compile_level = cw_source_cache_level};
        world = cw_world_load(stream.bytes, stream.length, compiler, &options, error);
    }
    cw_writer_free(&stream);
    cw_timeline *timeline = NULL;
    if (world && fields->left) {
        const char *text = cw_cursor_text(fields);
        timeline = cw_timeline_parse(text, strlen(text), world, error);
        if (!timeline) {
            cw_world_destroy(world);
            world = NULL;
        }
    }
    if (!world) {
        return cw_fail(error, error->code, "world '%s': %s", name, error->message);
    }
    cw_timeline_attach(cw_service_add_world(service, name, world, manual, paused), timeline);
    return true;
}

static bool restore_lease(cw_cursor *fields, cw_service *service, cw_error *error) {
    cw_hosted *world = cw_service_world(service, cw_cursor_text(fields), NULL);
    uint64_t lease = cw_cursor_word(fields);
    bool plain = cw_cursor_word(fields);
    uint64_t sequence = cw_cursor_word(fields);
    uint64_t expiry_microseconds = cw_cursor_word(fields);
    uint64_t rewind_microseconds = cw_cursor_word(fields);
    if (!world || fields->overrun || (lease | sequence) > (uint64_t)CW_JSON_MAX_INTEGER) {
        return fail_corrupt(error);
    }
    world->lease = (int64_t)lease;
    world->has_plain_leases = plain;
    world->sequence = (int64_t)sequence;
    world->usage.expire_after = (double)expiry_microseconds / 1e6;
    world->rewind.seconds = (double)rewind_microseconds / 1e6;
    return true;
}

static bool restore_feed(cw_cursor *fields, cw_service *service, cw_error *error) {
    const cw_hosted *world = cw_service_world(service, cw_cursor_text(fields), NULL);
    cw_writer feed = {0};
    bool valid = world && decompress(fields, &feed) &&
                 cw_feed_load(world->feed, &(cw_cursor){.next = feed.bytes, .left = feed.length});
    cw_writer_free(&feed);
    return valid || fail_corrupt(error);
}

static bool restore_record(cw_record_kind kind, cw_cursor *fields, cw_service *service,
                           cw_source_cache *cache, cw_file_digests *digests, cw_error *error) {
    switch (kind) {
    case CW_RECORD_BRAIN:
    case CW_RECORD_VERSION:
    case CW_RECORD_LEVEL:
        return cw_play_library_record(kind, fields, service, cache, error);
    case CW_RECORD_FILES:
        return cw_file_digests_load(digests, fields) || fail_corrupt(error);
    case CW_RECORD_WORLD:
        return restore_world(fields, service, cache, error);
    case CW_RECORD_LEASE:
        return restore_lease(fields, service, error);
    case CW_RECORD_FEED:
        return restore_feed(fields, service, error);
    default:
        return fail_corrupt(error);
    }
}

bool cw_checkpoint_restore(cw_cursor *file, cw_service *service, cw_source_cache *cache,
                           cw_file_digests *digests, cw_checkpoint_info *info, cw_error *error) {
    assert(!service->worlds.count && !service->library.count);
    cw_record_kind kind = CW_RECORD_END;
    cw_cursor fields;
    if (!cw_record_read_preamble(file, &info->format, error)) {
        return false;
    }
    if (!cw_record_next(file, &kind, &fields) || kind != CW_RECORD_START) {
        return fail_corrupt(error);
    }
    bool valid = read_start(&fields, info, error);
    while (valid && cw_record_next(file, &kind, &fields)) {
        if (kind == CW_RECORD_READY) {
            return true;
        }
        valid = restore_record(kind, &fields, service, cache, digests, error);
    }
    return valid && fail_corrupt(error);
}
