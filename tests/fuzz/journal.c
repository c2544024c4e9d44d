// Any bytes as a journal. Records get the checksums that they need, so that the fuzzer reaches what
// lies behind them.
#include "fuzz.h"
#include "methods/table.h"
#include "server/storage/replay.h"

enum { LAST_TICK = 40 };

// Small enough for every input to be quick.
static void write_start(cw_writer *journal) {
    cw_record_write_preamble(journal);
    size_t mark = cw_record_begin(journal);
    cw_write_word(journal, CW_SIMULATION_VERSION);
    cw_write_terminated(journal, "{\"agents\":80,\"sends\":80,\"search_nodes\":200,\"worlds\":4,"
                                 "\"step_ticks\":16,\"contexts\":16,\"save_bytes\":1000000}");
    cw_record_end(journal, mark, CW_RECORD_START);
}

static bool is_wanted(cw_record_kind kind, cw_cursor fields) {
    cw_cursor_text(&fields);
    return kind == CW_RECORD_TICK ? cw_cursor_word(&fields) <= LAST_TICK : kind != CW_RECORD_START;
}

static void copy_records(cw_writer *journal, cw_cursor input) {
    cw_error error;
    uint64_t format = 0;
    cw_record_read_preamble(&input, &format, &error);
    for (;;) {
        cw_cursor rest = input;
        uint64_t head = cw_cursor_word(&rest);
        cw_cursor_word(&rest);
        cw_cursor fields = {.next = cw_cursor_take(&rest, head >> 8), .left = head >> 8};
        if (rest.overrun) {
            cw_write_bytes(journal, input.next, input.left);
            return;
        }
        if (is_wanted(head & 0xFF, fields)) {
            size_t mark = cw_record_begin(journal);
            cw_write_bytes(journal, fields.next, fields.left);
            cw_record_end(journal, mark, head & 0xFF);
        }
        input = rest;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cw_writer journal = {0};
    write_start(&journal);
    copy_records(&journal, (cw_cursor){.next = (const char *)data, .left = size});
    cw_service_options options = {.methods = cw_methods, .limits = cw_default_limits()};
    cw_service *service = cw_service_create(&options);
    cw_replay_report report;
    cw_error error = {0};
    if (cw_replay(journal.bytes, journal.length, service, &(cw_replay_options){.persist = true},
                  &report, &error)) {
        require(report.tail_offset + report.tail_size <= journal.length, "the tail is in the file");
    } else {
        require(error.message[0], "a refusal has a cause");
    }
    cw_service_destroy(service);
    cw_writer_free(&journal);
    return 0;
}
