#include "server/storage/input_writer.h"

#include "server/storage/checkpoint.h"
#include "server/storage/library_records.h"
#include "server/storage/rewind_buffer.h"
#include "service/feed/recovery.h"
#include "service/library.h"

#include <assert.h>

enum { KEPT_BYTES = 1 << 20 };

void cw_input_writer_free(cw_input_writer *writer) {
    cw_writer_free(&writer->draws);
    cw_writer_free(&writer->save);
    cw_writer_free(&writer->record);
    CW_FREE_VECTOR(writer->brains);
    CW_FREE_VECTOR(writer->levels);
    CW_FREE_VECTOR(writer->worlds);
}

static void empty(cw_writer *writer) {
    writer->length = 0;
    if (writer->capacity > KEPT_BYTES) {
        cw_writer_free(writer);
    }
}

static void note_ticket(const cw_input_writer *writer, cw_hosted *world, uint64_t ticket) {
    if (world) {
        world->ticket = ticket;
    }
    writer->service->ticket = ticket;
}

// Into reserved room. `world` is NULL for the library.
static void append(const cw_input_writer *writer, cw_log *log, cw_hosted *world,
                   const cw_writer *record, uint64_t work) {
    cw_store *store = log->logs->store;
    note_ticket(writer, world,
                store->call->append(store, &(cw_store_write){log->stored, record}, 1));
    cw_log_count(log, record->length, work);
}

// Writes `record` to the log, unless that is NULL, and to the recording.
static void commit(cw_input_writer *writer, cw_log *log, cw_hosted *world) {
    if (log) {
        append(writer, log, world, &writer->record, cw_now() - writer->started);
    }
    if (writer->recording) {
        cw_recording_append(writer->recording, &writer->record);
    }
    empty(&writer->record);
}

// For a record that only the log needs, and that can wait for the next checkpoint. Frees it.
static bool append_if_room(const cw_input_writer *writer, cw_log *log, cw_hosted *world,
                           cw_writer *record) {
    cw_error error;
    bool room = cw_log_reserve(log, writer->service, record->length, &error);
    if (room) {
        append(writer, log, world, record, 0);
    }
    cw_writer_free(record);
    return room;
}

void cw_input_store_interest(cw_input_writer *writer, cw_hosted *world) {
    if (!world->user || !cw_feed_interest_changed(world->feed)) {
        return;
    }
    cw_writer record = {0};
    size_t mark = cw_record_begin(&record);
    cw_write_terminated(&record, world->name);
    cw_feed_save_interest(world->feed, &record);
    cw_record_end(&record, mark, CW_RECORD_INTEREST);
    if (append_if_room(writer, world->user, world, &record)) {
        cw_feed_mark_interest_stored(world->feed);
    }
}

void cw_input_store_digests(cw_input_writer *writer) {
    if (writer->logs) {
        cw_writer record = {0};
        cw_checkpoint_write_digests(&record, writer->logs->digests);
        append_if_room(writer, writer->logs->library, NULL, &record);
    }
}

static bool is_to_library(const cw_change *change) {
    return !change->world && !change->new_world;
}

static bool reserve_more(cw_input_writer *writer, size_t bytes, cw_error *error) {
    writer->reserved += bytes;
    return !writer->log || cw_log_reserve(writer->log, writer->service, writer->reserved, error);
}

// Deleting worlds is how a full store gets room again, so it must not need any. A deletion cannot
// fail once it has passed the dispatcher, so it is stored before it runs.
static bool store_deletion(const cw_input_writer *writer, cw_hosted *world, cw_error *error) {
    uint64_t ticket = 0;
    if (!cw_log_remove(world->user, &ticket, error)) {
        return false;
    }
    world->user = NULL;
    note_ticket(writer, world, ticket);
    return true;
}

static bool choose_log(cw_input_writer *writer, const cw_change *change, cw_error *error) {
    if (change->deletes_world) {
        return store_deletion(writer, change->world, error);
    }
    if (!change->new_world) {
        writer->log = change->world ? change->world->user : writer->logs->library;
        cw_log_retry(writer->log, writer->service);
        return true;
    }
    if (!cw_service_check_new_world(writer->service, change->new_world, error)) {
        error->path[0] = '\0';
        return cw_fail_within(error, "world");
    }
    writer->log = cw_log_create(writer->logs, change->new_world, writer->service, error);
    return writer->log != NULL;
}

