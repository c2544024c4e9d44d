#include "server/storage/rewind_buffer.h"

#include "server/os/log.h"
#include "server/os/system.h"
#include "server/storage/checkpoint.h"
#include "server/storage/replay.h"
#include "service/copies.h"

#include <assert.h>
#include <stdatomic.h>
#include <string.h>

enum {
    // A rewind replays from the snapshot before its tick, so these two bound how long it takes.
    MOST_WORK_MILLISECONDS = 250,
    MOST_SECONDS = 15,
    // But a world works this many times as long as its last snapshot stopped it.
    WORK_PER_PAUSE = 20,
    // Inputs go a snapshot at a time, so one may have only this part of limits.rewind_bytes.
    PARTS_OF_LIMIT = 8,
};

// Shared by the buffer, the job that compresses it and the rewinds that start from it.
typedef struct {
    _Atomic size_t references;
    _Atomic size_t size; // of `records`; 0 until they are there
    pthread_mutex_t lock;
    cw_checkpoint *checkpoint; // NULL once it is encoded
    cw_writer records;
} snapshot;

typedef struct {
    snapshot *start;
    int64_t tick;        // the snapshot's
    int64_t logged_tick; // of the last TICK record; those are only written before an input
    cw_writer inputs;
} segment;

struct cw_rewind_buffer {
    CW_VECTOR(segment) segments; // oldest first
    uint64_t work;               // nanoseconds of replay since the last snapshot
    uint64_t pause;              // nanoseconds that taking it stopped the world
    bool warned;
};

struct cw_rewind {
    segment part; // ends with a TICK record
    int64_t tick;
    cw_source_cache *cache;
};

static snapshot *take_snapshot(const cw_hosted *world, const cw_service *service) {
    snapshot *taken = cw_allocate(1, sizeof *taken);
    taken->references = 1;
    pthread_mutex_init(&taken->lock, NULL);
    taken->checkpoint = cw_checkpoint_begin(&service->options.limits);
    cw_checkpoint_leave_out_events(taken->checkpoint);
    if (cw_is_worth_copying(world)) {
        cw_checkpoint_add_world(taken->checkpoint, world, service->options.host.parallel);
    } else {
        cw_checkpoint_add_encoded_world(taken->checkpoint, world);
    }
    return taken;
}

// After a failure the records are cut short, which a replay reports.
static const cw_writer *encode(snapshot *taken) {
    pthread_mutex_lock(&taken->lock);
    if (taken->checkpoint) {
        cw_error error;
        cw_writer roomy = {0};
        cw_checkpoint_encode(taken->checkpoint, &roomy, &error);
        taken->checkpoint = NULL;
        taken->records = roomy;
        taken->records.bytes = cw_reallocate(roomy.bytes, roomy.length, 1);
        taken->records.capacity = roomy.length;
        taken->size = roomy.length;
    }
    pthread_mutex_unlock(&taken->lock);
    return &taken->records;
}

static snapshot *retain(snapshot *taken) {
    taken->references++;
    return taken;
}

static void release(snapshot *taken) {
    if (--taken->references == 0) {
        cw_checkpoint_discard(taken->checkpoint);
        cw_writer_free(&taken->records);
        pthread_mutex_destroy(&taken->lock);
        free(taken);
    }
}

static void encode_in_background(void *argument) {
    snapshot *taken = argument;
    if (taken->references > 1) {
        encode(taken);
    }
    release(taken);
}

static void free_segment(segment *part) {
    release(part->start);
    cw_writer_free(&part->inputs);
}

static void drop_oldest(cw_rewind_buffer *buffer, size_t count) {
    for (size_t i = 0; i < count; i++) {
        free_segment(&buffer->segments.items[i]);
    }
    if (count) {
        buffer->segments.count -= count;
        memmove(buffer->segments.items, buffer->segments.items + count,
                buffer->segments.count * sizeof(segment));
    }
}

static void free_buffer(cw_rewind_buffer *buffer) {
    drop_oldest(buffer, buffer->segments.count);
    CW_FREE_VECTOR(buffer->segments);
    free(buffer);
}

static segment *latest(const cw_rewind_buffer *buffer) {
    return buffer->segments.count ? &buffer->segments.items[buffer->segments.count - 1] : NULL;
}

static uint64_t bytes_of(const segment *part) {
    return sizeof *part + part->start->size + part->inputs.capacity;
}

static int64_t ticks_in_window(const cw_hosted *world) {
    return cw_rewind_ticks(&world->rewind, cw_world_get_settings(world->world)->tick_rate);
}

static void warn_once(const cw_hosted *world, const char *limit) {
    if (!world->rewind.buffer->warned) {
        world->rewind.buffer->warned = true;
        cw_log_line(CW_LOG_WARN, "world '%s' keeps less than its rewind_seconds (limits.%s)",
                    world->name, limit);
    }
}

// Keeps the latest segments that the window needs and the limit allows.
static void trim(cw_hosted *world, const cw_service *service) {
    cw_rewind_buffer *buffer = world->rewind.buffer;
    const segment *segments = buffer->segments.items;
    int64_t wanted = cw_world_tick(world->world) - ticks_in_window(world);
    size_t first = buffer->segments.count;
    uint64_t bytes = 0;
    for (bool covered = false; first && !covered; covered = segments[first].tick <= wanted) {
        uint64_t more = bytes + bytes_of(&segments[first - 1]);
        if (more > service->options.limits.rewind_bytes) {
            warn_once(world, "rewind_bytes");
            break;
        }
        bytes = more;
        first--;
    }
    drop_oldest(buffer, first);
    world->rewind.bytes = bytes;
    world->rewind.oldest_snapshot = bytes ? buffer->segments.items[0].tick : 0;
}

