// Writes that the daemon has yet to acknowledge, in the order of their making. They are a log of
// records, each of three texts that end in NUL:
//   - an agent, a fact and its value, as columns.h has it;
//   - CWC_REPORT, a report's other members and its facts, both as JSON;
//   - CWC_COMMAND with an agent, a sequence number with a method, and the request's members.
// A command must apply exactly once, so the daemon remembers the last number.
#pragma once

#include "columns.h"

// No UTF-8 text, and so no id, begins with these.
#define CWC_REPORT "\xff"
#define CWC_COMMAND "\xfe"

// The bytes of a log from one record up to another.
typedef struct {
    size_t start, end;
} cwc_span;

// `quoted` says that the value is a text rather than JSON.
bool cwc_changes_set(cwc_buffer *log, const char *agent, const char *fact, const char *value,
                     bool quoted);
bool cwc_changes_command(cwc_buffer *log, long long sequence, const char *method, const char *agent,
                         const char *members);
// The sequence number of the record at `start`, or 0 if it is no command.
long long cwc_changes_sequence(const cwc_buffer *log, size_t start);
// Whether the agent is about to be spawned.
bool cwc_changes_spawn(const cwc_buffer *log, const char *agent);
// Where the span's first `most` records end; counts them in `*count`.
size_t cwc_changes_skip(const cwc_buffer *log, cwc_span span, size_t most, size_t *count);

// A request's id, less this, is how far into the span the records end that it was made from.
enum { CWC_FIRST_WRITE_ID = 2 };
// Writes at least one request.
void cwc_changes_write(const cwc_buffer *log, cwc_span span, const char *world,
                       cwc_columns *columns, cwc_buffer *output);

// These shorten the log, and return by how many bytes.

size_t cwc_changes_erase(cwc_buffer *log, cwc_span span);
typedef enum { CWC_BETWEEN_REPORTS, CWC_ACROSS_REPORTS, CWC_ACROSS_COMMANDS } cwc_merging;
// From `start` on, keeps only each fact's last value.
size_t cwc_changes_compact(cwc_buffer *log, size_t start, cwc_merging merging);
// Drops the commands up to that number, and what came before them: the daemon has applied it all.
size_t cwc_changes_drop_applied(cwc_buffer *log, long long sequence);
// Drops the record at `start`, or only its facts if it is a report that has some.
size_t cwc_changes_drop_faulty(cwc_buffer *log, size_t start);
// Drops the facts before `end` that a call of agent.set, or else one that spawns or removes agents,
// replaces.
size_t cwc_changes_drop_overwritten(cwc_buffer *log, size_t end, bool sets,
                                    const clockwork_json *params);
