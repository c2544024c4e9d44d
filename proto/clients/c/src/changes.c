#include "changes.h"

#include "json.h"

#include <stdlib.h>
#include <string.h>

static const char *after(const char *field) {
    return strchr(field, '\0') + 1;
}

static size_t size_of(const char *record) {
    return (size_t)(after(after(after(record))) - record);
}

static bool is_report(const char *record) {
    return *record == *CWC_REPORT;
}

static bool is_command(const char *record) {
    return *record == *CWC_COMMAND;
}

static const char *method_of(const char *command) {
    return strchr(after(command), ' ') + 1;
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

bool cwc_changes_command(cwc_buffer *log, long long sequence, const char *method, const char *agent,
                         const char *members) {
    size_t start = log->length;
    cwc_append(log, CWC_COMMAND, 1);
    cwc_append_field(log, agent);
    cwc_write(log, "%lld %s", sequence, method);
    cwc_append_field(log, "");
    cwc_append_field(log, members);
    return cwc_commit(log, start);
}

long long cwc_changes_sequence(const cwc_buffer *log, size_t start) {
    const char *record = log->bytes + start;
    return is_command(record) ? strtoll(after(record), NULL, 10) : 0;
}

bool cwc_changes_spawn(const cwc_buffer *log, const char *agent) {
    for (size_t at = 0; at < log->length; at += size_of(log->bytes + at)) {
        const char *record = log->bytes + at;
        if (is_command(record) && strcmp(record + 1, agent) == 0 &&
            strcmp(method_of(record), "agent.spawn") == 0) {
            return true;
        }
    }
    return false;
}

size_t cwc_changes_skip(const cwc_buffer *log, cwc_span span, size_t most, size_t *count) {
    for (*count = 0; span.start < span.end && *count < most; ++*count) {
        span.start += size_of(log->bytes + span.start);
    }
    return span.start;
}

static bool has_facts(const char *report) {
    return strcmp(after(after(report)), "{}") != 0;
}

// Records while they are written as requests, each with a comma after it.
typedef struct {
    const char *start, *next, *end;
    const char *world;
    cwc_columns *columns;
    cwc_buffer *output;
} line;

static long long id_at(const line *out, const char *end) {
    return CWC_FIRST_WRITE_ID + (long long)(end - out->start);
}

static void write_facts(line *out) {
    while (out->next < out->end && !is_report(out->next) && !is_command(out->next) &&
           cwc_columns_add(out->columns, out->next, after(out->next), after(after(out->next)))) {
        out->next += size_of(out->next);
    }
    cwc_columns_write(out->columns, out->world, id_at(out, out->next), out->output);
}

static void write_reports(line *out) {
    const char *end = out->next;
    while (end < out->end && is_report(end)) {
        end += size_of(end);
    }
    cwc_write(out->output, CWC_NUMBERED_REQUEST "{\"world\":\"%s\",\"partial\":true,\"reports\":[",
              "action.report", id_at(out, end), out->world);
    while (out->next < end) {
        cwc_write(out->output, "{%s", after(out->next));
        if (has_facts(out->next)) {
            cwc_write(out->output, ",\"facts\":%s", after(after(out->next)));
        }
        out->next += size_of(out->next);
        cwc_write(out->output, out->next < end ? "}," : "}]}},");
    }
}

static void write_command(line *out) {
    const char *command = out->next;
    out->next += size_of(command);
    cwc_write(out->output, CWC_NUMBERED_REQUEST "{\"world\":\"%s\",\"sequence\":%lld,%s}},",
              method_of(command), id_at(out, out->next), out->world,
              strtoll(after(command), NULL, 10), after(after(command)));
}

void cwc_changes_write(const cwc_buffer *log, cwc_span span, const char *world,
                       cwc_columns *columns, cwc_buffer *output) {
    if (span.start == span.end) { // this finds a dead connection, and a fence
        cwc_write(output, CWC_NUMBERED_REQUEST "{\"world\":\"%s\",\"agents\":[]}}", "agent.set",
                  (long long)CWC_FIRST_WRITE_ID, world);
        return;
    }
    const char *start = log->bytes + span.start;
    line out = {start, start, log->bytes + span.end, world, columns, output};
    while (out.next < out.end) {
        if (is_command(out.next)) {
            write_command(&out);
        } else if (is_report(out.next)) {
            write_reports(&out);
        } else {
            write_facts(&out);
        }
    }
    output->length -= !output->failed; // the last comma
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
    size_t stretch; // the reports and commands before it that count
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

size_t cwc_changes_compact(cwc_buffer *log, size_t start, cwc_merging merging) {
    size_t count = 0;
    size_t end = cwc_changes_skip(log, (cwc_span){start, log->length}, (size_t)-1, &count);
    entry *entries = count ? calloc(count, sizeof *entries) : NULL;
    if (!entries) {
        return 0;
    }
    for (size_t index = 0, at = start, stretch = 0; index < count; index++) {
        const char *record = log->bytes + at;
        stretch += is_report(record) && merging < CWC_ACROSS_REPORTS;
        stretch += is_command(record) && merging < CWC_ACROSS_COMMANDS;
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

size_t cwc_changes_drop_applied(cwc_buffer *log, long long sequence) {
    size_t end = 0;
    for (size_t at = 0; at < log->length; at += size_of(log->bytes + at)) {
        if (is_command(log->bytes + at) && cwc_changes_sequence(log, at) <= sequence) {
            end = at + size_of(log->bytes + at);
        }
    }
    return cwc_changes_erase(log, (cwc_span){0, end});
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
