#include "server/storage/input_log.h"

#include "server/os/log.h"
#include "server/os/system.h"
#include "service/feed/recovery.h"
#include "json/read.h"

#include <assert.h>

enum {
    // Room for the rest of a record: a tick's world, or a request's counts and draws.
    RECORD_SLACK = 1024,
    KEPT_BYTES = 1 << 20,
    // After a failed checkpoint, a request causes another try only once this many times its
    // duration has passed. Without a request, the wait is RETRY_SECONDS more.
    RETRY_FACTOR = 10,
    RETRY_SECONDS = 5,
};

void cw_input_log_free(cw_input_log *input_log) {
    cw_writer_free(&input_log->request);
    cw_writer_free(&input_log->draws);
    cw_writer_free(&input_log->save);
    cw_writer_free(&input_log->records);
}

static void empty(cw_writer *writer) {
    writer->length = 0;
    if (writer->capacity > KEPT_BYTES) {
        cw_writer_free(writer);
    }
}

static void write_tick(cw_writer *records, const cw_hosted *world) {
    cw_record_write_progress(records, CW_RECORD_TICK, world->name,
                             (uint64_t)cw_world_tick(world->world));
}

// Waits for the disk, so it is only for the start and for a disk that is full.
static bool checkpoint_now(cw_input_log *input_log, const cw_hosted *except) {
    uint64_t start = cw_now();
    cw_checkpoint *checkpoint = cw_checkpoint_take(input_log->service, input_log->digests, except);
    input_log->shrunk = false;
    if (!cw_journal_checkpoint(input_log->journal, checkpoint, &input_log->failure)) {
        input_log->failed_at = cw_now();
        input_log->failure_took = input_log->failed_at - start;
        return false;
    }
    if (input_log->refusing) {
        cw_log_line(CW_LOG_INFO, "the journal has room again");
    }
    input_log->refusing = input_log->behind = input_log->outdated = false;
    input_log->work = input_log->bytes = 0;
    return true;
}

static void retry_checkpoint(cw_input_log *input_log, uint64_t delay) {
    uint64_t due = input_log->failed_at + RETRY_FACTOR * input_log->failure_took + delay;
    if (input_log->shrunk || (input_log->outdated && cw_now() >= due)) {
        checkpoint_now(input_log, NULL);
    }
}

bool cw_input_log_open_journal(cw_input_log *input_log, cw_journal *journal, cw_error *error) {
    input_log->journal = journal;
    if (checkpoint_now(input_log, NULL)) {
        return true;
    }
    input_log->outdated = input_log->refusing = true;
    *error = input_log->failure;
    return false;
}

// Reserves room in the journal, after bringing it up to date with every world's tick.
static bool make_room(cw_input_log *input_log, size_t bytes, cw_error *error) {
    if (!input_log->journal) {
        return true;
    }
    cw_writer *records = &input_log->records;
    for (size_t i = 0; input_log->behind && i < input_log->service->worlds.count; i++) {
        write_tick(records, input_log->service->worlds.items[i]);
    }
    bool room =
        input_log->outdated
            ? cw_fail(error, CW_INTERNAL, "cannot write the journal: %s",
                      input_log->failure.message)
            : cw_journal_reserve(input_log->journal, records->length + bytes + RECORD_SLACK, error);
    if (room && input_log->behind) {
        cw_journal_append(input_log->journal, records);
        input_log->behind = false;
    }
    empty(records);
    if (!room && !input_log->refusing) {
        cw_log_line(CW_LOG_ERROR, "%s; changes are refused until there is room", error->message);
    }
    input_log->refusing = !room;
    return room;
}

static void commit(cw_input_log *input_log) {
    if (input_log->journal && !input_log->behind && !input_log->journaled) {
        cw_journal_append(input_log->journal, &input_log->records);
    }
    if (input_log->recording) {
        cw_recording_append(input_log->recording, &input_log->records);
    }
    input_log->work += cw_now() - input_log->started;
    input_log->bytes += input_log->records.length;
    empty(&input_log->records);
}

// For a record that only the journal needs, and that can wait for the next checkpoint. Frees it.
static bool append_to_journal(cw_input_log *input_log, cw_writer *record) {
    cw_error error;
    bool room = make_room(input_log, record->length, &error);
    if (room) {
        cw_journal_append(input_log->journal, record);
        input_log->bytes += record->length;
    }
    cw_writer_free(record);
    return room;
}

void cw_input_log_store_interest(cw_input_log *input_log, const cw_hosted *world) {
    if (!input_log->journal || !cw_feed_interest_changed(world->feed)) {
        return;
    }
    cw_writer record = {0};
    size_t mark = cw_record_begin(&record);
    cw_write_terminated(&record, world->name);
    cw_feed_save_interest(world->feed, &record);
    cw_record_end(&record, mark, CW_RECORD_INTEREST);
    if (append_to_journal(input_log, &record)) {
        cw_feed_mark_interest_stored(world->feed);
    }
}

void cw_input_log_store_digests(cw_input_log *input_log) {
    if (input_log->journal) {
        cw_writer record = {0};
        cw_checkpoint_write_digests(&record, input_log->digests);
        append_to_journal(input_log, &record);
    }
}

