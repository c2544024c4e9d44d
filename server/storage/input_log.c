#include "server/storage/input_log.h"

#include "server/os/log.h"
#include "server/os/system.h"

enum {
    // Room for the rest of a record: a tick's world, or a request's counts and epochs.
    RECORD_SLACK = 1024,
    KEPT_BYTES = 1 << 20,
};

void cw_scribe_free(cw_scribe *scribe) {
    cw_writer_free(&scribe->request);
    cw_writer_free(&scribe->epochs);
    cw_writer_free(&scribe->save);
    cw_writer_free(&scribe->records);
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
static bool make_room(cw_scribe *scribe, size_t bytes, cw_error *error) {
    if (!scribe->journal) {
        return true;
    }
    cw_writer *records = &scribe->records;
    for (size_t i = 0; scribe->behind && i < scribe->service->worlds.count; i++) {
        write_tick(records, scribe->service->worlds.items[i]);
    }
    bool room = cw_journal_reserve(scribe->journal, records->length + bytes + RECORD_SLACK, error);
    if (room && scribe->behind) {
        cw_journal_append(scribe->journal, records);
        scribe->behind = false;
    }
    empty(records);
    if (!room && !scribe->refusing) {
        cw_log_line(CW_LOG_ERROR, "%s; changes are refused until there is room", error->message);
    }
    scribe->refusing = !room;
    return room;
}

static void commit(cw_scribe *scribe) {
    if (scribe->journal && !scribe->behind) {
        cw_journal_append(scribe->journal, &scribe->records);
    }
    if (scribe->recording) {
        cw_recording_append(scribe->recording, &scribe->records);
    }
    scribe->work += cw_now() - scribe->started;
    scribe->bytes += scribe->records.length;
    empty(&scribe->records);
}

bool cw_scribe_before_write(cw_scribe *scribe, const char *request, size_t length,
                            cw_error *error) {
    if (!make_room(scribe, length, error)) {
        return false;
    }
    cw_write_bytes(&scribe->request, request, length);
    scribe->in_request = true;
    scribe->started = cw_now();
    return true;
}

void cw_scribe_drew_epoch(cw_scribe *scribe, uint64_t epoch) {
    if (scribe->in_request) {
        cw_record_write_word(&scribe->epochs, epoch);
    }
}

// The save may be overwritten before the journal is played, so the journal holds a copy.
bool cw_scribe_read_save(cw_scribe *scribe, const char *bytes, size_t size, cw_error *error) {
    if (!scribe->in_request) {
        return true;
    }
    cw_write_bytes(&scribe->save, bytes, size);
    return make_room(scribe, scribe->request.length + size, error);
}

void cw_scribe_after_write(cw_scribe *scribe, bool succeeded) {
    if (succeeded) {
        cw_writer *records = &scribe->records;
        size_t mark = cw_record_begin(records);
        cw_record_write_word(records, scribe->epochs.length / sizeof(uint64_t));
        cw_write_bytes(records, scribe->epochs.bytes, scribe->epochs.length);
        cw_record_write_word(records, scribe->save.length);
        cw_write_bytes(records, scribe->save.bytes, scribe->save.length);
        cw_write_bytes(records, scribe->request.bytes, scribe->request.length);
        cw_record_end(records, mark, CW_RECORD_REQUEST);
        commit(scribe);
    }
    empty(&scribe->request);
    empty(&scribe->epochs);
    empty(&scribe->save);
    scribe->in_request = false;
}

bool cw_scribe_before_tick(cw_scribe *scribe, const cw_hosted *world, cw_error *error) {
    if (!make_room(scribe, 0, error)) {
        // A step is acknowledged, so it must be kept. A live game is better served by going on.
        if (world->manual || world->paused) {
            return false;
        }
        scribe->behind = true;
    }
    scribe->started = cw_now();
    return true;
}

void cw_scribe_after_tick(cw_scribe *scribe, const cw_hosted *world) {
    write_tick(&scribe->records, world);
    commit(scribe);
    if (scribe->recording) {
        cw_recording_ticked(scribe->recording, world);
    }
}

void cw_scribe_tidy(cw_scribe *scribe) {
    const cw_config *config = scribe->config;
    bool due = scribe->bytes >= (uint64_t)config->checkpoint_bytes ||
               (double)scribe->work >= config->checkpoint_seconds * (double)CW_SECOND ||
               (scribe->refusing && scribe->bytes); // compaction may be what makes room
    if (due && scribe->journal && !cw_journal_get_stats(scribe->journal).compacting) {
        cw_journal_compact(scribe->journal, cw_checkpoint_take(scribe->service));
        scribe->work = scribe->bytes = 0;
    }
}
