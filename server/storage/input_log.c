#include "server/storage/input_log.h"

#include "server/os/log.h"
#include "server/os/system.h"

#include <assert.h>

enum {
    // Room for the rest of a record: a tick's world, or a request's counts and epochs.
    RECORD_SLACK = 1024,
    KEPT_BYTES = 1 << 20,
};

void cw_input_log_free(cw_input_log *input_log) {
    cw_writer_free(&input_log->request);
    cw_writer_free(&input_log->epochs);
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
        cw_journal_reserve(input_log->journal, records->length + bytes + RECORD_SLACK, error);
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
    if (input_log->journal && !input_log->behind) {
        cw_journal_append(input_log->journal, &input_log->records);
    }
    if (input_log->recording) {
        cw_recording_append(input_log->recording, &input_log->records);
    }
    input_log->work += cw_now() - input_log->started;
    input_log->bytes += input_log->records.length;
    empty(&input_log->records);
}

bool cw_input_log_before_write(cw_input_log *input_log, const char *request, size_t length,
                               cw_error *error) {
    assert(!input_log->in_request);
    if (!make_room(input_log, length, error)) {
        return false;
    }
    cw_write_bytes(&input_log->request, request, length);
    input_log->in_request = true;
    input_log->started = cw_now();
    return true;
}

void cw_input_log_drew_epoch(cw_input_log *input_log, uint64_t epoch) {
    if (input_log->in_request) {
        cw_record_write_word(&input_log->epochs, epoch);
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
        cw_record_write_word(records, input_log->epochs.length / sizeof(uint64_t));
        cw_write_bytes(records, input_log->epochs.bytes, input_log->epochs.length);
        cw_record_write_word(records, input_log->save.length);
        cw_write_bytes(records, input_log->save.bytes, input_log->save.length);
        cw_write_bytes(records, input_log->request.bytes, input_log->request.length);
        cw_record_end(records, mark, CW_RECORD_REQUEST);
        commit(input_log);
    }
    empty(&input_log->request);
    empty(&input_log->epochs);
    empty(&input_log->save);
    input_log->in_request = false;
}

bool cw_input_log_before_tick(cw_input_log *input_log, const cw_hosted *world, cw_error *error) {
    if (!make_room(input_log, 0, error)) {
        // A step is acknowledged, so it must be kept. A live game is better served by going on.
        if (world->manual || world->paused) {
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
    bool due = input_log->bytes >= (uint64_t)config->checkpoint_bytes ||
               (double)input_log->work >= config->checkpoint_seconds * (double)CW_SECOND ||
               (input_log->refusing && input_log->bytes); // compaction may be what makes room
    if (due && input_log->journal && !cw_journal_get_stats(input_log->journal).compacting) {
        cw_journal_compact(input_log->journal, cw_checkpoint_take(input_log->service));
        input_log->work = input_log->bytes = 0;
    }
}