static void end_request(cw_input_writer *writer, bool succeeded) {
    cw_error error;
    uint64_t ticket = 0;
    if (!succeeded && writer->change.new_world && writer->log &&
        !cw_log_remove(writer->log, &ticket, &error)) {
        cw_log_close(writer->log); // it has no world, so the next start removes it
    }
    for (size_t i = 0; i < writer->worlds.count; i++) {
        cw_writer_free(&writer->worlds.items[i].records);
    }
    cw_library_release(writer->library_before);
    empty(&writer->draws);
    empty(&writer->save);
    writer->brains.count = writer->levels.count = writer->worlds.count = writer->reserved = 0;
    writer->library_before = NULL;
    writer->log = NULL;
    writer->in_request = false;
}

static bool is_wanted(const cw_input_writer *writer, const cw_change *change) {
    return writer->logs || writer->recording || is_to_library(change) ||
           cw_rewind_is_recording(change->world);
}

bool cw_input_before_write(cw_input_writer *writer, const cw_change *change, cw_error *error) {
    assert(!writer->in_request);
    writer->change = *change;
    if (!is_wanted(writer, change)) {
        return true;
    }
    if ((writer->logs && !choose_log(writer, change, error)) ||
        !reserve_more(writer, change->length, error)) {
        end_request(writer, false);
        return false;
    }
    if (is_to_library(change)) {
        writer->library_before = cw_library_retain(writer->service->snapshot);
    }
    writer->in_request = true;
    writer->started = cw_now();
    return true;
}

void cw_input_drew(cw_input_writer *writer, uint64_t word) {
    if (writer->in_request) {
        cw_write_word(&writer->draws, word);
    }
}

// The save may be overwritten before the log is played, so the log holds a copy.
bool cw_input_read_save(cw_input_writer *writer, const char *bytes, size_t size, cw_error *error) {
    if (!writer->in_request) {
        return true;
    }
    cw_write_bytes(&writer->save, bytes, size);
    return reserve_more(writer, size, error);
}

// The view's snapshot keeps the brain until the request ends.
bool cw_input_take_brain(cw_input_writer *writer, const cw_brain *brain, cw_error *error) {
    bool wanted = writer->in_request && !is_to_library(&writer->change);
    for (size_t i = 0; wanted && i < writer->brains.count; i++) {
        wanted = writer->brains.items[i] != brain;
    }
    if (wanted && !reserve_more(writer, strlen(brain->source) + 1, error)) {
        return false;
    }
    if (wanted) {
        CW_PUSH(writer->brains, brain);
    }
    return true;
}

bool cw_input_take_level(cw_input_writer *writer, const cw_level *level, cw_error *error) {
    if (!writer->in_request || is_to_library(&writer->change)) {
        return true;
    }
    CW_PUSH(writer->levels, level);
    return reserve_more(writer, strlen(level->source) + 1, error);
}

bool cw_input_reserve(cw_input_writer *writer, size_t bytes, cw_error *error) {
    const cw_service *service = writer->service;
    bool room = !writer->in_request || reserve_more(writer, bytes, error);
    for (size_t i = 0; room && writer->log && i < service->worlds.count; i++) {
        cw_log *log = service->worlds.items[i]->user;
        cw_log_retry(log, service);
        room = cw_log_reserve(log, service, writer->reserved, error);
    }
    return room;
}

// The world's CHANGE record, which is still open.
static cw_writer *changes_of(cw_input_writer *writer, cw_hosted *world) {
    assert(is_to_library(&writer->change));
    for (size_t i = writer->worlds.count; i-- > 0;) {
        if (writer->worlds.items[i].world == world) {
            return &writer->worlds.items[i].records;
        }
    }
    CW_PUSH(writer->worlds, (cw_world_change){.world = world});
    cw_writer *records = &writer->worlds.items[writer->worlds.count - 1].records;
    cw_record_begin(records);
    return records;
}

void cw_input_upgrade_world(cw_input_writer *writer, cw_hosted *world, const cw_brain *brain,
                            const cw_renames *renames) {
    if (writer->in_request) {
        cw_write_upgrade(changes_of(writer, world), world->name, brain, renames);
    }
}

void cw_input_set_world_level(cw_input_writer *writer, cw_hosted *world, const cw_level *level) {
    if (writer->in_request) {
        cw_write_new_level(changes_of(writer, world), world->name, level);
    }
}

