#include "server/storage/replay.h"

#include "server/os/files.h"
#include "server/os/system.h"
#include "server/storage/checkpoint.h"
#include "server/storage/diverged_reports.h"
#include "server/storage/library_records.h"
#include "service/feed/recovery.h"
#include "service/levels.h"
#include "service/library.h"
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
    cw_file_digests *digests;
    cw_source_cache *cache;
    cw_diverged_reports diverged;
    cw_cursor draws, save; // of the request being played
} playback;

static uint64_t recorded_epoch(void *user) {
    playback *replay = user;
    return cw_cursor_word(&replay->draws);
}

static int64_t recorded_date(void *user) {
    playback *replay = user;
    return (int64_t)cw_cursor_word(&replay->draws);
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
    replay->draws = take_section(fields, sizeof(uint64_t));
    replay->save = take_section(fields, 1);
    uint64_t number = ++replay->report->requests;
    if (fields->overrun) {
        return cw_fail(error, CW_INVALID, "request %" PRIu64 " is malformed", number);
    }
    bool done = replay->report->other_simulation
                    ? cw_diverged_apply(&replay->diverged, replay->service, fields->next,
                                        fields->left, error)
                    : cw_service_apply(replay->service, fields->next, fields->left, NULL, error);
    return done ||
           cw_fail(error, error->code, "request %" PRIu64 " succeeded once and now fails: %s",
                   number, error->message);
}

static bool take_sources(playback *replay, cw_cursor *fields, cw_error *error) {
    for (uint64_t left = cw_cursor_word(fields); left; left--) {
        const cw_brain *brain = cw_source_cache_brain(replay->cache, cw_cursor_text(fields), error);
        if (!brain) {
            return false;
        }
        cw_service_put_brain(replay->service, brain, "", 0);
        cw_brain_release(brain);
    }
    for (uint64_t left = cw_cursor_word(fields); left; left--) {
        const cw_level *level = cw_source_cache_level(replay->cache, cw_cursor_text(fields), error);
        if (!level) {
            return false;
        }
        cw_service_put_level(replay->service, level, 0);
        cw_level_release(level);
    }
    return true;
}

// With a library of only what the request took from the one that it saw.
static bool play_input(playback *replay, cw_cursor *fields, cw_error *error) {
    cw_library *own = cw_service_swap_library(replay->service, cw_library_create());
    bool played = take_sources(replay, fields, error) && play_request(replay, fields, error);
    cw_library_release(cw_service_swap_library(replay->service, own));
    return played;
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

static bool play_interest(playback *replay, cw_cursor *fields, cw_error *error) {
    const cw_hosted *world = cw_service_world(replay->service, cw_cursor_text(fields), error);
    return world && (cw_feed_load_interest(world->feed, fields) ||
                     cw_fail(error, CW_INVALID, "a subscription's record is malformed"));
}

static bool play_record(playback *replay, cw_record_kind kind, cw_cursor *fields, cw_error *error) {
    switch (kind) {
    case CW_RECORD_REQUEST:
        return play_request(replay, fields, error);
    case CW_RECORD_TICK:
        return play_ticks(replay, fields, error);
    case CW_RECORD_HASH:
        return compare_hash(replay, fields, error);
    case CW_RECORD_INTEREST:
        return play_interest(replay, fields, error);
    case CW_RECORD_INPUT:
        return play_input(replay, fields, error);
    case CW_RECORD_CHANGE:
        replay->report->requests++;
        return cw_play_change(fields, replay->service, replay->cache, error);
    case CW_RECORD_GROUP:
        return true;
    case CW_RECORD_FILES:
        return cw_file_digests_load(replay->digests, fields) ||
               cw_fail(error, CW_INVALID, "the record of brain files is malformed");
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

bool cw_replay_may_have_diverged(const cw_replay_report *report) {
    return report->differences || (report->other_simulation && (report->requests || report->ticks));
}

static void drop_fractions(const cw_service *service, bool dropping) {
    for (size_t i = 0; i < service->worlds.count; i++) {
        cw_world_drop_fractions(service->worlds.items[i]->world, dropping);
    }
}

// Under the limits that the inputs had, and with the rounding of their simulation.
static void play_as_recorded(playback *replay, cw_cursor *file, const cw_checkpoint_info *info) {
    cw_service *service = replay->service;
    cw_service_options own = service->options;
    service->options.limits = info->limits;
    service->options.world_options.drops_fractions = info->simulation_version == 1;
    drop_fractions(service, info->simulation_version == 1);
    service->options.host = (cw_service_host){.user = replay,
                                              .parallel = own.host.parallel,
                                              .log = own.host.log,
                                              .log_level = own.host.log_level,
                                              .date = recorded_date,
                                              .draw_epoch = recorded_epoch,
                                              .read_save = recorded_save};
    if (play_inputs(replay, file)) {
        replay->report->tail = cw_record_tail(*file, &replay->report->tail_size);
    }
    drop_fractions(service, false);
    service->options = own;
}

// Format 1 has neither leases nor digests.
static void migrate_format_1(playback *replay) {
    replay->digests->unknown = true;
    for (size_t i = 0; i < replay->service->worlds.count; i++) {
        replay->service->worlds.items[i]->lease = 0;
        replay->service->worlds.items[i]->has_plain_leases = true;
    }
}

static bool play_file(playback *replay, cw_cursor *file, cw_error *error) {
    cw_service *service = replay->service;
    cw_checkpoint_info info;
    if (!cw_checkpoint_restore(file, service, replay->cache, replay->digests, &info, error)) {
        return false;
    }
    replay->report->other_simulation = info.simulation_version != CW_SIMULATION_VERSION;
    play_as_recorded(replay, file, &info);
    if (info.format == 1) {
        migrate_format_1(replay);
    }
    for (size_t i = 0; i < service->worlds.count; i++) {
        cw_feed_restart(service->worlds.items[i]->feed, cw_entropy(),
                        !cw_replay_may_have_diverged(replay->report));
    }
    return true;
}

bool cw_replay(const char *bytes, size_t size, cw_service *service,
               const cw_replay_options *options, cw_replay_report *report, cw_error *error) {
    *report = (cw_replay_report){0};
    cw_cursor file = {.next = bytes, .left = size};
    cw_file_digests unwanted = {0};
    playback replay = {.service = service,
                       .options = options,
                       .report = report,
                       .cache = options->cache ? options->cache : cw_source_cache_create(service),
                       .digests = options->digests ? options->digests : &unwanted};
    bool played = play_file(&replay, &file, error);
    report->tail_offset = size - file.left;
    report->rematched_reports = replay.diverged.rematched;
    cw_diverged_reports_free(&replay.diverged);
    cw_file_digests_free(&unwanted);
    if (!options->cache) {
        cw_source_cache_destroy(replay.cache);
    }
    return played;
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
