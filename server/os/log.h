// The log: one line for each message, on standard error, from any thread.
#pragma once

#include "service/hooks.h"

// In the order of cw_log_level; the last is NULL.
extern const char *const cw_log_level_names[];

typedef enum { CW_LOG_TEXT, CW_LOG_JSON } cw_log_format;
extern const char *const cw_log_format_names[];

// Before other threads start.
void cw_log_set_format(cw_log_format format);
void cw_log_set_level(cw_log_level level);
__attribute__((format(printf, 2, 3))) void cw_log_line(cw_log_level level, const char *format, ...);
// The same, with members that a line of JSON has besides its time, level and message. `fields`
// alternates names and values, and ends with NULL. Those whose value is NULL are left out.
void cw_log_fields(cw_log_level level, const char *message, const char *const *fields);

// Between these two a thread of its own does the writing, so that a stalled reader stalls nobody:
// lines that do not fit its buffer are dropped and counted.
void cw_log_start_thread(void);
void cw_log_stop_thread(void);
// Waits, for a second at most, until every line is written. Returns whether they are.
bool cw_log_flush(void);

// Appends text so that it stays text on one line of a terminal: control characters, marks that
// reorder text and bytes that are not UTF-8 become escapes such as \x1b.
void cw_write_printable(cw_writer *writer, const char *text);
