// Facts and reports that the daemon has yet to acknowledge, in the order of their making. They are
// a log of records, each of three texts that end in NUL: an agent, a fact and its value as JSON; or
// CWC_REPORT, a report's other members and its facts, both as JSON.
#pragma once

#include "buffer.h"

// No UTF-8 text, and so no id, begins with this.
#define CWC_REPORT "\xff"

// The bytes of a log from one record up to another.
typedef struct {
    size_t start, end;
} cwc_span;

// `quoted` says that the value is a text rather than JSON.
bool cwc_changes_set(cwc_buffer *log, const char *agent, const char *fact, const char *value,
                     bool quoted);
// Where the span's first `most` records end; counts them in `*count`.
size_t cwc_changes_skip(const cwc_buffer *log, cwc_span span, size_t most, size_t *count);
// Where its first report is, or else its end.
size_t cwc_changes_first_report(const cwc_buffer *log, cwc_span span);
// Writes agent.set and, if it has reports, action.report.
void cwc_changes_write(const cwc_buffer *log, cwc_span span, const char *world, cwc_buffer *output);

// These shorten the log, and return by how many bytes.

size_t cwc_changes_erase(cwc_buffer *log, cwc_span span);
// From `start` on, keeps only each fact's last value between reports, or also `across_reports`.
size_t cwc_changes_compact(cwc_buffer *log, size_t start, bool across_reports);
// Drops the record at `start`, or only its facts if it is a report that has some.
size_t cwc_changes_drop_faulty(cwc_buffer *log, size_t start);
// Drops the facts before `end` that a call of agent.set, or else one that spawns or removes agents,
// replaces.
size_t cwc_changes_drop_overwritten(cwc_buffer *log, size_t end, bool sets,
                                    const clockwork_json *params);
