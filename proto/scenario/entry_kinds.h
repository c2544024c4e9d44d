// The kinds of timeline entry, private to this layer. A new kind needs a value of
// cw_timeline_kind, a file that defines its cw_entry_type, and a row and a key in entry_kinds.c.
#pragma once

#include "command/command.h"
#include "scenario/timeline.h"

// A reference (references.h) that waits for the rest of the tick's entries.
typedef struct {
    const cJSON *reference;
    cw_timeline_entry *entry; // to warn about if it stays null; may be NULL
} cw_waiting_reference;

typedef CW_VECTOR(cw_waiting_reference) cw_waiting_references;

// One entry while it plays. The context's arena is reset afterwards.
typedef struct {
    cw_command_context context;
    cw_hosted *hosted;
    cw_timeline_entry *entry;
    cw_waiting_references *waiting;
} cw_playback;

typedef struct {
    const char *key;          // in an entry, where it holds the body
    const char *total;        // the name of its count in cw_put_timeline, or NULL
    const cw_rpc_param *keys; // of the body
    // Reads the body, as far as that needs no world. Its keys and the entry's timing are checked.
    bool (*read)(cw_timeline_entry *entry, cw_arena *arena, cw_error *error);
    // See cw_timeline_prepare. A timeline from a save plays without it.
    bool (*prepare)(cw_command_context context, const cw_timeline_entry *entry, cw_error *error);
    // Acts on at most `due` agents, and returns on how many it did.
    uint64_t (*play)(const cw_playback *playback, uint64_t due);
    // Whether a value in it names no agent now, so that it should follow the tick's spawns. May be
    // NULL.
    bool (*names_missing_agent)(cw_command_context context, const cw_timeline_entry *entry);
} cw_entry_type;

extern const cw_entry_type cw_spawn_entry, cw_remove_entry, cw_send_entry, cw_set_entry,
    cw_perceive_entry, cw_report_entry, cw_expect_entry;
extern const cw_rpc_param cw_remove_keys[], cw_send_keys[], cw_set_keys[], cw_perceive_keys[],
    cw_report_keys[], cw_expect_keys[];

// Indexed by cw_timeline_kind.
extern const cw_entry_type *const cw_entry_types[];

// Counts agents that an entry passes over, and logs the cause the first time.
void cw_playback_skip(const cw_playback *playback, uint64_t agents, const cw_error *cause);
// The same for one agent. `problem` completes "the agent ID ...".
void cw_playback_skip_id(const cw_playback *playback, cw_id id, const char *problem);

// cw_playback_warn_null for the first id in the context's `missing`, if there is one.
void cw_playback_warn_missing(const cw_playback *playback);
// Logs, the first time, that a value is null because its agent does not exist.
void cw_playback_warn_null(const cw_playback *playback, const cJSON *id);

// Fails if the object has one of `keys`, which `other` rules out.
bool cw_refuse_beside(const cJSON *object, const char *const *keys, const char *other,
                      cw_error *error);
