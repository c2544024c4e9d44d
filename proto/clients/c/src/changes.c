#include "changes.h"

#include "json.h"
#include "link.h"

#include <stdlib.h>
#include <string.h>

enum { WIDEST_ROW = 16 };

static const char *after(const char *field) {
    return strchr(field, '\0') + 1;
}

static size_t size_of(const char *record) {
    return (size_t)(after(after(after(record))) - record);
}

static bool is_report(const char *record) {
    return *record == *CWC_REPORT;
}

bool cwc_changes_set(cwc_buffer *log, const char *agent, const char *fact, const char *value,
                     bool quoted) {
    if (!agent || !fact || !cwc_is_utf8(agent) || !cwc_is_utf8(fact) || !cwc_is_utf8(value)) {
        return false;
    }
    size_t start = log->length;
    cwc_append_field(log, agent);
    cwc_append_field(log, fact);
    cwc_write(log, quoted ? "\"%s\"" : "%s", value);
    cwc_append_field(log, "");
    return cwc_commit(log, start);
}

size_t cwc_changes_skip(const cwc_buffer *log, cwc_span span, size_t most, size_t *count) {
    for (*count = 0; span.start < span.end && *count < most; ++*count) {
        span.start += size_of(log->bytes + span.start);
    }
    return span.start;
}

size_t cwc_changes_first_report(const cwc_buffer *log, cwc_span span) {
    while (span.start < span.end && !is_report(log->bytes + span.start)) {
        span.start += size_of(log->bytes + span.start);
    }
    return span.start;
}

// A row takes neighbouring facts of one agent, but no fact twice.
static bool joins_row(const char *row, const char *record) {
    if (!row || strcmp(row, record) != 0) {
        return false;
    }
    for (int width = 1; row < record; row += size_of(row), width++) {
        if (width == WIDEST_ROW || strcmp(after(row), after(record)) == 0) {
            return false;
        }
    }
    return true;
}

// Writes the facts up to the next report as a list, and returns where they end.
static size_t write_rows(const cwc_buffer *log, cwc_span span, cwc_buffer *output) {
    const char *row = NULL;
    cwc_write(output, "[");
    while (span.start < span.end && !is_report(log->bytes + span.start)) {
        const char *record = log->bytes + span.start;
        if (joins_row(row, record)) {
            cwc_write(output, ",");
        } else {
            cwc_write(output, "%s{\"id\":\"%s\",\"facts\":{", row ? "}}," : "", record);
            row = record;
        }
        cwc_write(output, "\"%s\":%s", after(record), after(after(record)));
        span.start += size_of(record);
    }
    cwc_write(output, row ? "}}]" : "]");
    return span.start;
}

static bool has_facts(const char *report) {
    return strcmp(after(after(report)), "{}") != 0;
}

// agent.set goes even when empty: it finds a dead connection, and a fence.
void cwc_changes_write(const cwc_buffer *log, cwc_span span, const char *world,
                       cwc_buffer *output) {
    cwc_write(output, CWC_REQUEST "{\"world\":\"%s\",\"partial\":true,\"agents\":", "agent.set",
              world);
    span.start = write_rows(log, span, output);
    cwc_write(output, "}}");
    if (span.start == span.end) {
        return;
    }
    cwc_write(output, "," CWC_REQUEST "{\"world\":\"%s\",\"partial\":true,\"reports\":[",
              "action.report", world);
    while (span.start < span.end) {
        const char *report = log->bytes + span.start;
        cwc_write(output, "{%s", after(report));
        if (has_facts(report)) {
            cwc_write(output, ",\"facts\":%s", after(after(report)));
        }
        span.start += size_of(report);
        if (span.start < span.end && !is_report(log->bytes + span.start)) {
            cwc_write(output, ",\"then\":");
            span.start = write_rows(log, span, output);
        }
        cwc_write(output, span.start < span.end ? "}," : "}");
    }
    cwc_write(output, "]}}");
}

