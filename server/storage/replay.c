#include "server/storage/replay.h"

#include "server/os/files.h"
#include "server/storage/checkpoint.h"
#include "service/method.h"
#include "world/api/save.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    cw_service *service;
    const cw_replay_options *options;
    cw_replay_report *report;
    cw_cursor epochs, save; // of the request being played
} playback;

static uint64_t recorded_epoch(void *user) {
    playback *replay = user;
    return cw_cursor_word(&replay->epochs);
}

static bool recorded_save(void *user, const char *name, cw_writer *bytes, cw_error *error) {
    const playback *replay = user;
    cw_write_bytes(bytes, replay->save.next, replay->save.left);
    return replay->save.left || cw_fail(error, CW_NOT_FOUND, "the save '%s' was not kept", name);
}

static cw_cursor take_section(cw_cursor *fields, uint64_t unit) {
    uint64_t count = cw_cursor_word(fields);
    uint64_t size = count <= fields->left ? count * unit : UINT64_MAX;
    const char *bytes = cw_cursor_take(fields, size);
    return (cw_cursor){.next = bytes, .left = bytes ? size : 0};
}

static bool play_request(playback *replay, cw_cursor *fields, cw_error *error) {
    replay->epochs = take_section(fields, sizeof(uint64_t));
    replay->save = take_section(fields, 1);
    uint64_t number = ++replay->report->requests;
    if (fields->overrun) {
        return cw_fail(error, CW_INVALID, "request %" PRIu64 " is malformed", number);
    }
    return cw_service_apply(replay->service, fields->next, fields->left, NULL, error) ||
           cw_fail(error, error->code, "request %" PRIu64 " succeeded once and now fails: %s",
                   number, error->message);
}

static bool is_at_stop(playback *replay, const cw_hosted *world) {
    const cw_replay_options *options = replay->options;
    replay->report->stopped |= options->stop && cw_world_tick(world->world) == options->tick &&
                               (!options->world || strcmp(options->world, world->name) == 0);
    return replay->report->stopped;
}

static bool play_ticks(playback *replay, cw_cursor *fields, cw_error *error) {
    cw_hosted *world = cw_service_world(replay->service, cw_cursor_text(fields), error);
    int64_t tick = (int64_t)cw_cursor_word(fields);
    if (!world) {
        return false;
    }
    while (!is_at_stop(replay, world) && cw_world_tick(world->world) < tick) {
        if (!cw_service_tick(replay->service, world, false, error)) {
            return false;
        }
        replay->report->ticks++;
    }
    return true;
}

static bool compare_hash(playback *replay, cw_cursor *fields, cw_error *error) {
    const cw_hosted *world = cw_service_world(replay->service, cw_cursor_text(fields), error);
    uint64_t recorded = cw_cursor_word(fields);
    if (!world) {
        return false;
    }
    replay->report->hashes++;
    uint64_t hash = cw_world_hash(world->world);
    return hash == recorded || cw_fail(error, CW_WRONG_STATE,
                                       "world '%s' differs at tick %" PRId64
                                       ": recorded %016" PRIx64 ", replayed %016" PRIx64,
                                       world->name, cw_world_tick(world->world), recorded, hash);
}

static bool play_record(playback *replay, cw_record_kind kind, cw_cursor *fields, cw_error *error) {
    switch (kind) {
    case CW_RECORD_REQUEST:
        return play_request(replay, fields, error);
    case CW_RECORD_TICK:
        return play_ticks(replay, fields, error);
    case CW_RECORD_HASH:
        return compare_hash(replay, fields, error);
    case CW_RECORD_END:
        replay->report->ended = true;
        return true;
    default:
        return cw_fail(error, CW_INVALID, "a record of kind %d is out of place", (int)kind);
    }
}

// False when it ended before the last record.
static bool play_inputs(playback *replay, cw_cursor *file) {
    cw_replay_report *report = replay->report;
    cw_record_kind kind = CW_RECORD_END;
    cw_cursor fields;
    while (!report->stopped && cw_record_next(file, &kind, &fields)) {
        cw_error error;
        if (play_record(replay, kind, &fields, &error)) {
            continue;
        }
        if (!report->differences++) {
            report->first_difference = error;
        }
        if (!replay->options->persist) {
            return false;
        }
    }
    // A world that never ticked again may be at the tick all the same.
    for (size_t i = 0; i < replay->service->worlds.count; i++) {
        is_at_stop(replay, replay->service->worlds.items[i]);
    }
    return !report->stopped;
}

bool cw_replay(const char *bytes, size_t size, cw_service *service,
               const cw_replay_options *options, cw_replay_report *report, cw_error *error) {
    *report = (cw_replay_report){0};
    cw_cursor file = {.next = bytes, .left = size};
    cw_checkpoint_info info;
    if (!cw_checkpoint_restore(&file, service, &info, error)) {
        return false;
    }
    report->other_simulation = info.simulation_version != CW_SIMULATION_VERSION;
    playback replay = {.service = service, .options = options, .report = report};
    cw_service_options own = service->options;
    service->options.limits = info.limits;
    service->options.host = (cw_service_host){.user = &replay,
                                              .parallel = own.host.parallel,
                                              .log = own.host.log,
                                              .log_level = own.host.log_level,
                                              .draw_epoch = recorded_epoch,
                                              .read_save = recorded_save};
    if (play_inputs(&replay, &file)) {
        report->tail = cw_record_tail(file, &report->tail_size);
        report->tail_offset = size - file.left;
    }
    service->options = own;
    return true;
}

bool cw_replay_file(const char *path, cw_service *service, const cw_replay_options *options,
                    cw_replay_report *report, cw_error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return cw_fail_system(error, "cannot read");
    }
    struct stat status;
    bool mappable = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_size;
    size_t size = mappable ? (size_t)status.st_size : 0;
    char *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : NULL;
    bool played = bytes == MAP_FAILED
                      ? cw_fail_system(error, "cannot read")
                      : cw_replay(bytes ? bytes : "", size, service, options, report, error);
    if (bytes && bytes != MAP_FAILED) {
        munmap(bytes, size);
    }
    close(descriptor);
    return played;
}