static void begin_segment(cw_hosted *world, const cw_service *service, cw_background_pool *pool) {
    cw_rewind_buffer *buffer = world->rewind.buffer;
    buffer->work = 0;
    if (!cw_has_room_to_copy(service, world, 1)) {
        warn_once(world, "memory_bytes");
        drop_oldest(buffer, buffer->segments.count);
        buffer->pause = MOST_WORK_MILLISECONDS * CW_MILLISECOND / WORK_PER_PAUSE;
        return;
    }
    uint64_t started = cw_now();
    int64_t tick = cw_world_tick(world->world);
    snapshot *taken = take_snapshot(world, service);
    CW_PUSH(buffer->segments, (segment){.start = taken, .tick = tick, .logged_tick = tick});
    buffer->pause = cw_now() - started;
    cw_background_pool_submit(pool, encode_in_background, retain(taken));
}

// A snapshot that is not yet compressed is as large as its world, so there is only ever one.
static bool is_due(const cw_hosted *world, const cw_service *service) {
    const cw_rewind_buffer *buffer = world->rewind.buffer;
    const segment *last = latest(buffer);
    bool affordable = buffer->work >= WORK_PER_PAUSE * buffer->pause;
    if (!last || !last->start->size) {
        return !last && affordable;
    }
    int64_t ticks = cw_world_tick(world->world) - last->tick;
    bool slow = buffer->work >= MOST_WORK_MILLISECONDS * CW_MILLISECOND ||
                (double)ticks >= MOST_SECONDS * cw_world_get_settings(world->world)->tick_rate;
    bool large = last->inputs.length >= service->options.limits.rewind_bytes / PARTS_OF_LIMIT;
    return large || (slow && affordable);
}

static void log_tick(segment *part, const cw_hosted *world) {
    int64_t tick = cw_world_tick(world->world);
    if (tick != part->logged_tick) {
        part->logged_tick = tick;
        cw_record_write_progress(&part->inputs, CW_RECORD_TICK, world->name, (uint64_t)tick);
    }
}

bool cw_rewind_is_recording(const cw_hosted *world) {
    return world && world->rewind.buffer && latest(world->rewind.buffer);
}

void cw_rewind_append(cw_hosted *world, const cw_service *service, const cw_writer *record,
                      uint64_t work) {
    if (!cw_rewind_is_recording(world)) {
        return;
    }
    segment *last = latest(world->rewind.buffer);
    log_tick(last, world);
    cw_write_bytes(&last->inputs, record->bytes, record->length);
    world->rewind.buffer->work += work;
    trim(world, service);
}

// The first snapshot waits until here, so that it has the agents which a new world was given.
void cw_rewind_before_tick(cw_hosted *world, const cw_service *service, cw_background_pool *pool) {
    if (world->rewind.seconds > 0 && !world->rewind.buffer) {
        world->rewind.buffer = cw_allocate(1, sizeof *world->rewind.buffer);
        world->rewind.free_buffer = free_buffer;
        begin_segment(world, service, pool);
    }
}

void cw_rewind_after_tick(cw_hosted *world, const cw_service *service, cw_background_pool *pool,
                          uint64_t work) {
    if (!world->rewind.buffer) {
        return;
    }
    world->rewind.buffer->work += work;
    if (is_due(world, service)) {
        begin_segment(world, service, pool);
    }
    trim(world, service);
}

cw_rewind *cw_rewind_open(const cw_hosted *world, const cw_service *service, int64_t tick) {
    cw_rewind *rewind = cw_allocate(1, sizeof *rewind);
    rewind->tick = tick;
    rewind->cache = cw_source_cache_of_world(world->world);
    if (!cw_rewind_is_recording(world)) {
        assert(tick == cw_world_tick(world->world));
        rewind->part = (segment){.start = take_snapshot(world, service), .tick = tick};
        return rewind;
    }
    const segment *found = latest(world->rewind.buffer);
    while (found->tick > tick) {
        assert(found > world->rewind.buffer->segments.items);
        found--;
    }
    rewind->part = (segment){
        .start = retain(found->start), .tick = found->tick, .logged_tick = found->logged_tick};
    if (found->tick < tick) {
        cw_write_bytes(&rewind->part.inputs, found->inputs.bytes, found->inputs.length);
        log_tick(&rewind->part, world);
    }
    return rewind;
}

bool cw_rewind_play(cw_rewind *rewind, cw_service *empty, cw_error *error) {
    const cw_writer *start = encode(rewind->part.start);
    cw_writer log = {0};
    cw_write_bytes(&log, start->bytes, start->length);
    cw_write_bytes(&log, rewind->part.inputs.bytes, rewind->part.inputs.length);
    cw_replay_options options = {.stop = true, .tick = rewind->tick, .cache = rewind->cache};
    cw_replay_report report;
    bool played = cw_replay(log.bytes, log.length, empty, &options, &report, error);
    cw_writer_free(&log);
    if (played && (report.differences || !report.stopped)) {
        return cw_fail(error, CW_INTERNAL, "the world did not replay as it ran: %s",
                       report.first_difference.message);
    }
    return played;
}

void cw_rewind_close(cw_rewind *rewind) {
    free_segment(&rewind->part);
    cw_source_cache_destroy(rewind->cache);
    free(rewind);
}
