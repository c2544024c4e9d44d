// A game's writes and calls on their way to the daemon. Writes are sent until the daemon has them;
// a call is sent once, after the writes before it.
#pragma once

#include "changes.h"
#include "link.h"

// Gets a line's reply, or NULL if the connection broke. `again`: it must be sent again, in parts.
typedef void cwc_on_frame(void *owner, const clockwork_json *reply, bool again);

typedef struct {
    // For the owner to set.
    cwc_link *link;
    const cwc_buffer *world; // a text, or empty
    void *owner;
    void (*refused)(void *owner, const clockwork_error *error);

    // The log has, in order: writes that came back unapplied, up to `returned`; those that await an
    // answer, up to `sent`; and those that are unsent.
    cwc_buffer log;
    size_t returned, sent;
    size_t gathered;  // where the writes end of a frame that is being sent in parts; or 0
    size_t compacted; // bytes that the last compaction left
    size_t most;      // writes that a line may have, once one has been refused whole; or 0
    int lines_out;    // of writes or calls
    bool part_is_out;
    cwc_merging merging; // more while frames are piling up
    struct cwc_call *first_held, *last_held;
    struct cwc_call *redirected; // the last first; they are held again on the next connection
    cwc_columns columns;
    long long sequence, settled; // the last command made, and the last that was answered

    cwc_buffer rejected;      // bad writes that the game has yet to hear of, as the items of a list
    clockwork_json *reported; // those that it heard of last
} cwc_outbox;

// Those that return a bool return false for want of memory, unless they say otherwise.

// Also false for a text that is not UTF-8.
bool cwc_outbox_set(cwc_outbox *outbox, const char *agent, const char *fact, const char *value,
                    bool quoted);

// Also false when too many are waiting.
bool cwc_outbox_command(cwc_outbox *outbox, const char *method, const char *agent,
                        const char *members);
// On a new connection, given the last command that the daemon has applied.
void cwc_outbox_resume(cwc_outbox *outbox, long long applied);
// Drops every write. No line may be out, and no call held.
void cwc_outbox_clear(cwc_outbox *outbox);

bool cwc_outbox_hold(cwc_outbox *outbox, const char *method, const char *params, cwc_finish *finish,
                     void *context);
// Whether held calls have unsent writes before them.
bool cwc_outbox_calls_are_behind_writes(const cwc_outbox *outbox);
// Without the writes, as when there is no world for them, a call overtakes them.
void cwc_outbox_send_calls(cwc_outbox *outbox, bool with_writes);
// When the connection has ended. After a redirect the calls are kept.
void cwc_outbox_fail_calls(cwc_outbox *outbox, const clockwork_error *failure);

typedef enum { CWC_SENT, CWC_NOT_YET, CWC_NO_MEMORY } cwc_sending;

// Sends the writes, with a world.step if `ticks` is not 0.
cwc_sending cwc_outbox_send_frame(cwc_outbox *outbox, long long ticks, cwc_on_frame *finish);

// Returns whether there were bad writes. The error's `data` lasts until the next call of this.
bool cwc_outbox_take_rejection(cwc_outbox *outbox, clockwork_error *error);
void cwc_outbox_free(cwc_outbox *outbox);