size_t cwc_changes_erase(cwc_buffer *log, cwc_span span) {
    if (span.start < span.end) {
        memmove(log->bytes + span.start, log->bytes + span.end, log->length - span.end);
        log->length -= span.end - span.start;
    }
    return span.end - span.start;
}

typedef struct {
    const char *record;
    size_t size;
    size_t stretch; // the reports before it that count
    bool superseded;
} entry;

static int compare_subjects(const entry *first, const entry *second) {
    if (first->stretch != second->stretch) {
        return first->stretch < second->stretch ? -1 : 1;
    }
    int order = strcmp(first->record, second->record);
    return order ? order : strcmp(after(first->record), after(second->record));
}

static int compare_places(const void *left, const void *right) {
    const char *first = ((const entry *)left)->record;
    const char *second = ((const entry *)right)->record;
    return (first > second) - (first < second);
}

static int compare_entries(const void *left, const void *right) {
    int order = compare_subjects(left, right);
    return order ? order : compare_places(left, right);
}

size_t cwc_changes_compact(cwc_buffer *log, size_t start, bool across_reports) {
    size_t count = 0;
    size_t end = cwc_changes_skip(log, (cwc_span){start, log->length}, (size_t)-1, &count);
    entry *entries = count ? calloc(count, sizeof *entries) : NULL;
    if (!entries) {
        return 0;
    }
    for (size_t index = 0, at = start, stretch = 0; index < count; index++) {
        const char *record = log->bytes + at;
        stretch += is_report(record) && !across_reports;
        entries[index] = (entry){record, size_of(record), stretch, false};
        at += entries[index].size;
    }
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t index = 1; index < count; index++) {
        // Of a report that was queued again, the first is the one that counts.
        size_t loser = is_report(entries[index].record) ? index : index - 1;
        entries[loser].superseded |= compare_subjects(&entries[index - 1], &entries[index]) == 0;
    }
    qsort(entries, count, sizeof *entries, compare_places);
    log->length = start;
    for (size_t index = 0; index < count; index++) {
        if (!entries[index].superseded) {
            memmove(log->bytes + log->length, entries[index].record, entries[index].size);
            log->length += entries[index].size;
        }
    }
    free(entries);
    return end - log->length;
}

size_t cwc_changes_drop_faulty(cwc_buffer *log, size_t start) {
    const char *record = log->bytes + start;
    size_t end = start + size_of(record);
    if (is_report(record) && has_facts(record)) {
        start += (size_t)(after(after(record)) - record);
        memcpy(log->bytes + start, "{}", sizeof "{}");
        start += sizeof "{}";
    }
    return cwc_changes_erase(log, (cwc_span){start, end});
}

static bool is_overwritten(const char *record, bool sets, const clockwork_json *params) {
    const char *fact = after(record);
    if (!sets || clockwork_json_get(clockwork_json_get(params, "columns"), fact)) {
        const clockwork_json *id = clockwork_json_at(clockwork_json_get(params, "ids"), 0);
        for (; id; id = clockwork_json_next(id)) {
            if (strcmp(clockwork_json_text(id), record) == 0) {
                return true;
            }
        }
    }
    const clockwork_json *row = clockwork_json_at(clockwork_json_get(params, "agents"), 0);
    for (; row; row = clockwork_json_next(row)) {
        if (strcmp(cwc_text_of(row, "id"), record) == 0 &&
            clockwork_json_get(clockwork_json_get(row, "facts"), fact)) {
            return true;
        }
    }
    return false;
}

size_t cwc_changes_drop_overwritten(cwc_buffer *log, size_t end, bool sets,
                                    const clockwork_json *params) {
    size_t kept = 0;
    for (size_t at = 0; at < end;) {
        const char *record = log->bytes + at;
        size_t size = size_of(record);
        if (!is_overwritten(record, sets, params)) {
            memmove(log->bytes + kept, record, size);
            kept += size;
        }
        at += size;
    }
    return cwc_changes_erase(log, (cwc_span){kept, end});
}