static void append_group(const cw_input_writer *writer) {
    size_t count = writer->worlds.count;
    cw_store *store = writer->logs->store;
    cw_store_write *writes = cw_allocate(count + 1, sizeof *writes);
    for (size_t i = 0; i < count; i++) {
        cw_world_change *change = &writer->worlds.items[i];
        writes[i] = (cw_store_write){((cw_log *)change->world->user)->stored, &change->records};
    }
    writes[count] = (cw_store_write){writer->log->stored, &writer->record};
    uint64_t ticket = store->call->append(store, writes, count + 1);
    uint64_t work = (cw_now() - writer->started) / (count + 1);
    for (size_t i = 0; i <= count; i++) {
        cw_hosted *world = i < count ? writer->worlds.items[i].world : NULL;
        note_ticket(writer, world, ticket);
        cw_log_count(world ? world->user : writer->log, writes[i].record->length, work);
    }
    free(writes);
}

// Each world's log gets its own part, and the recording gets all of it.
static void commit_library_change(cw_input_writer *writer) {
    cw_writer *record = &writer->record;
    size_t mark = cw_record_begin(record);
    cw_write_library_difference(record, writer->library_before, writer->service->snapshot);
    cw_record_end(record, mark, CW_RECORD_CHANGE);
    for (size_t i = 0; i < writer->worlds.count; i++) {
        cw_world_change *change = &writer->worlds.items[i];
        cw_record_end(&change->records, 0, CW_RECORD_CHANGE);
        cw_rewind_append(change->world, writer->service, &change->records,
                         (cw_now() - writer->started) / writer->worlds.count);
    }
    if (writer->log) {
        append_group(writer);
    }
    for (size_t i = 0; writer->recording && i < writer->worlds.count; i++) {
        const cw_writer *part = &writer->worlds.items[i].records;
        cw_write_bytes(record, part->bytes + CW_RECORD_OVERHEAD, part->length - CW_RECORD_OVERHEAD);
    }
    cw_record_end(record, mark, CW_RECORD_CHANGE);
    commit(writer, NULL, NULL);
}

static void write_input(cw_input_writer *writer) {
    cw_writer *record = &writer->record;
    size_t mark = cw_record_begin(record);
    cw_write_word(record, writer->brains.count);
    for (size_t i = 0; i < writer->brains.count; i++) {
        cw_write_terminated(record, writer->brains.items[i]->source);
    }
    cw_write_word(record, writer->levels.count);
    for (size_t i = 0; i < writer->levels.count; i++) {
        cw_write_terminated(record, writer->levels.items[i]->source);
    }
    cw_write_word(record, writer->draws.length / sizeof(uint64_t));
    cw_write_bytes(record, writer->draws.bytes, writer->draws.length);
    cw_write_word(record, writer->save.length);
    cw_write_bytes(record, writer->save.bytes, writer->save.length);
    cw_write_bytes(record, writer->change.request, writer->change.length);
    cw_record_end(record, mark, CW_RECORD_INPUT);
}

static void commit_input(cw_input_writer *writer) {
    const cw_change *change = &writer->change;
    cw_hosted *world = change->deletes_world ? NULL : change->world;
    if (change->new_world) {
        world = cw_service_world(writer->service, change->new_world, NULL);
        world->user = writer->log;
    }
    write_input(writer);
    cw_rewind_append(world, writer->service, &writer->record, cw_now() - writer->started);
    commit(writer, writer->log, world);
}

void cw_input_after_write(cw_input_writer *writer, bool succeeded) {
    if (!writer->in_request) {
        return;
    }
    if (succeeded) {
        (is_to_library(&writer->change) ? commit_library_change : commit_input)(writer);
    }
    end_request(writer, succeeded);
}

bool cw_input_before_tick(cw_input_writer *writer, cw_hosted *world, cw_error *error) {
    cw_log *log = world->user;
    bool stepped = world->manual || world->paused;
    if (log && stepped) {
        cw_log_retry(log, writer->service);
    }
    cw_input_store_interest(writer, world);
    if (log && !cw_log_reserve(log, writer->service, 0, error)) {
        // A step is acknowledged, so it must be kept. A live game is better served by going on.
        if (stepped) {
            return false;
        }
        log->behind = true;
    }
    cw_rewind_before_tick(world, writer->service, writer->snapshots);
    writer->started = cw_now();
    return true;
}

void cw_input_after_tick(cw_input_writer *writer, cw_hosted *world) {
    cw_log *log = world->user;
    uint64_t work = cw_now() - writer->started;
    if (log || writer->recording) {
        cw_record_write_progress(&writer->record, CW_RECORD_TICK, world->name,
                                 (uint64_t)cw_world_tick(world->world));
        commit(writer, log && !log->behind ? log : NULL, world);
    }
    if (writer->recording) {
        cw_recording_ticked(writer->recording, world);
    }
    cw_rewind_after_tick(world, writer->service, writer->snapshots, work);
}