// NULL unless the request is a world.delete.
static const cw_hosted *world_deleted_by(const cw_service *service, const char *request,
                                         size_t length) {
    cw_arena arena = {0};
    cw_error error;
    cw_json_options options = {.max_depth = CW_JSON_DEPTH_CEILING};
    const cJSON *json = cw_json_parse(&arena, request, length, options, &error);
    const char *method = cJSON_GetStringValue(cw_json_member(json, "method"));
    const cJSON *params = cw_json_member(json, "params");
    const char *name = cJSON_GetStringValue(cw_json_member(params, "world"));
    const cw_hosted *world = NULL;
    if (method && strcmp(method, "world.delete") == 0) {
        world = cw_service_world(service, name ? name : "default", NULL);
    }
    cw_arena_free(&arena);
    return world;
}

// Deleting worlds is how a full disk gets room again, so it must not need any. A deletion cannot
// fail once it has passed the dispatcher, so it is stored before it runs.
static bool journal_deletion(cw_input_log *input_log, const cw_hosted *world, cw_error *error) {
    cw_writer record = {0};
    size_t mark = cw_record_begin(&record);
    cw_write_terminated(&record, world->name);
    cw_record_end(&record, mark, CW_RECORD_DELETE);
    bool room = cw_journal_reserve_for_deletion(input_log->journal, record.length, error);
    if (room) {
        cw_journal_append(input_log->journal, &record);
        input_log->shrunk = true;
    }
    cw_writer_free(&record);
    return room || checkpoint_now(input_log, world);
}

bool cw_input_log_before_write(cw_input_log *input_log, const char *request, size_t length,
                               cw_error *error) {
    assert(!input_log->in_request);
    retry_checkpoint(input_log, 0);
    if (!make_room(input_log, length, error)) {
        const cw_hosted *world = world_deleted_by(input_log->service, request, length);
        if (!world || !journal_deletion(input_log, world, error)) {
            return false;
        }
        input_log->journaled = true;
    }
    cw_write_bytes(&input_log->request, request, length);
    input_log->in_request = true;
    input_log->started = cw_now();
    return true;
}

void cw_input_log_drew(cw_input_log *input_log, uint64_t word) {
    if (input_log->in_request) {
        cw_write_word(&input_log->draws, word);
    }
}

// The save may be overwritten before the journal is played, so the journal holds a copy.
bool cw_input_log_read_save(cw_input_log *input_log, const char *bytes, size_t size,
                            cw_error *error) {
    if (!input_log->in_request) {
        return true;
    }
    cw_write_bytes(&input_log->save, bytes, size);
    return make_room(input_log, input_log->request.length + size, error);
}

void cw_input_log_after_write(cw_input_log *input_log, bool succeeded) {
    assert(input_log->in_request);
    if (succeeded) {
        cw_writer *records = &input_log->records;
        size_t mark = cw_record_begin(records);
        cw_write_word(records, input_log->draws.length / sizeof(uint64_t));
        cw_write_bytes(records, input_log->draws.bytes, input_log->draws.length);
        cw_write_word(records, input_log->save.length);
        cw_write_bytes(records, input_log->save.bytes, input_log->save.length);
        cw_write_bytes(records, input_log->request.bytes, input_log->request.length);
        cw_record_end(records, mark, CW_RECORD_REQUEST);
        commit(input_log);
    }
    empty(&input_log->request);
    empty(&input_log->draws);
    empty(&input_log->save);
    input_log->in_request = input_log->journaled = false;
}

bool cw_input_log_before_tick(cw_input_log *input_log, const cw_hosted *world, cw_error *error) {
    bool stepped = world->manual || world->paused;
    if (stepped) {
        retry_checkpoint(input_log, 0);
    }
    cw_input_log_store_interest(input_log, world);
    if (!make_room(input_log, 0, error)) {
        // A step is acknowledged, so it must be kept. A live game is better served by going on.
        if (stepped) {
            return false;
        }
        input_log->behind = true;
    }
    input_log->started = cw_now();
    return true;
}

void cw_input_log_after_tick(cw_input_log *input_log, const cw_hosted *world) {
    write_tick(&input_log->records, world);
    commit(input_log);
    if (input_log->recording) {
        cw_recording_ticked(input_log->recording, world);
    }
}

void cw_input_log_checkpoint_if_due(cw_input_log *input_log) {
    const cw_config *config = input_log->config;
    retry_checkpoint(input_log, RETRY_SECONDS * CW_SECOND);
    bool due = input_log->bytes >= (uint64_t)config->checkpoint_bytes ||
               (double)input_log->work >= config->checkpoint_seconds * (double)CW_SECOND ||
               (input_log->refusing && input_log->bytes); // compaction may be what makes room
    if (due && input_log->journal && !input_log->outdated &&
        !cw_journal_get_stats(input_log->journal).compacting) {
        cw_journal_compact(input_log->journal,
                           cw_checkpoint_take(input_log->service, input_log->digests, NULL));
        input_log->work = input_log->bytes = 0;
    }
}
