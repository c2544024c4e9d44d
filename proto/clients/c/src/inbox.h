// Events on their way to the game, in which every action starts once and ends once.
#pragma once

#include "buffer.h"

typedef struct {
    struct cwc_action **buckets; // the open actions, by agent
    size_t bucket_count, open_count;
    cwc_buffer events, messages; // of clockwork_event; of the clockwork_json * that they point into
    size_t whole_events, whole_messages; // bytes; the rest is of a tick that has more parts to come
    clockwork_json *missing;             // from the last attach alone, so that none is listed twice
    cwc_buffer taken_events, taken_messages;
} cwc_inbox;

// Those that return a bool return false for want of memory.

// Takes over a message, which then lasts as long as its events. Frees it if it fails.
bool cwc_inbox_keep(cwc_inbox *inbox, clockwork_json *message);
bool cwc_inbox_add(cwc_inbox *inbox, const clockwork_json *events);
// Appends to `reports` those that were made of actions whose end has not arrived.
bool cwc_inbox_repeat_reports(const cwc_inbox *inbox, cwc_buffer *reports);
// Makes up for events that are gone.
bool cwc_inbox_reconcile(cwc_inbox *inbox, const clockwork_json *running, long long tick);
// It leaves out the ids that a log of `writes` is about to spawn.
bool cwc_inbox_set_missing(cwc_inbox *inbox, const clockwork_json *ids, long long tick,
                           const cwc_buffer *writes);
// Appends a report to `reports`, if it is the first of an open action.
bool cwc_inbox_report(cwc_inbox *inbox, const char *agent, const char *run, const char *result,
                      const char *facts, cwc_buffer *reports);
// Lets the game have everything so far.
void cwc_inbox_release(cwc_inbox *inbox);
bool cwc_inbox_take(cwc_inbox *inbox, clockwork_events *events);
// Forgets everything but the events that were last taken.
void cwc_inbox_clear(cwc_inbox *inbox);
void cwc_inbox_free(cwc_inbox *inbox);
