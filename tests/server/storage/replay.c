#include "server/storage/replay.h"

#include "methods/table.h"
#include "server/os/files.h"
#include "world/api/save.h"

#include <criterion/criterion.h>

// Bytes that follow the preamble and the first record's head: CW_SIMULATION_VERSION.
enum { PREAMBLE_BYTES = 16, VERSION_OFFSET = PREAMBLE_BYTES + CW_RECORD_OVERHEAD };

static cw_writer read_fixture(void) {
    cw_writer journal = {0};
    cw_error error;
    cr_assert(
        cw_read_file(CLOCKWORK_SOURCE_DIR "/tests/fixtures/journal-1", 1 << 20, &journal, &error));
    return journal;
}

static bool play(const cw_writer *journal, size_t size, cw_replay_report *report) {
    cw_service *service = cw_service_create(
        &(cw_service_options){.methods = cw_methods, .limits = cw_default_limits()});
    cw_replay_options options = {.persist = true, .stop = true, .tick = 100};
    cw_error error;
    bool played = cw_replay(journal->bytes, size, service, &options, report, &error);
    cw_service_destroy(service);
    return played;
}

// A copy in which one byte of one record is changed, under a checksum that is right.
static cw_writer alter(const cw_writer *journal, size_t offset, char mask) {
    cw_writer copy = {0};
    cw_record_write_preamble(&copy);
    cw_cursor file = {.next = journal->bytes + copy.length, .left = journal->length - copy.length};
    cw_record_kind kind = CW_RECORD_END;
    cw_cursor fields;
    while (cw_record_next(&file, &kind, &fields)) {
        size_t mark = cw_record_begin(&copy);
        cw_write_bytes(&copy, fields.next, fields.left);
        if (offset >= mark && offset < copy.length) {
            copy.bytes[offset] ^= mask;
        }
        cw_record_end(&copy, mark, kind);
    }
    return copy;
}

Test(replay, a_cut_at_any_byte_is_refused_or_plays_a_prefix) {
    cw_writer journal = read_fixture();
    bool opened = false;
    uint64_t inputs = 0;
    for (size_t size = 0; size <= journal.length; size++) {
        cw_replay_report report;
        bool played = play(&journal, size, &report);
        cr_assert(played || !opened, "at %zu", size);
        opened = played;
        if (played) {
            cr_assert(!report.differences && report.tail != CW_TAIL_DAMAGED, "at %zu", size);
            cr_assert_geq(report.requests + report.ticks, inputs);
            inputs = report.requests + report.ticks;
        }
    }
    cr_assert_eq(inputs, 7);
    cw_writer_free(&journal);
}

Test(replay, another_simulation_version_still_opens) {
    cw_writer journal = read_fixture();
    char version = journal.bytes[VERSION_OFFSET];
    for (int step = 0; step < 2; step++) {
        cw_writer copy =
            alter(&journal, VERSION_OFFSET, (char)(version ^ (CW_SIMULATION_VERSION + step)));
        cw_replay_report report;
        cr_assert(play(&copy, copy.length, &report) && report.ticks);
        cr_assert_eq(report.other_simulation, step == 1);
        cw_writer_free(&copy);
    }
    cw_writer_free(&journal);
}

Test(replay, altered_records_are_refused_reported_or_harmless) {
    cw_writer journal = read_fixture();
    size_t refused = 0;
    size_t reported = 0;
    for (size_t offset = PREAMBLE_BYTES; offset < journal.length; offset += 3) {
        cw_writer copy = alter(&journal, offset, (char)(1 << offset % 8));
        cw_replay_report report;
        refused += !play(&copy, copy.length, &report);
        reported += report.differences > 0;
        cw_writer_free(&copy);
    }
    cr_assert(refused && reported);
    cw_writer_free(&journal);
}
